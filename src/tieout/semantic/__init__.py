"""What the data means: the model, its inference, typed queries and their compiler."""
