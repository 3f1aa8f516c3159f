"""Finite MDPs as transition tables, and the map files that describe them."""
