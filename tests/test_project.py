"""The layers, and the manual: its commands run, and its tables are the code's."""

import ast
import inspect
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from tdtui.learning.algorithms import ALGORITHMS
from tests.helpers import ROOT, cli, cli_json
from tests.terminal import TDTUI, Terminal

LAYERS = [
    {"base"},
    {"worlds"},
    {"exact"},
    {"learning"},
    {"timeline", "lab", "tables"},
    {"explain", "theory"},
    {"check"},
    {"quiz"},
    {"render"},
    {"export", "tour"},
    {"ui"},
    {"cli", "api"},
]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "tdtui").rglob("*.py")
}
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'```(\w+)(?: title="(.+?)")?\n(.*?)```', re.DOTALL)


def imports(path):
    """Those inside functions and under TYPE_CHECKING too. `from a import b` may name a module."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


def test_imports_point_one_way():
    for name, path in MODULES.items():
        layer = [*name.split("."), "__init__"][1]
        if layer.startswith("__"):
            continue
        level = next(index for index, names in enumerate(LAYERS) if layer in names)
        for parts in (module.split(".") for module in imports(path)):
            if parts[0] == "tdtui" and len(parts) > 1:
                assert parts[1] in {layer}.union(*LAYERS[:level]), f"{name} imports {parts}"
            if parts[0] == "textual":
                assert layer == "ui"
                assert path.name == "terminal.py" or not any(part.startswith("_") for part in parts)


def test_no_modules_import_each_other():
    graph = {name: set(imports(path)) & MODULES.keys() for name, path in MODULES.items()}
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("tdtui.ui.session") < order.index("tdtui.ui.commands")


def run_shown(line):
    program, *args = shlex.split(line.removeprefix("$ ").replace("python -m ", ""))
    assert program == "tdtui"
    with Terminal(*args) as terminal:
        while terminal.process.poll() is None and "q quit" not in terminal.text:
            terminal.read(0.1)
        if terminal.process.poll() is None:
            terminal.press("space q")
        assert terminal.wait() == 0, f"{line}\n{terminal.text}"


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if "```console" in page.read_text("utf-8")],
    ids=lambda page: page.name,
)
def test_the_commands_in_the_manual_run(page):
    for language, name, text in BLOCK.findall(page.read_text("utf-8")):
        if name:
            Path(name).write_text(text, "utf-8")
        elif language == "python":
            exec(text, {})
        elif language == "console":
            for line in text.splitlines():
                run_shown(line)


def test_the_manuals_rule_is_the_real_one_and_its_recipe_works():
    shown, recipe = (
        block[2] for block in BLOCK.findall((ROOT / "docs/architecture.md").read_text("utf-8"))
    )
    assert shown == inspect.getsource(ALGORITHMS["sarsa"].rule)
    shutil.copytree(ROOT / "tdtui", "tdtui", ignore=shutil.ignore_patterns("__pycache__"))
    Path("tdtui/learning/rules/halfway.py").write_text(recipe, "utf-8")
    with Terminal("--algo", "halfway") as terminal:
        terminal.ready().press("space")
        assert terminal.expect(r"(?s)cliff · Halfway.*The target read Q")


def test_the_walk_through_quotes_the_real_screen():
    script = runpy.run_path(str(ROOT / "screenshots/make.py"))
    sections = (ROOT / "docs/walk-through.md").read_text("utf-8").split("\n## ")[1:]
    steps = zip(script["walk_through"](), script["WALK_THROUGH"], sections, strict=False)
    assert [all(f"`{w}`" in text for w in quoted) for _, (_, quoted), text in steps] == [True] * 8


def test_the_readmes_verdict_is_the_real_one():
    blocks = BLOCK.findall((ROOT / "README.md").read_text("utf-8"))
    texts = {name or language: text for language, name, text in blocks}
    Path("agent.py").write_text(texts["agent.py"], "utf-8")
    command = [*TDTUI, "check", "agent.py", "--python", sys.executable]
    assert texts["text"] in subprocess.run(command, capture_output=True, text=True).stdout


def test_the_manuals_worked_example_is_right():
    rows = re.findall(
        r"\| `(--algo .*?)` \| (.*) \|", (ROOT / "docs/algorithms.md").read_text("utf-8")
    )
    assert len(rows) == 7
    for options, numbers in rows:
        values = cli_json(f"explain C,0,B,0,C,0,D,0,E,1 --init 0.5 {options}")["values"]
        assert [values[state] for state in "BCDE"] == pytest.approx(
            [float(n) for n in numbers.split("|")]
        )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_tables_are_current_and_links_lead_somewhere(page):
    text = page.read_text("utf-8")
    assert runpy.run_path(str(ROOT / "docs/tables.py"))["refreshed"](text) == text, (
        "run python docs/tables.py"
    )
    assert all((page.parent / link).exists() for link in re.findall(r"\]\(([^)#]+)", text))
    assert "pip install tdtui" not in text


def test_the_version_is_the_changelogs():
    assert f"## {cli('--version').split()[1]}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")
