# Model-labelled. `same` ask for the same result as the question; `near` look like it and ask for another.
- question: total bill amount by department
  same: [bill amount per department, "what's the sum of bill amounts for each department?", total amount of bills by department]
  near: [total bill amount by approver, total bill amount by department last year, total amount paid by department, average bill amount by department]
- question: bills over $10,000
  same: [show me bills above $10k, "which bills exceed $10,000", "all bills of more than 10,000 dollars"]
  near: ["bills under $10,000", "bills over $1,000", "bills over €10,000", "payments over $10,000", "bills of $10,000 or more", "open bills over $10,000"]
- question: which suppliers did we pay by Wire
  same: [which vendors did we pay by wire, suppliers that were paid by Wire]
  near: [which suppliers paid by Wire, which suppliers did we pay by Check, which suppliers did we never pay by Wire, which suppliers did we only pay by Wire]
- question: how many bills are due in the next 30 days
  same: [number of bills due in the next 30 days, how many invoices are due in the next thirty days]
  near: [how many bills are due in the next 60 days, how many bills were due in the last 30 days, how many bills are due in the next 30 weeks]
- question: number of preferred suppliers in Germany
  same: [how many preferred suppliers are there in Germany, count of preferred vendors from Germany, how many suppliers in Germany are preferred]
  near: [number of suppliers in Germany, number of non-preferred suppliers in Germany, number of preferred suppliers in Canada, number of preferred suppliers not in Germany]
- question: monthly amount paid in 2024
  same: [amount paid by month in 2024, 2024 amount paid per month, total amount paid for each month of 2024]
  near: [weekly amount paid in 2024, monthly amount paid in 2023, average monthly amount paid in 2024, monthly amount paid after 2024]
- question: bills settled before the due date
  same: [which bills were settled prior to their due date, list bills that were settled earlier than the due date]
  near: [bills settled after the due date, bills due before the settled date, bills not settled before the due date]
- question: ratio of Disputed bills to Paid bills
  same: [what is the ratio of disputed bills to paid bills]
  near: [ratio of Paid bills to Disputed bills, ratio of Open bills to Paid bills]
- question: suppliers with at least 20 bills
  same: [which suppliers have 20 or more bills, vendors having no fewer than twenty bills]
  near: [suppliers with at most 20 bills, suppliers with more than 20 bills, suppliers with at least 2 bills, suppliers with at least 20 payments]
- question: largest bill approved by Greg Holt
  same: [what is the biggest bill approved by Greg Holt, highest bill that was approved by greg holt]
  near: [smallest bill approved by Greg Holt, largest bill approved by Anita Rao, latest bill approved by Greg Holt, largest bill not approved by Greg Holt]
- question: bills from Finance versus Engineering in Q1 2025
  same: [bills from Finance vs Engineering in the first quarter of 2025]
  near: [bills from Finance versus Warehouse in Q1 2025, bills from Finance versus Engineering in Q2 2025, bills from Finance except Engineering in Q1 2025]
