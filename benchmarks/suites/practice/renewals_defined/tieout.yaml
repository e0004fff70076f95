version: 1
as_of: 2025-09-17

tables:
  policyholders:
    synonyms: [client, customer, insured]
    label: Holder Name
    measure: open_balance
    columns:
      Segment: {synonyms: [client type]}
      open_balance:
        sql: (SELECT coalesce(sum(p."Premium" - p."Amount Paid"), 0) FROM policies p WHERE p."Holder ID" = policyholders."Holder ID")
        unit: $
        synonyms: [balance, owed, owing]
        description: Premium not yet paid, across all of the client's policies.
      lifetime_premium:
        sql: (SELECT coalesce(sum(p."Premium"), 0) FROM policies p WHERE p."Holder ID" = policyholders."Holder ID")
        unit: $
  policies:
    synonyms: [contract]
    time: Start Date
    measure: Premium
    columns:
      Product: {synonyms: [line of business, LOB]}
      Broker: {synonyms: [intermediary, agent]}
      Start Date: {synonyms: [inception]}
      Premium: {unit: $}
      Commission: {unit: $, synonyms: [brokerage]}
      unpaid_premium: {sql: 'Premium - "Amount Paid"', unit: $}
      incurred:
        sql: (SELECT coalesce(sum(c."Claim Amount"), 0) FROM claims c WHERE c."Policy No" = policies."Policy No")
        unit: $
      premium_band:
        sql: CASE WHEN Premium < 1000 THEN 'Small' WHEN Premium < 3000 THEN 'Standard' ELSE 'Major' END
        values: [Small, Standard, Major]
  claims:
    time: Reported Date
    measure: Claim Amount
    columns:
      Cause: {synonyms: [peril]}
      Claim Amount: {unit: $, synonyms: [claim size]}

relationships:
  - {from: policies.Holder ID, to: policyholders.Holder ID}
  - {from: claims.Policy No, to: policies.Policy No}

metrics:
  gross_written_premium: {table: policies, sql: sum(Premium), unit: $, additive: true, synonyms: [GWP, written premium]}
  net_premium: {table: policies, sql: sum(Premium - Commission), unit: $, additive: true}
  loss_ratio: {table: policies, sql: sum(incurred) / sum(Premium), unit: "%"}
  commission_rate: {table: policies, sql: sum(Commission) / sum(Premium), unit: "%"}
  retention_rate:
    table: policies
    sql: count(*) FILTER (Status = 'Renewed') / count(*) FILTER (Status IN ('Renewed', 'Lapsed'))
    unit: "%"
    synonyms: [retention, renewal rate]

rules:
  due_for_renewal:
    table: policies
    where: Status = 'Active' AND "Expiry Date" BETWEEN as_of AND as_of + 45
    synonyms: [up for renewal]
    show: [Premium, Expiry Date]
  at_risk:
    table: policies
    where: Status = 'Active' AND "Auto Renew" = 'No' AND unpaid_premium > 0
    show: [unpaid_premium, Premium]
  unprofitable: {table: policies, where: incurred > Premium, synonyms: [loss making]}
  key_account: {table: policyholders, where: lifetime_premium >= 12000, show: [lifetime_premium, open_balance]}
  stale:
    table: claims
    where: '"Settled Date" IS NULL AND as_of - "Reported Date" > 60'
    description: Unsettled more than 60 days after it was reported.
