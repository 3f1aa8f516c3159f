"""What Jupyter shows as a picture."""

from collections.abc import Callable
from pathlib import Path

from tdtui.api.keywords import in_python_words
from tdtui.base.output import write_new
from tdtui.export import picture_kind


class Drawing:
    """It shows itself in a notebook, and is saved as its file's extension says."""

    def __init__(self, title: str, draw: Callable[[str], bytes]) -> None:
        self._title, self._draw = title, draw

    def __repr__(self) -> str:
        return f"<Drawing: {self._title}>"

    def _repr_svg_(self) -> str:
        return self._draw("svg").decode()

    @in_python_words
    def save(self, path: str | Path, overwrite: bool = False) -> None:
        """As .pdf, .svg or .png."""
        write_new(Path(path), self._draw(picture_kind(Path(path))), overwrite)


class Drawable:
    """A notebook shows it as whatever `draw` gives with no arguments."""

    def draw(self) -> Drawing:
        raise NotImplementedError

    def _repr_svg_(self) -> str:
        return self.draw()._repr_svg_()
