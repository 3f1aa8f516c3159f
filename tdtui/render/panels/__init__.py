"""Panels that are one file each. The larger ones have folders of their own."""
