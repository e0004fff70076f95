# Model-labelled. `same` ask for the same result as the question; `near` look like it and ask for another.
- question: how many shipments went from Chicago to Boston
  same: [number of shipments that went from Chicago to Boston, count the shipments from Chicago to Boston, how many shipments went to Boston from Chicago]
  near: [how many shipments went from Boston to Chicago, how many shipments went from Dallas to Boston, how many shipments went from Chicago, how many shipments went from Chicago or Boston]
- question: top 3 carriers by freight cost
  same: [which three carriers have the highest freight cost, "show the 3 biggest carriers by total freight cost", the top 3 hauliers ranked by freight cost]
  near: [top 4 carriers by freight cost, bottom 3 carriers by freight cost, top 3 customers by freight cost, top 3 carriers by miles, top 3 carriers by freight cost per mile]
- question: average weight of hazmat shipments
  same: [what is the mean weight of hazmat shipments, "on average, how heavy are hazmat shipments?", average hazmat shipment weight]
  near: [average weight of non-hazmat shipments, average weight of damaged shipments, total weight of hazmat shipments, average miles of hazmat shipments]
- question: shipments delivered after the promised date
  same: [which shipments were delivered later than the promised date, list all shipments delivered after their promised date, shipments that arrived late]
  near: [shipments delivered before the promised date, shipments delivered on the promised date, shipments promised after the delivery date, shipments shipped after the promised date]
- question: total freight cost in March 2025 by mode
  same: [freight cost by mode for March 2025, "for March 2025, what was the total freight cost per mode?", sum of freight costs for each mode in 2025-03]
  near: [total freight cost in March 2024 by mode, total freight cost in May 2025 by mode, total freight cost until March 2025 by mode, total freight cost in March 2025 by carrier]
- question: shipments over 1000 miles
  same: ["shipments of more than 1,000 miles", which shipments exceeded 1000 miles, give me all shipments above 1000 miles]
  near: [shipments under 1000 miles, shipments over 100 miles, shipments over 1000 lbs, shipments of exactly 1000 miles]
- question: which carrier has the lowest damage rate
  same: [the carrier with the smallest damage rate, what carrier has the lowest rate of damage]
  near: [which carrier has the highest damage rate, which customer has the lowest damage rate, which carrier has the second lowest damage rate]
- question: carriers with no shipments last quarter
  same: [which carriers had no shipments in the previous quarter, carriers without any shipments last quarter]
  near: [carriers with shipments last quarter, carriers with no shipments this quarter, carriers with no shipments last month, carriers with one shipment last quarter]
- question: percentage of Air shipments that were cancelled
  same: [what share of Air shipments were cancelled, what % of air shipments got cancelled]
  near: [percentage of cancelled shipments that were Air, percentage of Rail shipments that were cancelled, number of Air shipments that were cancelled]
- question: freight cost per mile by carrier
  same: [what is the freight cost per mile for each carrier, freight cost per mile broken down by carrier]
  near: [miles per freight cost by carrier, freight cost by carrier, freight cost per lb by carrier]
