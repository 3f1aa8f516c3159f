"""Deciding what each item of experience is, where no header says so.

The lecture's order comes first: state, action, reward, next state. Another is taken only if that
cannot fit. Where the items themselves speak against the choice, the person is asked.
"""

import re
from collections.abc import Iterator
from itertools import cycle, pairwise, permutations
from typing import NamedTuple

from tdtui.base.checks import InputError, quoted
from tdtui.base.headers import column_of, in_words
from tdtui.base.sheets import counts_from, flag, is_blank, is_number
from tdtui.explain.episodes import Collector
from tdtui.explain.items import Item, Record

SHORT_NAMES = {
    "s": "state", "a": "action", "r": "reward", "s2": "next_state", "a2": "next_action",
    "done": "terminated", "truncated": "truncated", "episode": "episode", "step": "step", "_": None,
}  # fmt: skip
_LECTURE_ORDERS = (
    *("s,r", "s,a,r", "s,r,s2", "s,a,r,s2", "s,r,s2,done", "s,a,r,s2,done", "s,a,r,s2,a2"),
    *("s,a,r,s2,a2,done", "s,a,r,s2,done,truncated"),
)
_REWARD_LAST = ("s,s2,r", "s,a,s2,r", "s,s2,r,done", "s,a,s2,r,done")
_FLAG_WORDS = ("true", "false")
_SURE_JOINS = 4
"""So many different states that link one row to the next are no coincidence."""


class Reading(NamedTuple):
    columns: tuple[str | None, ...]
    """None for one that is passed over."""
    repeats: bool = False
    """Whether a record is a whole episode, which goes through the columns again and again."""

    @property
    def order(self) -> str:
        short = {column: name for name, column in SHORT_NAMES.items()}
        return ",".join(short[column] for column in self.columns)

    @property
    def words(self) -> str:
        return ", ".join(in_words(column) for column in self.columns if column)

    def at(self, column: str) -> int | None:
        return self.columns.index(column) if column in self.columns else None


class _Ends(NamedTuple):
    """The places in a row of its two states."""

    state: int
    next_state: int


def parse_order(text: str) -> Reading:
    columns = []
    for word in re.findall(r"[^\s,;()]+", text):
        column = None if word in ("_", "-") else column_of(word)
        if word not in ("_", "-") and column not in [*filter(None, SHORT_NAMES.values())]:
            raise InputError(f"unknown column {quoted(word)}; choose from {', '.join(SHORT_NAMES)}")
        if column and column in columns:
            raise InputError(f"{quoted(word)} is there twice; the next state is s2")
        columns.append(column)
    if not {"state", "reward"} <= {*columns}:
        raise InputError("it needs at least s and r, as in s,a,s2,r")
    return Reading(tuple(columns))


_EPISODES_WITHOUT_ACTIONS = Reading(("state", "reward"), repeats=True)
_EPISODES_WITH_ACTIONS = Reading(("state", "action", "reward"), repeats=True)
_EPISODES = [_EPISODES_WITHOUT_ACTIONS, _EPISODES_WITH_ACTIONS]


def _is_flag(text: str) -> bool:
    try:
        flag(text)
    except InputError:
        return False
    return True


def _order_needed(readings: list[Reading], why: str) -> InputError:
    options = " or ".join(
        f"--order {each.order} ({'episodes' if each.repeats else 'rows'} of {each.words})"
        for each in readings[:3]
    )
    return InputError(f"{why}; if no item is mistyped, say which is which with {options}")


