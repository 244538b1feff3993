"""A picture as SVG: the diagram of a classifier, or the heat map of attention."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from html import escape
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from softmax_cli.document import ClassBar, Column, Diagram, HeatMap, Picture
from softmax_cli.text import printable

# No font is at hand to measure with. This is the width of a digit in a wide one, at 14 pixels.
_LETTER = 8.9
_SIZES = {"small": 12 / 14, "bold": 1.0}
_NARROW = " .,:;iljtfr()[]·"
_LONGEST_LABEL = 26
# From the middle of a line. Only browsers can be told to centre it.
_TO_THE_BASELINE = 4.7
# All in pixels.
_MARGIN = 10
_HEADINGS = 58
_ROW, _NODE = 54, 30
_CLOSE_ROW, _MANY_ROWS = 44, 8
_THROUGH_WEIGHTS = 130
_BAR = 110
_THINNEST, _THICKEST = 0.6, 4.6
_CELL = 38
# Under a fuller one, a figure is hard to read.
_FULLEST_SHADE = 0.55
# Smaller than this, the figures are hard to read, so a phone scrolls instead.
_LEAST_SCALE = 0.72


class Drawing:
    """It grows to hold whatever is put on it."""

    def __init__(self) -> None:
        self.shapes: list[str] = []
        self.right = self.bottom = 0.0

    def text(
        self, x: float, y: float, words: str, style: str = "", *, is_slanted: bool = False
    ) -> None:
        turn = f' transform="rotate(-45 {x:.1f} {y:.1f})"' if is_slanted else ""
        place = f'x="{x:.1f}" y="{y + _TO_THE_BASELINE:.1f}"'
        self.shapes.append(f'<text {place} class="{style}"{turn}>{as_text(words)}</text>')
        to_the_right = 1 if "start" in style else 0 if "end" in style else 0.5
        self._reach(x + width_of(words, style) * to_the_right, y + 8)

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        style: str,
        radius: float = 6,
        opacity: float = 1,
    ) -> None:
        """From its top left corner."""
        place = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" rx="{radius:g}"'
        shade = f' fill-opacity="{opacity:.2f}"' if opacity < 1 else ""
        self.shapes.append(f'<rect {place} class="{style}"{shade}/>')
        self._reach(x + width, y + height)

    def line(
        self, start: tuple[float, float], end: tuple[float, float], style: str, thickness: float
    ) -> None:
        path = f"M{start[0]:.1f} {start[1]:.1f}L{end[0]:.1f} {end[1]:.1f}"
        self.shapes.append(f'<path d="{path}" class="{style}" stroke-width="{thickness:.1f}"/>')

    def arrow(self, left: float, right: float, y: float) -> None:
        self.shapes.append(
            f'<path d="M{left:.1f} {y:.1f}H{right:.1f}m-6 -4l6 4l-6 4" class="arrow"/>'
        )

    def _reach(self, x: float, y: float) -> None:
        self.right, self.bottom = max(self.right, x), max(self.bottom, y)


def as_text(words: str) -> str:
    """XML has no place for the last two characters of the first plane."""
    return escape(printable(words).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd"))


def width_of(words: str, style: str = "") -> float:
    def letters(character: str) -> float:
        if unicodedata.east_asian_width(character) in "WF" or character in "WMmw@%=+−÷":
            return 1.6
        return 0.6 if character in _NARROW else 1.15 if character.isupper() else 1

    size = next((_SIZES[each] for each in style.split() if each in _SIZES), 1.0)
    return _LETTER * size * sum(map(letters, printable(words)))


def shortened(label: str) -> str:
    """The tables and the description have it whole."""
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"


def svg(picture: Picture) -> str:
    """A file of its own."""
    return svg_element(picture, 'xmlns="http://www.w3.org/2000/svg"') + "\n"


def svg_element(picture: Picture, attributes: str = "") -> str:
    drawing = _diagram(picture) if isinstance(picture, Diagram) else _heat_map(picture)
    width, height = round(drawing.right + _MARGIN), round(drawing.bottom + _MARGIN)
    widths = f"width: 100%; min-width: {width * _LEAST_SCALE:.0f}px; max-width: {width}px"
    in_a_page = f'style="{widths}; height: auto"'
    is_a_diagram = isinstance(picture, Diagram)
    title = "The network, with its values" if is_a_diagram else "A heat map of attention"
    return "\n".join(
        [
            f'<svg {attributes or in_a_page} class="picture" role="img" width="{width}" '
            f'height="{height}" viewBox="0 0 {width} {height}">',
            f"<title>{title}</title>",
            f"<desc>{as_text(picture.description)}</desc>",
            f"<style>\n{_style()}</style>",
            f'<rect width="{width}" height="{height}" rx="8" class="paper"/>',
            *drawing.shapes,
            "</svg>",
        ]
    )


@cache
def _style() -> str:
    return Path(__file__).with_name("picture.css").read_text("utf-8")


class _Placed(NamedTuple):
    """A column, with the middle and the width of its nodes, and the middle of each."""

    column: Column
    x: float
    width: float
    ys: list[float]

    @property
    def left(self) -> float:
        return self.x - self.width / 2

    @property
    def right(self) -> float:
        return self.x + self.width / 2

    @property
    def reach(self) -> float:
        """How far from its middle it or its headings go."""
        title, formula = self.column.title, self.column.formula
        return max(self.width, width_of(title, "bold"), width_of(formula, "small")) / 2


def _diagram(diagram: Diagram) -> Drawing:
    drawing, placed = Drawing(), _placed(diagram.columns)
    bottom = max(each.ys[-1] + _NODE / 2 + 24 * bool(each.column.others) for each in placed)
    if softmax := [each for each in placed if each.column.is_in_the_softmax]:
        before = placed[placed.index(softmax[0]) - 1]
        left, right = before.x + before.reach + 6, softmax[-1].x + softmax[-1].reach + 6
        drawing.box(left, _MARGIN / 2, right - left, bottom + 30, "tint", radius=10)
        drawing.text((left + right) / 2, bottom + 20, "softmax", "bold")
    for before, after in pairwise(placed):
        _connect(drawing, before, after)
    for each in placed:
        _draw_column(drawing, each, is_first=each is placed[0])
    _draw_outcomes(drawing, diagram.outcomes, placed[-1])
    has_lines = any(column.weights for column in diagram.columns)
    _draw_legend(drawing, diagram.caption, has_lines=has_lines)
    return drawing


def _placed(columns: Sequence[Column]) -> list[_Placed]:
    """From left to right, each as near the last as its headings and its notes allow."""
    tallest = max(len(column.nodes) for column in columns)
    row = _ROW if tallest <= _MANY_ROWS else _CLOSE_ROW
    placed: list[_Placed] = []
    for column in columns:
        top = _HEADINGS + _NODE / 2 + 6 + (tallest - len(column.nodes)) * row / 2
        figures = (node.figure for node in column.nodes if node.figure)
        width = max([44, *(width_of(figure.typeset) + 12 for figure in figures)])
        own = _Placed(column, 0, width, [top + n * row for n in range(len(column.nodes))])
        x = _MARGIN + own.reach
        if placed:
            before = placed[-1]
            gap = max(26, *(width_of(node.note, "small") + 8 for node in column.nodes))
            if column.through:
                gap = max(_THROUGH_WEIGHTS, width_of(column.through, "small") + 8)
            opens_the_softmax = column.is_in_the_softmax and not before.column.is_in_the_softmax
            start = before.x + before.reach + 6 if opens_the_softmax else before.right
            x = max(start + gap + width / 2, before.x + before.reach + own.reach + 12)
        placed.append(own._replace(x=x))
    return placed


def _connect(drawing: Drawing, before: _Placed, after: _Placed) -> None:
    column, middle = after.column, (before.right + after.left) / 2
    if not column.through:
        for y, node in zip(after.ys, column.nodes, strict=True):
            drawing.arrow(before.right, after.left - 1, y)
            if node.note:
                drawing.text(after.left - 6, y - 13, node.note, "small end")
        return
    for y, node in zip(after.ys, column.nodes, strict=True):
        if node.note:
            drawing.text(after.x, y - _NODE / 2 - 7, node.note, "small")
    if not column.weights:
        y = (after.ys[0] + after.ys[-1]) / 2
        drawing.arrow(before.right + 12, after.left - 12, y)
        drawing.text(middle, y - 14, column.through, "small")
        return
    drawing.text(middle, _HEADINGS, column.through, "small")
    largest = max(abs(float(weight.value)) for row in column.weights for weight in row)
    for start, row in zip(before.ys, column.weights, strict=True):
        for end, weight in zip(after.ys, row, strict=True):
            if weight.value:
                share = abs(float(weight.value)) / largest
                thickness = _THINNEST + (_THICKEST - _THINNEST) * share
                sign = "positive" if weight.value > 0 else "negative"
                drawing.line((before.right, start), (after.left, end), sign, thickness)


def _draw_column(drawing: Drawing, placed: _Placed, *, is_first: bool) -> None:
    column = placed.column
    drawing.text(placed.x, _MARGIN + 10, column.title, "bold")
    drawing.text(placed.x, _MARGIN + 28, column.formula.replace("-", "−"), "small")
    for y, (figure, _) in zip(placed.ys, column.nodes, strict=True):
        radius = _NODE / 2 if is_first else 6
        drawing.box(placed.left, y - _NODE / 2, placed.width, _NODE, "node", radius)
        if figure:
            drawing.text(placed.x, y, figure.typeset)
    if column.others:
        drawing.text(placed.x, placed.ys[-1] + _NODE, column.others, "small")


def _draw_outcomes(drawing: Drawing, outcomes: Sequence[ClassBar], last: _Placed) -> None:
    left = last.x + last.reach + 12
    for y, (label, share, remark) in zip(last.ys, outcomes, strict=False):
        length = max(share * _BAR, 1) if share else 0
        style = "accent" if "predicted" in remark else "pale"
        drawing.box(left, y - 9, length, 18, style, radius=2)
        drawing.text(left + length + 6, y - 7 * bool(remark), shortened(label), "start")
        if remark:
            drawing.text(left + length + 6, y + 9, remark, "small start")


def _draw_legend(drawing: Drawing, caption: str, *, has_lines: bool) -> None:
    x, y = float(_MARGIN), drawing.bottom + 16
    if has_lines:
        for sign in ("positive", "negative"):
            drawing.line((x, y), (x + 29, y), sign, 2.5)
            drawing.text(x + 35, y, f"{sign} weight", "small start")
            x += 45 + width_of(f"{sign} weight", "small")
        caption = f"A thicker line is a larger weight. {caption}".strip()
    if caption:
        drawing.text(x, y, caption, "small start")


def _heat_map(heat: HeatMap) -> Drawing:
    drawing = Drawing()
    queries, keys = ([*map(shortened, names)] for names in (heat.queries, heat.keys))
    figures = [cell[0].typeset for row in heat.cells for cell in row if cell]
    width = max([56, *(width_of(figure) + 10 for figure in figures)])
    longest = max(map(width_of, keys))
    is_slanted = longest > width - 4
    left = _MARGIN + max(map(width_of, queries)) + 10
    top = _MARGIN + (0.72 * longest + 24 if is_slanted else 26)
    for n, key in enumerate(keys):
        style = "start" if is_slanted else ""
        drawing.text(left + (n + 0.5) * width, top - 13, key, style, is_slanted=is_slanted)
    for n, (query, cells) in enumerate(zip(queries, heat.cells, strict=True)):
        y = top + n * _CELL
        drawing.text(left - 10, y + _CELL / 2, query, "end")
        for place, cell in enumerate(cells):
            shade = cell[1] if cell else 0
            x, opacity = left + place * width, _FULLEST_SHADE * shade
            drawing.box(x, y, width, _CELL, "cell", radius=0, opacity=opacity)
            if cell:
                drawing.text(left + (place + 0.5) * width, y + _CELL / 2, cell[0].typeset)
    drawing.text(_MARGIN, drawing.bottom + 18, heat.caption, "small start")
    return drawing
