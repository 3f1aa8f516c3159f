"""A state's history as text and as JSON, a part at a time, since it may have millions of rows."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import orjson

from tdtui.base.arrays import Array
from tdtui.export.documents import Document
from tdtui.learning.algorithm import Algorithm
from tdtui.learning.settings import Settings
from tdtui.timeline.questions.bootstraps import Chain
from tdtui.timeline.questions.history import Flip, History
from tdtui.timeline.timeline import Timeline
from tdtui.worlds.world import World

_PART = 4096
NUMBERS = "target", "delta", "old", "new", "alpha", "trace"


class Listing(NamedTuple):
    history: History
    world: World
    settings: Settings
    action: int | None
    """The one action whose updates are wanted; None for all."""

    def action_name(self, action: int) -> str | None:
        return self.world.actions[action] if self.settings.algorithm.control else None

    def parts(self) -> Iterator[tuple[Array, dict[int, Flip]]]:
        """Updates, and the flips among them by place."""
        for start in range(0, self.history.count, _PART):
            rows = self.history.updates(start, start + _PART)
            wanted = np.arange(len(rows))
            if self.action is not None:
                wanted = wanted[rows["action"] == self.action]
            flips = self.history.flips_in(start, start + _PART)
            numbers = start + wanted
            places = np.flatnonzero(np.isin(numbers, list(flips))).tolist()
            if len(wanted):
                yield rows[wanted], {place: flips[int(numbers[place])] for place in places}


def chain_behind(timeline: Timeline, listing: Listing, links: int) -> Chain:
    """From its last update, up to so many links back."""
    chain = Chain(timeline, 0)
    last_part = deque(listing.parts(), maxlen=1) if links else None
    if not last_part:
        return chain
    updates, _ = last_part[0]
    # These pause now and then for the screen's sake, and here are run to their end.
    list(chain.add(listing.history.state, updates[-1]))
    while len(chain.links) <= links and not chain.ending:
        list(chain.follow())
    return chain


def _written(column: Array) -> list[str]:
    """Writing a float takes long, and a settled value comes again and again."""
    kinds, kind_of = np.unique(column, return_inverse=True)
    texts: list[str] = np.array([*map("{:.6g}".format, kinds.tolist())], object)[kind_of].tolist()
    return texts


def _json_rows(listing: Listing, rows: Array, flips: dict[int, Flip]) -> bytes:
    """orjson writes floats ten times as fast as `json` does, and those that are not finite as null."""
    actions = listing.world.actions
    names = [listing.action_name(action) for action in range(len(actions))]
    columns = (rows[name].tolist() for name in ("step", "action", *NUMBERS, "t"))
    updates = [
        {
            "step": step, "action": names[action], "target": target, "delta": delta, "old": old,
            "new": new, "alpha": alpha, "trace": trace, "transition": t + 1, "flip": None,
        }
        for step, action, target, delta, old, new, alpha, trace, t in zip(*columns, strict=True)
    ]  # fmt: skip
    if listing.settings.algorithm.tables:
        for update, table in zip(updates, rows["table"].tolist(), strict=True):
            update["table"] = listing.settings.algorithm.table_names[table]
    if listing.settings.algorithm.dutch:
        for update, delta_V in zip(updates, rows["delta_V"].tolist(), strict=True):
            update["delta_v"] = delta_V
    if listing.settings.algorithm.plans:
        for update, planned in zip(updates, rows["planned"].tolist(), strict=True):
            update["planned"] = bool(planned)
    for place, flip in flips.items():
        updates[place]["flip"] = [actions[action] for action in flip]
    return orjson.dumps(updates)[1:-1]


def _chain_fields(listing: Listing, chain: Chain) -> Document:
    states, links = listing.world.states, []
    for link in chain.links:
        update, read = link.update, link.read
        links.append({
            "step": int(update["step"]),
            "state": states[link.state],
            "action": listing.action_name(int(update["action"])),
            **{name: float(update[name]) for name in NUMBERS},
            "read": read and {
                "state": states[read.entry.state],
                "action": listing.action_name(read.entry.action),
                "value": read.value,
            },
        })  # fmt: skip
    return {"chain": links, "chain_ends_at": chain.ending or None}


def history_json(listing: Listing, chain: Chain) -> Iterator[bytes]:
    """The pieces of one object."""
    world, history, action = listing.world, listing.history, listing.action
    about = {
        "world": world.name,
        "settings": listing.settings.given(),
        "steps": history.scanned,
        "state": world.states[history.state],
        "action": None if action is None else world.actions[action],
    }
    yield orjson.dumps(about | _chain_fields(listing, chain))[:-1] + b',"updates":['
    for number, part in enumerate(listing.parts()):
        yield (b"," if number else b"") + _json_rows(listing, *part)
    yield b"]}\n"


class _KindColumn(NamedTuple):
    """For an algorithm whose updates are of several kinds."""

    field: str
    heading: str
    words: list[str]
    """By the value of that field."""


def _kind_column(algorithm: Algorithm, spell: Callable[[str], str]) -> _KindColumn:
    if algorithm.tables:
        names = [f"  {spell(name):5}" for name in algorithm.table_names]
        return _KindColumn("table", "  table", names)
    if algorithm.plans:
        return _KindColumn("planned", "  kind   ", ["  real   ", "  planned"])
    return _KindColumn("table", "", [""])


def history_text(listing: Listing, spell: Callable[[str], str]) -> Iterator[str]:
    """`spell` makes text fit for the terminal."""
    algorithm, names = listing.settings.algorithm, [*map(spell, listing.world.actions)]
    steps, widest = max(len(str(listing.history.scanned)), 4), max(6, *map(len, names))
    numbers = ["target", "delta", *(["trace"] if algorithm.traced else []), "old", "new"]
    if algorithm.dutch:
        numbers.insert(2, "delta_V")
    kind = _kind_column(algorithm, spell)
    # In prediction, %.0s takes the action and prints nothing.
    action_format = f"  %-{widest}s" if algorithm.control else "%.0s"
    template = f"%{steps}s{action_format}%s{' %12s' * len(numbers)}%s\n"
    headings = (spell({"delta": "δ", "delta_V": "ΔV"}.get(name, name)) for name in numbers)
    yield template % (
        "step",
        "action",
        kind.heading,
        *headings,
        "  greedy now" if algorithm.finds_policy else "",
    )
    for rows, flips in listing.parts():
        greedy = [""] * len(rows)
        for place, flip in flips.items():
            greedy[place] = "  " + " ".join(names[action] for action in flip)
        columns = zip(
            rows["step"].tolist(),
            [names[action] for action in rows["action"].tolist()],
            [kind.words[number] for number in rows[kind.field].tolist()],
            *(_written(rows[name] + 0.0) for name in numbers),
            greedy,
            strict=True,
        )
        yield "".join([template % row for row in columns])
