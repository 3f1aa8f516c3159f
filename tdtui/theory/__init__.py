"""The numbers behind the three views that show why TD works."""
