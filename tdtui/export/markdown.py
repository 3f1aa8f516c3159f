"""Markdown in which text stays text."""

import re
from collections.abc import Iterable, Iterator

from tdtui.base.checks import printable

_MARKUP = re.compile(
    r"(?<![\w`])(@\w[\w/-]*+)(?!`)|[\\`*_\[\]<>|~&#$!]|(?<=\w)[:.@](?=[/\w])(?<!\d\.)"
)


def in_markdown(text: str) -> str:
    """No backslash keeps a mention from being live, so that is set as code."""
    return _MARKUP.sub(lambda m: f"`{m[1]}`" if m[1] else f"\\{m[0]}", printable(text))


def markdown_table(heads: Iterable[str], parts: Iterable[list[tuple[str, ...]]]) -> Iterator[str]:
    heads = list(heads)
    yield f"\n| {' | '.join(heads)} |\n|{'---|' * len(heads)}\n"
    for rows in parts:
        yield "".join(f"| {' | '.join(row)} |\n" for row in rows)
