"""For each frame, Textual asks every widget between the first and last changed row for its lines.

These answer without working out their styles again, which would take a third of a key's time.
"""

from typing import Any, Self

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget


class Steady(Widget):
    """Keeps its lines until the whole of it is refreshed."""

    _kept: tuple[Region, list[Strip]] | None = None

    def refresh(self, *regions: Region, **options: Any) -> Self:
        if not regions:
            self._kept = None
        return super().refresh(*regions, **options)

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._kept is None or self._kept[0] != crop:
            self._kept = crop, super().render_lines(crop)
        return self._kept[1]

    def on_resize(self) -> None:
        self._kept = None


class Stack(Steady, inherit_css=False):
    """A container. The stylesheet says whether its children stand in a column or in a row."""

    def render(self) -> str:
        return ""

    def render_lines(self, crop: Region) -> list[Strip]:
        """With none, whatever its children leave bare shows the screen behind it."""
        return super().render_lines(crop) if self.styles.border else []
