"""Update rules, policies, step sizes and exact solutions. Start at `algorithms.py`."""
