"""Going back to other branches of the sitting."""

from tdtui.base.checks import InputError, quoted
from tdtui.render.dialogs import branch_list
from tdtui.timeline.branches import Branch
from tdtui.timeline.differences import what_sets_apart
from tdtui.ui.dialogs import Choice, Table
from tdtui.ui.session import Session


def go_back(session: Session, branch: Branch, undoing: bool) -> None:
    stepper = session.stepper
    if branch is not stepper.sitting.branch:
        stepper.switch(branch, undoing)
    session.say(f"Back on branch {branch.number} ({what_sets_apart(branch)}). U lists them all.")


def undo(session: Session) -> None:
    go_back(session, session.stepper.sitting.tree.last_left(), undoing=True)


def choose_branch(session: Session) -> Table:
    stepper = session.stepper
    stepper.player.pause()
    stepper.note_position()
    tree = stepper.sitting.tree
    rows = branch_list.rows_of(tree.branches, tree.current)
    branches = {str(branch.number): branch for branch in tree.branches}

    def use(number: str) -> None:
        if number not in branches:
            raise InputError(f"no branch matches {quoted(number)}")
        go_back(session, branches[number], undoing=False)

    return Table(
        "Branches",
        accept=use,
        choices=[
            Choice(number, row.apart, " ".join((row.run, *branch.script.marks.values())))
            for (number, branch), row in zip(branches.items(), rows, strict=True)
        ],
        current=str(tree.current.number),
        hint="type a number, a setting or a bookmark's note",
        headings=branch_list.HEADINGS,
        widths=lambda ruler: branch_list.column_widths(ruler, rows),
        rows=dict(zip(branches, rows, strict=True)),
        details=lambda palette, number: branch_list.details_of(palette, branches[number]),
    )
