"""Results with the fields of `--json`, which a notebook shows as tables."""

import json
import math
from html import escape
from typing import Any

import orjson

from tdtui.base.names import count
from tdtui.explain.problem import Problem
from tdtui.explain.solution import Solution, number
from tdtui.export.histories import NUMBERS, Listing, history_json
from tdtui.export.worked_tables import written
from tdtui.timeline.questions.bootstraps import Chain

_WHY_HEADS = "step", "table", "action", "planned", "target", "delta", "trace", "old", "new", "flip"
_MOST_ROWS, _ROWS_AT_AN_END = 200, 10


def _with_nans(table: dict[str, Any]) -> dict[str, Any]:
    """JSON has null for a number that is not finite."""
    return {
        key: _with_nans(value) if isinstance(value, dict) else math.nan if value is None else value
        for key, value in table.items()
    }


def _nan_for_null(updates: list[dict[str, Any]], keys: tuple[str, ...]) -> None:
    for update in updates:
        for key in keys:
            if update.get(key, 0) is None:
                update[key] = math.nan


def _html_table(caption: str, heads: list[str], rows: list[dict[str, Any]]) -> str:
    def cell(value: object) -> str:
        if value is None:
            return ""
        return escape(" ".join(value) if isinstance(value, list) else number(value))

    if len(rows) > 2 * _ROWS_AT_AN_END + 1:
        rows = [*rows[:_ROWS_AT_AN_END], dict.fromkeys(heads, "…"), *rows[-_ROWS_AT_AN_END:]]
    body = "".join(f"<tr>{''.join(f'<td>{cell(row[h])}</td>' for h in heads)}</tr>" for row in rows)
    top = "".join(f"<th>{head}</th>" for head in heads)
    # These classes keep a notebook from taking a name with $ in it for mathematics.
    table = '<table class="tex2jax_ignore mathjax_ignore">'
    return f"{table}<caption>{escape(caption)}</caption><thead><tr>{top}</tr></thead><tbody>{body}</tbody></table>"


class Why(dict[str, Any]):
    @classmethod
    def of(cls, listing: Listing, chain: Chain) -> Why:
        fields = cls(orjson.loads(b"".join(history_json(listing, chain))))
        _nan_for_null([*fields["updates"], *fields["chain"]], (*NUMBERS, "delta_v"))
        return fields

    @property
    def _summary(self) -> str:
        entry = ":".join(filter(None, (self["state"], self["action"])))
        return f"{entry}: {count(len(self['updates']), 'update')} in {count(self['steps'], 'step')}"

    def __repr__(self) -> str:
        return f"<Why {self._summary}>"

    def _repr_html_(self) -> str:
        updates, chain = self["updates"], self["chain"]
        used = {key for update in updates for key, value in update.items() if value is not None}
        if "trace" not in self["settings"]:
            used.discard("trace")
        heads = [head for head in _WHY_HEADS if head in used]
        html = _html_table(self._summary, heads, updates)
        if chain:
            heads = ["step", "state", "action", "target", "new"]
            html += _html_table("The bootstraps behind the last update", heads, chain)
        return html


class Explanation(dict[str, Any]):
    """`print` gives the worked text."""

    _problem: Problem
    _batch: bool

    @classmethod
    def of(cls, problem: Problem, batch: bool, final: bool) -> Explanation:
        fields = cls(json.loads("".join(written(Solution(problem, batch, not final), "json"))))
        fields._problem, fields._batch = problem, batch
        if fields["diverged"]:
            _nan_for_null(fields["updates"], (*NUMBERS, "bootstrap", "delta_v"))
            fields |= {
                key: _with_nans(fields[key]) for key in fields.keys() & {"values", "q", "q1", "q2"}
            }
        return fields

    def _written(self, table_format: str, listing: bool) -> str:
        return "".join(written(Solution(self._problem, self._batch, listing), table_format))

    def __repr__(self) -> str:
        title = self._problem.settings.algorithm.title
        return f"<Explanation: {title}, {count(len(self._problem.episodes.transitions.state), 'step')}>"

    def __str__(self) -> str:
        return self._written("text", bool(self["updates"]))

    def _repr_markdown_(self) -> str:
        if (updates := len(self["updates"])) <= _MOST_ROWS:
            return self._written("markdown", updates > 0)
        return f"{self._written('markdown', False)}\nIts {updates:,} updates are under `updates`.\n"
