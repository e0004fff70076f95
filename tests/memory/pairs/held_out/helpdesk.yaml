# Model-labelled. `same` ask for the same result as the question; `near` look like it and ask for another.
- question: how many Critical tickets are Open
  same: [number of open critical tickets, "how many critical tickets are still open?", count of tickets that are Critical and Open]
  near: [how many Critical tickets are Closed, how many High tickets are Open, how many Critical tickets were opened, how many Critical tickets are not Open]
- question: average csat score by team
  same: [mean csat score per team, what is the average CSAT score of each team, "team by team, the average csat score"]
  near: [average csat score by agent, lowest csat score by team, average csat score by team and office, average reopen count by team]
- question: tickets opened last week
  same: [which tickets were opened last week, show me tickets opened in the previous week, tickets raised last week]
  near: [tickets closed last week, tickets opened this week, tickets opened last month, tickets reopened last week, tickets opened before last week]
- question: which agent closed the most tickets in 2024
  same: ["in 2024, which agent closed the most tickets?", the agent who closed the highest number of tickets in 2024, who closed the most tickets in 2024]
  near: [which agent closed the fewest tickets in 2024, which agent closed the most tickets in 2023, which team closed the most tickets in 2024, which agent opened the most tickets in 2024]
- question: agents in Leeds with more than 30 tickets
  same: [Leeds agents with over 30 tickets, which agents based in Leeds have more than thirty tickets]
  near: [agents in Leeds with fewer than 30 tickets, agents in Porto with more than 30 tickets, agents in Leeds with more than 13 tickets, agents in Leeds with 30 tickets]
- question: tickets that breached the SLA by channel
  same: [tickets which breached SLA for each channel, SLA breaches per channel]
  near: [tickets that did not breach the SLA by channel, tickets that breached the SLA by category, tickets that met the SLA by channel]
- question: total minutes worked on Hardware tickets
  same: [sum of minutes worked on hardware tickets, what are the total minutes worked for tickets in Hardware, how many minutes were worked on Hardware tickets]
  near: [total minutes worked on Software tickets, average minutes worked on Hardware tickets, total hours worked on Hardware tickets, total minutes worked excluding Hardware tickets]
- question: tickets from the HR department with High or Critical priority
  same: [list tickets from the HR department that have High or Critical priority, HR department tickets with critical or high priority]
  near: [tickets from the Legal department with High or Critical priority, tickets from the HR department with High or Low priority, tickets from the HR department without High or Critical priority]
- question: agents hired before 2022
  same: [which agents were hired prior to 2022, list the agents who were hired earlier than 2022]
  near: [agents hired after 2022, agents hired in 2022, agents hired before 2021, agents hired since 2022]
- question: number of tickets per month
  same: [how many tickets each month, monthly ticket count, count of tickets by month]
  near: [number of tickets per week, average number of tickets per month, number of agents per month, number of tickets this month]
