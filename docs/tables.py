"""Rewrites the tables in the manual that come from the code."""

import re
from pathlib import Path

from tdtui.check.mistakes import MISTAKES
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.ui.commands import GROUPS

DOCS = Path(__file__).parent


def algorithms():
    rows = [
        f"| `{a.name}` | {a.target.replace('|', r'\|')} | {', '.join(a.own_settings)} | {a.about}. "
        f"| [{a.rule.__name__}](../{a.rule.__module__.replace('.', '/')}.py) |"
        for a in ALGORITHMS.values()
    ]
    return ["| Name | Target | Own settings | Idea | Rule |", "|---|---|---|---|---|", *rows]


def keys():
    lines = []
    # The stepper's own keys come first.
    for (_, heading), group in sorted(
        GROUPS.items(), key=lambda item: item[0][0] not in ("stepper", "all")
    ):
        lines += ["", f"### {heading}", "", "| Key | Action |", "|---|---|"]
        lines += [f"| `{'` `'.join(c.key_names.split())}` | {c.about} |" for c in group if c.keys]
    return lines[1:]


def mistakes():
    def row(mistake):
        examples = (ALGORITHMS[name] for name in ("q-learning", "sarsa", "q-lambda", "n-step"))
        fits = mistake.described(next(filter(mistake.applies, examples)))
        return f"| `{mistake.name}`{' ★' if mistake.usual else ''} | {fits} |"

    return ["| Name | What it is |", "|---|---|", *map(row, MISTAKES.values())]


def refreshed(text):
    tables = {"algorithms": algorithms, "keys": keys, "mistakes": mistakes}

    def fill(match):
        return "\n".join([f"<!-- {match[1]} -->", "", *tables[match[1]](), "", "<!-- end -->"])

    return re.sub(r"<!-- (\w+) -->.*?<!-- end -->", fill, text, flags=re.DOTALL)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(refreshed(page.read_text("utf-8")), "utf-8")
