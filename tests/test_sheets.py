"""Worksheets, and marking them."""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import LECTURE, ROOT, cli, cli_json

NAMES = [
    "Zoë Müller",
    "=1+1",
    "@bob",
    r"\input{x} & 100%",
    "../../up",
    "<b>x</b> | *y*",
    "O'Neil, Pat",
    "李雷",
]


def explained(sheet, *more):
    found = cli_json("explain", sheet["episodes"], *sheet["options"], *more, "--final")
    table = found.get("q") or found["values"]
    return flat(table)


def flat(table):
    return {
        (s, a): q
        for s, row in table.items()
        for a, q in (row.items() if isinstance(row, dict) else [("", row)])
    }


def write_rows(path, rows):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


@pytest.mark.parametrize("algo", LECTURE)
def test_explain_gives_each_key(algo):
    for world in ("cliff", "teleport", "bias", "grid4x3"):
        for sheet in cli_json(f"quiz --world {world} --algo {algo} --sheets 2 --seed 1")["sheets"]:
            assert explained(sheet) == pytest.approx(flat(sheet["answers"]))


def test_states_with_odd_names():
    rows = [
        ("low power", "wait here", "high", 1, -1),
        ("high", "go", "low power", 0.5, 2),
        ("high", "go", "off", 0.5, 0),
    ]
    write_rows("w.csv", [("state", "action", "next_state", "probability", "reward"), *rows])
    for sheet in cli_json("quiz --world w.csv --sheets 2 --seed 1")["sheets"]:
        assert explained(sheet) == pytest.approx(flat(sheet["answers"]))


@pytest.mark.parametrize(
    ("words", "rivals"),
    [
        ("--world cliff", ["--algo sarsa", "--algo expected-sarsa"]),
        ("--world cliff --algo sarsa --init 0 --alpha 0.1", ["--algo q-learning"]),
        ("--world walk", ["--algo mc"]),
        ("--world walk --algo mc --visits first", ["--visits every"]),
        ("--world walk --algo td-lambda", ["--lambda 0", "--trace replacing"]),
    ],
)
def test_every_sheet_differs_and_tells_the_methods_apart(words, rivals):
    found = cli_json(f"quiz {words} --sheets 25 --seed 4")
    sheets = found["sheets"]
    assert len({(sheet["episodes"], *sheet["options"]) for sheet in sheets}) == 25
    for sheet in sheets:
        for rival in (*rivals, "--gamma 1", "--alpha 1", "--alpha 0.9 --gamma 0.5"):
            assert explained(sheet, *rival.split()) != pytest.approx(
                flat(sheet["answers"]), abs=3 * 10 ** -found["decimals"]
            )


def test_a_sheet_depends_on_the_seed_and_the_name_alone():
    def sheet_of(roster, seed=1):
        Path("r.csv").write_text(roster)
        sheets = cli_json(f"quiz --sheets r.csv --seed {seed}")["sheets"]
        return next((s["episodes"], s["options"]) for s in sheets if s["name"].lower() == "ann lee")

    first = sheet_of("Ann Lee\nBo\n")
    assert first == sheet_of("Class list\n\nID;First name;Last name\n7;Cy;Dee\n8; ann ;LEE\n")
    assert first != sheet_of("name\nAnn Lee\n", seed=2)


def test_a_gamma_of_1_is_said_to_hide_a_mistake():
    assert cli_json("quiz --sheets 1 --gamma 1")["hidden_mistakes"] == ["no-gamma"]


