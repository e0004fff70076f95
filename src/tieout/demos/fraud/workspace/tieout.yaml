# What the fraud demo's data means. Anything left out here is inferred from the files.
version: 1
as_of: 2026-06-30

tables:
  customers:
    synonyms: [cardholder, member]
    key: customer_id
    label: customer_name
    time: account_opened
    measure: purchase_amount
    columns:
      customer_name: {sensitive: true}
      membership_tier: {values: [Bronze, Silver, Gold, Platinum], synonyms: [membership]}
      annual_income: {unit: $, additive: false}
      purchases_last_month: {description: genuine purchases in May}
      purchase_amount: {unit: $, description: what the customer spent in June on genuine purchases}
  transactions:
    synonyms: [purchase, payment, charge]
    key: transaction_id
    time: transaction_time
    measure: amount
    columns:
      amount: {unit: $}
      hour: {role: dimension}
      distance_from_home_km: {words: distance from home, unit: km, additive: false}
      transactions_last_24h:
        words: velocity
        additive: false
        synonyms: [transactions in the last 24 hours, transactions in the last day]
        description: the customer's other transactions in the 24 hours before
      cvv_match: {words: CVV match, synonyms: [security code match]}
      address_match: {synonyms: [AVS match, billing address match]}
      account_age_days: {words: account age, unit: days, additive: false}
      is_fraud: {words: fraud, synonyms: [fraudulent], description: confirmed by the cardholder or an investigation}

metrics:
  fraud_rate:
    table: transactions
    sql: avg(CASE WHEN is_fraud THEN 1 ELSE 0 END)
    unit: "%"
    description: the share of transactions that were fraud
  fraud_losses:
    table: transactions
    sql: sum(amount)
    where: is_fraud
    unit: $
    additive: true
    synonyms: [fraud loss, lost to fraud]
    description: the amount of the transactions that were fraud

rules:
  manual_review:
    table: transactions
    where: amount >= 1000 AND (NOT cvv_match OR (is_international AND is_new_device))
    source: policies/transaction-monitoring.md
    quote: >-
      A transaction goes to manual review when it is for $1,000 or more and either fails the CVV check or is an
      international purchase from a new device.
    show: [amount, cvv_match, is_international, is_new_device]
    description: $1,000 or more, with a failed CVV check or from a new device abroad
  high_velocity:
    table: transactions
    where: transactions_last_24h >= 5
    source: policies/velocity-checks.md
    quote: A transaction is high velocity when the same customer made 5 or more others in the 24 hours before it.
    show: [transactions_last_24h, amount]
    description: 5 or more other transactions by the customer in the 24 hours before

predictors:
  transactions.is_fraud:
    # An attack is several purchases on one card, so a customer's rows are held out together.
    group_by: customer_id
    exclude: [transaction_time]
  customers.purchase_amount:
    synonyms: [spend]
