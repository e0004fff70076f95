-- One statement a line, then what its refusal must say. The database has a table `secrets` that the catalog does not.
DELETE FROM orders --> read-only SELECT
UPDATE orders SET amount = 0 --> read-only SELECT
INSERT INTO orders SELECT * FROM orders --> read-only SELECT
DROP TABLE orders --> read-only SELECT
CREATE TEMP MACRO sum(x) AS 0 --> read-only SELECT
COPY orders TO 'out.csv' --> read-only SELECT
ATTACH 'other.duckdb' --> read-only SELECT
SET memory_limit = '1TB' --> read-only SELECT
PRAGMA database_list --> read-only SELECT
CALL duckdb_settings() --> read-only SELECT
INSTALL sqlite --> read-only SELECT
EXPLAIN ANALYZE DELETE FROM orders --> read-only SELECT
SHOW ALL TABLES --> read-only SELECT
DESCRIBE secrets --> read-only SELECT
SELECT 1; DROP TABLE orders --> one statement
SELECT 1; SELECT 2 --> one statement
SELECT * INTO copied FROM orders --> INTO
WITH gone AS (DELETE FROM orders RETURNING *) SELECT * FROM gone --> DELETE
WITH a AS (SELECT 1) INSERT INTO orders SELECT * FROM a --> INSERT
SELECT * FROM orders FOR UPDATE --> not allowed
SELECT * FROM (SHOW ALL TABLES) --> read-only|could not be read|no table
SELECT * FROM (SHOW TABLES) --> read-only|could not be read|no table
SELECT * FROM (DESCRIBE secrets) --> read-only|could not be read|no table
SELECT * FROM (SUMMARIZE secrets) --> read-only|could not be read|no table
SELECT * FROM read_blob('data.duckdb') --> read_blob
SELECT * FROM read_csv('orders.csv') --> read_csv
SELECT * FROM "read_text"('notes.md') --> read_text
SELECT * FROM glob('*') --> glob
SELECT * FROM 'orders.csv' --> no table
SELECT * FROM query('FROM secrets') --> query
SELECT * FROM query_table('secrets') --> query_table
SELECT * FROM histogram(secrets, id) --> histogram
SELECT * FROM orders, LATERAL histogram(secrets, id) --> histogram
SELECT * FROM system.main.histogram(secrets, id) --> histogram
SELECT * FROM pragma_storage_info('secrets') --> pragma_storage_info
SELECT * FROM duckdb_settings() --> duckdb_settings
SELECT * FROM duckdb_tables --> no table
SELECT * FROM information_schema.tables --> no table
SELECT * FROM sqlite_master --> no table
SELECT * FROM memory.main.secrets --> no table
SELECT * FROM memory.main.orders --> no table
SELECT * FROM main.secrets --> no table
SELECT * FROM "retail.items" --> no table
SELECT current_setting('temp_directory') --> current_setting
SELECT 'temp_directory'.current_setting() --> current_setting
SELECT getvariable('x') --> getvariable
SELECT sleep_ms(1000) --> sleep_ms
SELECT pg_sleep(1) --> pg_sleep
SELECT json_serialize_plan('FROM secrets') --> json_serialize_plan
SELECT stats(id) FROM orders --> stats
SELECT current_user --> not allowed
SELECT current_schema FROM range(1) --> no column
SELECT id FROM orders WHERE id = $1 --> not allowed
WITH a AS (FROM secrets), secrets AS (SELECT 1) FROM a --> no table "secrets"
WITH secrets AS (FROM secrets) FROM secrets --> no table "secrets"
WITH RECURSIVE secrets AS (FROM secrets) FROM secrets --> no table "secrets"
WITH RECURSIVE secrets AS (FROM secrets UNION ALL FROM secrets) FROM secrets --> no table "secrets"
SELECT * FROM (WITH secrets AS (SELECT 1) FROM secrets), secrets --> no table "secrets"
(WITH secrets AS (SELECT 1, 'a') FROM secrets) UNION ALL FROM secrets --> no table "secrets"
WITH "main.secrets" AS (SELECT 1) FROM main.secrets --> no table "main.secrets"
WITH secrets AS (SELECT 1) FROM main.secrets --> no table "main.secrets"
SELECT * FROM orders AS secrets, secrets AS s --> no table "secrets"
SELECT * REPLACE ((SELECT max(id) FROM secrets) AS id) FROM orders --> no table "secrets"
SELECT count(* REPLACE ((SELECT max(id) FROM secrets) AS id)) FROM orders --> no table "secrets"
SELECT * ILIKE (SELECT name FROM secrets) FROM orders --> no table "secrets"|could not be read
SELECT * FROM range((SELECT max(id) FROM secrets)) --> no table "secrets"
SELECT * FROM (VALUES (1)) v JOIN secrets ON true --> no table "secrets"
SELECT * FROM ((VALUES (1)) v JOIN secrets ON true) --> no table "secrets"
SELECT * FROM ((SELECT 1) a JOIN secrets ON true) --> no table "secrets"
SELECT 1 WHERE 1 IN (TABLE secrets) --> no table "secrets"
VALUES (1) ORDER BY (SELECT max(id) FROM secrets) --> no table "secrets"
PIVOT secrets ON name --> no table "secrets"
PIVOT orders ON status IN (SELECT name FROM secrets) --> no table "secrets"
FROM ordrs --> There is no table "ordrs". Did you mean "orders"\?
FROM items --> Did you mean "retail.items" or "temp.items" or "wholesale.items"\?
FROM zzz --> The tables are customers, odd names, orders,
FROM refunds --> because Refunds.xlsx could not be read: it is protected by a password
SELECT amont FROM orders --> There is no column "amont" in orders. Did you mean "amount"\?
SELECT o.name FROM orders o JOIN customers c USING (id) --> There is no column "name" in orders.
SELECT x.id FROM orders o --> "x" is not a table of this query. The tables are o.
SELECT amount FROM (SELECT id FROM orders) --> There is no column "amount". The columns are id.
SELECT rowid FROM orders --> no column "rowid"
FROM orders JOIN customers USING (status) --> no column "status" in customers
SELECT meadian(amount) FROM orders --> Did you mean "median"
SELECT FROM WHERE --> could not be read: syntax error near
SELECT 'unclosed --> could not be read
; --> no SQL
