"""LightGBM, whose wheels leave OpenMP for the system to provide."""

from tieout.predictions.results import PredictionError

try:
    import lightgbm
except OSError as cause:
    raise PredictionError(
        f"Predictions need OpenMP: install libgomp1 (Debian, Ubuntu) or libomp (Homebrew). LightGBM said: {cause}"
    ) from None

__all__ = ["lightgbm"]
