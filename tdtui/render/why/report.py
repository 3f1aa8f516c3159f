"""What `tdtui why` prints around its table."""

from collections.abc import Iterator

from tdtui.exact.reference import Reference
from tdtui.learning.settings import Settings
from tdtui.render.drawing.canvas import Canvas, text_block
from tdtui.render.drawing.palette import Palette
from tdtui.render.drawing.tables import table_lines
from tdtui.render.why.chart import draw_entry_curves
from tdtui.render.why.words import LINK_HEADINGS, ending_text, entry_curves, link_cells
from tdtui.timeline.questions.bootstraps import Chain
from tdtui.timeline.questions.history import History

_CHART_ROWS = 11


def why_report(
    width: int, palette: Palette, truth: Reference, settings: Settings, history: History,
    action: int | None, chain: Chain,
) -> Iterator[Canvas]:  # fmt: skip
    world = truth.valuation.world
    canvas = Canvas(width, _CHART_ROWS + 1, palette)
    curves = entry_curves(history, world, settings, truth, history.best_entry(action))
    draw_entry_curves(canvas, canvas.area.below(1), curves, history.scanned)
    yield canvas
    if chain.links:
        rows = [link_cells(palette, world, settings, link) for link in chain.links]
        ending = ending_text(world, settings, chain) or "It goes further back; raise --follow."
        title = [("The chain of bootstraps behind the last update", palette.text.strong)]
        table = table_lines(canvas, LINK_HEADINGS, rows, right=(0, 2))
        yield text_block(width, palette, [[], title, *table, [(ending, palette.text)]])
