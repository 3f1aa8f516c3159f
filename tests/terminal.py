"""A program on a real pty, with its screen emulated. Tests, benchmarks and screenshots share it."""

import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import time

import pyte

TDTUI = [sys.executable, "-m", "tdtui"]
NAMED_KEYS = {"space": " ", "enter": "\r", "tab": "\t", "escape": "\x1b", "ctrl+c": "\x03"}
NAMED_KEYS |= {"shift+tab": "\x1b[Z", "ctrl+z": "\x1a", "ctrl+l": "\x0c", "backspace": "\x7f"}
NAMED_KEYS |= {"shift+up": "\x1b[1;2A"}
NAMED_KEYS |= {
    name: f"\x1b[{code}" for name, code in zip(("up", "down", "right", "left"), "ABCD", strict=True)
}
_OUTER = ("NO_COLOR", "COLORTERM", "COLORFGBG", "COLUMNS", "LINES", "TMUX", "STY", "LC_ALL")


class Terminal:
    """With `answers`, it reports its cursor when asked, as real terminals do."""

    def __init__(self, *args, size=(120, 40), env=None, command=TDTUI, answers=False):
        self.master, self._slave = os.openpty()
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self.output, self._fed, self._answers = bytearray(), 0, answers
        self.resize(*size)
        self.modes_before = termios.tcgetattr(self._slave)
        inherited = {name: value for name, value in os.environ.items() if name not in _OUTER}
        self.process = subprocess.Popen(
            [*command, *map(str, args)],
            stdin=self._slave,
            stdout=self._slave,
            stderr=self._slave,
            env=inherited | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | (env or {}),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def hang_up(self):
        for descriptor in filter(None, (self.master, self._slave)):
            os.close(descriptor)
        self.master = self._slave = None

    @property
    def restored(self):
        return termios.tcgetattr(self._slave) == self.modes_before and b"\x1b[?1049l" in self.output

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def read(self, timeout, most=65536):
        if not select.select([self.master], [], [], timeout)[0]:
            return b""
        chunk = os.read(self.master, most)
        self.output += chunk
        if self._answers:
            self.send(b"\x1b[1;1R" * self.output[-len(chunk) - 3 :].count(b"\x1b[6n"))
        return chunk

    def drain(self, quiet=0.15):
        while self.read(quiet):
            pass

    def watch(self, seconds):
        """Keep reading for a while; give the number of bytes."""
        start, end = len(self.output), time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.read(left)
        return len(self.output) - start

    def send(self, data):
        os.write(self.master, data)

    def press(self, keys):
        """Keys are separated by spaces; `key*3` repeats, and a word that is no key is typed."""
        for word in keys.split():
            key, times = re.fullmatch(r"(.+?)(?:\*(\d+))?", word).groups()
            self.send(NAMED_KEYS.get(key, key).encode() * int(times or 1))
            if key == "escape":
                self.watch(0.3)

    @property
    def text(self):
        # pyte would print the tail of this request, which real terminals swallow.
        self._stream.feed(bytes(self.output[self._fed :]).replace(b"\x1b[<u", b""))
        self._fed = len(self.output)
        return "\n".join(self.screen.display)

    def expect(self, pattern, timeout=40):
        end = time.monotonic() + timeout
        while not (match := re.search(pattern, self.text)):
            assert time.monotonic() < end, f"no {pattern!r} on the screen:\n{self.text}"
            self.read(0.1)
        return match

    def ready(self):
        self.expect("q quit")
        return self

    @property
    def step(self):
        return int(self.expect(r"step (\d+) ")[1])

    def wait(self, timeout=40):
        end = time.monotonic() + timeout
        while self.process.poll() is None:
            assert time.monotonic() < end, f"still running:\n{self.text}"
            self.read(0.05)
        self.drain(0)
        return self.process.returncode

    def kill(self, how=signal.SIGKILL):
        self.process.send_signal(how)
        return self.wait()


def children(pid):
    listed = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True)
    return [int(child) for child in listed.stdout.split()]


def all_end(pids, timeout=10):
    """A zombie has ended too; in a container, nothing may reap it."""
    end = time.monotonic() + timeout
    while time.monotonic() < end:
        listed = subprocess.run(
            ["ps", "-o", "stat=", "-p", ",".join(map(str, pids))], capture_output=True, text=True
        )
        if all(state.startswith("Z") for state in listed.stdout.split()):
            return True
        time.sleep(0.05)
    return False
