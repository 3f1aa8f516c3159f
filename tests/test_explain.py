import csv
import io
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdtui.api import load_world
from tdtui.explain.batch import fixed_point
from tdtui.explain.opening import as_script
from tdtui.explain.problem import Told, pose
from tdtui.explain.working import Working
from tdtui.timeline.timeline import Timeline
from tests.helpers import LECTURE, cli, cli_json

EIGHT = "A,0,B,0\n" + "B,1\n" * 6 + "B,0"
NAMES = "[bold],1,=1+1,0,a_b%,0,x\x1b[2J,1"


@pytest.mark.parametrize("alpha", ["0.01", "1", "1/n"])
@pytest.mark.parametrize(
    ("algo", "a"), [("td0", 0.75), ("mc", 0), ("td-lambda --lambda .5", 0.375), ("n-step --n 2", 0)]
)
def test_batch_whatever_alpha_is(algo, a, alpha):
    result = cli_json("explain", EIGHT, "--batch", "--alpha", alpha, "--algo", *algo.split())
    assert result["values"] == {"A": a, "B": 0.75}


def test_batch_q_learning_on_a_log_finds_the_optimal_values():
    cli("run --episodes 40 --seed 1 --log log.csv")
    assert cli_json("explain log.csv --world cliff --batch")["q"]["r3c0"] == pytest.approx(
        {"up": -13, "right": -113, "down": -14, "left": -14}
    )


@pytest.mark.parametrize("algo", [name for name in LECTURE if name != "q-lambda"])
@settings(max_examples=10)
@given(
    st.lists(
        st.lists(
            st.tuples(st.sampled_from("xyz"), st.sampled_from("ab"), st.integers(-3, 3)),
            min_size=1,
            max_size=8,
        ),
        min_size=1,
        max_size=5,
    )
)
def test_at_the_batch_values_the_summed_updates_cancel(algo, episodes):
    text = "\n".join(",".join(str(item) for step in steps for item in step) for steps in episodes)
    problem = pose(text, {"algo": algo, "gamma": 0.9, "alpha": 1, "summed": True}, told=Told("ab"))
    table, total = fixed_point(problem), 0
    for line in text.split("\n"):
        names = problem.episodes.states[:-1]
        entries = [
            (f"{s}:{a}" if table.shape[1] > 1 else s, row[i])
            for s, row in zip(names, table, strict=False)
            for i, a in enumerate("ab"[: table.shape[1]])
        ]
        one = pose(
            line,
            problem.settings.given() | {"init": ",".join(f"{k}={v}" for k, v in entries)},
            told=Told("ab"),
        )
        working = Working(one)
        working.finish()
        total = (
            total
            + (working.table - one.initial)[[one.episodes.states.index(name) for name in names]]
        )
    assert abs(total).max() < 1e-8


@pytest.mark.parametrize(
    "text",
    [
        "A,l,0,C,l,0,A,r,0,B,l,0,B,l,0,A,r,1",
        "B,l,0,B,l,0,C,r,0,B,r,1\nA,l,0,C,r,0,B,r,0,A,l,0,A,r,0,C,r,0,C,l,0,C,r,0,B,l,0,A,l,1",
    ],
)
def test_undiscounted_batch_q_learning_never_exceeds_the_only_reward(text):
    q = cli_json("explain", text, "--actions", "l,r", "--batch")["q"]
    assert {value for row in q.values() for value in row.values()} <= {0, 1}
    assert q["A"]["l"] == 1


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("A,0,C\nC,0,C,0,C,0,A", "--algo td0 --init 0,A=2", {"A": 1, "C": 1}),
        # 2·V(A) + V(C) never changes: A is pulled once, and C twice.
        (
            "A,0,C\nC,0,A\nC,0,A\nB,1,A\nD,5",
            "--algo td0 --init 0,A=3",
            {"A": 2, "C": 2, "B": 3, "D": 5},
        ),
        ("A,0,C\nC,0,A,0,C,0,A", "--algo mc --init 0,A=3", {"A": 2, "C": 2}),
    ],
)
def test_of_several_fixed_points_batch_gives_the_one_that_the_updates_reach(
    text, options, expected
):
    assert cli_json("explain", text, "--batch", *options.split())["values"] == expected


