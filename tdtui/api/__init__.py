"""tdtui for notebooks: make a world, step a learner, run a sweep, ask why. Imports no Textual.

Settings are the command line's, as keywords; λ is `lam`.
"""

from tdtui.api.exercises import check, explain, watch
from tdtui.api.experiments import solve, sweep
from tdtui.api.learner import Learner, Step, why
from tdtui.api.worlds import World, load_world, mdp, parse_map
from tdtui.base.checks import InputError
lazy from tdtui.check.verdict import Verdict
lazy from tdtui.check.watching import Watching

__all__ = [
    "InputError",
    "Learner",
    "Step",
    "Verdict",
    "Watching",
    "World",
    "check",
    "explain",
    "load_world",
    "mdp",
    "parse_map",
    "solve",
    "sweep",
    "watch",
    "why",
]
