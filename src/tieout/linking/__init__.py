"""From the words of a question to the things that they may mean."""
