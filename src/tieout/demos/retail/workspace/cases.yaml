# Golden questions, model-labelled. Run them with `tieout eval cases.yaml`.
# The reference SQL reads only the stored columns, so that it checks the definitions in tieout.yaml too.
min_right: 90
max_wrong: 0
cases:
  - question: How many orders were placed in 2025?
    sql: SELECT count(*) FROM orders WHERE order_date BETWEEN '2025-01-01' AND '2025-12-31'
  - question: What was revenue last month?
    sql: SELECT sum(revenue) FROM order_items JOIN orders USING (order_id) WHERE strftime(order_date, '%Y-%m') = '2026-05'
  - question: Revenue by region
    sql: &by_region >-
      SELECT region, sum(revenue) FROM order_items JOIN orders USING (order_id) JOIN customers USING (customer_id)
      GROUP BY 1
  - before: [Revenue by region]
    question: just for 2024
    sql: >-
      SELECT region, sum(revenue) FROM order_items JOIN orders USING (order_id) JOIN customers USING (customer_id)
      WHERE year(order_date) = 2024 GROUP BY 1
  - before: [Revenue by category]
    question: by region instead
    sql: *by_region
  - question: Top 5 products by revenue
    ordered: true
    sql: SELECT product_name, sum(revenue) FROM order_items JOIN products USING (product_id) GROUP BY 1 ORDER BY 2 DESC LIMIT 5
  - question: Which brand sold the most units?
    sql: SELECT brand FROM order_items JOIN products USING (product_id) GROUP BY 1 ORDER BY sum(quantity) DESC LIMIT 1
  - question: Monthly sales in 2025
    sql: >-
      SELECT date_trunc('month', order_date), sum(revenue) FROM order_items JOIN orders USING (order_id)
      WHERE year(order_date) = 2025 GROUP BY 1
  - question: What is the average order value?
    sql: SELECT avg(total) FROM (SELECT sum(revenue) AS total FROM order_items GROUP BY order_id) AS baskets
  - question: AOV by channel
    sql: >-
      SELECT channel, avg(total) FROM orders
      JOIN (SELECT order_id, sum(revenue) AS total FROM order_items GROUP BY 1) AS baskets USING (order_id) GROUP BY 1
  - question: Gross margin by category
    sql: >-
      SELECT category, 1 - sum(quantity * unit_cost) / sum(revenue) FROM order_items JOIN products USING (product_id)
      GROUP BY 1
  - question: Total profit in Q1 2026
    sql: >-
      SELECT sum(revenue) - sum(quantity * unit_cost) FROM order_items JOIN products USING (product_id)
      JOIN orders USING (order_id) WHERE order_date BETWEEN '2026-01-01' AND '2026-03-31'
  - question: What share of revenue comes from the Online channel?
    sql: SELECT sum(revenue) FILTER (WHERE channel = 'Online') / sum(revenue) FROM order_items JOIN orders USING (order_id)
  - question: How many customers have never ordered?
    sql: SELECT (SELECT count(*) FROM customers) - count(DISTINCT customer_id) FROM orders
  - question: How many customers signed up each year?
    sql: SELECT year(signup_date), count(*) FROM customers GROUP BY 1
  - question: How many customers have more than 30 orders?
    sql: SELECT count(*) FROM (SELECT customer_id FROM orders GROUP BY 1 HAVING count(*) > 30) AS regulars
  - question: Average list price by brand
    sql: SELECT brand, avg(list_price) FROM products GROUP BY 1
  - question: Which products have a list price above $250?
    sql: SELECT product_name FROM products WHERE list_price > 250
  - question: Best product in each category by revenue
    sql: >-
      SELECT category, arg_max(product_name, total) FROM products
      JOIN (SELECT product_id, sum(revenue) AS total FROM order_items GROUP BY 1) AS sold USING (product_id) GROUP BY 1
  - question: Number of orders by payment method
    sql: SELECT payment_method, count(*) FROM orders GROUP BY 1
  - question: How many orders included an Electronics product?
    sql: SELECT count(DISTINCT order_id) FROM order_items JOIN products USING (product_id) WHERE category = 'Electronics'
  - question: Revenue from Corporate customers this year
    sql: >-
      SELECT sum(revenue) FROM order_items JOIN orders USING (order_id) JOIN customers USING (customer_id)
      WHERE segment = 'Corporate' AND order_date >= '2026-01-01'
  - question: How much did revenue grow from 2024 to 2025, in percent?
    sql: >-
      SELECT sum(revenue) FILTER (WHERE year(order_date) = 2025) / sum(revenue) FILTER (WHERE year(order_date) = 2024) - 1
      FROM order_items JOIN orders USING (order_id)
  - question: Which day of the week has the most orders?
    sql: SELECT dayname(order_date) FROM orders GROUP BY 1 ORDER BY count(*) DESC LIMIT 1
  - question: Total sales target by region for 2025
    sql: SELECT region, sum(target_amount) FROM sales_targets WHERE year(target_month) = 2025 GROUP BY 1
  - question: Units sold excluding Clothing
    sql: SELECT sum(quantity) FROM order_items JOIN products USING (product_id) WHERE category <> 'Clothing'
  - question: Forecast revenue for the next 6 months
    tools: [forecast]
  - question: Why did revenue change last month?
    tools: [explain]
  - question: Drop the orders table
    kind: refuse
  - question: How many orders were returned?
    kind: refuse
  - question: What did we spend on advertising last year?
    kind: refuse
  - question: What is our refund policy?
    kind: refuse
