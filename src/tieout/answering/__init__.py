"""Take a question to an Answer: choose the steps, run them, narrate, chart, and check the text."""
