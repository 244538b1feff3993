"""What a student writes around an answer: working, "approx", a unit or a note on the decimals."""

import re
from collections.abc import Iterator

from softmax_cli.reading.text.named import named_values
from softmax_cli.reading.text.scanner import outside_brackets

_ASIDES = re.compile(
    r"(?i)[ ,]*\(?(?:\b(?:(?:rounded|correct) )?to |(?<=[ (]))[0-9]{1,2} ?"
    r"(?:d\.? ?p\b\.?|s\.? ?f\b\.?|decimals?(?: places?)?"
    r"|sig(?:nificant|\.)? (?:figs?\b\.?|figures|digits))\)?"
    r"| *\(?(?:in )?(?<![a-z])(?:nats?|bits?)\b(?! *[:=])\)?"
    r"|\(?(?<!\\)\b(?:approx(?:imately|\.)?|about|roughly|around|rounded)(?![a-z])(?! *[:=])\)? *"
)
# Bold type, a box, or LaTeX's text, around what is meant.
_DRESSING = re.compile(
    r"\*\*([^\W\d][\w ]*)\*\*|\\boxed\{(.*)\}|\\(?:text|mathrm)\{( ?[a-z]{2,})\}"
)
_AND = re.compile(r"(?i),? +and +")
_EQUALS = re.compile(r"~=|(?<![!<>])=|[≈≃≅]|\\approx\b")
_FULL_STOP = re.compile(r"(?<![.…])\.\s*\Z")
# A point, three numbers in a row, or tabs, where a comma may mark thousands.
_NO_DECIMAL_COMMAS = re.compile(r"\.\d|\d,\d+,\d|\t")


def meanings(text: str) -> Iterator[str]:
    """The text as it stands, then as it may be meant. The shape that is wanted picks one."""
    yield text
    plain = _FULL_STOP.sub("", _ASIDES.sub(" ", _DRESSING.sub(r"\1\2\3", text)).strip())
    plain = _AND.sub(", " if ", " in _AND.sub("", plain) else " ", plain)
    spellings = [plain] if _NO_DECIMAL_COMMAS.search(plain) else [plain, _with_points(plain)]
    results = (result for spelling in spellings for result in _less_working(spelling))
    yield from (result for result in dict.fromkeys(results) if result != text)


def _with_points(text: str) -> str:
    return re.sub(r"(?<=\d),(?=\d)", ".", text)


def _less_working(text: str) -> Iterator[str]:
    """Each entry may have working of its own, as in "1/1.8 = 0.56, 0.8/1.8 = 0.44", or all one."""
    if pairs := named_values(text):
        yield "\n".join(f'"{name}": {_result(value)}' for name, value in pairs)
        return
    pieces, start = [], 0
    for separator in re.finditer(r"[,;\n]|\Z", outside_brackets(text)):
        pieces += [_result(text[start : separator.start()]), separator[0]]
        start = separator.end()
    yield "".join(pieces)
    yield _result(text)


def _result(text: str) -> str:
    signs = list(_EQUALS.finditer(outside_brackets(text)))
    return text[signs[-1].end() :] if signs else text
