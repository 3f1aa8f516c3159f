"""The one way in for experience: episodes or rows of transitions, with or without a header."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import batched, chain, islice

from tdtui.base.checks import InputError, quoted
from tdtui.base.headers import column_of, in_words, nearly
from tdtui.base.names import listed
from tdtui.base.sheets import Header, Row, filled_lines, find_header, is_number, rows_of
from tdtui.explain.across import rows_across
from tdtui.explain.episodes import MAX_ROWS, Collector, check_size
from tdtui.explain.items import Item, Record, check_groups, records_of
from tdtui.explain.log_writer import COLUMNS, SETTINGS_COLUMN
from tdtui.explain.notation import read_episode
from tdtui.explain.reading import Reading, ReadingChooser
from tdtui.explain.rows import RowForm, read_rows

_SAMPLE = 500
"""Records, from which the reading is chosen."""
_IS_WRAPPED = re.compile(r"\s*[(⟨<\[].*[)⟩>\]][ ,]*")


def header_of(text: str) -> Header | None:
    # A header in brackets is one too: (s, a, r, s')
    top = re.sub(r"(?m)^ *[(⟨<\[]([^()\n]{1,200})[)⟩>\]],? *$", r" \1", text[:100_000], count=1)
    header = find_header(top, lambda columns: columns >= {"state", "reward"})
    if header is None or not top.split("\n")[header.line - 1].startswith("#"):
        return header
    # numpy writes its header as a comment. Any other comment is only a note.
    with suppress(InputError):
        rows = [cells for _, cells in islice(rows_of(text, header.delimiter, header.line), _SAMPLE)]
        fits = all(len(cells) == len(header.names) and all(map(is_number, cells)) for cells in rows)
        if fits and "next_state" in header.columns:
            return header
    return None


def _check_length(text: str, header: Header | None, stride: int) -> None:
    """From the separators alone, since reading that much would take a while."""
    if len(text) < 4 * MAX_ROWS:
        return
    if header is not None or not stride:
        if text.count("\n") > MAX_ROWS:
            check_size(filled_lines(text) - (header.line if header else 0))
        return
    check_groups(text)
    mark = max(",;\t→", key=text.count) if re.search("[,;\t→]", text[:100_000]) else " "
    if (text.count(mark) + text.count("\n") + 1) // stride > MAX_ROWS:
        lines = (line for line in text.split("\n") if not line.startswith("# "))
        items = (
            len(line.split()) if mark == " " else line.rstrip(",; \t").count(mark) + 1
            for line in lines
        )
        check_size(sum(count // stride for count in items))


def _stride(text: str, collector: Collector) -> int:
    """A first guess at the items of a step. Counting by the larger never refuses too soon."""
    line = next(
        (line for line in text[:100_000].split("\n") if line.strip() and line[0] != "#"), ""
    )
    rewards = (
        re.findall(r"[^\s,;→]+", line[:200])[1:-1:2] or re.findall(r"[^\s,;]+", line[:200])[1:]
    )
    has_actions = collector.control or collector.knows_actions or not all(map(is_number, rewards))
    return 3 if has_actions else 2


def _check_columns(columns: list[str | None], control: bool) -> None:
    for column in COLUMNS:
        found = columns.count(column)
        needed = column in ("state", "reward") or (control and column == "action")
        if found > 1 or (needed and not found):
            raise InputError(f"it needs one column for the {in_words(column)}, and has {found}")


def _rows(records: Iterable[Record], reading: Reading) -> Iterator[Row]:
    """With the record's part as a last cell. A line may hold several rows."""
    width = len(reading.columns)
    for items, _, part in records:
        if len(items) % width:
            raise InputError(
                f"{items[0].place}: this row has {len(items)} items, and not the {width} of {reading.order}"
            )
        for row in batched(items, width, strict=True):
            yield row[0].line, [*(item.text for item in row), str(part)]


