-- What every demo's generate.sql may use.

-- A uniform draw that depends only on a row's number, a stream and the seed, so threads cannot change it.
CREATE MACRO draw(id, stream) AS
    (hash(20260630 * 100000000000 + CAST(id AS BIGINT) * 100 + stream) % 1000003 + 0.5) / 1000003;

CREATE MACRO normal(id, stream) AS sqrt(-2 * ln(draw(id, stream))) * cos(2 * pi() * draw(id, stream + 50));

CREATE MACRO whole(low, high, u) AS low + CAST(floor(u * (high - low + 1)) AS INTEGER);

CREATE MACRO pick(choices, u) AS choices[whole(1, len(choices), u)];

CREATE MACRO money(amount) AS CAST(amount AS DECIMAL(14, 2));
