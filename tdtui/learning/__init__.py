"""Learning. Start in `rules/`; `loop.py` feeds a rule, and `learner.py` runs that loop."""
