"""Between Python's keywords and the command line's options."""

import re
from collections.abc import Callable, Mapping
from functools import wraps

from tdtui.base.checks import InputError
from tdtui.tables.init import with_initial
from tdtui.worlds.world import World

_KEYWORDS = {"lambda": "lam", "force": "overwrite=True"}
_OPTION = re.compile(r"(?<![\w'-])--([a-z][a-z-]*)")


def as_options(settings: Mapping[str, object]) -> dict[str, object]:
    names = ("lambda" if key == "lam" else key.rstrip("_").replace("_", "-") for key in settings)
    return dict(zip(names, settings.values(), strict=True))


def given_for(world: World, settings: Mapping[str, object]) -> dict[str, object]:
    return with_initial(world, as_options(settings))


def _keyword(option: re.Match[str]) -> str:
    return _KEYWORDS.get(option[1], option[1].replace("-", "_"))


def in_python_words[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Its errors name keywords, where the command line's name options."""

    @wraps(function)
    def called(*args: P.args, **keywords: P.kwargs) -> T:
        try:
            return function(*args, **keywords)
        except InputError as error:
            error.args = (_OPTION.sub(_keyword, str(error)),)
            raise

    return called
