"""The one table of commands. Keys, the footer, help and the palette all come from it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tdtui.base.checks import one_of
from tdtui.render.chrome import Hint
from tdtui.render.help import help_lines
from tdtui.ui import touring
from tdtui.ui.actions import (
    branching,
    capturing,
    choosing,
    driving,
    editing,
    experimenting,
    looking,
    moving,
)
from tdtui.ui.dialogs import Choice, Pager, Picker

if TYPE_CHECKING:
    from tdtui.ui.session import Session

_ARROWS = ("up", "down", "left", "right")


@dataclass(frozen=True)
class Command:
    name: str
    keys: tuple[str, ...]
    about: str
    action: Callable[..., object]
    """Given the session and, if `keyed`, the key."""
    hint: str = ""
    """Its word in the footer, if it has one."""
    keyed: bool = False

    @property
    def key_names(self) -> str:
        return "arrows" if "up" in self.keys else " ".join(self.keys)

    def run(self, session: Session, key: str) -> None:
        if not self.keyed:
            self.action(session)
        elif key:
            self.action(session, key)


def _command(
    name: str, keys: str, about: str, action: Callable[[Session], object], hint: str = ""
) -> Command:
    return Command(name, tuple(keys.split()), about, action, hint)


def _lens(name: str) -> Callable[[Session], None]:
    return lambda session: looking.open_lens(session, name)


def _quit(session: Session) -> None:
    session.finished = True


def _open_help(session: Session) -> None:
    groups = {
        heading: [(command.key_names, command.about) for command in group]
        for (context, heading), group in GROUPS.items()
        if context in session.contexts
    }
    world, journal = session.stepper.world, session.stepper.sitting.keeper.file
    notes = [
        "● the agent   ○ where it came from   ▲▼ what just changed   ◆ a bookmark",
        f"{world.name}{f', read as {world.read_as}' * bool(world.read_as)}: {world.rules}.",
        f"Journal: {journal.failure or journal.path or 'none until you take over'}",
    ]
    session.dialog = Pager("Help", lambda canvas, width: help_lines(canvas, width, groups, notes))


def _open_palette(session: Session) -> None:
    usable = {
        c.name: c
        for context in session.contexts
        for c in _in(context)
        if not c.keyed and c.name != "palette"
    }
    choices = [Choice(c.name, c.about, c.keys[0]) for c in usable.values()]
    session.dialog = Picker(
        "Commands", lambda name: usable[one_of(name, "command", usable)].run(session, ""), choices
    )


GROUPS: dict[tuple[str, str], list[Command]] = {
    ("drive", "Driving"): [
        Command("move", driving.KEYS, "Move the agent; 1–9 take any action", driving.drive, "move", keyed=True),
        _command("stop-driving", "d", "Hand back the wheel", driving.toggle, "done"),
    ],
    ("edit", "Editing the map"): [
        _command("wall", "#", "Place or clear a wall", lambda s: editing.place(s, "wall"), "wall"),
        _command("cliff", "c", "Place or clear a cliff", lambda s: editing.place(s, "cliff"), "cliff"),
        _command("goal", "g", "Place or clear a goal", lambda s: editing.place(s, "goal"), "goal"),
        _command("start", "s", "Move the start here", lambda s: editing.place(s, "start"), "start"),
        _command("reward", "$", "Set this cell's reward", editing.ask_reward, "reward"),
        _command("stop-editing", "i", "Leave the editor", editing.toggle, "done"),
        _command("undo", "u", "Undo the last edit", editing.undo, "undo"),
        _command("save-map", "S ctrl+s", "Save the map as a file", editing.ask_save, "save"),
        _command("more-wind", "^", "More wind in this column", lambda s: editing.change_wind(s, 1), "wind"),
        _command("less-wind", "_", "Less wind in this column", lambda s: editing.change_wind(s, -1)),
        _command("floor", ".", "Clear this cell", lambda s: editing.place(s, "floor")),
    ],
    ("tour", "The tour"): [
        _command("next-scene", "> .", "The next scene", lambda s: touring.turn(s, 1), "next"),
        _command("previous-scene", "< ,", "The previous scene", lambda s: touring.turn(s, -1), "previous"),
        _command("restart-scene", "X", "Start this scene afresh", touring.restart),
    ],
    ("stepper", "Moving"): [
        _command("step", "space", "One transition forward", moving.step, "step"),
        _command("back", "b", "One transition back", lambda s: s.stepper.player.nudge(-1), "back"),
        _command("play", "p", "Play or pause; also stops a long jump", lambda s: s.stepper.player.toggle(), "play"),
        _command("undo-branch", "u", "Undo: back to the branch last left", branching.undo, "undo"),
        _command("branches", "U", "List the branches, and open one", branching.choose_branch),
        _command("episode", "e", "To the end of the episode", lambda s: s.stepper.player.skip(1), "episode"),
        _command("episode-start", "E", "Back to the episode's start", moving.back_to_episode_start),
        _command("faster", "+ =", "Play faster, up to flat out", lambda s: moving.change_speed(s, 1)),
        _command("slower", "-", "Play slower, down to 1 step/s", lambda s: moving.change_speed(s, -1)),
        _command("forward", "f", "100 episodes forward", lambda s: s.stepper.player.skip(100)),
        _command("rewind", "F", "100 episodes back", lambda s: s.stepper.player.skip(-100)),
        _command("surprise", "n", "On to the next surprise: a large δ", moving.next_surprise),
        _command("go", "g", "Go to a step or an episode", moving.ask_where),
        _command("bookmark", "m", "Bookmark this step, with a note", moving.ask_bookmark),
        _command("next-bookmark", "j", "To the next bookmark", lambda s: moving.to_bookmark(s, 1)),
        _command("previous-bookmark", "k", "To the previous bookmark", lambda s: moving.to_bookmark(s, -1)),
    ],
    ("stepper", "Choosing"): [
        _command("algorithm", "a", "Choose the algorithm", choosing.choose_algorithm, "algorithm"),
        _command("world", "w", "Choose the world, or open a map", choosing.choose_world, "world"),
        _command("tour", "t", "Start or leave the guided tour", touring.toggle, "tour"),
        _command("compare", "c", "Compare with a second learner, or stop", choosing.toggle_comparison, "compare"),
        _command("other", "o", "Switch to the other learner's settings", choosing.other_learner),
        _command("reset", "x", "Reset: a fresh run with these settings", choosing.reset),
        _command("drive", "d", "Drive the agent with the arrow keys", driving.toggle, "drive"),
        _command("edit", "i", "Edit the map", editing.toggle, "edit"),
        _command("lab", "l", "Open the lab: figures and sweeps", experimenting.open_lab, "lab"),
    ],
    ("stepper", "Looking"): [
        _command("view", "v", "Choose the grid view", looking.choose_view, "view"),
        _command("next-view", "V", "The next grid view", looking.next_view),
        _command("details", "z", "Every update of this step", looking.details),
        _command("charts", "1", "TD errors and the learning curve", _lens("charts")),
        _command("convergence", "2", "Convergence: noise, step sizes, the ODE", _lens("convergence"), "convergence"),
        _command("two-views", "3", "The forward and backward views of TD(λ)", _lens("two-views"), "two views"),
        _command("spread", "4", "Bias and variance of the targets", _lens("spread"), "bias"),
        _command("curves", "5", "The learning curve, large", _lens("curves")),
        _command("hold", "h", "Hold this state for the phase plane", looking.hold_state),
        _command("focus", "tab", "Next panel: settings, lists, grid", lambda s: looking.move_focus(s, 1)),
        _command("focus-back", "shift+tab", "Previous panel", lambda s: looking.move_focus(s, -1)),
        Command("arrows", _ARROWS, "Move the cell cursor, or change a setting", looking.arrow, keyed=True),
        _command("enter", "enter", "Type a value, or choose from a list", looking.enter),
        _command("escape", "escape", "Leave a panel, or stop a long jump", looking.escape),
    ],
    ("lab", "The lab"): [
        Command("point", _ARROWS, "Choose a curve and a point on it", experimenting.move_point, "point", keyed=True),
        _command("open-point", "enter", "Open that setting in the stepper", experimenting.open_point, "open"),
        _command("next-figure", "tab", "The next figure", lambda s: s.lab.turn(1), "figure"),
        _command("previous-figure", "shift+tab", "The previous figure", lambda s: s.lab.turn(-1)),
        _command("leave-lab", "l escape", "Back to the stepper", experimenting.leave_lab, "leave"),
        _command("lab-gamma", "g", "Slide γ with the arrow keys, or type it", experimenting.slide_gamma, "slide γ"),
        _command("lower-gamma", "shift+left", "Lower γ by a notch", lambda s: experimenting.nudge_gamma(s, -1)),
        _command("raise-gamma", "shift+right", "Raise γ by a notch", lambda s: experimenting.nudge_gamma(s, 1)),
        _command("lab-world", "w", "Change the world", experimenting.choose_world, "world"),
        _command("lab-runs", "n", "Change the number of runs", experimenting.ask_runs, "runs"),
        _command("own-sweep", "e", "Write a sweep of your own", experimenting.ask_sweep, "own sweep"),
        _command("lab-reset", "x", "Back to the lecture's settings", lambda s: s.lab.reset(), "reset"),
    ],
    ("all", "Everywhere"): [
        _command("record", "r", "Start or stop recording a cast", capturing.toggle_recording, "record"),
        _command("screenshot", "s", "Save a screenshot", capturing.screenshot),
        _command("theme", "T", "Switch between dark and light", looking.switch_theme),
        _command("palette", ": ctrl+p", "Find a command by name", _open_palette, "commands"),
        _command("help", "?", "This help", _open_help, "help"),
        _command("quit", "q ctrl+c", "Quit; tdtui resume comes back here", _quit, "quit"),
    ],
}  # fmt: skip
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}


def _in(context: str) -> list[Command]:
    return [
        command for (where, _), group in GROUPS.items() if where == context for command in group
    ]


def bound(key: str, contexts: list[str]) -> Command | None:
    return next((c for context in contexts for c in _in(context) if key in c.keys), None)


def hints(session: Session) -> list[Hint]:
    contexts, player = session.contexts, session.stepper.player
    moving_now = player.playing or player.on_a_journey
    found: dict[str, Hint] = {}
    for command in (c for context in contexts for c in _in(context)):
        key = "arrows" if command.keyed else command.keys[0]
        if command.name == "undo-branch" and len(session.stepper.sitting.tree.branches) == 1:
            continue
        if command.hint and bound(command.keys[0], contexts) is command:
            found[key] = Hint(
                key,
                "pause" if command.name == "play" and moving_now else command.hint,
                command.name,
            )
            if command.name == "play" and player.playing:
                found["+"] = Hint("+", "faster", "faster")
                found["-"] = Hint("-", "slower", "slower")
    return list(found.values())
