# A ledger
- question: How much did Legal spend?
  same_rows_as: SELECT sum(debit) FROM ledger WHERE department = 'Legal' AND account_type = 'Expense'
- question: Net income by department
  same_rows_as: SELECT department, sum(credit - debit) FROM ledger GROUP BY 1
- question: How many entries are over $8,000?
  same_rows_as: SELECT count(*) FROM ledger WHERE debit + credit > 8000

# A budget
- question: How much budget is left for Plant?
  same_rows_as: SELECT sum(budget - actual) FROM plans WHERE site = 'Plant'
- question: Is Office over budget?
  same_rows_as: SELECT sum(actual - budget) FROM plans WHERE site = 'Office'
- question: Variance % by site
  same_rows_as: SELECT site, sum(actual - budget) / sum(budget) FROM plans GROUP BY 1

# A running balance
- question: What is the latest balance?
  same_rows_as: SELECT 5000 + sum(amount) FROM statement
- question: Total balance at the end of April 2024
  same_rows_as: SELECT 5000 + sum(amount) FROM statement WHERE month(date) = 4
- question: Total balance by channel
  declined: [runs from row to row]