def test_in_a_large_table_only_the_undetermined_entries_are_followed():
    text = "A,0,C\nC,0,C,0,C,0,A\n" + "\n".join(f"s{n},{n % 3 - 1}" for n in range(500))
    values = cli_json("explain", text, "--batch", "--init", "0,A=2")["values"]
    assert (values["A"], values["C"], values["s3"]) == (1, 1, -1)
    loops = "\n".join(f"a{n},0,b{n},0,a{n}" for n in range(60))
    assert "up to 100 entries" in cli("explain", loops, "--batch", "--init", "0,a0=2", status=2)


def test_the_same_goes_for_a_max():
    options = "--batch --actions go --algo q-learning --init 0,A=2"
    q = cli_json("explain", "A,go,0,C\nC,go,0,C,go,0,C,go,0,A", *options.split())["q"]
    assert q == {"A": {"go": 1}, "C": {"go": 1}}


def test_a_final_end_is_terminal():
    assert cli_json("explain E,1,end --init .5")["values"] == {"E": 0.55}
    assert cli_json("explain end,1,E --init .5")["values"] == {"end": 0.6, "E": 0.5}


def test_batch_says_when_there_is_no_fixed_point():
    assert "settle nowhere" in cli("explain A,1,A --batch", status=2)


def test_every_update_is_listed():
    updates = cli_json("explain C,0,D,0,E,1 --init .5 --algo td-lambda --lambda .5")["updates"]
    assert [(u["state"], u["trace"], u["delta"], u["old"], u["new"]) for u in updates[-3:]] == [
        ("C", 0.25, 0.5, 0.5, 0.5125),
        ("D", 0.5, 0.5, 0.5, 0.525),
        ("E", 1, 0.5, 0.5, 0.55),
    ]
    assert len(updates) == 6
    assert [
        u["state"] for u in cli_json("explain C,0,B,0,C,1 --algo mc --visits first")["updates"]
    ] == ["C", "B"]


@pytest.mark.parametrize(
    "typed",
    [
        "A,-1,B,1.5\nB,1",
        "```text\nA,-1,B,1.500\nB,1\n```",
        "\ufeffA,-1,B,1.5  \r\n\r\nB,1\r\n",
        "A, −1, B, +1.5\n# a note\nB, +1.",
        "A -1 B 1.5\nB\t1",
        "A;-1;B;1,5\nB;1;;",
        '"A","-1","B","1.5"\n"B",1,,',
        '"A,-1,B,3/2"\n"B,1"',
    ],
)
def test_episodes_as_people_type_them(typed):
    Path("episodes.txt").write_bytes(typed.encode())
    expected = {"A": -0.1, "B": pytest.approx(0.235)}
    assert cli_json("explain episodes.txt")["values"] == expected
    assert cli_json("explain -", input=typed.encode())["values"] == expected


def test_names_may_hold_spaces_and_have_initial_values():
    assert cli_json("explain", "room 1,0,the hall", "--init", "1, the hall=3")["values"] == {
        "room 1": 1.2,
        "the hall": 3,
    }


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (
            "A,0\nA,0,B,x,C",
            "",
            "line 2, column 7: steps are state, reward: the reward must be a number",
        ),
        ("A,0,,B,1", "", "column 5: an item is missing"),
        ("A,0,B,0;B,1", "", "mixes commas and semicolons"),
        ("A;1,000", "", "ambiguous"),
        ("A;0,5;B;1.000", "", "'1.000' is ambiguous"),
        ("A,0,B 1", "", "may be one item or several"),
        ("A,0,B,0 B,1", "", "give each episode a line"),
        ("A,nan", "", "must be a number"),
        ("\n ", "", "no episode"),
        ("missing.txt", "", "No such file"),
        ("s,a,-1,s,a,-1,s", "--algo q-learning", "--actions"),
        ("s,c,1", "--actions a,b", "column 3: unknown action 'c'; choose from a, b"),
        ("s,a,1,t", "--actions a --algo sarsa", "needs the action taken in 't'"),
        (
            "C,0,D,0,B,0",
            "--world walk",
            "line 1, column 5: walk cannot go from D to B with reward 0",
        ),
        ("C,0,Z,0", "--world walk", "column 5: walk has no state 'Z'"),
        ("r3c0,right,-100,r3c1", "--world cliff", "r3c1 is a cliff"),
        ("A,1", "--init a=2", "'a' is 'A' in the episodes"),
        ("A,1", "--open", "needs a --world"),
    ],
)
def test_errors_give_the_place_and_the_cause(text, options, message):
    assert message in cli("explain", text, *options.split(), status=2)


