"""Asking for the result of an update, on the screen or on paper, and marking the answer."""

MAX_SHEETS = 2000
