"""The lecture's notation: an episode a line, as `C,0,B,0,C,0,D,0,E,1`."""

import re
from typing import NamedTuple

from tdtui.base.checks import InputError, as_number, located, quoted
from tdtui.explain.episodes import MAX_ROWS, TERMINAL, Collector
from tdtui.learning.loop import NO_ACTION

_QUOTED = r'"(?P<quoted>[^"]+)"(?=[\s,;]|$)'
_WORDS = re.compile(rf"{_QUOTED}|[^\s,;]+")
_BETWEEN = {
    mark: re.compile(rf"{_QUOTED}|[^\s{mark}](?:[^{mark}]*[^\s{mark}])?") for mark in ",;\t"
}
_GAP = re.compile(r"[,;]\s*[,;](?=\s*[^\s,;])")


class Item(NamedTuple):
    text: str
    column: int


def _items(line: str, pattern: re.Pattern[str]) -> list[Item]:
    return [
        Item(match["quoted"] or match[0], match.start() + 1) for match in pattern.finditer(line)
    ]


def _fits(items: list[Item], stride: int) -> bool:
    rewards = {item.text for item in items[stride - 1 :: stride]}
    return bool(rewards) and all(as_number(text.replace(",", ".")) is not None for text in rewards)


def _split(line: str, strides: tuple[int, ...]) -> tuple[list[Item], int]:
    """The items of a line, and how many make a step. Names may hold spaces where that is clear."""
    if gap := _GAP.search(line):
        raise InputError(f"column {gap.end()}: an item is missing between two separators")
    mark = next((mark for mark in ";,\t" if mark in line.strip().rstrip(",; \t")), None)
    words = _items(line, _WORDS)
    fields = _items(line.rstrip(",; \t"), _BETWEEN[mark]) if mark else words
    mixed = mark == ";" and any("," in field.text for field in fields)
    for stride in strides:
        if mixed:
            # The commas can only be decimal points, in rewards.
            if _fits(fields, stride) and not any("," in field.text for field in fields[::stride]):
                return fields, stride
            continue
        if _fits(words, stride) and len(words) != len(fields):
            odd = next(f for f, w in zip(fields, words, strict=False) if f != w)
            raise InputError(
                f"column {odd.column}: {quoted(odd.text)} may be one item or several, or end an "
                "episode; part all items alike, and give each episode a line"
            )
        if _fits(fields, stride):
            return fields, stride
    if mixed:
        raise InputError(
            f"column {line.index(';') + 1}: this line mixes commas and semicolons, so ; may end an "
            "episode or only a step; use one separator, and give each episode a line"
        )
    return words, strides[0]


def _read_episode(
    collector: Collector, line: str, number_of_line: int, episode: int, control: bool
) -> None:
    # Prediction ignores actions, but may be given them where their names are known.
    items, stride = _split(line, (3,) if control else (2, 3) if collector.actions else (2,))
    shape = "state, action, reward" if stride == 3 else "state, reward"
    values: list[float] = []
    for place, item in enumerate(items):
        try:
            if place % stride == stride - 1:
                with located(f"steps are {shape}"):
                    values.append(collector.reward(item.text))
            elif place % stride:
                values.append(collector.action(item.text))
            else:
                values.append(
                    (collector.source if place < len(items) - 1 else collector.onward)(item.text)
                )
        except InputError as error:
            raise InputError(f"column {item.column}: {error}") from None
    if len(items) < stride:
        raise InputError(f"column {items[-1].column}: an episode needs at least one step: {shape}")
    values += [TERMINAL, NO_ACTION][len(items) % stride :]
    for start in range(0, len(items) - stride + 1, stride):
        state, onward, reward = (
            int(values[start]),
            int(values[start + stride]),
            values[start + stride - 1],
        )
        action, ahead = (
            int(values[at]) if stride == 3 else NO_ACTION for at in (start + 1, start + 4)
        )
        last = start + 2 * stride > len(items)
        collector.add(
            state,
            action,
            reward,
            onward,
            ahead,
            last,
            (episode, number_of_line, items[start].column),
        )


def read_notation(text: str, collector: Collector, control: bool) -> None:
    separators = max(map(text.count, ",;\t")) or text.count(" ")
    if max(separators // (3 if collector.actions else 2), text.count("\n") // 2) > MAX_ROWS:
        raise InputError(f"there are more transitions than the limit of {MAX_ROWS:,}")
    episode = 0
    for number_of_line, line in enumerate(text.split("\n"), 1):
        # A spreadsheet wraps a line that it took for one cell in quotes.
        line = re.sub(r'^(\s*)"([^"]*[,; ][^"]*)"[\s,;]*$', r"\1 \2", line) if '"' in line else line
        if line.strip(",; \t\u00a0") and not re.match(r"\s*#(\s|$)", line) and _WORDS.search(line):
            episode += 1
            try:
                _read_episode(collector, line, number_of_line, episode, control)
            except InputError as error:
                raise InputError(f"line {number_of_line}, {error}") from None
