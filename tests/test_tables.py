"""Starting from a table of values, and saving one."""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdtui.api import InputError, Learner, mdp, parse_map, solve, sweep
from tdtui.tables.sheets import read_sheet
from tdtui.tour.files import load_tour
from tests.helpers import cli, cli_json, press, resume_of, session_of, settle, state_of
from tests.test_any_world import Trap

LAKE = "gym:FrozenLake-v1,desc=[SFF,FFG]"
Q = np.arange(24).reshape(6, 4) / 4 - 2
MOVES = ["left", "down", "right", "up"]
CELLS = ["r0c0", "r0c1", "r0c2", "r1c0", "r1c1", "r1c2"]
NAMED = pd.DataFrame(Q, CELLS, MOVES)
EXPECTED = NAMED[:5].T.to_dict()


def loaded(world, name, *options):
    result = cli_json("run", "--steps", "0", "--world", world, "--init", name, *options)
    return result.get("q") or result["values"]


def markdown(frame):
    rows = [["", *frame.columns], ["---"] * 5, *([s, *map(str, q)] for s, *q in frame.itertuples())]
    return "Results\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows)


LABELLED = {
    "wide.csv": NAMED.to_csv(),
    "european.csv": "My table;;\n" + NAMED.to_csv(sep=";", decimal=",", index_label="State"),
    "state-last.csv": NAMED.assign(state=CELLS).reset_index(drop=True).to_csv(),
    "records.json": NAMED.assign(state=CELLS).to_json(orient="records"),
    "lines.json": NAMED.reset_index(drop=True).to_json(orient="records"),
    "savetxt.csv": f"# {','.join(MOVES[::-1])}\n"
    + NAMED.iloc[:, ::-1].to_csv(index=False, header=False),
    "turned.csv": NAMED.T.to_csv(),
    "compass.csv": NAMED.set_axis([*"WSEN"], axis=1).iloc[::-1, ::-1].to_csv(),
    "long.csv": NAMED.stack().to_csv(header=["Q"], index_label=["state", "action"]),
    "bare-long.csv": NAMED.stack().to_csv(header=False),
    "remarks.csv": NAMED.assign(best="up").to_csv(),
    "printed.txt": str(NAMED.rename_axis("state")),
    "table.md": markdown(NAMED),
    "by-state.json": NAMED.to_json(orient="index"),
    "by-action.json": NAMED.to_json(),
    "pairs.json": json.dumps({str(key): q for key, q in NAMED.stack().items()}),
    "pairs.txt": f"Q = {NAMED.stack().to_dict()}",
    "wrapped.json": json.dumps({"alpha": 0.1, "q_table": NAMED.T.to_dict()}),
}
UNLABELLED = {
    "numpy.csv": "\n".join(",".join(f"{q:.18e}" for q in row) for row in Q),
    "pandas.csv": pd.DataFrame(Q).to_csv(),
    "no-index.csv": pd.DataFrame(Q).to_csv(index=False),
    "printed.txt": str(Q),
    "repr.txt": repr(Q.astype("f4")),
    "lists.json": json.dumps(Q.tolist()),
    "dict.json": json.dumps({state: Q[state].tolist() for state in (4, 0, 2, 1, 3)}),
    "defaultdict.txt": repr(defaultdict(list, enumerate(Q))),
    "lambda.txt": repr(defaultdict(lambda: 0, enumerate(Q))),
    "titled.txt": f"Final Q-table:\n{Q}",
    "lines.txt": "\n".join(f"State {state}: {row}" for state, row in enumerate(Q)),
    "beside.json": json.dumps({"Q": Q.tolist(), "alpha": 0.1}),
    "flat.npy": Q,
    "cube.npy": Q.reshape(2, 3, 4).astype("f4"),
    "turned.npy": Q.T,
}


def saved(name, content):
    np.save(name, content) if name.endswith(".npy") else Path(name).write_text(content, "utf-8")
    Path("map.txt").write_text("SFF\nFFG")
    return name


