"""From the description of a grid to its transition table."""

from dataclasses import dataclass, fields

import numpy as np

from tdtui.base.arrays import Array, Bools
from tdtui.base.checks import InputError, located, number, one_of, quoted, table_of, typed, whole
from tdtui.worlds.world import END, MAX_STATES, Layout, Outcomes, Spec, World

GRID_KEYS = (
    *("grid", "symbols", "cells", "step_reward", "bump_reward"),
    *("wind", "gusts", "slip", "diagonals", "policy", "actions"),
)
KINDS = ("floor", "start", "wall", "goal", "hole", "cliff", "exit", "teleport")
PLAIN_SYMBOLS = {".": "floor", "S": "start", "G": "goal", "#": "wall", "C": "cliff"}
SYMBOL_OF = {"floor": ".", "start": "S", "wall": "#", "goal": "G", "hole": "H", "cliff": "C"}
CLIFF_REWARD = -100.0
MAX_WIND = 9
MOVES = {
    "up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1),
    "up-right": (-1, 1), "down-right": (1, 1), "down-left": (1, -1), "up-left": (-1, -1),
}  # fmt: skip
POLICY_SYMBOLS = dict(zip("^>v<↑→↓←", list(MOVES)[:4] * 2, strict=True))


class CellError(InputError):
    """A fault at one place in a grid, which a map reader turns into a line and a column."""

    def __init__(self, row: int, column: int, problem: str) -> None:
        super().__init__(f"row {row + 1}, column {column + 1} of the grid: {problem}")
        self.row, self.column, self.problem = row, column, problem


@dataclass(frozen=True)
class Cell:
    kind: str
    reward: float | None = None
    to: str | None = None


def cell_name(row: int, column: int) -> str:
    return f"r{row}c{column}"


def drawn_spec(spec: Spec) -> Spec | None:
    """The world as a map of cells, if it has one. Gymnasium's grids bring one along."""
    if "grid" in spec:
        return spec
    drawing = spec.get("table", {}).get("drawing")
    shared = {key: spec[key] for key in ("name", "defaults") if key in spec}
    return {**shared, **drawing} if drawing else None


def grid_rows(text: object, name: str = "grid") -> list[str]:
    """The rows of a drawing, without blank lines or spaces."""
    rows = [row for line in typed(text, name, str).split("\n") if (row := "".join(line.split()))]
    if not rows:
        raise InputError(f"the {name} is empty")
    for index, row in enumerate(rows):
        if len(row) != len(rows[0]):
            problem = f"this row has {len(row)} cells, but the first has {len(rows[0])}"
            raise CellError(index, min(len(row) - 1, len(rows[0])), problem)
    if len(rows) * len(rows[0]) > MAX_STATES:
        size = f"{len(rows)}×{len(rows[0])}"
        raise InputError(f"the {name} is {size}, past the limit of {MAX_STATES:,} cells")
    return rows


def legend(spec: Spec) -> dict[str, Cell]:
    cells = {symbol: Cell(kind) for symbol, kind in PLAIN_SYMBOLS.items()}
    for symbol, entry in typed(spec.get("symbols", {}), "symbols", dict).items():
        if len(symbol) != 1 or symbol.isspace():
            raise InputError(f"a symbol is one character, not {quoted(symbol)}")
        cells[symbol] = _read_cell(
            entry, f"symbol {quoted(symbol)}", cells.get(symbol, Cell("floor"))
        )
    return cells


def _read_cell(entry: object, name: str, usual: Cell) -> Cell:
    """An entry that gives no kind only changes the `usual` cell, as when a goal gets a reward."""
    table = table_of(entry, name, ("kind", "reward", "to"))
    with located(name):
        cell = Cell(one_of(table["kind"], "kind", KINDS)) if "kind" in table else usual
        reward = number(table["reward"], "reward") if "reward" in table else cell.reward
        to = str(table["to"]).lower() if "to" in table else cell.to
        if (cell.kind == "teleport") != (to is not None):
            raise InputError('a teleport, and only a teleport, needs a target such as to = "r0c1"')
        return Cell(cell.kind, reward, to)


def _read_cells(spec: Spec, rows: list[str], index: dict[str, int]) -> list[Cell]:
    symbols = legend(spec)
    known = {symbol.lower(): cell for symbol, cell in symbols.items()} | symbols
    drawn = "".join(rows)
    if unknown := set(drawn) - set(known):
        place = min(map(drawn.index, unknown))
        problem = f"unknown symbol {quoted(drawn[place])}; choose from {' '.join(symbols)}"
        raise CellError(*divmod(place, len(rows[0])), problem)
    cells = [known[symbol] for symbol in drawn]
    for name, entry in typed(spec.get("cells", {}), "cells", dict).items():
        if name not in index:
            raise InputError(f"cells: there is no cell {quoted(name)}; the first is r0c0")
        cells[index[name]] = _read_cell(entry, f"cell {name}", cells[index[name]])
    return cells


