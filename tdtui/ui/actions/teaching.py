"""Adding the present moment to a tour of one's own."""

from dataclasses import replace

from tdtui.base.checks import InputError
from tdtui.render.scene import Display
from tdtui.tour.scenes import MAX_TEXT, MAX_TITLE, SceneFigure, TourScene
from tdtui.ui.actions.capturing import typed_path
from tdtui.ui.dialogs import Prompt
from tdtui.ui.session import Session
lazy from tdtui.tour.lessons import add_scene


def present_moment(session: Session) -> TourScene:
    """A scene that has no words yet."""
    stepper = session.stepper
    stepper.player.stop()
    script = stepper.timeline.script.copy()
    if session.page == "lab":
        figure = SceneFigure(session.lab.request, session.lab.place)
        return TourScene("", "", "", script, Display(), figure=figure)
    if script.actions or script.release_1_changes:
        raise InputError("only its journal can repeat this run from 1.0.0; x starts a fresh one")
    return TourScene("", "", "", script, replace(stepper.display), stepper.timeline.step)


def _words(text: str, what: str, most: int) -> str:
    if not (text := " ".join(text.split())):
        raise InputError(f"a scene needs {what}")
    if len(text) > most:
        raise InputError(f"that is {len(text)} characters, and {most} fit on the screen")
    return text


def _ask_file(session: Session, scene: TourScene) -> Prompt:
    def add(text: str) -> None:
        path = typed_path(text) if text else session.lesson
        if not (path.suffix or path.is_dir()):
            path = path.with_name(f"{path.name}.toml")
        number = add_scene(path, scene)
        session.lesson, session.draft = path, ("", "")
        if (farewell := f"Saved {path}") not in session.farewells:
            session.farewells.append(farewell)
        session.say(f"Added as scene {number}. Open the tour with: tdtui tour {path}")

    about = "The tour's .toml file. A new one is made, and an old one gets the scene at its end."
    usual = str(session.lesson)
    return Prompt(
        "New scene, 3 of 3: file", accept=add, about=about, hint=usual, completes_paths=True
    )


def _ask_text(session: Session, scene: TourScene) -> Prompt:
    def go_on(typed: str) -> Prompt:
        session.draft = scene.title, typed
        text, _, advice = _words(typed, "a sentence or two", MAX_TEXT).partition("Try: ")
        text = _words(text, "a sentence or two", MAX_TEXT)
        return _ask_file(session, replace(scene, text=text, advice=advice))

    about = "A few sentences on what to see. What follows “Try: ” is set apart as advice."
    return Prompt("New scene, 2 of 3: text", accept=go_on, about=about, typed=session.draft[1])


def ask_scene(session: Session) -> Prompt:
    def go_on(typed: str) -> Prompt:
        session.draft = typed, session.draft[1]
        return _ask_text(session, replace(scene, title=_words(typed, "a title", MAX_TITLE)))

    scene = present_moment(session)
    what = "this figure" if scene.figure else f"this run at step {scene.steps:,}"
    about = f"Adds {what}, as it is shown now, to a tour of your own."
    return Prompt("New scene, 1 of 3: title", accept=go_on, about=about, typed=session.draft[0])
