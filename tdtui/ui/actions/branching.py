"""Going back to other branches of the sitting."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tdtui.base.checks import InputError, quoted
from tdtui.render import branch_list
from tdtui.render.canvas import Canvas, Rect
from tdtui.render.frames import popup
from tdtui.render.world.grid import window
from tdtui.timeline.differences import what_sets_apart
from tdtui.ui.dialogs import Choice, Picker

if TYPE_CHECKING:
    from tdtui.timeline.branches import Branch
    from tdtui.ui.session import Session

_DETAIL_ROWS = 3


def go_back(session: Session, branch: Branch, undoing: bool) -> None:
    stepper = session.stepper
    if branch is not stepper.sitting.branch:
        stepper.switch(branch, undoing)
    session.say(f"Back on branch {branch.number} ({what_sets_apart(branch)}). U lists them all.")


def undo(session: Session) -> None:
    go_back(session, session.stepper.sitting.tree.last_left(), undoing=True)


@dataclass
class BranchList(Picker):
    branches: dict[str, tuple[Branch, branch_list.Row]] = field(default_factory=dict)

    def draw(self, canvas: Canvas) -> None:
        palette, matches = canvas.palette, self.matches
        rows = [row for _, row in self.branches.values()]
        widths = branch_list.column_widths(canvas, rows, canvas.width - 6)
        width = branch_list.table_width(widths)
        keys = "↑↓ choose, enter opens, esc cancels"
        area = popup(canvas, width, len(rows) + 3 + _DETAIL_ROWS, self.title, keys)
        self.draw_typed(canvas, area, self.hint)
        branch_list.draw_headings(canvas, area.x, area.y + 1, widths)
        shown = window(len(matches), area.height - 3 - _DETAIL_ROWS, self.at)
        for y, index in enumerate(shown, area.y + 2):
            number, line = matches[index].value, Rect(area.x, y, area.width, 1)
            row = self.branches[number][1]
            branch_list.draw_row(
                canvas, line, row, widths, number == self.current, index == self.at
            )
            canvas.on_click(line, "choice", number)
        below = area.below(area.height - _DETAIL_ROWS)
        canvas.fill(Rect(area.x, below.y - 1, area.width, 1), palette.line, "─")
        if len(shown) < len(matches):
            part = f" {shown.start + 1}–{shown.stop} of {len(matches)} "
            canvas.put(area.right - 2 - canvas.measure(part), below.y - 1, part, palette.dim)
        if matches:
            canvas.lines(
                below, branch_list.details_of(palette, self.branches[matches[self.at].value][0])
            )
        else:
            canvas.lines(below, self.error_lines(canvas, width))


def choose_branch(session: Session) -> None:
    stepper = session.stepper
    stepper.player.pause()
    stepper.note_position()
    tree = stepper.sitting.tree
    rows = branch_list.rows_of(tree.branches)
    listed = {row.number: (branch, row) for branch, row in zip(tree.branches, rows, strict=True)}

    def use(number: str) -> None:
        if number not in listed:
            raise InputError(f"no branch matches {quoted(number)}")
        go_back(session, listed[number][0], undoing=False)

    choices = [
        Choice(number, row.apart, " ".join((row.run, *branch.script.marks.values())))
        for number, (branch, row) in listed.items()
    ]
    hint = "type a number, a setting or a bookmark's note"
    session.dialog = BranchList("Branches", use, choices, str(tree.current.number), hint, listed)