@pytest.mark.parametrize("name", LABELLED)
@pytest.mark.parametrize("world", [LAKE, "map.txt"])
def test_a_table_with_labels_fits_any_order(world, name):
    assert loaded(world, saved(name, LABELLED[name])) == EXPECTED


@pytest.mark.parametrize("name", UNLABELLED)
def test_one_without_takes_gymnasiums_order_or_asks(name):
    assert loaded(LAKE, saved(name, UNLABELLED[name])) == EXPECTED
    assert "--init-order" in cli(f"run --steps 0 --world map.txt --init {name}", status=2)
    assert loaded("map.txt", name, "--init-order", "left,down,right,up") == EXPECTED


def test_actions_in_another_language_are_asked_for():
    saved("q.csv", NAMED.set_axis(["links", "unten", "rechts", "oben"], axis=1).to_csv())
    assert "Its columns are links" in cli(f"run --steps 0 --world {LAKE} --init q.csv", status=2)
    assert loaded(LAKE, "q.csv", "--init-order", "left down right up") == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "A,1\nB,2\nC,3",
        "state,V\nC,3\nA,1\nB,2",
        "A B C\n1 2 3",
        "V(A),V(B),V(C)\n1,2,3",
        str(pd.Series([1, 2, 3.0], [*"ABC"])),
        pd.Series([1, 2, 3, 0.5, 0.5]).to_csv(index=False),
        str(pd.Series([1, 2, 3, 0.5, 0.5])),
        '{"A": 1, "B": 2, "C": 3}',
        "[1, 2, 3, 0.5, 0.5]",
        "0,1,2,3,.5,.5,1",
        "| s | V(s) |\n|-|-|\n|A|1|\n|B|2|\n|C|3|",
    ],
)
def test_v_on_a_chain(text):
    assert loaded("walk", saved("v.txt", text)) == {"A": 1, "B": 2, "C": 3, "D": 0.5, "E": 0.5}


def test_v_may_be_laid_out_like_its_grid_and_starts_q_too():
    saved("v.csv", "1,2,3\n4,5,0")
    assert [*loaded("map.txt", "v.csv", "--algo", "td0").values()] == [1, 2, 3, 4, 5]
    assert loaded("map.txt", "v.csv")["r1c0"] == dict.fromkeys(MOVES, 4)


@pytest.mark.parametrize("kind", ["npy", "csv", "json", "md"])
@pytest.mark.parametrize("options", ["cliff", "bias", "grid4x3", "walk", "corners", "gym:Taxi"])
def test_what_is_saved_loads_to_the_last_digit(options, kind):
    ran = cli_json(f"run --world {options} --steps 300 --alpha .3 --save t.{kind}")
    order = ("--init-order", "world") if kind == "npy" else ()
    assert loaded(options, f"t.{kind}", *order) == (ran.get("q") or ran["values"])


NAMES = st.sampled_from(
    ["A", "S", "state", "=1+1", "-1", "7", "a|b", "*x*", "(1,2)", "界 x", "up", "Q"]
)


@given(st.lists(NAMES, min_size=2, max_size=4, unique=True), st.sampled_from(["csv", "json", "md"]))
def test_any_names_come_back(names, kind):
    chances = np.full((2, len(names), len(names)), 1 / len(names))
    world = mdp(chances, np.arange(len(names)) + 1, names, ["@go", "stay_here"])
    learner = Learner(world, gamma=0.5, seed=1)
    q = learner.run(steps=20)["q"]
    learner.save(f"q.{kind}", overwrite=True)
    assert Learner(world, init=f"q.{kind}").result()["q"] == q


def test_tdtuis_other_outputs_load_too():
    ran = cli_json("run --steps 200 --out r.csv --log log.csv")
    Path("r.json").write_text(json.dumps(ran))
    cli("explain log.csv --final --out final.csv --save saved.json")
    for name in ("r.csv", "r.json", "final.csv", "saved.json"):
        assert loaded("cliff", name) == ran["q"]


