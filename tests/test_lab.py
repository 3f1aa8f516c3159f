import csv
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from tdtui.api import Learner, load_world, sweep
from tdtui.lab import running, share
from tdtui.lab import sweep as planning
from tdtui.lab.charts import sweep_chart
from tdtui.lab.figures import FIGURES
from tdtui.lab.live import Live, Request, sharpen
from tdtui.lab.running import run_sweep
from tdtui.lab.sweep import Sweep, expand
from tests.helpers import LECTURE, cli, cli_json, press, session_of


def figure(name, runs=100):
    return {
        series["label"]: series
        for series in cli_json(f"figure {name} --seed 1 --runs {runs}")["series"]
    }


def lowest(series):
    return min((y, x) for x, y in zip(series["x"], series["y"], strict=True) if y is not None)


# Each tolerance is about three standard errors of the runs used here and of the 100 behind the
# expected value. Neighbouring settings, and so a rule that is off by one, lie further apart.
def test_the_n_step_figure():
    series = figure("n-step", runs=400)
    minima = [lowest(series[f"n {n}"]) for n in (1, 2, 4, 8, 16)]
    assert [y for y, _ in minima] == pytest.approx([0.345, 0.278, 0.265, 0.279, 0.322], abs=0.012)
    assert min(minima) == minima[2]
    assert minima[2][1] == 0.4


def test_the_lambda_figure():
    series = figure("lambda", runs=300)
    for algo in ("td-lambda", "lambda-return"):
        minima = {
            label: lowest(curve)[0] for label, curve in series.items() if curve["algo"] == algo
        }
        assert min(minima, key=minima.get) == f"{algo}, λ 0.8"
        assert min(minima.values()) == pytest.approx(0.263, abs=0.012)
    assert series["td-lambda, λ 1"]["y"][-1] is None
    assert None not in series["lambda-return, λ 1"]["y"]


def test_the_td_against_mc_figure():
    series = figure("td-vs-mc", runs=400)
    assert series["td0, α 0.05"]["y"][-1] == pytest.approx(0.036, abs=0.005)
    assert [curve["y"][-1] > 0.07 for curve in series.values() if curve["algo"] == "mc"] == [
        True
    ] * 4


def test_the_walk_values_figure():
    series = figure("walk-values", runs=1)
    assert series["0 episodes"]["y"] == [0.5] * 5
    assert series["1 episode"]["y"] in ([0.45, 0.5, 0.5, 0.5, 0.5], [0.5, 0.5, 0.5, 0.5, 0.55])
    assert series["100 episodes"]["y"] == list(
        Learner("walk", seed=1).run(episodes=100)["values"].values()
    )
    assert series["true values"]["y"] == pytest.approx(np.arange(1, 6) / 6)


def test_the_windy_figure():
    [series] = figure("windy").values()
    assert (series["x"][-1], series["y"][-1]) == (8000, pytest.approx(160, abs=4))


def test_the_cliff_figure():
    result = cli_json("figure cliff --seed 1")
    assert [np.mean(series["y"][400:]) for series in result["series"]] == pytest.approx(
        [-27, -50], abs=2.5
    )
    assert [path["states"][7] for path in result["paths"]] == ["r0c4", "r2c6"]


def test_a_figure_against_alpha_with_a_schedule_is_by_episode():
    assert cli_json("figure n-step --alpha 1/n --runs 2")["x_label"] == "episode"


def test_figures_are_listed():
    assert [line.split()[0] for line in cli("figure").splitlines()] == list(FIGURES)


@pytest.mark.parametrize("algo", LECTURE)
@pytest.mark.parametrize(("world", "options"), [("lake", {}), ("teleport", {"max_steps": 20})])
def test_a_sweeps_first_run_is_the_screens(algo, world, options):
    options = {"algo": algo, "seed": 3, **options}
    rows = sweep(world, runs=1, episodes=12, alpha=[0.2, "1/n"], gamma=[0.9, 0.5], **options)
    for row in rows:
        alone = Learner(world, alpha=row["alpha"], gamma=row["gamma"], **options).run(episodes=12)
        assert row["curve"] == pytest.approx(alone.get("rms_errors", alone["returns"]), abs=1e-12)


