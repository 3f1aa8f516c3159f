"""No reply of a terminal is ever a key, however it is cut into pieces on its way."""

from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from tdtui.ui.keystrokes import Keystrokes
from tdtui.ui.terminal import messages_of

KEYS = {
    "a": "a",
    " ": "space",
    "\x1b[A": "up",
    "\x1bOB": "down",
    "\x1b[1;2C": "shift+right",
    "\x1b[6~": "pagedown",
}
REPLIES = [
    "\x1b[>0;10;1c",
    "\x1b[?62;22c",
    "\x1b]11;rgb:1414/1919/1f1f\x1b\\",
    "\x1b]10;rgb:ffff/ffff/ffff\x07",
    "\x1bP>|XTerm(379)\x1b\\",
    "\x1b[?2026;2$y",
    "\x1b[8;24;80t",
    "\x1b[0n",
    "\x1b[M q ",
    "\x1b[<0;NaN;NaNM",
]


def keys_of(pieces, gap):
    keystrokes, found = Keystrokes(), []
    for index, piece in enumerate(pieces):
        found += keystrokes.feed(piece, index * gap) + keystrokes.feed("", (index + 0.99) * gap)
    found += keystrokes.feed("", 1000)
    return [message.key for message in messages_of(found) if hasattr(message, "key")]


@given(st.lists(st.sampled_from([*KEYS, *REPLIES])), st.sets(st.integers(1, 80)))
def test_only_the_keys_come_through(sent, cuts):
    text, cuts = "".join(sent), [0, *sorted(cuts), None]
    pieces = [text[start:stop] for start, stop in pairwise(cuts)]
    assert keys_of(pieces, gap=0.01) == [KEYS[each] for each in sent if each in KEYS]


def test_a_reply_that_stalls_gives_at_most_an_escape():
    for reply in REPLIES[:5]:
        for cut in range(1, len(reply)):
            assert set(keys_of([reply[:cut], reply[cut:]], gap=0.5)) <= {"escape"}, (reply, cut)


def test_escape_is_a_key_alone_and_before_any_letter():
    assert keys_of(["\x1b"], 1) == ["escape"]
    assert keys_of(["\x1bq\x1bX\x1b\x1b[A"], 1) == ["escape", "q", "escape", "X", "escape", "up"]
    assert keys_of(["\x1bb\x1b\x7f"], 1) == ["alt+b", "alt+backspace"]
