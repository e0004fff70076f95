as_of: 2025-06-30
rules:
  credit_hold:
    table: customers
    where: (max_days_past_due >= 60 AND NOT has_commitment) OR balance > credit_limit
    source: policies/credit.md
    quote: An account goes on credit hold at 60 days past due with no commitment, or when over its credit limit.
tables:
  customers:
    synonyms: [account]
roles:
  emea:
    tables: [products]
