"""What happened in a transition, in words."""

from tdtui.learning.records import StepRecord, Transition
from tdtui.render.canvas import Line
from tdtui.render.numbers import paid
from tdtui.render.palette import Palette
from tdtui.worlds.chain import DIRECTIONS


def _why(record: StepRecord, taken: Transition) -> str:
    if taken.explored:
        return "explored"
    if not record.settings.algorithm.control:
        return "random" if record.settings.policy == "random" else "by policy"
    best = record.before[taken.state] == record.before[taken.state].max()
    return f"greedy, {best.sum()} tied" if best[taken.action] and best.sum() > 1 else "greedy"


def _events(record: StepRecord, taken: Transition) -> list[str]:
    world, place = record.world, taken.place
    if not world.has_actions:
        return [f"Driven {DIRECTIONS[taken.outcome]}"] if taken.driven else []
    action = world.actions[taken.action]
    events = [f"Driven {action}" if taken.driven else f"Chose {action} ({_why(record, taken)})"]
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


def transition_line(record: StepRecord, palette: Palette) -> Line:
    states, taken = record.world.states, record.transition
    if taken is None:
        return [("The agent does not move in this step.", palette.text)]
    line = [
        (f"{states[taken.state]} → {states[taken.next_state]}", palette.text.strong),
        (f", reward {paid(taken.reward)}.", palette.text),
    ]
    if events := _events(record, taken):
        line.append((f" {', '.join(events)}.", palette.bad if taken.explored else palette.text))
    if taken.terminated:
        line.append((" The episode is over.", palette.good))
    elif taken.over:
        line.append((" Cut off here, not ended: the target bootstraps.", palette.bad))
    return line
