"""Running until a condition, and finding the steps before and after that meet it."""

import time
from contextlib import suppress
from itertools import islice

from tdtui.base.checks import InputError
from tdtui.timeline.questions.conditions import (
    PLACE,
    Condition,
    about_state,
    examples,
    parse_condition,
    why_never,
)
from tdtui.timeline.questions.search import limit_of, next_match, previous_match
from tdtui.timeline.questions.watches import holds_now
from tdtui.timeline.timeline import Job
from tdtui.ui.dialogs import Choice, Picker
from tdtui.ui.session import Session

USUAL = "surprise"
_OFF = "off"
_MOST_STATES = 12


def _condition(session: Session, text: str) -> Condition:
    return parse_condition(text, session.stepper.world, session.stepper.settings)


def _whose(session: Session) -> str:
    stepper = session.stepper
    if len(stepper.setup.learners) == 1:
        return ""
    return f" for {stepper.names[stepper.display.learner]}"


def _none_in(condition: Condition, whose: str, origin: int, reached: int) -> str:
    """How far a search has looked, in either direction."""
    first, last = (origin + 1, reached) if reached >= origin else (reached + 1, origin - 1)
    verb = "makes {} come true" if condition.lasts else "meets {}"
    claim = verb.format(condition.text) + whose
    if first > last:
        return f"No step {'after' if reached >= origin else 'before'} {origin:,} was looked at."
    return f"No step from {first:,} to {last:,} {claim}."


def _solved(session: Session, condition: Condition) -> Job:
    stepper = session.stepper
    while not stepper.inquiry.can_watch(stepper.timeline, stepper.display.learner, condition):
        stepper.player.progress = "solving…"
        time.sleep(0.001)  # The solver is in another thread, and needs the GIL.
        yield


def _search(session: Session, condition: Condition, backwards: bool, playing: bool) -> Job:
    stepper, player = session.stepper, session.stepper.player
    timeline, learner, origin = stepper.timeline, stepper.display.learner, stepper.timeline.step
    if backwards:
        search, limit = previous_match(timeline, learner, condition), 0
    else:
        search, limit = next_match(timeline, learner, condition, not playing), limit_of(timeline)
    # Taken now, since `o` may choose the other learner before the search ends.
    whose, settings, reached = _whose(session), stepper.settings, origin
    try:
        yield from _solved(session, condition)
        while True:
            reached = next(search)
            player.progress = f"searching {reached:,}…"
            yield
    except StopIteration as end:
        step, player.progress = end.value, ""
    except GeneratorExit:
        session.say(f"The search has stopped. {_none_in(condition, whose, origin, reached)}")
        raise
    if step is None:
        reason = why_never(condition, stepper.world, settings)
        text = _none_in(condition, whose, origin, limit)
        raise InputError(f"{text[:-1]}: {reason}." if reason else text)
    found = f"Step {step:,}: {condition.text}{whose}. n finds the next, N the one before."
    if playing:
        player.play_to(step, lambda: session.say(found))
    else:
        yield from timeline.travel(step)
        session.say(found)


def find(session: Session, backwards: bool = False, playing: bool = False) -> None:
    """With `playing`, it gets there at the speed of play."""
    stepper = session.stepper
    condition = _condition(session, stepper.display.until or USUAL)
    stepper.player.stop()
    if backwards and stepper.timeline.step <= 1:
        raise InputError("there is no earlier step to look at")
    stepper.player.go(_search(session, condition, backwards, playing))


def _first_search(session: Session, condition: Condition) -> Job:
    stepper = session.stepper
    yield from _solved(session, condition)
    learner = stepper.timeline.runs[stepper.display.learner].learner
    if condition.lasts and holds_now(condition, learner):
        session.say(
            f"{condition.text} holds already{_whose(session)}. N goes back to where it came true, "
            "and n on to where it next does."
        )
    else:
        yield from _search(session, condition, backwards=False, playing=False)


def run_until(session: Session, text: str) -> None:
    stepper = session.stepper
    if text.lower() in (_OFF, "none"):
        stepper.display.until = ""
        return
    condition = _condition(session, text)
    # Asked now so that a refusal comes while the prompt is still open.
    stepper.inquiry.can_watch(stepper.timeline, stepper.display.learner, condition)
    stepper.display.until = condition.text
    stepper.player.go(_first_search(session, condition))


def _suggested(session: Session, typed: str) -> list[Choice]:
    """The text itself if it is a condition, and the states that would complete it."""
    choices, world = [], session.stepper.world
    with suppress(InputError):
        text = _condition(session, typed).text
        choices.append(Choice(text, text, "enter runs to the next step that meets it"))
    if place := PLACE.fullmatch(typed.lower()):
        names = enumerate(world.states[:-1])
        states = (state for state, name in names if name.lower().startswith(place[2]))
        for state in islice(states, _MOST_STATES):
            text = about_state(place[1], world, state).text
            choices.append(Choice(text, text))
    return choices


def ask_condition(session: Session) -> Picker:
    stepper, until = session.stepper, session.stepper.display.until
    stepper.player.stop()
    known = examples(stepper.world, stepper.settings, stepper.state_in_view)
    if until:
        known = {until: "The present condition", **known, _OFF: "No condition, and no marks"}
    return Picker(
        f"Run until{_whose(session)}",
        accept=lambda text: run_until(session, text),
        choices=[Choice(text, text, about) for text, about in known.items()],
        current=until,
        suggest=lambda typed: _suggested(session, typed),
        hint="type a condition, or choose one; tab completes it",
        completes_choices=True,
    )
