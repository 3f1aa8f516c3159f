"""What a click does. The renderers mark what they drew, and where."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tdtui.ui import commands
from tdtui.ui.actions import choosing, looking
from tdtui.ui.dialogs import Picker
from tdtui.worlds.catalog import load_world

if TYPE_CHECKING:
    from tdtui.ui.session import Session


def click(session: Session, x: int, y: int) -> None:
    if (hit := session.canvas.clicked(x, y)) is None:
        return
    area, (target, clicked) = hit
    which: Any = clicked
    stepper, dialog = session.stepper, session.dialog
    display = stepper.display
    # The next click must not find the targets of a frame that this one has outdated.
    session.canvas.clicks = []
    if dialog is not None:
        if target == "choice" and isinstance(dialog, Picker):
            dialog.submit(which)
        dialog.closed |= target == "outside"
    elif target == "command":
        commands.COMMANDS[which].run(session, "")
    elif target == "cell":
        rows, columns = which
        row, column = (
            rows[(y - area.y) * len(rows) // area.height],
            columns[(x - area.x) * len(columns) // area.width],
        )
        layout = stepper.world.layout
        display.focus, display.cursor = (
            "grid",
            min(row * layout.columns + column, len(layout.kinds) - 1),
        )
    elif target == "setting":
        again = (display.focus, display.row) == ("settings", which)
        display.focus, display.row = "settings", min(which, len(stepper.setting_keys) - 1)
        if again:
            looking.enter(session)
    elif target == "nudge" and display.focus == "settings":
        choosing.nudge_setting(session, which)
    elif target == "algorithms":
        choosing.use_algorithm(session, which)
    elif target == "worlds":
        choosing.use_world(session, load_world(which))
    elif target == "timeline":
        stepper.player.stop()
        stepper.player.to_step(round(which * (x - area.x) / (area.width - 1)))
    elif target == "figure":
        session.lab.show(which)
    elif target == "point":
        session.lab.at = which(x, y)
