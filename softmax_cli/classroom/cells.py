"""An answer as a form or a spreadsheet hands it over."""

import html
import re
from typing import NamedTuple

import numpy as np

from softmax_cli.classroom.spreadsheet import NEEDS_OPENING, NEVER_WORKED, unguarded
from softmax_cli.core.problem import Answer, Part
from softmax_cli.core.stage import Stage
from softmax_cli.errors import InputError, about
from softmax_cli.reading.answers import AnswerReader
from softmax_cli.text import counted, quoted

_NO_ANSWER = re.compile(r"[-–—,;|\s{}\[\]]*")
# Moodle's "part 1: 2.2; part 2: …" and Gradescope's {"0"=>"2.2", …}.
_PARTS = (
    re.compile(r"(?i)(?:^|;)\s*part (\d{1,6}):\s*(.*?)\s*(?=;\s*part \d+:|\Z)", re.S),
    re.compile(r'"(\d{1,6})"\s*=>\s*(?:\[?"((?:[^"\\]|\\.)*)"|nil)', re.S),
)
_SPACES = {"n": "\n", "r": "\r", "t": "\t"}
_RUBY_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))", re.S)
# Canvas's equation editor, in an export of text or of HTML.
_EQUATION = re.compile(
    r"(?s)\[LaTeX: ?((?:(?!\[LaTeX:).)*?)\] ?\((?=\S{0,200}?/equation_images/)\S*\)"
    r'|<img\b[^<>]*?\b(?:data-equation-content="|alt="LaTeX: ?)([^"]*)"[^<>]*>'
)
_LINE_TAG = re.compile(r"(?i)</(?:p|div|li|tr)>|<br ?/?>")
_OTHER_TAG = re.compile(
    r"(?i)</?(?:p|div|span|strong|em|b|i|u|pre|code|[uo]l|li|t[dhr]|table|tbody)\b[^<>]*>"
)
# Canvas joins several blanks with commas, and escapes the typed ones. In LaTeX that is a space.
_TYPED_COMMA, _LATEX = re.compile(r"(?<=[\w%)\]])\\,"), re.compile(r"\$|\\[a-zA-Z(\[]")
_WITH_A_BLANK = re.compile(r"\A,|,\s*,|,\Z")
_TRAILING_ZEROS = re.compile(r"([-+]?\d*+[.,](?:\d*[1-9])?)0++((?:[eE][-+]?\d+)?\s?%?)")
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DATE = re.compile(
    rf"(?i)\d\d?[-./ ]+{_MONTH}(?:[-./ ]+\d+)?|{_MONTH}[-./ ]+\d+"
    r"|\d{1,4}([-/.])\d\d?\1\d{1,4}(?:[ T][\d:]+)?"
)


class PlaceInCell(NamedTuple):
    """An answer's place among those that have one cell between them."""

    place: int
    # How many numbers each of them has.
    sizes: tuple[int, ...]

    def taken_from(self, texts: list[str]) -> list[str]:
        """The cell has a part for each answer, or one for each number."""
        if len(texts) == len(self.sizes):
            return [texts[self.place]]
        if len(texts) == sum(self.sizes) or not any(texts):
            return texts[sum(self.sizes[: self.place]) :][: self.sizes[self.place]] or [""]
        raise InputError(
            f"its cell is for {len(self.sizes)} answers, and has {counted(len(texts), 'part')}. "
            'It needs one for each, even if empty, as in "part 1: 0.5; part 2: ; part 3: 0.7".'
        )


def entries_in(cell: str) -> list[str]:
    """The cell's numbered parts in order, or the cell alone. One with no answer is empty."""
    cell = unguarded(cell.strip())
    for pattern in _PARTS:
        if parts := sorted(pattern.findall(cell), key=lambda part: int(part[0])):
            texts = (text if pattern is _PARTS[0] else _from_ruby(text) for _, text in parts)
            return [_or_empty(_without_markup(text)) for text in texts]
    cell = _without_markup(cell)
    if _TYPED_COMMA.search(cell) and not _LATEX.search(cell):
        return [_or_empty(blank.replace("\\,", ",")) for blank in re.split(r"(?<!\\),", cell)]
    # A spreadsheet adds and drops the trailing zeros of a lone number, so they claim nothing.
    if number := _TRAILING_ZEROS.fullmatch(cell):
        digits = number[1].rstrip(".,")
        return [(digits if digits.strip("+-") else "0") + number[2]]
    return [_or_empty(cell)]


def _from_ruby(text: str) -> str:
    def unescaped(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 16)) if escape[1] else _SPACES.get(escape[2], escape[2])

    return _RUBY_ESCAPE.sub(unescaped, text)


def _without_markup(text: str) -> str:
    """Only tags that change no number are dropped. Any other leaves the answer unreadable."""
    text = _EQUATION.sub(lambda found: f"${found[1] or found[2]}$", text)
    text = re.sub("(?i)<sup>([^<>]*)</sup>", r"^(\1)", text)
    text = _OTHER_TAG.sub("", _LINE_TAG.sub("\n", re.sub("(?i)</t[dh]>", " ", text)))
    lines = map(str.strip, html.unescape(text).split("\n"))
    return "\n".join(line for line in lines if line)


def _or_empty(text: str) -> str:
    return "" if _NO_ANSWER.fullmatch(text) else text.strip()


def read_cells(
    reader: AnswerReader,
    part: Part,
    stage: Stage,
    cells: tuple[str, ...],
    share: PlaceInCell | None,
) -> Answer | None:
    """One cell, or one for each entry. None where the answer is missing, in whole or in part."""
    texts = [text for cell in cells for text in entries_in(cell)]
    with about(part.name):
        texts = share.taken_from(texts) if share else texts
    for text in texts:
        if text.endswith(NEVER_WORKED):
            raise InputError(f"{part.name}: it is {NEEDS_OPENING}")
        if _DATE.fullmatch(text) and not stage.argmax_of:
            raise InputError(
                f"{part.name}: {quoted(text)} is a date, which a spreadsheet makes of a fraction "
                "such as 1/2. Format the column as text, and enter it again."
            )
    is_whole = part.index is None and stage.size > 1
    if is_whole and len(texts) == 1:
        # Two entries of which the second ends in 0 look like one number with a decimal comma.
        texts = [cells[0]] if re.fullmatch(r"\s*\d+,\d+\s*", cells[0]) else texts
        if _WITH_A_BLANK.search(texts[0]) and texts[0].count(",") == stage.size - 1:
            texts = [_or_empty(text) for text in texts[0].split(",")]
    if not is_whole or len(texts) != stage.size:
        return reader.read(part, "; ".join(texts)) if all(texts) else None
    # What there is of an incomplete answer must still be readable.
    entry = part._replace(index=part.first_index_in(stage))
    entries = [reader.read(entry, text) for text in texts if text]
    if not all(texts):
        return None
    places = stage.taken_in(np.arange(stage.size)).ravel() if len(cells) == 1 else range(stage.size)
    return reader.joined(part, [entries[index] for index in places])
