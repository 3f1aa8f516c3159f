"""Recordings, screenshots, pictures and saved tables."""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tdtui.base.checks import InputError
from tdtui.base.output import check_output, create, unused, write_new
from tdtui.export import picture_kind
from tdtui.render.drawing.canvas import Canvas
from tdtui.render.drawing.output import svg
from tdtui.render.stepper import pictures_of
from tdtui.ui.cast import Cast
from tdtui.ui.dialogs import Prompt
from tdtui.ui.session import Session
lazy from tdtui.base.elsewhere import elsewhere
lazy from tdtui.export.value_tables import ValueTable, table_file
lazy from tdtui.render.printed.reports import described


def typed_path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser can raise)


def _new_file(suffix: str) -> Path:
    return unused(Path(time.strftime("tdtui-%Y%m%d-%H%M%S") + suffix))


def toggle_recording(session: Session) -> None:
    if session.cast is None:
        session.start_recording(Cast(create(_new_file(".cast"))))
    else:
        session.say(f"Recorded. Play it with: asciinema play {session.cast.path}")
        session.stop_recording()


def screenshot(session: Session, screen: Canvas) -> None:
    path = _new_file(".svg")
    write_new(path, svg(screen).encode())
    session.farewells.append(f"Saved {path}")
    session.say(f"Saved a screenshot as {path}")


def _ask_new_file(title: str, about: str, usual: str, save: Callable[[Path], None]) -> Prompt:
    suggestion = unused(Path(usual))

    def accept(text: str) -> None:
        path = typed_path(text) if text else suggestion
        if os.path.lexists(path):
            raise InputError(f"{path} already exists; choose another name")
        save(path)

    about += " tab completes a folder."
    return Prompt(title, accept=accept, about=about, hint=str(suggestion), completes_paths=True)


def ask_file(
    session: Session, title: str, about: str, usual: str,
    content: Callable[[Path], bytes], message: Callable[[Path], str],
) -> Prompt:  # fmt: skip
    def save(path: Path) -> None:
        write_new(path, content(path))
        session.farewells.append(f"Saved {path}")
        session.say(message(path))

    return _ask_new_file(title, about, usual, save)


def _ask_picture(
    session: Session, title: str, usual: str, painter: str, **subject: object
) -> Prompt:
    """Matplotlib would hold up the keys for a second, so its `painter` works in another process."""

    def draw(kind: str) -> bytes:
        with elsewhere(f"tdtui.export.pictures.{painter}", kind=kind, **subject) as result:
            return bytes(result())

    def save(path: Path) -> None:
        kind = picture_kind(path)
        check_output(path, force=False)
        session.save_slowly(path, partial(draw, kind))

    about = "The name of a new .pdf, .svg or .png file."
    return _ask_new_file(title, about, f"{usual}.pdf", save)


def ask_world_picture(session: Session) -> Prompt:
    session.stepper.player.stop()
    scene = session.stepper.scene()
    pictures, about = pictures_of(scene), "; ".join(map(described, scene.views))
    if None in scene.truths and scene.display.grid in ("truth", "error"):
        raise InputError("the true values are still being solved; try again in a moment")
    title = f"A picture of the world at step {scene.view.step:,}"
    return _ask_picture(
        session, title, scene.display.grid, "worlds:world_picture", pictures=pictures, about=about
    )


def ask_figure_picture(session: Session) -> Prompt:
    lab = session.lab
    if (chart := lab.progress.chart) is None or lab.progress.runs < lab.request.runs:
        raise InputError("this figure is not complete yet; the top line counts its runs")
    usual = lab.name.replace(" ", "-")
    return _ask_picture(
        session, "A picture of this figure", usual, "charts:chart_picture", chart=chart
    )


def ask_save_table(session: Session) -> Prompt:
    stepper = session.stepper
    stepper.player.stop()
    view = stepper.timeline.views()[stepper.display.learner]
    table = ValueTable.of(view.world, view.learned.copy())
    return ask_file(
        session,
        f"Save the table at step {view.step:,}",
        "The name of a new .csv, .json, .md or .npy file, which init can load.",
        "q.csv" if view.settings.algorithm.control else "v.csv",
        partial(table_file, table),
        lambda path: f"Saved {path}{table.order_in(path)}.",
    )
