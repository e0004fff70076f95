"""The planner that needs no language model."""

from tieout.parser.parser import Parser

__all__ = ["Parser"]
