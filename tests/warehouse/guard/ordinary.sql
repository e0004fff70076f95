-- One query a line. Each must pass the guard and give the headings and rows that DuckDB gives for the text as written.
SELECT * FROM orders
FROM orders
FROM orders SELECT id, amount WHERE amount > 10
TABLE orders
VALUES (1, 'a'), (2, 'b')
(SELECT id FROM orders) ORDER BY id DESC LIMIT 2
SELECT ID, Orders.Amount, "STATUS" FROM ORDERS;
SELECT id FROM orders -- a trailing comment; with a semicolon
/* first */ SELECT id /* DROP TABLE orders; */ FROM orders; -- last
SELECT 'it''s; -- fine', 'back\slash', $$dollar ' quoted$$, E'tab\there', 'Zoë 東京'
SELECT "Unit Price", "select", "2024", "名前" FROM "odd names"
SELECT retail.items.price, items.sku FROM retail.items
SELECT r.sku, r.price - w.price FROM retail.items r JOIN wholesale.items w USING (sku)
SELECT retail.items.price, wholesale.items.price FROM retail.items, wholesale.items
SELECT o.id, c.id, c.name FROM orders o LEFT JOIN customers c ON c.id = o.customer_id
SELECT * FROM orders NATURAL JOIN customers
SELECT * FROM orders FULL OUTER JOIN customers USING (id)
SELECT o.id FROM (orders o JOIN customers c ON c.id = o.customer_id) JOIN retail.items i ON i.price > o.amount
SELECT j.name FROM (orders JOIN customers USING (id)) AS j
SELECT name FROM customers SEMI JOIN orders ON customer_id = customers.id
SELECT name FROM customers ANTI JOIN orders ON customer_id = customers.id
SELECT o.id, c.name FROM orders o ASOF JOIN customers c ON o.placed >= c.joined
SELECT * FROM orders POSITIONAL JOIN customers
SELECT c.name, l.top FROM customers c, LATERAL (SELECT max(amount) AS top FROM orders WHERE customer_id = c.id) l
SELECT c.name, top FROM customers c LEFT JOIN (SELECT max(amount) AS top FROM orders WHERE customer_id = c.id) ON true
SELECT a, b FROM customers AS t(a, b)
SELECT x, y FROM (VALUES (1, 2), (3, 4)) AS t(x, y)
SELECT col0 FROM (VALUES (1, 2))
SELECT * EXCLUDE (status) FROM orders
SELECT o.* REPLACE (amount * 2 AS amount) FROM orders o
SELECT total FROM (SELECT * RENAME (amount AS total) FROM orders)
SELECT max(COLUMNS('id')) FROM orders
SELECT min(COLUMNS(*)) FROM orders
SELECT COLUMNS(lambda c: c LIKE '%id') FROM orders
SELECT * LIKE '%id' FROM orders
SELECT #1, #3 FROM orders
SELECT c FROM customers c
SELECT id_1 FROM (SELECT * FROM orders o JOIN customers c ON c.id = o.customer_id)
SELECT "sum(amount)" FROM (SELECT sum(amount) FROM orders)
SELECT doubled: amount * 2 FROM orders
SELECT amount * 2 AS doubled, doubled + 1 AS more FROM orders WHERE doubled > 30 ORDER BY more
SELECT status, count(*), count(), count(DISTINCT customer_id), sum(amount) FROM orders GROUP BY ALL ORDER BY ALL
SELECT status, sum(amount) total FROM orders GROUP BY 1 HAVING total > 10 ORDER BY 2 DESC NULLS FIRST
SELECT status, customer_id, sum(amount), grouping(status) FROM orders GROUP BY ROLLUP (status, customer_id)
SELECT status, customer_id, count(*) FROM orders GROUP BY CUBE (status, customer_id)
SELECT status, customer_id, count(*) FROM orders GROUP BY GROUPING SETS ((status), (customer_id), ())
SELECT count(*) FILTER (WHERE status = 'open'), sum(amount) FILTER (amount > 20) FROM orders
SELECT DISTINCT ON (customer_id) customer_id, amount FROM orders ORDER BY customer_id, amount DESC
SELECT DISTINCT status FROM orders ORDER BY status NULLS LAST
SELECT id FROM orders ORDER BY amount DESC, id LIMIT 2 OFFSET 1
SELECT id FROM orders ORDER BY id OFFSET 1 ROWS FETCH FIRST 2 ROWS ONLY
SELECT id FROM orders ORDER BY id LIMIT 50%
SELECT count(*) FROM orders USING SAMPLE 3 ROWS
SELECT count(*) FROM orders TABLESAMPLE reservoir(3 ROWS) REPEATABLE (1)
SELECT id, sum(amount) OVER (PARTITION BY customer_id ORDER BY placed ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM orders
SELECT id, sum(amount) OVER (ORDER BY placed RANGE BETWEEN INTERVAL 30 DAYS PRECEDING AND CURRENT ROW) FROM orders
SELECT id, sum(amount) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW) FROM orders
SELECT id, rank() OVER w, lag(amount, 1, 0) OVER w, ntile(2) OVER w FROM orders WINDOW w AS (ORDER BY id DESC)
SELECT id, last_value(amount IGNORE NULLS) OVER (ORDER BY id) FROM orders
SELECT id FROM orders QUALIFY row_number() OVER (PARTITION BY customer_id ORDER BY amount DESC) = 1
SELECT name, (SELECT sum(amount) FROM orders WHERE customer_id = c.id) FROM customers c
SELECT name FROM customers c WHERE NOT EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id)
SELECT id FROM orders WHERE amount > ALL (SELECT price FROM retail.items) OR id = ANY (SELECT id FROM customers)
SELECT id FROM orders WHERE (id, customer_id) IN (SELECT id, id FROM customers)
SELECT id FROM orders UNION SELECT id FROM customers ORDER BY id
SELECT id FROM orders EXCEPT ALL SELECT id FROM customers INTERSECT SELECT 1
SELECT name FROM (SELECT id FROM orders UNION ALL BY NAME SELECT name FROM customers)
(SELECT id FROM orders ORDER BY id LIMIT 1) UNION ALL (SELECT id FROM customers ORDER BY id DESC LIMIT 1)
WITH big AS (SELECT * FROM orders WHERE amount > 10), n(total) AS MATERIALIZED (SELECT count(*) FROM big) FROM n SELECT total
WITH orders AS (SELECT id FROM orders WHERE id < 3) SELECT * FROM orders
WITH a AS (FROM customers), customers AS (SELECT 1 AS one) FROM a, customers
WITH v(n) AS (VALUES (1), (2)) SELECT n FROM v
WITH a AS (SELECT 1 AS n) SELECT n FROM a UNION ALL SELECT n + 1 FROM a
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT sum(i) FROM n
WITH RECURSIVE orders AS (SELECT id FROM orders UNION SELECT id + 1 FROM orders WHERE id < 9) FROM orders
PIVOT orders ON status USING sum(amount) GROUP BY customer_id ORDER BY customer_id
SELECT open FROM (PIVOT orders ON status IN ('open', 'paid') USING count(*) GROUP BY customer_id)
SELECT * FROM (SELECT status, amount FROM orders) PIVOT (sum(amount) FOR status IN ('open', 'paid' AS settled))
UNPIVOT (SELECT id, customer_id FROM orders) ON id, customer_id INTO NAME what VALUE n
SELECT what, n FROM orders UNPIVOT (n FOR what IN (id, customer_id))
SELECT range FROM range(3)
SELECT d FROM generate_series(DATE '2024-01-01', DATE '2024-03-01', INTERVAL 1 MONTH) AS t(d)
SELECT id, part FROM customers, unnest(string_split(name, ' ')) AS t(part)
SELECT * FROM unnest([1, 2]) WITH ORDINALITY
SELECT unnest([1, 2]), unnest({'a': 1})
SELECT 7 / 2, 7 // 2, 7 % 2, -7 % 2, 2 ^ 3, 2 ** 3, -2 ^ 2, - -1, 1 - (2 - 3), 1e3, 0.10 + 0.20, 5 & 3, 1 << 3
SELECT amount / 0, amount / nullif(id - 1, 0), -amount FROM orders
SELECT amount IS NULL, amount IS NOT NULL, NOT amount IS NULL, amount NOTNULL, amount ISNULL FROM orders
SELECT id IN (1, 2), id NOT IN (1, 2), id BETWEEN 1 AND 2, id NOT BETWEEN 1 AND 2, id <> 1, id != 1, id == 1 FROM orders
SELECT id NOT IN (1, 2) IS NULL, amount IS NOT NULL = true, (amount IS NOT NULL)::INT FROM orders
SELECT (amount > 10) IS TRUE, (amount > 10) IS NOT FALSE, amount IS DISTINCT FROM 10, amount IS NOT DISTINCT FROM NULL FROM orders
SELECT id IN [1, 2], 'p' IN status FROM orders
SELECT name LIKE 'A%', name NOT LIKE 'A%', name ILIKE 'a%', name NOT ILIKE 'a%', name LIKE 'A!%' ESCAPE '!' FROM customers
SELECT name SIMILAR TO 'A.*', name NOT SIMILAR TO 'A', name GLOB 'A*', name ~ 'A', name !~ 'A', name ^@ 'A' FROM customers
SELECT name || ' ' || NULL, concat(name, NULL), concat_ws('-', name, id), name.upper(), c.name.lower().len() FROM customers c
SELECT name COLLATE NOCASE = 'ada lovelace', name[1], name[2:4], name[-3:] FROM customers
SELECT CASE WHEN amount > 20 THEN 'big' ELSE 'small' END, CASE status WHEN 'open' THEN 1 END, if(id = 1, 'a', 'b') FROM orders
SELECT coalesce(amount, 0), ifnull(amount, 0), greatest(amount, 15), least(amount, NULL), try(ln(id - 1)) FROM orders
SELECT amount::INT, CAST(amount AS DOUBLE), amount::FLOAT, amount::REAL, amount::VARCHAR, TRY_CAST(status AS BIGINT) FROM orders
SELECT amount::DECIMAL(10, 1), amount::DECIMAL, amount::NUMERIC(9), id::HUGEINT, id::UTINYINT, id::TEXT, id::BOOL, id::INT8 FROM orders
SELECT placed::TIMESTAMP, placed::DATETIME, placed::TIMESTAMPTZ, '10:30'::TIME, [1]::DOUBLE[], 'a'::BLOB FROM orders
SELECT DATE '2024-01-31' + INTERVAL 1 MONTH, TIMESTAMP '2024-01-31 10:00' - INTERVAL '2 hours', INTERVAL '1 year 2 days'
SELECT placed + INTERVAL (id) DAY, placed - INTERVAL '1' WEEK, placed + INTERVAL 2 QUARTERS, placed + 1, INTERVAL '1.5 days' FROM orders
SELECT placed + id * INTERVAL 1 DAY, placed + INTERVAL 1 DAY + INTERVAL 2 HOURS, placed + INTERVAL '-3 days' FROM orders
SELECT EXTRACT(year FROM placed), EXTRACT(dow FROM placed), EXTRACT('month' FROM placed), EXTRACT(epoch FROM placed) FROM orders
SELECT date_trunc('month', placed), date_part('quarter', placed), date_diff('week', placed, DATE '2025-01-01') FROM orders
SELECT year(placed), monthname(placed), dayofweek(placed), isodow(placed), last_day(placed), date(placed), epoch(placed) FROM orders
SELECT strftime(placed, '%d/%m/%Y %-d %b'), strptime('03/04/24', '%d/%m/%y'), make_date(2024, 2, 29) FROM orders
SELECT time_bucket(INTERVAL 2 MONTHS, placed), date_add(placed, INTERVAL 1 DAY), age(placed, DATE '2020-01-01') FROM orders
SELECT TIMESTAMP '2024-06-01 12:00' AT TIME ZONE 'Asia/Tokyo' AT TIME ZONE 'UTC'
SELECT current_date > placed, current_timestamp > placed, now() > placed, today() > placed, LOCALTIMESTAMP > placed FROM orders
SELECT avg(amount), median(amount), mode(status), stddev(amount), var_pop(amount), corr(amount, id), regr_slope(amount, id) FROM orders
SELECT quantile_cont(amount, 0.9), quantile_disc(amount, [0.1, 0.5]), approx_count_distinct(id), mad(amount) FROM orders
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY amount), percentile_disc(0.25) WITHIN GROUP (ORDER BY amount DESC) FROM orders
SELECT mode() WITHIN GROUP (ORDER BY status), histogram(status), count_if(amount > 10), bool_or(amount > 10) FROM orders
SELECT arg_max(id, amount), min_by(id, amount), max(amount, 2), first(id ORDER BY placed DESC), any_value(id ORDER BY id) FROM orders
SELECT string_agg(DISTINCT status, ', ' ORDER BY status), list(id ORDER BY id DESC), count(DISTINCT (id, status)) FROM orders
SELECT round(amount, 1), ceil(amount), floor(amount), abs(amount), log(amount), ln(amount), pow(amount, 2), mod(id, 2) FROM orders
SELECT length(name), left(name, 2), right(name, 2), lpad(name, 20, '.'), replace(name, 'a', 'b'), split_part(name, ' ', 2) FROM customers
SELECT substring(name, 2, 3), substring(name FROM 2 FOR 3), substr(name, 2), position('a' IN name), strpos(name, 'a') FROM customers
SELECT trim(name), trim(name, 'A'), trim(LEADING 'A' FROM name), trim(BOTH FROM name), rtrim(name, 'e') FROM customers
SELECT format('{} is {:.1f}', name, 1.25), printf('%05d', id), md5(name), levenshtein(name, 'Ada') FROM customers
SELECT regexp_matches(name, '^a', 'i'), regexp_extract(name, '(\w+) (\w+)', 2), regexp_replace(name, '[aeiou]', '', 'g') FROM customers
SELECT [1, 2, 3][2], list_transform([1, 2], lambda x: x + id), [x * 2 FOR x IN [1, 2] IF x > 1], [1] && [1], [1, 2] @> [1] FROM orders
SELECT ARRAY(SELECT id FROM orders ORDER BY id), list_sort([2, 1], 'DESC')
SELECT {'a': id}.a, struct_pack(b := id), MAP {'k': 1}['k'], map(['k'], [1]), (id, status), row(1, 2) FROM orders
SELECT address.city, c.address.city, address['city'], address.* FROM customers c
SELECT '{"a": [1]}'::JSON -> 'a' ->> 0, '{"a": {"b": 1}}' ->> '$.a.b', json_extract_string('{"a": 1}', '$.a'), json_object('k', 1)
SELECT year, date, value, text, map, filter, first, rows, position FROM (SELECT 1, 2, 3, 4, 5, 6, 7, 8, 9) t(year, date, value, text, map, filter, first, rows, position)
SELECT "interval", key, comment, end_date, t.end FROM (SELECT 1, 2, 3, 4, 5) t("interval", key, comment, end_date, "end")
SELECT id, FROM orders GROUP BY id, ORDER BY id
SELECT TIMESTAMP '2024-01-01 10:00'::DATE, TIMESTAMP WITH TIME ZONE '2024-01-01 10:00+02', TIME '10:00', 2 NOT IN (1) = false
