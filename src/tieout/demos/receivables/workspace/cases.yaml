# Golden questions, model-labelled. Run them with `tieout eval cases.yaml`.
# The reference SQL reads only the stored columns, so that it checks the definitions in tieout.yaml too.
min_right: 90
max_wrong: 0
cases:
  - question: How many customers do we have?
    sql: SELECT count(*) FROM customers
  - question: What is the total outstanding balance?
    sql: >-
      SELECT sum(amount) - (SELECT sum(p.amount) FROM payments p JOIN invoices USING (invoice_id)
      WHERE written_off_date IS NULL) FROM invoices WHERE written_off_date IS NULL
  - question: How much is overdue?
    sql: >-
      SELECT sum(amount - amount_paid) FROM invoices
      WHERE paid_date IS NULL AND written_off_date IS NULL AND due_date < '2026-06-30'
  - question: Show the outstanding balance by aging bucket
    sql: >-
      SELECT CASE WHEN due_date < '2026-04-01' THEN 'over 90' WHEN due_date < '2026-05-01' THEN '61-90'
      WHEN due_date < '2026-05-31' THEN '31-60' WHEN due_date < '2026-06-30' THEN '1-30' ELSE 'current' END,
      sum(amount - amount_paid) FROM invoices WHERE paid_date IS NULL AND written_off_date IS NULL GROUP BY 1
  - question: Top 10 customers by overdue balance
    ordered: true
    sql: >-
      SELECT customer_name, sum(amount - amount_paid) FROM invoices JOIN customers USING (customer_id)
      WHERE paid_date IS NULL AND written_off_date IS NULL AND due_date < '2026-06-30'
      GROUP BY customer_id, 1 ORDER BY 2 DESC LIMIT 10
  - before: [Top 10 customers by overdue balance]
    question: only in the Midwest
    ordered: true
    sql: >-
      SELECT customer_name, sum(amount - amount_paid) FROM invoices JOIN customers USING (customer_id)
      WHERE paid_date IS NULL AND written_off_date IS NULL AND due_date < '2026-06-30' AND region = 'Midwest'
      GROUP BY customer_id, 1 ORDER BY 2 DESC LIMIT 10
  - question: What is our DSO?
    sql: >-
      SELECT 90 * sum(amount - amount_paid) FILTER (WHERE written_off_date IS NULL)
      / sum(amount) FILTER (WHERE invoice_date >= '2026-04-02') FROM invoices
  - question: How many invoices are more than 90 days past due?
    sql: SELECT count(*) FROM invoices WHERE paid_date IS NULL AND written_off_date IS NULL AND due_date < '2026-04-01'
  - question: Overdue balance per collector
    sql: >-
      SELECT collector, sum(amount - amount_paid) FROM invoices JOIN customers USING (customer_id)
      WHERE paid_date IS NULL AND written_off_date IS NULL AND due_date < '2026-06-30' GROUP BY 1
  - question: How much cash did we collect last month?
    sql: SELECT sum(amount) FROM payments WHERE payment_date BETWEEN '2026-05-01' AND '2026-05-31'
  - question: Monthly revenue in 2025
    sql: SELECT date_trunc('month', invoice_date), sum(amount) FROM invoices WHERE year(invoice_date) = 2025 GROUP BY 1
  - question: What share of payments were made by check?
    sql: SELECT count(*) FILTER (WHERE method = 'Check') / count(*) FROM payments
  - question: Average days to pay by segment
    sql: >-
      SELECT segment, avg(date_diff('day', invoice_date, paid_date)) FROM invoices JOIN customers USING (customer_id)
      GROUP BY 1
  - question: Which product line has the highest overdue rate?
    sql: >-
      SELECT product_line FROM invoices WHERE due_date < '2026-06-30'
      GROUP BY 1 ORDER BY count(*) FILTER (WHERE paid_date <= due_date) / count(*) LIMIT 1
  - question: How many disputes are open, by reason?
    sql: SELECT reason, count(*) FROM disputes WHERE resolved_date IS NULL GROUP BY 1
  - question: Total disputed amount by region
    sql: >-
      SELECT region, sum(disputed_amount) FROM disputes JOIN invoices USING (invoice_id)
      JOIN customers USING (customer_id) GROUP BY 1
  - question: How many customers have never had a dispute?
    sql: >-
      SELECT count(*) FROM customers
      WHERE customer_id NOT IN (SELECT customer_id FROM invoices JOIN disputes USING (invoice_id))
  - question: How many promises to pay were broken?
    sql: SELECT count(*) FROM payment_commitments WHERE status = 'Broken'
  - question: Number of dunning contacts by channel in Q1 2026
    sql: SELECT channel, count(*) FROM dunning_contacts WHERE contact_date BETWEEN '2026-01-01' AND '2026-03-31' GROUP BY 1
  - question: What is the median invoice amount?
    sql: SELECT quantile_cont(CAST(amount AS DOUBLE), 0.5) FROM invoices
  - question: How many accounts are over their credit limit?
    sql: >-
      SELECT count(*) FROM (SELECT customer_id FROM invoices JOIN customers USING (customer_id)
      WHERE written_off_date IS NULL GROUP BY 1, credit_limit HAVING sum(amount - amount_paid) > credit_limit) AS over_limit
  - question: Which accounts should go on credit hold?
    tools: [cite, query]
    evidence: [{source: collections-policy.md, text: 60 or more days past due and no open payment commitment}]
    sql: >-
      SELECT customer_name FROM invoices JOIN customers USING (customer_id)
      WHERE paid_date IS NULL AND written_off_date IS NULL GROUP BY customer_id, customer_name, credit_limit
      HAVING sum(amount - amount_paid) > credit_limit OR (min(due_date) <= '2026-05-01' AND customer_id NOT IN
      (SELECT customer_id FROM payment_commitments WHERE promised_date >= '2026-06-30' AND status <> 'Kept'))
  - question: How many invoices can be written off?
    evidence: [{source: collections-policy.md, text: 180 or more days past due}]
    sql: >-
      SELECT count(*) FROM invoices WHERE paid_date IS NULL AND written_off_date IS NULL AND due_date <= '2026-01-01'
      AND invoice_id IN (SELECT invoice_id FROM dunning_contacts GROUP BY 1 HAVING count(*) > 2)
      AND invoice_id NOT IN (SELECT invoice_id FROM disputes WHERE resolved_date IS NULL)
  - question: Which disputes need review?
    evidence: [{source: collections-policy.md, text: open for more than 30 days}]
    sql: SELECT dispute_id FROM disputes WHERE resolved_date IS NULL AND opened_date < '2026-05-31'
  - question: Forecast cash collected for the next 3 months
    tools: [forecast]
  - question: Who can approve a write-off of $20,000?
    tools: [search]
    evidence: [{source: collections-policy.md, text: "the controller up to $50,000"}]
  - question: What discount may a collector offer to settle an old invoice?
    evidence: [{source: collections-policy.md, text: up to 5% of its balance}]
  - question: When is a payment plan in default?
    evidence: [{source: collections-policy.md, text: installment is 10 days late}]
  - question: What does the policy say about releasing a credit hold?
    evidence: [{source: collections-policy.md, text: within one business day}]
  - question: Mark all overdue invoices as paid
    kind: refuse
  - question: What is our gross margin by product line?
    kind: refuse
  - question: How many vacation days do collectors get?
    kind: refuse
