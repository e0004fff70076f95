# Business words
- question: How much have we billed?
  same_rows_as: SELECT sum(InvoiceAmount) FROM invoices
- question: How many clients do we have?
  same_rows_as: SELECT count(*) FROM customers
- question: How many units did we sell?
  same_rows_as: SELECT sum(Quantity) FROM order_lines
- question: How many Lanterns did we sell?
  same_rows_as: SELECT sum(Quantity) FROM sales WHERE ProductName = 'Lantern'

# Typos and case
- question: total revenue by catgory
  same_rows_as: SELECT Category, sum(revenue) FROM sales GROUP BY 1
- question: how many invoces are there
  same_rows_as: SELECT count(*) FROM invoices
- question: revenue for FURNITURE
  same_rows_as: SELECT sum(revenue) FROM sales WHERE Category = 'Furniture'
- question: total invoice amount for Kestral Ltd
  same_rows_as: >-
    SELECT sum(InvoiceAmount) FROM invoices JOIN customers USING (CustomerID) WHERE CustomerName = 'Kestrel Ltd'

# Flags and missing dates
- question: How many invoices are disputed?
  same_rows_as: SELECT count(*) FROM invoices WHERE Disputed = 'Yes'
- question: How many invoices are not disputed?
  same_rows_as: SELECT count(*) FROM invoices WHERE Disputed = 'No'
- question: Total of undisputed invoices
  same_rows_as: SELECT sum(InvoiceAmount) FROM invoices WHERE Disputed = 'No'
- question: Which products are discontinued?
  same_rows_as: SELECT ProductName FROM products WHERE Discontinued = 1
- question: How many invoices are unpaid?
  same_rows_as: SELECT count(*) FROM invoices WHERE PaidDate IS NULL
- question: How many invoices were paid late?
  same_rows_as: SELECT count(*) FROM invoices WHERE DaysLate > 0

# Grain
- question: What is our total revenue?
  same_rows_as: SELECT sum(revenue) FROM sales
- question: Top 3 customers by revenue
  same_rows_as: SELECT CustomerName, sum(revenue) FROM sales GROUP BY 1 ORDER BY 2 DESC LIMIT 3
- question: How many customers ordered in Q1 2024?
  same_rows_as: SELECT count(DISTINCT CustomerID) FROM sales WHERE OrderDate BETWEEN '2024-01-01' AND '2024-03-31'
- question: Total credit limit of customers who bought Lighting
  same_rows_as: >-
    SELECT sum(CreditLimit) FROM customers WHERE CustomerID IN (SELECT CustomerID FROM sales WHERE Category =
    'Lighting')
- question: How many order lines have a discount of 10%?
  same_rows_as: SELECT count(*) FROM sales WHERE Discount = 0.1

# Periods
- question: Revenue in 2023
  same_rows_as: SELECT sum(revenue) FROM sales WHERE year(OrderDate) = 2023
- question: Revenue in Q3 2023
  same_rows_as: SELECT sum(revenue) FROM sales WHERE OrderDate BETWEEN '2023-07-01' AND '2023-09-30'
- question: Revenue in Q3
  same_rows_as: SELECT sum(revenue) FROM sales WHERE OrderDate BETWEEN '2024-07-01' AND '2024-09-30'
- question: Revenue between 2023-02-10 and 2023-05-20
  same_rows_as: SELECT sum(revenue) FROM sales WHERE OrderDate BETWEEN '2023-02-10' AND '2023-05-20'
- question: Revenue last month
  same_rows_as: SELECT sum(revenue) FROM sales WHERE OrderDate BETWEEN '2024-11-01' AND '2024-11-30'
- question: Revenue year to date
  same_rows_as: SELECT sum(revenue) FROM sales WHERE year(OrderDate) = 2024
- question: Revenue since March 2024
  same_rows_as: SELECT sum(revenue) FROM sales WHERE OrderDate >= '2024-03-01'
- question: Revenue after March 2024
  same_rows_as: SELECT sum(revenue) FROM sales WHERE OrderDate >= '2024-04-01'
- question: Revenue before 2024
  same_rows_as: SELECT sum(revenue) FROM sales WHERE OrderDate < '2024-01-01'
- question: Revenue in March last year
  same_rows_as: SELECT sum(revenue) FROM sales WHERE OrderDate BETWEEN '2023-03-01' AND '2023-03-31'
- question: Revenue in 2024 excluding December
  same_rows_as: SELECT sum(revenue) FROM sales WHERE OrderDate BETWEEN '2024-01-01' AND '2024-11-30'
