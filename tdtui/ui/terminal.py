"""All use of Textual's internals: an app that sends only changed cells, and a sturdy driver."""

import asyncio
import codecs
import os
import select
import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any

from rich.console import RenderableType
from textual import events
from textual._compositor import ChopsUpdate, CompositorMap, LayoutUpdate
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.driver import Driver
from textual.geometry import Region, Size
from textual.message import Message
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from tdtui.render.drawing.palette import Palette
from tdtui.ui.keystrokes import ALT_KEYS, Keystrokes
from tdtui.ui.mirror import Mirror

HUNG_UP = 129
_RECEIPT = "\x1b[6n"
"""Asks for the cursor's place, which a terminal gives once it has drawn all that came before."""


class Continued(Message):
    """The program was stopped and goes on, so the terminal no longer shows what was sent."""


def _strips(update: LayoutUpdate | ChopsUpdate) -> Iterator[tuple[int, int, Strip]]:
    """Each with its column and row."""
    if isinstance(update, LayoutUpdate):
        for y, line in enumerate(update.strips, update.region.y):
            yield update.region.x, y, Strip.join(line)
    else:
        for y, start, stop in update.spans:
            for end, (x, strip) in zip(update.chop_ends[y], update.chops[y].items(), strict=False):
                if strip is not None and x < stop and end > start:
                    yield x, y, strip


def _changed_rows(widget: Widget, place: Region) -> list[tuple[int, int, Strip]]:
    changed = {y for region in widget._exchange_repaint_regions() for y in region.line_range}
    strips = enumerate(widget.render_lines(place.reset_offset))
    return [(place.x, place.y + y, strip) for y, strip in strips if y in changed]


class TerminalScreen(Screen[None], inherit_bindings=False):
    _laid_out: CompositorMap | None = None
    _chain: tuple[Widget | None, list[Any]] | None = None

    @property
    def _binding_chain(self) -> list[Any]:
        """Textual builds it twice for each key, though it changes only when the focus does."""
        if self._chain is None or self._chain[0] is not self.focused:
            self._chain = self.focused, super()._binding_chain
        return self._chain[1]

    def _refresh_layout(self, size: Size | None = None, scroll: bool = False) -> None:
        """Textual repaints what has moved since its last map of the widgets. But to ask a widget
        for its size can renew that map, even from a layout that is half made. Then moves are
        missed, and a widget's changes are painted at a place where it never stood.
        """
        compositor = self._compositor
        if self._laid_out is not None:
            misplaced = self._laid_out.items() - compositor._full_map.items()
            compositor._dirty_regions.update(place.visible_region for _, place in misplaced)
            compositor._full_map = self._laid_out
        super()._refresh_layout(size, scroll)
        self._laid_out = compositor._full_map

    @property
    def overlaid(self) -> bool:
        """Whether any widget lies over another."""
        raise NotImplementedError

    def _stands_clear(self, widget: Widget) -> bool:
        place, clip = self._compositor.visible_widgets.get(widget, (Region(), Region()))
        return bool(place) and clip.contains_region(place) and not widget.children

    def _on_timer_update(self) -> None:
        """After a step nothing has moved, so the rows that changed need no compositing."""
        places, dirty = self._compositor.visible_widgets, self._dirty_widgets
        moved = self._layout_required or self._scroll_required or self._repaint_required
        simple = not (moved or self.overlaid or self._compositor._dirty_regions)
        on_show = self.is_active and not self.app._batch_count
        if dirty and simple and on_show and all(map(self._stands_clear, dirty)):
            rows = [row for widget in dirty for row in _changed_rows(widget, places[widget][0])]
            dirty.clear()
            assert isinstance(self.app, TerminalApp)
            self.app.take(self, rows)
        super()._on_timer_update()


