"""The map editor. An edit keeps what was learned, and goes on the timeline like any change."""

from pathlib import Path

from tdtui.base.checks import InputError, number
from tdtui.base.output import check_extension
from tdtui.timeline.script import Setup
from tdtui.ui.actions import branching
from tdtui.ui.actions.capturing import ask_file
from tdtui.ui.actions.looking import set_focus
from tdtui.ui.dialogs import Prompt
from tdtui.ui.session import Session
from tdtui.worlds import editing
from tdtui.worlds.world import World


def toggle(session: Session) -> None:
    stepper = session.stepper
    editing.map_of(stepper.world)
    stepper.mode = "" if stepper.mode == "edit" else "edit"
    stepper.display.cursor = stepper.display.cursor if stepper.mode else None
    set_focus(session, "grid" if stepper.mode else "")


def _cursor(session: Session) -> int:
    set_focus(session, "grid")
    assert session.stepper.display.cursor is not None
    return session.stepper.display.cursor


def _use(session: Session, world: World) -> None:
    stepper = session.stepper
    stepper.change(Setup(world, stepper.setup.learners))
    session.say(world.warning)


def _edit(session: Session, world: World) -> None:
    session.stepper.sitting.journal.edited(session.stepper.world, world)
    _use(session, world)


def place(session: Session, kind: str) -> None:
    _edit(session, editing.place(session.stepper.world, _cursor(session), kind))


def change_wind(session: Session, by: int) -> None:
    _edit(session, editing.change_wind(session.stepper.world, _cursor(session), by))


def ask_reward(session: Session) -> Prompt:
    stepper, state = session.stepper, _cursor(session)

    def pay(text: str) -> None:
        _edit(session, editing.set_reward(stepper.world, state, number(text, "the reward")))

    about = "What entering this cell pays, in place of the usual reward for a step."
    return Prompt(f"Reward at {stepper.world.states[state]}", accept=pay, about=about)


def undo(session: Session) -> None:
    stepper = session.stepper
    branch, step = stepper.sitting.branch, stepper.timeline.step
    earlier = stepper.sitting.tree.worlds.before_edit(stepper.world)
    if earlier is None:
        raise InputError(
            "there is no edit to undo at this step; outside the editor, u goes back a branch"
        )
    just_parted = (branch.origin, branch.parted_at) == ("fork", step)
    if (
        branch.parent
        and just_parted
        and branch.parted_from == Setup(earlier, stepper.setup.learners)
    ):
        # This edit started the branch.
        branching.go_back(session, branch.parent, undoing=True)
    else:
        _use(session, earlier)


def ask_save(session: Session) -> Prompt:
    def content(path: Path) -> bytes:
        check_extension(path, "a map", (".toml", ".txt"))
        return editing.map_text(session.stepper.world).encode()

    return ask_file(
        session,
        "Save the map",
        "The name of a new TOML map file.",
        "my-map.toml",
        content,
        lambda path: f"Saved. Open it with: tdtui --world {path}",
    )