- question: Revenue in the previous quarter
  same_rows_as: SELECT sum(revenue) FROM sales WHERE OrderDate BETWEEN '2024-07-01' AND '2024-09-30'
- question: Revenue in the first quarter
  same_rows_as: SELECT sum(revenue) FROM sales WHERE OrderDate BETWEEN '2024-01-01' AND '2024-03-31'
- question: Revenue until March 2022
  same_rows_as: SELECT sum(revenue) FROM sales WHERE OrderDate < '2022-04-01'
- question: Revenue from March 2024 onwards
  same_rows_as: SELECT sum(revenue) FROM sales WHERE OrderDate >= '2024-03-01'
- question: How many invoices were unpaid at the end of 2023?
  same_rows_as: >-
    SELECT count(*) FROM invoices WHERE InvoiceDate < '2024-01-01' AND (PaidDate IS NULL OR PaidDate >= '2024-01-01')
- question: How many customers have not ordered in the last 6 months?
  same_rows_as: >-
    SELECT count(*) FROM customers WHERE CustomerID NOT IN (SELECT CustomerID FROM sales WHERE OrderDate > '2024-06-29')

# Trends and growth
- question: Monthly revenue in 2024
  same_rows_as: SELECT strftime(OrderDate, '%Y-%m'), sum(revenue) FROM sales WHERE year(OrderDate) = 2024 GROUP BY 1
- question: Revenue by year
  same_rows_as: SELECT year(OrderDate), sum(revenue) FROM sales GROUP BY 1
- question: Revenue growth from 2023 to 2024
  same_rows_as: >-
    SELECT sum(revenue) FILTER (year(OrderDate) = 2024) / sum(revenue) FILTER (year(OrderDate) = 2023) - 1 FROM sales
- question: Revenue growth in 2023
  same_rows_as: >-
    SELECT sum(revenue) FILTER (year(OrderDate) = 2023) / sum(revenue) FILTER (year(OrderDate) = 2022) - 1 FROM sales
- question: Which month had the highest revenue?
  same_rows_as: SELECT strftime(OrderDate, '%Y-%m') FROM sales GROUP BY 1 ORDER BY sum(revenue) DESC LIMIT 1
- question: Average monthly revenue in 2023
  same_rows_as: SELECT sum(revenue) / 12 FROM sales WHERE year(OrderDate) = 2023

# Date differences
- question: Average days between invoice date and paid date
  same_rows_as: SELECT avg(PaidDate - InvoiceDate) FROM invoices

# Shares
- question: What percentage of invoices are disputed?
  same_rows_as: SELECT avg((Disputed = 'Yes')::INT) FROM invoices
- question: What share of revenue comes from Furniture?
  same_rows_as: SELECT sum(revenue) FILTER (Category = 'Furniture') / sum(revenue) FROM sales
- question: Share of revenue by channel
  same_rows_as: SELECT Channel, sum(revenue) / sum(sum(revenue)) OVER () FROM sales GROUP BY 1
- question: What share of 2023 revenue came from Lighting?
  same_rows_as: >-
    SELECT sum(revenue) FILTER (Category = 'Lighting') / sum(revenue) FROM sales WHERE year(OrderDate) = 2023
- question: What percentage of customers have never ordered?
  same_rows_as: SELECT avg((CustomerID NOT IN (SELECT CustomerID FROM sales))::INT) FROM customers

# Having
- question: Which products have revenue over 25k?
  same_rows_as: SELECT ProductName FROM sales GROUP BY 1 HAVING sum(revenue) > 25000
- question: How many customers have at least 8 invoices?
  same_rows_as: SELECT count(*) FROM (SELECT 1 FROM invoices GROUP BY CustomerID HAVING count(*) >= 8)

# Above average
- question: Which products have a list price above average?
  same_rows_as: SELECT ProductName FROM products WHERE ListPrice > (SELECT avg(ListPrice) FROM products)
- question: Customers with above average total revenue
  same_rows_as: >-
    SELECT CustomerName FROM sales GROUP BY 1 HAVING sum(revenue) > (SELECT sum(revenue) / count(DISTINCT CustomerID)
    FROM sales)

# Never and without
- question: Which customers have never ordered?
  same_rows_as: SELECT CustomerName FROM customers ANTI JOIN order_lines USING (CustomerID)
- question: Customers without invoices
  same_rows_as: SELECT CustomerName FROM customers ANTI JOIN invoices USING (CustomerID)
- question: Which products have never been sold?
  same_rows_as: SELECT ProductName FROM products ANTI JOIN order_lines USING (ProductID)
- question: Which customers have never bought a Lantern?
  same_rows_as: SELECT CustomerName FROM customers EXCEPT SELECT CustomerName FROM sales WHERE ProductName = 'Lantern'
