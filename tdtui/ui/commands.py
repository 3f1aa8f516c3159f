"""The one table of commands. Keys, the footer, help and the palette all come from it."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from tdtui.render.chrome.footer import Hint
from tdtui.render.chrome.sidebar import key_lines
from tdtui.render.dialogs.help import help_lines
from tdtui.render.drawing.canvas import Canvas, Line
from tdtui.render.lower_panels import LOWER_PANELS
from tdtui.ui.actions import (
    asking_why,
    branching,
    capturing,
    choosing,
    driving,
    editing,
    lab,
    lines,
    looking,
    moving,
    quizzing,
    searching,
    supposing,
    teaching,
    touring,
)
from tdtui.ui.dialogs import Page
from tdtui.ui.session import Session

_ARROWS = ("up", "down", "left", "right")
_NEED_AN_AGENT = "drive", "luck", "quiz"
_HINTED_KEYS = {"left right": "←→", "up down": "↑↓", "left": "←", "right": "→", "escape": "esc"}


class AppAction(NamedTuple):
    """What only the app can do: one of its actions, by name."""

    name: str


class Command(NamedTuple):
    name: str
    keys: tuple[str, ...]
    about: str
    action: Callable[..., object]
    """Given the session and, if `keyed`, the key. It may give a dialog or an `AppAction`."""
    hint: str = ""
    """Its word in the footer, if it has one."""
    keyed: bool = False

    @property
    def key_names(self) -> str:
        return "arrows" if set(_ARROWS) <= set(self.keys) else " ".join(self.keys)


def _command(
    name: str, keys: str, about: str, action: Callable[[Session], object], hint: str = ""
) -> Command:
    return Command(name, tuple(keys.split()), about, action, hint)


def _by_the_app(name: str) -> Callable[[Session], AppAction]:
    return lambda _: AppAction(name)


def _quit(session: Session) -> None:
    session.finished = True


def _help(session: Session) -> Page:
    groups = {
        heading: [(command.key_names, command.about) for command in group if command.keys]
        for (context, heading), group in GROUPS.items()
        if context in session.contexts
    }
    scene, journal = session.stepper.scene(), session.stepper.sitting.keeper.file
    world = scene.world
    read_as = f", read as {world.read_as}" if world.read_as else ""
    notes = [
        f"{world.name}{read_as}: {world.rules}.",
        "In the shell, tdtui explain works through an exercise, and tdtui check finds a script's bug.",
        f"Journal: {journal.failure or journal.path or 'none until you take over'}",
    ]
    if banner := session.stepper.banner():
        notes.insert(0, f"{banner.title}: {banner.text} {banner.advice}")

    def page(ruler: Canvas) -> list[Line]:
        keys = help_lines(ruler, groups, key_lines(ruler.palette, scene))
        return [*keys, [], *([(note, ruler.palette.dim)] for note in notes)]

    return Page("Help", page)


GROUPS: dict[tuple[str, str], list[Command]] = {
    ("drive", "Driving"): [
        Command("move", driving.KEYS, "Move the agent; digits take any action", driving.drive, "move", keyed=True),
        _command("choose-move", "enter", "Choose a move from a list", driving.choose_move, "list"),
        _command("stop-driving", "d", "Hand back the wheel", driving.toggle, "done"),
    ],
    ("edit", "Editing the map"): [
        _command("wall", "#", "Place or clear a wall", lambda s: editing.place(s, "wall"), "wall"),
        _command("cliff", "c", "Place or clear a cliff", lambda s: editing.place(s, "cliff"), "cliff"),
        _command("hole", "h", "Place or clear a hole", lambda s: editing.place(s, "hole"), "hole"),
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
        _command("scenes", "J", "List the scenes, and jump to one", touring.choose_scene, "scenes"),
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
        _command("go", "g", "Go to a step or an episode", moving.ask_where),
        _command("bookmark", "m", "Bookmark this step, with a note", moving.ask_bookmark),
        _command("next-bookmark", "j", "To the next bookmark", lambda s: moving.to_bookmark(s, 1)),
        _command("previous-bookmark", "k", "To the previous bookmark", lambda s: moving.to_bookmark(s, -1)),
    ],
    ("stepper", "Choosing"): [
        _command("algorithm", "a", "Choose the algorithm", choosing.choose_algorithm, "algorithm"),
        _command("world", "w", "Choose the world, or open a map", choosing.choose_world, "world"),
        _command("tour", "t", "Start or leave the guided tour", touring.toggle, "tour"),
        _command("neighbours", "O", "The other tour: TD's neighbours", touring.toggle_neighbours),
        _command("compare", "c", "Compare with a second learner, or stop", choosing.toggle_comparison, "compare"),
        _command("other", "o", "Switch to the other learner's settings", choosing.other_learner),
        _command("reset", "x", "Reset: a fresh run with these settings", choosing.reset),
        _command("load-table", "I", "Start from a V or Q table in a file", partial(choosing.ask_setting, key="init")),
        _command("save-table", "ctrl+s", "Save the learned table as a file", capturing.ask_save_table),
        _command("picture", "G", "Save the world as a picture: PDF, SVG or PNG", capturing.ask_world_picture),
        _command("drive", "d", "Drive the agent with the arrow keys", driving.toggle, "drive"),
        _command("edit", "i", "Edit the map", editing.toggle, "edit"),
        _command("lab", "l", "Open the lab: figures and sweeps", lab.open_lab, "lab"),
    ],
    ("stepper", "Asking"): [
        _command("why", "y", LOWER_PANELS["why"].about, asking_why.toggle, "why"),
        _command("until", "/", "Run until a condition, such as fall", searching.ask_condition, "until"),
        _command("next-match", "n", "The next match; with no condition, a surprise", searching.find),
        _command("previous-match", "N", "The match before", partial(searching.find, backwards=True)),
        _command("play-until", "P", "Play until the next match", partial(searching.find, playing=True)),
        _command("what-if", "W", "What if: a changed copy beside the run", supposing.toggle, "what if"),
        _command("luck", "L", LOWER_PANELS["luck"].about, partial(looking.toggle_panel, name="luck"), "luck"),
        _command("quiz", "Q", "Quiz: work out a step before it is taken", quizzing.ask, "quiz"),
        _command("next-line", ")", "One line of the pseudocode forward", partial(lines.step_line, by=1)),
        _command("previous-line", "(", "One line back", partial(lines.step_line, by=-1)),
        _command("source", "S", "Swap the pseudocode and its Python", lines.swap_source),
    ],
    ("why", "In a cell's history"): [
        Command("why-row", asking_why.KEYS, "Choose an update", asking_why.move, "choose", keyed=True),
        _command("why-go", "enter", "Go to its step", asking_why.go_there, "go there"),
        _command("why-follow", "left", "Follow its bootstrap one update back", asking_why.follow, "follow back"),
        _command("why-return", "right", "Take that back", asking_why.take_back, "return"),
        Command("why-flip", ("shift+up", "shift+down"), "The flip before, or after", asking_why.to_flip, keyed=True),
        _command("why-close", "escape", "Close the history", asking_why.close, "close"),
    ],
    ("what-if", "In a what-if"): [
        Command("slide", ("left", "right"), "Slide the copy's setting, or its move", supposing.slide,
                "slide", keyed=True),
        Command("supposed-setting", ("up", "down"), "Another setting, or this step's move", supposing.choose,
                "what", keyed=True),
        _command("supposed-start", "tab", "From the start, or from this step", supposing.switch_start, "when"),
        _command("supposed-value", "enter", "Type a value", supposing.ask_value, "type"),
        _command("supposed-done", "escape", "Give the arrow keys back", supposing.toggle, "done"),
    ],
    ("stepper", "Looking"): [
        _command("view", "v", "Choose the grid view", looking.choose_view, "view"),
        _command("next-view", "V", "The next grid view", looking.next_view),
        _command("details", "z", "Every update of this step", looking.details),
        *(_command(name, panel.key, panel.about, partial(looking.toggle_panel, name=name))
          for name, panel in LOWER_PANELS.items() if panel.key.isdigit()),
        _command("zoom", "Z", "Zoom each panel in turn to the full screen", looking.next_zoom, "zoom"),
        _command("hold", "h", "Hold this state for the phase plane", looking.hold_state),
        _command("focus", "tab", "Next panel: settings, lists, grid", _by_the_app("focus_next")),
        _command("focus-back", "shift+tab", "Previous panel", _by_the_app("focus_previous")),
        _command("settings", "", "Change the settings", lambda s: looking.set_focus(s, "settings")),
        Command("arrows", _ARROWS, "Move the cell cursor", looking.arrow, keyed=True),
        _command("enter", "enter", "Accept a panel's offer, or else as z", looking.enter),
        _command("escape", "escape", "Leave a panel or a zoom, or stop a long jump", looking.escape),
    ],
    ("settings", "In the settings"): [
        Command("choose-setting", ("up", "down"), "Choose a setting", choosing.choose_setting, keyed=True),
        Command("change-setting", ("left", "right"), "Change it by a notch", choosing.nudge_setting, keyed=True),
        _command("type-setting", "enter", "Type a value", choosing.ask_setting),
    ],
    ("algorithms", "On the sidebar's algorithm"): [
        Command("list-algorithms", ("up", "down", "enter"), "Open the list", choosing.choose_algorithm, keyed=True),
    ],
    ("worlds", "On the sidebar's world"): [
        Command("list-worlds", ("up", "down", "enter"), "Open the list", choosing.choose_world, keyed=True),
    ],
    ("lab", "The lab"): [
        Command("point", _ARROWS, "Choose a curve and a point on it", lab.move_point, "point", keyed=True),
        _command("open-point", "enter", "Open that setting in the stepper", lab.open_point, "open"),
        _command("next-figure", "tab", "The next figure", lambda s: s.lab.turn(1), "figure"),
        _command("previous-figure", "shift+tab", "The previous figure", lambda s: s.lab.turn(-1)),
        _command("leave-lab", "l escape", "Back to the stepper", lab.leave_lab, "leave"),
        _command("lab-gamma", "g", "Slide γ with the arrow keys, or type it", lab.slide_gamma, "slide γ"),
        _command("lower-gamma", "shift+left", "Lower γ by a notch", lambda s: lab.nudge_gamma(s, -1)),
        _command("raise-gamma", "shift+right", "Raise γ by a notch", lambda s: lab.nudge_gamma(s, 1)),
        _command("lab-world", "w", "Change the world", lab.choose_world, "world"),
        _command("lab-runs", "n", "Change the number of runs", lab.ask_runs, "runs"),
        _command("own-sweep", "e", "Write a sweep of your own", lab.ask_sweep, "own sweep"),
        _command("lab-picture", "G", "Save the figure as a picture", capturing.ask_figure_picture),
        _command("lab-tour", "t", "Start or leave the guided tour", touring.toggle),
        _command("lab-reset", "x", "Back to the figure's own settings", lambda s: s.lab.reset(), "reset"),
    ],
    ("all", "Everywhere"): [
        _command("record", "r", "Start or stop recording a cast", capturing.toggle_recording, "record"),
        _command("screenshot", "s", "Save a screenshot", _by_the_app("capture")),
        _command("add-scene", "M", "Add this moment to a tour of your own", teaching.ask_scene),
        _command("theme", "T", "Switch between dark and light", looking.switch_theme),
        _command("palette", ": ctrl+p", "Find a command, setting, world, scene or cell", _by_the_app("find"), "find"),
        _command("repaint", "ctrl+l", "Draw the whole screen again", _by_the_app("repaint")),
        _command("suspend", "ctrl+z", "Suspend; fg comes back", _by_the_app("suspend_process")),
        _command("help", "?", "This help", _help, "help"),
        _command("quit", "q ctrl+c", "Quit; tdtui resume comes back here", _quit, "quit"),
    ],
}  # fmt: skip
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}
CONTEXT_OF = {command.name: where for (where, _), group in GROUPS.items() for command in group}


def run(session: Session, name: str, key: str = "") -> object:
    command = COMMANDS[name]
    if not command.keyed:
        return command.action(session)
    return command.action(session, key) if key else None


@cache
def commands_in(context: str) -> list[Command]:
    return [
        command for (where, _), group in GROUPS.items() if where == context for command in group
    ]


def bound(key: str, contexts: list[str]) -> Command | None:
    return next((c for context in contexts for c in commands_in(context) if key in c.keys), None)


def hints(session: Session) -> list[Hint]:
    contexts, player = session.contexts, session.stepper.player
    moving_now = player.playing or player.jumping
    found: dict[str, Hint] = {}
    # The way on in a tour must not be crowded out by a panel's keys.
    order = contexts if session.stepper.mode else sorted(contexts, key=lambda name: name != "tour")
    for command in (c for context in order for c in commands_in(context)):
        if command.name == "undo-branch" and len(session.stepper.sitting.tree.branches) == 1:
            continue
        if command.name in _NEED_AN_AGENT and session.stepper.settings.algorithm.sweeps:
            continue
        if command.hint and bound(command.keys[0], contexts) is command:
            first = " ".join(command.key_names.split()[: 2 if command.keyed else 1])
            key = _HINTED_KEYS.get(first, first)
            found[key] = Hint(
                key,
                "pause" if command.name == "play" and moving_now else command.hint,
                command.name,
            )
            if command.name == "play" and player.playing:
                found["+"] = Hint("+", "faster", "faster")
                found["-"] = Hint("-", "slower", "slower")
    return list(found.values())
