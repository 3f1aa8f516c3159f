"""What stands around the panels: the top line, the sidebar, the timeline and the footer."""
