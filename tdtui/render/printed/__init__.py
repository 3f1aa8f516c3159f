"""What commands print, where there is no screen."""