def resaved(rows, delimiter=",", cell=lambda name, text: text, quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows(
        [rows[0], *([*map(cell, rows[0], row, strict=True)] for row in rows[1:])]
    )
    return text.getvalue()


@pytest.mark.parametrize(
    "save",
    [
        lambda rows: "\ufeff" + resaved(rows, quoting=csv.QUOTE_ALL),
        lambda rows: (
            "sep=;\n"
            + resaved(
                rows,
                ";",
                lambda name, text: (
                    f"{float(text):.2f}".replace(".", ",") if name == "reward" else text
                ),
            )
        ),
        lambda rows: resaved(
            rows,
            "\t",
            lambda name, text: ("FALSE", "TRUE")[int(text)] if name == "terminated" else text,
        ),
        lambda rows: "My run,,\n,,\n" + resaved([[*row[::-1], ""] for row in rows]) + ",,,,\n",
        lambda rows: resaved(
            [
                [name.replace("_", " ").title() for name in rows[0][:8]],
                *(row[:8] for row in rows[1:]),
            ]
        ),
    ],
)
def test_a_log_resaved_by_a_spreadsheet(save):
    ran = cli_json("run --algo sarsa --episodes 3 --max-steps 60 --seed 1 --log log.csv")
    Path("log.csv").write_bytes(
        save(list(csv.reader(Path("log.csv").read_text().splitlines()))).encode()
    )
    assert cli_json("explain log.csv --world cliff --algo sarsa --final")["q"] == ran["q"]


def test_a_sorted_log_is_refused():
    cli("run --world walk --episodes 3 --seed 1 --log log.csv")
    header, *rows = Path("log.csv").read_text().splitlines()
    Path("log.csv").write_text(
        "\n".join([header, *sorted(rows, key=lambda row: row.split(",")[2])])
    )
    assert "sorted" in cli("explain log.csv", status=2)


def test_a_log_past_the_limit_is_refused(monkeypatch):
    cli("run --steps 60 --log log.csv")
    monkeypatch.setattr("tdtui.explain.episodes.MAX_ROWS", 30)
    assert "limit of 30" in cli("explain log.csv", status=2)


@pytest.mark.parametrize(
    ("table_format", "expected"),
    [
        ("text", ["[bold]", "=1+1", "a_b%", r"x\x1b[2J"]),
        ("markdown", [r"\[bold\]", "=1+1", r"a\_b%", r"x\\x1b\[2J"]),
        ("latex", ["{[}bold{]}", r"a\_b\%", r"x\textbackslash{}x1b{[}2J", r"$\delta$"]),
        ("csv", [",[bold],", ",'=1+1,", r"x\x1b[2J"]),
        ("json", ['"[bold]"', '"=1+1"', r'"x\u001b[2J"']),
    ],
)
def test_names_stay_text(table_format, expected):
    output = cli("explain", NAMES, "--format", table_format)
    assert all(text in output for text in expected), output
    assert "\x1b" not in output
    assert "terminal state is worth 0" in output
    assert output.isascii() or table_format != "latex"


@pytest.mark.parametrize(
    ("world", "text", "algo"),
    [
        ("walk", "C,0,B,0,C,0,D,0,E,1\nb,0,c", "n-step"),
        ("cliff", "r3c0,up,-1,r2c0,down\nr2c11,down,-1,r3c11", "sarsa-lambda"),
    ],
)
def test_given_episodes_open_in_the_stepper_with_the_same_result(world, text, algo):
    problem = pose(
        text,
        {"algo": algo, "init": "2,C=7" if world == "walk" else "r2c0:down=3"},
        load_world(world),
    )
    timeline, working = Timeline(as_script(problem)), Working(problem)
    timeline.seek(timeline.script.horizon)
    working.finish()
    assert (timeline.runs[0].table == working.table).all()
    assert timeline.runs[0].episodes == 2
