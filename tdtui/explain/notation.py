"""The lecture's notation: a whole episode at a time, as `C,0,B,0,C,0,D,0,E,1`."""

from tdtui.base.checks import InputError, quoted
from tdtui.base.sheets import is_number
from tdtui.explain.episodes import TERMINAL, Collector, Step
from tdtui.explain.items import MIXED, Item
from tdtui.explain.reading import Reading
from tdtui.learning.loop import NO_ACTION


def _check_parted_alike(items: list[Item], stride: int) -> None:
    """A name may hold a space, unless that could as well part two items."""
    for item in items[::stride]:
        if "," in item.text and is_number(item.text):
            raise InputError(f"{item.place}: {MIXED}")
    words = [word for item in items for word in item.text.split()]
    if (
        len(words) > len(items)
        and len(words) >= stride
        and all(map(is_number, words[stride - 1 :: stride]))
    ):
        odd = next(item for item in items if " " in item.text)
        raise InputError(
            f"{odd.place}: {quoted(odd.text)} may be one item or several, or end an episode; "
            "part all items alike, and give each episode a line"
        )


def _way_on(items: list[Item]) -> str:
    words = [word for item in items for word in item.text.split()]
    if 4 * sum(map(is_number, words)) < len(words):
        return "If this line is no episode, put # before it"
    return "--order names another order"


def read_episode(collector: Collector, items: list[Item], reading: Reading, episode: int) -> None:
    stride, last = len(reading.columns), len(items) - 1
    _check_parted_alike(items, stride)
    states: list[int] = []
    actions: list[int] = []
    rewards: list[float] = []
    for place, item in enumerate(items):
        column = reading.columns[place % stride]
        try:
            if column == "reward":
                rewards.append(collector.reward(item.text))
            elif column == "action":
                actions.append(collector.action(item.text))
            elif place < last:
                states.append(collector.source(item.text))
            else:
                states.append(collector.onward(item.text))
        except InputError as error:
            problem = str(error)
            if column == "reward":
                problem = f"steps are {reading.words}: {error}. {_way_on(items)}"
            raise InputError(f"{item.place}: {problem}") from None
    if not rewards:
        raise InputError(f"{items[-1].place}: an episode needs at least one step: {reading.words}")

    if len(states) == len(rewards):  # It ends on a reward.
        states.append(TERMINAL)
    actions += [NO_ACTION] * (len(states) - len(actions))
    for t, reward in enumerate(rewards):
        item, over = items[t * stride], t + 1 == len(rewards)
        onward, next_action = states[t + 1], actions[t + 1]
        step = Step(
            states[t], actions[t], onward, next_action, over, episode, item.line, item.column
        )
        collector.add(step, reward)
