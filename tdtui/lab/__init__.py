"""Experiments over many runs: sweeps, and the lecture's figures."""
