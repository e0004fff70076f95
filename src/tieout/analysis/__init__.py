"""Explain why a figure moved, and forecast it."""
