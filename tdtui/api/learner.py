"""One learner, which steps forward and back."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tdtui.api.drawings import Drawable, Drawing
from tdtui.api.keywords import as_options, given_for, in_python_words
from tdtui.api.worlds import Source, load_world
from tdtui.base.arrays import Floats
from tdtui.base.checks import InputError, one_of, whole
from tdtui.base.names import count
from tdtui.base.output import write_new
from tdtui.export import PICTURES
from tdtui.export.documents import run_document
from tdtui.export.value_tables import KINDS, ValueTable, table_file
from tdtui.learning.learner import Move, move_by
from tdtui.learning.reference import reference
from tdtui.learning.settings import SETTINGS, check_samples, resolve
from tdtui.timeline.run import Run
from tdtui.timeline.script import MAX_STEPS, Script, Setup
from tdtui.timeline.timeline import Timeline
from tdtui.worlds.ways import way_open
lazy from tdtui.api.results import Why
lazy from tdtui.export.histories import Listing, chain_behind
lazy from tdtui.export.pictures.worlds import world_picture
lazy from tdtui.render.printed.reports import described, picture_of
lazy from tdtui.render.world.views import GRID_VIEWS, view_named
lazy from tdtui.timeline.questions.history import History, entry_named

_LONGEST = 10**12
"""The most steps or episodes that one call may ask for."""


def _finish(work: Iterator[object]) -> None:
    """Long work pauses now and then, for the screen to take keys. Here nothing waits for it."""
    for _ in work:
        pass


@dataclass(frozen=True)
class Step:
    """In dynamic programming there is only the state that was backed up, and its one change."""

    state: str
    action: str | None
    reward: float | None
    next_state: str | None
    terminated: bool
    cut_off: bool
    deltas: tuple[float, ...]
    """The error of each update that this step brought; none while a method waits."""


class Result(dict[str, Any]):
    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        """A notebook would print every number."""
        printer.text(f"<Result of {count(self['steps'], 'step')}, with {', '.join(self)}>")


class _Timeline(Timeline):
    """Without what only the screen needs, or the screen's limits."""

    keeps_history = keeps_noise = False
    most_steps, most_noted = 1000 * _LONGEST, None
    seconds_a_stretch = 0.02


