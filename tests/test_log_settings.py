"""A log carries the settings of its run to `explain`."""

import warnings
from pathlib import Path

import pandas as pd
import pytest

from tests.helpers import cli, cli_json

RUN = "run --algo sarsa-lambda --alpha 0.3 --gamma 0.9 --lambda 0.5 --init -2 --seed 1 --steps 400"


@pytest.mark.parametrize("options", ["", "--world cliff", "--algo sarsa-lambda"])
def test_explain_gives_the_runs_own_numbers(options):
    ran = cli_json(f"{RUN} --log s.csv")
    assert cli_json(f"explain s.csv --final {options}")["q"] == ran["q"]
    assert "The settings are the log's own" in cli(f"explain s.csv --final {options}")


def test_an_option_comes_before_the_log():
    cli(f"{RUN} --summed --log s.csv")
    settings = cli_json("explain s.csv --final --algo q-learning --alpha 1 --no-summed")["settings"]
    assert [settings[key] for key in ("algo", "alpha", "gamma", "summed")] == [
        "q-learning",
        1,
        0.9,
        False,
    ]


def test_pandas_reads_the_same_rows_and_columns_and_one_more():
    cli("run --algo sarsa --seed 1 --steps 300000 --log s.csv")
    with warnings.catch_warnings(action="error"):
        log = pd.read_csv("s.csv")
    assert " ".join(log.columns) == (
        "episode step state action reward next_state next_action terminated truncated settings"
    )
    assert (log["step"].tolist(), log["reward"].dtype) == (list(range(1, 300_001)), "int64")
    assert len(log.dropna()) == (log["terminated"] == 0).sum()


@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}, {"index": False}])
def test_the_settings_survive_being_saved_again(options):
    ran = cli_json(f"{RUN} --log s.csv")
    pd.read_csv("s.csv").to_csv("again.csv", **options)
    assert cli_json("explain again.csv --final")["q"] == ran["q"]


def test_a_log_that_has_lost_its_first_row_asks_for_its_settings():
    cli(f"{RUN} --log s.csv")
    log = pd.read_csv("s.csv")
    log[5:].to_csv("later.csv")
    log.loc[0, "settings"] = ""
    log.to_csv("blanked.csv")
    for name in ("later.csv", "blanked.csv"):
        assert "no longer holds" in cli(f"explain {name} --world cliff", status=2)
    assert cli_json("explain later.csv --world cliff --algo sarsa --final")["q"]


def test_a_map_is_asked_for_and_never_opened_by_the_log():
    Path("cliff.txt").write_text("_ _ 1\nS # -1")
    ran = cli_json(f"{RUN} --world cliff.txt --log s.csv")
    assert "give its map with --world" in cli("explain s.csv", status=2)
    assert cli_json("explain s.csv --world cliff.txt --final")["q"] == ran["q"]
    Path("s.csv").write_text(Path("s.csv").read_text().replace("algo=", "world=cliff.txt algo="))
    assert "first row: unknown world 'cliff.txt'" in cli("explain s.csv", status=2)


def test_another_programs_settings_column_is_passed_over():
    Path("s.csv").write_text("episode,state,reward,next_state,terminated,settings\n1,A,1,B,1,lr 3")
    assert cli_json("explain s.csv --alpha 0.5")["values"] == {"A": 0.5}


def test_a_settings_column_in_capitals_is_read_and_not_called_left_out():
    ran = cli_json(f"{RUN} --log s.csv")
    pd.read_csv("s.csv").rename(columns=str.upper).to_csv("capitals.csv", index=False)
    assert cli_json("explain capitals.csv --final")["q"] == ran["q"]
    assert "SETTINGS" not in cli("explain capitals.csv --final")
