"""Ask business data and policy documents in plain language."""
