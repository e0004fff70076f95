"""Learn to predict a column from the others in its table, and score rows with reasons."""

FOLDER = ".tieout/predictors"
"""Where a workspace keeps what it has trained."""
