"""A sitting as a tree. A branch that is left stays whole, with its bookmarks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from tdtui.base.checks import InputError, whole
from tdtui.learning.initial import Initial
from tdtui.timeline.script import Script, Setup
from tdtui.timeline.what_if import WhatIf, beside
from tdtui.timeline.world_list import WorldList

JsonObject = Mapping[str, Any]
"""A JSON object from a journal, or for one."""

Origin = Literal["start", "fork", "compare", "what-if"]
"""A fresh run; a new future from a step of its parent; its parent's story with other learners; one
of its parent's learners beside a changed copy."""


@dataclass(eq=False)
class Branch:
    number: int
    """From 1."""
    script: Script
    origin: Origin
    parent: Branch | None
    parted_at: int
    """The step at which its parent stood."""
    parted_from: Setup | None
    """Its parent's setup at that moment."""
    title: str = ""
    entered: int = 0
    """The higher, the more lately it was in use."""
    position: int = 0
    """Where it stands, or was left."""
    view: JsonObject = field(default_factory=dict)
    """How the screen shows it. The screen alone gives these fields a meaning."""
    marked_views: dict[int, JsonObject] = field(default_factory=dict)
    """By step: the view in which each bookmark was made."""
    from_release_1: bool = False
    """Whether its actions may still have to be recovered (see `upgrade.py`)."""
    original: Script | None = None
    """Of a what-if: the one learner's script that it was made from."""
    supposed: WhatIf | None = None
    can_slide: bool = False
    """Until the branch gets a change or a move of its own, which a fresh copy would lose."""

    def mark(self, step: int, note: str | None) -> None:
        self.script.mark(step, note)
        self.marked_views[step] = self.view

    def suppose(self, what_if: WhatIf) -> None:
        """Make the copy afresh. The steps that were reached and the bookmarks stay."""
        if self.original is None:
            raise InputError("this branch is no what-if")
        script = beside(self.original, what_if)
        script.marks, script.horizon = self.script.marks, max(self.script.horizon, script.horizon)
        self.script, self.supposed, self.can_slide = script, what_if, True

    @property
    def what_if(self) -> WhatIf | None:
        """If it can still be changed."""
        return self.supposed if self.can_slide else None

    @property
    def setup(self) -> Setup:
        return self.script.setup_at(self.position)


@dataclass
class Tree:
    """All that a journal holds. A running tdtui and the reader of its journal build the same one."""

    branches: list[Branch] = field(default_factory=list)
    by_use: list[Branch] = field(default_factory=list)
    """The current branch is last, and undo goes to the one before it."""
    worlds: WorldList = field(default_factory=WorldList)
    initials: list[Initial] = field(default_factory=list)
    """The tables that runs have started from. Settings name one by its place here, from 1."""
    tours: list[list[JsonObject]] = field(default_factory=list)
    """The scenes of each tour that was opened."""
    screen: JsonObject = field(default_factory=dict)
    """Like a branch's view, for what belongs to no branch: the speed of play, and the lab."""

    @property
    def current(self) -> Branch:
        return self.by_use[-1]

    def numbered(self, number: int | None) -> Branch:
        """As `--branch` names one; without it, the current one."""
        if number is None:
            return self.current
        return self.branches[whole(number, "--branch", 1, len(self.branches)) - 1]

    def grow(self, script: Script, origin: Origin, step: int = 0, title: str = "") -> Branch:
        """Go on to a new branch, from `step` of the current one."""
        parent = self.current if self.branches else None
        setup = None if parent is None else parent.script.setup_at(step)
        branch = Branch(len(self.branches) + 1, script, origin, parent, step, setup, title)
        if parent is not None:
            branch.view, branch.entered = parent.view, parent.entered + 1
        if parent is not None and origin != "start":
            branch.position, branch.marked_views = step, {**parent.marked_views}
        self.branches.append(branch)
        self.by_use.append(branch)
        return branch

    def grow_what_if(self, learner: int, what_if: WhatIf, step: int) -> Branch:
        original = self.current.script.alone(learner)
        branch = self.grow(beside(original, what_if), "what-if", step)
        branch.original, branch.supposed, branch.can_slide = original, what_if, True
        return branch

    def last_left(self) -> Branch:
        if len(self.by_use) == 1:
            raise InputError(
                "there is no other branch to go back to; a change at the furthest step starts none"
            )
        return self.by_use[-2]

    def switch(self, branch: Branch, undoing: bool = False) -> None:
        """An undone branch goes to the back of the line, so that undo after undo passes them all."""
        branch.entered = self.current.entered + 1
        if undoing:
            self.by_use.insert(0, self.by_use.pop())
        self.by_use.remove(branch)
        self.by_use.append(branch)
