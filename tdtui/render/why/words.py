"""What the screen and `tdtui why` both say of histories and chains."""

import numpy as np

from tdtui.base.names import count
from tdtui.exact.reference import Reference
from tdtui.learning.settings import Settings
from tdtui.learning.targets import Entry
from tdtui.render.drawing.canvas import Line
from tdtui.render.drawing.names import state_name
from tdtui.render.drawing.numbers import exact, value
from tdtui.render.drawing.palette import Palette
from tdtui.render.step.writer import entry_name
from tdtui.render.why.chart import EntryCurve
from tdtui.timeline.questions.bootstraps import Chain, Link
from tdtui.timeline.questions.history import History
from tdtui.worlds.world import World


def entry_curves(
    history: History, world: World, settings: Settings, truth: Reference | None, first: Entry
) -> list[EntryCurve]:
    """One for each entry of the state, beginning with `first`."""
    control, curves = settings.algorithm.control, []
    for entry in dict.fromkeys((first, *history.samples)):
        _, state, action = entry
        true = np.nan
        if truth is not None:
            true = truth.q[state, action] if control else truth.v[state]
        name, initial = entry_name(world, settings, entry), float(history.initial[action])
        curves.append(EntryCurve(name, initial, history.samples[entry], float(true)))
    return curves


def _rewards(link: Link) -> str:
    rewards = link.target.rewards
    if link.target.branches:
        return f"mean R {exact(rewards[0])}"
    return f"R {exact(rewards[0])}" if len(rewards) == 1 else count(len(rewards), "reward")


def _next_return(link: Link) -> str:
    """The λ-return's G′, if it counts."""
    later = link.target.terms[len(link.target.rewards) :]
    return next((f"G′ {value(term.value)}" for term in later if term.weight and not term.reads), "")


def link_cells(palette: Palette, world: World, settings: Settings, link: Link) -> list[Line]:
    """Its step, its entry, old → new, and what its target was made of."""
    update = link.update
    entry = Entry(int(update["table"]), link.state, int(update["action"]))
    made_of: Line = [(_rewards(link), palette.reward)] if len(link.target.rewards) else []
    if link.read is not None:
        read = f"{entry_name(world, settings, link.read.entry)} {value(link.read.value)}"
        made_of += [(", " if made_of else "", palette.dim), (read, palette.next_state)]
    if next_return := _next_return(link):
        made_of += [(", ", palette.dim), (next_return, palette.text)]
    if update["planned"]:
        made_of.append((", planned", palette.dim))
    if not update["own"]:
        made_of.append((f", by trace from {state_name(world, link.source)}", palette.dim))
    return [
        [(f"{update['step']:,}", palette.text)],
        [(entry_name(world, settings, entry), palette.state)],
        [(value(update["old"]), palette.text)],
        [("→ ", palette.dim), (value(update["new"]), palette.text.strong)],
        made_of,
    ]


LINK_HEADINGS = "step", "update", "old", "  new", "its target read"


def ending_text(world: World, settings: Settings, chain: Chain) -> str:
    last = chain.links[-1]
    if not chain.ending:
        return ""
    if last.read is None:
        if next_return := _next_return(last):
            return f"It ends at {_rewards(last)} and {next_return}, the return that came after."
        if last.target.branches:
            return f"It ends at rewards alone, whose mean is {value(last.target.value)}."
        if len(last.target.rewards) == 1:
            return (
                f"It ends at a reward: {exact(last.target.rewards[0])}, with no estimate after it."
            )
        return f"It ends at rewards alone, which return {value(last.target.value)}."
    name, number = entry_name(world, settings, last.read.entry), value(last.read.value)
    if chain.ending == "edit":
        return f"It ends where an edit of the map set {name} to {number}."
    return f"It ends at an initial value: {name} was still {number}."
