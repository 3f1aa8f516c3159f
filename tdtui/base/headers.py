"""The usual names of a table's columns, and what each stands for."""

import re
from collections.abc import Sequence
from functools import lru_cache
lazy from difflib import get_close_matches

_NAMES = {
    "state": "s st state states currentstate obs observation from fromstate statefrom startstate source",
    "action": "a at act action actions move decision choice",
    "reward": "r rt r' rt+1 rew reward rewards immediatereward rewardreceived",
    "next_state": "s' s2 sp ns st+1 snext nexts sprime nextstate newstate state' statenext "
    "nextstates state2 nextobs nextobservation "
    "next to tostate stateto successor successorstate endstate resultingstate",
    "next_action": "a' a2 ap at+1 anext nexta aprime nextaction action' actionnext",
    "terminated": "terminated terminal done dones isdone isterminal term finished gameover",
    "truncated": "truncated trunc timeout",
    "episode": "episode ep trial",
    "step": "step t timestep",
    "probability": "p pr prob probability transitionprobability chance",
    "value": "value values v q qvalue utility",
}
COLUMN_OF = {name: column for column, names in _NAMES.items() for name in names.split()}
_EARLIER_STATE = re.compile(r"s0|(prev|previous|old|last)(s|state|obs|observation)")
_PRIMES = str.maketrans("′’‘ʹ`ₜ₊₁₂", "'''''t+12")


@lru_cache(maxsize=1024)
def column_of(heading: str) -> str | None:
    """`Next State`, `s_{t+1}` and `sp` are all next_state; `R(s,a)` and `Reward (r)` are reward."""
    # An underscore stands for a prime in code.
    if heading.strip().lower() in ("s_", "a_", "state_"):
        return column_of(heading.strip()[:-1] + "'")
    text = re.sub(r"\^?\{?\\prime", "'", heading[:80].lower()).translate(_PRIMES)
    text = re.sub(r"\\[a-z]+|[\s_*${}^\"#-]", "", text)
    name, bracket, _ = text.partition("(")
    if bracket and name == "t":
        return "probability"
    name = name.strip("'") if name.startswith("'") else name
    return COLUMN_OF.get(re.sub(r"^id(?=....)|(?<=....)(id|idx|index|name)$", "", name))


def columns_of(headings: Sequence[str]) -> list[str | None]:
    """Beside `prev_state`, `state` is the next state. So is `s1` beside `s0`, but not beside `s2`."""
    columns = [column_of(heading) for heading in headings]
    plain = [re.sub(r"[\s_]", "", heading.lower()) for heading in headings]
    for at, name in enumerate(plain):
        if _EARLIER_STATE.fullmatch(name) and "next_state" not in columns:
            for other, other_name in enumerate(plain):
                if columns[other] == "state" or other_name == "s1":
                    columns[other] = "next_state"
            columns[at] = "state"
    if "s1" in plain and "state" not in columns:
        columns[plain.index("s1")] = "state"
    return columns


def nearly(heading: str) -> str | None:
    """The column that a heading with a slip in it was meant to be."""
    long_names = [name for name in COLUMN_OF if len(name) > 4]
    found = get_close_matches(re.sub(r"[\s_]", "", heading.lower()), long_names, 1, 0.8)
    return COLUMN_OF[found[0]] if found else None


def in_words(column: str) -> str:
    return {"terminated": "done"}.get(column, column.replace("_", " "))
