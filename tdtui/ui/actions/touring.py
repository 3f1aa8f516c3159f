"""Walking through a tour. Each scene is an ordinary branch, with a few sentences above it."""

from collections.abc import Callable

from tdtui.base.checks import InputError
from tdtui.render.scene import Display
from tdtui.timeline.branches import Branch
from tdtui.timeline.script import Script
from tdtui.tour.scenes import NEIGHBOURS, TourScene, load_tour
from tdtui.tour.stored import Place, store_tour, stored_scene
from tdtui.ui.session import Session
from tdtui.ui.stepper import Stepper


def title_of(scene: TourScene, at: int) -> str:
    return f"scene {at + 1}: {scene.title}"


def begin(stepper: Stepper, scenes: list[TourScene], at: int) -> None:
    """In a sitting whose first branch was made for this scene."""
    sitting = stepper.sitting
    _open(stepper, stored_scene(sitting.tree, store_tour(sitting, scenes), at))


def _open(stepper: Stepper, place: Place) -> None:
    scene = place.scene
    stepper.tour, stepper.mode = place, ""
    stepper.display = display = Display(scene.view, scene.lens, scene.cursor, until=scene.until)
    if scene.lens == "why":
        display.focus = scene.lens
    stepper.player.catch_up(scene.steps, scene.episodes, opening=True)


def _start(stepper: Stepper, place: Place, title: str) -> None:
    stepper.start(Script({0: place.scene.setup}), title)
    _open(stepper, place)


def _last_used(stepper: Stepper, fits: Callable[[Branch], bool]) -> Branch | None:
    others = stepper.sitting.tree.by_use[:-1]
    return max(filter(fits, others), key=lambda branch: branch.entered, default=None)


def _is_a_scene(branch: Branch) -> bool:
    return branch.view.get("scene") is not None


def _show(session: Session, tour: int, at: int) -> None:
    stepper = session.stepper
    place = stored_scene(stepper.sitting.tree, tour, at)

    def shows_it(branch: Branch) -> bool:
        same_world = branch.script.setups[0].world.name == place.scene.setup.world.name
        return branch.view.get("scene") == place.name and same_world

    if (seen := _last_used(stepper, shows_it)) is None:
        _start(stepper, place, title_of(place.scene, at))
    else:
        stepper.switch(seen)


def turn(session: Session, by: int) -> None:
    place = session.stepper.tour
    if place is None or not 0 <= place.at + by < place.length:
        raise InputError(f"this is the {'last' if by > 0 else 'first'} scene; t leaves the tour")
    _show(session, place.tour, place.at + by)


def titles_of(session: Session, tour: int) -> list[str]:
    return [str(entry.get("title")) for entry in session.stepper.sitting.tree.tours[tour]]


def go_to_scene(session: Session, at: int) -> None:
    """Of the tour that is open, or else of the lecture's."""
    stepper = session.stepper
    if stepper.tour is None:
        _show(session, store_tour(stepper.sitting, load_tour()), at)
    elif at != stepper.tour.at:
        _show(session, stepper.tour.tour, at)


def restart(session: Session) -> None:
    if (place := session.stepper.tour) is not None:
        _start(session.stepper, place, f"scene {place.at + 1}, afresh")
        session.say("The scene as it first opened. u goes back to what you had made of it.")


def toggle(session: Session) -> None:
    stepper = session.stepper
    if stepper.tour is None:
        if (scene := _last_used(stepper, _is_a_scene)) is None:
            _show(session, store_tour(stepper.sitting, load_tour()), 0)
        else:
            stepper.switch(scene)
    elif (own := _last_used(stepper, lambda branch: not _is_a_scene(branch))) is None:
        stepper.tour = None
        session.say("You have left the tour; this run is yours to go on with.")
    else:
        stepper.switch(own)
        session.say("You have left the tour, and are back in your own run.")


def toggle_neighbours(session: Session) -> None:
    stepper = session.stepper
    tour = store_tour(stepper.sitting, load_tour(NEIGHBOURS))
    if stepper.tour is not None and stepper.tour.tour == tour:
        toggle(session)
    else:
        _show(session, tour, 0)
