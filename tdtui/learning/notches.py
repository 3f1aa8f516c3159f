"""The values that a setting's slider stops at."""

from tdtui.learning.schedules import Schedule
from tdtui.learning.settings import SETTINGS, Settings, policies_of
from tdtui.worlds.world import World


def notches_of(world: World, key: str) -> list[str]:
    return policies_of(world) if key == "policy" else SETTINGS[key].notches.split()


def has_slider(settings: Settings, key: str) -> bool:
    """Words have no order, and nor have seeds."""
    return key != "seed" and not isinstance(settings.value(key), str | bool)


def _rank(value: object) -> float:
    """An order for the values of one numeric setting: schedules come below all constants."""
    if isinstance(value, Schedule):
        return -value.power or value.scale
    return float(value) if isinstance(value, int | float) else 0


def _ranks(key: str) -> list[float]:
    setting = SETTINGS[key]
    return [_rank(setting.parse(notch)) for notch in setting.notches.split()]


def share_of(settings: Settings, key: str) -> float:
    """How far along its slider a value is. One that is no notch stands between two."""
    ranks, rank = _ranks(key), _rank(settings.value(key))
    below = sum(each < rank for each in ranks)
    place = below if rank in ranks else below - 0.5
    return min(max(place / (len(ranks) - 1), 0), 1)


def next_notch(world: World, settings: Settings, key: str, by: int) -> str | None:
    """One up or down, if there is one. Words go round."""
    notches = notches_of(world, key)
    if key == "seed":
        return str(max(settings.seed + by, 0))
    if not has_slider(settings, key):
        return notches[(notches.index(settings.text(key)) + by) % len(notches)]
    rank = _rank(settings.value(key))
    ranked = list(zip(notches, _ranks(key), strict=True))[::by]
    return next((notch for notch, each in ranked if (each - rank) * by > 0), None)
