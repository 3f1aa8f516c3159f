"""One sitting: a tree of branches, the timeline of the current one, and the journal of it all."""

import time
from typing import Any

from tdtui.learning.learner import Move
from tdtui.timeline.branches import Branch, JsonObject, Origin, Tree
from tdtui.timeline.journal import Journal, changed_fields
from tdtui.timeline.keeper import Keeper
from tdtui.timeline.script import MAX_NOTE, Script, Setup
from tdtui.timeline.timeline import Timeline
from tdtui.timeline.upgrade import recover_actions
from tdtui.timeline.what_if import WhatIf

KEPT_TIMELINES = 2
"""Of the branches last left, so that going back to them is a jump. Others are learned again."""
POSITION_EVERY = 0.4
"""Seconds, in play."""
UNATTENDED = 1000
"""Long after the last key, the gap is the time since over this. A month of play takes under 1 MB."""


class Sitting:
    """Whatever changes the tree goes through here, and so into the journal."""

    def __init__(self, tree: Tree, keeper: Keeper) -> None:
        self.tree, self.keeper = tree, keeper
        self.journal = Journal(keeper, tree)
        self._kept: dict[Branch, Timeline] = {}
        self._viewed: dict[Branch, int] = {}
        """In a replay: where the viewer stands on each branch. The tree keeps where it was left."""
        self._noted_horizon = -1
        self._lacks_check = False
        self._noted_at = self._key_at = time.monotonic()
        self.timeline = self._enter()
        self._opening = self.timeline.setup

    @property
    def branch(self) -> Branch:
        return self.tree.current

    @property
    def replay_end(self) -> int | None:
        """Where the recording of this branch stops, until the viewer takes over."""
        return self.branch.position if self.keeper.replaying else None

    @property
    def position(self) -> int:
        return self._viewed.get(self.branch, 0) if self.keeper.replaying else self.branch.position

    def _enter(self) -> Timeline:
        branch = self.branch
        if branch.from_release_1:
            recover_actions(branch.script)
            branch.from_release_1 = False
            self.journal.recovered(branch.script)
        self._noted_horizon = branch.script.horizon
        return self._kept.pop(branch, None) or Timeline(branch.script)

    def _keep(self, branch: Branch, timeline: Timeline) -> None:
        oldest_first = [*self._kept.items(), (branch, timeline)]
        self._kept = dict(oldest_first[-KEPT_TIMELINES:])

    def _grow(
        self, left: Timeline, script: Script, origin: Origin, step: int, title: str = ""
    ) -> None:
        self._keep(self.branch, left)
        self.journal.grown(self.tree.grow(script, origin, step, title))
        self._note_new_script()

    def _note_new_script(self) -> None:
        self._noted_horizon, self._lacks_check = -1, True
        self.keeper.end_replay()

    def start(self, script: Script, origin: Origin = "start", title: str = "") -> None:
        """Go on to a new branch, whose timeline stands at step 0."""
        timeline = Timeline(script)
        self._grow(self.timeline, script, origin, self.position, title)
        self.timeline = timeline

    def suppose(self, learner: int, what_if: WhatIf) -> None:
        """Go on to a new branch, with one learner of this one and its copy. They stand at step 0."""
        left, step = self.branch, self.position
        branch = self.tree.grow_what_if(learner, what_if, step)
        self._keep(left, self.timeline)
        self.journal.add(
            "what-if", branch=branch.number, step=step, learner=learner, **what_if._asdict()
        )
        self._note_new_script()
        self.timeline = Timeline(branch.script)

    def slide(self, what_if: WhatIf) -> None:
        """Change the copy of a what-if. Its timeline stands at step 0 again."""
        self.branch.suppose(what_if)
        self.journal.add("slide", **what_if._asdict())
        self._note_new_script()
        self.timeline = Timeline(self.branch.script)

    def switch(self, branch: Branch, undoing: bool = False) -> None:
        """Its timeline may stand anywhere."""
        left = self.branch, self.timeline
        self.tree.switch(branch, undoing)
        self.journal.add("switch", branch=branch.number, undo=undoing)
        self.timeline = self._enter()
        self._keep(*left)

    def change(self, setup: Setup) -> None:
        step = self.timeline.step
        if (left := self.timeline.change(setup)) is not None:
            self._grow(left, self.timeline.script, "fork", step)
        self.branch.can_slide = False
        self.journal.changed(step, setup)
        self.keeper.end_replay()

    def drive(self, move: Move) -> None:
        step = self.timeline.step
        is_new = self.timeline.script.moves.get(step) != move
        if (left := self.timeline.drive(move)) is not None:
            self._grow(left, self.timeline.script, "fork", step)
        if is_new:
            self.branch.can_slide = False
            self.journal.moved(step, move)
        self.keeper.end_replay()

    def mark(self, note: str | None) -> None:
        """Bookmark this step or, with None, remove its bookmark."""
        note = note and note[:MAX_NOTE]
        self.branch.mark(self.timeline.step, note)
        self.journal.add("mark", step=self.timeline.step, note=note)
        self.keeper.end_replay()

    def add_tour(self, scenes: list[JsonObject]) -> None:
        self.tree.tours.append(scenes)
        self.journal.add("tour", scenes=scenes)

    @property
    def _is_blank(self) -> bool:
        """Whether it has at most been looked at."""
        tree, script = self.tree, self.branch.script
        has_content = len(tree.branches) > 1 or tree.tours or script.horizon or script.marks
        return not has_content and script.setups[0] == self._opening

    def note_key(self, at_work: bool) -> None:
        """`at_work` says that the screen is doing more than looking, whatever the tree holds yet."""
        self._key_at = time.monotonic()
        if not self.keeper.replaying and (at_work or not self._is_blank):
            self.keeper.used = True
        self.keeper.note_key()

    @property
    def position_is_due(self) -> bool:
        """In play. After a key, it is noted at once."""
        gap = max(POSITION_EVERY, (self._noted_at - self._key_at) / UNATTENDED)
        return time.monotonic() - self._noted_at > gap

    def note_position(self, step: int, view: JsonObject) -> None:
        """`step` is where the run stands, or where it is on its way back to."""
        branch, script = self.branch, self.branch.script
        if self.keeper.replaying:
            self._viewed[branch] = step
            return
        self._noted_at = time.monotonic()
        if step != branch.position:
            self._lacks_check = True
        fields: dict[str, Any] = {}
        if script.horizon not in (step, self._noted_horizon):
            fields["horizon"] = script.horizon
        # A checksum that the journal has already must stay as it is, to be checked against.
        if self._lacks_check and step == self.timeline.step and step not in script.checks:
            fields["check"], self._lacks_check = self.timeline.check(), False
        if changes := changed_fields(branch.view, view):
            fields["view"] = changes
        if fields or step != branch.position:
            branch.position, branch.view = step, {**branch.view, **view}
            self._noted_horizon = script.horizon
            self.journal.add("at", step=step, **fields)

    def note_screen(self, screen: JsonObject) -> None:
        if not self.keeper.replaying and (changes := changed_fields(self.tree.screen, screen)):
            self.tree.screen = {**self.tree.screen, **changes}
            self.journal.add("screen", fields=changes)