def test_every_command_starts_from_the_table():
    cli("solve --save best.csv")
    start = "--init best.csv --epsilon 0 --seed 1"
    assert cli_json(f"run {start} --episodes 1 --log log.csv")["returns"] == [-13]
    assert cli_json(f"sweep {start} --runs 3 --episodes 2")["rows"][0]["mean"] == -13
    assert cli_json(f"why r3c0 {start} --steps 1")["updates"][0]["old"] == -13
    assert set(cli_json(f"figure cliff {start} --runs 1")["series"][0]["y"]) == {-13}
    assert "give that with --init" in cli("explain log.csv", status=2)
    assert {u["delta"] for u in cli_json("explain log.csv --init best.csv")["updates"]} == {0}
    Path("tour.toml").write_text('title = "a"\ntext = "b"\nsettings.init = "best.csv"')
    assert load_tour(Path("tour.toml"))[0].setup.learners[0].init.values[36, 0] == -13
    cli("solve --world walk --save v.npy")
    before = cli_json("figure walk-values --init v.npy")["series"][0]["y"]
    assert before == pytest.approx(np.arange(1, 6) / 6)


def test_the_api_takes_arrays_dicts_and_frames():
    for table in (Q, NAMED, EXPECTED, dict(enumerate(Q))):
        assert Learner(LAKE, init=table).result()["q"] == EXPECTED
    assert Learner(parse_map("SFF\nFFG"), init=Q, init_order=MOVES).result()["q"] == EXPECTED
    truth = solve("walk")["v_pi"]
    assert sweep("walk", runs=1, episodes=1, alpha=0.001, init=truth)[0]["mean"] < 0.001


def test_an_exercise_with_no_world_takes_its_actions_from_the_table():
    saved("q.txt", "      A    B\ncw   1.5  -2\nccw  3    -6")
    result = cli_json(
        "explain", "(A,cw,B,8)", "--algo", "q-learning", "--alpha", ".5", "--init", "q.txt"
    )
    assert result["q"] == {"A": {"cw": 3.75, "ccw": 3}, "B": {"cw": -2, "ccw": -6}}
    assert "none of the episodes' states" in cli(
        "explain X,cw,1 --algo sarsa --init q.txt", status=2
    )


def test_values_by_name_work_everywhere():
    q = loaded("cliff", "-1,r3c0=2,Q(r2c0,east)=3")
    assert (q["r3c0"]["up"], q["r2c0"]["right"], q["r2c0"]["up"]) == (2, 3, -1)


def test_on_the_screen_a_table_is_coloured_has_its_arrows_and_outlives_its_file():
    cli("solve --save best.npy")
    session = session_of("cliff", journal="run.jsonl")
    assert "Which actions are they?" in press(session, "I 'best.npy enter")
    screen = press(session, "'up,right,down,left enter")
    assert "−13" in screen and "→" in screen and "untried" not in screen.split("\n", 3)[2][40:]
    assert "path: 13 steps" in press(session, "V")
    press(session, "space*5 tab right right escape c ctrl+s 'now.json enter")
    before = state_of(session.stepper.timeline)
    session.close()
    Path("best.npy").unlink()
    again = resume_of("run.jsonl")
    settle(again)
    assert state_of(again.stepper.timeline) == before
    assert Path("run.jsonl").read_text().count('"kind":"table"') == 1
    assert json.loads(Path("now.json").read_text())["r0c0"]["right"] == -14


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (np.array([Trap()]), "", "pickled"),
        (np.zeros((5, 4)), "", "5 rows, but cliff has 48 states"),
        (np.zeros((48, 3)), "", "3 columns, but cliff has 4 actions"),
        (np.full(48, np.nan), "", "V(r0c0) is not a number"),
        (np.zeros((48, 4)), "--init-order world --algo td0", "td0 learns V"),
        (np.zeros((48, 4)), "--init-order up,up,down,left", "twice"),
        (np.zeros(3), "--world bias", "Which states are they?"),
        ("state,up\nr9c9,1", "", "has no state 'r9c9'"),
        ("state,up,jump\nr0c0,1,2", "", "unknown action 'jump'"),
        ("state,up,down\nr0c0,1,2\nr0c1,1,x", "", "line 3: a value must be a number"),
        ("state,up,down\nr0c0,1,2*", "", "not '2*'"),
        ("|\n|", "", "empty"),
        ("r0c0,1\nr0c0,2", "", "twice"),
        ('{"r0c0": {"up": 1}', "", "not whole JSON"),
        ("[[0. 1.]\n ...\n [2. 3.]]", "", "parts left out"),
    ],
)
def test_errors(content, options, message):
    name = saved("t.txt" if isinstance(content, str) else "t.npy", content)
    assert message in cli(f"run --steps 0 --init {name} {options}", status=2)
    assert not Path("ran").exists()


