# " / " separates the questions of one thread. RISK stands for "probability of being defaulted, for".
predicted:
  Which leases are most likely to default?: RISK all leases; the highest 10
  top 3 leases in Bath by default risk: RISK leases where city is Bath; the highest 3
  the five safest furnished leases: RISK leases where furnished is yes; the lowest 5
  top 3 most likely to default in each city: RISK all leases; the highest 3 in each city
  the riskiest lease per tenant: RISK all leases; the highest 1 in each tenant
  the 2 safest furnished leases for each home type: RISK leases where furnished is yes; the lowest 2 in each home type
  the 3 riskiest leases in each city / top 2 / only furnished: >-
    RISK leases where furnished is yes; the highest 2 in each city
  the riskiest lease: RISK all leases; the highest 1
  riskiest leases that have not defaulted: RISK leases where defaulted is not yes; the highest 10
  Which leases won't default?: probability that defaulted is no, for all leases; the highest 10
  leases with a default probability above 70%: RISK all leases; only where it is > 0.7; the highest 10
  how many leases will default?: RISK all leases; the highest 10
  default risk by city: RISK all leases, averaged by city; the highest 10
  which tenants are riskiest?: RISK all leases, averaged by tenant id; the highest 10
  Will L1007 default, and why?: RISK leases where lease id is L1007
  Why is lease L1007 high risk?: RISK leases where lease id is L1007
  estimate the rent for lease L1007: monthly rent, for leases where lease id is L1007
  How likely is a 45-year-old in York with 3 late payments and no guarantor to default?: >-
    RISK a case with city York, late payments 3, no guarantor, age 45
  "default risk: age=30, city=Bath, furnished: no": RISK a case with city Bath, not furnished, age 30
  What rent would an unfurnished 700 square foot studio in a 5-year-old building get?: >-
    monthly rent, for a case with home type Studios, area square feet 700, not furnished, building age months 60
  what is the chance that a lease with more than 2 late payments defaults?: >-
    RISK leases where late payments is above 2; the highest 10
  riskiest leases / only in York / top 2: RISK leases where city is York; the highest 2
  predict rent for a flat in York / what about Leeds?: monthly rent, for a case with city Leeds, home type Flats
  predict rent for a flat with no late payments: monthly rent, for a case with home type Flats, late payments 0
  What if L1007 were furnished, how risky would it be?: RISK leases where lease id is L1007, changed to have furnished
  Would lease L1007 default if it had 4 late payments?: >-
    RISK leases where lease id is L1007, changed to have late payments 4
  Will L1007 default? / what if it were in York? / and with no guarantor?: >-
    RISK leases where lease id is L1007, changed to have city York, no guarantor
  list the leases in Bath / which of those will default?: RISK leases where city is Bath; the highest 10
  how many leases are in Bath? / which are the riskiest?: RISK leases where city is Bath; the highest 10
  how many leases are in Bath? / which leases are the riskiest?: RISK all leases; the highest 10
  show lease L1007 / will it default?: RISK leases where lease id is L1007
  show lease L1007 / would it default if it were furnished?: RISK leases where lease id is L1007, changed to have furnished
  riskiest leases / which are the safest?: RISK all leases; the lowest 10
  tenants named Dora Marsh / which of them are riskiest?: >-
    RISK leases where tenant name is Dora Marsh, averaged by tenant id; the highest 10
  Which leases are not likely to default?: RISK all leases; the lowest 10
  Which leases will default in the next 30 days?: RISK all leases; the highest 10
declined:
  predict rent for a flat in York with a swimming pool: '"swimming pool"'
  predict rent for a flat that is not in York: '"not"'
  predict rent for a flat in York or Bath: two values for city
  riskiest leases with purple doors: purple
  Will L9999 default?: L9999
  top 5000 riskiest leases: from 1 to 1,000
  Would L1007 default if it had 2 more late payments?: its new value
  riskiest leases / what if they were furnished?: one row at a time
  riskiest leases in York / what if they were furnished?: one row at a time
  the 3 riskiest tenants in each city: Within each group
  list the repairs / which of those leases will default?: was not about those
  Which repairs are likely to be escalated?: "`tieout train repairs.escalated`"
  Which repairs will be escalated?: "`tieout train repairs.escalated`"
  Which leases are likely to flood?: "`tieout train TABLE.COLUMN`"
  predict the age for lease L1007: "`tieout train leases.age`"
no prediction:
  - How many leases defaulted?
  - Could you show the average monthly rent by city?
  - I would like the total cost of escalated repairs
  - When must a lease at risk be reported?
  - How good is the default model?
  - riskiest leases / how many repairs are there?
  - What would the total monthly rent be in York?
