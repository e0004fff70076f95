"""The planner that uses a language model. Importing the library takes seconds, so only `crew` and below do it."""
