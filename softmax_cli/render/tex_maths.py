"""Lines and matrices as TeX that LaTeX, MathJax and KaTeX all take, broken to fit a page."""

import re
from collections.abc import Iterator, Sequence

from softmax_cli.document import Lines, Matrix
from softmax_cli.maths.figures import Figure
from softmax_cli.maths.lines import Line, figures_in
from softmax_cli.maths.printing import Printer, tex_number
from softmax_cli.render.layout import in_runs

# In characters, for the 345 points of an article's line.
_LINE, _USUAL_NAME = 58, 8
RELATIONS = {"=": "=", "≈": r"\approx"}
_STACKED = re.compile(r"\\(?:frac|underset)\{((?:[^{}]|\{[^{}]*\})*)\}\{((?:[^{}]|\{[^{}]*\})*)\}")


def width_of_tex(tex: str) -> int:
    """About how many characters wide it is set. A fraction is as wide as its longer part."""
    tex = _STACKED.sub(lambda parts: max(parts[1], parts[2], key=len), tex)
    tex = re.sub(r"\\(times|cdot|infty|sqrt|partial )", "x", tex)
    return len(re.sub(r"\\text|\\bigg[lr] ?|[\\{}^_]", "", tex))


def aligned_rows(block: Lines) -> list[str]:
    """The rows of an `aligned` or `align*` environment."""
    longest_name = max(width_of_tex(line.name.tex) for line in block.lines)
    room = _LINE - max(longest_name - _USUAL_NAME, 0)
    return [row for line in block.lines for row in _rows(line, room)]


def chain_of(line: Line) -> list[tuple[str, list[str]]]:
    """Each part as the pieces that it may break between, after the relation that leads to it."""
    is_rounded = any(figure.rounded for figure in figures_in(line.parts[0]))
    relations = ["≈" if is_rounded else "=", *line.relations]
    return list(zip(relations, map(Printer(is_tex=True).pieces, line.parts), strict=True))


def _rows(line: Line, room: int) -> list[str]:
    rows: list[str] = []
    used = 0
    for relation, pieces in chain_of(line):
        texts = [" ".join(run) for run in in_runs(pieces, width_of_tex, room)]
        widths = [width_of_tex(text) + 3 for text in texts]
        if rows and len(texts) == 1 and used + widths[0] <= room + 3:
            rows[-1] += f" {RELATIONS[relation]} {texts[0]}"
            used += widths[0]
            continue
        rows.append(f"{'' if rows else line.name.tex + ' '}&{RELATIONS[relation]} {texts[0]}")
        rows += [rf"&\quad {{}} {text}" for text in texts[1:]]
        used = widths[-1]
    return rows


def column_runs(matrix: Matrix, room: int) -> Iterator[tuple[str, list[list[Figure]]]]:
    """Each run of columns that fits the room: what stands before it, as in "W =", and its rows."""
    columns = zip(*matrix.rows, strict=True)
    widths = [max(width_of_tex(tex_number(figure)) for figure in column) for column in columns]
    runs = in_runs(range(len(widths)), widths.__getitem__, room, gap=2)
    for run in runs:
        rows = [[row[index] for index in run] for row in matrix.rows]
        which = rf" \text{{ ({matrix.columns_named(run[0], run[-1])})}}" if runs[1:] else ""
        sign = RELATIONS["≈" if any(figure.rounded for row in rows for figure in row) else "="]
        yield f"{matrix.name.tex}{which} {sign}", rows


def matrices(matrix: Matrix) -> Iterator[str]:
    """One display for the matrix, or one for each run of columns that fits the page."""
    runs = list(column_runs(matrix, _LINE - 4))
    # Several leave room to say which columns they are.
    for name, rows in column_runs(matrix, _LINE - 20) if runs[1:] else runs:
        if len(matrix.rows) == len(matrix.rows[0]) == 1:
            yield f"{name} {tex_number(rows[0][0])}"
        else:
            body, kinds = " \\\\\n".join(map(_matrix_row, rows)), "r" * len(rows[0])
            yield f"{name} \\left[ \\begin{{array}}{{{kinds}}}\n{body}\n\\end{{array}} \\right]"


def _matrix_row(figures: Sequence[Figure]) -> str:
    """A strut keeps the fractions of one row clear of the next."""
    row = "{" + "} & {".join(map(tex_number, figures)) + "}"
    return rf"{row} \vphantom{{\Big|}}" if r"\frac" in row else row
