"""What a journal notes of the screen apart from any branch: the speed, the theme and the lab."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from tdtui.base.checks import one_of, typed, whole
from tdtui.learning.settings import Settings
from tdtui.render.palette import THEMES
from tdtui.timeline.journal_reader import DAMAGE
from tdtui.ui.actions.experimenting import open_lab
from tdtui.ui.player import SPEEDS
from tdtui.ui.views import field

if TYPE_CHECKING:
    from tdtui.timeline.branches import Tree
    from tdtui.ui.lab import Lab
    from tdtui.ui.session import Session


def of(session: Session) -> dict[str, Any]:
    stepper = session.stepper
    state = {
        "rate": SPEEDS[stepper.player.speed],
        "theme": session.chosen_theme,
        "lab": session.in_lab,
    }
    if (lab := session.opened_lab) is None:
        return state
    world_number = stepper.sitting.journal.world_number
    requests = {
        name: vars(request) | {"world": world_number(request.world)}
        for name, request in lab.requests.items()
    }
    return state | {"figure": lab.name, "seed": lab.seed, "point": [*lab.at], "requests": requests}


def _restore_lab(lab: Lab, tree: Tree) -> None:
    from tdtui.lab.figures import FIGURES
    from tdtui.lab.live import Request
    from tdtui.ui.lab import OWN

    screen = tree.screen
    for name, entry in screen["requests"].items():
        request = Request(
            one_of(name, "figure", [*FIGURES, OWN]),
            tree.worlds[entry["world"]],
            whole(entry["runs"], "runs", 1, 10**9),
            typed(entry["given"], "given", dict),
            typed(entry["lists"], "lists", dict),
            whole(entry["episodes"], "episodes", 0, 10**9),
        )
        Settings().changed(request.given)
        lab.requests[name] = request
    curve, point = screen["point"]
    lab.seed = whole(screen["seed"], "seed", 0, 2**53 - 1)
    lab.at = whole(curve, "curve", -(10**9), 10**9), whole(point, "point", 0, 10**9)
    lab.name = one_of(screen["figure"], "figure", lab.requests)


def restore_speed(session: Session) -> None:
    player = session.stepper.player
    player.speed = field(session.stepper.sitting.tree.screen, "rate", SPEEDS.index, player.speed)


def restore(session: Session, with_theme: bool) -> None:
    """A damaged part costs only itself."""
    tree = session.stepper.sitting.tree
    restore_speed(session)
    if with_theme and tree.screen.get("theme") in THEMES:
        session.use_theme(tree.screen["theme"])
    if "requests" in tree.screen:
        with suppress(*DAMAGE):
            _restore_lab(session.lab, tree)
            if tree.screen.get("lab"):
                open_lab(session)
