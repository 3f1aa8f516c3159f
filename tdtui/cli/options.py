"""Options that several commands share, and the way that all of them report errors."""

import errno
import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click
from click.shell_completion import CompletionItem

from tdtui.base.checks import InputError, printable
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.learning.beliefs import caveat
from tdtui.learning.initial import ORDER, Initial
from tdtui.learning.settings import SETTINGS, Settings
from tdtui.worlds.catalog import MAP_FORMATS, built_in
from tdtui.worlds.options import WORLD_CHANGES, WorldOptions, open_world
from tdtui.worlds.world import World
lazy from tdtui.render.drawing.glyphs import spelled
lazy from tdtui.render.drawing.palette import Palette, make_palette
lazy from tdtui.tables.init import with_initial

Command = Callable[..., None]
FILE = click.Path(path_type=Path, readable=False)
_METAVARS = {
    "alpha": "RATE",
    "epsilon": "RATE",
    "algo": "NAME",
    "theta": "SIZE",
    "gamma": "0..1",
    "lambda": "0..1",
    "init": "VALUE|FILE",
    "start": "STATE",
    "slip": "0..1",
    "step-reward": "R",
}
_WORDY = ("algo", "policy", "trace", "visits")


def speaks_unicode(stream: Any) -> bool:
    return str(stream.encoding).lower().startswith("utf")


def tell(text: str) -> None:
    """A message for the person, apart from the output."""
    if not speaks_unicode(sys.stderr):
        text = spelled(text, ascii=True)
    with suppress(OSError):  # That nobody reads it is no reason to stop the work.
        click.echo(printable(text), err=True)


@dataclass(frozen=True)
class Look:
    color: str = "auto"
    ascii: bool = False
    theme: str = "auto"

    @property
    def depth(self) -> str:
        """ssh forwards TERM but not COLORTERM, so a terminal's name has to tell."""
        term = os.environ.get("TERM", "")
        if self.color != "auto":
            return self.color
        if os.environ.get("NO_COLOR") or term in ("dumb", "vt100", "vt220"):
            return "none"
        if os.environ.get("COLORTERM") in ("truecolor", "24bit") or "WT_SESSION" in os.environ:
            return "truecolor"
        modern = ("256color", "direct", "kitty", "ghostty", "alacritty", "foot", "wezterm")
        return "256" if any(name in term for name in modern) else "16"

    def palette(self, stream: Any, printed: bool = False) -> Palette:
        piped = printed and self.color == "auto" and not stream.isatty()
        light = os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")
        theme = self.theme if self.theme != "auto" else "light" if light else "dark"
        return make_palette(
            "none" if piped else self.depth,
            theme,
            self.ascii or not speaks_unicode(stream),
            printed,
        )


@dataclass(frozen=True)
class RunOptions:
    """The world and the settings that were typed."""

    source: str | None
    world_options: WorldOptions
    given: dict[str, object]

    @property
    def file(self) -> Path | None:
        return None if self.source is None or self.source in built_in() else Path(self.source)

    def settings_for(self, world: World) -> dict[str, object]:
        """With any table of initial values read."""
        given = (
            with_initial(world, self.given)
            if "init" in self.given or ORDER in self.given
            else self.given
        )
        if isinstance(init := given.get("init"), Initial) and init.reading:
            tell(init.reading)
        return given

    def world(self, default: str = "cliff") -> World:
        return open_world(default if self.source is None else self.source, self.world_options)


def keep_names(*names: str) -> None:
    """A pipe or a file that lacks letters for these names gets UTF-8, and not their escapes."""
    stream = sys.stdout
    if isinstance(stream, io.TextIOWrapper) and not (stream.isatty() or "".join(names).isascii()):
        stream.reconfigure(encoding="utf-8", errors=stream.errors)


def announce(world: World, *learners: Settings) -> World:
    keep_names(world.name, *world.states, *world.actions)
    if world.read_as:
        tell(f"Read {world.name} as {world.read_as}: {world.rules}.")
    if world.warning:
        tell(world.warning)
    for text in {caveat(world, settings) for settings in learners} - {""}:
        tell(text)
    return world


