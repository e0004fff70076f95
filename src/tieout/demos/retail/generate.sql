-- The orders of an invented shop, from 1 January 2023 to 30 June 2026, with steady growth, a weekly and a yearly
-- pattern, and one planted dip: from 3 to 29 March 2026, nine in ten online sales of electronics are lost.

CREATE TEMP TABLE kinds AS
SELECT row_number() OVER () - 1 AS kind_number, * FROM (VALUES
    -- typical price, and cost as a share of it
    ('Electronics', 'Headphones', 120, 0.68), ('Electronics', 'Speaker', 95, 0.70),
    ('Electronics', 'Smartwatch', 210, 0.74), ('Electronics', 'Tablet', 290, 0.78),
    ('Home', 'Lamp', 48, 0.50), ('Home', 'Rug', 110, 0.52), ('Home', 'Duvet', 85, 0.48), ('Home', 'Vase', 28, 0.42),
    ('Kitchen', 'Kettle', 45, 0.58), ('Kitchen', 'Skillet', 55, 0.52),
    ('Kitchen', 'Blender', 80, 0.60), ('Kitchen', 'Knife Set', 70, 0.50),
    ('Clothing', 'Jacket', 95, 0.45), ('Clothing', 'Jeans', 55, 0.42),
    ('Clothing', 'Sweater', 50, 0.40), ('Clothing', 'Scarf', 22, 0.35),
    ('Outdoor', 'Tent', 150, 0.58), ('Outdoor', 'Backpack', 65, 0.50),
    ('Outdoor', 'Lantern', 26, 0.48), ('Outdoor', 'Hammock', 44, 0.46),
    ('Beauty', 'Serum', 34, 0.30), ('Beauty', 'Shampoo', 14, 0.34),
    ('Beauty', 'Perfume', 62, 0.32), ('Beauty', 'Sunscreen', 16, 0.36)
) AS t(category, kind, price, cost_share);

CREATE TABLE products AS
SELECT
    CAST(1001 + kind_number * 5 + range AS INTEGER) AS product_id,
    ['Alto', 'Brisa', 'Corvo', 'Dunmore', 'Everly'][range + 1] || ' ' || kind AS product_name,
    category,
    ['Alto', 'Brisa', 'Corvo', 'Dunmore', 'Everly'][range + 1] AS brand,
    money(ceil(price * (0.75 + 0.5 * draw(product_id, 1))) - 0.01) AS list_price,
    money(list_price * cost_share * (0.92 + 0.16 * draw(product_id, 2))) AS unit_cost
FROM kinds, range(5)
ORDER BY product_id;

