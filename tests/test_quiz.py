"""Questions on the screen."""

import re

import pytest

from tdtui.base.checks import InputError
from tdtui.quiz.answers import read_answer
from tdtui.quiz.questions import KINDS, LETTERS, next_question
from tdtui.render.dialogs.quiz import answer_lines, question_lines
from tdtui.render.drawing.palette import make_palette
from tests.app import screen_of
from tests.helpers import LECTURE, finished, press, session_of, state_of, timeline_of
from tests.terminal import Terminal


def text_of(lines):
    return "\n".join("".join(text for text, _ in line) for line in lines)


@pytest.mark.parametrize("algo", LECTURE)
def test_questions_are_right_and_can_be_worked_by_hand(algo):
    timeline, palette = timeline_of("grid4x3", algo=algo, alpha=0.5, init=0), make_palette("256")
    for kind in KINDS * 2:
        before = state_of(timeline)
        question = finished(next_question(timeline, 0, kind))
        assert state_of(timeline) == before
        update, asked = question.parts.update, text_of(question_lines(question, palette))
        assert abs(update.change) >= 0.005
        assert not re.search(r"\.\d{5}", asked)
        if question.kind == "entries":
            moved = {(s, a) for s, a in zip(*question.record.change.nonzero(), strict=True)}
            right = " ".join(LETTERS[at] for at, e in enumerate(question.choices) if e[1:] in moved)
        else:
            exact = {"target": update.target.value, "delta": update.delta, "new": update.new}[
                question.kind
            ]
            shown = getattr(question.working, question.kind).item()
            assert shown == pytest.approx(exact, abs=0.011 if question.is_rounded else 1e-12)
            right = f"{shown:.{question.decimals}f}"
            assert not question.mark(f"{shown + 0.1:.3f}").is_right
        assert question.mark(right).is_right
        # Each sum of the working adds up as it is written.
        for line in text_of(answer_lines(question, "", None, palette)).split("\n")[-3:] * (
            question.kind != "entries"
        ):
            *_, total, result = re.split(
                "[=←]", line.replace("−", "-").replace("·", "*").replace("^", "**")
            )
            assert eval(total) == pytest.approx(float(result), abs=1e-9)
        timeline.seek(question.record.step)


@pytest.mark.parametrize(
    ("typed", "value"),
    [("−1,25", -1.25), ("3/4", 0.75), ("0.5 + 1 = 1.5", 1.5), ("- .5", -0.5), ("'-2", -2)],
)
def test_numbers_as_people_type_them(typed, value):
    assert read_answer(typed).value == value


def test_a_wrong_answer_gets_its_mistake_and_then_the_working():
    session = session_of(gamma=0.9)
    asked = press(session, "Q", (80, 24))
    assert "Q(r3c0,·):  up −0.5  right −50  down −0.5  left −0.5" in asked
    assert "What is the target?" in asked
    assert "−1.45" not in asked
    assert session.stepper.timeline.step == 7
    assert "'x' is not a number" in press(session, "x enter", (80, 24))
    told = press(session, "backspace '-1.5 enter", (80, 24))
    assert re.search(
        r"(?s)-1.5 is wrong. Yours fits a target with no γ.*= −1 \+ 0.9·\(−0.5\) = −1.45", told
    )
    assert session.stepper.timeline.step == 8
    assert "What is the error δ?" in press(session, "enter", (80, 24))
    assert re.search(r"(?s)1 of 2 right.*Right\.", press(session, "'-1.675 enter", (80, 24)))
    assert "Quiz" not in press(session, "escape", (80, 24))


def test_forgetting_the_traces_is_named():
    timeline = timeline_of("cliff", algo="sarsa-lambda")
    question = finished(next_question(timeline, 0, "entries"))
    own = LETTERS[question.choices.index(question.parts.update.entry)]
    assert question.mark(own).mistake.name == "no-traces"


def test_the_traces_left_include_the_steps_own():
    timeline = timeline_of("walk", algo="td-lambda", gamma=0.9, seed=2)
    timeline.seek(12)
    question = finished(next_question(timeline, 0, "entries"))
    timeline.seek(question.record.step - 1)
    traces = timeline.runs[0].record.traces[:, 0]
    assert traces[question.parts.update.entry.state] > 0
    names = ", ".join(f"V({name})" for name, trace in zip("ABCDE", traces, strict=False) if trace)
    assert f"earlier steps: {names}\n" in text_of(question_lines(question, make_palette("256")))
    with pytest.raises(InputError, match="type letters from a"):
        question.mark("C D")


def test_it_passes_the_steps_where_nothing_happens():
    session = session_of("lake")
    assert "R +1" in press(session, "Q")
    assert session.stepper.timeline.step > 20


def test_summed_updates_are_refused():
    assert "no questions on summed updates" in press(session_of(summed=True), "Q")


def test_the_command_opens_on_a_question():
    with Terminal("quiz", "--world", "walk", "--seed", "1") as terminal:
        terminal.expect("What is the target")
        terminal.press("enter")
        assert terminal.expect(r"target = R \+ γ·V\(S′\) = ")


def test_a_mistake_that_changes_the_last_decimal_is_not_right():
    timeline, marked = timeline_of("lake"), []
    for _ in range(12):
        question = finished(next_question(timeline, 0, "target"))
        right = question.working.target.item()
        no_gamma = right + 0.01 * question.backup.onward.item()
        if abs(no_gamma - right) > 0.0006:
            marked.append(question.mark(repr(no_gamma)))
        timeline.seek(question.record.step)
    assert {(each.is_right, each.mistake.name) for each in marked} == {(False, "no-gamma")}


def test_an_answer_that_is_typed_before_its_question_shows_keeps_its_sign(monkeypatch):
    monkeypatch.setattr("tdtui.ui.actions.quizzing._AT_ONCE", 0)
    monkeypatch.setattr("tdtui.ui.player.TYPED_AHEAD", 100)
    session = session_of(gamma=0.9)
    screen_of(session).send("Q", *"-1.5", "enter")
    assert "Yours fits" in press(session, "", (80, 24))


def test_questions_do_not_repeat_one_sum():
    session = session_of()
    press(session, "Q enter*14")
    assert len(set(session.quiz_targets)) >= 5
