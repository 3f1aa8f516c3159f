"""A page of headings, paragraphs and tables, as Markdown or as LaTeX. All of it is text."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tdtui.export.latex import in_latex, latex_document
from tdtui.export.markdown import in_markdown, markdown_table


class Title(NamedTuple):
    text: str
    starts_page: bool = True


class PageTable(NamedTuple):
    heads: Sequence[str]
    rows: Sequence[Sequence[str]]
    has_blanks: bool = False
    """Whether its last column is to be written in."""


Block = Title | PageTable | str
_BLANK = r"\rule[-1ex]{0pt}{4ex}\rule[-0.5ex]{3cm}{0.4pt}"
_markdown, _latex = cache(in_markdown), cache(in_latex)


def _as_markdown(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Title):
            yield f"\n{'#' if block.starts_page else '##'} {_markdown(block.text)}\n"
        elif isinstance(block, PageTable):
            rows = [tuple(map(_markdown, row)) for row in block.rows]
            yield from markdown_table(map(_markdown, block.heads), [rows])
        else:
            yield f"\n{_markdown(block)}\n"


def _as_latex(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Title):
            opening = r"\clearpage\section*" if block.starts_page else r"\subsection*"
            yield f"\n{opening}{{{_latex(block.text)}}}\n"
        elif isinstance(block, PageTable):
            head, *rows = (" & ".join(map(_latex, row)) for row in (block.heads, *block.rows))
            body = "".join(f"{row}{_BLANK if block.has_blanks else ''} \\\\\n" for row in rows)
            table = f"\\begin{{tabular}}{{{'l' * len(block.heads)}}}\n{head} \\\\ \\hline\n{body}\\end{{tabular}}"
            yield f"\n\\fitted{{{table}}}\n"
        else:
            yield f"\n{_latex(block)}\n"


def page_text(blocks: Iterable[Block], suffix: str) -> str:
    """`suffix` is .md or .tex."""
    if suffix == ".tex":
        return latex_document("".join(_as_latex(blocks)))
    return "".join(_as_markdown(blocks)).lstrip("\n")