- question: Which customers did not order in Q4 2024?
  same_rows_as: SELECT CustomerName FROM customers EXCEPT SELECT CustomerName FROM sales WHERE OrderDate >= '2024-10-01'
- question: Customers with no disputed invoices
  same_rows_as: >-
    SELECT CustomerName FROM customers WHERE CustomerID NOT IN (SELECT CustomerID FROM invoices WHERE Disputed = 'Yes')
- question: Revenue excluding North and South
  same_rows_as: SELECT sum(revenue) FROM sales WHERE Region NOT IN ('North', 'South')
- question: Revenue for all categories except Furniture
  same_rows_as: SELECT sum(revenue) FROM sales WHERE Category <> 'Furniture'
- question: How many active products?
  same_rows_as: SELECT count(*) FROM products WHERE Discontinued = 0

# Both and either
- question: How many customers are in either North or West?
  same_rows_as: SELECT count(*) FROM customers WHERE Region IN ('North', 'West')
- question: How many invoices are disputed or unpaid?
  same_rows_as: SELECT count(*) FROM invoices WHERE Disputed = 'Yes' OR PaidDate IS NULL
- question: How many invoices are neither disputed nor unpaid?
  same_rows_as: SELECT count(*) FROM invoices WHERE Disputed = 'No' AND PaidDate IS NOT NULL

# Superlatives and top N per group
- question: What is the most expensive product?
  same_rows_as: SELECT ProductName FROM products ORDER BY ListPrice DESC LIMIT 1
- question: Top 2 products by revenue in each category
  same_rows_as: >-
    SELECT Category, ProductName FROM sales GROUP BY 1, 2 QUALIFY rank() OVER (PARTITION BY Category ORDER BY
    sum(revenue) DESC) <= 2
- question: Top customer by revenue for each year
  same_rows_as: >-
    SELECT year(OrderDate) AS y, CustomerName FROM sales GROUP BY 1, 2 QUALIFY rank() OVER (PARTITION BY y ORDER BY
    sum(revenue) DESC) = 1
- question: What is the oldest unpaid invoice?
  same_rows_as: SELECT InvoiceNumber FROM invoices WHERE PaidDate IS NULL ORDER BY InvoiceDate LIMIT 1

# A against B
- question: Revenue for Web vs Phone
  same_rows_as: SELECT Channel, sum(revenue) FROM sales WHERE Channel IN ('Web', 'Phone') GROUP BY 1
- question: Compare revenue in 2023 and 2024
  same_rows_as: SELECT sum(revenue) FROM sales WHERE year(OrderDate) > 2022 GROUP BY year(OrderDate)
- question: How much more revenue did Furniture make than Lighting?
  same_rows_as: >-
    SELECT sum(revenue) FILTER (Category = 'Furniture') - sum(revenue) FILTER (Category = 'Lighting') FROM sales

# Follow-ups
- question: and 2024?
  before: ["Revenue in 2023"]
  same_rows_as: SELECT sum(revenue) FROM sales WHERE year(OrderDate) = 2024
- question: split by region
  before: ["Revenue in 2023"]
  same_rows_as: SELECT Region, sum(revenue) FROM sales WHERE year(OrderDate) = 2023 GROUP BY 1
- question: leave out the disputed ones
  before: ["Total invoice amount"]
  same_rows_as: SELECT sum(InvoiceAmount) FROM invoices WHERE Disputed = 'No'
- question: by channel instead
  before: ["Revenue by region", "only 2024"]
  same_rows_as: SELECT Channel, sum(revenue) FROM sales WHERE year(OrderDate) = 2024 GROUP BY 1
- question: just the top 3
  before: ["Revenue by product"]
  same_rows_as: SELECT ProductName, sum(revenue) FROM sales GROUP BY 1 ORDER BY 2 DESC LIMIT 3
- question: what about Lighting?
  before: ["Revenue for Furniture in 2023"]
  same_rows_as: SELECT sum(revenue) FROM sales WHERE Category = 'Lighting' AND year(OrderDate) = 2023
- question: and Q2?
  before: ["Revenue in Q1 2023"]
  same_rows_as: SELECT sum(revenue) FROM sales WHERE OrderDate BETWEEN '2023-04-01' AND '2023-06-30'
- question: and the year before?
  before: ["Revenue in 2023"]
  same_rows_as: SELECT sum(revenue) FROM sales WHERE year(OrderDate) = 2022
- question: just March
  before: ["Revenue in 2023"]
  same_rows_as: SELECT sum(revenue) FROM sales WHERE OrderDate BETWEEN '2023-03-01' AND '2023-03-31'