def _complete_world(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    names = [CompletionItem(name) for name in built_in() if name.startswith(typed)]
    return names or [CompletionItem(typed, type="file")]


def _setting_option(key: str) -> Callable[[Command], Command]:
    setting = SETTINGS[key]
    if key == "summed":
        return click.option("--summed/--no-summed", default=None, help=f"{setting.about}.")
    forms = ", ".join(ALGORITHMS) if key == "algo" else setting.forms
    words = setting.notches.split() if key in _WORDY else []
    return click.option(
        f"--{key}",
        setting.field,
        metavar=_METAVARS.get(key, "|".join(words) or "N"),
        help=f"{setting.about}: {forms}." if forms else f"{setting.about}.",
        shell_complete=lambda _, __, typed: [word for word in words if word.startswith(typed)],
    )


def _with(command: Command, *options: Callable[[Command], Command]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def settings_options(command: Command) -> Command:
    @wraps(command)
    def gathered(world: str | None, **options: Any) -> None:
        of_world = WorldOptions._make(map(options.pop, WorldOptions._fields))
        typed = {key: options.pop(setting.field) for key, setting in SETTINGS.items()}
        typed[ORDER] = options.pop("init_order")
        command(
            run_options=RunOptions(
                world, of_world, {k: v for k, v in typed.items() if v is not None}
            ),
            **options,
        )

    worlds = f"{', '.join(built_in())}, a map, a table of transitions, or gym:ID[,KEY=VALUE…]."
    return _with(
        gathered,
        click.option("--world", metavar="NAME|FILE", help=worlds, shell_complete=_complete_world),
        click.option(
            "--map-format",
            type=click.Choice(MAP_FORMATS),
            help="The kind of map, where that is ambiguous.",
        ),
        click.option("--symbols", metavar="0=floor,1=wall,…", help="What a map's own symbols are."),
        *(
            click.option(f"--{key}", metavar=_METAVARS[key], help=f"{about}.")
            for key, about in WORLD_CHANGES.items()
        ),
        *map(_setting_option, SETTINGS),
        click.option(
            f"--{ORDER}",
            metavar="NAME,…",
            help="The actions or states of an --init table that has no labels.",
        ),
    )


def look_options(command: Command) -> Command:
    @wraps(command)
    def gathered(color: str, ascii: bool, theme: str, **options: Any) -> None:
        command(look=Look(color, ascii, theme), **options)

    return _with(
        gathered,
        click.option(
            "--color",
            type=click.Choice(["auto", "truecolor", "256", "16", "none"]),
            default="auto",
            help="How many colours to use.",
        ),
        click.option(
            "--theme",
            type=click.Choice(["auto", "dark", "light"]),
            default="auto",
            help="Light suits a projector.",
        ),
        click.option("--ascii", is_flag=True, help="Write nothing but ASCII."),
    )


class Shot(NamedTuple):
    """What a clip, a page or a cast is to show. Each is None if it was not given."""

    size: str | None = None
    speed: str | None = None
    scale: int | None = None
    title: str | None = None
    first: int | None = None
    last: int | None = None
    every: int | None = None
    panel: str | None = None
    view: str | None = None

    def check_has_a_file(self, out: Path | None) -> None:
        for field, value in self._asdict().items():
            if out is None and value is not None:
                option = {"first": "from", "last": "to"}.get(field, field)
                raise InputError(
                    f"--{option} is for a file; name a .gif, .html or .cast with --out"
                )


def shot_options(command: Command) -> Command:
    """The command may have options for the other fields of a `Shot`."""

    @wraps(command)
    def gathered(**options: Any) -> None:
        command(shot=Shot._make(options.pop(field, None) for field in Shot._fields), **options)

    return _with(
        gathered,
        click.option(
            "--out", type=FILE, metavar="FILE", help="Make a .gif, .html or .cast, with no screen."
        ),
        click.option("--size", metavar="COLUMNSxROWS", help="Of its screen. Default: 100x30."),
        click.option(
            "--speed",
            type=click.Choice(["1", "2", "5", "10", "20", "50"]),
            help="Frames a second. Default: 5.",
        ),
        click.option(
            "--scale",
            type=click.IntRange(1, 3),
            metavar="N",
            help="Of a GIF: 2 doubles its pixels.",
        ),
        click.option("--title", metavar="TEXT", help="Of a page. Default: the file's name."),
    )


force_option = click.option("--force", is_flag=True, help="Allow output files to be overwritten.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
out_option = click.option(
    "--out", type=FILE, metavar="FILE", help="Also write a .csv, .png, .svg or .pdf file."
)
save_option = click.option(
    "--save", type=FILE, metavar="FILE", help="Save the table as .npy, .csv, .json or .md."
)
record_option = click.option(
    "--record", type=FILE, metavar="F.cast", help="Record the screen as asciicast v2."
)
journal_option = click.option(
    "--journal", type=FILE, metavar="FILE", help="Keep the journal here, not in the state folder."
)


class ReportingGroup(click.Group):
    """Bad input exits 2 with one message, and Ctrl+C exits 130."""

    def main(self, *args: Any, **options: Any) -> Any:
        try:
            return super().main(*args, **options)
        except OSError as error:
            # Files report their own errors, so this is the standard output's.
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            tell(f"Error: cannot write the output: {error.strerror}")
            # Python would try again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(2)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except InputError as error:
            tell(f"Error: {error}")
            ctx.exit(2)
        except KeyboardInterrupt:
            tell("Interrupted.")
            ctx.exit(130)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in self.commands and not ctx.resilient_parsing:
            ctx.fail(
                f"unknown command '{printable(args[0])}'; choose from {', '.join(self.commands)}"
            )
        return super().resolve_command(ctx, args)
