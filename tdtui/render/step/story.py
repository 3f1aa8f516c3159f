"""What happened in a transition, in words."""

from tdtui.learning.records import StepRecord, Transition
from tdtui.render.drawing.canvas import Line
from tdtui.render.drawing.names import action_name, state_name
from tdtui.render.drawing.numbers import paid
from tdtui.render.drawing.palette import Palette
from tdtui.worlds.ways import way_taken


def _why(record: StepRecord, taken: Transition) -> str:
    """The screen shows the table after the update, where the action may no longer be the best."""
    if taken.explored:
        return "explored"
    if not record.settings.algorithm.control:
        return "random" if record.settings.policy == "random" else "by policy"
    before, after = (table[taken.state] for table in (record.before, record.after))
    best = before == before.max()
    if not best[taken.action]:
        return "greedy when chosen"
    if best.sum() > 1:
        return f"one of {best.sum()} best"
    return "greedy" if after[taken.action] == after.max() else "was greedy"


def _events(record: StepRecord, taken: Transition) -> list[str]:
    world, place = record.world, taken.place
    if not world.has_actions:
        return [f"driven {way_taken(world, 0, taken.outcome)}"] if taken.driven else []
    action = action_name(world, taken.action)
    events = [f"driven {action}" if taken.driven else f"chose {action} ({_why(record, taken)})"]
    if (heading := world.outcomes.heading[place]) != taken.action:
        events.append(f"slipped {world.actions[heading]}")
    if lift := int(world.outcomes.lift[place]):
        events.append(f"wind {'lifted it' if lift > 0 else 'pushed it down'} {abs(lift)}")
    if world.outcomes.fell[place]:
        events.append("fell off the cliff")
    elif world.layout.kinds[taken.state] == "teleport":
        events.append("was teleported")
    elif taken.next_state == taken.state and not taken.terminated:
        events.append("stayed put")
    return events


def transition_line(record: StepRecord, palette: Palette, brief: bool = False) -> Line:
    world, taken = record.world, record.transition
    if taken is None:
        return [("The agent has not moved", palette.text)]
    # The colour of S belongs to the state that is updated, which may be an earlier one.
    shown = record.shown_update
    late = shown is not None and shown.entry.state != taken.state
    line = [
        (f"○ {state_name(world, taken.state)}", (palette.text if late else palette.state).strong),
        (" → ", palette.text),
        (f"● {state_name(world, taken.next_state)}", palette.next_state.strong),
        ("  reward ", palette.dim),
        (paid(taken.reward), palette.reward.strong),
    ]
    if events := _events(record, taken):
        line.append((f"  {', '.join(events)}", palette.text))
    if taken.terminated:
        line.append(("  ended" if brief else "  episode over", palette.good))
    elif taken.over:
        line.append(("  cut off, not ended", palette.bad))
    return line