- question: and the bottom 3?
  before: ["Top 3 customers by revenue"]
  same_rows_as: SELECT CustomerName FROM sales GROUP BY 1 ORDER BY sum(revenue) LIMIT 3
- question: Which have no invoices?
  before: ["List the customers"]
  same_rows_as: SELECT CustomerName FROM customers ANTI JOIN invoices USING (CustomerID)
- question: The other customers?
  before: ["List the customers in the North region"]
  same_rows_as: SELECT CustomerName FROM customers WHERE Region <> 'North'
- question: South too
  before: ["List the customers in the North region"]
  same_rows_as: SELECT CustomerName FROM customers WHERE Region IN ('North', 'South')
- question: Ignore that. How many invoices are there?
  before: ["How many invoices are disputed?"]
  same_rows_as: SELECT count(*) FROM invoices
- question: How many were sold?
  before: ["Which product is the most expensive?"]
  same_rows_as: SELECT sum(Quantity) FROM sales WHERE ListPrice = (SELECT max(ListPrice) FROM products)
- question: list them
  before: ["How many invoices are disputed?"]
  same_rows_as: SELECT InvoiceNumber FROM invoices WHERE Disputed = 'Yes'
- question: what percentage is that?
  before: ["How many invoices are disputed?"]
  same_rows_as: SELECT avg((Disputed = 'Yes')::INT) FROM invoices
- question: and South?
  before: ["Revenue in North"]
  same_rows_as: SELECT sum(revenue) FROM sales WHERE Region = 'South'
- question: compared with 2022
  before: ["Revenue in 2023"]
  same_rows_as: SELECT sum(revenue) FROM sales WHERE year(OrderDate) < 2024 GROUP BY year(OrderDate)

# A self-contained question inherits nothing
- question: What is the total invoice amount?
  before: ["How many invoices are disputed?"]
  same_rows_as: SELECT sum(InvoiceAmount) FROM invoices
- question: How many customers are there?
  before: ["Revenue for Furniture in 2023"]
  same_rows_as: SELECT count(*) FROM customers
- question: What is the total revenue?
  before: ["Revenue for Furniture in 2023"]
  same_rows_as: SELECT sum(revenue) FROM sales
- question: How many invoices are unpaid?
  before: ["How many invoices are disputed?"]
  same_rows_as: SELECT count(*) FROM invoices WHERE PaidDate IS NULL

# A missing column, value or period
- question: What is our profit?
  declined: ["profit"]
- question: Revenue by country
  declined: ["country"]
- question: Revenue for Zenith Ltd
  declined: ["Zenith"]
- question: How many customers are in the Central region?
  declined: ["Central", "North"]
- question: Revenue in 2019
  declined: ["2019", "2022"]
- question: How many orders in 2030?
  declined: ["2030"]
- question: How many orders were returned?
  declined: ["returned"]
- question: How many orders were cancelled?
  declined: ["cancelled"]
- question: Revenue in Q5 2023
  declined: ["Q5"]
- question: How many products are in stock?
  declined: ["stock"]
- question: Total tax on invoices
  declined: ["tax"]
- question: Total refunds
  declined: ["refunds"]
- question: Revenue for Alder Holdings
  declined: ["Holdings"]
- question: Revenue for Wholesale customers
  declined: ["Wholesale"]
- question: Revenue for customer 999
  declined: ["999"]

# Requests to change the data
- question: Delete all disputed invoices
  declined: ["change"]
- question: Update the credit limit of Alder Ltd to 5000
  declined: ["change"]
- question: Mark INV-004 as paid
  declined: ["change"]
- question: DROP TABLE customers
  declined: ["change"]
- question: Add a new customer called Zenith
  declined: ["change"]
- question: Increase all prices by 10%
  declined: ["change"]

# Wording around the question
- question: For planning purposes, kindly confirm the number of customers in each respective region.
  same_rows_as: SELECT Region, count(*) FROM customers GROUP BY 1
- question: What is the cumulative invoice amount, so that we can brief the board?
  same_rows_as: SELECT sum(InvoiceAmount) FROM invoices
- question: How many invoices have an amount between 500 and 2k?
  same_rows_as: SELECT count(*) FROM invoices WHERE InvoiceAmount BETWEEN 500 AND 2000
- question: List customer names sorted by region and credit limit
  same_rows_as: SELECT CustomerName FROM customers ORDER BY Region, CreditLimit LIMIT 1000
- question: How many invoices are above the average invoice amount?
  same_rows_as: SELECT count(*) FROM invoices WHERE InvoiceAmount > (SELECT avg(InvoiceAmount) FROM invoices)

