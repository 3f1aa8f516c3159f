"""Tables and text, as other programs read them."""

import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tdtui.base import installing
from tdtui.explain.solution import number
from tdtui.export.pictures import charts as pictures
from tdtui.render.charts import sweep as terminal_chart
from tests.helpers import cli, cli_json
from tests.terminal import TDTUI

needs_latex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="needs pdflatex and pdftotext",
)
LONG = "a_state_with_a_name_as_long_as_a_sentence_and_no_space"
EXERCISES = {
    "sarsa": "r2c0,right,-1,r2c1,down,-100,r3c0,up,-1,r2c0,up --world cliff --algo sarsa --alpha 0.37",
    "short": "A,0,B,1",
    "digits": "A,-1/3e7,B,1/7e9,A,-1/3,B,-1/7e6 --algo true-online-td-lambda --init -1/3e8 --alpha 1/3e5",
    "names": f"{LONG},{LONG}2,1/3,状態状態状態,go,2/7 --algo sarsa-lambda --init 1/3 --gamma 0.97",
    "actions": "s,a0,1/3 --algo q-learning --init -1/3e8 --actions " + ",".join(f"a{n}" for n in range(11)),
    "pages": ",".join(["A,0.3,B,-0.7"] * 60) + " --algo td-lambda",
}  # fmt: skip


def compiled(name):
    """The text of the PDF, none of which may stick out of the page."""
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", f"{name}.tex"], capture_output=True, stdin=subprocess.DEVNULL
    )
    log = done.stdout.decode(errors="replace")
    assert (done.returncode, re.findall(r"Overfull \\hbox.*", log)) == (0, []), log
    return subprocess.check_output(["pdftotext", "-layout", f"{name}.pdf", "-"], encoding="utf-8")


def included(name, points):
    Path("paper.tex").write_text(
        rf"\documentclass[a4paper,{points}pt]{{article}}\usepackage{{longtable}}"
        rf"\begin{{document}}Before.\input{{{name}}}\input{{{name}}}After.\end{{document}}"
    )
    return compiled("paper")


@needs_latex
@pytest.mark.parametrize("name", EXERCISES)
def test_latex_fits_a4_alone_and_in_a_paper_and_has_every_answer(name):
    cli(f"explain {EXERCISES[name]} --out x.tex")
    answers = {
        number(update["new"]) for update in cli_json(f"explain {EXERCISES[name]}")["updates"]
    }
    paper = included("x", 11)
    assert "After." in paper
    for text in (compiled("x"), paper):
        assert answers <= {*text.split()}


def test_an_update_that_fits_takes_one_line():
    text = cli(
        "explain C,0,B,0,C,0,D,0,E,1 --algo td-lambda --lambda 0.5 --init 0.5 --format latex"
    )
    assert "\\\\*" not in text


@needs_latex
def test_latex_has_the_names_and_numbers_a_letter_that_it_lacks():
    cli("explain s₁,0,σ,0,Ω²,0,Zoé,0,状,1 --out x.tex")
    text = compiled("x").replace(" ", "")
    assert re.search(
        r"V\(s1\).*V\(σ\).*V\([\u03a9\u2126]2\).*V\(Zoé\).*V\(\[U\+72B6\]\)", text, re.DOTALL
    ), text


@pytest.mark.parametrize("table_format", ["text", "markdown", "csv"])
def test_a_pipe_in_a_windows_code_page_gets_the_names(table_format):
    def piped(episode):
        command = [*TDTUI, "explain", episode, "--format", table_format]
        return subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})

    assert all(name.encode() in piped("Zoë,0,s₁,0,σ,1") for name in ("Zoë", "s₁", "σ"))
    assert piped("A,0,B,1").isascii()


@pytest.mark.parametrize(
    "options", ["--world walk --alpha 1/n", "--world cliff --algo sarsa-lambda"]
)
def test_pandas_reads_a_runs_values_as_numbers(options):
    result = cli_json(f"run {options} --episodes 3 --out run.csv")
    frame = pd.read_csv("run.csv")
    assert frame["value"].dtype == float
    assert frame[frame["series"] == "return"]["value"].tolist() == result["returns"]
    settings = frame.dropna(subset="setting").set_index("series")
    assert settings["setting"]["alpha"] == str(result["settings"]["alpha"])
    assert settings["value"]["seed"] == result["settings"]["seed"]


def test_a_name_that_is_a_number_is_no_formula():
    text = cli("explain", '"-1",0,"+2.5",0,"-1+A1",0,"@x",1', "--format", "csv")
    states = pd.read_csv(io.StringIO(text), dtype=str)["state"].tolist()
    assert states == ["-1", "+2.5", "'-1+A1", "'@x"]


def test_a_figures_picture_is_smoothed_like_the_terminals(monkeypatch):
    drawn = {}
    for module in (pictures, terminal_chart):

        def noting(x, y, points, averaged=module.averaged, module=module):
            drawn.setdefault(module, (result := averaged(x, y, points))[1].tolist())
            return result

        monkeypatch.setattr(module, "averaged", noting)
    monkeypatch.setenv("COLUMNS", "80")
    cli("figure cliff --runs 2 --seed 1 --out cliff.png")
    assert drawn[pictures] == drawn[terminal_chart]
    assert len(drawn[pictures]) < 500


@pytest.mark.parametrize(
    ("pip", "advice"), [(object(), "{} -m pip install"), (None, "uv pip install --python {}")]
)
def test_advice_on_a_missing_package_names_this_environment(monkeypatch, pip, advice):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    monkeypatch.setattr(installing, "find_spec", lambda _: pip)
    assert f"{advice.format(sys.executable)} gymnasium" in cli("solve --world gym:Taxi", status=2)


def test_a_name_in_markdown_is_no_mention():
    assert "| `@bob` |" in cli("explain @bob,0,A,1 --format markdown")
