-- The tables that the manual's examples speak of.
CREATE MACRO roll(n, salt, sides) AS CAST(md5_number(n || salt) % sides AS INTEGER);
CREATE MACRO one_of(n, salt, choices) AS choices[1 + roll(n, salt, len(choices))];

CREATE TABLE customers AS
SELECT n AS customer_id,
    CASE n WHEN 1 THEN 'Acme' ELSE ['Birch', 'Dawson', 'Ember', 'Flint', 'Grove', 'Hudson', 'Ivory', 'Juniper'][1 + n % 8]
        || ' ' || ['Works', 'Foods', 'Labs', 'Mills', 'Studio', 'Partners', 'Motors', 'Holdings'][1 + n // 8] END AS customer_name,
    ['West', 'East', 'North', 'South'][1 + n % 4] AS region,
    ['Brazil', 'France', 'Germany'][1 + n % 3] AS country,
    ['Recife', 'Paris', 'Berlin'][1 + n % 3] AS city,
    CASE WHEN n % 9 > 0 THEN 'buyer' || n || '@example.com' END AS email,
    one_of(n, 'collector', ['ann', 'bo', 'cy']) AS collector,
    5000 * (1 + roll(n, 'limit', 8)) AS credit_limit,
    roll(n, 'balance', 30000) + 0.5 AS balance,
    roll(n, 'late', 120) AS max_days_past_due,
    balance // 2 AS overdue_balance,
    n % 5 = 0 AS has_commitment,
    roll(n, 'spend', 900) + 0.25 AS purchase_amount
FROM range(1, 61) t(n);

CREATE TABLE products AS
SELECT n AS product_id,
    ['Tea', 'Coffee', 'Cocoa', 'Kettle', 'Grinder', 'Teapot', 'Mug', 'Flask', 'Tray', 'Honey', 'Biscuits', 'Syrup'][n] AS product_name,
    ['Drinks', 'Equipment', 'Tableware', 'Pantry'][1 + (n - 1) // 3] AS category,
    ['Alder', 'Brook', 'Cedar', 'Dune', 'Elm'][1 + n % 5] AS brand,
    3 * n + 0.5 AS price
FROM range(1, 13) t(n);

CREATE TABLE orders AS
SELECT 5000 + n AS order_id, customer_id, product_id, region,
    DATE '2023-01-01' + CAST(n * 1.5 AS INTEGER) AS order_date,
    order_date + roll(n, 'ship', 9) AS shipment_date,
    one_of(n, 'channel', ['Web', 'Store', 'Phone']) AS channel,
    one_of(n, 'method', ['Card', 'Card', 'Card', 'Card', 'Cash']) AS payment_method,
    1 + roll(n, 'quantity', 20) AS quantity,
    quantity * price AS revenue
FROM range(600) t(n)
JOIN customers ON customer_id = 1 + roll(n, 'customer', 20 + least(n // 12, 35))
JOIN products ON product_id = 1 + roll(n, 'product', 12)
ORDER BY n;

CREATE TABLE invoices AS
SELECT 1000 + n AS invoice_id, 1 + roll(n, 'account', 60) AS customer_id,
    DATE '2024-01-01' + CAST(n * 2.5 AS INTEGER) AS issued_on,
    issued_on + 30 AS due_on,
    CASE WHEN n % 5 > 0 THEN issued_on + roll(n, 'paid', 45) END AS paid_on,
    roll(n, 'amount', 60000) + 0.75 AS amount,
    CASE WHEN n % 11 = 0 THEN 'Y' ELSE 'N' END AS disputed
FROM range(200) t(n);

CREATE TABLE payments AS
SELECT 8000 + invoice_id AS payment_id, invoice_id, 'REF' || invoice_id * 7 AS reference FROM invoices WHERE paid_on IS NOT NULL;

CREATE TABLE employees AS
SELECT 300 + n AS employee_id, 'Person ' || chr(CAST(65 + n AS INTEGER)) AS employee_name,
    one_of(n, 'department', ['Finance', 'Legal', 'Support']) AS department,
    ['Male', 'Female'][1 + n % 2] AS gender,
    CASE WHEN n > 2 THEN 300 + n % 3 END AS manager_id,
    40000 + 500 * roll(n, 'salary', 90) AS salary
FROM range(24) t(n);

CREATE TABLE tickets AS
SELECT 70000 + n AS ticket_id, one_of(n, 'agent', ['Dee', 'Eli', 'Fay']) AS agent FROM range(40) t(n);

CREATE TABLE subscriptions AS
SELECT 90000 + n AS subscription_id, one_of(n, 'plan', ['Basic', 'Pro']) AS plan, n % 4 = 0 AS churned FROM range(40) t(n);

CREATE TABLE claims AS
SELECT 521500 + n AS claim_id, 800 + n // 2 AS policy_holder_id,
    one_of(n, 'sex', ['M', 'F']) AS insured_sex,
    one_of(n, 'severity', ['Major Damage', 'Minor Damage', 'Total Loss']) AS incident_severity,
    roll(n, 'witnesses', 4) AS witnesses,
    1000 + roll(n, 'claim', 90000) AS total_claim_amount,
    roll(n, 'fraud', 100) < CASE incident_severity WHEN 'Major Damage' THEN 65 ELSE 10 END AS fraud_reported
FROM range(200) t(n);
