"""The real Textual app under a Pilot, for tests that are plain functions.

It is not live: it learns only when a test says so, and does background work on the spot.
"""

import asyncio

from textual import events
from textual.keys import _character_to_key

from tdtui.ui.app import TdtuiApp
from tdtui.ui.widgets.painted import Painted

OPEN = {}
"""By session. They are closed after each test."""


def key_event(key):
    if len(key) == 1:
        return events.Key(_character_to_key(key), key)
    return events.Key(key, " " if key == "space" else None)


class Screen:
    def __init__(self, session, size):
        self.session, self.size = session, size
        self._runner = asyncio.Runner()
        self.app = TdtuiApp(session, live=False)
        self._running = self.app.run_test(size=size)
        self.pilot = self._runner.run(self._running.__aenter__())

    def update(self, draw=True):
        self._runner.run(self.app.bring_up_to_date(draw))
        if fault := self.app.fault or self.session.drawing_fault:
            raise fault

    def post(self, *messages):
        """They come all at once, as after a stall."""

        async def post():
            for message in messages:
                self.app.post_message(message)

        self._runner.run(post())
        self.update(draw=False)

    def send(self, *keys):
        self.post(*map(key_event, keys))

    def mouse(self, kind, x, y, button=1):
        self.post(kind(None, x, y, 0, 0, button, False, False, False, x, y))

    def click(self, x, y):
        self.mouse(events.MouseDown, x, y)
        self.mouse(events.MouseUp, x, y)

    def resize(self, size):
        if size != self.size:
            self.size = size
            self._runner.run(self.pilot.resize_terminal(*size))
            self.update()

    def settle(self):
        """Until the run has arrived, and has taken the keys that waited for that."""
        stepper = self.session.stepper
        while (stepper.player.busy or stepper.inquiry.is_behind) and not self.session.finished:
            self.session.work(1)
            self.update(draw=False)

    @property
    def canvas(self):
        self.update()
        return self.app.mirror.canvas

    @property
    def text(self):
        return self.canvas.text()

    def drawn_afresh(self):
        """With nothing kept from earlier frames."""

        async def forget():
            for widget in self.app.screen.walk_children(with_self=True):
                if isinstance(widget, Painted):
                    widget._canvas = None
                widget.refresh()

        self._runner.run(forget())
        return self.canvas

    def outdate_the_map(self):
        """As Textual does now and then. It maps the widgets anew when one is next asked its size."""
        self.app.screen._compositor._full_map_invalidated = True

    def find(self, text):
        rows = self.text.split("\n")
        y = next(y for y, row in enumerate(rows) if text in row)
        return rows[y].index(text), y

    def close(self):
        self._runner.run(self._running.__aexit__(None, None, None))
        self._runner.close()


def screen_of(session, size=None):
    if session not in OPEN:
        OPEN[session] = Screen(session, size or (120, 40))
    elif size is not None:
        OPEN[session].resize(size)
    return OPEN[session]


def close_screens():
    while OPEN:
        OPEN.popitem()[1].close()
