"""Checking a program from inside it, for notebooks and home-made environments."""

import sys
from typing import Any
from weakref import WeakValueDictionary

from tdtui.base.checks import InputError
from tdtui.check.declared import Intent
from tdtui.check.programs import check_notes
from tdtui.check.verdict import Verdict
from tdtui.check.watcher.environments import Hooks, watch_class
from tdtui.check.watcher.notes import NoteTaker
from tdtui.check.watcher.search import could_be_table
from tdtui.check.watcher.tables import plain

_HOOKS: WeakValueDictionary[int, Hooks] = WeakValueDictionary()
"""By the id of their environment. A cell that is run again replaces its old watch."""


def _hooks_of(env: object) -> Hooks | None:
    return _HOOKS.get(id(env))


class Watching:
    """Notes the first `steps` steps: of `env` by itself, or else as `step` is called."""

    def __init__(self, env: Any, table: Any, steps: int) -> None:
        if not (table is None or isinstance(table, str) or could_be_table(table, None)):
            raise InputError("table must be an array, a dict or a list of numbers, or its name")
        self._env, self._note_taker, self._steps = env, NoteTaker(table), steps
        self._name = table if isinstance(table, str) else None
        self._hooks, self._episode = Hooks(self._note_taker, self._check_bound), 0
        if env is not None:
            _HOOKS[id(env)] = self._hooks
            watch_class(type(env), _hooks_of)

    def _check_bound(self) -> None:
        if len(self._note_taker.transitions) >= self._steps or self._note_taker.is_full:
            self._note_taker.close()

    def step(
        self, state: Any, action: Any, reward: float, next_state: Any, terminated: bool = False,
        truncated: bool = False,
    ) -> None:  # fmt: skip
        """Call it after each update. For V, the action may be None."""
        self._check_bound()
        if self._note_taker.is_closed:
            return
        note_taker, state = self._note_taker, plain(state)
        begins = not note_taker.transitions or note_taker.is_over or note_taker.state != state
        if begins:
            self._episode += 1
        terminated, truncated = bool(terminated), bool(truncated and not terminated)
        outcome = plain(next_state), float(reward), terminated, truncated
        note_taker.after_update(sys._getframe(1), begins, (self._episode, state, action, outcome))

    def verdict(self, **settings: object) -> Verdict:
        """Settings say what the program was meant to do, as for `tdtui check`."""
        intent = Intent.of(
            {"lambda" if key == "lam" else key: value for key, value in settings.items()}
        )
        kind = type(getattr(self._env, "unwrapped", None)).__name__
        ending = "enough" if self._note_taker.is_closed else "finished"
        notes = self._note_taker.notes() | {"ending": ending, "model": {"kind": kind}}
        return check_notes(notes, intent, self._name)
