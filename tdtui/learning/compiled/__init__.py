"""Running a plain function as machine code when the work is long. Start at `kernel.py`."""
