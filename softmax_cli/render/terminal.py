"""A document on a terminal. All text reaches rich as `Text`, never as markup."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TextIO, TypeAlias

import rich.box
import rich.table
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.text import Text

from softmax_cli.document import Bar, Block, Cell, Document, Lines, Matrix, Share, Table, Words
from softmax_cli.maths.figures import Figure
from softmax_cli.maths.lines import Line
from softmax_cli.maths.printing import Printer
from softmax_cli.maths.variable import Symbol
from softmax_cli.render.layout import bar, drawing_of, in_runs, on_the_point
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
# The parts of a line, each as the pieces that it may break between.
Chain: TypeAlias = list[list[str]]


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
    console.print(Group(*_paragraphs(document, width)), crop=False)


def _paragraphs(document: Document, width: int) -> Iterator[RenderableType]:
    for position, section in enumerate(document):
        if position:
            yield Text()
        if section.title:
            yield _prose(section.title, _STYLES["heading"])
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
    if isinstance(block, Symbol) and isinstance(before, Lines | Symbol):
        return False
    if isinstance(before, Words):
        return before.tone != "aside" or isinstance(block, Matrix)
    return not (isinstance(before, Matrix) and not before.rows)


def _block(block: Block, width: int) -> Sequence[RenderableType]:
    match block:
        case Words(text, tone):
            return [_prose(text, _STYLES[tone])]
        case Symbol():
            return [_prose(block.plain)]
        case Lines():
            return [_lines(block, width)]
        case Matrix():
            return _matrix(block, width)
        case Table():
            return _table(block, width)


def _prose(text: str, style: str = "") -> Text:
    return Text(printable(text), style, overflow="fold")


def _grid(*, has_headings: bool) -> rich.table.Table:
    return rich.table.Table(
        box=rich.box.SIMPLE_HEAD,
        show_header=has_headings,
        show_edge=False,
        pad_edge=False,
        header_style="",
        border_style="dim",
    )


def _lines(block: Lines, width: int) -> rich.table.Table:
    names = [printable(line.name.plain) for line in block.lines]
    name_width = min(max(map(cell_len, [block.heading, *names])), max(width // 4, 5))
    grid = _grid(has_headings=bool(block.formula))
    grid.add_column(_prose(block.heading), width=name_width)
    grid.add_column(_prose(block.formula.plain if block.formula else ""))
    rows = set_out(block.lines, width - name_width - _GAP)
    for name, row, line in zip(names, rows, block.lines, strict=True):
        working = Text("\n".join(row), overflow="fold")
        working.stylize("bold", len(working) - len(Printer().pieces(line.parts[-1])[-1]))
        grid.add_row(_prose(name), working)
    return grid


def _matrix(matrix: Matrix, width: int) -> list[Text]:
    name = matrix.name.plain
    title = _prose(f"{name}: {matrix.caption}" if matrix.caption else name)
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
            parts.append(Text(f"  {matrix.columns_named(run[0][0], run[-1][0])}", "dim"))
        parts += [
            Text("  " + "  ".join(row), overflow="ignore", no_wrap=True)
            for row in zip(*(cells for _, cells in run), strict=True)
        ]
    return parts


def _table(table: Table, width: int) -> list[RenderableType]:
    """Words wrap and bars shrink. If that is not enough, the columns go into several tables."""
    columns, narrow = list(zip(*table.rows, strict=True)), max(10, width // 6)
    has_figures = [any(isinstance(cell, Figure | Share) for cell in cells) for cells in columns]
    natural = [
        max(text.cell_len for text in [_prose(heading), *_column(cells, narrow)])
        for heading, cells in zip(table.headings, columns, strict=True)
    ]
    least = [size if has_figures[n] else min(size, narrow) for n, size in enumerate(natural)]
    parts: list[RenderableType] = []
    for run in in_runs(range(1, len(columns)), least.__getitem__, width - least[0] - _GAP, _GAP):
        grid, shown = _grid(has_headings=True), (0, *run)
        bars = [n for n in shown if isinstance(columns[n][0], Bar)]
        spare = width - _GAP * len(run) - sum(natural[n] for n in shown if n not in bars)
        bar_width = min(max(spare // max(len(bars), 1), narrow), _BAR_WIDTH)
        for n in shown:
            grid.add_column(_prose(table.headings[n]), no_wrap=has_figures[n] or n in bars)
        for row in zip(*(_column(columns[n], bar_width) for n in shown), strict=True):
            grid.add_row(*row)
        parts += [Text(), grid]
    return parts[1:]


def _column(cells: Sequence[Cell], bar_width: int) -> list[Text]:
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
                return Text(bar(share, bar_width), _ACCENT)
            case Words(text, tone):
                return _prose(text, _STYLES[tone])
        return _prose(cell)

    return [drawn(cell) for cell in cells]


def set_out(lines: Sequence[Line], room: int) -> list[list[str]]:
    """The rows of text for each line, in the tidiest arrangement that fits."""
    chains = [_chain(line) for line in lines]
    aligned = _aligned(chains)
    for choice in (aligned, chains):
        if all(len(_joined(chain)) <= room for chain in choice):
            return [[_joined(chain)] for chain in choice]
    if all(len(chain) > 2 for chain in chains):
        for choice in (aligned, chains):
            rows = [[_joined(chain[:1]).rstrip(), _joined(chain[1:])] for chain in choice]
            if all(len(row) <= room for pair in rows for row in pair):
                return rows
    return [_broken(chain, room) for chain in chains]


def _chain(line: Line) -> Chain:
    chain = [Printer().pieces(part) for part in line.parts]
    for part, relation in zip(chain[1:], line.relations, strict=True):
        part[0] = f"{relation} {part[0]}"
    return chain


def _joined(chain: Chain) -> str:
    return " ".join(piece for part in chain for piece in part)


def _aligned(chains: list[Chain]) -> list[Chain]:
    """Pad each run of lines that share a shape, so that their operators stand in columns."""
    aligned: list[Chain] = []
    for _, alike in groupby(([*map(_terms, chain)] for chain in chains), _shape):
        run = list(alike)
        for parts in list(zip(*run, strict=True))[:-1]:
            for n, column in enumerate(list(zip(*parts, strict=True))):
                for part in parts:
                    part[n] = part[n].ljust(max(map(len, column)))
        aligned += run
    return aligned


def _terms(pieces: list[str]) -> list[str]:
    """What is in brackets stays together."""
    terms: list[str] = []
    for piece in pieces:
        is_open = terms and terms[-1].count("(") > terms[-1].count(")")
        terms.append(f"{terms.pop()} {piece}" if is_open else piece)
    return terms


def _shape(chain: Chain) -> list[list[list[str]]]:
    return [[re.findall("[×/^]|max", term) for term in part] for part in chain]


def _broken(chain: Chain, room: int) -> list[str]:
    """Break before a relation where that is enough, else between terms, else between words."""
    rows: list[str] = []
    for part in chain:
        whole = " ".join(part)
        if rows and len(rows[-1]) + 1 + len(whole) <= room:
            rows[-1] += " " + whole
            continue
        atoms = [
            atom for piece in part for atom in (piece.split() if len(piece) > room else [piece])
        ]
        rows += [" ".join(run) for run in in_runs(atoms, len, room)]
    return rows
