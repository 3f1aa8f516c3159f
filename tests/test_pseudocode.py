"""Panel 6: its lines, their order, and their numbers."""

import inspect
import re
from dataclasses import replace

import pytest

from tdtui.learning.algorithms import ALGORITHMS
from tests.brute_force import Replayed
from tests.helpers import LECTURE, press, replay_of, session_of

SMALL = 80, 24


def lit(screen):
    return next(line for line in screen.splitlines() if line.startswith("▶"))[1:55].strip()


def lines_of_a_step(session):
    """From the next step's first line to its last, with the screen at each."""
    step, screens = session.stepper.timeline.step + 1, []
    while session.stepper.timeline.step <= step:
        screen = press(session, ")", SMALL)
        if session.stepper.timeline.step == step:
            screens.append(screen)
    return screens


def number(text):
    return float(text.replace("−", "-"))


def test_sarsa_chooses_before_its_update_and_q_learning_after():
    def order(algo):
        session = session_of(algo=algo)
        press(session, "space*5")
        return [lit(screen).split("  ")[0] for screen in lines_of_a_step(session)]

    assert order("sarsa") == [
        "take A; see R and S′", "A′ ← ε-greedy choice in S′", "δ ← R + γ·Q(S′,A′) − Q(S,A)",
        "Q(S,A) ← Q(S,A) + α·δ", "S ← S′; A ← A′",
    ]  # fmt: skip
    assert order("q-learning") == [
        "A ← ε-greedy choice in S", "take A; see R and S′", "δ ← R + γ·max Q(S′,·) − Q(S,A)",
        "Q(S,A) ← Q(S,A) + α·δ", "S ← S′",
    ]  # fmt: skip


def test_nothing_is_shown_before_its_line_has_run():
    session = session_of(algo="sarsa")
    start, take, choose, delta, update, _ = lines_of_a_step(session)
    assert "R=?  S′=?  A′=?" in start
    assert "r3c0 →" not in start
    assert re.search(r"R=−1  S′=r\dc\d  A′=\?", take)
    assert "?" not in choose.split("A′")[1][:4]
    assert ["−0.5" in screen for screen in (take, choose, delta, update)] == [0, 0, 0, 1]
    assert lit(press(session, "(", SMALL)).startswith("S ← S′")
    assert "step 0 " in press(session, "(*9", SMALL)
    assert "0 → −0.5" in lit(press(session, "space", SMALL))


@pytest.mark.parametrize("algo", LECTURE)
def test_the_numbers_are_the_logs(algo):
    settings = {"algo": algo, "alpha": 0.5, "init": 0.25}
    run = Replayed("grid4x3", 150, **settings)
    step = run.updates[-1].step
    row, made = run.steps[step].row, [update for update in run.updates if update.step == step]
    taken = (row["state"], row["action"]), (row["state"], None)
    own = next(u for u in made if ALGORITHMS[algo].waits or (u.state, u.action) in taken)
    session = session_of("grid4x3", **settings)
    screen = press(session, f"g '{step} enter 6", SMALL)
    assert (
        f"S={row['state']}  A={row['action']}  R={row['reward'].replace('-', '−')}  S′={row['next_state']}"
        in screen
    )
    shown = (
        re.search(r"(\S+) → (\S+)$", lit(screen)).groups()
        + re.search(r"target (\S+)", screen).groups()
    )
    assert [*map(number, shown)] == pytest.approx([own.old, own.new, own.target], abs=6e-4)

    source = press(session, "S", (120, 40))
    assert "update" in next(line for line in source.splitlines() if "▶" in line)
    whole = "".join(press(session, "Z", (120, 40)).replace("▶", "").split())
    assert "".join(inspect.getsource(ALGORITHMS[algo].rule).split()) in whole


def test_the_diagram_lights_the_max_among_all_actions():
    run = Replayed("cliff", 300)
    screen = press(session_of(), "g '300 enter 6", SMALL).splitlines()
    state = run.steps[300].row["next_state"]
    values = [run.steps[299].table[state, action] for action in run.actions[state]]
    at = next(y for y, line in enumerate(screen) if "●↑" in line)
    assert [*map(number, screen[at + 1][56:].split())] == pytest.approx(values, abs=6e-3)
    assert number(screen[at - 2].split(f"○ {state} max")[1]) == pytest.approx(max(values), abs=6e-4)


def test_of_many_actions_the_shares_still_give_the_mean():
    screen = press(session_of("windy-king", algo="expected-sarsa"), "g '900 enter 6", SMALL)
    rows = [line[56:].split() for line in screen.splitlines()]
    at = next(y for y, row in enumerate(rows) if "●×5" in row)
    shares, values = [number(text[:-1]) for text in rows[at + 1]], [*map(number, rows[at + 2])]
    assert sum(shares) == pytest.approx(1, abs=0.003)
    mean = sum(share * value for share, value in zip(shares, values, strict=True))
    assert mean == pytest.approx(number(rows[at - 2][-1]), abs=0.02)
    assert rows[at - 2][-2] == "E[Q]"


def test_settings_change_the_lines():
    screen = press(session_of(algo="sarsa-lambda", trace="replacing", summed=True), "space 6 Z")
    assert "e(S,A) ← 1 " in screen
    assert "holds −0.5" in screen
    assert "apply all that was held back" in screen
    assert "for first visit" in press(session_of("walk", algo="mc", visits="first"), "6")


def test_a_driven_sarsa_updates_the_step_before_first():
    session = session_of(algo="sarsa")
    assert "A′=your next move" in press(session, "6 d up", SMALL)
    press(session, "right d b")
    delta, update, take, *_ = lines_of_a_step(session)
    assert "−1 of the step before" in delta
    assert "0 → −0.5" in lit(update)
    assert lit(take).startswith("take A")


def test_in_a_comparison_and_a_replay():
    session = session_of(journal="run.jsonl")
    assert "A′ ← ε-greedy" in press(session, "space*9 c o 6", SMALL)
    assert "A′" not in press(session, "o", SMALL)
    session.close()
    screen = press(replay_of(), ")", SMALL)
    assert lit(screen).startswith("S ← the start")
    assert "replay" in screen


@pytest.mark.parametrize("view", ["value", "traces", "delta", "visits"])
def test_before_the_move_every_view_has_the_numbers_of_the_step_before(view):
    def numbers(screen):
        rows = screen.splitlines()[2:]
        return re.findall(
            r"[−+]?[\d.]+", next(rows[y + 1] for y, row in enumerate(rows) if " E " in row)
        )

    session = session_of("walk", algo="td-lambda", init=0.3, gamma=0.9)
    before = press(session, f"v '{view} enter space*3 6", SMALL)
    waiting = press(session, ") )", SMALL)
    assert "R=?" in waiting
    assert numbers(waiting) == numbers(before) != numbers(press(session, ")*4", SMALL))


def test_a_formula_may_have_braces(monkeypatch):
    monkeypatch.setitem(ALGORITHMS, "td0", replace(ALGORITHMS["td0"], target="R + γ·{V(S′)}"))
    assert "δ ← R + γ·{V(S′)}" in press(session_of("walk"), "space 6")
