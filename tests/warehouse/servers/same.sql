-- Each of these gives the same headings, types and rows on every engine. A line is a query, or a list of values of t.
-- "only:" names the engines that can translate it; the others must refuse it.

-- Division, rounding and overflow
n / 2, n // 2, n % 3, m / 3, x // 2, m % 1, x % 2, small * small * small, -n, 1 + m * 2.5, 7 / 2, 1 / nullif(n, 0)
round(m), round(m, 1), round(x), round(x, 1), round(n, -1), floor(m), ceil(x), floor(n), trunc(x), abs(m), sign(x), n ^ 2, sqrt(abs(x))
CAST(x AS INTEGER), CAST(m AS BIGINT), CAST(ok AS INTEGER), CAST(n AS BOOLEAN), CAST(m AS DOUBLE), CAST(x AS DECIMAL(10, 1)), CAST(n AS TEXT), CAST(m AS TEXT), CAST(ok AS TEXT)
TRY_CAST(code AS DOUBLE), TRY_CAST(code AS INTEGER), n = '2', ok = 1, greatest(n, x, 0), least(s, 'b'), nullif(n, 2.0), coalesce(n, m, 0), ifnull(s, '?'), if(ok, n, x)

-- Text is compared exactly, and sorted by code point
s = 'ant', s <> 'ant', s < 'a', s BETWEEN 'B' AND 'b', s IN ('ANT', 'é'), s NOT IN ('ant', NULL), s IS DISTINCT FROM 'Ant', s LIKE 'a%', s ILIKE 'É%', s LIKE 'a\%', s NOT LIKE '%!%%' ESCAPE '!', s LIKE code
SELECT id FROM t WHERE s = 'ant' OR s IN ('e', 'a\b', 'it''s') ORDER BY id
SELECT s, count(*), min(code), max(code) FROM t GROUP BY s ORDER BY s
SELECT DISTINCT s FROM t ORDER BY s DESC
SELECT a.id, b.id FROM t AS a JOIN t AS b ON a.s = b.s ORDER BY ALL
SELECT count(DISTINCT s), count(DISTINCT (s, ok)), min(s), max(s), min(upper(s)), string_agg(s, '|' ORDER BY s DESC), string_agg(DISTINCT s, ',' ORDER BY s) FROM t
lower(s), upper(s), length(s), s || n, concat(s, NULL, n), concat_ws('-', s, code), trim(s), trim(s, 'a'), replace(s, 'a', 'x'), strpos(s, 'n'), contains(s, 'A'), starts_with(s, 'a'), ends_with(s, 't'), md5(s)
left(s, 2), left(s, -1), right(s, 2), substr(s, 2), substr(s, 0, 2), substr(s, -2), substring(s FROM 2 FOR 1), lpad(CAST(id AS TEXT), 3, '0'), split_part(code, '.', 2), split_part(code, '.', -1)
regexp_matches(s, '^a.t'), regexp_extract(code, '(\d+)\.(\d+)', 2), regexp_extract(s, '[A-Z]'), regexp_full_match(s, 'a|ant')

-- Missing values sort last, either way
SELECT id FROM t ORDER BY n, id
SELECT id FROM t ORDER BY n DESC, id LIMIT 4 OFFSET 5
SELECT id, x AS n FROM t ORDER BY n NULLS FIRST, 1 DESC OFFSET 1
SELECT id, row_number() OVER () FROM (SELECT id FROM t ORDER BY m DESC, id) LIMIT 3
SELECT string_agg(s, '|') FROM (SELECT s FROM t ORDER BY m DESC, id)

-- Weeks start on Monday, and time is UTC
date_trunc('week', d), date_trunc('month', d), date_trunc('quarter', ts), date_trunc('year', d), date_trunc('day', ts), date_trunc('hour', ts), date_trunc('minute', ts), last_day(d)
year(d), quarter(d), month(ts), day(d), isodow(d), dayofweek(d), week(d), isoyear(d), yearweek(d), dayofyear(d), hour(ts), minute(ts), second(ts), EXTRACT(dow FROM d), date_part('month', d), hour(tm), epoch(tm), tm
strftime(d, '%Y-%m-%d is %A, %a %-d %B %b %y, week %G/%V, day %j 100%%'), strftime(ts, '%H:%M:%S %I%p'), dayname(d), monthname(ts), CAST(d AS TEXT), CAST(ts AS TEXT), CAST(ts AS DATE), CAST(CAST(d AS TEXT) AS DATE)
d + 1, d - small, d - DATE '2024-01-01', d + INTERVAL 1 MONTH, d - INTERVAL '1 year', ts + INTERVAL '90' MINUTE, d + INTERVAL (id) DAY, d >= '2024-1-1', ts < d + 1, coalesce(ts, d), make_date(2024, id, 28)
date_diff('day', d, ts), date_diff('week', d, DATE '2024-06-01'), date_diff('month', d, DATE '2024-06-01'), date_diff('quarter', d, ts), date_diff('year', ts, d), date_diff('hour', d, ts), epoch(ts), epoch(ts - d)

