"""Results as JSON, tables and pictures. Users' text stays text in all of them."""

from pathlib import Path

from tdtui.base.checks import one_of

PICTURES = (".png", ".svg", ".pdf")


def picture_kind(path: Path) -> str:
    """As matplotlib names it."""
    return one_of(path.suffix, "kind of file for a picture:", PICTURES)[1:]
