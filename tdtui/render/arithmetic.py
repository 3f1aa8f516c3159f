"""Why did that number change? The rule, the rule with numbers, and old → new.

Every number here is read from the step's record; none is computed a second time.
"""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from tdtui.learning.credit.traces import Spread
from tdtui.learning.records import StepRecord
from tdtui.learning.settings import Settings
from tdtui.render.canvas import Canvas, Line
from tdtui.render.numbers import count, decimals_to_show, exact, paid, signed, term, value
from tdtui.render.palette import Palette
from tdtui.render.tiles import action_symbol
from tdtui.worlds.chain import DIRECTIONS

_ONWARD = {"value": "V(S′)", "sampled": "Q(S′,A′)", "max": "max Q(S′,·)", "expected": "E[Q(S′,·)]"}
_TERMS_SHOWN = 6
_ROWS_LISTED = 2000
ESSENTIAL, USEFUL, EXTRA = range(3)


class Remark(NamedTuple):
    rank: int
    """Which remarks give way first when the panel is short."""
    line: Line


def _entry(settings: Settings) -> str:
    return "Q(S,A)" if settings.algorithm.control else "V(S)"


def _target_rule(settings: Settings) -> str:
    algorithm = settings.algorithm
    if algorithm.credit == "n-step":
        onward = "Q(Sₙ,Aₙ)" if algorithm.control else "V(Sₙ)"
        return f"G = R₁ + γ·R₂ + … + γⁿ·{onward}"
    if algorithm.credit == "episode":
        return (
            "G = R + γ·((1−λ)·V(S′) + λ·G′)" if settings.applies("lambda") else "G = R₁ + γ·R₂ + …"
        )
    return f"δ = R + γ·{_ONWARD[algorithm.target]} − {_entry(settings)}"


def _update_rule(settings: Settings) -> str:
    entry, credit = _entry(settings), settings.algorithm.credit
    if credit == "traces":
        return f"{entry.lower().capitalize()} ← {entry.lower().capitalize()} + α·δ·e{entry[1:].lower()}"
    return f"{entry} ← {entry} + α·" + ("δ" if credit == "one-step" else f"(G − {entry})")


def rule_remarks(settings: Settings, palette: Palette) -> list[Remark]:
    """What to show before the first step."""
    algorithm = settings.algorithm
    return [
        Remark(
            USEFUL,
            [(f"{algorithm.title}. ", palette.text.strong), (f"{algorithm.about}.", palette.text)],
        ),
        Remark(ESSENTIAL, [(_target_rule(settings), palette.text)]),
        Remark(ESSENTIAL, [(_update_rule(settings), palette.text)]),
        Remark(
            USEFUL,
            [
                ("Press ", palette.dim),
                ("space", palette.accent),
                (" to take a step, and ", palette.dim),
                ("b", palette.accent),
                (" to take it back. ", palette.dim),
                ("t", palette.accent),
                (" starts a guided tour.", palette.dim),
            ],
        ),
    ]


