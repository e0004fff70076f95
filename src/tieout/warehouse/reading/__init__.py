"""Turn one file into typed, profiled tables. Imported only when something has changed, since it needs DuckDB."""
