"""What `explain` prints for people to read."""

import re
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from tests.helpers import LECTURE, cli, cli_json

EPISODE = "C,0,B,0,C,0,D,0,E,1"
NUMBER = r"\d+(?:\.\d+)?(?:e[-+]\d+)?"


def sums_in(text):
    """Each as its name, its terms and its result, with folded lines joined again."""
    listing = text[text.index("Episode 1") : text.index("Final values")]
    joined = re.sub(r"\n +(?=[-+=] )", " ", listing)
    return re.findall(r"(\S+) [=←] (?:(.+) = )?(\S+)\n", joined)


def calculated(terms):
    plain = re.sub(r"\[\d+ more: (.+?)\]", r"(\1)", terms).replace("·", "*").replace("^", "**")
    return eval(re.sub(NUMBER, r"Decimal('\g<0>')", plain), {"Decimal": Decimal})


def check_with_a_calculator(text):
    sums = sums_in(text)
    for name, terms, result in sums:
        if terms:
            last_digit = Decimal(10) ** Decimal(result).as_tuple().exponent
            off = abs(calculated(terms) - Decimal(result))
            assert off <= last_digit * Decimal("1.00001"), (name, terms, result)
    return sums


def test_a_step_by_literal_numbers():
    text = cli("explain A,0,B,-1 --init .5 --gamma .9")
    assert (
        "Episode 1\n"
        "  1  A → B    target = 0 + 0.9·0.5 = 0.45\n"
        "                   δ = 0.45 - 0.5 = -0.05\n"
        "                V(A) ← 0.5 + 0.1·(-0.05) = 0.495\n"
    ) in text
    assert text.endswith("Final values\n  state   V\n  A       0.495\n  B       0.35\n")


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (EPISODE, "mc", "G = 0 + 0 + 0 + 0 + 1 = 1\n"),
        ("A,1,B,-2,C", "mc --gamma .5", "G = 1 + 0.5·(-2) + 0.5^2·0.5 = 0.125\n"),
        (EPISODE, "n-step --n 2 --gamma .9", "G = 0 + 0.9·0 + 0.9^2·0.5 = 0.405\n"),
        ("A,-1," * 19 + "A,-1", "mc", "G = -1 + (-1) + (-1) + [17 more: -17] = -20\n"),
        ("A,2," * 19 + "A,2", "n-step --n 9", "G = 2 + 2 + 2 + [6 more: 12] + 1·0.5 = 18.5\n"),
        (EPISODE, "lambda-return --lambda .5", "G = 0 + 1·(0.5·0.5 + 0.5·1) = 0.75\n"),
        (EPISODE, "td-lambda --lambda .5", "V(C) ← 0.5 + 0.1·0.5·0.3125 = 0.515625\n"),
        (EPISODE, "mc --summed", "V(C) ← 0.55 + 0.1·0.5 = 0.6\n"),
    ],
)
def test_targets_show_their_terms(text, options, expected):
    assert expected in cli(f"explain {text} --init .5 --algo {options}")


@pytest.mark.parametrize("options", ["", "--gamma .97 --alpha 1/n^0.7", "--summed --init 3"])
@pytest.mark.parametrize("algo", LECTURE)
def test_every_sum_fits_80_columns_holds_on_a_calculator_and_is_the_real_update(algo, options):
    cli(f"run --algo {algo} --episodes 3 --max-steps 40 --seed 1 --log log.csv {options}")
    text = cli("explain log.csv")
    assert max(map(cell_len, text.splitlines())) <= 80
    sums = check_with_a_calculator(text)
    assert all(terms for _, terms, _ in sums)
    printed = [float(result) for name, _, result in sums if "(" in name]
    real = [update["new"] for update in cli_json("explain log.csv")["updates"]]
    assert printed == pytest.approx(real, rel=1e-6, abs=1e-3)


@settings(max_examples=25, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from("xy"), st.floats(-1e6, 1e6)), min_size=1, max_size=12),
    st.sampled_from(["td0", "mc", "n-step --n 7", "lambda-return", "td-lambda --lambda 1"]),
    st.floats(0, 1).map(lambda gamma: round(gamma, 6)),
)
def test_a_calculator_agrees_whatever_the_rewards(steps, algo, gamma):
    episode = ",".join(f"{state},{reward!r}" for state, reward in steps)
    text = cli(f"explain {episode} --alpha 1/n --gamma {gamma} --algo {algo}")
    assert len(check_with_a_calculator(text)) >= 3 * len(steps)


def test_wide_names_align():
    lines = cli("explain 猫猫,1,⚠️,2,🙂,3,x,4").split("Episode 1\n")[1].splitlines()
    signs = [found[0] for line in lines if (found := re.match(r".*? [=←]", line))]
    assert (len(signs), len({*map(cell_len, signs)})) == (12, 1)
    assert len({cell_len(line.partition(".")[0]) for line in lines[-4:]}) == 1


def test_ascii_aligns_too():
    lines = cli(f"explain {EPISODE} --ascii").split("Episode 1\n")[1].splitlines()
    assert len({found.end() for line in lines if (found := re.match(r".*? (=|<-)", line))}) == 1


def test_untouched_rows_are_counted_and_left_out_but_not_from_data():
    command = "explain r3c0,up,-1,r2c0 --world cliff --init 2,r0c0:up=7 --final"
    text = cli(command)
    assert re.findall(r"r\dc\d+", text) == ["r0c0", "r3c0"]
    assert "Left out: 35 states that were never updated, where every Q is still 2." in text
    assert len(cli_json(command)["q"]) == len(cli(f"{command} --format csv").splitlines()) - 1 == 37


def test_many_actions_go_on_in_another_block():
    actions = [f"action-number-{n}" for n in range(9)]
    text = cli(f"explain s,{actions[0]},1 --actions {','.join(actions)} --final")
    assert re.findall(r"action-number-\d", text) == actions
    assert max(map(len, text.splitlines())) <= 80


def test_markdown_has_the_terms():
    command = "explain A,0,B,-1 --init .5 --gamma .9 --format markdown"
    row = "| 1 | 1 | A → B | V(A) | 0 + 0.9·0.5 = 0.45 | 0.45 - 0.5 = -0.05 | 0.5 + 0.1·(-0.05) = 0.495 |"
    assert row in cli(command)
    assert r"0 + 0.9\*0.5" in cli(f"{command} --ascii")
