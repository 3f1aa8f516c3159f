"""Checking a program from inside it, for notebooks and home-made environments."""

import sys
from typing import Any

from tdtui.check.declared import Told
from tdtui.check.programs import check_notes
from tdtui.check.verdict import Verdict
from tdtui.check.watcher.environments import Hooks
from tdtui.check.watcher.tables import plain
from tdtui.check.watcher.watch import Watch


class Watching:
    """Notes the first `steps` steps: of `env` by itself, or else as `step` is called."""

    def __init__(self, env: Any, table: Any, steps: int) -> None:
        self._watch, self._steps = Watch(table), steps
        self._name = table if isinstance(table, str) else None
        self._hooks, self._episode = Hooks(self._watch), 0
        if env is not None:
            self._follow(env)

    def _follow(self, env: Any) -> None:
        # From the class, so that a cell that is run again replaces its old watch.
        step, reset = (getattr(type(env), name).__get__(env) for name in ("step", "reset"))

        def watched_step(action: Any) -> Any:
            if self._is_done():
                return step(action)
            return self._hooks.step(env, step, action, sys._getframe(1))

        env.step = watched_step
        env.reset = lambda *arguments, **options: self._hooks.reset(
            env, reset, *arguments, **options
        )

    def _is_done(self) -> bool:
        watch = self._watch
        if len(watch.transitions) >= self._steps or watch.is_full:
            watch.close()
            return True
        return False

    def step(
        self, state: Any, action: Any, reward: float, next_state: Any, terminated: bool = False,
        truncated: bool = False,
    ) -> None:  # fmt: skip
        """Call it after each update. For V, the action may be None."""
        if self._is_done():
            return
        watch, state = self._watch, plain(state)
        begins = not watch.transitions or watch.is_over or watch.transitions[-1][4] != state
        self._episode += begins
        outcome = (
            plain(next_state),
            float(reward),
            bool(terminated),
            bool(truncated and not terminated),
        )
        watch.after_update(sys._getframe(1), begins, (self._episode, state, action, outcome))

    def verdict(self, **settings: object) -> Verdict:
        """Settings say what the program was meant to do, as for `tdtui check`."""
        told = Told.of(
            {"lambda" if key == "lam" else key: value for key, value in settings.items()}
        )
        notes = self._watch.notes() | {"ending": "enough" if self._is_done() else "finished"}
        notes["model"] = {
            "kind": type(getattr(self._hooks.first_stepped, "unwrapped", None)).__name__
        }
        return check_notes(notes, told, self._name)
