"""The panels that show why TD works."""
