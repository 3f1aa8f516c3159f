"""Values solved from a world's model. A value that is not finite is NaN."""