class TerminalApp(App[None], inherit_bindings=False):
    """Textual sends every changed row of a widget whole, which is several times the bytes."""

    def __init__(self, palette: Palette) -> None:
        super().__init__(_driver_class(), ansi_color=True)
        self.mirror = Mirror(palette)
        self.fault: Exception | None = None
        self._disable_tooltips = self._disable_notifications = True

    def frame_changed(self) -> None:
        """Called when the mirror has cells that the terminal lacks."""
        raise NotImplementedError

    def take(self, screen: Screen[Any], strips: Iterable[tuple[int, int, Strip]]) -> None:
        self.mirror.take(screen.outer_size, strips)
        self.frame_changed()

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        if isinstance(renderable, LayoutUpdate | ChopsUpdate) and not self._batch_count:
            self.take(screen, _strips(renderable))

    def _handle_exception(self, error: Exception) -> None:
        """Textual would take seconds to print every local. The caller raises it instead."""
        self.fault = self.fault or error
        self.exit(return_code=1)

    def send(self, output: str, with_receipt: bool) -> None:
        if self._driver is not None and self._running and not self._closed:
            self._driver.write(output + _RECEIPT if with_receipt else output)
            self._driver.flush()

    @property
    def key_is_on_its_way(self) -> bool:
        """From the input thread. It should go before more learning."""
        return getattr(self._driver, "keys_read", 0) > getattr(self._driver, "keys_received", 0)

    def note_key_received(self) -> None:
        driver: Any = self._driver
        if hasattr(driver, "keys_received"):
            driver.keys_received += 1

    @property
    def congested(self) -> bool:
        writer = getattr(self._driver, "_writer_thread", None)
        return writer is not None and not writer._queue.empty()

    async def come_to_rest(self) -> None:
        """Wait until no widget has a message or a repaint to come. For a screen with no terminal."""
        calm = 0
        while calm < 4 and self.fault is None and not self._exit:
            await asyncio.sleep(0)
            screen = self.screen
            widgets = screen.walk_children(Widget, with_self=True)
            busy = any(n.message_queue_size or n._next_callbacks for n in (self, *widgets))
            busy = busy or not all(widget.is_mounted for widget in widgets)
            # With animations off, a scroll still waits for the animator's next tick.
            busy = busy or bool(self.animator._animations)
            if not busy and (screen._dirty_widgets or screen._layout_required or screen._callbacks):
                screen._on_timer_update()
                busy = True
            calm = 0 if busy else calm + 1


def messages_of(keystrokes: list[str]) -> Iterator[Message]:
    """A sequence that Textual does not know would come out as a key for each character."""
    for keystroke in keystrokes:
        if keystroke == "\x1b":
            yield events.Key("escape", keystroke)
            continue
        if keystroke[1:] in ALT_KEYS:
            yield events.Key(f"alt+{ALT_KEYS[keystroke[1:]]}", None)
            continue
        try:
            messages = list(XTermParser().feed(keystroke))
        except ValueError, ArithmeticError:
            continue
        # A size that comes this way is in pixels too, and nobody asked for it.
        if len(messages) == 1 and not isinstance(messages[0], events.Resize):
            yield messages[0]


def _driver_class() -> type[Driver] | None:
    """None leaves the choice to Textual."""
    if sys.platform == "win32":
        return None
    from textual.drivers.linux_driver import LinuxDriver

    class SturdyDriver(LinuxDriver):
        keys_read = keys_received = 0

        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options)
            # Errors may be going to a file.
            self._file = sys.__stdout__

        def _enable_mouse_support(self) -> None:
            # Clicks and drags. Reporting every motion would fill a slow link.
            self.write("\x1b[?1000h\x1b[?1002h\x1b[?1006h")

        def _disable_mouse_support(self) -> None:
            self.write("\x1b[?1002l\x1b[?1000l\x1b[?1006l")

        def _query_in_band_window_resize(self) -> None:
            """Not asked for: it brings pixel coordinates, which a pty of 0×0 pixels cannot give."""

        def _request_terminal_sync_mode_support(self) -> None:
            """Not asked for: a frame is one small write."""

        def _sigcont_application(self, *_: object) -> None:
            if not self._must_signal_resume:
                # After SIGSTOP, which gave no chance to let go of the terminal.
                self.suspend_application_mode()
            self.resume_application_mode()
            self.send_message(Continued())

        def _read(self, timeout: float) -> bytes:
            if not select.select([self.fileno], [], [], timeout)[0]:
                return b""
            try:
                data = os.read(self.fileno, 4096)
            except OSError:
                data = b""
            if not data:
                # The terminal is gone, so there is nothing to restore; files are flushed.
                os._exit(HUNG_UP)
            return data

        def run_input_thread(self) -> None:
            keystrokes, decoder = Keystrokes(), codecs.getincrementaldecoder("utf-8")("replace")
            while not self.exit_event.is_set():
                text = decoder.decode(self._read(min(keystrokes.patience or 0.1, 0.1)))
                for message in messages_of(keystrokes.feed(text, time.monotonic())):
                    if isinstance(message, events.Key):
                        if message.character == "\N{REPLACEMENT CHARACTER}":
                            continue
                        self.keys_read += 1
                    self.process_message(message)

    return SturdyDriver
