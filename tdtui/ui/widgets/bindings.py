"""Textual's bindings, from the table of commands."""

from textual.binding import Binding, BindingType

from tdtui.ui.commands import commands_in


def bindings_of(*contexts: str) -> list[BindingType]:
    """Where two share a key, the first that is in force takes it."""
    return [
        Binding(
            "comma" if key == "," else key,
            f"app.command({command.name!r}, {key!r})",
            command.about,
            show=False,
        )
        for context in contexts
        for command in commands_in(context)
        for key in command.keys
    ]
