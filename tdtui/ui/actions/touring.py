"""Walking through a tour. Each scene is an ordinary branch, with a few sentences above it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from tdtui.base.checks import InputError, quoted
from tdtui.timeline.branches import Branch
from tdtui.tour.files import LECTURE, NEIGHBOURS, load_tour
from tdtui.tour.scenes import TourScene
from tdtui.tour.stored import Place, store_tour, stored_scene, titles_of
from tdtui.ui.actions.lab import leave_lab, open_lab
from tdtui.ui.dialogs import Choice, Picker
from tdtui.ui.session import Session
from tdtui.ui.stepper import Stepper
from tdtui.ui.views import field


def title_of(scene: TourScene, at: int) -> str:
    return f"scene {at + 1}: {scene.title}"


def begin(session: Session, scenes: list[TourScene], at: int) -> None:
    """In a sitting whose first branch was made for this scene."""
    sitting = session.stepper.sitting
    _open(session, stored_scene(sitting.tree, store_tour(sitting, scenes), at))


def turn_to_its_page(session: Session) -> None:
    """The lab for a scene with a figure, and the stepper for anything else."""
    if (place := session.stepper.tour) is not None and place.scene.figure is not None:
        open_lab(session, place.scene.figure)
    elif session.page == "lab":
        leave_lab(session)


def _open(session: Session, place: Place) -> None:
    stepper, scene = session.stepper, place.scene
    stepper.tour, stepper.mode, stepper.display = place, "", replace(scene.display)
    stepper.player.catch_up(scene.steps, scene.episodes, opening=True)
    turn_to_its_page(session)


def _start(session: Session, place: Place, title: str) -> None:
    session.stepper.start(place.scene.script.copy(), title)
    _open(session, place)


def _switch(session: Session, branch: Branch) -> None:
    session.stepper.switch(branch)
    if _is_a_scene(branch) and branch.view.get("focus") == "why":
        session.stepper.display.focus = "why"  # Its advice is about the history's keys.
    turn_to_its_page(session)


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
        _start(session, place, title_of(place.scene, at))
    else:
        _switch(session, seen)


def turn(session: Session, by: int) -> None:
    place = session.stepper.tour
    if place is None or not 0 <= place.at + by < place.length:
        raise InputError(f"this is the {'last' if by > 0 else 'first'} scene; t leaves the tour")
    _show(session, place.tour, place.at + by)


def go_to_scene(session: Session, at: int) -> None:
    """Of the tour that is open, or else of the lecture's."""
    stepper = session.stepper
    if stepper.tour is None:
        _show(session, store_tour(stepper.sitting, load_tour()), at)
    elif at != stepper.tour.at:
        _show(session, stepper.tour.tour, at)


def choose_scene(session: Session) -> Picker:
    place = session.stepper.tour
    assert place is not None
    titles = {
        str(number): title
        for number, title in enumerate(titles_of(session.stepper.sitting.tree, place.tour), 1)
    }

    def go(number: str) -> None:
        if number not in titles:
            raise InputError(f"no scene matches {quoted(number)}")
        go_to_scene(session, int(number) - 1)

    return Picker(
        "Scenes",
        accept=go,
        choices=[Choice(number, number, title) for number, title in titles.items()],
        current=str(place.at + 1),
        hint="type a number, or words of a title",
    )


def restart(session: Session) -> None:
    if (place := session.stepper.tour) is not None:
        _start(session, place, f"scene {place.at + 1}, afresh")
        session.say("The scene as it first opened. u goes back to what you had made of it.")


def _leave(session: Session) -> None:
    stepper, back = session.stepper, session.stepper.way_back
    if (own := _last_used(stepper, lambda branch: not _is_a_scene(branch))) is None:
        stepper.tour = None
        turn_to_its_page(session)
        session.say("You have left the tour; this run is yours to go on with.")
    else:
        _switch(session, own)
        session.say(f"You are back in your own run. {back}")


def _return_or_begin(session: Session, key: str, usual: Path) -> None:
    stepper = session.stepper
    tours = [
        tour
        for tour in range(len(stepper.sitting.tree.tours))
        if session.stepper.key_of_tour(tour) == key
    ]

    def is_in_one(branch: Branch) -> bool:
        return field(branch.view, "scene", lambda name: name[0] in tours, False)

    if (scene := _last_used(stepper, is_in_one)) is None:
        _show(session, store_tour(stepper.sitting, load_tour(usual)), 0)
    else:
        _switch(session, scene)


def toggle(session: Session) -> None:
    if session.stepper.tour is None:
        _return_or_begin(session, "t", LECTURE)
    else:
        _leave(session)


def toggle_neighbours(session: Session) -> None:
    place = session.stepper.tour
    if place is not None and session.stepper.key_of_tour(place.tour) == "O":
        _leave(session)
    else:
        _return_or_begin(session, "O", NEIGHBOURS)
