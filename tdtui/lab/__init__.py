"""Experiments over many runs: sweeps, the lecture's figures, and the theory views' numbers."""
