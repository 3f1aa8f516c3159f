"""Writing a journal: a line for each thing that happens to a sitting's tree."""

import json
from typing import Any

from tdtui.learning.initial import Initial
from tdtui.learning.learner import Move
from tdtui.timeline.branches import Branch, JsonObject, Tree
from tdtui.timeline.journal_lines import move_fields, table_fields
from tdtui.timeline.keeper import Keeper
from tdtui.timeline.script import Script, Setup
from tdtui.timeline.upgrade import actions_text
from tdtui.timeline.world_list import edit_between
from tdtui.worlds.world import World


def changed_fields(old: JsonObject, new: JsonObject) -> dict[str, Any]:
    return {key: value for key, value in new.items() if key not in old or old[key] != value}


class Journal:
    def __init__(self, keeper: Keeper, tree: Tree) -> None:
        self._keeper, self._worlds, self._initials = keeper, tree.worlds, tree.initials

    def add(self, kind: str, **fields: Any) -> None:
        line = json.dumps({"kind": kind, **fields}, separators=(",", ":"), default=str)
        self._keeper.write(line.encode() + b"\n")

    def world_number(self, world: World) -> int:
        """A world that is new to the journal gets its line first."""
        number = self._worlds.number_of(world)
        if number is None:
            number = self._worlds.add(world.spec, built=world)
            self.add("world", world=number, map=world.spec)
        return number

    def edited(self, earlier: World, world: World) -> None:
        edit_of = self.world_number(earlier)
        number = self._worlds.add(world.spec, edit_of, world)
        self.add("edit", world=number, of=edit_of, **edit_between(earlier.spec, world.spec))

    def _table_number(self, table: Initial) -> int:
        if table not in self._initials:
            self._initials.append(table)
            self.add("table", table=len(self._initials), **table_fields(table))
        return self._initials.index(table) + 1

    def _learners(self, setup: Setup) -> list[dict[str, object]]:
        learners = [settings.complete() for settings in setup.learners]
        for fields, settings in zip(learners, setup.learners, strict=True):
            if isinstance(settings.init, Initial):
                fields["init"] = {"table": self._table_number(settings.init)}
        return learners

    def setup_fields(self, setup: Setup) -> dict[str, Any]:
        return {"world": self.world_number(setup.world), "learners": self._learners(setup)}

    def grown(self, branch: Branch) -> None:
        script = branch.script
        fields: dict[str, Any] = {}
        if branch.origin == "compare":
            fields["learners"] = [self._learners(setup) for setup in script.setups.values()]
        elif branch.origin == "start":
            fields = self.setup_fields(script.setups[0])
            if branch.title:
                fields["title"] = branch.title
        self.add(branch.origin, branch=branch.number, step=branch.parted_at, **fields)
        if branch.origin == "start":
            self._given_in_advance(script)

    def _given_in_advance(self, script: Script) -> None:
        """By a scene or an exercise."""
        for step in sorted({*script.setups, *script.moves}):
            if step and step in script.setups:
                self.changed(step, script.setups[step])
            if step in script.moves:
                self.moved(step, script.moves[step])
        for step, move in script.detours.items():
            self.add("detour", step=step, **move_fields(move))

    def changed(self, step: int, setup: Setup) -> None:
        self.add("setup", step=step, **self.setup_fields(setup))

    def moved(self, step: int, move: Move) -> None:
        self.add("move", step=step, **move_fields(move))

    def recovered(self, script: Script) -> None:
        rows = [
            {"learner": learner, "steps": len(actions), "data": actions_text(actions)}
            for learner, actions in script.actions.items()
        ]
        self.add("actions", learners=rows)
