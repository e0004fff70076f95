-- Six months of card payments at an invented issuer, to 30 June 2026: 200,000 transactions, 4,000 of them fraud.
-- Genuine customers also travel, mistype and splurge, and some fraud looks like any other purchase, so no column
-- settles it. Temporary tables hold what an issuer never sees. The other tables become the demo's files.

-- Days are counted from 1 January 2026, and there are 181 of them.
CREATE MACRO first_day() AS DATE '2026-01-01';

CREATE TEMP TABLE tiers AS
SELECT * FROM (VALUES
    -- share of customers, how often they buy, and how much at a time
    ('Bronze', 0.00, 0.40, 7, 0.8),
    ('Silver', 0.40, 0.70, 10, 1.0),
    ('Gold', 0.70, 0.90, 14, 1.3),
    ('Platinum', 0.90, 1.00, 19, 1.8)
) AS t(tier, low, high, pace, ticket);

CREATE TEMP TABLE categories AS
SELECT * FROM (VALUES
    -- typical amount, share of genuine purchases, share of fraud, chance of being bought online
    ('Groceries', 48, 0.00, 0.24, 0.00, 0.05, 0.12),
    ('Restaurants', 31, 0.24, 0.42, 0.05, 0.09, 0.22),
    ('Fuel', 42, 0.42, 0.53, 0.09, 0.14, 0.00),
    ('Clothing', 68, 0.53, 0.63, 0.14, 0.24, 0.50),
    ('Entertainment', 27, 0.63, 0.72, 0.24, 0.29, 0.70),
    ('Pharmacy', 24, 0.72, 0.79, 0.29, 0.31, 0.15),
    ('Home improvement', 85, 0.79, 0.85, 0.31, 0.35, 0.30),
    ('Electronics', 190, 0.85, 0.90, 0.35, 0.60, 0.65),
    ('Travel', 260, 0.90, 0.94, 0.60, 0.71, 0.85),
    ('Digital goods', 14, 0.94, 0.98, 0.71, 0.81, 1.00),
    ('Gift cards', 70, 0.98, 0.993, 0.81, 0.93, 0.60),
    ('Jewelry', 240, 0.993, 1.00, 0.93, 1.00, 0.40)
) AS t(category, typical_amount, low, high, fraud_low, fraud_high, online_chance);

CREATE TEMP TABLE abroad AS
SELECT * FROM (VALUES
    (1, 'Canada', 1100), (2, 'Mexico', 2400), (3, 'United Kingdom', 6300), (4, 'France', 6700), (5, 'Germany', 7000),
    (6, 'Spain', 6600), (7, 'Brazil', 7400), (8, 'Japan', 10200), (9, 'Singapore', 15000), (10, 'Australia', 14800)
) AS t(place, country, km);

-- 7919 is prime, so each customer gets a different one of the 60 x 50 names.
CREATE TEMP TABLE holders AS
WITH drawn AS (
    SELECT
        range + 1 AS id, range * 7919 % 3000 AS name_number, draw(range, 1) AS standing,
        whole(19, 78, (draw(range, 2) + draw(range, 3)) / 2) AS age,
        -- One in seven joined within the six months, or just before.
        CASE WHEN draw(range, 4) < 0.14 THEN whole(-40, 140, draw(range, 5)) ELSE -whole(41, 3600, draw(range, 5)) END
            AS opened
    FROM range(3000)
), described AS (
    SELECT
        drawn.*, tier, pace * exp(0.35 * normal(id, 6)) * (181 - greatest(opened, 0)) AS weight,
        round(52000 * ticket * exp(0.3 * normal(id, 7) - pow((age - 50) / 45, 2)), -2) AS income
    FROM drawn JOIN tiers ON standing >= low AND standing < high
)
SELECT
    *, pow(income / 52000, 0.8) * exp(0.15 * normal(id, 8)) AS ticket,
    (sum(CAST(weight AS BIGINT)) OVER (ORDER BY id) - CAST(weight AS BIGINT)) / sum(CAST(weight AS BIGINT)) OVER () AS low
FROM described;

