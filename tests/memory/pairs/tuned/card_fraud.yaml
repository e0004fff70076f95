# Model-labelled. `same` ask for the same result as the question; `near` look like it and ask for another.
- question: fraud rate by merchant category
  same: [what is the fraud rate for each merchant category, rate of fraud per merchant category, fraud rate broken down by merchant category]
  near: [decline rate by merchant category, fraud rate by merchant name, fraud amount by merchant category, fraud rate by entry mode]
- question: transactions with risk score above 80 and amount below 50
  same: [list transactions where the risk score is over 80 and the amount is under 50, which transactions have a risk score greater than 80 but an amount less than 50]
  near: [transactions with risk score above 50 and amount below 80, transactions with risk score below 80 and amount above 50, transactions with amount above 80 and risk score below 50, transactions with risk score above 80 or amount below 50]
- question: how many Gold cardholders live in Texas
  same: [number of Gold cardholders who live in Texas, "how many gold cardholders live in texas?"]
  near: [how many Platinum cardholders live in Texas, how many Gold cardholders live in Oregon, how many Gold cardholders live outside Texas]
- question: average amount of declined transactions
  same: [what is the mean amount of declined transactions, average declined transaction amount, average amount of transactions that were declined]
  near: [average amount of foreign transactions, average amount of transactions, total amount of declined transactions, average amount of transactions not declined, average number of declined transactions]
- question: top 10% of cardholders by credit limit
  same: [the top ten percent of cardholders by credit limit]
  near: [top 10 cardholders by credit limit, bottom 10% of cardholders by credit limit, top 1% of cardholders by credit limit]
- question: cardholders whose transactions are all foreign
  same: [which cardholders' transactions are all foreign]
  near: [cardholders whose transactions are foreign, cardholders whose transactions are never foreign]
- question: number of transactions on weekends
  same: [how many transactions were made on weekends, transaction count at weekends]
  near: [number of transactions on weekdays, number of transactions on Mondays, number of merchants on weekends]
- question: transactions between 1 March 2025 and 15 March 2025
  same: [transactions between March 1 2025 and March 15 2025, transactions from 1 March 2025 to 15 March 2025]
  near: [transactions between 1 March 2025 and 16 March 2025, transactions between 1 May 2025 and 15 May 2025, transactions on 1 March 2025 and 15 March 2025]
- question: did fraud increase in 2025
  same: ["did fraud increase during 2025?", did fraud go up in 2025]
  near: [did fraud decrease in 2025, why did fraud increase in 2025, will fraud increase in 2025]
- question: cardholders sorted by age ascending
  same: [sort the cardholders by age ascending, list cardholders sorted by age in ascending order]
  near: [cardholders sorted by age descending, cardholders sorted by credit limit ascending]
