version: 1
as_of: 2025-07-21

tables:
  borrowers:
    synonyms: [customer, client]
    label: BORR_NAME
    measure: exposure
    columns:
      BORR_NAME: {words: borrower name}
      CR_SCORE: {words: credit score, additive: false}
      risk_grade:
        sql: CASE WHEN CR_SCORE < 620 THEN 'Subprime' WHEN CR_SCORE < 720 THEN 'Near Prime' ELSE 'Prime' END
        values: [Subprime, Near Prime, Prime]
        synonyms: [credit band]
      exposure:
        sql: >-
          (SELECT coalesce(sum(i.PRIN_AMT), 0) FROM instalments i JOIN loans l ON l.LOAN_NO = i.LOAN_NO
          WHERE l.BORR_ID = borrowers.BORR_ID AND i.PAID_DT IS NULL)
        unit: £
        description: Unpaid principal across all of the borrower's loans.
  loans:
    synonyms: [facility]
    time: DISB_DT
    measure: LOAN_AMT
    columns:
      DISB_DT: {words: disbursed date, synonyms: [drawdown date]}
      LOAN_AMT: {words: loan amount, unit: £, synonyms: [loan size, lent]}
      OFFICER: {synonyms: [loan officer]}
      APR: {additive: false, synonyms: [interest rate]}
      TERM_MTHS: {words: term, unit: months, additive: false}
      SECURED: {yes: Y}
      outstanding_principal:
        sql: (SELECT coalesce(sum(i.PRIN_AMT), 0) FROM instalments i WHERE i.LOAN_NO = loans.LOAN_NO AND i.PAID_DT IS NULL)
        unit: £
        synonyms: [outstanding, balance]
      days_past_due:
        sql: (SELECT coalesce(max(as_of - i.DUE_DT), 0) FROM instalments i WHERE i.LOAN_NO = loans.LOAN_NO AND i.PAID_DT IS NULL AND i.DUE_DT < as_of)
        unit: days
        additive: false
        synonyms: [DPD]
      maturity_date:
        sql: (SELECT max(i.DUE_DT) FROM instalments i WHERE i.LOAN_NO = loans.LOAN_NO)
  instalments:
    synonyms: [installment, repayment, payment]
    time: DUE_DT
    measure: amount_due
    columns:
      PRIN_AMT: {words: principal, unit: £}
      INT_AMT: {words: interest, unit: £}
      amount_due: {sql: PRIN_AMT + INT_AMT, unit: £}

relationships:
  - {from: loans.BORR_ID, to: borrowers.BORR_ID}
  - {from: instalments.LOAN_NO, to: loans.LOAN_NO}

metrics:
  originations: {table: loans, sql: sum(LOAN_AMT), unit: £, additive: true, synonyms: [lending volume]}
  portfolio_at_risk:
    table: loans
    sql: coalesce(sum(outstanding_principal) FILTER (days_past_due > 30), 0) / sum(outstanding_principal)
    unit: "%"
    synonyms: [PAR30, PAR]
  weighted_average_rate: {table: loans, sql: sum(APR * LOAN_AMT) / sum(LOAN_AMT)}
  scheduled_interest: {table: instalments, sql: sum(INT_AMT), unit: £, additive: true}
  arrears: {table: instalments, sql: sum(amount_due), where: PAID_DT IS NULL AND DUE_DT < as_of, unit: £, additive: true}
  collection_efficiency:
    table: instalments
    sql: sum(amount_due) FILTER (PAID_DT IS NOT NULL) / sum(amount_due)
    where: DUE_DT <= as_of
    unit: "%"

rules:
  delinquent: {table: loans, where: days_past_due > 30, show: [outstanding_principal, days_past_due]}
  non_performing: {table: loans, where: days_past_due > 90, synonyms: [NPL], show: [days_past_due, outstanding_principal]}
  maturing_soon: {table: loans, where: outstanding_principal > 0 AND maturity_date BETWEEN as_of AND as_of + 90}
  watchlist: {table: borrowers, where: CR_SCORE < 650 AND exposure > 2000, synonyms: [on watch], show: [exposure, CR_SCORE]}
  missed: {table: instalments, where: PAID_DT IS NULL AND DUE_DT < as_of}
