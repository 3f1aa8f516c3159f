"""The screen. Only `app` and `terminal` import Textual; the rest also runs without a terminal."""
