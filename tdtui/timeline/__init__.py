"""Stepping, rewinding and the journal."""