def test_a_map_never_has_a_file_opened_and_saving_never_overwrites():
    cli("solve --save q.csv")
    with pytest.raises(InputError, match="init must be a number"):
        Learner(parse_map('grid = "SG"\ndefaults.init = "q.csv"'))
    assert "already exists" in cli("run --steps 1 --save q.csv", status=2)
    assert ".npy, .csv, .json, .md" in cli("run --steps 1 --save q.pkl", status=2)


def test_cells_that_go_by_pairs_ask_which_is_the_row():
    saved("v.txt", "{(0, 1): 5.0, (1, 0): 7.0}")
    assert "row,column or column,row" in cli("run --steps 0 --world corners --init v.txt", status=2)
    assert loaded("corners", "v.txt", "--init-order", "row,column")["r0c1"] == 5
    assert loaded("corners", "v.txt", "--init-order", "column,row")["r0c1"] == 7


@pytest.mark.parametrize("order", [(), ("--init-order", "world")])
def test_numbered_states_keep_their_numbers_in_whatever_order_they_come(order):
    Path("w.csv").write_text("s,a,s',r\n2,1,0,7\n2,0,1,0\n1,1,0,3\n1,0,0,1")
    best = cli_json("solve --world w.csv --save q.npy")["q_star"]
    assert np.load("q.npy").tolist() == [[0, 0], [1, 3], [3, 7]]
    assert loaded("w.csv", "q.npy", *order) == best
    assert loaded("w.csv", saved("q.csv", "state,0,1\n0,0,0\n1,1,3"), *order)["1"] == best["1"]
    assert Learner("w.csv").step().state == "2"


@pytest.mark.parametrize(
    ("head", "row", "rows"),
    [
        ("state,a,b,c,d\n", "s,0.5,1,2,3\n", 600_000),
        ("", "0.5 1 2 3\n", 600_000),
        ("", "| s | 0.5 | 1 | 2 | 3 |\n", 600_000),
        ("state,action,value\n", "s,a,1\n", 2_000_001),
    ],
)
def test_a_table_past_the_limit_is_refused_before_it_is_read(head, row, rows, monkeypatch):
    monkeypatch.setattr("tdtui.tables.sheets.rejoined", pytest.fail)
    with pytest.raises(InputError, match="more entries than the limit of 2,000,000"):
        read_sheet(head + row * rows)


def test_the_limit_counts_values_and_not_labels_or_blank_lines(monkeypatch):
    monkeypatch.setattr("tdtui.tables.sheets.MAX_ENTRIES", 200)
    monkeypatch.setattr("tdtui.tables.table.MAX_ENTRIES", 200)
    text = "state,a,b\n" + "".join(f"{state},0.5,1\n\n" for state in range(100))
    assert read_sheet(text).values.shape == (100, 2)
    with pytest.raises(InputError, match="limit of 200"):
        read_sheet(text + "100,0.5,1")


def test_a_table_of_one_state_is_reported_in_the_singular():
    Path("one.csv").write_text("state,value\nA,0.2\n")
    assert "as V for 1 state;" in cli("explain A,0,B,1 --init one.csv")
