"""Watching a program from inside it.

This runs in the user's own Python, so it keeps to Python 3.7 and imports nothing but the standard
library and itself. It only takes notes: all judging is done by `tdtui.check`.
"""
