"""A document on a terminal.

rich crops what does not fit, so every line is fitted here, and rich is told to leave it be.
All text reaches it as `Text`, never as markup.
"""

import io
import sys
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TextIO

from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.segment import Segments
from rich.text import Text

from softmax_cli.document import (
    Bar,
    Block,
    Cell,
    Document,
    Lines,
    Matrix,
    Share,
    Table,
    Words,
)
from softmax_cli.maths.figures import Figure
from softmax_cli.maths.printing import Printer
from softmax_cli.maths.variable import Symbol
from softmax_cli.render.layout import bar, columns_named, drawing_of, in_runs, on_the_point
from softmax_cli.render.set_out import set_out
from softmax_cli.text import printable

# The terminal's own colours, which suit a light or a dark background.
_ACCENT = "cyan"
_STYLES = {
    "heading": f"bold {_ACCENT}",
    "plain": "",
    "aside": "dim",
    "strong": "bold",
    "good": "green",
    "bad": "bold red",
}
_GAP = 3
_BAR_WIDTH = 30
_NARROWEST, _USUAL_WIDTH = 20, 80


def show(document: Document, stream: TextIO) -> None:
    console = Console(file=stream, highlight=False, force_jupyter=False)
    if console.legacy_windows and stream.isatty():
        # The classic console takes no escape codes, so rich must do the writing itself.
        _draw(document, console)
    else:
        stream.write(_drawn(document, console))


def plain_text(document: Document) -> str:
    """With no colour, for a file or for Python."""
    console = Console(file=io.StringIO(), highlight=False, force_jupyter=False, color_system=None)
    return _drawn(document, console)


def _drawn(document: Document, console: Console) -> str:
    with console.capture() as capture:
        _draw(document, console)
    return "".join(line.rstrip(" ") + "\n" for line in capture.get().split("\n")[:-1])


def _draw(document: Document, console: Console) -> None:
    # Some CI machines and editors report a width of 0.
    console.width = width = max(console.width, _NARROWEST) if console.width > 0 else _USUAL_WIDTH
    text = Text("\n").join(_paragraphs(document, width))
    # As segments, which rich writes as they are.
    console.print(Segments(text.render(console, end="\n" if document else "")), crop=False)


def _paragraphs(document: Document, width: int) -> Iterator[Text]:
    for position, section in enumerate(document):
        if position:
            yield Text()
        if section.title:
            yield _prose(section.title, width, _STYLES["heading"])
        if section.title and section.is_major:
            yield Text("═" * min(cell_len(section.title), width), _ACCENT)
        for before, block in zip([None, *section.blocks], section.blocks, strict=False):
            if before is not None and _stand_apart(before, block):
                yield Text()
            yield from _block(block, width)


def _stand_apart(before: Block, block: Block) -> bool:
    if isinstance(block, Lines) and not block.formula:
        return isinstance(before, Table)
    if isinstance(block, Words):
        is_a_caption = block.tone == "aside" and isinstance(before, Symbol)
        is_below_maths = isinstance(before, Matrix | Table | Symbol) and not is_a_caption
        return block.tone == "heading" or is_below_maths
    if isinstance(block, Symbol) and isinstance(before, Lines):
        return False
    if isinstance(before, Words):
        return before.tone != "aside" or isinstance(block, Matrix)
    return not (isinstance(before, Matrix) and not before.rows)


def _block(block: Block, width: int) -> Sequence[Text]:
    match block:
        case Words(text, tone):
            return [_prose(text, width, _STYLES[tone])]
        case Symbol():
            return [_prose(block.plain, width)]
        case Lines():
            return [_lines(block, width)]
        case Matrix():
            return _matrix(block, width)
        case Table():
            return _table(block, width)


def _wrapped(text: str, width: int) -> list[str]:
    """Lines of at most `width`. Only a word that is not a number is ever broken."""
    words = [
        part
        for word in printable(text).split(" ")
        for part in (
            chop_cells(word, width)
            if cell_len(word) > width and not word.lstrip("-")[:1].isdigit()
            else [word]
        )
    ]
    return [" ".join(run) for run in in_runs(words, cell_len, width)]


def _prose(text: str, width: int, style: str = "") -> Text:
    return Text("\n".join(_wrapped(text, width)), style)


