"""Guided tours: scenes as small data files, and the one that follows the lecture."""
