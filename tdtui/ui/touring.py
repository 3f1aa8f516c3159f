"""Walking through a tour. Each scene is an ordinary run, with a few sentences above it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from tdtui.base.checks import InputError
from tdtui.render.scene import Banner, Display
from tdtui.timeline.journal_reader import read_journal

if TYPE_CHECKING:
    from tdtui.tour.scenes import TourScene
    from tdtui.ui.session import Session


@dataclass
class Tour:
    scenes: list[TourScene]
    at: int = 0
    interrupted: Path | None = None
    """The journal of the run to go back to."""


def show(session: Session, tour: Tour) -> Path | None:
    """Gives the journal of the run that the scene replaces."""
    stepper, scene = session.stepper, tour.scenes[tour.at]
    kept = stepper.start(scene.setup)
    session.tour, session.notice = tour, None
    stepper.mode, stepper.display = "", Display(scene.view, scene.lens, scene.cursor)
    stepper.banner = Banner(
        scene.title, f"{tour.at + 1} of {len(tour.scenes)}", scene.text, scene.advice
    )
    if scene.episodes:
        stepper.player.to_episode(scene.episodes)
    else:
        stepper.player.to_step(scene.steps)
    return kept


def turn(session: Session, by: int) -> None:
    tour = session.tour
    if tour is None or not 0 <= tour.at + by < len(tour.scenes):
        raise InputError(f"this is the {'last' if by > 0 else 'first'} scene; t leaves the tour")
    show(session, replace(tour, at=tour.at + by))


def toggle(session: Session) -> None:
    if (tour := session.tour) is None:
        from tdtui.tour.scenes import load_tour

        tour = Tour(load_tour())
        tour.interrupted = show(session, tour)
        return
    session.tour = session.stepper.banner = None
    if tour.interrupted is None:
        session.say("You have left the tour; this run is yours to go on with.")
    else:
        session.stepper.resume(read_journal(tour.interrupted))
        session.say("You have left the tour, and are back in your own run.")
