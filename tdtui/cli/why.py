"""`tdtui why`."""

import sys

from tdtui.base.checks import InputError
from tdtui.base.names import count
from tdtui.cli.learning import check_length
from tdtui.cli.options import Look, RunOptions, announce
from tdtui.cli.printing import progress, show
from tdtui.export.histories import Listing, chain_behind, history_json, history_text
from tdtui.learning.learner import Learner
from tdtui.learning.reference import reference
from tdtui.learning.settings import Settings, resolve, summary
from tdtui.timeline.questions.bootstraps import Chain
from tdtui.timeline.questions.history import History, entry_named
from tdtui.timeline.run import Run
from tdtui.timeline.script import MAX_STEPS, Script, Setup
from tdtui.timeline.timeline import Timeline
from tdtui.worlds.world import World
lazy from tdtui.render.drawing.glyphs import spelled
lazy from tdtui.render.why.report import why_report


def _steps_of(episodes: int, world: World, settings: Settings) -> int:
    run = Run(Learner(world, settings))
    run.check_ends()
    for _ in run.to_episode(episodes):
        if run.step > MAX_STEPS:
            raise InputError(f"why is limited to {MAX_STEPS:,} steps, and these episodes take more")
    return run.step


def _print(listing: Listing, chain: Chain, look: Look) -> None:
    history, world, settings, action = listing
    ascii = look.palette(sys.stdout, printed=True).ascii
    name = world.states[history.state] + ("" if action is None else f":{world.actions[action]}")
    updates = history.count if action is None else int(history.counts[action])
    for line in (
        f"{name}: {count(updates, 'update')} in {count(history.scanned, 'step')} "
        f"of {settings.algorithm.title} on {world.name}",
        summary(settings),
    ):
        print(spelled(line, ascii))
    if updates:
        sys.stdout.writelines(history_text(listing, lambda text: spelled(text, ascii)))
        truth = reference(world, settings)
        show(
            look,
            lambda width, palette: why_report(
                width, palette, truth, settings, history, action, chain
            ),
        )


def why(
    entry: str, run_options: RunOptions, episodes: int | None, steps: int | None, follow: int, as_json: bool,
    look: Look,
) -> None:  # fmt: skip
    world = run_options.world()
    settings = resolve(world, run_options.settings_for(world))
    state, action = entry_named(entry, world, settings)
    check_length(episodes, steps)
    announce(world, settings)
    steps = _steps_of(episodes, world, settings) if episodes else steps or 0
    timeline = Timeline(Script({0: Setup(world, (settings,))}))
    history = History(timeline, 0, state, leaves_checkpoints=True)
    with progress("Learning", steps) as advance:
        done = 0
        for _ in history.scan(steps):
            advance(history.scanned - done)
            done = history.scanned
    listing = Listing(history, world, settings, action)
    chain = chain_behind(timeline, listing, follow)
    if as_json:
        sys.stdout.buffer.writelines(history_json(listing, chain))
    else:
        _print(listing, chain, look)
