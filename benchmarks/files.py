"""Large maps and long logs."""

import random
from pathlib import Path

from benchmarks.measure import Figure, key_latency, timed
from benchmarks.screen import first_frame, opened


def write_map(name, size):
    rng = random.Random(size)
    cells = rng.choices(".#C", (90, 9, 1), k=size * size)
    cells[:2], cells[-2:] = "S.", ".G"
    Path(name).write_text(
        "\n".join("".join(cells[row * size : (row + 1) * size]) for row in range(size))
    )


def large_input():
    for size in (100, 200):
        name, title = f"map{size}.txt", f"{size}×{size} map"
        write_map(name, size)
        yield Figure(f"{title}: first frame", first_frame("--world", name), " s", at_most=2)
        yield Figure(f"{title}: `solve`", timed(f"solve --world {name} --json", 1)[0], " s")
        with opened("--world", name, "--algo", "sarsa") as terminal:
            yield key_latency(f"{title}, while it is solved", terminal, "space", 25)
            terminal.press("v error enter")
            terminal.expect("Error against")
            yield key_latency(f"{title}, step", terminal, "space", 60)
            yield key_latency(f"{title}, step back", terminal, "b", 60)
    with opened("--world", "map100.txt") as terminal:
        terminal.press("i down")
        terminal.drain(0.3)
        yield key_latency("100×100 map, editing", terminal, "right #", 30)
    with opened("--world", "map100.txt", "--algo", "sarsa-lambda") as terminal:
        terminal.press("g 3000 enter")
        terminal.expect("step 3000 ")
        yield key_latency("100×100 map with traces, step", terminal, "space", 60)
        yield key_latency("100×100 map with traces, step back", terminal, "b", 60)
    for rows in (10_000, 1_000_000):
        options = "--world cliff --algo sarsa"
        yield Figure(
            f"`run --log`, {rows:,} rows",
            timed(f"run {options} --seed 1 --steps {rows} --log {rows}.csv --force", 1)[0],
            " s",
            at_most=4,
        )
        for form in ("--final", "--batch", "--json", "--format text"):
            seconds, memory = timed(f"explain {rows}.csv {options} {form}", 1)
            yield Figure(
                f"`explain {form}`, {rows:,} rows",
                seconds,
                " s",
                4 if form == "--final" else None,
                beside=f"{memory:.0f} MB",
            )
