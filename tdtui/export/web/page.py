"""The page itself. Users' text enters it escaped, or as data that the script sets as text."""

import base64
import json
import zlib
from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files
from string import Template

from tdtui.base.checks import printable
from tdtui.export.frames import Frame
from tdtui.export.web.fonts import font_faces
from tdtui.export.web.packing import PackedFrames
from tdtui.render.drawing.output import colours_of


def _part(name: str) -> str:
    return files("tdtui.export.web").joinpath(name).read_text("utf-8")


def _chapters(frames: Sequence[Frame]) -> Iterator[str]:
    """Each has the frame that it opens on. A scene may have some frames that lead up to that."""
    start = None
    for index, frame in enumerate(frames):
        start = start if frame.follows_on else index
        if frame.chapter:
            place = f'data-frame="{index}" data-start="{index if start is None else start}"'
            yield f'<li><button type="button" {place}>{escape(printable(frame.chapter))}</button></li>\n'
            start = None


def page_html(title: str, frames: Sequence[Frame], sizes: Sequence[PackedFrames]) -> str:
    """`sizes` are the same frames for screens of several widths, the widest first."""
    palette = frames[0].canvas.palette
    roles = {role: colours_of(getattr(palette, role)) for role in ("text", "dim", "line", "accent")}
    colours = {role: ink for role, (ink, _) in roles.items()} | {"paper": roles["text"][1]}
    data = {
        "steps": [frame.step for frame in frames],
        "seconds": [frame.seconds for frame in frames],
        "sizes": [size._asdict() for size in sizes],
    }
    text = json.dumps(data, separators=(",", ":"), ensure_ascii=False)
    characters = {c for size in sizes for row in size.rows for _, _, span in row for c in span}
    return Template(_part("page.html")).substitute(
        title=escape(printable(title)),
        theme=palette.theme if palette.coloured else "dark",
        colours=" ".join(f"--{role}: #{bytes(colour).hex()};" for role, colour in colours.items()),
        style="".join(font_faces(characters)) + _part("page.css"),
        first=escape(frames[0].canvas.text()),
        last=len(frames) - 1,
        chapters="".join(_chapters(frames)),
        data=base64.b64encode(zlib.compress(text.encode(), 6)).decode(),
        script=_part("page.js"),
    )
