"""The routes. Each translates a request into one call on the caller's workspace."""