class _Teller:
    def __init__(self, record: StepRecord, palette: Palette) -> None:
        self.record, self.palette = record, palette
        self.world, self.settings, self.updates = record.world, record.settings, record.updates
        self.algorithm = record.settings.algorithm
        self.gamma = exact(record.settings.gamma)
        change = np.abs(self.updates.alpha * self.updates.delta).max(initial=0)
        self.value = partial(value, decimals=decimals_to_show(change))

    def name(self, state: int, action: int) -> str:
        if self.algorithm.control:
            return f"Q({self.world.states[state]},{self.world.actions[action]})"
        return f"V({self.world.states[state]})"

    def updated(self, index: int) -> str:
        return self.name(self.record.pending.state[index], self.record.pending.action[index])

    def choice(self) -> str:
        record, world = self.record, self.world
        if not world.has_actions:
            return f"Driven {DIRECTIONS[record.place[2]]}" * record.driven
        action = world.actions[record.action]
        if record.driven:
            return f"Driven {action}"
        if not self.algorithm.control:
            usual = "random" if self.settings.policy == "random" else "by policy"
            return f"Chose {action} ({'explored' if record.explored else usual})"
        row = record.before[record.state]
        ties = int((row == row.max()).sum()) * bool(row[record.action] == row.max())
        how = "explored" if record.explored else f"greedy, {ties} tied" if ties > 1 else "greedy"
        return f"Chose {action} ({how})"

    def happenings(self) -> list[str]:
        record, world = self.record, self.world
        outcomes, place = world.outcomes, record.place
        events = [self.choice()]
        if (heading := outcomes.heading[place]) != record.action:
            events.append(f"slipped {world.actions[heading]}")
        if lift := int(outcomes.lift[place]):
            events.append(f"wind {'lifted it' if lift > 0 else 'pushed it down'} {abs(lift)}")
        if outcomes.fell[place]:
            events.append("fell off the cliff")
        elif world.layout.kinds[record.state] == "teleport":
            events.append("was teleported")
        elif record.next_state == record.state and not record.terminated:
            events.append("stayed put")
        return [event for event in events if event]

    def transition(self) -> Line:
        record, palette, states = self.record, self.palette, self.world.states
        line = [(f"{states[record.state]} → {states[record.next_state]}", palette.text.strong)]
        line.append((f", reward {paid(record.reward)}.", palette.text))
        if events := self.happenings():
            line.append(
                (f" {', '.join(events)}.", palette.bad if record.explored else palette.text)
            )
        if record.terminated:
            line.append((" The episode is over.", palette.good))
        elif record.over:
            line.append((" Cut off here, not ended: the target bootstraps.", palette.bad))
        return line

    def delta(self, index: int) -> Line:
        updates, pending = self.updates, self.record.pending
        ended = pending.onward[index] == self.world.end
        onward = "0" if ended else term(self.value(updates.onward[index]))
        old = term(self.value(updates.old[index]))
        return [
            (f"{_target_rule(self.settings)} = ", self.palette.dim),
            (
                f"{exact(pending.reward[index])} + {self.gamma}·{onward} − {old} = ",
                self.palette.text,
            ),
            (signed(updates.delta[index]), self.palette.accent),
        ]

    def looked_at(self, index: int) -> Line:
        """The row of Q that the target chose from."""
        record, palette, actions = self.record, self.palette, self.world.actions
        state, ahead = record.pending.onward[index], record.pending.next_action[index]
        row, allowed = record.before[state], self.world.allowed[state]
        onward, best = self.value(self.updates.onward[index]), self.value(row.max())
        if self.algorithm.target == "sampled":
            unused = f", not the max, {actions[row.argmax()]} ({best})"
            return [
                ("Uses A′ = ", palette.dim),
                (f"{actions[ahead]} ({onward})", palette.text),
                (", which is also the max" if row[ahead] == row.max() else unused, palette.dim),
            ]
        if self.algorithm.target == "expected":
            greedy = f"{exact(1 - record.epsilon)}·{term(best)}"
            random = f"{exact(record.epsilon)}·{term(self.value(row[allowed].mean()))}"
            return [
                ("E[Q(S′,·)] = (1−ε)·max + ε·mean = ", palette.dim),
                (f"{greedy} + {random} = {onward}", palette.text),
            ]
        line = [(f"Q({self.world.states[state]},·):", palette.dim)]
        listed = np.flatnonzero(allowed)
        # A long row may be cut short, so its best actions go first.
        for action in (
            listed if len(listed) <= 4 else listed[np.argsort(-row[listed], kind="stable")]
        ):
            ink = palette.text.strong if row[action] == row.max() else palette.dim
            line.append((f"  {action_symbol(actions[action])} {value(row[action])}", ink))
        return line

    def result(self, name: str, rule: str, numbers: str, new: float, change: float) -> Line:
        palette = self.palette
        if self.settings.summed:
            held = [(f"{name} holds ", palette.text.strong), (f"{rule} = ", palette.dim)]
            return [*held, (f"{numbers} = ", palette.text), (signed(change), palette.accent)]
        return [
            (f"{name} ← ", palette.text.strong),
            (f"{name[0]} + {rule} = ", palette.dim),
            (f"{numbers} = ", palette.text),
            (self.value(new), palette.accent),
        ]

    def old(self, old: float) -> str:
        return "" if self.settings.summed else f"{self.value(old)} + "

    def one_step(self, index: int) -> Iterator[Remark]:
        old, delta, alpha, new = (column[index] for column in self.updates[3:])
        numbers = f"{self.old(old)}{alpha:.4g}·{term(self.value(delta))}"
        yield Remark(
            ESSENTIAL, self.result(self.updated(index), "α·δ", numbers, new, alpha * delta)
        )

    def traced(self, index: int, spread: Spread) -> Iterator[Remark]:
        record, palette, delta = self.record, self.palette, self.updates.delta[index]
        states, actions = spread.traces.nonzero()
        traces = spread.traces[states, actions]
        what = count(len(traces), "pair" if self.algorithm.control else "state")
        rule = [(f"{_update_rule(self.settings)}, for the {what} with a trace", palette.dim)]
        if record.traces_cut:
            ahead = self.world.actions[record.pending.next_action[index]]
            rule = [
                (
                    f"A′ = {ahead} is not greedy: the traces of {what} are cut after this update",
                    palette.bad,
                )
            ]
        yield Remark(ESSENTIAL if record.traces_cut else USEFUL, rule)
        current = (states == record.pending.state[index]) & (
            (actions == record.pending.action[index]) | (not self.algorithm.control)
        )
        for place, at in enumerate(np.lexsort((-traces, ~current))[:_ROWS_LISTED]):
            cell = states[at], actions[at]
            change, new = spread.change[cell], record.after[cell]
            # After two updates in one step, the second one did not start from `before`.
            old = new - change if index else record.before[cell]
            numbers = f"{self.old(old)}{spread.alphas[cell]:.4g}·{term(self.value(delta))}·{traces[at]:.4g}"
            yield Remark(
                EXTRA if place else ESSENTIAL,
                self.result(self.name(*cell), "α·δ·e", numbers, new, change),
            )

    def return_terms(self, index: int) -> str:
        pending, updates, settings = self.record.pending, self.updates, self.settings
        onward = term(self.value(updates.onward[index]))
        if settings.applies("lambda"):
            reward, ended = exact(pending.reward[index]), pending.onward[index] == self.world.end
            if pending.over[index]:
                return f"{reward} + {self.gamma}·{'0' if ended else onward}"
            later = term(self.value(updates.target[index + 1]))
            return f"{reward} + {self.gamma}·({exact(1 - settings.lam)}·{onward} + {exact(settings.lam)}·{later})"
        stop = len(pending.reward)
        if self.algorithm.credit == "n-step":
            stop = min(stop, index + settings.n)
        else:
            onward = term(self.value(updates.onward[-1]))
        length = stop - index

        def discounted(power: int, text: str) -> str:
            factor = (
                ""
                if settings.gamma == 1 or not power
                else f"{self.gamma}{f'^{power}' * (power > 1)}·"
            )
            return factor + (term(text) if power else text)

        shown = range(length) if length <= _TERMS_SHOWN else (0, 1, -1, length - 1)
        terms = [
            f"…{length - 3:,} more…" if k < 0 else discounted(k, exact(pending.reward[index + k]))
            for k in shown
        ]
        if pending.onward[stop - 1] != self.world.end:
            terms.append(discounted(length, onward.strip("()")))
        return " + ".join(terms)

    def returns(self) -> Iterator[Remark]:
        palette, updates = self.palette, self.updates
        made = np.flatnonzero(updates.alpha)
        rule = f"{_update_rule(self.settings)}, {_target_rule(self.settings)}"
        yield Remark(
            USEFUL, [(rule + ", first visits" * (len(made) < len(updates.alpha)), palette.dim)]
        )
        for place, index in enumerate(made[:_ROWS_LISTED].tolist()):
            _, _, target, old, delta, alpha, new = (column[index] for column in updates)
            step = f"{self.old(old)}{alpha:.4g}·(G − {term(self.value(old))}) = "
            name, verb = self.updated(index), "holds" if self.settings.summed else "←"
            terms = [
                ("G = ", palette.dim),
                (f"{self.return_terms(index)} = {self.value(target)}", palette.text),
            ]
            result = [
                (f"{name} {verb} ", palette.text.strong),
                (step, palette.text),
                (
                    signed(alpha * delta) if self.settings.summed else self.value(new),
                    palette.accent,
                ),
            ]
            yield Remark(EXTRA if place else ESSENTIAL, [*result, ("  ", palette.text), *terms])

    def waiting(self) -> str:
        record, first = self.record, len(self.updates.cell)
        name, owed = self.updated(first), count(record.waiting, "update")
        if self.algorithm.credit == "episode":
            return f"Waiting for the episode to end: {owed} owed, from {name} on."
        if self.algorithm.credit == "n-step" and self.settings.n > record.waiting:
            return f"Waiting: {name} needs {count(self.settings.n - record.waiting, 'more reward')}; {owed} owed."
        return f"Waiting: the update of {name} needs A′, which is your next move."

    def online(self) -> Iterator[Remark]:
        """A driven step's update waits for the next A′, so a step can bring two."""
        record, made = self.record, len(self.updates.cell)
        for index in range(made):
            if index < len(record.pending.state) - 1:
                late = f"The step before waited for its A′, {self.world.actions[record.action]}, and is updated now."
                yield Remark(ESSENTIAL, [(late, self.palette.dim)])
            elif self.algorithm.control and not record.terminated and made == 1:
                yield Remark(USEFUL, self.looked_at(index))
            if index < made - 1:
                yield Remark(EXTRA, self.delta(index))
                yield from (
                    Remark(EXTRA, r.line) for r in self.one_step(index) if record.spread is None
                )
            else:
                yield Remark(ESSENTIAL, self.delta(index))
                yield from (
                    self.traced(index, record.spread) if record.spread else self.one_step(index)
                )

    def remarks(self) -> Iterator[Remark]:
        record, palette, made = self.record, self.palette, len(self.updates.cell)
        yield Remark(ESSENTIAL, self.transition())
        if self.settings.summed and record.over:
            moved = count(int(np.count_nonzero(record.change)), "value")
            yield Remark(
                ESSENTIAL, [(f"All that was held is applied now, to {moved}.", palette.good)]
            )
        if made:
            yield from (
                self.online() if self.algorithm.credit in ("one-step", "traces") else self.returns()
            )
        if record.waiting:
            yield Remark(
                USEFUL if made else ESSENTIAL,
                [(self.waiting(), palette.dim if made else palette.text)],
            )
        if not made:
            rule = f"Then {_update_rule(self.settings)}, {_target_rule(self.settings)}"
            yield Remark(USEFUL, [(rule, palette.dim)])


