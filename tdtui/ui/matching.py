"""Finding choices from a few letters."""

from collections.abc import Sequence

from textual.fuzzy import Matcher

from tdtui.ui.dialogs import Choice

_LONGEST_FUZZY = 16
"""Characters. The ways to match a longer text grow too many to try."""


def completions(choices: Sequence[Choice], typed: str) -> list[Choice]:
    """For text that means something as it stands, which a loose match would silently replace."""
    return [choice for choice in choices if choice.value.lower().startswith(typed.lower())]


def matches(choices: Sequence[Choice], typed: str) -> list[Choice]:
    """Exact names first, then names that start so, then any with those words, then fuzzy ones."""
    text = typed.strip().lower()
    if not text:
        return list(choices)
    matcher, ranked = Matcher(text), []
    for place, choice in enumerate(choices):
        # A value may have its kind before its name: `command step`.
        value = choice.value.lower()
        names = value, choice.label.lower(), value.partition(" ")[2]
        if text in names:
            rank = 0, 0.0
        elif any(name.startswith(text) for name in names):
            rank = 1, 0.0
        elif text in names[1]:
            rank = 2, 0.0
        elif all(word in " ".join(choice).lower() for word in text.split()):
            rank = 3, 0.0
        elif len(text) <= _LONGEST_FUZZY and (score := matcher.match(choice.label[:40])):
            rank = 4, -score
        else:
            continue
        ranked.append((rank, place, choice))
    return [choice for *_, choice in sorted(ranked)]
