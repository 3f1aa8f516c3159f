"""`replay --out` and `tour --out`: a clip, a page or a cast, with no screen."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tdtui.base.checks import InputError, one_of, quoted, whole
from tdtui.base.elsewhere import elsewhere
from tdtui.base.names import count, listed
from tdtui.base.output import check_output, write_all
from tdtui.cli.options import Look, Shot, tell
from tdtui.cli.printing import output_file, progress
from tdtui.export.frames import Frame
from tdtui.render.drawing.palette import THEMES, make_palette
from tdtui.render.layout import MIN_SIZE
from tdtui.timeline.journal_reader import SavedSitting, journal_in
from tdtui.timeline.opening import replayed, unsaved_sitting
from tdtui.timeline.script import MAX_STEPS
from tdtui.tour.excerpts import (
    Excerpt,
    Span,
    chosen_span,
    excerpts_of,
    lecture_spans,
    opening_step,
    own_bookmarks,
)
from tdtui.tour.scenes import TourScene
from tdtui.tour.stored import store_tour
from tdtui.ui.cast import Cast
from tdtui.ui.frames import Framing, frames_of, panel_for
from tdtui.ui.views import view_of
lazy from tdtui.export.clip import gif_parts, undrawn_letters
lazy from tdtui.export.web.packing import PackedFrames, packed
lazy from tdtui.export.web.page import page_html

KINDS = ".gif", ".html", ".cast"
_PHONE = 60, 36
_SCENE_STEPS = 10


def _kind_of(path: Path) -> str:
    """A name with no extension, such as /dev/stdout, gets a cast."""
    suffix = {"": ".cast", ".htm": ".html"}.get(path.suffix.lower(), path.suffix)
    return one_of(suffix, "kind of file:", KINDS)


def _framing(kind: str, shot: Shot, look: Look, saved: SavedSitting) -> Framing:
    size = shot.size or "100x30"
    if (match := re.fullmatch(r"(\d+)[xX×](\d+)", size)) is None:
        raise InputError(f"--size is columns x rows, such as 100x30, not {quoted(size)}")
    extent = whole(match[1], "columns", MIN_SIZE[0], 500), whole(match[2], "rows", MIN_SIZE[1], 200)
    if shot.scale is not None and kind != ".gif":
        raise InputError("--scale is for a .gif; the others take the size of their window")
    last_used = saved.tree.screen.get("theme")
    theme = look.theme.replace("auto", last_used if last_used in THEMES else "dark")
    depth = look.color.replace("auto", "256" if kind == ".cast" else "truecolor")
    panel = shot.panel and panel_for(shot.panel)
    palette = make_palette(depth, theme, look.ascii)
    return Framing(extent, palette, int(shot.speed or 5), kind != ".html", panel, shot.view)


def _drawn(saved: SavedSitting, excerpts: Sequence[Excerpt], framing: Framing) -> list[Frame]:
    with progress("Drawing frames", sum(len(each.steps) for each in excerpts)) as advance:
        return frames_of(replayed(saved), excerpts, framing, advance)


def _write_cast(file: io.FileIO, frames: list[Frame]) -> None:
    now = 0.0
    cast = Cast(file, lambda: now)
    for frame in frames:
        if frame.chapter:
            cast.mark(frame.chapter)
        cast.frame(frame.canvas)
        now += frame.seconds
    cast.finish()


def _write_clip(file: io.FileIO, frames: list[Frame], scale: int) -> None:
    with progress("Writing the clip", len(frames)) as advance:
        for part in gif_parts(frames, scale):
            write_all(file, part)
            advance(1)
    if letters := undrawn_letters(frames):
        tell(f"No font on this machine has {quoted(letters)}, so the clip has boxes there.")


def for_a_phone(path: Path, text: bytes, excerpts: list[Excerpt], framing: Framing) -> PackedFrames:
    return packed(
        frames_of(replayed(journal_in(path, text)), excerpts, framing._replace(size=_PHONE))
    )


def _page(title: str, saved: SavedSitting, excerpts: list[Excerpt], framing: Framing) -> str:
    """The same frames are drawn narrower for a phone, at the same time, in a second process."""
    if framing.size[0] == _PHONE[0]:
        frames = _drawn(saved, excerpts, framing)
        return page_html(title, frames, [packed(frames)])
    with elsewhere(f"{__name__}:for_a_phone", saved.path, saved.text, excerpts, framing) as narrow:
        frames = _drawn(saved, excerpts, framing)
        return page_html(title, frames, [packed(frames), narrow()])


def _export(
    saved: SavedSitting, spans: list[Span], out: Path, shot: Shot, force: bool, look: Look
) -> None:
    kind, excerpts = _kind_of(out), excerpts_of(spans, shot.every)
    framing = _framing(kind, shot, look, saved)
    shown, steps = sum(len(e.steps) for e in excerpts), sum(s.last - s.first + 1 for s in spans)
    with output_file(out, force) as file:
        if kind == ".html":
            write_all(file, _page(shot.title or out.stem, saved, excerpts, framing).encode())
        elif kind == ".gif":
            _write_clip(file, _drawn(saved, excerpts, framing), shot.scale or 1)
        else:
            _write_cast(file, _drawn(saved, excerpts, framing))
    tell(f"Wrote {out}, with {count(shown, 'frame')}.")
    if shown < steps and shot.every is None:
        tell("That is not every step. To choose them, give --from and --to, or --every.")


def export_journal(
    saved: SavedSitting, branch: int | None, out: Path, shot: Shot, force: bool, look: Look
) -> None:
    kind, tree = _kind_of(out), saved.tree
    check_output(out, force)
    if all(each is None for each in (branch, shot.first, shot.last, shot.panel, shot.view)):
        spans = lecture_spans(tree, with_bookmarked=kind == ".html")
    else:
        spans = [chosen_span(tree.numbered(branch), shot.first, shot.last)]
    _export(saved, spans, out, shot, force, look)
    shown = {span.branch for span in spans}
    left_out = [
        str(each.number) for each in tree.branches if each not in shown and own_bookmarks(each)
    ]
    if left_out and branch is None:
        tell(f"Other branches have bookmarks: {listed(left_out)}. --branch N chooses one.")


def export_tour(
    scenes: list[TourScene], only: int | None, steps: int | None, out: Path, shot: Shot, force: bool, look: Look
) -> None:  # fmt: skip
    """It is the journal of someone who opened each scene, and took a few steps."""
    _kind_of(out)
    check_output(out, force)
    chosen = range(len(scenes)) if only is None else [only]
    scenes = [*scenes]
    with progress("Opening scenes", len(chosen)) as advance:
        for at in chosen:
            # By its step, so that nobody has to learn those episodes again to find it.
            scenes[at] = replace(scenes[at], steps=opening_step(scenes[at]), episodes=0)
            advance(1)
    sitting = unsaved_sitting(scenes[chosen[0]].script.copy(), scenes[chosen[0]].title)
    tour = store_tour(sitting, scenes)
    for at in chosen:
        scene = scenes[at]
        if at != chosen[0]:
            sitting.start(scene.script.copy(), title=scene.title)
        last = scene.steps + (_SCENE_STEPS if steps is None else steps)
        while steps is None and last in scene.script.moves:
            last += 1
        last = 0 if scene.figure else min(last, MAX_STEPS)
        sitting.note_position(last, view_of(scene.display, "") | {"scene": [tour, at]})
    saved = journal_in(out, bytes(sitting.keeper.file.text))
    _export(
        saved,
        lecture_spans(saved.tree, with_bookmarked=False),
        out,
        shot._replace(every=1),
        force,
        look,
    )
