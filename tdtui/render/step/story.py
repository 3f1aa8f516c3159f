"""What happened in a transition, in words."""

from tdtui.learning.records import StepRecord
from tdtui.render.canvas import Line
from tdtui.render.numbers import paid
from tdtui.render.palette import Palette
from tdtui.worlds.chain import DIRECTIONS


def _why(record: StepRecord) -> str:
    if record.explored:
        return "explored"
    if not record.settings.algorithm.control:
        return "random" if record.settings.policy == "random" else "by policy"
    best = record.before[record.state] == record.before[record.state].max()
    return f"greedy, {best.sum()} tied" if best[record.action] and best.sum() > 1 else "greedy"


def _events(record: StepRecord) -> list[str]:
    world, place = record.world, record.place
    if not world.has_actions:
        return [f"Driven {DIRECTIONS[place[2]]}"] if record.driven else []
    action = world.actions[record.action]
    events = [f"Driven {action}" if record.driven else f"Chose {action} ({_why(record)})"]
    if (heading := world.outcomes.heading[place]) != record.action:
        events.append(f"slipped {world.actions[heading]}")
    if lift := int(world.outcomes.lift[place]):
        events.append(f"wind {'lifted it' if lift > 0 else 'pushed it down'} {abs(lift)}")
    if world.outcomes.fell[place]:
        events.append("fell off the cliff")
    elif world.layout.kinds[record.state] == "teleport":
        events.append("was teleported")
    elif record.next_state == record.state and not record.terminated:
        events.append("stayed put")
    return events


def transition_line(record: StepRecord, palette: Palette) -> Line:
    states = record.world.states
    line = [
        (f"{states[record.state]} → {states[record.next_state]}", palette.text.strong),
        (f", reward {paid(record.reward)}.", palette.text),
    ]
    if events := _events(record):
        line.append((f" {', '.join(events)}.", palette.bad if record.explored else palette.text))
    if record.terminated:
        line.append((" The episode is over.", palette.good))
    elif record.over:
        line.append((" Cut off here, not ended: the target bootstraps.", palette.bad))
    return line
