"""Telling keys from the terminal's replies, which look alike and may arrive in pieces."""

import re

ESCAPE_WAIT, SEQUENCE_WAIT = 0.05, 2.0
"""Seconds to wait after a lone escape, and in the middle of what is surely no key."""

ALT_KEYS = {"b": "b", "f": "f", "d": "d", "\x7f": "backspace"}
"""With alt, these work on words in a text field. They are sent just like escape and then the key."""

_WHOLE = re.compile(
    r"""
      (?P<reply>
          \x1b (?: \]\d | P[>!\d] ) .*? (?: \x07 | \x1b\\ )   # a colour, a version or the like
        | \x1b\[M...                                               # the old kind of mouse report
        | \x1b\[<(?![\d;]+[mM]) [\dNa;.-]+ [mM]                    # a report from a lost mouse
        | \x1b\[\d+;\d+;\d+M
      )
    | \x1b\[200~ .*? \x1b\[201~                                    # pasted text
    | \x1b\[ (?! 200~ | M | <[\d;]*N ) \[? [0-?]* [ -/]* [@-Z\\-~]
    | \x1bO [A-Za-z]
    | \x1b [bfd\x7f]                                               # alt with a key, or two keys
    """,
    re.VERBOSE | re.DOTALL,
)
_BEGUN = re.compile(r"\x1b(?:\]\d.*|P[>!\d].*|\[200~.*|\[M.{0,2}|\[[0-?Na.-]+[ -/]*)", re.DOTALL)
_DOUBTFUL = re.compile(r"\x1b(?:[\]PO]|\[\[?)?")
_LATE_TAIL = re.compile(r"\[[0-?A-DHFZ]|\]\d+;|P>\|")


class Keystrokes:
    """Cuts what is read into whole keys and escape sequences, and drops the replies."""

    def __init__(self) -> None:
        self._held = ""
        self._read_at = 0.0
        self._just_escaped = False

    @property
    def patience(self) -> float | None:
        """Seconds to wait for the rest of what is held, if anything is."""
        if not self._held:
            return None
        return ESCAPE_WAIT if self._held == "\x1b" else SEQUENCE_WAIT

    def feed(self, text: str, now: float) -> list[str]:
        """With no text, it only sees whether the wait is over."""
        if text:
            if (
                self._just_escaped
                and now - self._read_at < SEQUENCE_WAIT
                and _LATE_TAIL.match(text)
            ):
                text = "\x1b" + text  # That was no escape key; the link had stalled behind it.
            self._held, self._read_at, self._just_escaped = self._held + text, now, False
        overdue = now - self._read_at >= (self.patience or 0) and not text
        found, held, at = [], self._held, 0
        while at < len(held):
            if held[at] != "\x1b":
                found.append(held[at])
                at += 1
            elif whole := _WHOLE.match(held, at):
                if not whole["reply"]:
                    found.append(whole[0])
                at = whole.end()
            elif _BEGUN.fullmatch(held, at):
                at = len(held) if overdue else at
                break
            elif _DOUBTFUL.fullmatch(held, at) and not overdue:
                break
            else:
                found.append("\x1b")
                at += 1
                self._just_escaped = at == len(held)
        self._held = held[at:]
        return found
