"""A document on a terminal.

rich crops what does not fit, so every line is fitted here first and rich is given room to
spare. All text reaches it as `Text`, never as markup.
"""

from collections.abc import Sequence
from itertools import zip_longest
from typing import TextIO

from rich import box
from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from softmax_cli.document.blocks import Bar, Block, Cell, Document, Lines, Matrix, Table, Words
from softmax_cli.document.figures import Figure
from softmax_cli.render.layout import bar, columns_named, in_runs, on_the_point
from softmax_cli.render.plain import pieces
from softmax_cli.render.set_out import set_out
from softmax_cli.text import printable

# The terminal's own colours, which suit a light or a dark background.
_STYLES = {"plain": "", "aside": "dim", "strong": "bold", "good": "green", "bad": "bold red"}
_ACCENT = "cyan"
_GAP = 3
_BAR_WIDTH = 30
_ROOM_TO_SPARE = 100_000


def show(document: Document, stream: TextIO) -> None:
    console = Console(file=stream, highlight=False)
    with console.capture() as capture:
        draw(document, console)
    stream.write("".join(line.rstrip(" ") + "\n" for line in capture.get().split("\n")[:-1]))


def draw(document: Document, console: Console) -> None:
    width, console.width = console.width, _ROOM_TO_SPARE
    for position, section in enumerate(document):
        if position:
            console.print()
        if section.title:
            console.print(_prose(section.title, width, f"bold {_ACCENT}"))
        for before, block in zip([None, *section.blocks], section.blocks, strict=False):
            if before is not None and _stand_apart(before, block):
                console.print()
            for part in _block(block, width):
                console.print(part)
    console.width = width


def _stand_apart(before: Block, block: Block) -> bool:
    if isinstance(block, Lines) and not block.formula:
        return isinstance(before, Table)
    if isinstance(block, Words):
        return isinstance(before, Matrix | Table)
    if isinstance(before, Words):
        return before.tone != "aside"
    return not (isinstance(before, Matrix) and not before.rows)


def _block(block: Block, width: int) -> Sequence[Text | RichTable]:
    match block:
        case Words(text, tone):
            return [_prose(text, width, _STYLES[tone])]
        case Lines():
            return [_steps(block, width)]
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


def _grid(headings: Sequence[Text] | None, rows: Sequence[Sequence[Text]]) -> RichTable:
    table = RichTable(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        show_header=headings is not None,
        header_style="",
        border_style="dim",
    )
    for heading in headings or [Text()] * len(rows[0]):
        table.add_column(heading, no_wrap=True)
    for row in rows:
        table.add_row(*row)
    return table


def _steps(steps: Lines, width: int) -> RichTable:
    names = [line.name.plain for line in steps.lines]
    name_width = min(
        max(cell_len(printable(name)) for name in [steps.heading, *names]), max(width // 4, 5)
    )
    room = width - name_width - _GAP
    rows = set_out(steps.lines, room)
    cells = []
    for name, row, line in zip(names, rows, steps.lines, strict=True):
        working = Text("\n".join(row))
        working.stylize("bold", len(working) - len(pieces(line.parts[-1])[-1]))
        cells.append([_prose(name, name_width), working])
    headings = steps.formula and [Text(steps.heading), _prose(steps.formula.plain, room)]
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


def _table(table: Table, width: int) -> list[Text | RichTable]:
    """Words wrap and bars shrink. If that is not enough, the columns go into several tables."""
    columns = list(zip(*table.rows, strict=True))
    natural = [
        _natural_width(heading, cells)
        for heading, cells in zip(table.headings, columns, strict=True)
    ]
    least = [
        min(size, max(10, width // 6))
        if not any(isinstance(cell, Figure) for cell in cells)
        else size
        for size, cells in zip(natural, columns, strict=True)
    ]
    parts: list[Text | RichTable] = []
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
    widths = [text.cell_len for text in _column(cells, _ROOM_TO_SPARE)]
    return _BAR_WIDTH if isinstance(cells[0], Bar) else max(cell_len(printable(heading)), *widths)


def _column(cells: Sequence[Cell], width: int) -> list[Text]:
    figures = [cell.text for cell in cells if isinstance(cell, Figure)]
    numbers = iter(on_the_point(figures) if figures else ())

    def drawn(cell: Cell) -> Text:
        match cell:
            case Figure():
                return Text(next(numbers))
            case Bar(share):
                return Text(bar(share, min(width, _BAR_WIDTH)), _ACCENT)
            case Words(text, tone):
                return _prose(text, width, _STYLES[tone])
        return _prose(cell, width)

    return [drawn(cell) for cell in cells]
