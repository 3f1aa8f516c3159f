"""Why: going through a state's updates, and following a bootstrap back."""

from collections.abc import Iterator

from tdtui.base.checks import InputError
from tdtui.render.answers import ShownHistory
from tdtui.timeline.questions.bootstraps import Chain
from tdtui.timeline.questions.history import check_has_a_value
from tdtui.timeline.timeline import Job
from tdtui.ui.actions import looking
from tdtui.ui.session import Session

PANEL = "why"
_PAGE = 10
_ROWS = {"up": -1, "down": 1, "pageup": -_PAGE, "pagedown": _PAGE, "home": -(10**12), "end": 10**12}
KEYS = tuple(_ROWS)


def _why(session: Session) -> ShownHistory:
    why = session.stepper.inquiry.why.answer
    if why is None or not why.history.count:
        raise InputError("this state has had no update yet")
    return why


def _chosen(session: Session) -> int:
    return max(_why(session).chosen(session.stepper.player.position), 0)


def _scanned(session: Session) -> Job:
    """As a jump, so that keys which are typed ahead act on the history up to this step."""
    stepper, why = session.stepper, session.stepper.inquiry.why
    stepper.follow_up()
    while why.answer is not None and why.answer.scanned < stepper.timeline.step:
        why.work()
        yield


def toggle(session: Session) -> None:
    stepper, display = session.stepper, session.stepper.display
    if display.focus == PANEL:
        close(session)
        return
    stepper.player.stop()
    check_has_a_value(stepper.world, stepper.state_in_view)
    looking.use_panel(session, PANEL)
    stepper.player.go(_scanned(session))


def close(session: Session) -> None:
    stepper, display = session.stepper, session.stepper.display
    if stepper.player.jumping:
        stepper.player.stop()
    else:
        display.panel, display.zoom = "charts", ""
        display.focus = "" if display.cursor is None else "grid"


def choose_row(session: Session, number: int) -> None:
    why = _why(session)
    session.stepper.display.focus = PANEL
    if chain := why.shown_chain:
        why.link = min(max(number, 0), len(chain.links) - 1)
    else:
        why.choose(min(max(number, 0), why.history.count - 1), session.stepper.player.position)


def move(session: Session, key: str) -> None:
    why = _why(session)
    choose_row(session, (why.link if why.shown_chain else _chosen(session)) + _ROWS[key])


def to_flip(session: Session, key: str) -> None:
    why, by = _why(session), 1 if key.endswith("down") else -1
    if (row := why.history.next_flip(_chosen(session), by)) is None:
        raise InputError(f"there is no {'later' if by > 0 else 'earlier'} flip")
    why.chain = None
    choose_row(session, row)


def go_there(session: Session) -> None:
    why, row = _why(session), _chosen(session)
    update = why.history.updates(row, row + 1)[0]
    if chain := why.shown_chain:
        update = chain.links[why.link].update
    session.stepper.player.stop()
    session.stepper.player.to_step(int(update["step"]))
    why.choose(row, int(update["step"]))


def _followed(session: Session) -> Job:
    """From the whole history: a key may come before that has been learned."""
    yield from _scanned(session)
    stepper, why, row = session.stepper, _why(session), _chosen(session)
    if why.chain is None:
        why.chain, why.link = Chain(stepper.timeline, stepper.display.learner), 0
    chain = why.chain

    def looking_back(steps: Iterator[int]) -> Job:
        for step in steps:
            session.stepper.player.progress = f"searching {step:,}…"
            yield

    if not chain.links:
        yield from looking_back(chain.add(why.history.state, why.history.updates(row, row + 1)[0]))
    yield from looking_back(chain.follow())
    why.link = len(chain.links) - 1


def follow(session: Session) -> None:
    session.stepper.player.stop()
    session.stepper.player.go(_followed(session))


def take_back(session: Session) -> None:
    why = _why(session)
    session.stepper.player.stop()
    if why.chain is None or len(why.chain.links) <= 2:
        why.chain = None
    else:
        why.chain.take_back()
        why.link = len(why.chain.links) - 1
