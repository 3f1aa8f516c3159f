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
    r"Use learning rate $\alpha = \frac{1}{2}$ and discount β = 0.9.",
    "## Exercise 3 [α = 1 / 2, γ = 0.9]. Initial values are zero.",
    "Let\xa0α\xa0=\xa00.5 and γ = 0.9.  All\xa0values are\xa0initialised to 0.",
    "alpha=0.5 gamma=0.9 epsilon=0.2",
    "Consider these steps:\nTake step size 0.5.\nAll Q-values are initialised to 0, and γ: 0.9",
]


@pytest.mark.parametrize("steps", [ROWS, TABLE, TUPLES])
@pytest.mark.parametrize("words", STATEMENTS)
@pytest.mark.parametrize(
    "form", ["{words}\n{steps}", "{steps}\n{words}\n(a) Compute Q after step 3.\n"]
)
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
        ("V(A) = 3 at first, and α = 0.5\nA,1", "'3' in this sentence may change"),
        ("Take α = 0.5.\nA,1\nNow take α = 0.2.", "line 3: it gives alpha as 0.5 and as 0.2"),
        ("Take α = 5.\nA,1", "line 1: alpha must be"),
        ("Take λ = 0.5.\nA,1", "lambda is not a setting of td0"),
        (ROWS.replace("\n", "\nFrom S2 it gets 10, and lands in S3.\n", 1), "line 2 has no labels"),
        ("s=A, a=go, r=2, s'=B\nThen to C, for 5.\ns=C, a=go, r=2, s'=B", "line 2 has no labels"),
        ("A,1\nNow take α = 0.2.\nA,1", "line 2: it states a setting among the steps"),
        ("state,reward\nA,1\nThe agent moves on.\nB,2", "line 3"),
        ("Here is episode one:\n(A,1,B)\nHere is episode two:\n(B,2,C)", "line 3"),
        ("state action next_state reward done?\n0 1 2 5 0\n2 1 3 7 1", "is the column 'done?'"),
        ("Here we have 2 episodes\nA,1", "If this line is no episode, put # before it"),
        ("C1 C2 C3 Pass Sleep", "each step needs a reward"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(text, cause):
    assert cause in cli("explain", text, status=2)


@pytest.mark.parametrize(
    "words",
    [
        "Let α = γ = 0.5.",
        "All values are initialised to 1, except B, which starts at zero.",
        "Let α = 0.5. All values are initialised to one.",
        "Use a learning rate of one half.",
        "Use a learning rate of 50%.",
        "Would the answer change if we used γ = 0.5 instead?",
        "The learning rate and the discount factor are 0.5 and 0.9, respectively.",
        "The episode above is observed twice.",
        "State C is terminal.",
        "Take α = 1 / N(s).",
        "Take α = 1 and γ = ½.",
        "Take γ = 0.5/2 + 0.1.",
        "All terminal states are initialised to 0.",
        "All eligibility traces are initially 0.",
        "All values but that of A are initialised to 5.",
        "The initial value of A is 3.",
    ],
)
@pytest.mark.parametrize("steps", ["A, 1, B, 2, C", ROWS, TABLE])
def test_words_that_may_matter_are_never_passed_over(words, steps):
    assert "put # before the line" in cli("explain", f"{words}\n{steps}", status=2)
    commented = cli_json("explain", f"# {words}\n{steps}")
    assert commented["values"] == cli_json("explain", steps)["values"]


def test_stated_settings_come_before_a_worlds():
    text = "It is undiscounted, with α = 0.5. All values are initialised to zero.\nC,0,D,0,E,1"
    assert cli_json("explain", text, "--world", "walk")["values"]["E"] == 0.5


def test_settings_in_a_comment_are_pointed_out():
    assert "Line 1 begins with #" in cli("explain", "# TD with alpha = 0.5\nA,1")


def test_a_line_that_is_left_out_is_named():
    assert "no labels (line 4)" in " ".join(cli("explain", f"{ROWS}\nTotal: 8").split())


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("A, 1, B, 2, end.", {"A": 6, "B": 2}),
        ("St., 1, B, 2, St.", {"St.": 6, "B": 8}),
        ("alpha 1 gamma 2", {"alpha": 6, "gamma": 2}),
        ("discount 0.5 end\nfull 2 end", {"discount": 0.5, "full": 2}),
        ("# alpha = 0.5\nA,1", {"A": 1}),
    ],
)
def test_names_and_notes_are_not_taken_for_sentences(text, values):
    assert cli_json("explain", text, "--alpha", "1", "--init", "5")["values"] == values


def test_options_and_sentences_add_up():
    values = cli_json("explain", "All values start at 1.\nA,0,B", "--init", "A=3")["values"]
    assert values == {"A": pytest.approx(2.8), "B": 1}
    assert cli_json("explain", "Take α = 1 / n.\nA,1\nA,3")["values"]["A"] == 2
    named = cli_json("explain", "B,2,St.", "--terminal", "St.", "--init", "5", "--alpha", "1")
    assert named["values"]["B"] == 2
