"""Working through given episodes, by the same rules as the screen."""
