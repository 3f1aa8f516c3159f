"""A scene's world and learners, as a tour file gives them."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from tdtui.base.checks import InputError, located, typed
from tdtui.learning.initial import Initial
from tdtui.learning.settings import Given, Settings, resolve
from tdtui.timeline.branches import JsonObject
from tdtui.timeline.journal_lines import initial_of, table_fields
from tdtui.timeline.journal_reader import DAMAGE
from tdtui.timeline.script import Setup
from tdtui.worlds.catalog import build_world, built_in, load_world
from tdtui.worlds.options import WorldOptions, open_world
from tdtui.worlds.world import World
lazy from tdtui.tables.init import with_initial

KEYS = "world", *WorldOptions._fields, "settings", "versus", "copy"


def world_in(table: JsonObject, folder: Path, usual: str | World) -> World:
    """A name, a file in `folder`, or a map that is written out as a table."""
    source = table.get("world", usual)
    if isinstance(source, dict):
        with located("world"):
            source = build_world(source)
    elif not isinstance(source, World):
        is_named = typed(source, "world", str).lower() in built_in()
        source = source if is_named or not os.path.lexists(folder / source) else folder / source
    options = {key: str(table[key]) for key in WorldOptions._fields if key in table}
    return open_world(source, WorldOptions(**options))


def _given(table: JsonObject, key: str, world: World, folder: Path) -> Given:
    given = typed(table.get(key, {}), key, dict)
    if not (isinstance(init := given.get("init"), dict) and init.keys() >= {"states", "values"}):
        return with_initial(world, given, folder)
    try:
        return given | {"init": initial_of(init)}
    except DAMAGE:
        raise InputError(
            "init needs a name, states, actions, rest and a row of values for each state"
        ) from None


def _with_copy(setup: Setup, given: Given) -> Setup:
    """Unlike a learner that is compared, the copy of a what-if may differ in any setting."""
    copy = resolve(setup.world, given, setup.learners[-1], stored=True)
    return Setup(setup.world, (setup.learners[0], copy))


def first_setup(table: JsonObject, folder: Path) -> Setup:
    world = world_in(table, folder, "cliff")
    setup = Setup(world, (resolve(world, _given(table, "settings", world, folder), stored=True),))
    if "versus" in table and "copy" in table:
        raise InputError("the second learner is either versus or copy, not both")
    if "versus" in table:
        return setup.versus(_given(table, "versus", world, folder), stored=True)
    return _with_copy(setup, _given(table, "copy", world, folder)) if "copy" in table else setup


def changed_setup(table: JsonObject, earlier: Setup, folder: Path) -> Setup:
    if len(earlier.learners) == 1 and table.keys() & {"versus", "copy"}:
        raise InputError("a second learner must be there from the start of the scene")
    setup = replace(earlier, world=world_in(table, folder, earlier.world))
    for learner, key in enumerate(("settings", "versus")):
        if key in table:
            setup = setup.changed(learner, typed(table[key], key, dict))
    return _with_copy(setup, typed(table["copy"], "copy", dict)) if "copy" in table else setup


def world_field(world: World) -> object:
    """A built-in world goes by its name. Any other is written out, so the tour needs no other file."""
    spec = json.loads(json.dumps(world.spec))
    is_built_in = world.name in built_in() and spec == load_world(world.name).spec
    return world.name if is_built_in else spec


def _differences(settings: Settings, earlier: Settings | None) -> dict[str, object]:
    fields = {}
    for key, value in settings.given().items():
        if earlier is None or not earlier.applies(key) or earlier.value(key) != settings.value(key):
            is_table = key == "init" and isinstance(settings.init, Initial)
            fields[key] = (
                table_fields(settings.value(key)) if is_table else "off" if value is None else value
            )
    return fields


def setup_fields(setup: Setup, earlier: Setup | None) -> dict[str, Any]:
    """What `first_setup` reads or, after an `earlier` one, `changed_setup`."""
    fields: dict[str, Any] = {}
    if earlier is None or setup.world.spec != earlier.world.spec:
        fields["world"] = world_field(setup.world)
    if own := _differences(setup.learners[0], earlier.learners[0] if earlier else None):
        fields["settings"] = own
    if len(setup.learners) > 1:
        # The second learner follows the first in what they share.
        so_far = earlier.changed(0, own).learners[1] if earlier else setup.learners[0]
        others = _differences(setup.learners[1], so_far)
        stays_shared = not any(map(setup.differs_in, setup.shared_keys))
        if others or earlier is None:
            fields["versus" if stays_shared else "copy"] = others
    return fields