class ReadingChooser:
    """Looks at the first records. `needs_next_action` says that the algorithm's targets have an A′.

    A *join* is a state that one row ends in and the next row starts from. The more joins a reading
    gives, the likelier it is.
    """

    def __init__(self, sample: list[Record], collector: Collector, needs_next_action: bool) -> None:
        self.sample, self._collector, self._needs_next_action = sample, collector, needs_next_action
        self._rows = [[item.text for item in record.items] for record in sample]
        widths = {*map(len, self._rows)}
        self._width = widths.pop() if len(widths) == 1 else 0
        """The items in each record; 0 if that varies."""
        # True or False may be a state's name too, but then not in the last places alone.
        flags = ([text.lower() in _FLAG_WORDS for text in row[:12]] for row in self._rows)
        self._has_flags = self._width > 3 and all(row[-1] and not any(row[:-2]) for row in flags)
        self._is_grouped = any(a.part == b.part != 0 for a, b in pairwise(sample))
        self._is_bare = not self._is_grouped and not any(record.bracketed for record in sample)
        """Whether they are plain lines, with no brackets or headings, as the lecture's are."""

    def _suits(self, item: Item, column: str | None) -> bool:
        if (
            item.label
            and column
            and item.label.removeprefix("next_") != column.removeprefix("next_")
        ):
            return False
        if column in ("state", "next_state"):
            return self._collector.could_be_state(item.text) or item.text == "None"
        if column in ("action", "next_action"):
            return self._collector.could_be_action(item.text) or (
                column == "next_action" and is_blank(item.text)
            )
        if column in ("terminated", "truncated"):
            return _is_flag(item.text)
        return column != "reward" or is_number(item.text)

    def _misfit(self, reading: Reading) -> tuple[int, int] | None:
        """The first record and item that go against it."""
        for number, record in enumerate(self.sample):
            items = record.items
            for place, (item, column) in enumerate(zip(items[:3000], cycle(reading.columns))):
                if not self._suits(item, column):
                    return number, place
            if len(items) < len(reading.columns):
                return number, len(items)
        return None

    def _column(self, reading: Reading, column: str) -> list[str]:
        at, stride = reading.at(column), len(reading.columns)
        return [] if at is None else [text for row in self._rows for text in row[at::stride]]

    def _ends(self, reading: Reading) -> _Ends | None:
        """None if a row has no next state. A line of one step is like a row."""
        stride, first = len(reading.columns), reading.at("state") or 0
        if reading.repeats:
            return _Ends(0, stride) if stride < self._width < 2 * stride else None
        at = reading.at("next_state")
        return None if at is None else _Ends(first, at)

    def _joined(self, ends: _Ends | None) -> list[tuple[list[str], list[str]]]:
        """The pairs of rows in which the second goes on from the first."""
        if ends is None:
            return []
        return [(a, b) for a, b in pairwise(self._rows) if a[ends.next_state] == b[ends.state]]

    def _joins(self, ends: _Ends | None) -> int:
        """Each state counts once, since columns of zeros match by chance."""
        if ends is None:
            return 0
        return len({row[ends.next_state] for row, _ in self._joined(ends)})

    def _rows_in(self, orders: tuple[str, ...]) -> list[Reading]:
        readings = [*map(parse_order, orders)]
        return [each for each in readings if len(each.columns) == self._width]

    def _candidates(self) -> Iterator[Reading]:
        """The likeliest first."""
        rows = self._rows_in(_LECTURE_ORDERS)
        rows.sort(key=lambda each: (each.at("next_action") is None) == self._needs_next_action)
        if self._has_flags:
            rows += self._rows_in(_REWARD_LAST)
            yield from (each for each in rows if each.columns[-1] in ("terminated", "truncated"))
            return
        steps = [each for each in rows if each.at("next_state") is None and self._is_grouped]
        rows = [each for each in rows if each.at("next_state") is not None]
        # Lines of state, action, reward, state lack an A′, and only the next line can supply it.
        is_short = self._width == 4 and (self._needs_next_action or not self._collector.control)
        if not self._is_bare:
            yield from (*steps, *rows, *_EPISODES)
        elif is_short:
            yield from (_EPISODES_WITHOUT_ACTIONS, *rows, _EPISODES_WITH_ACTIONS)
        else:
            yield from (*_EPISODES, *rows)
        yield from self._rows_in(_REWARD_LAST)

    def _numbered(self) -> list[Reading]:
        """The readings in which the first column only numbers the rows."""
        first = [row[0] for row in self._rows]
        if len(first) < 2 or not (counts_from(0, first) or counts_from(1, first)):
            return []
        return self._rows_in(
            tuple(f"_,{order}" for order in (*_LECTURE_ORDERS, *_REWARD_LAST) if "s2" in order)
        )

    def _has_odd_states(self, reading: Reading) -> bool:
        """Whether next states such as −1 or 0.5 follow states that are nothing of the kind."""
        if (ends := self._ends(reading)) is None:
            return False
        first, second = (
            any(
                is_number(row[at]) and not re.fullmatch(r"\d+(\.0*)?", row[at])
                for row in self._rows
            )
            for at in ends
        )
        return second and not first

    def _has_states_for_actions(self, reading: Reading) -> bool:
        """As when A,B,1 is taken for a state, an action and a reward."""
        actions = {name for name in self._column(reading, "action") if not is_number(name)}
        states = {*self._column(reading, "state"), *self._column(reading, "next_state")}
        if self._collector.knows_actions or not actions:
            return False
        looks = {re.sub(r"^[A-Z]$", "A", re.sub(r"\d+", "0", name)) for name in actions | states}
        return bool(actions & states) or (len(looks) == 1 and not self._collector.control)

    def _is_far_fetched(self, reading: Reading) -> bool:
        """Between named states, a number is a reward, unless something says that it is an action."""
        has_names = not all(map(is_number, self._column(reading, "state")))
        in_numbers = any(map(is_number, self._column(reading, "action")))
        is_usual = self._collector.control and reading.order.startswith("s,a,r")
        is_told = is_usual or self._collector.knows_actions or self._has_flags
        return has_names and in_numbers and self._is_bare and not is_told

    def _against(self, reading: Reading) -> int:
        """How many joins go against a fifth column's being A′, or its being done."""
        joined = self._joined(_Ends(0, 3))
        if reading.at("terminated") is None:
            return sum(row[4] != following[1] for row, following in joined)
        return sum(flag(row[4]) for row, _ in joined)

    def _has_a_rival(self, first: Reading, rival: Reading) -> bool:
        own, other = self._ends(first), self._ends(rival)
        if (self._is_bare and own is None) or self._is_far_fetched(rival):
            return False
        if own == other == _Ends(0, 3) and self._width == 5:
            differ = (first.at("terminated") is None) != (rival.at("terminated") is None)
            has_ones = any(row[4] != "0" for row in self._rows)
            matters = not self._is_bare if self._needs_next_action else has_ones
            return differ and matters and self._against(first) > 0 and not self._against(rival)
        more_joins = self._joins(other) - self._joins(own)
        is_odd = self._has_odd_states(first) and not self._has_odd_states(rival)
        if self._is_bare:  # The lecture's notation is promised, so it takes more to doubt it.
            return more_joins + is_odd >= (2 if self._collector.control else _SURE_JOINS)
        joins_all = len(self._joined(other)) == len(self._rows) - 1 and not self._joins(own)
        return more_joins >= 2 or (more_joins == 1 and joins_all) or (is_odd and more_joins >= 0)

    def _is_promised(self, first: Reading) -> bool:
        """In prediction, a row of numbers may or may not have an action in it."""
        in_numbers = all(map(is_number, self._column(first, "state")))
        is_plain = self._is_bare and first == _EPISODES_WITHOUT_ACTIONS
        return (
            self._collector.control or self._collector.knows_actions or is_plain or not in_numbers
        )

    def _check_joins(self, reading: Reading) -> None:
        """Two columns that link row after row are a state and its next state, wherever they are."""
        if not 3 <= self._width <= 12 or not is_number(self._rows[0][0]):
            return
        enough = max(_SURE_JOINS, 2 * self._joins(self._ends(reading)))
        for first, second in permutations(range(self._width), 2):
            ends = _Ends(first, second)
            is_chain = len(self._joined(ends)) >= 0.7 * (len(self._rows) - 1)
            if is_chain and self._joins(ends) >= enough:
                raise InputError(
                    f"column {second + 1} of each row is column {first + 1} of the next, as a next "
                    "state would be; name each column with --order, such as s,a,s2,r, and _ for any other"
                )

    def _check_steps(self, reading: Reading) -> None:
        is_a_step = self._width == len(reading.columns) and len(self.sample) > 1
        is_alone = not self._is_bare and not any(record.part for record in self.sample)
        if reading.repeats and is_a_step and is_alone:
            raise InputError(
                f"each line may be an episode or only a step; add --order {reading.order} for steps, "
                "with a blank line after each episode, or take the brackets off"
            )

    def _best_joined(self, fitting: list[Reading], why: str) -> Reading:
        best = max(fitting, key=lambda each: self._joins(self._ends(each)))
        others = [self._ends(each) for each in fitting if self._ends(each) != self._ends(best)]
        if self._joins(self._ends(best)) <= max(map(self._joins, others), default=-1):
            raise _order_needed(fitting, why)
        return best

    def _settled(self, fitting: list[Reading]) -> Reading:
        """`fitting` has the likeliest first."""
        first = fitting[0]
        rivals = [each for each in fitting if each.order != first.order]
        if self._has_states_for_actions(first):
            why = "what would be the actions look like states"
            others = [each for each in rivals if each.at("action") is None]
            if others:
                first = self._best_joined([first, *others], why)
            if first not in others:
                raise _order_needed([first], why)
        elif not self._is_promised(first):
            first = self._best_joined(
                [first, *rivals], "these numbers can be read in more than one way"
            )
        if self._is_far_fetched(first):
            raise _order_needed([first], "a number stands where an action would")
        for rival in rivals:
            if rival != first and self._has_a_rival(first, rival):
                raise _order_needed([first, rival], "these rows can be read in more than one way")
        self._check_steps(first)
        self._check_joins(first)
        return first

    def choose(self) -> Reading:
        """If none fits, the one that gets furthest, whose error then names the place."""
        candidates = [*dict.fromkeys(self._candidates()), *self._numbered()] or _EPISODES
        if self._collector.control:
            with_actions = [each for each in candidates if each.at("action") is not None]
            candidates = with_actions or [_EPISODES_WITH_ACTIONS]
        misfits = {each: self._misfit(each) for each in candidates}
        if fitting := [each for each, misfit in misfits.items() if misfit is None]:
            return self._settled(fitting)
        longest = max(map(len, self._rows))
        long_enough = [each for each in candidates if len(each.columns) <= longest]
        return max(long_enough or candidates, key=lambda each: misfits[each] or (0, 0))

    def as_ordered(self, reading: Reading) -> Reading:
        """With `--order s,a,r`, a longer line is a whole episode."""
        is_longer = any(len(row) > len(reading.columns) for row in self._rows)
        whole = reading._replace(repeats=True)
        return whole if is_longer and whole in _EPISODES else reading
