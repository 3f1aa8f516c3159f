"""The commands and their options. What they do is imported only when it is needed."""

from typing import Any

import click
from click.core import ParameterSource

from tdtui import __version__
from tdtui.base.checks import InputError
from tdtui.check import MOST_WATCHED, USUALLY_WATCHED
from tdtui.cli.options import (
    FILE,
    ReportingGroup,
    force_option,
    journal_option,
    json_option,
    look_options,
    out_option,
    record_option,
    save_option,
    settings_options,
    shot_options,
)
lazy from tdtui.cli import checking, experiments, explaining, learning, quizzing, screens
lazy from tdtui.cli.why import why as print_history
lazy from tdtui.lab.figures import FIGURES

_COUNT = click.IntRange(1, 10**12)
_STEP = click.IntRange(0, 10**12)
_episodes_option = click.option(
    "--episodes", type=_COUNT, metavar="N", help="Stop once this many episodes have ended."
)


@click.group(
    cls=ReportingGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@settings_options
@click.option(
    "--versus",
    metavar="SETTINGS",
    help="Compare with a second learner: an algorithm, or changes such as n=1.",
)
@record_option
@journal_option
@force_option
@look_options
@click.version_option(__version__, prog_name="tdtui", message="%(prog)s %(version)s")
def tdtui(**options: Any) -> None:
    """A debugger for temporal-difference learning.

    With no command, opens the screen: on the cliff with Q-learning, unless told otherwise.
    Each world brings its own defaults.
    """
    context = click.get_current_context()
    if context.invoked_subcommand is None:
        screens.open_stepper(**options)
    elif any(
        context.get_parameter_source(name) is ParameterSource.COMMANDLINE for name in context.params
    ):
        raise InputError(
            f"options go after the command: tdtui {context.invoked_subcommand} --option …"
        )


@tdtui.command()
@settings_options
@_episodes_option
@click.option("--steps", type=_STEP, metavar="N", help="Stop after this many transitions.")
@click.option(
    "--until",
    metavar="CONDITION",
    help="Stop at the first step that meets it: fall, goal, explored, surprise, optimal, "
    "state=r2c3, 'flip r2c3', 'reward<-50', '|delta|>10' or 'error<0.05'.",
)
@click.option("--log", type=FILE, metavar="F.csv", help="Write a row for each transition.")
@click.option(
    "--view",
    "grid",
    metavar="NAME",
    help="value, policy, q, traces, model, queue, delta, visits, truth or error. "
    "A picture then has the world alone.",
)
@save_option
@out_option
@json_option
@force_option
@look_options
def run(**options: Any) -> None:
    """Learn without a screen; print the grid and the curve."""
    learning.run(**options)


@tdtui.command()
@click.argument("entry", metavar="STATE[:ACTION]")
@settings_options
@_episodes_option
@click.option(
    "--steps", type=click.IntRange(0, 10**8), metavar="N", help="Stop after this many transitions."
)
@click.option(
    "--follow",
    type=click.IntRange(0, 10_000),
    default=0,
    metavar="N",
    help="Also follow the last update's bootstrap, up to N updates back.",
)
@json_option
@look_options
def why(**options: Any) -> None:
    """List every update of one state, such as r2c3 or r2c3:right."""
    print_history(**options)


@tdtui.command()
@settings_options
@click.option("--view", "grid", metavar="value|policy|q", help="What the picture shows.")
@click.option("--out", type=FILE, metavar="FILE", help="Draw the world as .pdf, .svg or .png.")
@save_option
@json_option
@force_option
@look_options
def solve(**options: Any) -> None:
    """Exact values: of a policy, optimal, and best while exploring."""
    learning.solve_world(**options)


@tdtui.command()
@settings_options
@click.option(
    "--runs", type=_COUNT, default=100, show_default=True, metavar="N", help="Runs to average."
)
@click.option(
    "--episodes",
    type=_COUNT,
    default=100,
    show_default=True,
    metavar="N",
    help="Episodes in each run.",
)
@click.option("--count-steps", is_flag=True, help="Measure each episode's steps, not its return.")
@click.option("--curves", is_flag=True, help="Chart by episode, even if a setting has many values.")
@out_option
@json_option
@force_option
@look_options
def sweep(**options: Any) -> None:
    """Average many runs of many settings.

    --algo, --alpha, --gamma, --n, --lambda, --epsilon, --planning and --theta take comma-separated lists.
    """
    experiments.sweep(**options)


def _figure_names(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
    return [name for name in FIGURES if name.startswith(typed)]


@tdtui.command()
@click.argument("name", required=False, shell_complete=_figure_names)
@click.option(
    "--runs", type=_COUNT, metavar="N", help="Runs to average, in place of the figure's own."
)
@settings_options
@out_option
@json_option
@force_option
@look_options
def figure(**options: Any) -> None:
    """Draw a figure of the lecture; with no NAME, list them."""
    experiments.figure(**options)


@tdtui.command()
@click.argument("source", metavar="TEXT|FILE|-")
@settings_options
@click.option(
    "--actions",
    metavar="A,B,…",
    help="All the actions, for control with no world. In go,u:exit the state u has only exit.",
)
@click.option("--terminal", metavar="STATE,…", help="Terminal states, besides end and terminal.")
@click.option(
    "--order",
    metavar="s,a,s2,r",
    help="The columns of a row: s, a, r, s2, a2, done, or _ for any other.",
)
@click.option(
    "--batch", is_flag=True, help="Give the fixed point of the updates summed over all episodes."
)
@click.option("--final", is_flag=True, help="Give only the final table.")
@click.option(
    "--format",
    "table_format",
    type=click.Choice(["text", "markdown", "latex", "csv", "json"]),
    help="Default: text, or as --out is named.",
)
@click.option(
    "--open", "in_stepper", is_flag=True, help="Open the episodes in the stepper; needs --world."
)
@click.option("--out", type=FILE, metavar="FILE", help="Write to a file, not to the terminal.")
@save_option
@json_option
@force_option
@look_options
def explain(**options: Any) -> None:
    """Work through given episodes, such as C,0,B,0,C,0,D,0,E,1.

    An episode a line: state, reward, … or, for control, state, action, reward, …
    Ending on a reward means terminated, and ending on a state means unfinished.
    Rows of transitions work too, as tuples or as a table, and so does a log from run --log.
    """
    explaining.explain(**options)


@tdtui.command()
@click.argument("path", metavar="FILE", type=FILE)
@click.argument("arguments", metavar="[-- ARGUMENTS…]", nargs=-1)
@click.option(
    "--python", metavar="EXE", help="The Python that runs it; by default, that on the path."
)
@click.option("--table", metavar="NAME", help="The table's variable, such as Q or agent.q.")
@click.option(
    "--steps",
    type=click.IntRange(1, MOST_WATCHED),
    default=USUALLY_WATCHED,
    show_default=True,
    metavar="N",
    help="Stop the program after this many transitions.",
)
@settings_options
@click.option("--actions", metavar="A,B,…", help="All the actions, for a log with no world.")
@click.option(
    "--open", "in_stepper", is_flag=True, help="Show the first wrong step in the stepper."
)
@json_option
@look_options
def check(**options: Any) -> None:
    """Find the mistake in a script, a notebook, a log or a saved table.

    A .py or .ipynb file is RUN, with your rights; no other command runs anyone's code.
    Settings say what it was meant to do, and those that are left out are inferred.
    A wrong verdict exits 1.
    """
    checking.check(**options)


@tdtui.command()
@settings_options
@click.option(
    "--sheets", metavar="N|ROSTER.csv", help="Make worksheets: so many, or one for each name."
)
@click.option("--out", type=FILE, metavar="FOLDER", help="Where the sheets and the key go.")
@click.option(
    "--format", "page_format", type=click.Choice(["markdown", "latex"]), help="Default: markdown."
)
@json_option
@force_option
@look_options
def quiz(**options: Any) -> None:
    """Work out steps before they are taken; or make worksheets.

    On worksheets α is 0.5 and γ 0.9 unless they are given, and each has initial values of its own.
    """
    quizzing.quiz(**options)


@tdtui.command()
@click.argument("folder", type=FILE)
@click.argument("answers", metavar="ANSWERS.csv", type=FILE)
@click.option(
    "--out", type=FILE, metavar="FILE", help="Also write marks (.csv) or feedback (.md, .tex)."
)
@json_option
@force_option
@look_options
def mark(**options: Any) -> None:
    """Mark the answers to the worksheets in FOLDER, and name each mistake."""
    quizzing.mark(**options)


@tdtui.command()
@click.argument("path", metavar="JOURNAL", type=FILE)
@click.option("--branch", type=int, metavar="N", help="This branch, not the one last in use.")
@click.option("--branches", "listing", is_flag=True, help="List the branches, with no screen.")
@shot_options
@click.option("--from", "first", type=_STEP, metavar="N", help="Its first step.")
@click.option("--to", "last", type=_STEP, metavar="N", help="Its last step.")
@click.option("--every", type=_COUNT, metavar="N", help="Show every Nth step.")
@click.option(
    "--panel", metavar="NAME", help="Only world, step or lower, or one such as pseudocode."
)
@click.option("--view", metavar="NAME", help="The grid view, such as policy or q.")
@click.option("--record", type=FILE, metavar="FILE", help="The same as --out.")
@json_option
@force_option
@look_options
def replay(**options: Any) -> None:
    """Open a journal at its start, or make a clip or a page of it. The file is never changed."""
    screens.replay(**options)


@tdtui.command()
@click.argument("path", metavar="[JOURNAL]", type=FILE, required=False)
@record_option
@force_option
@look_options
def resume(**options: Any) -> None:
    """Carry on with the sitting that had the latest key, or with JOURNAL."""
    screens.resume(**options)


@tdtui.command()
@click.argument("path", metavar="[neighbours|FILE|FOLDER]", type=FILE, required=False)
@click.option(
    "--scene", type=int, metavar="N", help="Start at this scene; with --out, only this one."
)
@shot_options
@click.option(
    "--steps", type=_STEP, metavar="N", help="With --out: steps in each scene. Default: 10."
)
@record_option
@journal_option
@force_option
@look_options
def tour(**options: Any) -> None:
    """The lecture, scene by scene; TD's neighbours; or a tour of your own."""
    screens.tour(**options)
