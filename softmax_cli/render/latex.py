"""A document as LaTeX that needs only amsmath and booktabs."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from softmax_cli.document import Bar, Block, Cell, Document, Lines, Matrix, Share, Table, Words
from softmax_cli.maths.figures import Figure
from softmax_cli.maths.printing import tex_number
from softmax_cli.maths.variable import Symbol
from softmax_cli.render import tex_maths
from softmax_cli.render.layout import in_runs, is_flush_right
from softmax_cli.text import printable

_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath}
\usepackage{booktabs}
\addtolength{\textheight}{3.5cm} \addtolength{\topmargin}{-2cm}
\begin{document}
"""
_SETTINGS = r"""\allowdisplaybreaks \raggedright \addtolength{\jot}{1pt}
\abovedisplayskip=4pt \belowdisplayskip=4pt \belowdisplayshortskip=4pt"""
_ESCAPES = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "×": r"$\times$",
    "∂": r"$\partial$",
    "·": r"$\cdot$",
    "≈": r"$\approx$",
    "Σ": r"$\Sigma$",
    "δ": r"$\delta$",
    "√": r"$\surd$",
    "✓": r"$\surd$",
    "✗": r"$\times$",
}
# What pdflatex can set with no font package: these, and a Latin letter with one of these accents.
_LETTERS = "ßæÆøØœŒłŁ–—‘’“”…"
_ACCENTED = re.compile("[A-Za-z][\u0300-\u0303\u0308\u030a\u030c\u0327]")
_LAST_LATIN = "\u017f"

_BAR_CENTIMETRES = 3
# A formula of more characters than this may be wider than the page.
_LONGEST_DISPLAY = 90
_LINE = 66
_WORDS_WIDTH = 22
_ROWS_A_PAGE = 20


def latex(document: Document, *, standalone: bool = False) -> str:
    parts = []
    for section in document:
        if section.title:
            command = r"\section*" if section.is_major else r"\subsection*"
            parts.append(f"{command}{{{escape(section.title)}}}")
        for block in section.blocks:
            parts += _block(block)
    # No blank line before a display, where it would add an empty line to the page.
    body = re.sub(r"\n(\n\\\[|\n\\begin\{align)", r"\1", "\n\n".join(parts))
    body = f"\\begingroup\n{_SETTINGS}\n\n{body}\n\n\\endgroup\n"
    return f"{_PREAMBLE}{body}\\end{{document}}\n" if standalone else body


def escape(text: str) -> str:
    letters = "".join(map(_letter, unicodedata.normalize("NFC", printable(text))))
    return re.sub(r"([-'])(?=\1)", r"\1{}", letters)


def _letter(letter: str) -> str:
    if letter.isascii() or letter in _ESCAPES or letter in _LETTERS:
        return _ESCAPES.get(letter, letter)
    if letter <= _LAST_LATIN and _ACCENTED.fullmatch(unicodedata.normalize("NFD", letter)):
        return letter
    # pdflatex would stop at it, so it shows the code point. XeLaTeX and LuaLaTeX get the letter.
    return rf"\ifdefined\Umathchar {letter}\else\allowbreak{{[U+{ord(letter):04X}]}}\fi{{}}"


def _block(block: Block) -> Iterator[str]:
    match block:
        case Words():
            yield _cell(block)
        case Symbol():
            yield _display(block)
        case Lines(_, formula):
            if formula:
                # Two displays in a row would have an empty line between them.
                yield rf"{_display(formula)} \nopagebreak \vspace{{-.6\baselineskip}}"
            rows = " \\\\\n".join(tex_maths.aligned_rows(block))
            yield f"\\begin{{align*}}\n{rows}\n\\end{{align*}}"
        case Matrix(name, caption):
            if caption:
                yield f"${name.tex}$: {escape(caption)}"
            yield from (f"\\[\n{display}\n\\]" for display in tex_maths.matrices(block))
        case Table():
            yield from _tables(block)


def _display(formula: Symbol) -> str:
    """TeX breaks a formula only where it stands in a line of text."""
    if len(formula.plain) <= _LONGEST_DISPLAY:
        return rf"\[ {formula.tex} \]"
    return rf"\begin{{center}} $\displaystyle {formula.tex}$ \end{{center}}"


def _tables(table: Table) -> Iterator[str]:
    """A tabular cannot break, so a wide or long table becomes several."""
    columns = [[table.headings[n], *cells] for n, cells in enumerate(zip(*table.rows, strict=True))]
    widths = [max(map(_width, column)) for column in columns]
    room = _LINE - min(widths[0], _WORDS_WIDTH)
    for run in in_runs(range(1, len(columns)), widths.__getitem__, room, gap=2):
        # Words that are wider than the room, such as a long list of values, wrap.
        words = "l" if widths[run[0]] <= room else rf"p{{{(room - 2) / 2}em}}"
        kinds = "".join("r" if is_flush_right(columns[n]) else words for n in run)
        spare = max(_WORDS_WIDTH, _LINE - sum(widths[n] + 2 for n in run) - _WORDS_WIDTH // 2)
        names = "l" if widths[0] <= spare else rf"p{{{spare / 2}em}}"
        heading, *rows = (
            _row(cells) for cells in zip(*(columns[n] for n in (0, *run)), strict=True)
        )
        for start in range(0, len(rows), _ROWS_A_PAGE):
            yield "\n".join(
                [
                    rf"\begin{{center}}\begin{{tabular}}{{{names}{kinds}}}",
                    rf"\toprule {heading} \midrule",
                    *rows[start : start + _ROWS_A_PAGE],
                    r"\bottomrule",
                    r"\end{tabular}\end{center}",
                ]
            )


def _row(cells: Sequence[Cell]) -> str:
    return " & ".join(map(_cell, cells)) + r" \\"


def _width(cell: Cell) -> int:
    if isinstance(cell, Bar):
        return 6 * _BAR_CENTIMETRES
    if isinstance(cell, Share):
        return len(cell.figure.text) + (3 if cell.look == "shade" else 7)
    return len(cell if isinstance(cell, str) else cell.text) + 1


def _cell(cell: Cell) -> str:
    match cell:
        case Figure():
            return f"${tex_number(cell)}$"
        case Share(figure, look):
            # With no package for colour, a shade is a square of that share of the area.
            side = f"{1.6 * float(figure.value) ** 0.5:.2f}ex"
            size = (side, side) if look == "shade" else (f"{float(figure.value):.2f}cm", "1.2ex")
            return rf"${tex_number(figure)}$ \rule{{{size[0]}}}{{{size[1]}}}"
        case Bar(share):
            return rf"\rule{{{abs(share) * _BAR_CENTIMETRES:.2f}cm}}{{1.2ex}}"
        case Words(text):
            return rf"\textbf{{{escape(text)}}}" if cell.stands_out else escape(text)
    return escape(cell)
