"""The three kinds of map that are only a drawing: plain, FrozenLake and Berkeley CS188."""

from collections.abc import Callable
from dataclasses import dataclass

from tdtui.base.checks import InputError, as_number, located, number, quoted
from tdtui.worlds.drawn_rows import DrawnCell, Rows, read_rows
from tdtui.worlds.grid import cell_name
from tdtui.worlds.world import AmbiguousMap, Spec, Symbols


def _drawing(rows: Rows, instead: dict[str, str]) -> str:
    lines = ("".join(instead.get(cell.symbol, cell.symbol) for cell in row) for row in rows)
    return "".join(f"{line}\n" for line in lines)


def _plain(rows: Rows) -> Spec:
    spec = {"grid": _drawing(rows, {}), "defaults": {"algo": "q-learning", "alpha": 0.5}}
    return spec | {"symbols": {"H": {"kind": "hole"}}} if "H" in spec["grid"] else spec


def _frozenlake(rows: Rows) -> Spec:
    return {
        "grid": _drawing(rows, {"F": "."}),
        "step_reward": 0,
        "slip": "2/3",
        "symbols": {"H": {"kind": "hole"}, "G": {"kind": "goal", "reward": 1}},
        "defaults": {"algo": "q-learning", "gamma": 0.99},
    }


def _cs188(rows: Rows) -> Spec:
    exits = {}
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            if cell.symbol == "1":
                with located(cell.place):
                    reward = number(cell.text, "a reward")
                exits[cell_name(row, column)] = {"kind": "exit", "reward": reward}
    return {
        "grid": _drawing(rows, {"_": ".", "1": "."}),
        "step_reward": 0,
        "slip": 0.2,
        "cells": exits,
        "defaults": {"algo": "q-learning", "gamma": 0.9},
    }


@dataclass(frozen=True)
class DrawnFormat:
    title: str
    symbols: frozenset[str]
    listed: str
    spec: Callable[[Rows], Spec]


DRAWN_FORMATS = {
    "plain": DrawnFormat("plain", frozenset("SG#C."), "S G # C .", _plain),
    "frozenlake": DrawnFormat("FrozenLake", frozenset("SFHG"), "S F H G", _frozenlake),
    "cs188": DrawnFormat("Berkeley CS188", frozenset("_#S1"), "_ # S and numbers", _cs188),
}


def _detect(cells: list[DrawnCell]) -> DrawnFormat:
    """The kind whose symbols fit best; a stray symbol is then reported at its place."""
    symbols = [cell.symbol for cell in cells]
    fit = {name: sum(s in kind.symbols for s in symbols) for name, kind in DRAWN_FORMATS.items()}
    best = [name for name in fit if fit[name] == max(fit.values())]
    if len(best) > 1 and fit[best[0]] == len(cells):
        raise AmbiguousMap(best)
    return DRAWN_FORMATS[best[0]]


def _check_symbols(cells: list[DrawnCell], kind: DrawnFormat, named: Symbols) -> None:
    in_digits = sum(cell.symbol == "1" for cell in cells) > len(cells) / 2
    hint = "; say what each symbol is with --symbols, such as 0=floor,1=wall,2=start,3=goal"
    for cell in cells:
        if cell.symbol not in kind.symbols and cell.text not in named:
            if as_number(cell.text) is not None and not (in_digits or named):
                hint = "; other rewards need a TOML map"
            raise InputError(
                f"{cell.place}: {quoted(cell.text)} is not a symbol of a {kind.title} map, "
                f"which uses {kind.listed}{hint}"
            )
    if not named and all(cell.symbol in "1#" for cell in cells) and in_digits:
        raise InputError(f"the map has only numbers{hint}")


def read_drawn(text: str, name: str | None, named: Symbols) -> tuple[Spec, str]:
    """The map's description, and the title of its kind. One with `named` symbols is plain."""
    rows = read_rows(text, in_digits=any(symbol.isdigit() for symbol in named))
    cells = [cell for row in rows for cell in row]
    kind = DRAWN_FORMATS[name or "plain"] if name or named else _detect(cells)
    _check_symbols(cells, kind, named)
    if named:
        rows = [
            [cell._replace(text=named.get(cell.text, cell.text)) for cell in row] for row in rows
        ]
    for row in rows:
        if len(row) != len(rows[0]):
            place = row[min(len(row) - 1, len(rows[0]))].place
            raise InputError(
                f"{place}: this row has {len(row)} cells, but the first has {len(rows[0])}"
            )
    return kind.spec(rows), kind.title
