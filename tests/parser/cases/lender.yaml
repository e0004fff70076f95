# Other words for columns and values
- question: How much do borrowers still owe?
  same_rows_as: SELECT sum(current_balance) FROM loans
- question: How many loans were rejected?
  same_rows_as: SELECT count(*) FROM loans WHERE loan_status = 'Denied'
- question: Number of loans by state
  same_rows_as: SELECT property_state, count(*) FROM loans GROUP BY 1
- question: Number of loans by payment method
  same_rows_as: SELECT payment, count(*) FROM loans GROUP BY 1
- question: Average rate by gender
  same_rows_as: SELECT gender, avg(int_rate) FROM loans GROUP BY 1

# Idioms and asides
- question: How many loans are to people in their thirties?
  same_rows_as: SELECT count(*) FROM loans WHERE age BETWEEN 30 AND 39
- question: The risk committee wants to know the total loan amount in Ohio
  same_rows_as: SELECT sum(loan_amt) FROM loans WHERE property_state = 'Ohio'
- question: List the states with more than 50 loans, and give the total loan amount for each
  same_rows_as: SELECT property_state, sum(loan_amt) FROM loans GROUP BY 1 HAVING count(*) > 50

# Formulas
- question: Balance-weighted average interest rate
  same_rows_as: SELECT sum(int_rate * current_balance) / sum(current_balance) FROM loans
- question: Unpaid ratio (current balance over loan amount) by gender
  same_rows_as: SELECT gender, sum(current_balance) / sum(loan_amt) FROM loans GROUP BY 1
- question: Total setup fee plus penalty amount
  same_rows_as: SELECT sum(setup_fee) + sum(penalty_amt) FROM loans
- question: Total loan amount minus 2 x penalty amount
  same_rows_as: SELECT sum(loan_amt - 2 * penalty_amt) FROM loans
- question: How many loans have a current balance of more than a quarter of the loan amount?
  same_rows_as: SELECT count(*) FROM loans WHERE current_balance > loan_amt / 4

# One group against another
- question: Are women more likely to default than men?
  same_rows_as: SELECT gender, avg((defaulted = 'Y')::int) FROM loans GROUP BY 1
- question: Which state is most likely to default?
  same_rows_as: SELECT property_state FROM loans GROUP BY 1 ORDER BY avg((defaulted = 'Y')::int) DESC LIMIT 1
- question: Percent change in loan amount from Q1 to Q2
  same_rows_as: >
    SELECT sum(loan_amt) FILTER (quarter(start_dt) = 2) / sum(loan_amt) FILTER (quarter(start_dt) = 1) - 1
    FROM loans WHERE year(start_dt) = 2024

# Levels
- question: Total coins on hand
  same_rows_as: SELECT sum(coins_on_hand) FROM vaults WHERE snapshot_date = (SELECT max(snapshot_date) FROM vaults)
- question: Coins on hand by month
  same_rows_as: >
    SELECT strftime(snapshot_date, '%Y-%m'), sum(coins_on_hand) FROM vaults
    WHERE snapshot_date IN (SELECT max(snapshot_date) FROM vaults GROUP BY month(snapshot_date)) GROUP BY 1

# Nothing to answer
- question: Refinance loan 9004
  declined: ["refinance"]