def by_hand(sheet, rule, places=2):
    """A student's answers to a sheet of Q-learning, rounded as they go."""
    words = sheet["options"][-1].split(",")
    Q = {
        tuple(entry.split(":")): float(value)
        for entry, value in (word.split("=") for word in words)
    }
    items, answers = [*sheet["episodes"].split(","), "end"], []
    for t in range(len(items) // 3):
        s, a, r, s2 = items[3 * t : 3 * t + 4]
        best = max((q for (state, _), q in Q.items() if state == s2), default=0)
        Q[s, a] = round(rule(Q[s, a], float(r), best, t), places)
        answers.append(Q[s, a])
    return answers


def right(q, r, best, t):
    return q + 0.5 * (r + 0.9 * best - q)


@pytest.fixture
def sheets():
    write_rows("roster.csv", [("name",), *([name] for name in NAMES)])
    return cli_json("quiz --sheets roster.csv --seed 1 --out s")["sheets"]


def test_marking_a_class(sheets):
    rules = [
        right,
        lambda q, r, best, t: q + 0.5 * (r + best - q),
        lambda q, r, best, t: q + 0.5 * (r + best - q),
        lambda q, r, best, t: q + 0.5 * (r + 0.9 * best),
        lambda q, r, best, t: 17.17 if t == 0 else right(q, r, best, t),
    ]
    rows = [
        [sheet["name"].upper(), *by_hand(sheet, rule)]
        for sheet, rule in zip(sheets, rules, strict=False)
    ]
    rows.append([NAMES[5], "", "no idea", *by_hand(sheets[5], right)[2:]])
    write_rows("a.csv", [["Name", *(f"Q{n}" for n in range(1, 7))], *rows])
    found = cli_json("mark s a.csv")
    assert [(each["marks"], each["mistakes"]) for each in found["students"]] == [
        (6, []), (1, ["no-gamma"]), (1, ["no-gamma"]), (0, ["no-subtraction"]), (5, []), (4, []),
    ]  # fmt: skip
    assert "follow-through" in [answer["result"] for answer in found["students"][4]["answers"]]
    assert [(each["mistake"], each["students"]) for each in found["commonest"]] == [
        ("no-gamma", 2),
        ("no-subtraction", 1),
    ]
    assert found["absent"] == NAMES[6:]
    assert "2 students: a target with no γ" in cli("mark s a.csv --out marks.csv")
    assert "\n'=1+1,1,6,no-gamma," in Path("marks.csv").read_text("utf-8")
    cli("mark s a.csv --out feedback.md")
    assert "# 1 of 6 for `@bob`" in Path("feedback.md").read_text("utf-8")


@settings(max_examples=12)
@given(st.sampled_from(LECTURE), st.integers(0, 99), st.integers(2, 6))
def test_the_key_rounded_gets_full_marks_and_one_slip_costs_one(algo, seed, places):
    (sheet,) = cli_json(f"quiz --algo {algo} --sheets 1 --seed {seed} --out s --force")["sheets"]
    key = [round(each["answer"], places) for each in sheet["questions"]]
    for answers, lost in ((key, 0), ([*key[:-1], key[-1] + 0.37], 1)):
        write_rows("a.csv", [["name", *range(1, len(key) + 1)], [1, *answers]])
        assert cli_json("mark s a.csv")["students"][0]["marks"] == len(key) - lost


def test_follow_through_along_traces():
    (sheet,) = cli_json("quiz --world walk --algo td-lambda --sheets 1 --seed 1 --out s")["sheets"]
    V = {
        state: float(value)
        for state, value in (word.split("=") for word in sheet["options"][-1].split(","))
    }
    items, e, answers = [*sheet["episodes"].split(","), "end"], {}, []
    for t in range(len(items) // 2):
        s, r, s2 = items[2 * t : 2 * t + 3]
        delta = float(r) + 0.9 * V.get(s2, 0) - V[s]
        e = {state: 0.8 * trace for state, trace in e.items()}  # With no γ.
        e[s] = e.get(s, 0) + 1
        V |= {state: round(V[state] + 0.5 * delta * trace, 3) for state, trace in e.items()}
        answers += [V[each["entry"][2]] for each in sheet["questions"] if each["step"] == t + 1]
    write_rows("a.csv", [["name", *range(1, len(answers) + 1)], [1, *answers]])
    assert cli_json("mark s a.csv")["students"][0]["mistakes"] == ["decay-without-gamma"]


def test_feedback_lists_the_questions_that_share_a_mistake():
    cli("quiz --world cliff --algo sarsa --sheets 1 --seed 7 --out s")
    key = Path("s/key.md").read_text("utf-8").replace("−", "-").splitlines()
    targets = [row.split("|")[4].strip() for row in key if row.startswith(("| 1 ", "| 2 "))]
    write_rows("a.csv", [["name", *range(1, 7)], [1, *targets]])
    cli("mark s a.csv --out feedback.md")
    assert "In questions 1, 2, yours fits an update with no α." in Path("feedback.md").read_text(
        "utf-8"
    )


def test_answers_as_a_european_spreadsheet_saves_them(sheets):
    answers = ";".join(str(answer).replace(".", ",") for answer in by_hand(sheets[0], right))
    heads = ";".join(f"Question {n}" for n in range(1, 7))
    Path("a.csv").write_text(
        f"Week 3\r\n\r\nTimestamp;Student;{heads}\r\n9:00;Zoë Müller;{answers}\r\n", "cp1252"
    )
    assert cli_json("mark s a.csv")["mean"] == 1


def test_the_blank_spreadsheet_can_be_filled_in(sheets):
    lines = Path("s/answers-blank.csv").read_text("utf-8").replace(",,,,,,", ",1,,,,,")
    Path("a.csv").write_text(lines, "utf-8")
    assert [each["name"] for each in cli_json("mark s a.csv")["students"]] == NAMES


def test_names_stay_text(sheets):
    assert {path.parent for path in Path().rglob("*.md")} == {Path("s")}
    every = Path("s/all.md").read_text("utf-8")
    assert r"worksheet: \<b\>x\</b\> \| \*y\*" in every
    assert "worksheet: `@bob`" in every
    assert "\n'=1+1," in Path("s/answers-blank.csv").read_text("utf-8")
    assert str(sheets[0]["questions"][2]["answer"])[1:] not in Path(
        "s", sheets[0]["file"]
    ).read_text("utf-8")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(sheets):
    cli("quiz --sheets roster.csv --algo q-lambda --out tex --format latex")
    for name in ("all", "key"):
        done = subprocess.run(
            ["pdflatex", "-halt-on-error", f"tex/{name}.tex"],
            capture_output=True,
            stdin=subprocess.DEVNULL,
        )
        assert done.returncode == 0
        assert b"Overfull" not in done.stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "name,1,2,3,4,5,6\nZoe Muller,1",
            "line 2: no sheet was made for 'Zoe Muller'; is it 'Zoë Müller'?",
        ),
        ("name,1,2,3,4,5,6\n@bob,1\n@Bob,2", "line 3: '@bob' is on line 2 too"),
        ("name,1,2,3,4,5,6\n@bob,1,5,2,3,4,5,6", "the header has 7 fields, but this row has 8"),
        ("name,1,2,3\n@bob,1", "no column for question 4"),
        ("@bob,-1,-2", "it needs a header"),
        ("name,1,2,3,4,5,6\n", "no answers to mark"),
    ],
)
def test_answers_that_cannot_be_marked(sheets, text, message):
    Path("a.csv").write_text(text, "utf-8")
    assert message in cli("mark s a.csv", status=2)


