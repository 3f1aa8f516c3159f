"""`tdtui why`."""

import sys
from collections import deque

from tdtui.base.checks import InputError, quoted
from tdtui.base.names import count, listed, split_entry
from tdtui.cli.learning import check_length
from tdtui.cli.options import Asked, Look, announce
from tdtui.cli.printing import progress, show
from tdtui.export.histories import Listing, history_json, history_text
from tdtui.learning.learner import Learner
from tdtui.learning.reference import reference
from tdtui.learning.settings import Settings, resolve, summary
from tdtui.timeline.questions.bootstraps import Chain
from tdtui.timeline.questions.history import History, check_has_a_value
from tdtui.timeline.run import Run
from tdtui.timeline.script import MAX_STEPS, Script, Setup
from tdtui.timeline.timeline import Timeline
from tdtui.worlds.ways import ways_from
from tdtui.worlds.world import World
lazy from tdtui.render.glyphs import spelled
lazy from tdtui.render.why.report import why_report


def _entry(text: str, world: World, settings: Settings) -> tuple[int, int | None]:
    name, action = split_entry(text, world.find_state)
    state = world.state_named(name)
    check_has_a_value(world, state)
    if action is None:
        return state, None
    if not settings.algorithm.control:
        raise InputError(f"{settings.algo} learns V, which has no actions; ask for {name} alone")
    if (found := world.find_action(action)) is None or not world.allowed[state, found]:
        choices = listed([*ways_from(world, state)])
        raise InputError(f"unknown action {quoted(action)}; choose from {choices}")
    return state, found


def _steps_of(episodes: int, world: World, settings: Settings) -> int:
    run = Run(Learner(world, settings))
    run.check_ends()
    for _ in run.to_episode(episodes):
        if run.step > MAX_STEPS:
            raise InputError(f"why is limited to {MAX_STEPS:,} steps, and these episodes take more")
    return run.step


def _chain(timeline: Timeline, listing: Listing, links: int) -> Chain:
    chain = Chain(timeline, 0)
    if links and (last := deque(listing.parts(), maxlen=1)):
        deque(chain.add(listing.history.state, last[0][0][-1]), maxlen=0)
        while len(chain.links) <= links and not chain.ending:
            deque(chain.follow(), maxlen=0)
    return chain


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
    entry: str, asked: Asked, episodes: int | None, steps: int | None, follow: int, as_json: bool,
    look: Look,
) -> None:  # fmt: skip
    world = asked.world()
    settings = resolve(world, asked.settings_for(world))
    state, action = _entry(entry, world, settings)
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
    chain = _chain(timeline, listing, follow)
    if as_json:
        sys.stdout.buffer.writelines(history_json(listing, chain))
    else:
        _print(listing, chain, look)
