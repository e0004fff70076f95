# Stages say which deals are open, since every one has a close date
- question: How many deals are still open?
  same_rows_as: SELECT count(*) FROM deals WHERE stage = 'Proposal'
- question: Total pipeline
  same_rows_as: SELECT sum(amount) FROM deals WHERE stage = 'Proposal'
- question: How many deals closed in 2024?
  same_rows_as: SELECT count(*) FROM deals WHERE stage <> 'Proposal' AND year(close_date) = 2024
- before: [Win rate by owner]
  question: in 2024
  same_rows_as: >-
    SELECT owner, count(*) FILTER (stage = 'Closed Won') / count(*) FROM deals
    WHERE stage <> 'Proposal' AND year(close_date) = 2024 GROUP BY 1

# What goes on is counted while it lasts
- question: What is our MRR?
  same_rows_as: SELECT sum(mrr) FROM subscriptions WHERE end_date IS NULL
- question: Total ARR by plan
  same_rows_as: SELECT plan, 12 * sum(mrr) FROM subscriptions WHERE end_date IS NULL GROUP BY 1
- question: Total MRR in June 2024
  same_rows_as: >-
    SELECT sum(mrr) FROM subscriptions
    WHERE start_date <= '2024-06-30' AND (end_date IS NULL OR end_date > '2024-06-30')
- question: MRR by month
  declined: [figure for a date]
- question: Churn rate in 2024
  same_rows_as: >-
    SELECT count(*) FILTER (year(end_date) = 2024)
    / count(*) FILTER (start_date < '2024-01-01' AND (end_date IS NULL OR end_date >= '2024-01-01')) FROM subscriptions
- question: How many subscriptions were within SLA?
  same_rows_as: SELECT count(*) FROM subscriptions WHERE sla_breached = 'N'

# What is owed, from the payments
- question: How much do we owe?
  same_rows_as: SELECT sum(owed) FROM owing
- question: How many bills are overdue?
  same_rows_as: SELECT count(*) FROM owing WHERE owed > 0 AND due_date < '2024-12-20'
- question: How many bills are partly paid?
  same_rows_as: SELECT count(*) FROM owing WHERE owed > 0 AND owed < bill_amount
- question: How many bills are older than 100 days?
  same_rows_as: SELECT count(*) FROM bills WHERE DATE '2024-12-20' - bill_date > 100
