"""Completing the path of a file, as a shell does."""

import os
from itertools import islice, takewhile

_MOST_ENTRIES = 5000
"""Of a folder. Listing more would hold up a key."""


def completions(typed: str) -> list[str]:
    """The paths that start so. A folder's ends in a slash, and hidden files need their dot."""
    folder, start = os.path.split(typed)
    try:
        with os.scandir(os.path.expanduser(folder) or ".") as entries:  # noqa: PTH111
            names = [
                entry.name + (os.sep if entry.is_dir() else "")
                for entry in islice(entries, _MOST_ENTRIES)
                if entry.name.startswith(start) and (start or not entry.name.startswith("."))
            ]
    except OSError, ValueError:
        return []
    return sorted(typed.removesuffix(start) + name for name in names)


def completed(typed: str) -> str:
    """As far as all of the completions agree."""
    columns = zip(*completions(typed), strict=False)
    agreed = takewhile(lambda letters: len(set(letters)) == 1, columns)
    return "".join(letters[0] for letters in agreed) or typed
