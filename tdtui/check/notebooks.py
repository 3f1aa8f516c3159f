"""A notebook's cells as plain Python."""

import json
import re
import warnings
from pathlib import Path
from textwrap import dedent

from tdtui.base.checks import InputError
from tdtui.base.files import read_text

MAX_NOTEBOOK_BYTES = 200_000_000
_RUNS_PYTHON = re.compile(r"%%(time|timeit|capture|prun)\b")
_TIMED = re.compile(r"^(\s*)%time\s+", re.MULTILINE)
_NOT_PYTHON = re.compile(
    r"(\s*)(?:[!%?].*|[\w, ]+=\s*[!%].*|[\w.]+\?+\s*|(?:pip|conda|cd|ls) +[^=\s].*)"
)


def _as_python(source: str) -> str:
    """A line is left out only if Python refuses it: a `%` may also go on from the line before."""
    if source.lstrip().startswith("%%") and not _RUNS_PYTHON.match(source.lstrip()):
        return ""
    lines = _TIMED.sub(r"\1", dedent(source)).split("\n")
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):
                compile("\n".join(lines), "cell", "exec")
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            if shell := _NOT_PYTHON.fullmatch(lines[at]):
                last = at
                while lines[last].endswith("\\") and lines[last + 1 :]:
                    last += 1
                lines[at : last + 1] = [f"{shell[1]}pass", *[""] * (last - at)]
                continue
        return "\n".join(lines)


def cells_of(path: Path) -> list[tuple[str, str]]:
    """The name and the source of each code cell. They are counted from 1, from the top."""
    text = read_text(path, MAX_NOTEBOOK_BYTES)
    try:
        sources = [
            "".join(c["source"]) for c in json.loads(text)["cells"] if c["cell_type"] == "code"
        ]
    except ValueError, LookupError, TypeError, RecursionError:
        raise InputError(f"{path} is not a Jupyter notebook; save it again as .ipynb") from None
    return [(f"{path} cell {n}", _as_python(source)) for n, source in enumerate(sources, 1)]