def test_blocks_of_a_continuing_world_are_scored_like_the_screens():
    for row in sweep("teleport", runs=1, episodes=7, algo="n-step", n=[1, 30, 150], seed=3):
        assert row["curve"] == pytest.approx(
            Learner("teleport", algo="n-step", n=row["n"], seed=3).run(episodes=7)["rms_errors"]
        )


@pytest.mark.parametrize(("world", "algo"), [("walk19", "mc,n-step"), ("lake", "sarsa,mc-control")])
def test_results_do_not_depend_on_how_the_work_is_divided(world, algo, monkeypatch):
    world = load_world(world)
    planned = Sweep(world, expand(world, {"algo": algo, "alpha": "0.1,0.3", "seed": 1}), 40, 10)
    whole = run_sweep(planned)
    monkeypatch.setattr(running, "usable_cores", lambda: 5)
    assert [row.curve.tobytes() for row in run_sweep(planned)] == [r.curve.tobytes() for r in whole]
    monkeypatch.setattr(planning, "SHARE_RUNS", 2)
    monkeypatch.setattr(share, "SHORTEST_BLOCK", 7)
    monkeypatch.setattr(share, "LONGEST_BLOCK", 37)
    for one, other in zip(whole, run_sweep(planned), strict=True):
        assert (one.runs, one.mean, one.stderr) == pytest.approx(
            (other.runs, other.mean, other.stderr)
        )


def test_the_standard_error_is_across_runs():
    first, both = (sweep("walk", runs=runs, episodes=5, seed=1)[0] for runs in (1, 2))
    assert both["stderr"] == pytest.approx(abs(both["mean"] - first["mean"]))


@pytest.mark.parametrize(
    "options", [{"algo": "td-lambda", "lambda": 1}, {"algo": "mc", "summed": True}]
)
def test_a_diverged_setting_spoils_neither_neighbours_nor_the_scale(options):
    world = load_world("walk19")
    plans = [
        Sweep(world, expand(world, {"alpha": a, "seed": 1, **options}), 10, 200)
        for a in ("0.001,0.002,1", "0.001")
    ]
    rows, [alone] = map(run_sweep, plans)
    assert [row.status for row in rows] == ["ok", "ok", "diverged"]
    assert rows[0].mean == pytest.approx(alone.mean)
    assert sweep_chart(plans[0], rows).y_range[1] < 1


def test_an_endless_setting_is_stopped_and_reported(monkeypatch):
    for module in ("share", "results"):
        monkeypatch.setattr(f"tdtui.lab.{module}.endless_after", lambda world: 3000)
    table = cli("sweep --world windy --algo sarsa,mc-control --runs 5 --episodes 5 --seed 1")
    assert "stopped: an episode passed 3,000 steps" in table
    assert [line.split()[0] for line in table.splitlines() if "best" in line] == ["sarsa"]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--world walk --gamma 0,0.5,1", "each γ is another problem"),
        ("--world cliff --gamma 0.5,1 --alpha 0.1,0.5", "each γ is another problem"),
        ("--world cliff --algo td0 --policy optimal --epsilon 0,0.1", "each ε is another problem"),
        ("--world maze --alpha 0.1,0.5", "the means are equal"),
    ],
)
def test_no_row_is_best_across_problems_or_among_equals(options, reason):
    command = f"sweep {options} --runs 2 --episodes 3 --seed 1"
    assert {row["best"] for row in cli_json(command)["rows"]} == {False}
    table = cli(command)
    assert f"No best: {reason}." in table
    assert "◀" not in table


def test_in_control_epsilon_is_a_way_to_learn_and_so_has_a_best():
    rows = cli_json("sweep --world cliff --epsilon 0,0.5 --runs 3 --episodes 20 --seed 1")["rows"]
    assert [row["best"] for row in rows] == [True, False]


def test_a_picture_of_a_run_has_the_screens_measure_and_best():
    cli("run --world maze --episodes 20 --seed 1 --out maze.svg")
    assert all(text in Path("maze.svg").read_text("utf-8") for text in (">Steps<", ">best 14<"))