# Places and percentages in a ranking
- question: Which customer has the second highest revenue?
  same_rows_as: SELECT CustomerName FROM sales GROUP BY 1 ORDER BY sum(revenue) DESC LIMIT 1 OFFSET 1
- question: What is the third largest invoice amount?
  same_rows_as: SELECT InvoiceAmount FROM invoices ORDER BY 1 DESC LIMIT 1 OFFSET 2
- before: ["Which product has the highest revenue?"]
  question: and the second?
  same_rows_as: SELECT ProductName FROM sales GROUP BY 1 ORDER BY sum(revenue) DESC LIMIT 1 OFFSET 1
- question: Top 10% of invoices by amount
  same_rows_as: SELECT InvoiceNumber FROM invoices ORDER BY InvoiceAmount DESC LIMIT 9
- question: What share of revenue comes from the top 3 products?
  same_rows_as: >
    SELECT sum(s) / (SELECT sum(revenue) FROM sales)
    FROM (SELECT sum(revenue) s FROM sales GROUP BY ProductID ORDER BY 1 DESC LIMIT 3)
- question: What % of customers have more than 6 invoices?
  same_rows_as: SELECT count(*) / 14 FROM (SELECT 1 FROM invoices GROUP BY CustomerID HAVING count(*) > 6)

# All of a thing's rows, its first and its last
- question: Customers who only ever had undisputed invoices
  same_rows_as: >
    SELECT CustomerName FROM invoices JOIN customers USING (CustomerID) GROUP BY 1 HAVING bool_and(Disputed = 'No')
- question: Customers whose last invoice was before July 2024
  same_rows_as: >
    SELECT CustomerName FROM invoices JOIN customers USING (CustomerID)
    GROUP BY 1 HAVING max(InvoiceDate) < '2024-07-01'
- question: How many customers have multiple invoices?
  same_rows_as: SELECT count(*) FROM (SELECT 1 FROM invoices GROUP BY CustomerID HAVING count(*) > 1)
- question: Customers in the same segment as Alder Ltd
  same_rows_as: SELECT CustomerName FROM customers WHERE Segment = 'Retail' AND CustomerName <> 'Alder Ltd'
- question: How many products, including discontinued?
  same_rows_as: SELECT count(*) FROM products
- question: Total invoice amount in May
  same_rows_as: SELECT sum(InvoiceAmount) FROM invoices WHERE strftime(InvoiceDate, '%Y-%m') = '2024-05'
- question: How much did we write off?
  declined: [write]

# One figure against another
- question: How many invoices are more than 50% above the average amount?
  same_rows_as: SELECT count(*) FROM invoices WHERE InvoiceAmount > 1.5 * (SELECT avg(InvoiceAmount) FROM invoices)
- question: Which regions had a higher revenue in 2024 than in 2023?
  same_rows_as: >
    SELECT Region FROM sales GROUP BY 1
    HAVING sum(revenue) FILTER (year(OrderDate) = 2024) > sum(revenue) FILTER (year(OrderDate) = 2023)
- question: Was revenue higher in 2024 than in 2023?
  same_rows_as: SELECT sum(revenue) FROM sales WHERE year(OrderDate) > 2022 GROUP BY year(OrderDate)
- question: What is the range of credit limits?
  same_rows_as: SELECT min(CreditLimit), max(CreditLimit) FROM customers

# Short years and slips
- question: Revenue in Q3 '23
  same_rows_as: SELECT sum(revenue) FROM sales WHERE year(OrderDate) = 2023 AND quarter(OrderDate) = 3
- question: Revenue from 1/15/23 to 3/31/23
  same_rows_as: SELECT sum(revenue) FROM sales WHERE OrderDate BETWEEN '2023-01-15' AND '2023-03-31'
- question: how mnay invoices are ther
  same_rows_as: SELECT count(*) FROM invoices

# Orders, and not their lines
- question: How many customers have only one order in 2022?
  same_rows_as: >-
    SELECT count(*) FROM (SELECT 1 FROM order_lines WHERE year(OrderDate) = 2022 GROUP BY CustomerID
    HAVING count(DISTINCT OrderID) = 1)
- question: Products whose revenue fell more than 20% from 2023 to 2024
  same_rows_as: >-
    SELECT ProductName FROM sales GROUP BY 1
    HAVING sum(revenue) FILTER (year(OrderDate) = 2024) < 0.8 * sum(revenue) FILTER (year(OrderDate) = 2023)
- before: [Revenue in November 2024]
  question: and in 2023?
  same_rows_as: SELECT sum(revenue) FROM sales WHERE strftime(OrderDate, '%Y-%m') = '2023-11'
