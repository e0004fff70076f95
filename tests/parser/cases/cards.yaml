- question: What share of fraud is online?
  same_rows_as: SELECT count(*) FILTER (channel = 'Online') / count(*) FROM transactions WHERE is_fraud = 1
- question: Dispute win rate
  same_rows_as: SELECT count(*) FILTER (outcome = 'Won') / count(*) FROM disputes WHERE outcome <> 'Pending'
- question: How many transactions just under $500?
  declined: [just]

# Within one day
- question: How many members had more than 2 transactions in a single day?
  same_rows_as: SELECT count(DISTINCT member_id) FROM daily WHERE n > 2
- question: How many members had more than 1 transaction per day?
  declined: [on average]

# Members last, and have an age of their own
- question: How many members did we have on 1 March 2023?
  same_rows_as: >-
    SELECT count(*) FROM members WHERE join_date <= '2023-03-01' AND (cancel_date IS NULL OR cancel_date > '2023-03-01')
- question: How many members do we have at the moment?
  same_rows_as: SELECT count(*) FROM members WHERE cancel_date IS NULL

# Leaving out more
- before: [Number of disputes, exclude pending]
  question: and lost
  same_rows_as: SELECT count(*) FROM disputes WHERE outcome = 'Won'