-- Customers are numbered in the order they signed up: 4,000 before the first order, then four a day.
-- 7919 is prime, so each gets a different one of the 30 x 26 x 30 names.
CREATE TABLE customers AS
WITH numbered AS (SELECT range AS n, range * 7919 % 23400 AS name_number FROM range(9100))
SELECT
    CAST(20001 + n AS INTEGER) AS customer_id,
    [
        'Ada', 'Amir', 'Ana', 'Ben', 'Carla', 'Chen', 'Dana', 'Diego', 'Elena', 'Emeka', 'Farah', 'Felix', 'Gita', 'Hana',
        'Ivan', 'Jonas', 'Kofi', 'Lena', 'Luis', 'Maya', 'Nadia', 'Noah', 'Omar', 'Priya', 'Rosa', 'Sami', 'Tara',
        'Theo', 'Yuki', 'Zoe'
    ][name_number % 30 + 1] || ' ' || chr(CAST(65 + name_number // 30 % 26 AS INTEGER)) || '. ' || [
        'Abara', 'Bauer', 'Castro', 'Dalton', 'Eriksen', 'Fontaine', 'Garcia', 'Haddad', 'Ito', 'Jensen', 'Kaplan',
        'Larsen', 'Mehta', 'Novak', 'Okafor', 'Petrov', 'Quinn', 'Romano', 'Silva', 'Tanaka', 'Ueda', 'Varga', 'Walsh',
        'Xu', 'Yilmaz', 'Zhang', 'Moreau', 'Nguyen', 'Osei', 'Rahman'
    ][name_number // 780 + 1] AS customer_name,
    pick(['Consumer', 'Consumer', 'Consumer', 'Consumer', 'Small business', 'Corporate'], draw(n, 3)) AS segment,
    pick(['North', 'North', 'South', 'South', 'East', 'East', 'East', 'West', 'West', 'West'], draw(n, 4)) AS region,
    DATE '2023-01-01' + CAST(floor((n - 4000) / 4) AS INTEGER) AS signup_date
FROM numbered
ORDER BY customer_id;

CREATE TEMP TABLE baskets AS
WITH days AS (
    SELECT
        range AS day_number, DATE '2023-01-01' + CAST(range AS INTEGER) AS order_date,
        70 * 1.12 ** (range / 365)
            * [0.86, 0.98, 0.92, 0.97, 1.00, 1.02, 1.00, 0.98, 0.97, 1.02, 1.30, 1.50][month(order_date)]
            * [0.92, 0.88, 0.90, 0.95, 1.05, 1.22, 1.08][isodow(order_date)]
            * exp(0.08 * normal(range, 5)) AS orders
    FROM range(1277)
),
placed AS (SELECT day_number, order_date, day_number * 1000 + unnest(range(CAST(orders AS INTEGER))) AS id FROM days)
SELECT
    id, order_date,
    CAST(20001 + floor(least(4000 + 4 * day_number, 9100) * draw(id, 6) ** 1.3) AS INTEGER) AS customer_id,
    CASE WHEN draw(id, 7) < 0.64 THEN 'Online' WHEN draw(id, 7) < 0.88 THEN 'Store' ELSE 'Marketplace' END AS channel,
    pick(['Card', 'Card', 'Card', 'Wallet', 'Wallet', 'Gift card'], draw(id, 8)) AS payment_method
FROM placed;

CREATE TEMP TABLE wanted AS
WITH lines AS (SELECT *, id * 10 + unnest(range(pick([1, 1, 1, 2, 2, 3, 4], draw(id, 9)))) AS line FROM baskets),
chosen AS (
    SELECT *, CASE
        WHEN month(order_date) BETWEEN 5 AND 8 AND draw(line, 10) < 0.08 THEN whole(16, 19, draw(line, 11)) -- Outdoor
        WHEN draw(line, 10) > 0.94 THEN whole(0, 3, draw(line, 11)) -- Electronics
        ELSE whole(0, 23, draw(line, 11))
    END * 5 + whole(1001, 1005, draw(line, 12)) AS product_id
    FROM lines
)
SELECT
    id, line, order_date, customer_id, product_id, list_price,
    pick([1, 1, 1, 1, 1, 1, 2, 2, 3], draw(line, 13)) AS quantity,
    CASE WHEN draw(line, 14) < if(month(order_date) = 11, 0.5, 0.15) THEN pick([0.1, 0.15, 0.2], draw(line, 15)) ELSE 0 END AS discount,
    category = 'Electronics' AND channel = 'Online' AND order_date BETWEEN '2026-03-03' AND '2026-03-29'
        AND draw(line, 16) < 0.9 AS lost
FROM chosen JOIN products USING (product_id);

CREATE TEMP TABLE kept AS
SELECT CAST(100000 + row_number() OVER (ORDER BY id) AS INTEGER) AS order_id, *
FROM baskets
WHERE id IN (SELECT id FROM wanted WHERE NOT lost);

CREATE TABLE orders AS
SELECT order_id, customer_id, order_date, channel, payment_method FROM kept ORDER BY order_id;

CREATE TABLE order_items AS
SELECT
    CAST(row_number() OVER (ORDER BY line) AS INTEGER) AS order_item_id,
    order_id, CAST(product_id AS INTEGER) AS product_id, quantity, list_price AS unit_price,
    CAST(discount AS DECIMAL(3, 2)) AS discount, money(quantity * list_price * (1 - discount)) AS revenue
FROM wanted JOIN kept USING (id)
WHERE NOT lost
ORDER BY order_item_id;

-- A target is within a few percent of what the month would have sold with nothing lost.
CREATE TABLE sales_targets AS
SELECT
    CAST(date_trunc('month', order_date) AS DATE) AS target_month, region,
    money(round(sum(quantity * list_price * (1 - discount)) * (0.95 + 0.1 * draw(min(id), 17)), -3)) AS target_amount
FROM wanted JOIN customers USING (customer_id)
GROUP BY 1, 2
ORDER BY 1, 2;
