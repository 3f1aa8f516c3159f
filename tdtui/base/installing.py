"""Advice for adding a package to the environment that tdtui runs in, whichever tool made it."""

import sys
from importlib.util import find_spec


def install_command(package: str) -> str:
    """The `pip` on the path belongs to another Python, and uv's environments have none at all."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    if find_spec("pip") is None:
        return f"uv pip install --python {python} {package}"
    return f"{python} -m pip install {package}"
