"""TeX as MathML, which a browser sets with no script."""

import re
from functools import lru_cache

from latex2mathml.converter import convert

# The library would space these as operators, or set them a letter at a time, or small.
_SET_BETTER = {
    r"\mathrm": r"\text",
    r"\max": r"\text{max}",
    r"\partial ": r"\text{∂}",
    r"\frac": r"\dfrac",
    r"\textstyle": "",
}
_STARTS_WITH_A_SIGN = re.compile(r"(?:[=+/-]|\\approx|\\times) ")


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
