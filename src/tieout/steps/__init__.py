"""Plans are made of steps. One executor runs them for evidence, and the tie-out check holds text to it."""