def test_new_sheets_leave_no_old_ones_beside_the_key(sheets):
    Path("s/notes.md").touch()
    cli("quiz --sheets 1 --out s --format latex --force")
    names = {"all.tex", "key.tex", "sheet-1.tex", "sheets.json", "answers-blank.csv", "notes.md"}
    assert {path.name for path in Path("s").iterdir()} == names


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Surname,Name\nLee,Ann\nEk,Ann", ["Ann Lee", "Ann Ek"]),
        ("Al\nStudent\nEk, Bo", ["Al", "Student", "Ek, Bo"]),
    ],
)
def test_rosters(text, names):
    Path("r.csv").write_text(text)
    assert [sheet["name"] for sheet in cli_json("quiz --sheets r.csv")["sheets"]] == names


def test_0_for_every_answer_earns_nothing():
    cli("quiz --world walk --algo n-step --sheets 10 --seed 3 --out s")
    write_rows("a.csv", [[*range(1, 7), "name"], *([0] * 6 + [n] for n in range(1, 11))])
    assert cli_json("mark s a.csv")["mean"] == 0


def test_what_is_refused(sheets):
    assert "already exists" in cli("quiz --sheets 2 --out s", status=2)
    assert "from 1 to 2,000" in cli("quiz --sheets 2001 --out t", status=2)
    assert "--out FOLDER" in cli("quiz --sheets 2", status=2)
    Path("r.csv").write_text("Al\nBo\nal\n")
    assert "line 3: 'al' is on line 1 too" in cli("quiz --sheets r.csv --out t", status=2)
    stored = json.loads(Path("s/sheets.json").read_text())
    stored["sheets"][0]["moves"][0][2] = 999
    Path("s/sheets.json").write_text(json.dumps(stored))
    assert "is damaged" in cli("mark s r.csv", status=2)


def test_stored_sheets_of_format_1_are_marked_as_ever():
    Path("a.csv").write_text("name,1,2,3,4,5,6\n1,-3.95,-4.90,-4.80,-4.95,-1.95,-5.00")
    assert cli_json("mark", ROOT / "tests/data/sheets-1", "a.csv")["mean"] == 1
