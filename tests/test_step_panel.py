"""The step panel: its sums, checked as a student would with a calculator, and its words."""

import re
from decimal import Decimal

import pytest

from tdtui.render.drawing.palette import make_palette
from tdtui.render.step import step_page, step_remarks
from tests.helpers import LECTURE, press, session_of, timeline_of

PLAIN = make_palette("none")
NUMBER = r"[−+]?\d[\d.]*(?:e−?\d+)?"
SUM = re.compile(rf"(?:=|←|holds) +([−\d(][−+·^()\d. e]*?) += ({NUMBER})")


def text_of(line):
    return "".join(text for text, _ in line)


def evaluated(text):
    return eval(text.replace("−", "-").replace("·", "*").replace("^", "**"))


def last_digit(line):
    """An exact number drops its zeros, so the finest place in the line is the one that was rounded."""
    values = re.findall(NUMBER, line)
    return 10.0 ** min(Decimal(each.replace("−", "-")).as_tuple().exponent for each in values)


def check_sums(timeline, steps):
    checked = 0
    for _ in range(steps):
        timeline.advance(1)
        record, shown = timeline.runs[0].record, {}
        for remark in step_remarks(record, PLAIN, 40):
            for line in map(text_of, (*remark.lines, remark.brief or [])):
                for numbers, result in SUM.findall(line):
                    assert evaluated(numbers) == pytest.approx(
                        evaluated(result), abs=1.5 * min(last_digit(result), 1), rel=1e-12
                    ), line
                    checked += 1
            line = text_of(remark.brief or remark.lines[0])
            if update := re.match(rf"[VQ]\((\w+),?(\w*)\) ← .*? = ({NUMBER})", line):
                action = record.world.actions.index(update[2]) if update[2] else 0
                shown[record.world.states.index(update[1]), action] = evaluated(update[3])
        if len(record.updates) < 30 and not record.settings.summed:
            assert shown == pytest.approx({at: record.after[at] for at in shown}, abs=0.006)
            assert {*zip(*record.change.nonzero(), strict=True)} <= set(shown)
    return checked


@pytest.mark.parametrize("algo", LECTURE)
@pytest.mark.parametrize(
    "options", [{}, {"summed": True, "max_steps": 4}, {"alpha": "1/n", "max_steps": 5}]
)
def test_every_sum_on_the_screen_is_right_to_its_last_digit(algo, options):
    assert check_sums(timeline_of("grid4x3", algo=algo, init=0.3, **options), 150) > 50


@pytest.mark.parametrize(
    "options",
    [
        {"algo": "td0"},
        {"algo": "td-lambda", "alpha": "1/n^0.7", "lam": 0.95},
        {"algo": "expected-sarsa", "epsilon": "1/n", "gamma": 0.987654321},
    ],
)
def test_so_are_the_cliffs_large_ones(options):
    assert check_sums(timeline_of("cliff", **options), 300) >= 600


def test_and_a_lakes_tiny_ones():
    assert check_sums(timeline_of("lake", algo="td0", init=1e-9, gamma=0.9), 100) >= 200


def test_each_number_stands_under_its_symbol_in_its_colour():
    timeline, palette = timeline_of(), make_palette("256")
    timeline.seek(900)
    symbols, numbers = next(
        r for r in step_remarks(timeline.runs[0].record, palette) if r.brief
    ).lines
    for (symbol, ink), (number, number_ink) in zip(symbols[2:], numbers[2:], strict=False):
        assert (len(symbol), ink) == (len(number), number_ink)
    inks = {symbol.strip(): ink.plain for symbol, ink in symbols}
    assert [inks[name] for name in ("δ", "R", "max Q(S′,·)", "Q(S,A)")] == [
        palette.delta, palette.reward, palette.next_state, palette.state,
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("world", "options", "phrase"),
    [
        ("lake", {}, r"chose \w+ \(.*\), slipped \w+"),
        ("gym:FrozenLake-v1", {}, r"chose down \(.*\), slipped right"),
        ("gym:CliffWalking-v1", {}, "fell off the cliff"),
        ("windy", {}, "wind lifted it 2"),
        ("cliff", {}, r"\(explored\)"),
        ("cliff", {}, "fell off the cliff"),
        ("cliff", {"algo": "sarsa"}, r"Uses A′ = \w+ \(.*\), not the max"),
        ("cliff", {"algo": "q-lambda"}, "is not greedy: the traces of .* are cut"),
        ("cliff", {"max_steps": 5}, "cut off, not ended"),
        ("walk19", {}, r"Waiting: V\(J\) needs 3 more rewards"),
        ("walk", {"algo": "mc"}, "Waiting for the episode to end"),
        ("walk", {"algo": "mc"}, r"later visits: 0\.\d+"),
        ("teleport", {}, "was teleported"),
    ],
)
def test_it_says_what_happened(world, options, phrase):
    timeline = timeline_of(world, **options)
    while not re.search(phrase, "\n".join(map(text_of, step_page(timeline.views()[0], PLAIN)))):
        assert timeline.step < 600
        timeline.advance(1)


@pytest.mark.parametrize("algo", ["sarsa", "q-learning", "expected-sarsa"])
def test_an_action_is_plainly_greedy_only_if_the_screen_shows_it_as_the_best(algo):
    timeline, said = timeline_of(algo=algo), set()
    for _ in range(400):
        timeline.advance(1)
        view = timeline.views()[0]
        why = re.search(r"chose \w+ \((.*?)\)", text_of(step_page(view, PLAIN)[0]))[1]
        state, action, _ = view.record.transition.place
        assert why != "greedy" or view.table[state, action] == view.values[state]
        said.add(why)
    assert {"greedy", "was greedy"} < said
    assert ("greedy when chosen" in said) == (algo == "sarsa")


def test_a_tiny_initial_value_is_drawn():
    assert "Waiting for the episode" in press(session_of(algo="mc", init=1e-300), "space")


def test_the_hint_offers_the_tour_only_outside_it():
    session = session_of()
    assert "t starts a guided tour" in press(session, "")
    screen = press(session, "t g '0 enter")
    assert "space takes a step, and b takes it back." in screen
    assert "guided tour" not in screen
    assert "guided tour" not in press(session, "Z Z")
    assert "guided tour" not in press(session, "z")
