"""One learner's world, as it is to be drawn."""

from typing import NamedTuple

from tdtui.render.drawing.scales import Scale
from tdtui.render.world.marks import Marks
from tdtui.render.world.views import StateValues
from tdtui.worlds.world import World


class Picture(NamedTuple):
    world: World
    shown: StateValues
    scale: Scale
    marks: Marks = Marks()
    learner: int = 0
    name: str = ""
    """The learner's, in a comparison."""
    row_for_tail: bool = False
    """Under a chain. Compared learners both have one if either needs it, and so line up."""
