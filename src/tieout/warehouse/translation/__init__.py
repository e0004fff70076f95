"""Checked SQL, written again for a server database so that it gives the rows that DuckDB would.

A general translator passes on what it does not know, and engines disagree silently: on division, missing values,
case, rounding and weeks. Here every value has a type, every construct has a rule, and the rest is refused.
"""