def _check_is_no_step(items: list[Item], states: set[str]) -> None:
    words = re.findall(r"\w+", " ".join(item.text for item in items))
    if any(map(is_number, words)) and any(w in states and not is_number(w) for w in words):
        raise InputError(
            f"line {items[0].line} has no labels, but may be a step; write it like the other "
            "rows, or start it with #"
        )


def _labelled_rows(
    records: Iterable[Record], reading: Reading, passed_over: list[int]
) -> Iterator[Row]:
    """A line with no state or action, such as a total, is no transition."""
    states: set[str] = set()
    unlabelled: list[list[Item]] = []
    for items, _, part in records:
        cells: dict[str | None, str] = {
            item.label: item.text for item in items if item.label in COLUMNS
        }
        if "state" not in cells and "action" not in cells:
            passed_over.append(items[0].line)
            if len(unlabelled) < _SAMPLE:
                unlabelled.append(items)
            continue
        for column in cells:
            if column not in reading.columns:
                raise InputError(
                    f"{items[0].place}: the first rows have no {in_words(str(column))}"
                )
        cells = {"terminated": "0", "truncated": "0", "next_action": "", **cells}
        for column in reading.columns:
            if column not in cells:
                raise InputError(f"{items[0].place}: this row has no {in_words(str(column))}")
        states.update((cells["state"], cells.get("next_state", "")))
        yield items[0].line, [*(cells[column] for column in reading.columns), str(part)]
    for items in unlabelled:
        _check_is_no_step(items, states)


def _by_header(header: Header) -> Reading:
    return Reading(tuple(column if column in COLUMNS else None for column in header.columns))


def _by_labels(sample: list[Record]) -> Reading | None:
    """As in `state: 0, action: 1, reward: 0`. Labels that repeat are an episode's."""
    rows = [[item.label for item in record.items if item.label in COLUMNS] for record in sample]
    rows = [labels for labels in rows if {"state", "reward"} <= {*labels}]
    if not rows or any(len({*labels}) < len(labels) for labels in rows):
        return None
    return Reading(tuple(dict.fromkeys(chain.from_iterable(rows))))


def _check_unused(text: str, header: Header, columns: list[str | None]) -> None:
    """To pass over the next states or the flags, for their heading alone, would change the result."""
    rows = [cells for _, cells in islice(header.rows(text), _SAMPLE)]
    states = [cells[columns.index("state")] for cells in rows]
    for at, name in enumerate(header.names):
        if not name or columns[at] or name.lower() == SETTINGS_COLUMN:
            continue
        cells = [row[at] for row in rows]
        links = {cell for cell, state in zip(cells, states[1:], strict=False) if cell == state}
        is_flag = {cell.strip().lower() for cell in cells} == {"true", "false"}
        meant = nearly(name)
        if not meant and is_flag:
            meant = "terminated"
        elif not meant and (len(links) > 1 or (links and len(rows) == 2)):
            meant = "next_state"
        if meant in COLUMNS and meant not in columns:
            raise InputError(
                f"is the column {quoted(name)} the {in_words(meant)}? Name each column with --order, "
                f"as in {Reading((*columns[:at], meant, *columns[at + 1 :])).order}, or _ to leave it out"
            )


def _check_is_no_header(sample: list[Record]) -> None:
    first = [item.text for item in sample[0].items]
    if (
        sample[1:]
        and len(first) > 1
        and not any(map(is_number, first))
        and any(map(column_of, first))
    ):
        missing = "reward" if "state" in map(column_of, first) else "state"
        raise InputError(
            f"line {sample[0].items[0].line} looks like a header, but no name in it is known for the "
            f"{missing}; name the columns with --order, such as s,a,r,s2"
        )


def _check_has_digits(text: str) -> None:
    if not re.search(r"(?<!\w)\d", text):
        raise InputError("each step needs a reward, which must be a number, as in A,0,B,1")


def _is_long_csv(text: str, sample: list[Record], reading: Reading) -> bool:
    """With nothing but its rows in it. The csv module reads that three times as quickly."""
    has_rows = all(
        len(record.items) == len(reading.columns) and not record.part for record in sample
    )
    is_plain = len(sample) == _SAMPLE and sample[0].items[0].line == 1 and "," in text[:200]
    return has_rows and is_plain and not re.search(r"[^\w.+,\n-]", text)