class Learner(Drawable):
    """One learner in one world. It takes the same steps as the screen does with the same seed."""

    @in_python_words
    def __init__(self, world: Source, **settings: object) -> None:
        self.world = load_world(world)
        setup = Setup(self.world, (resolve(self.world, given_for(self.world, settings)),))
        self._timeline = _Timeline(Script({0: setup}), keeps_episodes=True)

    def __setattr__(self, name: str, value: object) -> None:
        if as_options({name: value}).keys() & SETTINGS:
            raise AttributeError(f"{name} is a setting; write learner.change({name}=…)")
        super().__setattr__(name, value)

    def __getstate__(self) -> tuple[Script, int]:
        """A copy learns again, since machine code cannot be copied."""
        return self._timeline.script.copy(), self.steps

    def __setstate__(self, state: tuple[Script, int]) -> None:
        script, steps = state
        self.world = load_world(script.setups[0].world)
        self._timeline = _Timeline(script, keeps_episodes=True)
        _finish(self._timeline.run_to(steps))

    def __repr__(self) -> str:
        run = self._run
        done = f"{count(run.episodes, run.settings.algorithm.unit)}, {count(run.step, 'step')}"
        return f"<Learner: {run.settings.algorithm.title} on {self.world.name}, {done}>"

    @property
    def _run(self) -> Run:
        return self._timeline.runs[0]

    @property
    def steps(self) -> int:
        return self._run.step

    @property
    def state(self) -> str:
        """Where the next step starts."""
        return self.world.states[self._run.state]

    @property
    def states(self) -> tuple[str, ...]:
        """The rows of `table`."""
        return self.world.states[:-1]

    @property
    def actions(self) -> tuple[str, ...]:
        """The columns of `table`, if it is Q."""
        return self.world.actions if self.world.has_actions else ()

    @property
    def table(self) -> Floats:
        """A copy of Q as (states, actions), or of V as (states,). Terminal states and walls have 0."""
        return self._value_table().array

    def _value_table(self) -> ValueTable:
        run = self._run
        return ValueTable.of(
            self.world, run.table if run.settings.algorithm.control else run.table[:, 0]
        )

    def _move(self, action: object) -> Move:
        check_samples(self._run.settings, "it takes no action")
        return move_by(self.world, way_open(self.world, self._run.state, str(action)))

    def step(self, action: object = None) -> Step:
        """With an `action`, by name or by its column's number, it takes that one in place of its own."""
        if action is None:
            self._timeline.advance(1)
        else:
            self._timeline.drive(self._move(action))
        record, world = self._run.record, self.world
        assert record is not None
        taken, updates = record.transition, record.updates
        deltas = tuple(updates.changes["delta"][updates.owners].tolist())
        if taken is None:
            state = world.states[updates[0].entry.state]
            return Step(state, None, None, None, terminated=False, cut_off=False, deltas=deltas)
        return Step(
            world.states[taken.state],
            world.actions[taken.action] or None,
            taken.reward,
            world.states[taken.next_state],
            taken.terminated,
            taken.over and not taken.terminated,
            deltas,
        )

    @in_python_words
    def change(self, **settings: object) -> None:
        """From this step on, keeping what was learned."""
        earlier = self._timeline.setup
        if not (setup := earlier.changed(0, as_options(settings))).continues(earlier):
            live = ", ".join(key for key, setting in SETTINGS.items() if setting.live)
            raise InputError(f"only {live} can change in mid-run; make a new Learner")
        self._timeline.change(setup)

    def back(self, steps: int = 1) -> None:
        """Take steps back, exactly. Going on repeats them, until another action is chosen."""
        if (steps := whole(steps, "steps", 0, _LONGEST)) > self.steps:
            raise InputError(
                f"it cannot go back {count(steps, 'step')}: it has taken {self.steps:,}"
            )
        self._timeline.seek(self.steps - steps)

    @in_python_words
    def run(self, episodes: int | None = None, steps: int | None = None) -> Result:
        """Go on for more episodes or steps, and give the `result`."""
        self._go_on(episodes, steps)
        return self.result()

    def _go_on(self, episodes: int | None, steps: int | None) -> None:
        if (episodes is None) == (steps is None):
            raise InputError("give either episodes or steps")
        timeline, run = self._timeline, self._run
        more = whole(steps if episodes is None else episodes, "the length of a run", 0, _LONGEST)
        if episodes is None:
            _finish(timeline.run_to(run.step + more))
        elif more:
            run.check_ends()
            goal = run.episodes + more
            while run.episodes < goal:
                timeline.advance(run.patience(), goal)

    def result(self) -> Result:
        """The fields of `tdtui run --json`, with arrays for the lists."""
        return Result(run_document(self._run.view()))

    def why(self, entry: object, follow: int = 0) -> Why:
        """Every update so far of a state, or of `state:action`: the fields of `tdtui why --json`."""
        settings, links = self._run.settings, whole(follow, "follow", 0, 10_000)
        state, action = entry_named(str(entry), self.world, settings)
        if self.steps > MAX_STEPS:
            raise InputError(f"why is limited to {MAX_STEPS:,} steps")
        history = History(self._timeline, 0, state)
        _finish(history.scan(self.steps))
        listing = Listing(history, self.world, settings, action)
        return Why.of(listing, chain_behind(self._timeline, listing, links))

    def draw(self, view: str = "value") -> Drawing:
        """The world as it stands now, in one of the screen's views."""
        name = view_named(view, self._timeline.setup)
        if name == "traces":
            self._timeline.seek(self.steps)  # Only a single step leaves a record of them.
        now = self._run.view()
        picture = picture_of(
            self.world, GRID_VIEWS[name].field(now, reference(self.world, now.settings))
        )
        return Drawing(
            picture.shown.title, lambda kind: world_picture([picture], kind, described(now))
        )

    @in_python_words
    def save(self, path: str | Path, overwrite: bool = False) -> None:
        """The table, as .npy, .csv, .json or .md; or its picture, as .pdf, .svg or .png."""
        if one_of(Path(path).suffix, "kind of file:", (*KINDS, *PICTURES)) in PICTURES:
            self.draw().save(path, overwrite)
        else:
            write_new(Path(path), table_file(self._value_table(), Path(path)), overwrite)


@in_python_words
def why(
    entry: object, world: Source = "cliff", *, episodes: int | None = None, steps: int | None = None,
    follow: int = 0, **settings: object,
) -> Why:  # fmt: skip
    """As `tdtui why`: a fresh learner runs, and then gives `Learner.why`."""
    learner = Learner(world, **settings)
    entry_named(str(entry), learner.world, learner._run.settings)  # Before the work, not after it.
    learner._go_on(episodes, steps)
    return learner.why(entry, follow)
