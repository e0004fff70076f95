"""LightGBM's wheels leave OpenMP for the system to provide."""

from collections.abc import Iterator
from contextlib import contextmanager

from tieout.predictions.results import PredictionError


@contextmanager
def needing_openmp() -> Iterator[None]:
    """For loading LightGBM in."""
    try:
        yield
    except OSError as cause:
        raise PredictionError(
            f"Predictions need OpenMP: install libgomp1 (Debian, Ubuntu) or libomp (Homebrew). LightGBM said: {cause}"
        ) from None
