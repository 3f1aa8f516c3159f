"""Other people's numbers: what is wrong with them, and the catalogue of mistakes that says so.

A program goes through these modules in turn:

1. `running` starts it with `watcher/` inside, which only takes notes.
2. `watched` makes those notes into a `TableRun` for each table. `logs` makes one from a log.
3. `fitting` tries right rules on its `evidence`, and then the wrong ones in `mistakes`.
4. `judging` decides what the best fits show, and `wording` says so.
5. `programs` chooses among the runs, and adds the faults of `behaviour`.
"""

USUALLY_WATCHED, MOST_WATCHED = 100_000, 2_000_000
"""How many of a program's steps are watched by default, and at most."""
