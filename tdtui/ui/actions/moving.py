"""Moving along the timeline, and marking places on it."""

import re

from tdtui.base.checks import InputError, printable, quoted, whole
from tdtui.timeline.episodes import episode_start, to_episode_start
from tdtui.timeline.script import MAX_STEPS
from tdtui.ui.dialogs import Prompt
from tdtui.ui.session import Session


def step(session: Session) -> None:
    player = session.stepper.player
    if player.jumping:
        player.stop()
    else:
        player.nudge(1)


def back_to_episode_start(session: Session) -> None:
    stepper = session.stepper
    stepper.player.stop()
    stepper.player.to_step(episode_start(stepper.timeline))


def change_speed(session: Session, by: int) -> None:
    player = session.stepper.player
    player.change_speed(by)
    if not player.playing:
        session.say(f"Speed: {player.speed_name}. Press p to play.")


def to_episode(session: Session, episode: int) -> None:
    """To its last step, where its point on the curve was made."""
    session.stepper.player.stop()
    session.stepper.player.to_episode(episode)


def scrub_to(session: Session, step: int) -> None:
    session.stepper.player.stop()
    session.stepper.player.to_step(step)


def scrub_by(session: Session, notches: int) -> None:
    """A notch of the wheel is one step of a short run, and a 200th of a long one."""
    horizon = session.stepper.timeline.script.horizon
    step = session.stepper.player.position + notches * max(horizon // 200, 1)
    scrub_to(session, min(max(step, 0), horizon))


def go(session: Session, text: str) -> None:
    stepper = session.stepper
    match = re.fullmatch(
        r"(e|ep|episode|s|step|) *([0-9][0-9,_ ]*|[0-9.]+(?:e[0-9]|k|m))|end", text.lower()
    )
    if match is None:
        raise InputError(f"{quoted(text)} is not a place; type 500, e 20 or end")
    stepper.player.stop()
    if match[0] == "end":
        stepper.player.to_step(stepper.timeline.script.horizon)
        return
    amount = re.sub("[,_ ]", "", match[2]).replace("k", "e3").replace("m", "e6")
    if match[1].startswith("e"):
        episode = whole(amount, "the episode", 1, MAX_STEPS)
        stepper.player.go(to_episode_start(stepper.timeline, episode), goal=episode)
    else:
        stepper.player.to_step(whole(amount, "the step", 0, MAX_STEPS))


def ask_where(session: Session) -> Prompt:
    about = "A step, such as 500 or 20k; an episode, such as e 20; or end, for the furthest step so far."
    return Prompt("Go to", accept=lambda text: go(session, text), about=about)


def ask_bookmark(session: Session) -> Prompt:
    stepper = session.stepper
    stepper.player.stop()
    timeline = stepper.timeline

    def mark(note: str) -> None:
        stepper.sitting.mark(None if note == "-" else note)
        if note != "-":
            if failure := stepper.sitting.keeper.file.failure:
                session.warn(
                    f"◆ Step {timeline.step:,} is marked on the screen, but not saved: {failure}."
                )
            else:
                session.say(
                    f"◆ Step {timeline.step:,} is bookmarked. j and k jump between bookmarks."
                )
            if session.cast is not None:
                session.cast.mark(printable(note))

    old = timeline.script.marks.get(timeline.step)
    about = "A short note, or none."
    if old is not None:
        about += " A single - removes the bookmark."
    return Prompt(f"Bookmark step {timeline.step:,}", accept=mark, about=about, typed=old or "")


def to_bookmark(session: Session, direction: int) -> None:
    stepper = session.stepper
    stepper.player.stop()
    ahead = [
        at for at in stepper.timeline.script.marks if (at - stepper.timeline.step) * direction > 0
    ]
    if not ahead:
        raise InputError(
            f"there is no {'later' if direction > 0 else 'earlier'} bookmark; m makes one"
        )
    stepper.player.to_step(min(ahead, key=lambda at: at * direction))
