"""The quiz: the run stops short of a step, and takes it once its result has been asked for."""

from tdtui.timeline.timeline import Job
from tdtui.ui.dialogs import Card
from tdtui.ui.session import Session
lazy from tdtui.quiz.questions import KINDS, StepQuestion, next_question
lazy from tdtui.render.dialogs.quiz import answer_lines, question_lines

_AT_ONCE = 0.04
"""Seconds. A question that takes longer to find opens when it is found."""


def _title(session: Session, question: StepQuestion) -> str:
    right, asked = session.score
    so_far = f" · {right} of {asked} right" if asked else ""
    return (
        f"Quiz: {question.record.settings.algorithm.title}, step {question.record.step:,}{so_far}"
    )


def _answer(session: Session, question: StepQuestion, typed: str) -> Card:
    marked = question.mark(typed) if typed else None
    right, asked = session.score
    session.score = right + bool(marked and marked.is_right), asked + 1
    session.stepper.player.nudge(question.record.step - session.stepper.timeline.step)
    return Card(
        _title(session, question),
        lines=lambda palette: answer_lines(question, typed, marked, palette),
        accept=lambda _: ask(session),
        keys="enter asks another, esc stops",
    )


def _find(session: Session) -> Job:
    stepper = session.stepper
    kind = KINDS[session.score[1] % len(KINDS)]
    seen = session.quiz_targets
    question = yield from next_question(stepper.timeline, stepper.display.learner, kind, seen)
    seen.append(question.parts.update.target.value)
    yield from stepper.timeline.travel(question.record.step - 1)
    session.due = Card(
        _title(session, question),
        lines=lambda palette: question_lines(question, palette),
        accept=lambda typed: _answer(session, question, typed),
        hint="letters, such as a c"
        if question.kind == "entries"
        else f"a number, to {question.decimals} decimal places",
        keys="enter answers, or shows the working; esc stops",
    )


def begin(session: Session) -> None:
    session.stepper.player.stop()
    session.stepper.player.go(_find(session), "question")


def ask(session: Session) -> object:
    begin(session)
    if session.stepper.ready:
        session.stepper.player.work(_AT_ONCE)
    return session.take_due()
