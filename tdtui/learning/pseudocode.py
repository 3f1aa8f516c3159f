"""An algorithm's pseudocode. Its record gives the lines that learn, and the loop around them is here."""

from typing import Literal, NamedTuple

Does = Literal[
    "", "start", "choose", "take", "choose next", "remember", "each", "target", "trace", "update",
    "cut", "apply", "advance", "shift", "coin", "argmax", "model", "pick", "plan", "state", "improve",
]  # fmt: skip
"""What a line does, which decides when it runs and the numbers that it shows. A heading does nothing."""


class CodeLine(NamedTuple):
    does: Does
    text: str
    """`{raised}`, `{visits}` and `{planning}` stand for the words of those settings. Spaces before it indent it."""
    code: tuple[str, ...] = ()
    """Pieces of the rule's source, one from each line that does this."""


REMEMBER = CodeLine("remember", "remember this step", ("remember(",))


def loop_around(
    learning: tuple[CodeLine, ...], choice: str, ahead: bool, summed: bool
) -> list[CodeLine]:
    """As `act` has it. `ahead` says that A′ is chosen before the update."""
    step = [CodeLine("take", "take A; see R and S′"), *learning]
    traces = "e ← 0; " if any(line.does == "trace" for line in learning) else ""
    if ahead:
        outset = CodeLine("start", f"{traces}S ← the start; choose A")
        step.insert(1, CodeLine("choose next", f"A′ ← {choice} S′"))
        step.append(CodeLine("advance", "S ← S′; A ← A′"))
    else:
        outset = CodeLine("start", f"{traces}S ← the start")
        step = [CodeLine("choose", f"A ← {choice} S"), *step, CodeLine("advance", "S ← S′")]
    episode = [outset, CodeLine("", "until the episode is over:"), *_indented(step)]
    if summed:
        episode.append(CodeLine("apply", "apply all that was held back"))
    return [CodeLine("", "for each episode:"), *_indented(episode)]


def sweep_around(learning: tuple[CodeLine, ...], summed: bool) -> list[CodeLine]:
    """As `sweep` has it."""
    after = [line for line in learning if line.does == "improve"]
    if summed:
        after.insert(0, CodeLine("apply", "apply all that was held back"))
    backup = [line for line in learning if line.does != "improve"]
    lines = [
        CodeLine("start", "Δ ← 0"),
        CodeLine("state", "for each state S:"),
        *_indented(backup),
        *after,
    ]
    return [CodeLine("", "for each sweep:"), *_indented(lines)]


def _indented(lines: list[CodeLine]) -> list[CodeLine]:
    return [line._replace(text=f"  {line.text}") for line in lines]
