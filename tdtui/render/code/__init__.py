"""Which line are we on: an algorithm's pseudocode, its backup diagram and its source."""
