"""Learn to predict a column from the others in its table, and score rows with reasons."""
