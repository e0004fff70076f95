# Model-labelled. `same` ask for the same result as the question; `near` look like it and ask for another.
- question: top 5 products by revenue
  same: [what are our five biggest products by revenue, which 5 products have the highest revenue, top 5 products by sales, 5 best selling products by revenue]
  near: [top 50 products by revenue, top 5 brands by revenue, top 5 products by quantity, worst 5 products by revenue, top 5 products by revenue growth]
- question: revenue by country in 2024
  same: [2024 revenue per country, what was the total revenue for each country in 2024, sales by country for 2024]
  near: [revenue by country in 2023, revenue by category in 2024, revenue by country excluding 2024, revenue by country in Q4 2024]
- question: customers who never placed an order
  same: [which customers have no orders, customers without orders, clients that have never placed any order]
  near: [customers who placed an order, customers who never returned an order, customers who placed one order]
- question: products with list price above unit cost
  same: [which products have a list price higher than their unit cost, products whose list price exceeds the unit cost]
  near: [products with unit cost above list price, products with list price below unit cost, products with list price equal to unit cost]
- question: how many orders used the coupon VIP15
  same: [number of orders that used coupon VIP15, count orders with the VIP15 coupon]
  near: [how many orders used the coupon WELCOME10, how many orders used the coupon VIP20, how many customers used the coupon VIP15, how many orders used a coupon]
- question: average shipping fee for paypal orders
  same: [what's the mean shipping fee on paypal orders, average shipping fee of orders paid with paypal, avg shipping fee for PayPal orders please]
  near: [average shipping fee for klarna orders, total shipping fee for paypal orders, average shipping fee for orders except paypal]
- question: most expensive product in Kitchen
  same: [what is the priciest Kitchen product, which product in Kitchen is the most expensive]
  near: [least expensive product in Kitchen, most expensive product in Garden, most popular product in Kitchen, most expensive products in Kitchen]
- question: customers in France who bought Garden products
  same: [which customers from France bought Garden products, French customers who purchased garden products]
  near: [customers in Germany who bought Garden products, customers in France who bought all Garden products, customers in France who bought only Garden products, customers in France who returned Garden products]
- question: orders shipped but not delivered
  same: [which orders were shipped and not delivered, orders that have been shipped but never delivered]
  near: [orders delivered but not shipped, orders shipped and delivered, orders neither shipped nor delivered]
- question: products with stock quantity of at most 10
  same: [products whose stock quantity is 10 or less, which products have a stock quantity of no more than ten]
  near: [products with stock quantity of at least 10, products with stock quantity under 10, products with stock quantity of at most 100]