def step_remarks(record: StepRecord, palette: Palette, limit: int = _ROWS_LISTED) -> list[Remark]:
    with np.errstate(all="ignore"):
        return list(islice(_Teller(record, palette).remarks(), limit))


def fit_remarks(
    canvas: Canvas, remarks: list[Remark], width: int, height: int
) -> tuple[list[Line], bool]:
    """The remarks that fit, in order, and whether that is all of them."""
    kept: dict[int, list[Line]] = {}
    room = height
    # When even the essentials do not fit, the arithmetic matters more than the story above it.
    for index in sorted(range(len(remarks)), key=lambda i: (remarks[i].rank, i == 0)):
        if room <= 0:
            break
        essentials_left = sum(
            r.rank == ESSENTIAL for i, r in enumerate(remarks) if i not in kept and i != index
        )
        rows = canvas.wrap(remarks[index].line, width, indent=2)
        kept[index] = (
            rows
            if len(rows) <= room - essentials_left
            else [_shortened(canvas, remarks[index].line, width)]
        )
        room -= len(kept[index])
    return [row for index in sorted(kept) for row in kept[index]], len(kept) == len(remarks)


def _shortened(canvas: Canvas, line: Line, width: int) -> Line:
    """A line that has one row gives up its rule in symbols before any of its numbers."""
    if canvas.measure(line) <= width:
        return line
    return [
        ("δ = " if text.startswith("δ = R") else "" if text[1:5] == " + α" else text, ink)
        for text, ink in line
    ]
