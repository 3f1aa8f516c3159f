"""Charts in characters: of one run, and of a sweep."""