def _grid(headings: Sequence[Text] | None, rows: Sequence[Sequence[Text]]) -> Text:
    """Cells that already fit, in columns. rich's tables would measure them again, slowly."""
    cells = [[_rows_of(cell) for cell in row] for row in [headings or [], *rows]]
    widths = [
        max(text.cell_len for cell in column for text in cell)
        for column in zip_longest(*cells, fillvalue=[Text()])
    ]

    def joined(row: Sequence[Text]) -> Text:
        gaps = (
            " " * (width - text.cell_len + _GAP) for text, width in zip(row, widths, strict=True)
        )
        return Text.assemble(*[part for pair in zip(row, gaps, strict=True) for part in pair][:-1])

    # A heading of several lines ends on the rule.
    top = [*map(joined, zip_longest(*(cell[::-1] for cell in cells[0]), fillvalue=Text()))][::-1]
    rule = [Text("─" * (sum(widths) + _GAP * (len(widths) - 1)), "dim")] if headings else []
    body = (joined(line) for row in cells[1:] for line in zip_longest(*row, fillvalue=Text()))
    return Text("\n").join([*top, *rule, *body])


def _rows_of(cell: Text) -> Sequence[Text]:
    return list(cell.split("\n", allow_blank=True)) if "\n" in cell.plain else [cell]


def _lines(block: Lines, width: int) -> Text:
    names = [line.name.plain for line in block.lines]
    name_width = min(
        max(cell_len(printable(name)) for name in [block.heading, *names]), max(width // 4, 5)
    )
    room = width - name_width - _GAP
    rows = set_out(block.lines, room)
    cells = []
    for name, row, line in zip(names, rows, block.lines, strict=True):
        working = Text("\n".join(row))
        working.stylize("bold", len(working) - len(Printer().pieces(line.parts[-1])[-1]))
        cells.append([_prose(name, name_width), working])
    headings = block.formula and [Text(block.heading), _prose(block.formula.plain, room)]
    return _grid(headings, cells)


def _matrix(matrix: Matrix, width: int) -> list[Text]:
    name = matrix.name.plain
    title = _prose(f"{name}: {matrix.caption}" if matrix.caption else name, width)
    title.stylize("bold", 0, len(name))
    title.stylize("dim", len(name))
    columns = [
        on_the_point([figure.text for figure in column])
        for column in zip(*matrix.rows, strict=True)
    ]
    runs = in_runs(enumerate(columns), lambda column: len(column[1][0]), width - 2, gap=2)
    parts = [title]
    for run in runs:
        if len(runs) > 1 and len(matrix.rows) > 1:
            parts.append(Text(f"  {columns_named(run[0][0], run[-1][0])}", "dim"))
        parts += [
            Text("  " + "  ".join(row)) for row in zip(*(cells for _, cells in run), strict=True)
        ]
    return parts


def _table(table: Table, width: int) -> list[Text]:
    """Words wrap and bars shrink. If that is not enough, the columns go into several tables."""
    columns = list(zip(*table.rows, strict=True))
    natural = [
        _natural_width(heading, cells)
        for heading, cells in zip(table.headings, columns, strict=True)
    ]
    least = [
        min(size, max(10, width // 6))
        if not any(isinstance(cell, Figure | Share) for cell in cells)
        else size
        for size, cells in zip(natural, columns, strict=True)
    ]
    parts: list[Text] = []
    for run in in_runs(range(1, len(columns)), least.__getitem__, width - least[0] - _GAP, _GAP):
        sizes = {index: natural[index] for index in (0, *run)}
        while sum(sizes.values()) + _GAP * len(run) > width and (
            spare := [index for index in sizes if sizes[index] > least[index]]
        ):
            widest = max(spare, key=sizes.__getitem__)
            sizes[widest] = min(sizes[widest] - 1, width)
        cells = [_column(columns[index], size) for index, size in sizes.items()]
        headings = [_prose(table.headings[index], size) for index, size in sizes.items()]
        parts += [Text(), _grid(headings, list(zip_longest(*cells)))]
    return parts[1:]


def _natural_width(heading: str, cells: Sequence[Cell]) -> int:
    widths = [text.cell_len for text in _column(cells, sys.maxsize)]
    return _BAR_WIDTH if isinstance(cells[0], Bar) else max(cell_len(printable(heading)), *widths)


def _column(cells: Sequence[Cell], width: int) -> list[Text]:
    shown = (cell.figure if isinstance(cell, Share) else cell for cell in cells)
    figures = [cell.text for cell in shown if isinstance(cell, Figure)]
    numbers = iter(on_the_point(figures) if figures else ())

    def drawn(cell: Cell) -> Text:
        match cell:
            case Figure():
                return Text(next(numbers))
            case Share():
                return Text.assemble(next(numbers), " ", (drawing_of(cell), _ACCENT))
            case Bar(share):
                return Text(bar(share, min(width, _BAR_WIDTH)), _ACCENT)
            case Words(text, tone):
                return _prose(text, width, _STYLES[tone])
        return _prose(cell, width)

    return [drawn(cell) for cell in cells]
