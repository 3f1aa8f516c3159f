"""All that decides a run: its settings and seed, and what people did, by step."""

from dataclasses import dataclass, field, replace

from tdtui.base.arrays import Array
from tdtui.base.checks import InputError
from tdtui.learning.learner import Move
from tdtui.learning.settings import (
    SETTINGS,
    Given,
    Settings,
    check_fits,
    resolve,
    rival_of,
    rivals_of,
)
from tdtui.worlds.world import World

MAX_STEPS = 100_000_000
MAX_NOTE = 120
Check = tuple[tuple[int, float], ...]
"""For each learner: a checksum of its outcomes, and the sum of the sizes of its values."""


@dataclass(frozen=True)
class Setup:
    """A world with one learner, or two that are compared."""

    world: World
    learners: tuple[Settings, ...]

    def __post_init__(self) -> None:
        for settings in self.learners:
            check_fits(self.world, settings)
        first, last = self.learners[0], self.learners[-1]
        if first.algorithm.control != last.algorithm.control:
            rival = next(
                (each["algo"] for each in rivals_of(first.algorithm) if "algo" in each), first.algo
            )
            raise InputError(
                f"{first.algo} and {last.algo} cannot be compared: one learns V and the other Q; "
                f"try {rival}"
            )

    @property
    def titles(self) -> str:
        return " vs ".join(dict.fromkeys(settings.algorithm.title for settings in self.learners))

    @property
    def shared_keys(self) -> tuple[str, ...]:
        """What compared learners have in common, so that their transitions and truth do too.

        Only a what-if sets one of these apart.
        """
        if self.learners[0].algorithm.control:
            return "gamma", "seed", "max-steps"
        return "gamma", "seed", "max-steps", "policy", "epsilon"

    def changed(self, index: int, given: Given) -> Setup:
        settings = resolve(self.world, given, self.learners[index])
        shared = {
            SETTINGS[key].field: settings.value(key)
            for key in self.shared_keys
            if self.learners[0].value(key) == self.learners[-1].value(key)
        }
        others = (replace(other, **shared) for other in self.learners)
        return Setup(self.world, tuple(settings if i == index else o for i, o in enumerate(others)))

    def differs_in(self, key: str) -> bool:
        first, last = self.learners[0], self.learners[-1]
        return first.applies(key) and first.value(key) != last.value(key)

    def versus(self, given: Given | None = None, stored: bool = False) -> Setup:
        """The first learner beside another: by default, the one that it is best compared with."""
        first = self.learners[0]
        rival = (
            rival_of(self.world, first)
            if given is None
            else resolve(self.world, given, first, stored)
        )
        # What only the rival has a use for is shared too, in case the first changes its algorithm.
        unused = (key for key in self.shared_keys if not first.applies(key))
        first = replace(first, **{SETTINGS[key].field: rival.value(key) for key in unused})
        setup = Setup(self.world, (first, rival))
        for key in setup.shared_keys:
            if setup.differs_in(key):
                raise InputError(f"compared learners share {key}, so it cannot differ between them")
        return setup

    def continues(self, earlier: Setup) -> bool:
        """Whether a run can go from `earlier` to this without starting afresh."""
        fixed = [key for key, setting in SETTINGS.items() if not setting.live]
        return (
            (self.world.states, self.world.actions) == (earlier.world.states, earlier.world.actions)
            and len(self.learners) == len(earlier.learners)
            and all(
                new.value(key) == old.value(key) or not old.applies(key)
                for new, old in zip(self.learners, earlier.learners, strict=True)
                for key in fixed
            )
        )


@dataclass
class Script:
    setups: dict[int, Setup]
    """The setup from each step on, in order of step. Step 0 is always there."""
    moves: dict[int, Move] = field(default_factory=dict)
    """The move that is made from each step."""
    marks: dict[int, str] = field(default_factory=dict)
    checks: dict[int, Check] = field(default_factory=dict)
    """What a journal says that the run should come to."""
    horizon: int = 0
    """The furthest step that has been reached."""
    actions: dict[int, Array] = field(default_factory=dict)
    """By learner: A and A′ of the first steps, where an old journal needs them (see `upgrade.py`)."""
    detours: dict[int, Move] = field(default_factory=dict)
    """Moves of the second learner alone."""
    release_1_changes: frozenset[tuple[int, Settings]] = frozenset()
    """By step and learner. Release 1 left an agent inside a new wall, and its journals keep their run."""

    def move_of(self, learner: int, step: int) -> Move | None:
        if learner and step in self.detours:
            return self.detours[step]
        return self.moves.get(step)

    def actions_of(self, learner: int) -> Array | None:
        """Compared predictions see the same transitions."""
        control = self.setups[0].learners[0].algorithm.control
        return self.actions.get(learner, None if control else self.actions.get(0))

    def setup_before(self, step: int) -> Setup:
        """The setup under which `step` was reached."""
        return self.setups[max((at for at in self.setups if at < step), default=0)]

    def setup_at(self, step: int) -> Setup:
        """With any change that is made at `step`."""
        return self.setup_before(step + 1)

    def reach(self, step: int) -> None:
        self.horizon = max(self.horizon, step)

    def change(self, step: int, setup: Setup) -> None:
        self.reach(step)
        self.setups[step] = setup
        if step == 0:
            self.checks.clear()

    def mark(self, step: int, note: str | None) -> None:
        """None removes the bookmark."""
        self.reach(step)
        self.marks.pop(step, None)
        if note is not None:
            self.marks[step] = note

    def until(self, step: int) -> Script:
        """A copy without what came after `step`."""
        return Script(
            setups={at: setup for at, setup in self.setups.items() if at <= step},
            moves={at: move for at, move in self.moves.items() if at < step},
            marks={at: note for at, note in self.marks.items() if at <= step},
            checks={at: check for at, check in self.checks.items() if 0 < at <= step},
            horizon=step,
            actions={learner: rows[:step] for learner, rows in self.actions.items()},
            detours={at: move for at, move in self.detours.items() if at < step},
            release_1_changes=frozenset(
                (at, settings) for at, settings in self.release_1_changes if at <= step
            ),
        )

    def copy(self) -> Script:
        return replace(self.until(self.horizon), checks={})

    def alone(self, learner: int) -> Script:
        """A copy with only one of its learners."""
        setups = {at: Setup(s.world, (s.learners[learner],)) for at, s in self.setups.items()}
        script, actions = replace(self.copy(), setups=setups, detours={}), self.actions_of(learner)
        script.actions = {} if actions is None else {0: actions}
        if learner:
            script.moves = dict(sorted((script.moves | self.detours).items()))
        return script

    def retold(self, setups: list[Setup]) -> Script:
        """A copy with other learners, and a setup in place of each of its own."""
        pairs = list(zip(self.setups.values(), setups, strict=True))
        control = setups[0].learners[0].algorithm.control
        if self.setups[0].learners[0].algorithm.control != control:
            raise InputError("a learner of V and a learner of Q cannot share a run")

        def is_unchanged(learner: int) -> bool:
            own = slice(learner, learner + 1)  # A setup may have no such learner.
            return all(old.learners[own] == new.learners[own] for old, new in pairs)

        # In prediction, the actions do not depend on what is learned.
        actions = {
            learner: rows
            for learner, rows in self.actions.items()
            if not control or is_unchanged(learner)
        }
        script = replace(self.copy(), setups=dict(zip(self.setups, setups, strict=True)))
        script.actions = actions
        if any(old.learners[1:] != new.learners[1:] for old, new in pairs):
            script.detours = {}  # They were the moves of a learner that is gone.
        return script
