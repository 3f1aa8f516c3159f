"""Canvases, colours, and the writing of numbers and names: what every painter uses."""
