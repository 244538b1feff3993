"""A document as one web page, with no script and nothing to fetch."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from html import escape as escape_markup
from pathlib import Path

from latex2mathml.converter import convert

from softmax_cli.document import (
    Bar,
    Block,
    Cell,
    Document,
    Lines,
    Matrix,
    Section,
    Share,
    Table,
    Words,
)
from softmax_cli.maths.figures import Figure
from softmax_cli.maths.variable import Symbol
from softmax_cli.render.layout import is_flush_right
from softmax_cli.render.tex_maths import RELATIONS, chain_of, column_runs
from softmax_cli.text import printable

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<main>
{body}
</main>
</body>
</html>
"""
_UNTITLED = "Softmax, step by step"
# Paper cannot scroll. It has room for about this many characters of a matrix, or so many columns.
_PRINTED_WIDTH, _PRINTED_COLUMNS = 84, 12
# A longer word may be broken, so that the figures beside it stay in sight.
_LONGEST_WORD = 20
# No more lines than this are kept together on one sheet.
_FEW_LINES = 8
# The fullest shade, in percent, under which a figure is still easy to read.
_FULLEST_SHADE = 45
# The library would space these as operators, or set them a letter at a time, or small.
_SET_BETTER = {
    r"\mathrm": r"\text",
    r"\max": r"\text{max}",
    r"\partial ": r"\text{∂}",
    r"\frac": r"\dfrac",
    r"\textstyle": "",
}
_STARTS_WITH_A_SIGN = re.compile(r"(?:[=+/-]|\\approx|\\times) ")


def html(document: Document) -> str:
    title = next((each.title for each in document if each.is_title), "")
    heading = [] if title else [Section(_UNTITLED, [], is_title=True)]
    body = "\n".join(part for section in (*heading, *document) for part in _section(section))
    return _PAGE.format(title=escape(title or _UNTITLED), style=_style(), body=body)


def escape(text: str) -> str:
    return escape_markup(printable(text))


@cache
def _style() -> str:
    return Path(__file__).with_name("page.css").read_text("utf-8")


def _section(section: Section) -> Iterator[str]:
    if section.title:
        tag = "h1" if section.is_title or section.is_major else "h2"
        yield f"<{tag}>{escape(section.title)}</{tag}>"
    if section.picture:
        from softmax_cli.render.svg import svg_element

        yield f'<figure class="scrolls" tabindex="0">{svg_element(section.picture)}</figure>'
    for block in section.blocks:
        yield from _block(block)


def _block(block: Block) -> Iterator[str]:
    match block:
        case Words(text, "heading"):
            yield f"<h3>{escape(text)}</h3>"
        case Words(text, tone):
            leads = " leads" if text.endswith(":") else ""
            yield f'<p class="{tone}{leads}">{escape(text)}</p>'
        case Symbol():
            yield f'<div class="formula scrolls">{mathml(*block.pieces)}</div>'
        case Lines(_, formula, lines):
            yield from _block(formula) if formula else ()
            yield f'<div class="{"short " if len(lines) <= _FEW_LINES else ""}lines scrolls">'
            for line in lines:
                chain = (
                    mathml(f"{RELATIONS[sign]} {first}", *others)
                    for sign, (first, *others) in chain_of(line)
                )
                # It breaks before a relation where that is enough.
                parts = "".join(f'<span class="part">{part}</span>' for part in chain)
                yield f"<div>{mathml(line.name.tex)}</div><div>{parts}</div>"
            yield "</div>"
        case Matrix():
            yield from _matrix(block)
        case Table():
            yield _table(block)


def _matrix(matrix: Matrix) -> Iterator[str]:
    if not matrix.rows:
        yield f"<p>{mathml(matrix.name.tex)}: {escape(matrix.caption)}</p>"
    for number, (name, rows) in enumerate(column_runs(matrix, _PRINTED_WIDTH)):
        caption = "" if number else matrix.caption
        yield (
            f'<div class="matrix"><div class="caption">{escape(caption)}</div>'
            f'<div class="equation"><span>{mathml(name + " {}")}</span>'
            f'<div class="scrolls"><table>{"".join(map(_row, rows))}</table></div></div></div>'
        )


def _table(table: Table) -> str:
    columns = zip(*table.rows, strict=True)
    sides = [' class="number"' if is_flush_right(cells) else "" for cells in columns]
    headings = (
        f"<th{side}>{escape(text)}</th>" for text, side in zip(table.headings, sides, strict=True)
    )
    rows = "\n".join(map(_row, table.rows))
    wide = " wide" if len(sides) > _PRINTED_COLUMNS else ""
    return (
        f'<div class="scrolls{wide}"><table>\n<thead><tr>{"".join(headings)}</tr></thead>\n'
        f"<tbody>\n{rows}\n</tbody></table></div>"
    )


def _row(cells: Sequence[Cell]) -> str:
    return f"<tr>{''.join(map(_cell, cells))}</tr>"


def _cell(cell: Cell) -> str:
    match cell:
        case Figure():
            return f'<td class="number">{_figure(cell)}</td>'
        case Share(figure, "shade"):
            share = f"--share: {_FULLEST_SHADE * float(figure.value):.0f}%"
            return f'<td class="number shade" style="{share}">{_figure(figure)}</td>'
        case Share(figure):
            bar = f'<span class="track">{_bar(float(figure.value))}</span>'
            return f'<td class="number">{_figure(figure)}{bar}</td>'
        case Bar(share):
            side = " number" if share < 0 else ""
            return f'<td class="bars{side}">{_bar(abs(share))}</td>'
        case Words(text, tone):
            return f'<td class="{tone}">{escape(text)}</td>'
    style = ' class="long"' if any(len(word) > _LONGEST_WORD for word in cell.split()) else ""
    return f"<td{style}>{escape(cell)}</td>"


def _figure(figure: Figure) -> str:
    return mathml(figure.tex) if figure.tex else escape(figure.typeset)


def _bar(share: float) -> str:
    return f'<span class="bar" style="width: {100 * min(share, 1):.1f}%"></span>'


def mathml(*pieces: str) -> str:
    """An element for each piece of TeX, since one element cannot wrap. None has a user's text."""
    return "<wbr>".join(map(_element, pieces))


@lru_cache(maxsize=4096)
def _element(tex: str) -> str:
    # With nothing before it, a sign would get no space. With something, a minus would get too much.
    tex = re.sub(r"-(?=\S)", r"\\text{−}", "{} " + tex if _STARTS_WITH_A_SIGN.match(tex) else tex)
    for written, better in _SET_BETTER.items():
        tex = tex.replace(written, better)
    element = "<math>" + convert(tex).partition(">")[2]
    # An empty row gives the sign after it no space, and ∞ is a number and no operator.
    element = re.sub(r"<mrow ?/>|<mrow></mrow>", "<mi></mi>", element)
    return element.replace("<mo>&#x0221E;</mo>", "<mn>&#x0221E;</mn>")