def _read_wind(spec: Spec, columns: int) -> tuple[int, ...]:
    wind = typed(spec.get("wind", [0] * columns), "wind", list)
    if len(wind) != columns:
        raise InputError(f"wind needs one number for each of {columns} columns, not {len(wind)}")
    return tuple(whole(strength, "wind", -MAX_WIND, MAX_WIND) for strength in wind)


def _read_policy(spec: Spec, layout: Layout, actions: list[str], allowed: Bools) -> Bools:
    rows = grid_rows(spec["policy"], "policy")
    if (len(rows), len(rows[0])) != (layout.rows, layout.columns):
        raise InputError(f"the policy must be {layout.rows}×{layout.columns}, like the grid")
    policy, others = allowed.copy(), {*legend(spec), "*"}
    for state, symbol in enumerate("".join(rows)):
        if move := POLICY_SYMBOLS.get(symbol.lower()):
            if allowed[state, actions.index(move)]:
                policy[state] = np.array(actions) == move
        elif symbol not in others and symbol.upper() not in others:
            place = cell_name(*layout.place_of(state))
            raise InputError(f"the policy has {quoted(symbol)} at {place}; use ^ > v < or *")
    return policy


@dataclass(frozen=True)
class _Physics:
    moves: list[str]
    step_reward: float
    bump_reward: float
    slip: float
    gusts: bool

    @classmethod
    def read(cls, spec: Spec) -> _Physics:
        step_reward = number(spec.get("step_reward", -1), "step_reward")
        return cls(
            list(MOVES)[: 8 if typed(spec.get("diagonals", False), "diagonals", bool) else 4],
            step_reward,
            number(spec.get("bump_reward", step_reward), "bump_reward"),
            number(spec.get("slip", 0), "slip", 0, 1),
            typed(spec.get("gusts", False), "gusts", bool),
        )

    def chances(self) -> list[tuple[int, int, float]]:
        """Each way that a move can go: quarter turns, extra wind and probability."""
        turns = [(0, 1 - self.slip), (-1, self.slip / 2), (1, self.slip / 2)]
        gusts = (0, -1, 1) if self.gusts else (0,)
        return [(turn, gust, p / len(gusts)) for turn, p in turns if p for gust in gusts]


def _starting(layout: Layout) -> str:
    """The kind of cell that an episode starts on."""
    return "start" if "start" in layout.kinds else "floor"


def _move_table(cells: list[Cell], layout: Layout, physics: _Physics, actions: int) -> Outcomes:
    """Where each move leads from each cell, as if every cell were floor."""
    turn, gust, probability = map(np.array, zip(*physics.chances(), strict=True))
    table = Outcomes.ending(len(cells) + 1, actions, len(turn))
    kinds = np.array(layout.kinds)
    move = np.arange(len(physics.moves))[:, None]
    # A slip turns a move within its own four: the straight moves, or the diagonal ones.
    heading = move // 4 * 4 + (move + turn) % 4
    down, across = np.array(list(MOVES.values())).T[:, heading]
    here = np.arange(len(cells))[:, None, None]
    row, column = np.divmod(here, layout.columns)
    wind = np.array(layout.wind)[column]
    to_row = np.clip(row + down - wind - gust * (wind != 0), 0, layout.rows - 1)
    there = to_row * layout.columns + np.clip(column + across, 0, layout.columns - 1)
    blocked = kinds[there] == "wall"
    there = np.where(blocked, here, there)

    entering = np.full(len(cells), physics.step_reward)
    for state, reward in layout.payments.items():
        if cells[state].kind not in ("exit", "teleport"):
            entering[state] = reward
    fell = kinds[there] == "cliff"
    filled = np.s_[:-1, : len(physics.moves)]
    table.probability[filled] = probability
    table.next_state[filled] = np.where(fell, layout.kinds.index(_starting(layout)), there)
    table.reward[filled] = np.where(there == here, physics.bump_reward, entering[there])
    table.terminated[filled] = np.isin(kinds, ("goal", "hole"))[there]
    table.heading[filled] = heading
    table.lift[filled] = np.where(blocked, 0, np.clip(row + down, 0, layout.rows - 1) - to_row)
    table.fell[filled] = fell
    return table


