"""All use of Textual's internals: a driver that survives what real terminals send."""

import codecs
import os
import re
import select
import sys
from typing import Any

from textual import events
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.driver import Driver
from textual.message import Message

HUNG_UP = 129
# Mouse reports that are not well-formed SGR ones: the old binary kind, urxvt's, and NaN places.
# A reattached terminal sends them, and their bytes would be taken for keys.
_STRAY_MOUSE = re.compile(
    rb"\x1b\[M[\s\S]{3}|\x1b\[\d+;\d+;\d+M|\x1b\[<(?![\d;]+[mM])[\dNa;.-]+[mM]"
)


class Link:
    """What is known of the way to the terminal and back."""

    def __init__(self, app: App[None]) -> None:
        self._app = app

    @property
    def _driver(self) -> Any:
        return self._app._driver

    @property
    def input_waiting(self) -> bool:
        """Whether a key is on its way from the input thread, and should go before more learning."""
        return bool(
            getattr(self._driver, "keys_read", 0) > getattr(self._driver, "keys_handled", 0)
        )

    def handled(self) -> None:
        if hasattr(self._driver, "keys_handled"):
            self._driver.keys_handled += 1

    @property
    def congested(self) -> bool:
        writer = getattr(self._driver, "_writer_thread", None)
        return writer is not None and not writer._queue.empty()

    def send(self, output: str, with_receipt: bool) -> None:
        """The receipt is a cursor report, which a terminal gives once it has drawn all before it."""
        self._driver.write(output + "\x1b[6n" * with_receipt)
        self._driver.flush()


def driver_class() -> type[Driver] | None:
    """None leaves the choice to Textual."""
    if sys.platform == "win32":
        return None
    from textual.drivers.linux_driver import LinuxDriver

    class SturdyDriver(LinuxDriver):
        keys_read = keys_handled = 0

        def _enable_mouse_support(self) -> None:
            # Clicks only. Reporting every motion would fill a slow link.
            self.write("\x1b[?1000h\x1b[?1006h")

        def _query_in_band_window_resize(self) -> None:
            """Not asked for: it brings pixel coordinates, which a pty of 0×0 pixels cannot give."""

        def _deliver(self, message: Message) -> None:
            self.keys_read += isinstance(message, events.Key)
            self.process_message(message)

        def run_input_thread(self) -> None:
            parser, decoder = XTermParser(), codecs.getincrementaldecoder("utf-8")("ignore")
            while not self.exit_event.is_set():
                if select.select([self.fileno], [], [], 0.1)[0]:
                    try:
                        data = os.read(self.fileno, 4096)
                    except OSError:
                        data = b""
                    if not data:
                        # The terminal is gone, so there is nothing to restore; files are flushed.
                        os._exit(HUNG_UP)
                    if text := decoder.decode(_STRAY_MOUSE.sub(b"", data)):
                        try:
                            for message in parser.feed(text):
                                self._deliver(message)
                        except (ValueError, ArithmeticError):
                            parser = XTermParser()
                for message in parser.tick():
                    self._deliver(message)

    return SturdyDriver
