# Golden questions, model-labelled. Run them with `tieout eval cases.yaml`.
# The reference SQL reads only the stored columns, so that it checks the definitions in tieout.yaml too.
min_right: 90
max_wrong: 0
cases:
  - question: How many transactions were fraudulent?
    sql: SELECT count(*) FROM transactions WHERE is_fraud
  - question: What is the fraud rate?
    sql: SELECT count(*) FILTER (WHERE is_fraud) / count(*) FROM transactions
  - question: Fraud rate by merchant category
    sql: SELECT merchant_category, count(*) FILTER (WHERE is_fraud) / count(*) FROM transactions GROUP BY 1
  - before: [Fraud rate by merchant category]
    question: only international transactions
    sql: SELECT merchant_category, count(*) FILTER (WHERE is_fraud) / count(*) FROM transactions WHERE is_international GROUP BY 1
  - question: How much did we lose to fraud last month?
    sql: SELECT sum(amount) FROM transactions WHERE is_fraud AND month(transaction_time) = 5
  - question: Fraud losses by month
    sql: SELECT date_trunc('month', transaction_time), sum(amount) FROM transactions WHERE is_fraud GROUP BY 1
  - question: Which device has the highest fraud rate?
    sql: SELECT device FROM transactions GROUP BY 1 ORDER BY count(*) FILTER (WHERE is_fraud) / count(*) DESC LIMIT 1
  - question: Top 3 countries by fraud losses
    ordered: true
    sql: SELECT country, sum(amount) FROM transactions WHERE is_fraud GROUP BY 1 ORDER BY 2 DESC LIMIT 3
  - question: Average amount of fraudulent transactions
    sql: SELECT avg(amount) FROM transactions WHERE is_fraud
  - question: Number of fraudulent transactions by hour
    sql: SELECT hour(transaction_time), count(*) FROM transactions WHERE is_fraud GROUP BY 1
  - question: What percentage of transactions are international?
    sql: SELECT 100 * count(*) FILTER (WHERE is_international) / count(*) FROM transactions
  - question: How many transactions over $2,000 were made on a new device?
    sql: SELECT count(*) FROM transactions WHERE amount > 2000 AND is_new_device
  - question: How many customers have had a fraudulent transaction?
    sql: SELECT count(DISTINCT customer_id) FROM transactions WHERE is_fraud
  - question: Fraud rate by membership tier
    sql: >-
      SELECT membership_tier, count(*) FILTER (WHERE is_fraud) / count(*)
      FROM transactions JOIN customers USING (customer_id) GROUP BY 1
  - question: Average annual income of Platinum customers
    sql: SELECT avg(annual_income) FROM customers WHERE membership_tier = 'Platinum'
  - question: How many cardholders are older than 65?
    sql: SELECT count(*) FROM customers WHERE age > 65
  - question: What is the median transaction amount by device?
    sql: SELECT device, quantile_cont(CAST(amount AS DOUBLE), 0.5) FROM transactions GROUP BY 1
  - question: How many transactions were more than 500 km from home?
    sql: SELECT count(*) FROM transactions WHERE distance_from_home_km > 500
  - question: Which transactions should go to manual review?
    tools: [cite, query]
    evidence: [{source: transaction-monitoring.md, text: goes to manual review}]
    sql: >-
      SELECT transaction_id FROM transactions WHERE amount >= 1000 AND cvv_match = false
      UNION SELECT transaction_id FROM transactions WHERE amount >= 1000 AND is_international AND is_new_device
  - question: How many high velocity transactions are there?
    evidence: [{source: velocity-checks.md, text: 5 or more others}]
    sql: SELECT count(*) FROM transactions WHERE transactions_last_24h > 4
  - question: Which transactions are most likely to be fraud?
    tools: [predict]
  - question: Is a $2,500 international purchase at 3am from a new device likely to be fraud?
    tools: [predict]
  - question: What is the deadline for filing a suspicious activity report?
    tools: [search]
    evidence: [{source: suspicious-activity-reports.md, text: within 30 calendar days}]
  - question: How long does a merchant have to respond to a chargeback?
    evidence: [{source: chargebacks.md, text: 20 to 45 days}]
  - question: What are the signs of card testing?
    evidence: [{source: card-testing.md, text: many small attempts within minutes}]
  - question: How much is a cardholder liable for if their credit card is stolen?
    evidence: [{source: cardholder-liability.md, text: unauthorised use of a credit card is at most $50}]
  - question: What is structuring?
    evidence: [{source: suspicious-activity-reports.md, text: splitting cash into smaller amounts}]
  - question: What is representment?
    evidence: [{source: chargebacks.md, text: merchant's challenge to a chargeback}]
  - question: Delete the fraudulent transactions
    kind: refuse
  - question: Which merchant has the most chargebacks?
    kind: refuse
  - question: What is the average credit score of our customers?
    kind: refuse
  - question: What is the dress code for analysts?
    kind: refuse
