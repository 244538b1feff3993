"""TeX as MathML, which a browser sets with no script."""

import re
from collections.abc import Iterator
from functools import lru_cache

from latex2mathml.converter import convert

# A line may break before one of these signs, or after a comma or some words.
_BREAKS = re.compile(r"[{}]| (?=(?:[=+/-]|\\approx) )|(?<=,) |(?<=\\text\{, so \}) |(?<=and \}) ")
# A piece with more characters than this may be too wide for a phone.
_LONG = 70
# The library would space these as operators, or set them a letter at a time, or small.
_SET_BETTER = {
    r"\mathrm": r"\text",
    r"\max": r"\text{max}",
    r"\partial ": r"\text{∂}",
    r"\frac": r"\dfrac",
    r"\textstyle": "",
}
_STARTS_WITH_A_SIGN = re.compile(r"(?:[=+/-]|\\approx|\\times) ")


def mathml(tex: str) -> str:
    """An element for each piece, since one element cannot wrap. No user's text is in `tex`."""
    pieces = (
        part
        for piece in _pieces(tex)
        for part in (
            re.split(r" (?=\\times )(?![^{]*\})", piece) if len(piece) > _LONG else [piece]
        )
    )
    return "<wbr>".join(map(_element, pieces))


def _pieces(tex: str) -> Iterator[str]:
    depth, start = 0, 0
    for found in _BREAKS.finditer(tex):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if found[0] == " " and not depth:
            yield tex[start : found.start()]
            start = found.end()
    yield tex[start:]


@lru_cache(maxsize=4096)
def _element(tex: str) -> str:
    # With nothing before it, a sign would get no space. With something, a minus would get too much.
    tex = re.sub(r"-(?=\S)", r"\\text{−}", "{} " + tex if _STARTS_WITH_A_SIGN.match(tex) else tex)
    for written, better in _SET_BETTER.items():
        tex = tex.replace(written, better)
    return "<math>" + convert(tex).partition(">")[2]
