"""PNG, SVG and PDF for a paper, drawn by matplotlib."""
