"""Which steps of a sitting a clip, a cast or a page shows, and what its chapters are."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from tdtui.base.checks import InputError
from tdtui.timeline.branches import Branch, JsonObject, Tree
from tdtui.timeline.differences import what_sets_apart
from tdtui.timeline.episodes import to_episode_end
from tdtui.timeline.journal_reader import DAMAGE
from tdtui.timeline.script import MAX_STEPS
from tdtui.timeline.timeline import Timeline
from tdtui.tour.scenes import TourScene
from tdtui.tour.stored import Place, stored_scene

MAX_FRAMES = 5000
EVERY_STEP_UP_TO = 1000
_STRIDES, _FEWEST_STRIDES = 300, 30
"""Frames of a longer run: in all, and for each of its branches."""
_AFTER_A_CHAPTER = 5
"""Steps that are shown one by one, even in a long run."""
_LEAD_IN = 20
"""A scene that opens within so many steps is shown from its start."""


class Chapter(NamedTuple):
    title: str
    view: JsonObject
    """How the screen shows the branch from here on."""


class Span(NamedTuple):
    branch: Branch
    first: int
    last: int
    chapters: dict[int, Chapter]
    is_figure: bool = False


class Excerpt(NamedTuple):
    branch: int
    steps: list[int]
    chapters: dict[int, Chapter]
    """By step."""
    is_figure: bool


def opening_step(scene: TourScene, most: int = MAX_STEPS) -> int:
    if not scene.episodes:
        return min(scene.steps, most)
    timeline = Timeline(scene.script.copy())
    for _ in to_episode_end(timeline, scene.episodes):
        if timeline.step > most:
            break
    return min(timeline.step, most)


def _scene_of(tree: Tree, branch: Branch) -> Place | None:
    with suppress(*DAMAGE):
        return stored_scene(tree, *branch.view["scene"])
    return None


def _bookmarks(branch: Branch, first: int, last: int) -> dict[int, Chapter]:
    return {
        at: Chapter(note or f"Bookmark at step {at:,}", branch.marked_views.get(at, branch.view))
        for at, note in branch.script.marks.items()
        if first <= at <= last
    }


def _last_step(branch: Branch) -> int:
    """Where it was left, unless that was before a bookmark."""
    return max([branch.position, *branch.script.marks])


def chosen_span(branch: Branch, first: int | None, last: int | None) -> Span:
    furthest = branch.script.horizon
    for option, step in (("--from", first), ("--to", last)):
        if step is not None and step > furthest:
            raise InputError(
                f"{option} {step} is past the end: branch {branch.number} has steps 0 to {furthest:,}"
            )
    first = first or 0
    if last is None:
        last = _last_step(branch) if first < _last_step(branch) else furthest
    if first > last:
        raise InputError(f"--from {first} comes after --to {last}")
    return Span(branch, first, last, _bookmarks(branch, first, last))


def own_bookmarks(branch: Branch) -> list[int]:
    """The steps of those that it did not get from its parent."""
    inherited = branch.parent.script.marks if branch.parent and branch.origin != "start" else {}
    return [at for at, _ in branch.script.marks.items() - inherited.items()]


def _spans(branch: Branch, place: Place | None, follows_parent: bool) -> Iterator[Span]:
    """Among others, so it has a chapter of its own."""
    furthest, run = branch.script.horizon, f"{branch.setup.world.name} · {branch.setup.titles}"
    first, opens, last = 0, 0, _last_step(branch) or furthest
    chapter = Chapter(run, branch.view)
    if place is not None and branch.title:
        chapter = Chapter(place.heading, place.scene.display.as_stored())
        opens = opening_step(place.scene, furthest)
        first = min([opens if opens > _LEAD_IN else 0, branch.position, *branch.script.marks])
        last = max(_last_step(branch), opens)
        if place.scene.figure is not None:
            yield Span(branch, 0, 0, {0: chapter}, is_figure=True)
            if not (last or branch.script.marks):
                return
            chapter = Chapter(f"{place.heading} ({run})", branch.view)
    elif branch.origin != "start" and follows_parent:
        chapter = Chapter(
            f"{place.heading if place else run} ({what_sets_apart(branch)})", branch.view
        )
        opens = min(branch.parted_at, furthest)
        first = min([opens, *own_bookmarks(branch)])
        last = max(_last_step(branch), min(opens + 1, furthest))
    elif place is not None:
        chapter = Chapter(f"{place.heading} ({what_sets_apart(branch)})", branch.view)
    chapters = _bookmarks(branch, first, last)
    if (marked := chapters.get(opens)) is not None:
        chapter = Chapter(f"{chapter.title}: {marked.title}", marked.view)
    yield Span(branch, first, last, chapters | {opens: chapter})


def lecture_spans(tree: Tree, with_bookmarked: bool) -> list[Span]:
    """The branch last in use, all that was done in a tour, and perhaps branches with a bookmark."""
    places: dict[Branch, Place | None] = {}
    for branch in tree.branches:
        place = _scene_of(tree, branch)
        in_a_tour = place is not None and (branch.title or branch.script.horizon)
        is_last = branch is tree.current and (branch.script.horizon or not tree.tours)
        if is_last or in_a_tour or (with_bookmarked and own_bookmarks(branch)):
            places[branch] = place
    if len(places) <= 1 and not any(places.values()):
        return [chosen_span(next(iter(places), tree.current), None, None)]
    # What was tried in a scene follows it, however much later that was.
    together: dict[object, list[Span]] = {}
    for branch, place in places.items():
        spans = together.setdefault(branch if place is None else (place.tour, place.at), [])
        spans += _spans(branch, place, branch.parent in places)
    return [span for spans in together.values() for span in spans]


def _strides(span: Span, frames: int) -> Iterator[int]:
    """The first few steps, and then ever longer strides, since most is learned early."""
    length = span.last - span.first
    if length <= frames:
        yield from range(span.first, span.last)
        return
    offsets = np.maximum(np.geomspace(1, length, frames).astype(int), np.arange(1, frames + 1))
    yield from (span.first + offsets).tolist()
    for at in span.chapters:
        yield from range(at, min(at + _AFTER_A_CHAPTER + 1, span.last))


def excerpts_of(spans: list[Span], every: int | None) -> list[Excerpt]:
    length = sum(span.last - span.first for span in spans)
    if every is None and length <= EVERY_STEP_UP_TO:
        every = 1
    if every is not None and length // every > MAX_FRAMES:
        raise InputError(
            f"that makes {length // every:,} frames, and the limit is {MAX_FRAMES:,}; "
            "choose fewer steps"
        )
    excerpts, share = [], max(_STRIDES // len(spans), _FEWEST_STRIDES)
    for span in spans:
        steps = range(span.first, span.last, every) if every else _strides(span, share)
        changes = (at for at in span.branch.script.setups if span.first <= at <= span.last)
        shown = sorted({span.first, span.last, *steps, *span.chapters, *changes})
        excerpts.append(Excerpt(span.branch.number, shown, span.chapters, span.is_figure))
    return excerpts
