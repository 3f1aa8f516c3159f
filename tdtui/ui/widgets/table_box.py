"""A picker whose choices are the rows of a table."""

from rich.text import Text
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import DataTable, Static

from tdtui.render.drawing.canvas import Canvas
from tdtui.render.drawing.glyphs import spelled
from tdtui.ui.dialogs import Table
from tdtui.ui.themes import content_of
from tdtui.ui.widgets.pickers import MOST_ROWS, FilterBox

_AROUND = 10
"""Rows for the border, the text field, the headings and the details."""


class TableBox(FilterBox[Table]):
    KEYS = "↑↓ choose, enter opens, esc cancels"

    def __init__(self) -> None:
        super().__init__()
        self._table: DataTable[Text] = DataTable(cursor_type="row")
        self._table.can_focus = False
        self._details = Static(classes="details")
        self._widths: list[int] = []

    def body(self) -> ComposeResult:
        yield self._table
        yield self._details

    @property
    def at(self) -> int:
        return self._table.cursor_row

    def go_to(self, index: int) -> None:
        self._table.move_cursor(row=index)
        lines = self.dialog.details(self.palette, self.found[index].value)
        details = Content("\n").join(content_of(line, self.palette) for line in lines)
        self._details.update(details, layout=False)

    def _cell(self, text: str) -> Text:
        return Text(spelled(text, self.palette.ascii), no_wrap=True, overflow="ellipsis")

    def fit(self) -> None:
        size, at = self.app.size, self.at
        self.rows = max(min(len(self.dialog.choices), size.height - _AROUND, MOST_ROWS), 1)
        self._table.styles.height = self.rows + 1
        if self._widths != self._fitting_widths():
            self.list_found()
            if self.found:
                self.go_to(at)
        self.widen(sum(self._widths) + 2 * len(self._widths) + 5)

    def _fitting_widths(self) -> list[int]:
        return self.dialog.widths(Canvas(self.app.size.width - 5, 0, self.palette))

    def list_found(self) -> None:
        table, self._widths = self._table, self._fitting_widths()
        table.clear(columns=True)
        for heading, width in zip(self.dialog.headings, self._widths, strict=True):
            table.add_column(self._cell(heading), width=width)
        table.add_rows([*map(self._cell, self.dialog.rows[c.value])] for c in self.found)
        self._details.update("", layout=False)

    def on_data_table_row_highlighted(self) -> None:
        """A click moves the cursor, and another opens the row."""
        if self.at < len(self.found):
            self.go_to(self.at)

    def on_data_table_row_selected(self, event: DataTable.RowSelected) -> None:
        self.answer(self.found[event.cursor_row].value)
