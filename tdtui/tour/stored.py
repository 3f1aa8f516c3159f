"""A tour inside a journal, so that a sitting resumes without the tour's files."""

from typing import NamedTuple

from tdtui.base.checks import InputError, whole
from tdtui.timeline.branches import JsonObject, Tree
from tdtui.timeline.journal_lines import setup_of
from tdtui.timeline.journal_reader import DAMAGE
from tdtui.timeline.script import Setup
from tdtui.timeline.sitting import Sitting
from tdtui.tour.scenes import TourScene, scene_fields, scene_on
from tdtui.tour.scripts import script_fields, script_of


class Place(NamedTuple):
    """A scene of one of a sitting's tours."""

    tour: int
    at: int
    length: int
    scene: TourScene

    @property
    def name(self) -> list[int]:
        """As a branch's view gives it."""
        return [self.tour, self.at]

    @property
    def heading(self) -> str:
        return f"{self.at + 1}. {self.scene.title}"


def titles_of(tree: Tree, tour: int) -> list[str]:
    return [str(entry.get("title")) for entry in tree.tours[tour]]


def store_tour(sitting: Sitting, scenes: list[TourScene]) -> int:
    """Gives its place among the sitting's tours, where it may be already."""
    tours, words = sitting.tree.tours, [(scene.title, scene.text) for scene in scenes]
    for place, entries in enumerate(tours):
        if [(entry.get("title"), entry.get("text")) for entry in entries] == words:
            return place
    sitting.add_tour([_entry(sitting, scene) for scene in scenes])
    return len(tours) - 1


def _entry(sitting: Sitting, scene: TourScene) -> JsonObject:
    run = script_fields(scene.script, lambda setup, _: sitting.journal.setup_fields(setup))
    return scene_fields(scene) | run


def stored_scene(tree: Tree, tour: object, at: object) -> Place:
    def setup_in(table: JsonObject, _: Setup | None = None) -> Setup:
        return setup_of(tree, tree.worlds[table["world"]], table["learners"])

    tour = whole(tour, "the tour", 0, len(tree.tours) - 1)
    at = whole(at, "the scene", 0, len(tree.tours[tour]) - 1)
    try:
        entry = tree.tours[tour][at]
        scene = scene_on(script_of(setup_in(entry), entry, setup_in, ("world", "learners")), entry)
    except DAMAGE:
        raise InputError(f"scene {at + 1} is damaged in the journal") from None
    return Place(tour, at, len(tree.tours[tour]), scene)
