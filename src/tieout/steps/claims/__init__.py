"""The tie-out check for a model's sentences. It can put a true figure on the wrong row, or spell a false one."""

from tieout.steps.claims.checking import Claims, check_claims
from tieout.steps.claims.labels import censored
from tieout.steps.claims.periods import spelled_dates

__all__ = ["Claims", "censored", "check_claims", "spelled_dates"]