def _in_order(table: Outcomes, actions: list[str], wanted: object) -> tuple[Outcomes, list[str]]:
    """With the moves as they are `wanted`, which gives them Gymnasium's numbers."""
    moves = [action for action in actions if action in MOVES]
    names = [one_of(name, "action", moves) for name in typed(wanted, "actions", list)]
    if sorted(names) != sorted(moves):
        raise InputError(f"actions must name each of {', '.join(moves)} once")
    order = [*map(actions.index, names), *range(len(moves), len(actions))]
    table = Outcomes(*(getattr(table, each.name).take(order, axis=1) for each in fields(table)))
    table.heading[...] = np.argsort(order)[table.heading]
    return table, [actions[action] for action in order]


def _force(table: Outcomes, states: Array | int, to: int, reward: float, ends: bool) -> None:
    """Give every action in `states` the same certain outcome."""
    table.next_state[states], table.reward[states], table.terminated[states] = to, reward, ends
    table.heading[states] = np.arange(table.heading.shape[1])[:, None]
    table.lift[states], table.fell[states] = 0, False


def _describe(cells: list[Cell], layout: Layout, physics: _Physics) -> str:
    rules = [f"a step pays {physics.step_reward:g}"]
    if physics.bump_reward != physics.step_reward:
        rules.append(f"a bump pays {physics.bump_reward:g}")
    if _starting(layout) == "floor":
        rules.append("an episode starts on any floor cell")
    restart = "start" if "start" in layout.kinds else "first floor cell"
    effects = {
        "goal": "a goal{} ends the episode",
        "hole": "a hole{} ends the episode",
        "cliff": "a cliff{} returns to the " + restart,
        "exit": "a numbered cell has one action, exit, which pays its number and ends",
        "teleport": "any action on a teleport pays its number and jumps",
        "wall": "# is a wall",
    }
    for kind, effect in effects.items():
        if kind in layout.kinds:
            paid = sorted({r for s, r in layout.payments.items() if cells[s].kind == kind})
            amounts = " or ".join(f"{reward:g}" for reward in paid[:4])
            rules.append(effect.format(f" pays {amounts} and" if paid else ""))
    if physics.slip:
        rules.append(f"a move slips to each side with chance {physics.slip / 2:.3g}")
    if any(layout.wind):
        gusts = ", by one more or less at random" if physics.gusts else ""
        rules.append(f"wind pushes up{gusts}")
    if len(physics.moves) > 4:
        rules.append("diagonal moves are allowed")
    return "; ".join(rules)


def build_grid(spec: Spec) -> World:
    rows = grid_rows(spec["grid"])
    height, width = len(rows), len(rows[0])
    names = [cell_name(row, column) for row in range(height) for column in range(width)]
    index = {name: state for state, name in enumerate(names)}
    cells = _read_cells(spec, rows, index)
    kinds = tuple(cell.kind for cell in cells)
    if "start" not in kinds and "floor" not in kinds:
        raise InputError("the map has no start and no floor; mark one cell S")
    payments = {
        state: CLIFF_REWARD if cell.reward is None else cell.reward
        for state, cell in enumerate(cells)
        if cell.reward is not None or cell.kind == "cliff"
    }
    layout = Layout("grid", height, width, kinds, payments, _read_wind(spec, width))
    physics = _Physics.read(spec)
    actions = [*physics.moves, "exit"] if "exit" in kinds else physics.moves
    table = _move_table(cells, layout, physics, len(actions))
    if "actions" in spec:
        table, actions = _in_order(table, actions, spec["actions"])

    kind_of = np.array([*kinds, END])
    active = np.isin(kind_of, ("floor", "start", "exit", "teleport"))
    # An exit cell allows only exit, and no other cell does.
    # The transpose makes each action's column contiguous, as in a learner's table.
    allowed = ((kind_of == "exit") == (np.array(actions) == "exit")[:, None]).T
    _force(table, ~active, len(cells), 0, ends=True)
    for state in np.flatnonzero(np.isin(kind_of, ("exit", "teleport"))).tolist():
        to = len(cells) if kinds[state] == "exit" else index.get(str(cells[state].to))
        if to is None or kind_of[to] in ("wall", "cliff"):
            target = quoted(cells[state].to)
            raise InputError(f"the teleport at {names[state]} leads to {target}, not to a floor")
        _force(table, state, to, payments.get(state, physics.step_reward), ends=not active[to])
    start = kind_of == _starting(layout)
    return World(
        spec,
        (*names, END),
        tuple(actions),
        active,
        allowed,
        start / start.sum(),
        table,
        layout,
        _describe(cells, layout, physics),
        _read_policy(spec, layout, actions, allowed) if "policy" in spec else None,
    )
