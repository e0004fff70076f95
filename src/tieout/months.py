"""The calendar's units that are a whole number of months."""

MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
