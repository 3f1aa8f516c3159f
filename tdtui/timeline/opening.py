"""The three ways into a sitting: a new one, a replay, and a resume."""

from pathlib import Path

from tdtui.base.checks import InputError
from tdtui.timeline import store
from tdtui.timeline.branches import Tree
from tdtui.timeline.journal import Journal
from tdtui.timeline.journal_file import JournalFile, claim, header_after
from tdtui.timeline.journal_reader import SavedSitting, read_journal
from tdtui.timeline.keeper import Keeper
from tdtui.timeline.script import Script
from tdtui.timeline.sitting import Sitting


def unsaved_sitting(script: Script, title: str = "") -> Sitting:
    """Its journal is only in memory."""
    tree, keeper = Tree(), Keeper(JournalFile())
    Journal(keeper, tree).grown(tree.grow(script, "start", title=title))
    return Sitting(tree, keeper)


def new_sitting(
    script: Script, named: Path | None = None, force: bool = False, title: str = ""
) -> Sitting:
    sitting = unsaved_sitting(script, title)
    sitting.keeper.open_file(named, force)
    sitting.keeper.write()  # So that a failure to open it is news by the first frame.
    return sitting


def _without_file(saved: SavedSitting) -> JournalFile:
    return JournalFile(saved.text + header_after(saved.text))


def replayed(saved: SavedSitting, branch: int | None = None) -> Sitting:
    """At step 0 of the branch last in use, or of another. The file is never written."""
    tree, keeper = saved.tree, Keeper(_without_file(saved), replaying=True)
    if branch is not None:
        tree.switch(tree.numbered(branch))
        Journal(keeper, tree).add("switch", branch=branch)
    return Sitting(tree, keeper)


def resumed(saved: SavedSitting) -> Sitting:
    """Carry on in the same file or, if that cannot be written, in a copy."""
    keeper, card = Keeper(_without_file(saved)), store.ResumeCard(saved.path)
    card.keep_date()
    try:
        file = claim(saved.path, saved.text, holder_yields=saved.version > 1)
    except InputError as error:
        keeper.go_on_in_a_copy(str(error))
    else:
        if saved.path.stat().st_size != len(keeper.file.text):
            # The tdtui that had it wrote on for a moment.
            saved = read_journal(saved.path)
            keeper = Keeper(JournalFile(saved.text))
        keeper.go_on_in(file, card)
    keeper.used = True
    return Sitting(saved.tree, keeper)
