-- The receivables ledger of an invented wholesaler, from 1 January 2024 to the as-of date.
-- Temporary tables hold what a real ledger never shows, such as each customer's paying habits and payments
-- still to come. The other tables become the demo's files.

CREATE MACRO as_of() AS DATE '2026-06-30';

-- Working days are counted from Monday 1 January 2024; the as-of date is number 651.
CREATE MACRO working_day(number) AS DATE '2024-01-01' + CAST(number // 5 * 7 + number % 5 AS INTEGER);

CREATE TEMP TABLE behaviours AS
SELECT * FROM (VALUES
    -- share of customers, chance that an invoice goes overdue, mean days late, chance that a late one is never paid
    ('prompt', 0.00, 0.38, 0.005, 4, 0.0),
    ('steady', 0.38, 0.68, 0.05, 7, 0.0),
    ('drifting', 0.68, 0.86, 0.14, 13, 0.002),
    ('slow', 0.86, 0.96, 0.30, 22, 0.01),
    ('distressed', 0.96, 1.00, 0.50, 52, 0.06)
) AS t(behaviour, low, high, late_chance, days_late, default_chance);

CREATE TEMP TABLE segments AS
SELECT * FROM (VALUES
    ('Small business', 0.00, 0.70, 50, 850, [15, 30, 30, 30]),
    ('Mid-market', 0.70, 0.90, 145, 3600, [30, 30, 45]),
    ('Distributor', 0.90, 0.96, 130, 5200, [45, 60]),
    ('Enterprise', 0.96, 1.00, 340, 9500, [30, 45, 60])
) AS t(segment, low, high, invoices, typical_amount, terms);

CREATE TEMP TABLE trades AS
SELECT * FROM (VALUES
    (0, 'Manufacturing', 'Manufacturing'), (1, 'Plastics', 'Manufacturing'), (2, 'Metalworks', 'Manufacturing'),
    (3, 'Tooling', 'Manufacturing'), (4, 'Builders', 'Construction'), (5, 'Roofing', 'Construction'),
    (6, 'Contracting', 'Construction'), (7, 'Outfitters', 'Retail'), (8, 'Hardware', 'Retail'),
    (9, 'Freight', 'Logistics'), (10, 'Logistics', 'Logistics'), (11, 'Foods', 'Food and drink'),
    (12, 'Brewing', 'Food and drink'), (13, 'Medical', 'Healthcare'), (14, 'Systems', 'Technology'),
    (15, 'Energy', 'Energy')
) AS t(trade_number, trade, industry);

-- 7919 is prime, so each customer gets a different one of the 50 x 26 x 16 names.
CREATE TEMP TABLE payers AS
WITH numbered AS (SELECT 10001 + range AS id, range * 7919 % 20800 AS name_number FROM range(13000))
SELECT
    id, segment, industry, behaviours.* EXCLUDE (low, high),
    [
        'Alder', 'Amber', 'Ash', 'Bay', 'Beacon', 'Birch', 'Black', 'Bram', 'Briar', 'Brook', 'Cald', 'Cedar', 'Clay',
        'Copper', 'Crane', 'Dun', 'Elm', 'Ever', 'Fair', 'Fern', 'Flint', 'Fox', 'Glen', 'Gran', 'Hart', 'Haw',
        'Hazel', 'Iron', 'Kel', 'Kings', 'Lark', 'Lin', 'Maple', 'Mar', 'Mill', 'Oak', 'Pen', 'Pine', 'Raven', 'Red',
        'Rose', 'Rowan', 'Silver', 'Stan', 'Stone', 'Thorn', 'Wex', 'Whit', 'Willow', 'Wyn'
    ][name_number % 50 + 1] || [
        'bourne', 'bridge', 'bury', 'cliff', 'combe', 'crest', 'croft', 'dale', 'field', 'ford', 'gate', 'grove',
        'haven', 'holm', 'hurst', 'ley', 'mere', 'mont', 'moor', 'port', 'ridge', 'stead', 'ton', 'vale', 'wick', 'wood'
    ][name_number // 50 % 26 + 1] || ' ' || trade || ' ' || CASE segment
        WHEN 'Distributor' THEN pick(['Supply', 'Distribution', 'Wholesale'], draw(id, 3))
        WHEN 'Enterprise' THEN pick(['Group', 'Corporation', 'Holdings'], draw(id, 3))
        ELSE pick(['LLC', 'LLC', 'Inc', 'Co'], draw(id, 3))
    END AS customer_name,
    pick([1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 5, 5], draw(id, 4)) AS region_number,
    pick(terms, draw(id, 5)) AS terms_days,
    -- One customer in five joins during the ledger's period.
    CASE WHEN draw(id, 6) < 0.2 THEN whole(0, 620, draw(id, 7)) ELSE 0 END AS first_day,
    CASE WHEN first_day > 0 THEN working_day(first_day) ELSE DATE '2023-12-31' - whole(0, 4400, draw(id, 7)) END AS since,
    invoices * exp(0.45 * normal(id, 8)) / 652 AS invoices_a_day,
    typical_amount * exp(0.4 * normal(id, 9)) AS typical_amount
FROM numbered
JOIN trades ON trade_number = name_number // 1300
JOIN segments ON draw(id, 1) >= segments.low AND draw(id, 1) < segments.high
-- Paying habits lean on size and trade, so that there is something to find.
JOIN behaviours ON pow(
    draw(id, 2),
    CASE segment WHEN 'Enterprise' THEN 1.25 WHEN 'Small business' THEN 0.95 ELSE 1.05 END
    * CASE industry WHEN 'Construction' THEN 0.7 WHEN 'Healthcare' THEN 1.3 WHEN 'Technology' THEN 1.3 ELSE 1.05 END
) BETWEEN behaviours.low AND behaviours.high;

CREATE TABLE customers AS
SELECT
    CAST(id AS INTEGER) AS customer_id,
    customer_name,
    segment,
    industry,
    ['Northeast', 'Southeast', 'Midwest', 'Southwest', 'West'][region_number] AS region,
    pick([
        ['Priya Raman', 'Tomas Keller', 'Adaeze Okafor'], ['Marcus Bell', 'Lucia Ferreira', 'Hannah Voss'],
        ['Owen Lindqvist', 'Mei Tanaka'], ['Rafael Ortega', 'Nadia Haddad'], ['Grace Mwangi', 'Daniel Cho']
    ][region_number], draw(id, 10)) AS collector,
    terms_days AS payment_terms_days,
    -- Some multiple of what is usually outstanding, with room for a few large invoices.
    money(2500 * ceil(typical_amount * (invoices_a_day * terms_days * (1.1 + 1.6 * draw(id, 11)) + 3.5) / 2500)) AS credit_limit,
    since AS customer_since
FROM payers
ORDER BY id;

CREATE TEMP TABLE billed AS
WITH slots AS (
    SELECT id, first_day, unnest(range(CAST(ceil(invoices_a_day * (652 - first_day)) AS INTEGER))) AS slot FROM payers
)
SELECT
    CAST(1000000 + row_number() OVER (ORDER BY day_number, id, slot) AS INTEGER) AS invoice_id,
    CAST(id AS INTEGER) AS customer_id,
    working_day(day_number) AS invoice_date
FROM (SELECT id, slot, whole(first_day, 651, draw(id * 10000 + slot, 20)) AS day_number FROM slots);

-- How each invoice will end, whether or not that has happened by the as-of date.
CREATE TEMP TABLE fates AS
WITH drawn AS (
    SELECT
        invoice_id, customer_id, invoice_date, terms_days,
        invoice_date + terms_days AS due_date,
        money(
            typical_amount * exp(0.6 * normal(invoice_id, 21))
            * [0.9, 0.92, 1.03, 1.02, 1.05, 1.04, 0.95, 0.94, 1.04, 1.1, 1.08, 0.93][month(invoice_date)]
            * (1 + 0.05 * (invoice_date - DATE '2024-01-01') / 365)
        ) AS amount,
        draw(invoice_id, 22) < late_chance AS late,
        draw(invoice_id, 22) < late_chance * default_chance AS defaults,
        draw(invoice_id, 22) < late_chance AND draw(invoice_id, 23) < 0.07 AS disputed,
        1 + CAST(floor(-days_late * ln(draw(invoice_id, 24))) AS INTEGER) AS delay
    FROM billed JOIN payers ON id = customer_id
),
settled AS (
    SELECT
        *,
        due_date + CASE
            WHEN late THEN delay + CASE WHEN disputed THEN whole(5, 40, draw(invoice_id, 25)) ELSE 0 END
            ELSE -whole(0, terms_days - 5, pow(draw(invoice_id, 25), 3))
        END AS paid_on,
        CASE WHEN defaults THEN due_date + whole(190, 330, draw(invoice_id, 26)) ELSE paid_on END AS closed_on
    FROM drawn
)
SELECT
    invoice_id, customer_id, invoice_date, due_date, amount, late, defaults, disputed, closed_on,
    CASE WHEN draw(invoice_id, 27) < CASE WHEN late THEN 0.25 ELSE 0.015 END
        THEN money(amount * whole(25, 75, draw(invoice_id, 28)) / 100) ELSE 0 END AS part_amount,
    invoice_date + whole(3, least(paid_on, closed_on) - invoice_date - 1, sqrt(draw(invoice_id, 29))) AS part_on
FROM settled;

CREATE TABLE invoices AS
SELECT
    invoice_id, customer_id, invoice_date, due_date,
    pick(
        ['Fasteners', 'Fasteners', 'Packaging', 'Packaging', 'Packaging', 'Safety gear', 'Power tools', 'Electrical'],
        draw(invoice_id, 30)
    ) AS product_line,
    amount,
    money(CASE WHEN closed_on <= as_of() AND NOT defaults THEN amount WHEN part_on <= as_of() THEN part_amount ELSE 0 END)
        AS amount_paid,
    money(CASE WHEN closed_on <= as_of() THEN amount - amount_paid ELSE 0 END) AS amount_written_off,
    CASE
        WHEN closed_on > as_of() THEN CASE WHEN amount_paid > 0 THEN 'Partly paid' ELSE 'Open' END
        WHEN defaults THEN 'Written off'
        ELSE 'Paid'
    END AS status,
    CASE WHEN status = 'Paid' THEN closed_on END AS paid_date,
    CASE WHEN status = 'Written off' THEN closed_on END AS written_off_date
FROM fates
ORDER BY invoice_id;

CREATE TABLE payments AS
WITH received AS (
    SELECT invoice_id, customer_id, part_on AS payment_date, part_amount AS amount FROM fates WHERE part_amount > 0
    UNION ALL
    SELECT invoice_id, customer_id, closed_on, amount - part_amount FROM fates WHERE NOT defaults
)
SELECT
    CAST(5000000 + row_number() OVER (ORDER BY payment_date, invoice_id, amount) AS INTEGER) AS payment_id,
    invoice_id, payment_date, money(amount) AS amount,
    pick(['ACH', 'ACH', 'ACH', 'ACH', 'Check', 'Check', 'Wire', 'Card'], draw(customer_id, 12)) AS method
FROM received
WHERE payment_date <= as_of()
ORDER BY payment_id;

CREATE TABLE dunning_contacts AS
WITH schedule(day, stage, channel) AS (VALUES
    (3, 'Reminder', 'Email'), (15, 'Second notice', 'Email'), (30, 'Collector call', 'Phone'),
    (45, 'Final notice', 'Letter'), (90, 'Demand', 'Letter')
),
made AS (
    SELECT invoice_id, stage, channel, due_date + day AS contact_date, invoice_id * 100 + day AS id, defaults
    FROM fates, schedule
    WHERE late AND due_date + day < closed_on AND due_date + day <= as_of() AND draw(invoice_id * 100 + day, 31) < 0.9
)
SELECT
    CAST(8000000 + row_number() OVER (ORDER BY contact_date, id) AS INTEGER) AS contact_id,
    invoice_id, contact_date, stage, channel,
    CASE
        WHEN draw(id, 32) < CASE WHEN defaults THEN 0.8 ELSE 0.45 END THEN 'No response'
        ELSE pick(['Acknowledged', 'Acknowledged', 'Copy requested', 'Extension requested'], draw(id, 33))
    END AS outcome
FROM made
ORDER BY contact_id;

CREATE TABLE disputes AS
WITH raised AS (
    SELECT
        invoice_id, amount - part_amount AS unpaid,
        invoice_date + whole(2, due_date - invoice_date, draw(invoice_id, 34)) AS opened_date,
        closed_on - whole(0, 4, draw(invoice_id, 35)) AS resolved_on
    FROM fates
    WHERE disputed
)
SELECT
    CAST(300000 + row_number() OVER (ORDER BY opened_date, invoice_id) AS INTEGER) AS dispute_id,
    invoice_id, opened_date,
    CASE WHEN resolved_on <= as_of() THEN resolved_on END AS resolved_date,
    pick(
        ['Wrong price', 'Wrong price', 'Wrong price', 'Short delivery', 'Short delivery', 'Damaged goods',
         'Missing purchase order', 'Duplicate bill'],
        draw(invoice_id, 36)
    ) AS reason,
    money(unpaid * least(1, 0.1 + 1.3 * draw(invoice_id, 37))) AS disputed_amount,
    CASE WHEN resolved_date IS NULL THEN 'Open' ELSE 'Resolved' END AS status
FROM raised
WHERE opened_date <= as_of()
ORDER BY dispute_id;

CREATE TEMP TABLE arrears AS
SELECT customer_id, sum(amount - amount_paid) AS overdue, max(as_of() - due_date) AS days
FROM invoices
WHERE status IN ('Open', 'Partly paid') AND due_date < as_of()
GROUP BY customer_id;

CREATE TABLE payment_plans AS
WITH agreed AS (
    SELECT customer_id, as_of() - whole(0, 27, draw(customer_id, 40)) AS start_date, overdue AS amount, 'Active' AS status
    FROM arrears
    WHERE overdue >= 5000 AND days BETWEEN 60 AND 179 AND draw(customer_id, 41) < 0.3
    UNION ALL
    SELECT
        id, DATE '2024-05-01' + whole(0, 420, draw(id, 42)), 5000 + typical_amount * whole(0, 6, draw(id, 43)),
        CASE WHEN draw(id, 44) < late_chance THEN 'Defaulted' ELSE 'Completed' END
    FROM payers
    WHERE late_chance >= 0.3 AND first_day = 0 AND typical_amount > 1000 AND draw(id, 45) < 0.4
)
SELECT
    CAST(60000 + row_number() OVER (ORDER BY start_date, customer_id) AS INTEGER) AS plan_id,
    CAST(customer_id AS INTEGER) AS customer_id, start_date,
    whole(3, 6, draw(customer_id, 46)) AS installments,
    CAST(start_date + to_months(installments) AS DATE) AS end_date,
    money(amount) AS plan_amount, status
FROM agreed
ORDER BY plan_id;

CREATE TABLE payment_commitments AS
WITH after_calls AS (
    SELECT
        customer_id, due_date + 30 AS made_date, made_date + whole(7, 30, draw(invoice_id, 38)) AS promised_date,
        amount - CASE WHEN part_on <= made_date THEN part_amount ELSE 0 END AS amount,
        CASE
            WHEN NOT defaults AND closed_on <= least(promised_date, as_of()) THEN 'Kept'
            WHEN promised_date >= as_of() THEN 'Open'
            ELSE 'Broken'
        END AS status
    FROM fates
    WHERE late AND due_date + 30 < closed_on AND due_date + 30 <= as_of() AND draw(invoice_id, 39) < 0.2
),
promised AS (
    FROM after_calls
    UNION ALL
    SELECT customer_id, start_date, start_date + 30, plan_amount / installments, 'Open' FROM payment_plans WHERE status = 'Active'
    UNION ALL
    SELECT customer_id, as_of() - whole(0, 12, draw(customer_id, 47)), as_of() + whole(1, 18, draw(customer_id, 48)), overdue, 'Open'
    FROM arrears
    WHERE days >= 60 AND draw(customer_id, 41) > 0.9
)
SELECT
    CAST(700000 + row_number() OVER (ORDER BY made_date, customer_id, promised_date, amount, status) AS INTEGER) AS commitment_id,
    customer_id, made_date, promised_date, money(amount) AS promised_amount, status
FROM promised
ORDER BY commitment_id;
