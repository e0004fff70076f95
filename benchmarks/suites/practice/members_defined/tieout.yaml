version: 1
as_of: 2025-10-15

tables:
  members:
    synonyms: [subscriber, people]
    label: member_name
    time: joined_on
    span: [joined_on, resigned_on]
    measure: open_balance
    columns:
      tier: {synonyms: [membership type, plan]}
      branch: {synonyms: [clubhouse, site]}
      open_balance:
        sql: (SELECT coalesce(sum(d.amount), 0) FROM dues d WHERE d.member_no = members.member_no AND d.paid_on IS NULL)
        unit: $
        synonyms: [balance, owed]
      max_days_overdue:
        sql: (SELECT coalesce(max(as_of - d.due_on), 0) FROM dues d WHERE d.member_no = members.member_no AND d.paid_on IS NULL AND d.due_on < as_of)
        unit: days
        additive: false
      days_since_visit: {sql: as_of - last_visit, unit: days, additive: false}
  dues:
    synonyms: [invoice, charge]
    time: billed_on
    measure: amount
    columns:
      amount: {unit: $}
      charge_type: {synonyms: [fee type]}
      aging_bucket:
        sql: >-
          CASE WHEN paid_on IS NOT NULL THEN NULL WHEN as_of <= due_on THEN 'Not Yet Due'
          WHEN as_of - due_on <= 30 THEN '1-30' WHEN as_of - due_on <= 90 THEN '31-90' ELSE 'Over 90' END
        values: [Not Yet Due, 1-30, 31-90, Over 90]
        applies_to: paid_on IS NULL
        synonyms: [aging]

relationships:
  - {from: dues.member_no, to: members.member_no}

metrics:
  billings: {table: dues, sql: sum(amount), unit: $, additive: true}
  subscription_income: {table: dues, sql: sum(amount), where: charge_type = 'Subscription', unit: $, additive: true}
  arrears: {table: dues, sql: sum(amount), where: paid_on IS NULL AND due_on < as_of, unit: $, additive: true}
  collection_rate: {table: dues, sql: sum(amount) FILTER (paid_on IS NOT NULL) / sum(amount), unit: "%"}
  attrition_rate: {table: members, sql: count(resigned_on) / count(*), unit: "%", synonyms: [churn, attrition]}

rules:
  lapsed:
    table: members
    where: resigned_on IS NULL AND max_days_overdue > 60
    show: [open_balance, max_days_overdue]
    description: Still on the roll, with dues more than 60 days overdue. These members get reminders.
  dormant:
    table: members
    where: resigned_on IS NULL AND days_since_visit > 120
    show: [days_since_visit]
  in_good_standing: {table: members, where: resigned_on IS NULL AND max_days_overdue = 0, synonyms: [paid up]}
  newcomer: {table: members, where: resigned_on IS NULL AND as_of - joined_on <= 365}
  write_off_candidate: {table: dues, where: paid_on IS NULL AND as_of - due_on > 365, show: [amount, due_on]}