def test_memory_does_not_grow_with_the_runs(compiled, monkeypatch):
    # With more threads, the peak depends on whether their busiest moments happen to meet.
    monkeypatch.setattr("tdtui.lab.running.usable_cores", lambda: 1)
    sweep("walk", runs=1, episodes=3)
    peaks = []
    for runs in (8000, 24_000):
        tracemalloc.start()
        sweep("walk", runs=runs, episodes=3)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_a_setting_is_null_for_an_algorithm_that_lacks_it():
    rows = cli_json("sweep --world walk --algo td0,n-step --n 2,4 --runs 2 --episodes 2")["rows"]
    assert [(r["algo"], r["n"], r["lambda"], r["epsilon"]) for r in rows] == [
        ("td0", None, None, None),
        ("n-step", 2, None, None),
        ("n-step", 4, None, None),
    ]


@pytest.mark.parametrize(
    "command",
    ["sweep --runs 2 --episodes 5", "figure cliff --runs 2 --max-steps 3", "run --episodes 5"],
)
@pytest.mark.parametrize(
    ("kind", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_pictures(command, kind, start):
    Path("$x_1$ <&>.txt").write_text("S.\nCG")
    cli(*command.split(), "--world", "$x_1$ <&>.txt", "--seed", 77, "--out", f"out.{kind}")
    picture = Path(f"out.{kind}").read_bytes()
    assert picture.startswith(start)
    assert kind != "svg" or all(
        text in picture for text in (b"seed 77", b"episode", b"$x_1$ &lt;&amp;&gt;")
    )


def test_csv_exports_carry_the_numbers_and_the_seed():
    Path("=evil.txt").write_text("S.G")
    [row] = cli_json("sweep --world =evil.txt --runs 3 --episodes 4 --seed 9 --out a.csv")["rows"]
    [saved] = csv.DictReader(Path("a.csv").read_text().splitlines())
    assert (float(saved["mean"]), saved["seed"], saved["world"]) == (row["mean"], "9", "'=evil")
    series = cli_json("figure walk-values --seed 9 --out b.csv")["series"]
    assert [float(row["y"]) for row in csv.DictReader(Path("b.csv").read_text().splitlines())] == [
        y for s in series for y in s["y"]
    ]
    result = cli_json("run --world walk --episodes 2 --out c.csv")
    assert f"value,,E,,{result['values']['E']}" in Path("c.csv").read_text()


def test_charts_sharpen_into_the_commands_own(monkeypatch):
    monkeypatch.setattr("tdtui.lab.live.CHART_EVERY", 0)
    charts = list(sharpen(Request("td-vs-mc", load_world("walk"), 30, {"seed": 1})))
    assert sorted({progress.runs for progress in charts}) == [5, 10, 15, 20, 25, 30]
    assert charts[-1].chart.curves[0].y == pytest.approx(figure("td-vs-mc", 30)["td0, α 0.05"]["y"])


def test_the_lab_screen_changes_and_opens_a_point():
    session = session_of()
    assert "γ 0.9" in press(session, "l n '3 enter g '0.9 enter")
    assert "lake  3 runs" in press(session, "w 'lake enter")
    assert "gamma must be" in press(session, "g '7 enter")
    assert " ε 0.3" in press(
        session, "escape e ctrl+u 'sarsa␣epsilon=0.1,␣0.3␣alpha=.1,.2,.4␣episodes=3 enter"
    )
    press(session, "down right*2 enter")
    settings = session.stepper.setup.learners[0]
    assert (session.page, settings.algo, settings.alpha.scale, settings.epsilon.scale) == (
        "stepper",
        "sarsa",
        0.4,
        0.3,
    )


def test_gamma_slides_with_the_arrow_keys_and_the_figure_follows():
    session = session_of()
    assert "← → slide" in press(session, "l n '3 enter g")
    assert "3 runs  γ 0.95" in press(session, "left*2")
    expected = cli_json("figure n-step --runs 3 --gamma 0.95 --seed 1")["series"]
    assert [c.y.tolist() for c in session.lab.progress.chart.curves] == [s["y"] for s in expected]
    assert "3 runs  γ 1 " in press(session, "right*5 enter")
    assert "3 runs  γ 0.9 " in press(session, "g '0.93 enter shift+left")
    assert "α 0.025: " in press(session, "right")


def test_the_live_lab_ends_on_the_latest_request():
    shown, world = threading.Event(), load_world("walk")
    live = Live(lambda: live.progress.runs == 3 and shown.set())
    live.ask(Request("td-vs-mc", world, 100_000, {"gamma": 0.5}))
    live.ask(Request("td-vs-mc", world, 3, {"gamma": 0.9}))
    assert shown.wait(60)
    assert "γ 0.9" in live.progress.chart.caption
