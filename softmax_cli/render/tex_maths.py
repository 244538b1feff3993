"""Lines and matrices as TeX that LaTeX, MathJax and KaTeX all take, broken to fit a page."""

import re
from collections.abc import Sequence

from softmax_cli.document import Lines, Matrix
from softmax_cli.maths.figures import Figure
from softmax_cli.maths.lines import Line, figures_in
from softmax_cli.maths.printing import Printer, tex_number
from softmax_cli.render.layout import in_runs

# In characters, for the 345 points of an article's line.
_LINE, _USUAL_NAME = 58, 8
RELATIONS = {"=": "=", "≈": r"\approx"}


def width_of_tex(tex: str) -> int:
    """About how many characters wide it is set. A fraction is as wide as its longer part."""
    tex = re.sub(
        r"\\(?:frac|underset)\{((?:[^{}]|\{[^{}]*\})*)\}\{((?:[^{}]|\{[^{}]*\})*)\}",
        lambda m: max(m[1], m[2], key=len),
        tex,
    )
    return len(
        re.sub(
            r"\\text|\\bigg[lr] ?|[\\{}^_]",
            "",
            re.sub(r"\\(times|cdot|infty|sqrt|partial )", "x", tex),
        )
    )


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


def matrices(matrix: Matrix) -> list[str]:
    """One display for the matrix, or one for each run of columns that fits the page."""
    columns = list(zip(*matrix.rows, strict=True))

    def width(index: int) -> int:
        return max(width_of_tex(tex_number(figure)) for figure in columns[index])

    runs = in_runs(range(len(columns)), width, _LINE - 4, gap=2)
    if len(runs) > 1:
        # Leave room to say which columns these are.
        runs = in_runs(range(len(columns)), width, _LINE - 20, gap=2)
    displays = []
    for run in runs:
        figures = [[row[index] for index in run] for row in matrix.rows]
        body = " \\\\\n".join(map(_matrix_row, figures))
        relation = "≈" if any(figure.rounded for row in figures for figure in row) else "="
        name = matrix.name.tex
        if len(runs) > 1:
            name += rf" \text{{ ({matrix.columns_named(run[0], run[-1])})}}"
        if len(columns) == len(figures) == 1:
            return [f"{name} {RELATIONS[relation]} {tex_number(figures[0][0])}"]
        displays.append(
            f"{name} {RELATIONS[relation]} \\left[ \\begin{{array}}{{{'r' * len(run)}}}\n"
            f"{body}\n\\end{{array}} \\right]"
        )
    return displays


def _matrix_row(figures: Sequence[Figure]) -> str:
    """A strut keeps the fractions of one row clear of the next."""
    row = "{" + "} & {".join(map(tex_number, figures)) + "}"
    return rf"{row} \vphantom{{\Big|}}" if r"\frac" in row else row
