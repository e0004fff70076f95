# Model-labelled. `same` ask for the same result as the question; `near` look like it and ask for another.
- question: total billable hours by consultant in Q2 2024
  same: [billable hours per consultant for the second quarter of 2024, "in Q2 2024, what were the total billable hours of each consultant?", sum of billable hours by consultant during 2024 Q2]
  near: [total non-billable hours by consultant in Q2 2024, total hours by consultant in Q2 2024, total billable hours by project in Q2 2024, total billable hours by consultant in Q3 2024]
- question: average number of consultants per project
  same: [mean consultant count per project, "on average, how many consultants are there per project?"]
  near: [average number of projects per consultant, number of consultants per project, maximum number of consultants per project]
- question: entries that are billable but not approved
  same: [which entries are billable and not approved, billable entries that have not been approved]
  near: [entries that are approved but not billable, entries that are billable and approved, entries that are not billable or approved]
- question: 3 consultants with the highest hourly rate
  same: [top three consultants by hourly rate, which 3 consultants have the biggest hourly rate, who are the 3 most expensive consultants]
  near: [3 consultants with the lowest hourly rate, 30 consultants with the highest hourly rate, consultant with the 3rd highest hourly rate]
- question: projects with hours over budget hours
  same: [which projects have hours above their budget hours, projects whose hours exceed the budget hours]
  near: [projects with budget hours over hours, projects with hours under budget hours, projects with hours 10% over budget hours]
- question: how many Analyst consultants are in Boston
  same: [number of Boston consultants who are Analyst, count of Analyst consultants based in Boston]
  near: [how many Analyst consultants are not in Boston, how many consultants are in Boston, which Analyst consultants are in Boston]
- question: share of hours that are billable
  same: [what percentage of hours are billable, what fraction of the hours were billable]
  near: [share of entries that are billable, share of hours that are approved, share of billable hours that are approved]
- question: consultants hired after March 2023
  same: [which consultants were hired later than March 2023, show consultants who joined after March 2023]
  near: [consultants hired in March 2023, consultants hired from March 2023, consultants hired by March 2023, consultants hired after May 2023]
- question: which client has the most Active projects
  same: [the client with the highest number of active projects, which customer has the most active projects]
  near: [which client has the most projects, which Active project has the most clients, which client has the least Active projects]
- question: hours by activity for Orchard Foods
  same: [Orchard Foods hours by activity, "for Orchard Foods, total hours per activity"]
  near: [hours by activity except Orchard Foods, hours by project for Orchard Foods, budget hours by activity for Orchard Foods]
