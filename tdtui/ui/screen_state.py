"""Bringing back what a journal notes apart from any branch: the speed, the theme and the lab."""

from contextlib import suppress

from tdtui.render.drawing.palette import THEMES
from tdtui.timeline.journal_reader import DAMAGE
from tdtui.ui.actions.lab import open_lab
from tdtui.ui.player import SPEEDS
from tdtui.ui.session import Session
from tdtui.ui.views import field


def restore(session: Session, with_theme: bool) -> None:
    """A damaged part costs only itself."""
    tree, player = session.stepper.sitting.tree, session.stepper.player
    player.speed = field(tree.screen, "rate", SPEEDS.index, player.speed)
    if with_theme and tree.screen.get("theme") in THEMES:
        session.use_theme(tree.screen["theme"])
    if "requests" in tree.screen:
        with suppress(*DAMAGE):
            session.lab.restore(tree)
            if tree.screen.get("lab"):
                open_lab(session)