-- Genuine purchases. One in six follows the one before within the hour, as on a shopping trip.
CREATE TEMP TABLE genuine AS
WITH numbered AS (
    SELECT 10000 + range AS n, 10000 + range - (range % 3) * CAST(draw(range // 3, 9) < 0.25 AS INTEGER) AS outing
    FROM range(196000)
), placed AS (
    SELECT n, outing, draw(outing, 10) AS who, draw(n, 11) AS what FROM numbered
)
SELECT
    n, id, 'genuine' AS kind, category, typical_amount * ticket * exp(0.75 * normal(n, 12)) AS amount,
    whole(greatest(opened, 0), 180, draw(outing, 13)) * 86400
        + CASE WHEN draw(outing, 14) < 0.07 THEN whole(0, 25199, draw(outing, 15))
            ELSE whole(25200, 82700, (draw(outing, 15) + draw(outing, 16)) / 2) END
        + (n - outing) * whole(200, 1800, draw(outing, 17)) AS second,
    draw(n, 18) < online_chance AS online, draw(outing, 19) < 0.06 AS international, outing AS trip,
    0.07 AS new_device_chance, 0.012 AS cvv_chance, 0.05 AS address_chance,
    CASE WHEN draw(outing, 38) < 0.15 THEN 250 ELSE 9 END AS typical_km
FROM placed
ASOF JOIN holders ON who >= holders.low
JOIN categories ON what >= categories.low AND what < categories.high;

CREATE TEMP TABLE schemes AS
SELECT * FROM (VALUES
    -- share of attacks, size of purchase, and the chance of each sign
    ('stolen number', 0.00, 0.38, 2.2, 0.95, 0.45, 0.40, 0.75, 0.30, 0.50, 300),
    ('account takeover', 0.38, 0.58, 3.0, 1.00, 0.30, 0.45, 0.90, 0.04, 0.35, 200),
    ('stolen card', 0.58, 0.70, 1.8, 0.05, 0.15, 0.25, 0.30, 0.02, 0.08, 40),
    ('new account', 0.70, 0.86, 3.5, 0.75, 0.40, 0.40, 0.35, 0.03, 0.25, 40),
    ('first party', 0.86, 1.00, 1.3, 0.70, 0.06, 0.08, 0.08, 0.01, 0.05, 9)
) AS t(
    kind, low, high, size, online_chance, international_chance, night_chance, new_device_chance, cvv_chance,
    address_chance, typical_km
);

-- An attack is one to four purchases on one card, minutes apart.
CREATE TEMP TABLE fraudulent AS
WITH recent AS (SELECT list(id ORDER BY id) AS ids FROM holders WHERE opened >= 0), attacks AS (
    SELECT
        900000 + range AS attack, schemes.*,
        CASE WHEN kind = 'new account' THEN pick(ids, draw(range, 21)) ELSE whole(1, 3000, draw(range, 21)) END AS id,
        CASE WHEN kind = 'first party' THEN 1 ELSE whole(1, 4, draw(range, 22)) END AS purchases
    FROM range(2200), recent, schemes
    WHERE draw(range, 20) >= low AND draw(range, 20) < high
), steps AS (
    SELECT attacks.*, attack * 10 + range AS n, range AS step FROM attacks, range(4) WHERE range < purchases
    ORDER BY n LIMIT 4000
)
SELECT
    n, id, kind, category, typical_amount * size * exp(0.85 * normal(n, 23)) AS amount,
    whole(greatest(opened, 0), CASE WHEN kind = 'new account' THEN least(opened + 75, 180) ELSE 180 END, draw(attack, 24))
        * 86400
        + CASE WHEN draw(attack, 25) < night_chance THEN whole(0, 18000, draw(attack, 26))
            ELSE whole(21600, 80900, draw(attack, 26)) END
        + step * whole(90, 1800, draw(attack, 27)) AS second,
    categories.online_chance = 1 OR (categories.online_chance > 0 AND draw(attack, 28) < steps.online_chance) AS online,
    draw(attack, 29) < international_chance AS international, attack AS trip,
    new_device_chance, cvv_chance, address_chance, typical_km
FROM steps JOIN holders USING (id) JOIN categories ON draw(n, 30) >= fraud_low AND draw(n, 30) < fraud_high;

CREATE TABLE transactions AS
WITH payments AS (FROM genuine UNION ALL FROM fraudulent)
SELECT
    printf('T%06d', row_number() OVER (ORDER BY second, n)) AS transaction_id,
    printf('C%04d', id) AS customer_id,
    first_day() + to_seconds(second) AS transaction_time,
    money(least(greatest(amount, 1), 9500)) AS amount,
    category AS merchant_category,
    CASE WHEN international THEN country ELSE 'United States' END AS country,
    international AS is_international,
    CAST(second // 3600 % 24 AS INTEGER) AS hour,
    CASE WHEN online THEN pick(['Mobile', 'Mobile', 'Mobile', 'Desktop', 'Desktop', 'Tablet'], draw(trip, 31))
        ELSE 'Card terminal' END AS device,
    online AND draw(trip, 32) < new_device_chance AS is_new_device,
    round(CASE WHEN international THEN km * (0.85 + 0.3 * draw(trip, 33))
        ELSE least(typical_km * exp(1.4 * normal(trip, 34)), 4200) END, 1) AS distance_from_home_km,
    CAST(count(*) OVER (PARTITION BY id ORDER BY second RANGE 86400 PRECEDING) - 1 AS INTEGER) AS transactions_last_24h,
    NOT online OR draw(n, 35) >= cvv_chance AS cvv_match,
    NOT online OR draw(trip, 36) >= address_chance AS address_match,
    CAST(second // 86400 - opened AS INTEGER) AS account_age_days,
    kind <> 'genuine' AS is_fraud
FROM payments JOIN holders USING (id) JOIN abroad ON place = whole(1, 10, pow(draw(trip, 37), 1.6))
ORDER BY transaction_id;

CREATE TABLE customers AS
WITH bought AS (
    SELECT
        customer_id, count(*) FILTER (month(transaction_time) = 5) AS in_may,
        sum(amount) FILTER (month(transaction_time) = 6) AS in_june
    FROM transactions WHERE NOT is_fraud GROUP BY customer_id
)
SELECT
    printf('C%04d', id) AS customer_id,
    [
        'Aaron', 'Aisha', 'Alejandro', 'Alice', 'Amara', 'Andre', 'Anika', 'Beatriz', 'Caleb', 'Carmen', 'Chloe',
        'Daniel', 'Darius', 'Deepa', 'Diego', 'Elena', 'Elijah', 'Emily', 'Farah', 'Felix', 'Gabriel', 'Greta', 'Hana',
        'Hassan', 'Henry', 'Imani', 'Isaac', 'Ivan', 'Jasmine', 'Javier', 'Joanna', 'Jonah', 'Kavya', 'Keisha', 'Kenji',
        'Laura', 'Leila', 'Liam', 'Lucia', 'Malik', 'Marcus', 'Maya', 'Mei', 'Miriam', 'Nadia', 'Naomi', 'Nathan',
        'Olivia', 'Omar', 'Pablo', 'Priya', 'Rafael', 'Rohan', 'Samuel', 'Sofia', 'Tariq', 'Teresa', 'Victor', 'Yara',
        'Zoe'
    ][name_number % 60 + 1] || ' ' || [
        'Abbott', 'Adeyemi', 'Alvarez', 'Andersen', 'Bennett', 'Bianchi', 'Brennan', 'Castillo', 'Chen', 'Cohen',
        'Dalton', 'Desai', 'Dubois', 'Ellison', 'Fischer', 'Flores', 'Gallagher', 'Gupta', 'Haddad', 'Hoffman',
        'Ibrahim', 'Jensen', 'Kaplan', 'Kim', 'Kowalski', 'Larsen', 'Lopez', 'Mensah', 'Moreau', 'Murphy', 'Nakamura',
        'Nguyen', 'Novak', 'Okafor', 'Ortiz', 'Patel', 'Petrov', 'Quinn', 'Ramirez', 'Reyes', 'Rossi', 'Santos',
        'Schmidt', 'Silva', 'Sullivan', 'Tanaka', 'Torres', 'Vargas', 'Whitaker', 'Zhang'
    ][name_number // 60 + 1] AS customer_name,
    age,
    tier AS membership_tier,
    CAST(income AS INTEGER) AS annual_income,
    first_day() + opened AS account_opened,
    CAST(coalesce(in_may, 0) AS INTEGER) AS purchases_last_month,
    money(coalesce(in_june, 0)) AS purchase_amount
FROM holders LEFT JOIN bought ON bought.customer_id = printf('C%04d', id)
ORDER BY id;
