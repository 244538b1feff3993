"""The few shapes that a picture is made of, as SVG."""

import unicodedata
from html import escape

from softmax_cli.text import printable

# No font is at hand to measure with. This is the width of a digit in a wide one, at 14 pixels.
_LETTER = 8.9
_SIZES = {"small": 12 / 14, "bold": 1.0}
_NARROW = " .,:;iljtfr()[]·"
_LONGEST_LABEL = 26
# From the middle of a line. Only browsers can be told to centre it.
_TO_THE_BASELINE = 4.7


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
