"""The sentences around a pasted exercise."""

import pytest

from tests.helpers import cli, cli_json

ROWS = """s = S1, a = right, r = −1, s′ = S2
s = S2, a = right, r = 10, s′ = S3
s = S1, a = right, r = −1, s′ = S2"""
TABLE = "s,a,r,s2\nS1,right,-1,S2\nS2,right,10,S3\nS1,right,-1,S2"
TUPLES = "(S1, right, -1, S2), (S2, right, 10, S3), (S1, right, -1, S2)"
STATEMENTS = [
    "Let α = 0.5 and γ = 0.9.",
    r"Exercise 3.1: use $\alpha = 1/2$, $\gamma=.9$",
    "The learning rate is 0,5, with a discount factor of 0.9.",
    "alpha=0.5 gamma=0.9 epsilon=0.2",
    "Consider these steps:\nTake step size 0.5.\nAll Q-values are initialised to 0, and γ: 0.9",
]


@pytest.mark.parametrize("steps", [ROWS, TABLE, TUPLES])
@pytest.mark.parametrize("words", STATEMENTS)
@pytest.mark.parametrize("form", ["{words}\n{steps}", "{steps}\n{words}\nWhat is Q now?\n"])
def test_stated_settings_are_used(steps, words, form):
    text = form.format(words=words, steps=steps)
    assert cli_json("explain", text, "--algo", "q-learning")["q"]["S1"]["right"] == 1.5


def test_the_output_says_what_was_taken_and_an_option_comes_first():
    text = "Let α = 0.5 and γ = 0.9.\nA,2"
    assert "line 1, it takes only γ 0.9" in cli("explain", text, "--alpha", "1")
    assert cli_json("explain", text, "--alpha", "1")["values"]["A"] == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("V(A) = 3 at first, and α = 0.5\nA,1", "also '3', which may be an initial value"),
        ("Take α = 0.5.\nA,1\nNow take α = 0.2.", "line 3: it gives alpha as 0.5 and as 0.2"),
        ("Take α = 5.\nA,1", "line 1: alpha must be"),
        ("Take λ = 0.5.\nA,1", "lambda is not a setting of td0"),
        (ROWS.replace("\n", "\nFrom S2 it gets 10, and lands in S3.\n", 1), "line 2 has no labels"),
        ("C1 C2 C3 Pass Sleep", "each step needs a reward"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(text, cause):
    assert cause in cli("explain", text, status=2)


def test_a_line_that_is_left_out_is_named():
    assert "no labels (line 4)" in " ".join(cli("explain", f"{ROWS}\nTotal: 8").split())


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("A, 1, B, 2, end.", {"A": 6, "B": 2}),
        ("St., 1, B, 2, St.", {"St.": 6, "B": 8}),
        ("alpha 1 gamma 2", {"alpha": 6, "gamma": 2}),
        ("# alpha = 0.5\nA,1", {"A": 1}),
    ],
)
def test_names_and_notes_are_not_taken_for_sentences(text, values):
    assert cli_json("explain", text, "--alpha", "1", "--init", "5")["values"] == values
