"""`tdtui sweep` and `tdtui figure`."""

from pathlib import Path

from tdtui.base.checks import InputError, one_of
from tdtui.cli.options import Look, RunOptions, announce
from tdtui.cli.printing import check_distinct, check_out, progress, show, write_out
from tdtui.export.documents import figure_csv, figure_document, sweep_csv, sweep_document, to_json
from tdtui.lab.charts import by_episode, sweep_chart
from tdtui.lab.figures import FIGURES
from tdtui.lab.results import SweepRow
from tdtui.lab.running import run_sweep
from tdtui.lab.sweep import Sweep, expand
lazy from tdtui.export.pictures.charts import chart_picture
lazy from tdtui.render.charts.sweep_reports import figure_report, sweep_report


def _finish(sweeps: list[Sweep]) -> list[tuple[Sweep, list[SweepRow]]]:
    total = sum(len(each.settings) * each.runs * each.episodes for each in sweeps)
    with progress("Sweeping", total) as advance:
        return [(each, run_sweep(each, advance)) for each in sweeps]


def sweep(
    run_options: RunOptions,
    runs: int,
    episodes: int,
    count_steps: bool,
    curves: bool,
    out: Path | None,
    as_json: bool,
    force: bool,
    look: Look,
) -> None:
    world = run_options.world()
    settings = expand(world, run_options.settings_for(world))
    planned = Sweep(world, settings, runs, episodes, "steps" if count_steps else "score")
    check_distinct(out, run_options.file)
    check_out(out, force)
    announce(world, *planned.settings)
    [(_, rows)] = _finish([planned])
    draw = by_episode if curves else sweep_chart
    write_out(
        out,
        force,
        lambda: sweep_csv(planned, rows),
        lambda kind: chart_picture(draw(planned, rows), kind),
    )
    if as_json:
        print(to_json(sweep_document(planned, rows)))
    else:
        chart = draw(planned, rows)
        show(look, lambda width, palette: sweep_report(width, palette, chart, planned, rows))


def _list_figures(as_json: bool) -> None:
    if as_json:
        print(
            to_json(
                {
                    "figures": [
                        {"name": n, "lecture": f.lecture or None, "title": f.title}
                        for n, f in FIGURES.items()
                    ]
                }
            )
        )
        return
    for name, listed in FIGURES.items():
        source = f"figure {listed.lecture}" if listed.lecture else ""
        print(f"{name:<19}{source:<19}{listed.title.replace('λ', 'lambda').replace('α', 'alpha')}")


def figure(
    name: str | None,
    run_options: RunOptions,
    runs: int | None,
    out: Path | None,
    as_json: bool,
    force: bool,
    look: Look,
) -> None:
    if name is None:
        if out is not None:
            raise InputError(f"--out needs the name of a figure; choose from {', '.join(FIGURES)}")
        _list_figures(as_json)
        return
    chosen = FIGURES[one_of(name, "figure", FIGURES)]
    world = run_options.world(chosen.world)
    sweeps = chosen.sweeps(world, runs, run_options.settings_for(world))
    check_distinct(out, run_options.file)
    check_out(out, force)
    announce(world, *sweeps[0].settings)
    chart = chosen.chart(_finish(sweeps))
    write_out(out, force, lambda: figure_csv(chart), lambda kind: chart_picture(chart, kind))
    if as_json:
        print(to_json(figure_document(chart)))
    else:
        show(look, lambda width, palette: figure_report(width, palette, chart))
