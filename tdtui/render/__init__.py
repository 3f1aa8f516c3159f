"""Pure functions from records to rows of styled text, for the screen and the printing commands."""
