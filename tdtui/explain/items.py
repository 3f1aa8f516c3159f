"""Cutting experience into items, whatever punctuation a course puts between them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain, cycle
from typing import NamedTuple

from tdtui.base.checks import InputError, as_number, located, quoted
from tdtui.base.headers import column_of
from tdtui.base.names import MAX_NAME
from tdtui.base.sheets import is_number
from tdtui.explain.markup import ARROW, plain_line, without_repeats
from tdtui.explain.names import TERMINAL_WORDS

MAX_GROUPS = 250_000
"""Pairs of brackets. They are read far more slowly than CSV."""
_CLOSER_OF = dict(zip("([{⟨〈", ")]}⟩〉", strict=True))
_OPEN, _CLOSE = r"(\[{⟨〈", r")\]}⟩〉"
_LABEL = (
    r"""["']?(?P<label>(?:next |new )?[a-z][\w'′+{}]{0,20}?)"?\s{0,9}[:=]\s*"""  # reward: 1
    r"|(?P<title>(?:next |new )?(?:state|action)|reward|done)\s+"  # Reward 1
)


def _tokens(labelled: bool, in_brackets: bool) -> re.Pattern[str]:
    letter = rf"(?!{ARROW})[^\s,;{_CLOSE if in_brackets else ''}]"
    # Brackets that hold one word, as in [bold], are part of a name, and so are those of f(1,2).
    wrapped = rf"[{_OPEN}](?:(?!{ARROW})[^\s,;{_OPEN}{_CLOSE}{'=' if labelled else ''}]){{0,200}}[{_CLOSE}]"
    arguments = r"(?<=[^\W\d])\([^()]{0,200}\)"
    in_quotes = """(?<=")[^"]{1,200}(?=")|(?<=')[^']{1,200}(?=')|(?<=[‘“])[^’”]{1,200}"""
    kinds = (
        r"(?P<mark>[,;\t])",
        *([_LABEL] if labelled else []),
        rf"""["'‘“](?P<quoted>{in_quotes})["'’”](?=[\s,;:{_CLOSE}]|$)""",
        rf"(?P<arrow>{ARROW})",
        rf"(?P<word>(?:{wrapped}|(?![{_OPEN}]){letter})(?:{wrapped}|{arguments}|{letter})*+)",
        rf"(?P<open>[{_OPEN}])",
        rf"(?P<close>[{_CLOSE}])",
    )
    return re.compile("|".join(kinds), re.IGNORECASE)


_WORD = re.compile(r"[\w.+/-]++")
_PLAIN = re.compile(rf"(?P<bracket>\()?{_WORD.pattern}(?:, ?{_WORD.pattern})++(?(bracket)\))")
"""Words between commas. Most long files are like this all through, and are cut quickly."""
_HAS_LABELS = re.compile(
    r"""^[^#\n]*?(\br(_?\{?\d+\}?|eward)?["']? *[:=]"""  # r=0, r_1=0 or "reward": 0
    r"|(\baction\s|[>→]).{1,99}\sreward\s)",  # Action 1 Reward 0
    re.IGNORECASE | re.MULTILINE,
)
_HAS_TIMES = re.compile(r"\b[sar]_?\{?[01]\}?\s*=", re.IGNORECASE)
"""Beside s0= or s1=, the label s2 is a time, and not the next state."""
_EPISODE = re.compile(
    r"[\s#*•(-]*+(?:episode|ep\.?|trial|trajectory|rollout|game) *#?(\d+) *"
    r"(?:[:.)*-]++(?!\d)|=|$|(?=[(\[])|,(?= *(?:step|state|[st]) *\d* *[:=]))",  # Episode 1:
    re.IGNORECASE,
)
_PREFIX = re.compile(
    r"\s*+(?:(?:step|t|time|sample|transition) *[=#]? *\d+ *[:.)]\s"  # Step 3:
    rf"|(?:[-*•]|\d+[.):]) +(?=[^\W\d_].*[,;→>]|[{_OPEN}])"  # An item of a list
    rf"""|\{{?"?\w+"? *[=:] *(?=\(?\[)|\w+ *= +(?=[{_OPEN}]))""",  # data = [
    re.IGNORECASE,
)
MIXED = (
    "this line mixes commas and semicolons, so ; may end an episode or only a step; "
    "use one separator, and give each episode a line"
)


class Item(NamedTuple):
    text: str
    line: int
    column: int
    label: str | None = None
    """The column that `reward: 1` names; empty for a label that means nothing here."""

    @property
    def place(self) -> str:
        return f"line {self.line}, column {self.column}"


class Record(NamedTuple):
    """A line, or what one pair of brackets holds: an episode, or one transition."""

    items: list[Item]
    bracketed: bool
    part: int
    """Records that share a list or a heading such as `Episode 2` share this; 0 for none."""


@dataclass
class _Group:
    """A line or a pair of brackets."""

    start: Item
    children: list[Item | _Group] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)
    """What comes before each child: a separator, or nothing but spaces."""
    mark: str = ""
    name: str = ""
    """All of its text, in case it is a state such as (1,2)."""

    def add(self, child: Item | _Group) -> None:
        self.marks.append(self.mark if self.children else "")
        self.children.append(child)
        self.mark = ""


def _joined(group: _Group) -> list[Item | _Group]:
    """Where there are commas, a space is part of a name. Among semicolons, a comma may be a point."""
    children, marks = group.children, group.marks
    glue = {"": " "} if {",", ";", "\t"}.intersection(marks) else {}
    if "," in marks and ";" in marks:
        glue[","] = ","
    if not any(mark in glue for mark in marks[1:]):
        return children
    joined = children[:1]
    for mark, child in zip(marks[1:], children[1:], strict=True):
        last = joined[-1]
        if (
            isinstance(last, Item)
            and isinstance(child, Item)
            and child.label is None
            and mark in glue
        ):
            if len(last.text) > 10 * MAX_NAME:
                raise InputError(f"{last.place}: this is too long for a name; part all items alike")
            joined[-1] = last._replace(text=last.text + glue[mark] + child.text)
        else:
            joined.append(child)
    texts = [item.text for item in joined if isinstance(item, Item)]
    if "," not in glue or all(is_number(text) for text in texts if "," in text):
        return joined
    # After a first state by itself, as in `u; go, 2, u; go, 2, end`, a semicolon ends a step.
    if marks[1] != ";":
        child = children[marks.index(";")]
        raise InputError(f"{(child if isinstance(child, Item) else child.start).place}: {MIXED}")
    return children


def _unwrapped(item: Item) -> Item:
    """`(0)` is a number and `(end)` the end, but `[bold]` is a name."""
    inside = item.text[1:-1]
    is_plain = as_number(inside) is not None or inside.lower() in TERMINAL_WORDS
    return item._replace(text=inside) if item.text[0] in "([" and is_plain else item


def _rewards_first(items: list[Item], marks: list[str]) -> list[Item] | None:
    """In `A → B (1) → C (2)` each reward stands after the state that it leads to. None if not."""
    if len(items) < 3 or len(marks) != len(items):
        return None
    states, rewards = [items[0], *items[1::2]], items[2::2]
    if len({is_number(item.text) for item in states[:2]}) > 1 or not is_number(rewards[0].text):
        return None
    if [bool(re.fullmatch(ARROW, mark)) for mark in marks[1:]] != [True, False] * len(rewards):
        return None
    steps = zip(rewards, states[1:], strict=True)
    ordered = [states[0], *chain.from_iterable(steps)]
    return [item._replace(label=label) for item, label in zip(ordered, cycle(("state", "reward")))]


def _as_item(group: _Group) -> Item:
    """A tuple is a state's name, and `(reward: 1)` only an aside."""
    first, *others = group.children or [group.start]
    if isinstance(first, Item) and first.label == "reward" and not others:
        return first
    return group.start._replace(text=group.name)


def _flat(children: list[Item | _Group]) -> Iterator[Item]:
    for child in children:
        if isinstance(child, Item):
            yield child
        else:
            yield from _flat(_joined(child))


class _Cutter:
    def __init__(self, text: str, actions: Collection[str]) -> None:
        self._actions = actions
        sample = text[:20_000]
        self._labelled = bool(_HAS_LABELS.search(sample))
        self._has_times = bool(_HAS_TIMES.search(sample))
        self._patterns = {inside: _tokens(self._labelled, inside) for inside in (False, True)}
        """By whether a bracket is open."""
        self._open: list[_Group] = []
        self._parts = self._part = 0
        self._episode = ""

    def _new_part(self) -> int:
        self._parts += 1
        return self._parts

    def _records(self, group: _Group, bracketed: bool, part: int) -> Iterator[Record]:
        children = _joined(group)
        items = [child for child in children if isinstance(child, Item)]
        groups = [child for child in children if isinstance(child, _Group)]
        is_numbered = len(children) == 2 and groups == children[1:] and items[0].text.isdigit()
        if groups and (not items or is_numbered):
            part = self._new_part() if bracketed or len(groups) > 1 else part
            for each in groups:
                yield from self._records(each, True, part)
        elif groups and not any(
            is_number(i.text) or i.label for i in [*items, *map(_as_item, groups)]
        ):
            yield Record([*_flat(children)], False, part)  # Such as (A,0), (B,1), end
        elif items:
            named = [c if isinstance(c, Item) else _as_item(c) for c in children]
            reordered = _rewards_first(named, group.marks)
            yield Record(reordered or named, bracketed or bool(reordered), part)

    def _label(self, text: str) -> str:
        return column_of(re.sub(r"[\d_{}]+$", "", text) if self._has_times else text) or ""

    def _close(self, closer: Item, line: str) -> None:
        group = self._open.pop()
        if _CLOSER_OF[group.start.text] != closer.text:
            raise InputError(
                f"{closer.place}: this {closer.text} does not close {group.start.text}"
            )
        group.name = line[group.start.column - 1 : closer.column]
        if group.start.line != closer.line:
            group.name = group.start.text + "…" + closer.text

    def _is_an_action(self, arrow: str, mark: str, following: str) -> bool:
        """It is, if --actions says so, or if it stands between two separators."""
        ends_there = re.match(rf"\s*([,;{_CLOSE}]|$)|\t", following)
        return arrow in self._actions or (mark in (",", ";", "\t") and bool(ends_there))

    def _cut(self, line: str, number: int, at: int) -> None:
        label = None
        gap = 0  # The column of a separator that directly follows another, if one has.
        while token := self._patterns[len(self._open) > 1].search(line, at):
            kind, group, at = token.lastgroup or "", self._open[-1], token.end()
            item = Item(token[kind], number, token.start() + 1, label)
            if kind == "arrow" and self._is_an_action(item.text, group.mark, line[at : at + 9]):
                kind = "word"
            if kind in ("label", "title"):
                label = self._label(item.text)
            elif kind in ("mark", "arrow"):
                if not gap and group.mark in (",", ";") and item.text in ",;":
                    gap = item.column
                if group.mark in ("", "\n", "\t"):
                    group.mark = item.text
            elif kind == "close":
                self._close(item, line)
                gap = 0
            elif gap and group.children:
                raise InputError(
                    f"line {number}, column {gap}: an item is missing between two separators"
                )
            elif kind == "open":
                inner = _Group(item)
                group.add(inner)
                self._open.append(inner)
                label, gap = None, 0
                if len(self._open) > 20:
                    raise InputError(f"{item.place}: these brackets are nested too deeply")
            else:
                group.add(_unwrapped(item) if kind == "word" else item)
                label, gap = None, 0
        self._open[-1].mark = self._open[-1].mark or "\n"

    def read(self, line: str, number: int) -> Iterator[Record]:
        at, times = 0, 1
        if not self._open:
            if heading := _EPISODE.match(line):
                at = heading.end()
                if heading[1] != self._episode:
                    self._episode, self._part = heading[1], self._new_part()
            elif (plain := _PLAIN.fullmatch(line)) and not (
                self._labelled or "np." in line or _PREFIX.match(line)
            ):
                items = [Item(word[0], number, word.start() + 1) for word in _WORD.finditer(line)]
                yield Record(items, bool(plain["bracket"]), self._part)
                return
            self._open = [_Group(Item("", number, 1))]
        if not re.match(r"\s*#(\s|$)", line[at:]):
            with located(f"line {number}"):
                line, times = without_repeats(line)
                line = " " * at + plain_line(line[at:])
            prefix = (
                _PREFIX.match(line) if len(self._open) == 1 and not self._open[0].children else None
            )
            is_label = prefix and self._labelled and column_of(prefix[0].strip('{"=: '))
            self._cut(line, number, prefix.end() if prefix and not is_label else 0)
        if len(self._open) == 1:
            whole = self._open.pop()
            for _ in range(times):
                yield from self._records(whole, False, self._part)

    def finish(self) -> None:
        if self._open:
            start = self._open[-1].start
            raise InputError(f"{start.place}: this {quoted(start.text)} is never closed")


def check_groups(text: str) -> None:
    if sum(map(text.count, _CLOSER_OF)) > MAX_GROUPS and re.search(
        rf"[{_OPEN}][^\n{_CLOSE}]*[, ]", text[:100_000]
    ):
        raise InputError(
            f"there are more pairs of brackets than the limit of {MAX_GROUPS:,}; "
            "save it as CSV with a header"
        )


def records_of(text: str, skipped: int, actions: Collection[str]) -> Iterator[Record]:
    """From after the first `skipped` lines."""
    cutter = _Cutter(text, actions)
    for number, line in enumerate(re.finditer(r"(?m)^.*$", text), 1):
        if number > skipped:
            yield from cutter.read(line[0], number)
    cutter.finish()
