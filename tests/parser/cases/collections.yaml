# Overdue is what is still owed, and late is how it was paid
- question: How much is overdue?
  same_rows_as: SELECT sum(open_balance) FROM owing WHERE days > 0
- question: How many invoices are past due?
  same_rows_as: SELECT count(*) FROM owing WHERE days > 0
- question: How much is more than 60 days past due?
  same_rows_as: SELECT sum(open_balance) FROM owing WHERE days > 60
- question: How many invoices are less than 20 days overdue?
  same_rows_as: SELECT count(*) FROM owing WHERE days BETWEEN 1 AND 19
- question: Average days overdue
  same_rows_as: SELECT avg(days) FROM owing WHERE days > 0
- question: What share of the open balance is overdue?
  same_rows_as: SELECT sum(open_balance) FILTER (days > 0) / sum(open_balance) FROM owing
- question: How many invoices were paid late?
  same_rows_as: SELECT count(*) FROM invoices WHERE paid_date > due_date
- question: How many invoices are late?
  same_rows_as: SELECT count(*) FROM owing WHERE days > 0
- question: How much is not yet due?
  same_rows_as: SELECT sum(open_balance) FROM owing WHERE days <= 0
- question: Show me the aging
  same_rows_as: >-
    SELECT CASE WHEN days <= 0 THEN 'Current' WHEN days <= 30 THEN '1-30' WHEN days <= 60 THEN '31-60'
    WHEN days <= 90 THEN '61-90' ELSE 'Over 90' END, sum(open_balance) FROM owing GROUP BY 1

# What is left, and what was billed
- question: How many unpaid invoices are there?
  same_rows_as: SELECT count(*) FROM owing
- question: Total invoice amount of overdue invoices
  same_rows_as: SELECT sum(invoice_amount) FROM owing WHERE days > 0
- question: Which customers are over their credit limit?
  same_rows_as: SELECT customer_name FROM owing GROUP BY 1, credit_limit HAVING sum(open_balance) > credit_limit
- question: What was the open balance on 31 March 2024?
  declined: [cannot be wound back]

# Cash is dated by its payments
- question: Cash collected in May 2024
  same_rows_as: SELECT sum(payment_amount) FROM payments WHERE month(payment_date) = 5
- question: Total amount paid in May 2024
  same_rows_as: SELECT sum(payment_amount) FROM payments WHERE month(payment_date) = 5

# A flag that is mostly blank
- question: Promise kept rate
  same_rows_as: SELECT count(*) FILTER (promise_kept = 'Y') / count(promise_kept) FROM calls
