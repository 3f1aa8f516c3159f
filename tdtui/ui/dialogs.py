"""What an action may ask of the user. The widgets that show these are in `widgets/`.

`accept` is given the answer. It may raise an `InputError`, which the box shows so that the answer
can be mended; and it may give another dialog, which then follows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tdtui.render.drawing.canvas import Canvas, Line
from tdtui.render.drawing.palette import Palette

Accept = Callable[[str], object]


@dataclass(eq=False, repr=False)
class Dialog:
    title: str


@dataclass(eq=False, repr=False, kw_only=True)
class TextDialog(Dialog):
    """A dialog with a text field."""

    accept: Accept
    hint: str = ""
    typed: str = ""
    completes_paths: bool = False


@dataclass(eq=False, repr=False, kw_only=True)
class Prompt(TextDialog):
    about: str


@dataclass(eq=False, repr=False, kw_only=True)
class Slider(TextDialog):
    """Stays at the foot of the screen, so that all that it changes can be seen to change."""

    nudge: Callable[[int], object]
    scale: Callable[[Palette], Line]


class Choice(NamedTuple):
    value: str
    label: str
    about: str = ""
    group: str = ""
    """The heading that it stands under, until the list is filtered."""


@dataclass(eq=False, repr=False, kw_only=True)
class Picker(TextDialog):
    """The answer is the value of a choice or, if none matches, the text."""

    choices: Sequence[Choice]
    current: str = ""
    offset: int = 0
    """How far from the current choice the highlight starts."""
    suggest: Callable[[str], list[Choice]] = lambda _: []
    """Choices that follow from the text, such as `alpha 0.3`."""
    hint: str = "type to filter"
    completes_choices: bool = False
    """Whether the list keeps only what completes the text, and tab types the choice that is lit."""


@dataclass(eq=False, repr=False, kw_only=True)
class Table(Picker):
    """A picker whose choices are rows of cells."""

    headings: Sequence[str]
    widths: Callable[[Canvas], list[int]]
    rows: dict[str, Sequence[str]]
    details: Callable[[Palette, str], list[Line]]
    """Shown under the table, for the row that is chosen."""


@dataclass(eq=False, repr=False)
class Page(Dialog):
    lines: Callable[[Canvas], list[Line]]
    """Given an empty canvas as wide as the page."""


@dataclass(eq=False, repr=False, kw_only=True)
class Card(TextDialog):
    """A few lines at the foot of the screen, with a text field if there is a `hint` for it."""

    lines: Callable[[Palette], list[Line]]
    keys: str