-- Aggregates
SELECT count(*), count(n), sum(n), sum(m), sum(x), sum(ok), avg(n), avg(m), avg(DISTINCT n), min(ok), bool_or(ok), count_if(ok), sum(m) FILTER (WHERE ok), count(*) FILTER (n > 0), avg(d), min(ts) FROM t
SELECT ok, median(n), median(x), quantile_cont(x, 0.9), percentile_cont(0.25) WITHIN GROUP (ORDER BY n DESC), median(d), stddev(x), var_pop(n), covar_samp(n, x) FROM t GROUP BY ALL ORDER BY ALL
SELECT corr(n, x), regr_slope(n, x), nullif(corr(n, 1), CAST('NaN' AS DOUBLE)) FROM t
SELECT count(*), sum(n), avg(m), median(x), min(s), 'none' AS label FROM t WHERE false
SELECT lower(s) AS name, 'x', sum(n) AS total FROM t GROUP BY name, 2 HAVING total > 0 AND name <> 'b' ORDER BY total / 2, name
SELECT arg_max(s, x), arg_min(id, s) FROM t -- only: postgresql trino
SELECT ok, n, count(*) FROM t GROUP BY ROLLUP (ok, n) ORDER BY ALL -- only: postgresql trino

-- Windows
rank() OVER (ORDER BY n DESC), dense_rank() OVER (ORDER BY s), row_number() OVER (PARTITION BY ok ORDER BY id), rank() OVER (), lag(n) OVER (ORDER BY id), lead(n, 2, -1) OVER (ORDER BY id), ntile(3) OVER (ORDER BY id), sum(m) OVER (ORDER BY n), avg(m) OVER (ORDER BY id ROWS 2 PRECEDING), max(s) OVER (PARTITION BY ok), median(x) OVER (PARTITION BY ok)
SELECT s, sum(n), sum(n) / sum(sum(n)) OVER (), rank() OVER w FROM t GROUP BY s HAVING count(DISTINCT ok) = 1 WINDOW w AS (ORDER BY sum(n)) ORDER BY s
SELECT id, ok FROM t QUALIFY row_number() OVER (PARTITION BY ok ORDER BY x DESC, id) = 1 ORDER BY id

-- The shapes of a query
SELECT * EXCLUDE (tm, ts) REPLACE (n + 1 AS n), ID + 1 AS next, next * 2 FROM T ORDER BY Id
WITH a(k, v) AS (SELECT ok, sum(n) FROM t GROUP BY ok), b AS (FROM a WHERE v > 0) SELECT * FROM a LEFT JOIN b USING (k) ORDER BY k
SELECT s, NULL FROM t UNION SELECT code, n FROM t EXCEPT SELECT 'ant', NULL ORDER BY 1, 2
SELECT name, (SELECT id FROM t WHERE s >= name ORDER BY s, id LIMIT 1), name IN (SELECT s FROM t ORDER BY id LIMIT 2) FROM (VALUES ('Ant'), ('b')) AS v(name) ORDER BY 1 -- only: postgresql mariadb
SELECT id FROM t AS a WHERE n > (SELECT avg(n) FROM t WHERE ok = a.ok) AND NOT EXISTS (SELECT 1 FROM t WHERE id = a.id + 7) ORDER BY id
SELECT a.id, b.s FROM t AS a CROSS JOIN LATERAL (SELECT DISTINCT s FROM t WHERE n = a.n OR id = a.id) AS b ORDER BY ALL
SELECT id, a.n, b.n FROM (FROM t WHERE ok) AS a FULL JOIN (FROM t WHERE n > 0) AS b USING (id) ORDER BY id -- only: postgresql trino
SELECT count(*) FROM (SELECT * FROM t LIMIT 1000000000000000) AS fenced

-- With no index, a total of the matching rows becomes a join
(SELECT count(*) FROM t AS u WHERE u.n = t.id), (SELECT coalesce(sum(m), 0) + count(x) FROM t AS u WHERE t.id = n AND (ok OR x < 0)), (SELECT avg(m) FROM t AS u WHERE u.s = t.s AND u.ok = t.ok), (SELECT max(d) FROM t AS u WHERE u.n = t.n AND u.id < t.id)
SELECT ok, (SELECT count(*) FROM t AS u WHERE u.ok = t.ok), sum(n) FROM t WHERE (SELECT count(DISTINCT s) FROM (SELECT * FROM t WHERE id > 1) AS u WHERE u.n = t.n) < 2 GROUP BY ok ORDER BY ok
SELECT *, (SELECT min(s) FROM t AS u WHERE u.n = t.small) AS least, (SELECT u.id FROM t AS u WHERE u.id = t.n) FROM t WHERE least IS NULL OR id > 2 ORDER BY least, id
