"""Results as JSON, tables and pictures. Users' text stays text in all of them."""

PICTURES = (".png", ".svg", ".pdf")
