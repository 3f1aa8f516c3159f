"""What sets one setup, or one branch, apart from another, in words."""

from tdtui.learning.settings import SETTINGS, Settings
from tdtui.timeline.branches import Branch
from tdtui.timeline.script import Script, Setup
from tdtui.timeline.what_if import MOVE
from tdtui.worlds.ways import way_taken
from tdtui.worlds.world import World


def _differing(old: Settings, new: Settings) -> list[str]:
    return [key for key in SETTINGS if new.applies(key) and old.value(key) != new.value(key)]


def _between_learners(old: Settings, new: Settings) -> list[str]:
    return [
        f"{old.algorithm.title} → {new.algorithm.title}"
        if key == "algo"
        else f"{SETTINGS[key].symbol} {old.text(key)} → {new.text(key)}"
        for key in _differing(old, new)
    ]


def _rival(first: Settings, second: Settings) -> str:
    if second.algo != first.algo:
        return second.algorithm.title
    return ", ".join(f"{SETTINGS[k].symbol} {second.text(k)}" for k in _differing(first, second))


def _edits(old: World, new: World) -> list[str]:
    was, now = old.layout, new.layout
    cells = [
        f"{name} {was.kinds[state]} → {kind}" if kind != was.kinds[state] else f"reward at {name}"
        for state, (name, kind) in enumerate(zip(new.states, now.kinds, strict=False))
        if kind != was.kinds[state] or now.payments.get(state) != was.payments.get(state)
    ]
    if len(cells) > 2:
        cells = [f"{len(cells)} cells edited"]
    if was.wind != now.wind:
        cells.append("wind edited")
    if not cells and old.spec != new.spec:
        return ["map changed"]
    return cells


def differences(earlier: Setup, later: Setup) -> list[str]:
    old, new = earlier.world, later.world
    if (old.name, old.states) != (new.name, new.states):
        return [f"{old.name} → {new.name}"]
    found = [] if old is new else _edits(old, new)
    each = [
        _between_learners(*pair) for pair in zip(earlier.learners, later.learners, strict=False)
    ]
    for ordinal, own in zip(("first", "second"), each, strict=False):
        for change in own:
            is_shared = all(change in other for other in each)
            found.append(change if is_shared else f"{ordinal}: {change}")
    first, last = later.learners[0], later.learners[-1]
    if len(later.learners) > len(earlier.learners):
        found.append(f"compared with {_rival(first, last)}")
    elif len(later.learners) < len(earlier.learners):
        found.append(f"{first.algorithm.title} alone")
    return list(dict.fromkeys(found))


def _driven(parent: Script, script: Script, step: int) -> list[str]:
    move, world = script.moves.get(step), script.setup_at(step).world
    if move is None or move == parent.moves.get(step):
        return []
    return [f"driven {way_taken(world, move.action, move.outcome or 0)}"]


def what_sets_apart(branch: Branch) -> str:
    """From its parent. The first branch has none."""
    parent, script, step = branch.parent, branch.script, branch.parted_at
    if branch.title or parent is None or branch.parted_from is None:
        return branch.title or "the first run"
    if (what_if := branch.supposed) is not None:
        if what_if.key == MOVE:
            return f"what if {what_if.value} at step {what_if.since + 1:,}"
        since = f" after step {what_if.since:,}" if what_if.since else ""
        return f"what if {SETTINGS[what_if.key].symbol} {what_if.value}{since}"
    later = script.setup_at(0 if branch.origin == "start" else step)
    found = differences(branch.parted_from, later)
    if branch.origin == "fork":
        found += _driven(parent.script, script, step)
        return f"step {step:,}: {', '.join(found) or 'another future'}"
    return ", ".join(found) or "reset"
