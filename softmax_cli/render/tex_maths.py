"""Arithmetic as TeX that LaTeX, MathJax and KaTeX all take.

It avoids commands such as `\\,`, which GitHub would read as Markdown escapes.
"""

from softmax_cli.document.blocks import Line, Lines, Matrix
from softmax_cli.document.maths import (
    Exp,
    Expression,
    Log,
    Max,
    Product,
    Quotient,
    Sum,
    Tagged,
    Tanh,
)
from softmax_cli.maths.figures import Figure
from softmax_cli.render import plain
from softmax_cli.render.layout import columns_named, in_runs

# In characters, for the 345 points of an article's line.
_LINE = 58
_RELATIONS = {"=": "=", "≈": r"\approx"}

# A stretch of TeX that a line does not break within, and its width in characters.
Piece = tuple[str, int]


def number(figure: Figure) -> str:
    mantissa, _, power = figure.text.replace("inf", r"\infty").partition("e")
    return rf"{mantissa} \cdot 10^{{{power}}}" if power else mantissa


def tex(expression: Expression) -> str:
    match expression:
        case Figure():
            return number(expression)
        case Tagged(figure, tag):
            return rf"\underset{{\text{{{tag}}}}}{{{number(figure)}}}"
        case Product(left, right):
            return rf"{_operand(left, first=True)} \times {_operand(right)}"
        case Quotient(top, bottom):
            return rf"\frac{{{tex(top)}}}{{{tex(bottom)}}}"
        case Exp(power):
            return f"e^{{{tex(power)}}}"
        case Tanh(of):
            return rf"\tanh({number(of)})"
        case Log(of, base):
            return (r"\ln" if base == "e" else rf"\log_{{{base}}}") + f"({tex(of)})"
    return " ".join(text for text, _ in _pieces(expression))


def _operand(expression: Expression, *, first: bool = False) -> str:
    inner = tex(expression)
    if isinstance(expression, Product) and inner.startswith("-") and not first:
        return rf"{_operand(expression.left)} \times {_operand(expression.right)}"
    bracketed = isinstance(expression, Sum) or (inner.startswith("-") and not first)
    return f"({inner})" if bracketed else inner


def _pieces(expression: Expression) -> list[Piece]:
    match expression:
        case Sum(terms):
            texts = [f"{sign} {_operand(term, first=not sign)}".strip() for sign, term in terms]
        case Max(of):
            texts = [f"{number(figure)}," for figure in of]
            texts[0] = r"\max(" + texts[0]
            texts[-1] = texts[-1][:-1] + ")"
        case _:
            return [(tex(expression), _width(plain.text(expression)))]
    return list(zip(texts, map(_width, plain.pieces(expression)), strict=True))


def _width(text: str) -> int:
    # 2e-9 is set as 2·10⁻⁹.
    return len(text) + 3 * text.count("e")


def equations(block: Lines) -> list[str]:
    """The rows of an `aligned` or `align*` environment."""
    return [row for line in block.lines for row in _rows(line)]


def _rows(line: Line) -> list[str]:
    first = line.parts[0]
    rounded = any(figure.rounded for figure in _figures(first))
    rows: list[str] = []
    used = 0
    for relation, part in zip(["≈" if rounded else "=", *line.relations], line.parts, strict=True):
        runs = in_runs(_pieces(part), lambda piece: piece[1], _LINE)
        texts = [" ".join(text for text, _ in run) for run in runs]
        widths = [sum(width + 1 for _, width in run) + 2 for run in runs]
        if rows and len(runs) == 1 and used + widths[0] <= _LINE + 3:
            rows[-1] += f" {_RELATIONS[relation]} {texts[0]}"
            used += widths[0]
            continue
        rows.append(f"{'' if rows else line.name.tex + ' '}&{_RELATIONS[relation]} {texts[0]}")
        rows += [rf"&\quad {{}} {text}" for text in texts[1:]]
        used = widths[-1]
    return rows


def _figures(node: object) -> list[Figure]:
    if isinstance(node, Figure):
        return [node]
    return (
        [figure for child in node for figure in _figures(child)] if isinstance(node, tuple) else []
    )


def matrices(matrix: Matrix) -> list[str]:
    """One display for the matrix, or one for each run of columns that fits the page."""
    columns = list(zip(*matrix.rows, strict=True))

    def width(index: int) -> int:
        return max(_width(figure.text) for figure in columns[index])

    runs = in_runs(range(len(columns)), width, _LINE - 4, gap=2)
    if len(runs) > 1:
        # Leave room to say which columns these are.
        runs = in_runs(range(len(columns)), width, _LINE - 20, gap=2)
    displays = []
    for run in runs:
        figures = [[row[index] for index in run] for row in matrix.rows]
        body = " \\\\\n".join("{" + "} & {".join(map(number, row)) + "}" for row in figures)
        relation = "≈" if any(figure.rounded for row in figures for figure in row) else "="
        name = matrix.name.tex
        if len(runs) > 1:
            name += rf" \text{{ ({columns_named(run[0], run[-1])})}}"
        displays.append(
            f"{name} {_RELATIONS[relation]} \\left[ \\begin{{array}}{{{'r' * len(run)}}}\n"
            f"{body}\n\\end{{array}} \\right]"
        )
    return displays
