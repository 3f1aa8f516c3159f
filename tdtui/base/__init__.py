"""What every layer needs: array types, checks on users' input, and safe file access."""
