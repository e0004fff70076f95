"""PostgreSQL, MySQL and Trino, queried where they are."""
