"""What widgets tell the app."""

from collections.abc import Callable

from textual.message import Message

from tdtui.ui.session import Session


class Act(Message):
    """Do this for the user. If it gives a dialog, open that."""

    def __init__(self, action: Callable[[Session], object]) -> None:
        super().__init__()
        self.action = action


class Outdated(Message):
    """The screen has to be drawn again."""


class DrawingFailed(Message):
    def __init__(self, error: Exception) -> None:
        super().__init__()
        self.error = error
