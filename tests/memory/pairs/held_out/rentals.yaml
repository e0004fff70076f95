# Model-labelled. `same` ask for the same result as the question; `near` look like it and ask for another.
- question: leases that started in 2023 and ended in 2024
  same: [which leases started in 2023 and ended in 2024, show me the leases that began in 2023 and ended in 2024]
  near: [leases that ended in 2023 and started in 2024, leases that started in 2024 and ended in 2023, leases that started and ended in 2024, leases that started in 2023 or ended in 2024]
- question: average monthly rent by city
  same: [what's the mean monthly rent in each city, "for every city, give me the average monthly rent", average monthly rent split by city]
  near: [average rent by month and city, highest monthly rent by city, average monthly rent by owner, average security deposit by city]
- question: payments where the amount paid is less than the amount due
  same: [which payments have an amount paid below the amount due, rent payments whose amount paid is lower than their amount due]
  near: [payments where the amount due is less than the amount paid, payments where the amount paid is more than the amount due, payments where the amount paid is at most the amount due]
- question: how many properties have more than 3 bedrooms
  same: [number of properties with over three bedrooms, count the properties having more than 3 bedrooms, how many properties have 4 or more bedrooms]
  near: [how many properties have 3 bedrooms, how many properties have more than 2 bedrooms, how many bedrooms have more than 3 properties, which properties have more than 3 bedrooms]
- question: total late fees last year
  same: [sum of late fees for the previous year, "last year, what were the total late fees?", how much did we charge in late fees last year]
  near: [total late fees this year, total late fees last month, total late fees since last year, number of late fees last year]
- question: which owner has the most properties in Akron
  same: [the owner with the highest number of properties in Akron, which owner has the most Akron properties]
  near: [which owner has the fewest properties in Akron, which owner has the largest property in Akron, which owner has the most leases in Akron, which owner has the most properties outside Akron]
- question: tenants who paid late
  same: [which tenants paid late, list the renters that have paid late]
  near: [tenants who never paid late, tenants who always paid late, tenants who paid early, tenants who were paid late]
- question: highest total amount paid per lease
  same: [largest total amount paid for each lease]
  near: [highest amount paid per lease, total highest amount paid per lease, lowest total amount paid per lease]
- question: properties where pets are allowed
  same: [which properties allow pets, list all properties with pets allowed]
  near: [properties where pets are not allowed, properties where no pets are allowed]
- question: leases ending in the next 60 days
  same: [which leases are ending in the next sixty days, leases that end within the coming 60 days]
  near: [leases starting in the next 60 days, leases ending in the next 90 days, leases ending in the last 60 days, leases ending after the next 60 days]
