"""A document as Markdown, for GitHub and Jupyter."""

import base64
import re
from collections.abc import Iterator

from softmax_cli.document import (
    Bar,
    Block,
    Cell,
    Document,
    Lines,
    Matrix,
    Picture,
    Share,
    Table,
    Words,
)
from softmax_cli.maths.figures import Figure
from softmax_cli.maths.variable import Symbol
from softmax_cli.render import tex_maths
from softmax_cli.render.layout import bar, drawing_of, is_flush_right
from softmax_cli.text import printable

_BAR_WIDTH = 20
# Markup anywhere, the start of a list, and what would become a link or an emoji.
_MARKUP = re.compile(r"[\\`*_\[\]|~#@]|^[-+=]|(?<=\d)[.)](?= )|:(?=\S)|(?<=www)\.")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


def markdown(document: Document) -> str:
    parts = []
    for section in document:
        if section.title:
            parts.append(f"{'##' if section.is_major else '###'} {escape(section.title)}")
        parts += [_image(section.picture)] if section.picture else []
        for block in section.blocks:
            parts += _block(block)
    return "\n\n".join(parts) + "\n"


def escape(text: str) -> str:
    text = re.sub("[&<>]", lambda found: _ENTITIES[found[0]], printable(text).strip())
    text = _MARKUP.sub(lambda found: "\\" + found[0], text)
    text = re.sub(r"^(\d+)([.)])$", r"\1\\\2", text)
    # Alone in an element, a dollar sign has no partner to make maths with.
    return text.replace("$", r"<span>\$</span>")


def _block(block: Block) -> Iterator[str]:
    match block:
        case Words():
            yield _cell(block)
        case Symbol():
            yield _display(block.tex)
        case Lines(_, formula):
            if formula:
                yield _display(formula.tex)
            rows = " \\\\\n".join(tex_maths.aligned_rows(block))
            yield _display(f"\\begin{{aligned}}\n{rows}\n\\end{{aligned}}")
        case Matrix(name, caption):
            if caption:
                yield escape(f"{name.plain}: {caption}")
            yield from map(_display, tex_maths.matrices(block))
        case Table(headings, rows):
            rules = ["--:" if is_flush_right(cells) else ":--" for cells in zip(*rows, strict=True)]
            lines = [map(escape, headings), rules, *(map(_cell, row) for row in rows)]
            yield "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _display(maths: str) -> str:
    return f"$$\n{_safe(maths)}\n$$"


def _safe(maths: str) -> str:
    """CommonMark sees a paragraph here, so it must find no escape and no emphasis in it."""
    return re.sub(r"(?<![A-Za-z0-9])_", " _ ", maths.replace("\\\\", r"\cr"))


def _image(picture: Picture) -> str:
    """A notebook that somebody else ran keeps an image, and strips an SVG element."""
    from softmax_cli.render.svg import svg

    data = base64.b64encode(svg(picture).encode(errors="replace")).decode()
    return f"![The network, with its values](data:image/svg+xml;base64,{data})"


def _cell(cell: Cell) -> str:
    match cell:
        case Figure():
            return f"${_safe(cell.tex)}$" if cell.tex else cell.text
        case Share(figure):
            return f"{figure.text} {drawing_of(cell)}".strip()
        case Bar(share):
            return bar(share, _BAR_WIDTH).strip()
        case Words(text):
            return f"**{escape(text)}**" if cell.stands_out else escape(text)
    return escape(cell)
