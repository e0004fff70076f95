"""Replies that come from a predictor. Nothing heavy is imported until a question may be asking for one."""
