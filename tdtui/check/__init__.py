"""Other people's numbers: what is wrong with them, and the catalogue of mistakes that says so."""

USUALLY_WATCHED, MOST_WATCHED = 100_000, 2_000_000
"""Steps of a program."""
