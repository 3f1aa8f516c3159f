"""What the keys do in the lab."""

import re
from dataclasses import replace

from tdtui.base.checks import InputError, whole
from tdtui.learning.settings import SETTINGS, parse_pairs
from tdtui.render.drawing.scales import notch_line
from tdtui.timeline.script import Setup
from tdtui.tour.scenes import SceneFigure
from tdtui.ui.actions.choosing import ask_world
from tdtui.ui.dialogs import Picker, Prompt, Slider
from tdtui.ui.session import Session
from tdtui.worlds.grid import MOVES

GAMMAS = [float(notch) for notch in SETTINGS["gamma"].notches.split()]


def open_lab(session: Session, figure: SceneFigure | None = None) -> None:
    """With the figure that was last on show, or with a scene's."""
    lab, stepper = session.lab, session.stepper
    stepper.player.pause()
    lab.offer_sweep(stepper.world, stepper.setup.learners[0])
    if figure is None:
        lab.show(lab.name)
    else:
        lab.use(figure.request)
        lab.at = figure.point
    session.page = "lab"


def leave_lab(session: Session) -> None:
    session.lab.leave()
    session.page = "stepper"


def show_figure(session: Session, name: str) -> None:
    session.lab.show(name)


def choose_point(session: Session, point: tuple[int, int]) -> None:
    session.lab.at = point


def move_point(session: Session, key: str) -> None:
    """While the figure is on its way, the keys count too."""
    lab, (down, across) = session.lab, MOVES[key]
    point = lab.at[1] + across
    if (chosen := lab.chosen) is not None:
        points = len(chosen[0].x)
        point = min(chosen[1] + across * max(points // 50, 1), points - 1)
    lab.at = lab.at[0] + down, max(point, 0)


def open_point(session: Session) -> None:
    lab = session.lab
    row = lab.chosen[0].row_at(lab.chosen[1]) if lab.chosen else None
    if row is None:
        raise InputError("choose a point on a learner's curve first, with the arrow keys")
    stepper, back = session.stepper, ""
    stepper.start_afresh(Setup(lab.request.world, (row.settings,)))
    figure = stepper.tour.scene.figure if stepper.tour else None
    if figure is None or figure.request.figure != lab.name:
        back, stepper.tour = stepper.way_back, None
    leave_lab(session)
    session.say(f"This is the first of that setting's runs. l goes back to the lab. {back}".strip())


def nudge_gamma(session: Session, by: int) -> None:
    lab = session.lab
    if beyond := [gamma for gamma in GAMMAS[::by] if (gamma - lab.gamma) * by > 0]:
        lab.set_gamma(beyond[0])


def slide_gamma(session: Session) -> Slider:
    lab = session.lab
    return Slider(
        "γ",
        accept=lambda text: lab.set_gamma(SETTINGS["gamma"].parse(text)),
        nudge=lambda by: nudge_gamma(session, by),
        scale=lambda palette: notch_line(palette, GAMMAS, lab.gamma),
        hint="or type a value",
    )


def ask_runs(session: Session) -> Prompt:
    lab = session.lab

    def use(text: str) -> None:
        lab.use(replace(lab.request, runs=whole(text, "runs", 1, 10**9)))

    return Prompt(
        "Runs", accept=use, about="How many runs to average.", hint=f"now {lab.request.runs}"
    )


def choose_world(session: Session) -> Picker:
    lab = session.lab
    return ask_world(
        lambda world: lab.use(replace(lab.request, world=world)), lab.request.world.name
    )


def ask_sweep(session: Session) -> Prompt:
    lab = session.lab
    own = lab.own

    def use(text: str) -> None:
        lists = parse_pairs(re.sub(r"\s*,\s*", ",", text))
        episodes = whole(lists.pop("episodes", own.episodes), "episodes", 1, 10**9)
        runs = whole(lists.pop("runs", own.runs), "runs", 1, 10**9)
        lab.use(
            replace(own, runs=runs, given={}, lists={"seed": lab.seed, **lists}, episodes=episodes)
        )

    about = (
        f"A sweep on {own.world.name}, such as: algo=td0,mc alpha=0.05,0.1,0.2 episodes=50. "
        "algo, alpha, gamma, n, lambda, epsilon, planning and theta take lists. ctrl+u clears the line."
    )
    listed = " ".join(
        f"{key}={value}" for key, value in own.lists.items() if key == "algo" or "," in str(value)
    )
    return Prompt("Your sweep", accept=use, about=about, typed=f"{listed} episodes={own.episodes}")
