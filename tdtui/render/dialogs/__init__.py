"""What the help page, the list of branches and the quiz show."""
