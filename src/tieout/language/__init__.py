"""General English: what words mean before any workspace is opened."""