def _in_words(reading: Reading) -> str:
    if reading.repeats:
        return f"episodes of {reading.words}, and so on"
    return f"rows of {reading.words}"


def _read_table(
    text: str, header: Header, order: Reading | None, collector: Collector, in_blocks: bool
) -> tuple[Reading, str]:
    reading = order or _by_header(header)
    if len(reading.columns) != len(header.names):
        raise InputError(
            f"--order names {len(reading.columns)} columns, and the header {len(header.names)}"
        )
    exact = header.exact_names.keys()
    is_log = exact >= {"episode", "terminated"} and "next_state" in reading.columns
    # In a log, only a column of that very name must count the steps.
    columns = [None if is_log and c == "step" and c not in exact else c for c in reading.columns]
    if order is None:
        _check_unused(text, header, columns)
    form = RowForm(columns, is_log, in_blocks, done_covers_cut_offs="terminated" not in exact)
    read_rows(header.rows(text), form, collector)
    pairs = zip(header.names, columns, strict=True)
    unused = [
        name for name, column in pairs if name and not column and name.lower() != SETTINGS_COLUMN
    ]
    left_out = f", leaving out {', '.join(unused[:6])}" if unused else ""
    return reading, _in_words(reading) + left_out


def read_experience(
    text: str, header: Header | None, order: Reading | None, collector: Collector,
    needs_next_action: bool, in_blocks: bool,
) -> tuple[Reading, str]:  # fmt: skip
    """Gives how it was read, also in words. `needs_next_action` says that the algorithm's targets have an A′."""
    has_a_row_a_line = order is not None and "next_state" in order.columns
    _check_length(text, header, 0 if has_a_row_a_line else _stride(text, collector))
    reading = order
    if header is not None:
        reading = order or _by_header(header)
        _check_columns([*reading.columns], collector.control)
        below = (line for line in text[:100_000].split("\n")[header.line :] if line.strip())
        if not _IS_WRAPPED.fullmatch(next(below, "")):
            return _read_table(text, header, order, collector, in_blocks)
    elif order is None and (across := rows_across(text)) is not None:
        columns, rows = across
        _check_columns(columns, collector.control)
        read_rows(rows, RowForm(columns), collector)
        reading = Reading(tuple(columns))
        return reading, f"a line each for the {reading.words}"
    check_groups(text)
    records = records_of(text, header.line if header else 0, collector.names.actions)
    sample = [*islice(records, _SAMPLE)]
    if order and sample[1:] and not any(is_number(item.text) for item in sample[0].items):
        del sample[0]  # A header in words that are not known here.
    if not sample:
        return Reading(()), ""
    labelled = None if reading else _by_labels(sample)
    if reading is None and labelled is None:
        _check_is_no_header(sample)
    _check_has_digits(text)
    chooser = ReadingChooser(sample, collector, needs_next_action)
    reading = chooser.as_ordered(reading) if reading else labelled or chooser.choose()
    _check_columns([*reading.columns], collector.control)
    records = chain(sample, records)
    if reading.repeats:
        for episode, record in enumerate(records, 1):
            read_episode(collector, record.items, reading, episode)
    elif _is_long_csv(text, sample, reading):
        names = [column or "" for column in reading.columns]
        read_rows(Header(0, ",", names).rows(text), RowForm(reading.columns), collector)
    else:
        columns = [*reading.columns, None if "episode" in reading.columns else "episode"]
        form = RowForm(columns, done_covers_cut_offs=bool(labelled) and "terminated" not in text)
        skipped: list[int] = []
        cut = _labelled_rows(records, reading, skipped) if labelled else _rows(records, reading)
        read_rows(cut, form, collector)
        if skipped:
            lines = listed([str(line) for line in dict.fromkeys(skipped)])
            return reading, f"{_in_words(reading)}, leaving out what has no labels (line {lines})"
    return reading, _in_words(reading)
