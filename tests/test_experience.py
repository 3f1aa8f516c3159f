"""Experience in each course's own notation."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import cli, cli_json, press

Q = "--algo q-learning --alpha 1 --gamma 0.9"
AVERAGE = "--algo mc --alpha 1/n"


def explained(text, options=""):
    return cli_json("explain", "-", *options.split(), input=text)


def learned(text, options=""):
    result = explained(text, options)
    if "values" in result:
        return {state: round(v, 9) for state, v in result["values"].items() if v}
    return {f"{s}:{a}": round(q, 9) for s, row in result["q"].items() for a, q in row.items() if q}


@pytest.mark.parametrize("actions", ["", "--actions 0,1"])
@pytest.mark.parametrize(
    "text",
    [
        "(1, 0, 1, 2)\n(0, 0, 0, 1)",
        "(1, 0, 1, 2, True)\n(0, 0, 0, 1, False)",
        "(1, 0, 1, 2, 1)\n(0, 0, 0, 1, 0)",
        "1,0,1.0,2,True\n0,0,0.0,1,False",
        "[(1, 0, 1, 2), (0, 0, 0, 1)]",
        "data = [\n    (1, 0, 1, 2),  # the first\n    (0, 0, 0, 1),\n]",
        "[[1 0 1 2]\n [0 0 0 1]]",
        "（1，0，1，2）\n（0，0，0，1）",
        "(1, 0, 1, 2, True, False, {'prob': 1.0})\n(0, 0, 0, 1, False, False, {})",
        "prev_state,action,reward,state\n1,0,1,2\n0,0,0,1",
        "s0,a,r,s1\n1,0,1,2\n0,0,0,1",
        "s,a,r,s_\n1,0,1,2\n0,0,0,1",
        "⟨1, 0, 1, 2⟩\n⟨0, 0, 0, 1⟩",
        "<1,0,1,2>, <0,0,0,1>.",
        r"$\langle 1, 0, 1, 2 \rangle$, $\langle 0, 0, 0, 1 \rangle$",
        "('1', '0', 1, '2')\n(“0”, “0”, 0, “1”)",
        "1 -> 0 -> 1 -> 2\n0 → 0 → 0 → 1",
        "1 --0,1--> 2\n0 --0,0--> 1",
        "1. (1, 0, 1, 2)\n2. (0, 0, 0, 1)",
        "- `(1, 0, 1, 2)`\n- `(0, 0, 0, 1)`",
        "(np.int64(1), 0, np.float64(1.0), 2, np.True_)\n(0, 0, 0.0, 1, np.False_)",
        "(s, a, r, s')\n(1, 0, 1, 2)\n(0, 0, 0, 1)",
        "s,a,sp,r\n1,0,2,1\n0,0,1,0",
        "# state action next_state reward\n1.0e+00 0.0e+00 2.0e+00 1.0e+00\n0.0 0.0 1.0 0.0",
        "State Action Reward NextState\n1 1 0 1 2\n2 0 0 0 1",
        "#>  State Action Reward Next State\n#> 1  1 0 1 2\n#> 2  0 0 0 1",
        "| t | $S_t$ | $A_t$ | $R_{t+1}$ | $S_{t+1}$ |\n|--|--|--|--|--|\n|0|1|0|+1|2 (done)|\n|0|0|0|0|1|",
        "$s$ & $a$ & $r$ & $s'$ \\\\ \\hline\n1 & 0 & 1 & 2 \\\\\n0 & 0 & 0 & 1 \\\\",
        "Step 1: s=1, a=0, s'=2, r=1\nStep 2: s=0, a=0, s'=1, r=0",
        "State: 1, Action: 0, Reward: 1, Next State: 2, eps: 0.3\n"
        "State: 0, Action: 0, Reward: 0, Next State: 1, eps: 0.3\nTotal reward: 1",
        '[{"s": 1, "a": 0, "r": 1, "s2": 2}, {"s": 0, "a": 0, "s2": 1, "r": 0}]',
        "Transition(state=1, action=0, next_state=2, reward=1)\n"
        "Transition(state=0, action=0, next_state=1, reward=0)",
    ],
)
def test_two_transitions_however_they_are_written(text, actions):
    assert learned(text, f"{Q} {actions}") == {"1:0": 1, "0:0": 0.9}


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("P, go, Q, -1\nQ, go, x, +10", "--actions go --alpha .5", {"P:go": -0.5, "Q:go": 5}),
        ("[u; go, 2, u; go, 2, end]", f"{AVERAGE} --visits first", {"u": 4}),
        ("u; go, 2, u; go, 2, end;", "--algo mc-control --alpha 1/n --visits first", {"u:go": 4}),
        ("(1,1),-1,(1,2),5", "--algo mc --alpha 1", {"(1,1)": 4, "(1,2)": 5}),
        ("(1, 1) -1 → (1, 2)", "--alpha 1 --init (1,2)=3", {"(1,1)": 2, "(1,2)": 3}),
        (r"1. $(1,1)_{-.5} \to (1,2)_{+1}$", AVERAGE, {"(1,1)": 0.5, "(1,2)": 1}),
        ("u, 0, v, 1, terminal", "--init .5", {"u": 0.5, "v": 0.55}),
        ("u, 0, v, 1, T.", "--init .5 --terminal T,x", {"u": 0.5, "v": 0.55}),
        ("B - 4 -> A + 5 -> terminate", f"{AVERAGE} --init 9", {"B": 1, "A": 5}),
        ("B−4 → A+5 → (end)", f"{AVERAGE} --init 9", {"B": 1, "A": 5}),
        ("B —4→ A —5→ end", AVERAGE, {"B": 9, "A": 5}),
        (r"B \xrightarrow{-4} A \xrightarrow{5} end", AVERAGE, {"B": 1, "A": 5}),
        ("B → A (r=-4) → end (r=5)", AVERAGE, {"B": 1, "A": 5}),
        ("B -> A, reward -4\nA -> end, reward 5", AVERAGE, {"B": 1, "A": 5}),
        ("1 -> 2, 4\n2 -> 3 : 5\n3 -> 4 (7)", AVERAGE, {"1": 16, "2": 12, "3": 7}),
        ("states = [0, 1, 2]\nrewards = [3, 4]", AVERAGE, {"0": 7, "1": 4}),
        (
            "| t | 0 | 1 | 2 |\n|-|-|-|-|\n| S | B | A | end |\n| R | | -4 | 5 |",
            AVERAGE,
            {"B": 1, "A": 5},
        ),
        ("t,S_t,R_t\n0,B,-\n1,A,-4\n2,end,5", AVERAGE, {"B": 1, "A": 5}),
        ("S,A,R\nB,x,-4\nA,y,", "--algo sarsa --alpha 1 --init A:y=5", {"B:x": 1, "A:y": 5}),
        ("A 0 B 0\nB 1 (x5)\n1 x B,1\nB 0", "--batch", {"A": 0.75, "B": 0.75}),
        ("s=A, r=0, s'=B\ns=B, r=1, s'=A, done=True", "--alpha 1 --init 5", {"A": 5, "B": 1}),
        ("s=A, r=0, s'=A, done=True, truncated=True", "--alpha 1 --init 5", {"A": 5}),
        ("u,go,0,v,go,1", "--algo td0", {"v": 0.1}),
        ("u,exit,-10\nv,go,0,u", "--actions go,u:exit --alpha 1", {"u:exit": -10, "v:go": -10}),
        ("u,exit,-10\nv,go,0,u", "--actions go,exit --alpha 1", {"u:exit": -10}),
        ("s,a,r,sp\n0,1,0,1\n1,1,1,2", "--actions 0,1", {"1:1": 0.1}),
        (",state,action,reward,next_state,done\n0,14,2,1.0,15,True", "--algo sarsa", {"14:2": 0.1}),
        ("0,1,0,1\n1,1,1,2", f"{Q} --order s,a,s2,r", {"0:1": 1, "1:1": 2}),
        ("from,via,to,pay\nA,go,B,3", f"{Q} --order s,a,s2,r", {"A:go": 3}),
        ("1 A go 2 B\n2 B go 3 end", AVERAGE, {"A": 5, "B": 3}),
        ("A,B,2\nB,C,3\nC,end,1", AVERAGE, {"A": 6, "B": 4, "C": 1}),
        ("(A,1,B)\n(B,1,end)\n(B,5,end)", AVERAGE, {"A": 2, "B": 3}),
        ("Ep. 1: (A, go, B, 1), (B, go, x, 1)\nEp. 2: (B, go, x, 5)", AVERAGE, {"A": 2, "B": 3}),
        ("[(A, 1), (B, 1)]\n[(B, 5)]", AVERAGE, {"A": 2, "B": 3}),
        ("[[A, 1, B, 1], [B, 5]]", AVERAGE, {"A": 2, "B": 3}),
        ("Episode 1\nA 1\nB 1\n\nEpisode 2\nB 5", AVERAGE, {"A": 2, "B": 3}),
        ("state,reward\nA,1\nB,1\n\nB,5", AVERAGE, {"A": 2, "B": 3}),
        ("trial,state,reward\nx,A,1\n,B,1\ny,B,5", AVERAGE, {"A": 2, "B": 3}),
        ("s0=A, r1=1, s1=B, r2=1\ns0=B, r1=5", AVERAGE, {"A": 2, "B": 3}),
        ("[((1, True), 0, 2), ((2, True), 1, 3)]", AVERAGE, {"(1,True)": 5, "(2,True)": 3}),
        ("s,a,r,s'\n(0,0),up,1,(0, 1)\n(0,1),up,1,None", AVERAGE, {"(0,0)": 2, "(0,1)": 1}),
        ("(A,l,0,B)\n(B,r,1,end)", "--algo sarsa --alpha 1 --init B:r=2", {"A:l": 2, "B:r": 1}),
        ("r3c0,north,-1,r2c0,E,-1,r2c1", "--world cliff", {"r3c0:up": -0.5, "r2c0:right": -0.5}),
        ("(36, 0, -1, 24, False)", "--world gym:CliffWalking-v1", {"r3c0:up": -0.1}),
        ("(14, 2, 1.0, 15)", "--world gym:FrozenLake-v1", {"r3c2:right": 0.1}),
        ("A,left,0,B,b3,0.9,end", "--world bias", {"B:b3": 0.09}),
    ],
)
def test_exercises(text, options, expected):
    assert learned(text, options) == expected


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("0,1,2,3", "--alpha 1", {"0": 1, "2": 3}),
        ("A,0,B,0\nB,0,C,1\nC,0,D,1\nD,0,E,1\nE,0,F,1", "--alpha 1", {"F": 1}),
        ("A,1,B\nB,1,end", AVERAGE, {"A": 1, "B": 1}),
        ("# state, reward\nA,1\nB,2", AVERAGE, {"A": 1, "B": 2}),
        (
            "s,→,1,s,<,2,s,>,3",
            "--actions →,<,> --gamma 0 --alpha 1",
            {"s:→": 1, "s:<": 2, "s:>": 3},
        ),
        ("f(x),1,$5,2,$10,3,s',4", "--alpha 1", {"f(x)": 1, "$5": 2, "$10": 3, "s'": 4}),
        ('"a->b",1,True,2,False', "--alpha 1", {"a->b": 1, "True": 2}),
        ("A ← 1 B → 2", "--actions ←,→ --alpha 1", {"A:←": 1, "B:→": 2}),
        ("a & b,1,a & c,2", "--alpha 1", {"a & b": 1, "a & c": 2}),
        (
            "game1,x:1,1,trial 2,x:2,2",
            "--actions x:1,x:2 --alpha 1",
            {"game1:x:1": 1, "trial 2:x:2": 2},
        ),
        ("s,1\nr,2", "--alpha 1", {"s": 1, "r": 2}),
        ("s=1,1,s=2,2", "--alpha 1", {"s=1": 1, "s=2": 2}),
        ("state 1,1,state 2,2", "--alpha 1", {"state 1": 1, "state 2": 2}),
        ("game,1,trial,2\ntrial,4", AVERAGE, {"game": 3, "trial": 3}),
        ("terminal,1,gate,2,terminal", "--alpha 1", {"terminal": 1, "gate": 3}),
    ],
)
def test_plain_lines_are_episodes_and_states_have_any_names(text, options, expected):
    assert learned(text, options) == expected


def test_the_output_says_how_it_was_read():
    assert "rows of state, action, next state, reward: 2 steps in 1 episode" in cli(
        "explain", "(P,go,Q,-1)\n(Q,go,x,10)"
    )
    assert "rows of state, action, reward, next state" in explained("(1,0,1,2)", Q)["reading"][0]
    assert "--order s,r,s2" in cli("explain", "A,1,B\nB,1,end", "--algo", "mc")


def test_the_stepper_says_how_it_was_read(monkeypatch):
    screens = []
    monkeypatch.setattr("tdtui.cli.screens.check_terminal", lambda: None)
    monkeypatch.setattr("tdtui.cli.screens.gc.disable", lambda: None)

    def run_app(session, begin):
        begin(session)
        screens.append(press(session, ""))

    monkeypatch.setattr("tdtui.cli.screens.run_app", run_app)
    cli("explain", "(r3c0,up,r2c0,-1)", "--world", "cliff", "--open")
    assert "Read as rows of state, action, next state, reward." in screens[0]


def test_a_column_that_is_left_out_is_not_taken_for_the_actions():
    assert explained("state,reward,next_state,transaction\nA,1,B,x")["reading"] == [
        "Read as rows of state, reward, next state, leaving out transaction: 1 step in 1 episode."
    ]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("(1, right, 2, -1)", Q),
        ("(0, right, 1, 0), (1, right, 2, 1)", Q),
        ("state,reward,next_sate\nA,1,B", ""),
        ("state,reward,then\nA,1,B\nB,1,C\nC,1,A", ""),
        ("s,r,s2,over\nA,1,B,False\nB,1,A,True", ""),
        ("state,action,rewrad,next_state\nA,go,1,B", ""),
        ("1,0,2,5\n2,0,3,5\n3,0,4,5", Q),
        ("(0, 1, 2, 3)", "--algo td0"),
        ("(0, 1, 2)\n(5, 1, 3)", "--algo td0"),
        ("A,B,1", "--algo td0"),
        ("A,B,C,1", "--algo td0"),
        ("A,0,1,B", "--algo td0"),
        ("A,0,B,1", Q),
        ("(A,0)\n(B,1)", "--algo mc"),
        ("(0,1,0,1,0)\n(1,1,1,2,1)", "--algo sarsa"),
        ("\n".join(f"0,{t},{t + 3},1,0,{t + 4}" for t in range(6)), Q),
    ],
)
def test_where_two_readings_are_possible_it_asks(text, options):
    assert "--order" in cli("explain", text, *options.split(), status=2)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("(A,0,B,1", "", "line 1, column 1: this '(' is never closed"),
        ("(A,0,B,1]", "", "column 9: this ] does not close ("),
        ("A -0-> B -1-> end", "", "a minus sign or part of the arrow"),
        ("S,R\nA,0\nB,1\nend,2", "", "line 4: a terminal state has a reward"),
        ("A,0,B,0,...", "", "is no state"),
        ("(A,go,1,B)\n(B,go,1)", "--order s,a,r,s2", "line 2, column 2: this row has 3 items"),
        ("A,1", "--order s,x", "unknown column 'x'"),
        ("s,r,s2\nA,1,B\nB,1,A (bump)", "", "is 'A (bump)' the state 'A'"),
        ("s,r,done\nA,1,0\nB,1,0", "", "add a column next_state"),
        ("x,1,A,1", "--terminal x", "x is terminal, so nothing can follow it"),
        ("u,go,1,v", "--actions u:go", "gives 'v' no action"),
        ("u,go,1", "--actions go,w:go", "the state 'w', which no episode has"),
        ("u,go,1", "--actions go,u:exit", "does not allow"),
        ("u,exit,-10\nv,go,0,u", "--algo expected-sarsa", "add --actions exit,go"),
        ("(36,0,-1,24)", "--world cliff", "only in a gym: world"),
    ],
)
def test_errors(text, options, message):
    assert message in cli("explain", text, *options.split(), status=2)


@pytest.mark.parametrize("header", ["state,action,reward,next_state,next_action\n", ""])
def test_a_next_action_that_is_not_taken_is_reported(header):
    text, options = header + "A,l,0,B,l\nB,r,1,end,l", "--algo sarsa --alpha 1 --init B:l=7"
    result = explained(text, options)
    assert result["q"]["A"]["l"] == 7
    assert "'l', that is not the action then taken, 'r'" in " ".join(result["reading"])
    assert "then taken" not in str(explained(text.replace("B,l", "B,r"), options))


@pytest.mark.parametrize("line", ["A,1", "A x 1", "(0,0,0,1)", "A,0,B,0,C,1"])
def test_too_much_is_refused_before_it_is_read(line, monkeypatch):
    monkeypatch.setattr("tdtui.explain.experience.records_of", None)
    steps = 3 if "C" in line else 1
    Path("long.txt").write_text(f"{line}\n" * (2_000_000 // steps + 1))
    assert "the limit of" in cli("explain long.txt", status=2)


STEP = st.tuples(
    st.sampled_from(["A", "room 2", "(1,2)"]), st.sampled_from(["go", "stay"]), st.integers(-3, 3)
)
FORMS = {
    "tuples": lambda rows: "\n".join(f"({s}, {a}, {r}, {to})" for s, a, r, to in rows),
    "reward last": lambda rows: str([[s, a, to, r] for s, a, r, to in rows]),
    "done": lambda rows: "\n".join(f"⟨{s}; {a}; {r}; {to}; {to == 'end'}⟩" for s, a, r, to in rows),
    "csv": lambda rows: (
        "R,Next State,S,A\n" + "\n".join(f"{r},{to},{s},{a}" for s, a, r, to in rows)
    ),
    "labels": lambda rows: "\n".join(f"s={s}, a={a}, r={r}, s'={to}" for s, a, r, to in rows),
}


@pytest.mark.parametrize("form", FORMS)
@given(episodes=st.lists(st.lists(STEP, min_size=1, max_size=4), min_size=1, max_size=3))
def test_rows_join_into_the_episodes_that_they_came_from(form, episodes):
    lecture = "\n".join(
        ",".join(str(item) for step in steps for item in step) for steps in episodes
    )
    rows = [
        (*step, following[0])
        for steps in episodes
        for step, following in zip(steps, [*steps[1:], ["end"]], strict=True)
    ]
    options = "--algo sarsa-lambda --init 1"
    assert (
        explained(FORMS[form](rows), options)["updates"] == explained(lecture, options)["updates"]
    )


def test_a_long_file_with_no_header_reads_as_its_tuples_do():
    rows = [f"{n % 7},{n % 2},{n % 3 - 1},{(n + 1) % 7},{n % 5 == 0}" for n in range(600)]
    options = "--algo sarsa-lambda --terminal 9 --final"
    rows[-1] = rows[-1].replace("False", "True")
    as_tuples = explained("\n".join(f"({row})" for row in rows), options)
    assert explained("\n".join(rows), options) == as_tuples


@pytest.mark.parametrize(
    ("rows", "said"), [(3, "So does 1 later row."), (4, "So do 2 later rows.")]
)
def test_further_next_actions_that_were_not_taken_are_counted(rows, said):
    log = "s,a,r,s2,a2\n" + "A,left,0,A,right\n" * rows
    assert said in " ".join(cli("explain - --algo sarsa --final", input=log).split())
