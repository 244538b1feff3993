"""The labels of the classes, and the ways of naming one: a label, an index or a distribution."""

import ast
import numbers
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from softmax_cli import limits
from softmax_cli.errors import COUNTING_FROM_ONE, Advice, InputError, about, did_you_mean, setting
from softmax_cli.maths.arithmetic import Array, calculating, decimals, floats
from softmax_cli.maths.variable import Axis
from softmax_cli.reading import files
from softmax_cli.reading.arrays import adds_up_to_one, read_array
from softmax_cli.reading.axis_names import KnownNames, counting, own_numbers, same_name
from softmax_cli.reading.json_text import JsonNumber, parse_json
from softmax_cli.reading.readings import Names, Reading, resolve_one, shape_of
from softmax_cli.text import counted, listed, quoted

# An id2label that was typed with no quotes.
_NUMBERED = re.compile(r"(?<![0-9])([0-9]++) *+: *([^,}\n]+)")
_HEADER = re.compile(r'(?i)"?(labels?|class(es)?|(class[ _]?)?names?|category|tokens?)"?')
_SERIES_LINE = re.compile(r"(?m)^(\S.*?) {3,}(\S.*)$")
# What R, numpy, pandas and Python print around a list, and numpy around each entry.
_CALL = re.compile(r"(?s)(?:c|(?:np\.)?array|Index|dict_\w+|tensor)\((.*?)(?:,\s*dtype=[^,]*)?\)")
_STRING = r"""(?<!\\)(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_SCALAR = re.compile(rf"({_STRING})|np\.\w+\(({_STRING}|[^()]*)\)")


class Classes:
    def __init__(self, count: int, known: KnownNames, count_from: int = 0) -> None:
        self.count, self._known, self._first = count, known, count_from
        self._labels = known.by_noun.get("class", ())
        # Where labels have numbers of their own, a bare number is one of those and no index.
        self._numbers = own_numbers(self._labels)

    def shares(self, value: Any) -> Array:
        """One sample's target, as a row."""
        return self._as_row(self.target(value))

    def target(self, value: Any) -> int | Array:
        """An index, or shares that make a distribution."""
        named = self.index_or_vector(value)
        return named if isinstance(named, int) else _distribution(named)

    def index(self, value: Any) -> int:
        named = self.index_or_vector(value)
        if isinstance(named, int):
            return named
        if np.count_nonzero(named) != 1 or named.sum() != 1:
            raise InputError("name one class: a label, an index or a one-hot vector.")
        return int(np.flatnonzero(named)[0])

    def for_each_sample(self, value: Any, samples: int, *, by_column: bool) -> Array:
        """Labels, indexes or rows of shares, as a row for each sample."""
        is_list = isinstance(value, list | tuple) and all(map(np.isscalar, value))
        try:
            readings = [] if is_list and samples > 1 else read_array(value)
        except InputError:
            if isinstance(value, str) and re.match(r"\W*[0-9]", value) and not self._labels:
                raise
            readings = []
        if not readings:
            names, index, _ = read_names(value)
            order = self._known.order(index, "sample") or range(len(names))
            return self._one_each([names[place] for place in order], samples)

        def fit(reading: Reading) -> Array:
            rows = reading.turned(by_column)
            if min(rows.array.shape) == 1 and (samples > 1 or rows.array.size == 1):
                column = self._known.line_up(reading.as_one_row(), "", "sample")[0]
                typed = str if isinstance(value, str) else JsonNumber
                return self._one_each([typed(number) for number in column.tolist()], samples)
            rows = rows.as_one_row() if samples == 1 and min(rows.array.shape) == 1 else rows
            if rows.array.shape != (samples, self.count):
                raise InputError(
                    f"it is {shape_of(reading.as_rows().array)}, for {counted(samples, 'sample')} "
                    f"and {counted(self.count, 'class')}. Give each sample a class, or a share "
                    "for each class."
                )
            return np.array([*map(_distribution, self._known.line_up(rows, "sample", "class"))])

        return resolve_one(readings, fit)

    def _one_each(self, names: list[Any], samples: int) -> Array:
        if len(names) != samples:
            raise InputError(
                f"it names {counted(len(names), 'class')} for {counted(samples, 'sample')}. "
                "Give one for each sample."
            )
        rows = np.zeros((samples, self.count), np.int64)
        for position, name in enumerate(names):
            with about(f"entry {position + 1}"):
                rows[position, self.index(name)] = 1
        return rows

    def _as_row(self, named: int | Array) -> Array:
        if isinstance(named, int):
            return np.asarray(np.arange(self.count) == named, np.int64)[None]
        return named[None]

    def index_or_vector(self, value: Any) -> int | Array:
        is_text = isinstance(value, str) and not isinstance(value, JsonNumber)
        is_number = isinstance(value, str | numbers.Number) and not isinstance(value, bool)
        # Among a few labels, 1 means the label "1" however it is typed. In a vocabulary it may not.
        may_be_label = is_text or (is_number and self.count <= limits.FEW_CLASSES)
        if may_be_label and (index := self._labelled(str(value))) is not None:
            return index
        if is_text and (numbered := re.fullmatch(r"(?i)\s*class[ :#]+(.+?)\.?\s*", value)):
            return self.index_or_vector(numbered[1])
        try:
            readings = read_array(value)
        except InputError:
            if is_text and not re.match(r"\W*[0-9]", value):
                raise self._unknown(value) from None
            raise
        return resolve_one(readings, self._index_or_vector)

    def _index_or_vector(self, reading: Reading) -> int | Array:
        vector = reading.as_one_row().array[0]
        if len(vector) > 1 or (self.count == 1 and vector[0] == 1 and not self._numbers):
            row = reading.one_for_each(self.count, "class")
            return np.asarray(self._known.line_up(row, "", "class")[0])
        number = decimals(vector)[0]
        if number in self._numbers:
            return self._numbers.index(number)
        index = self._labelled(str(number)) if self.count <= limits.FEW_CLASSES else None
        return self._counted(number) if index is None else index

    def _labelled(self, text: str) -> int | None:
        for plain in (str, str.strip, same_name):
            wanted = plain(text)
            found = [index for index, label in enumerate(self._labels) if plain(label) == wanted]
            if len(found) > 1:
                indexes = listed([str(index + self._first) for index in found], "or", limit=5)
                raise InputError(
                    f"{quoted(text)} names several classes. Give the index: {indexes}."
                )
            if found:
                return found[0]
        return None

    def _counted(self, number: Decimal) -> int:
        if self._numbers:
            raise self._unknown(str(number))
        axis = Axis("class", self.count, self._labels, count_from=self._first)
        return counted_index(number, axis)

    def _unknown(self, text: str) -> InputError:
        fault = f"no class is called {quoted(text)}."
        if not self._labels:
            fix = f"Give an index from {self._first} to {self._first + self.count - 1}."
            advice = Advice("To name the classes, add {}.", setting("labels"))
            return InputError(fault, fix, option=advice)
        hint = "" if self._numbers else did_you_mean(text, self._labels)
        return InputError(fault + (hint or f" Use {listed(self._labels, 'or', limit=8)}."))


def counted_index(number: Decimal | str, axis: Axis) -> int:
    """The position of a number that a person typed."""
    first, last = axis.count_from, axis.count_from + axis.size - 1
    value = Decimal(number) if isinstance(number, Decimal) or number.isdecimal() else None
    if value is not None and value.is_finite() and first <= value <= last and value == int(value):
        return int(value) - axis.count_from
    raise InputError(
        f"there is no {axis.noun} {number}: the {counted(axis.size, axis.noun)} here count from "
        f"{first} to {last}.",
        option=COUNTING_FROM_ONE if value == axis.size and not axis.count_from else None,
    )


def _distribution(shares: Array) -> Array:
    with calculating():
        whole = decimals(shares).sum()
    if not (floats(shares) >= 0).all():
        raise InputError("a share is below 0. A soft target is a distribution: shares from 0 to 1.")
    if not adds_up_to_one(shares):
        raise InputError(
            f"its shares add up to {float(whole):.10g}, not 1. A soft target is a "
            "distribution. Give 2 decimals or more, or fractions such as 1/3."
        )
    return shares


class Listed(NamedTuple):
    names: list[Any]
    # What stood beside each of them, if anything.
    keys: Names = ()
    is_mapping: bool = False


def read_tokens(value: Any) -> Names:
    """A sentence may have the same word twice."""
    return _by_index(read_names(value))


def read_labels(value: Any) -> Names:
    labels = read_tokens(value)
    if len(labels) > limits.FEW_CLASSES:
        # A real vocabulary has repeats, and tokens that are all spaces.
        return labels
    if "" in labels:
        raise InputError(f"entry {labels.index('') + 1} is empty. Give each class a name.")
    label, times = Counter(labels).most_common(1)[0]
    if times > 1:
        raise InputError(f"{quoted(label)} names two classes. Give each its own name.")
    return labels


def read_names(value: Any) -> Listed:
    if isinstance(value, Path):
        with about(str(value)):
            value = _in_file(str(value))
    if isinstance(value, str):
        value = _split(value)
    if isinstance(value, Mapping):
        value = value.get("id2label", value)
    is_mapping = isinstance(value, Mapping)
    value = _listed(value.items()) if hasattr(value, "items") else value
    names, index = value[:2] if isinstance(value, Listed) else (value, ())
    names = names.tolist() if hasattr(names, "tolist") else names
    if not isinstance(names, list | tuple | range) or not names:
        raise InputError("give a list of names, as in cat,dog,bird.")
    for position, name in enumerate(names, 1):
        if isinstance(name, bool) or not isinstance(name, str | int | float | np.number):
            raise InputError(f"entry {position} is not a name. Give text, as in cat,dog,bird.")
    return Listed(list(names), index, is_mapping)


def _listed(pairs: Iterable[tuple[Any, Any]]) -> Listed:
    pairs = list(pairs)
    return Listed([name for _, name in pairs], tuple(str(index) for index, _ in pairs))


def _by_index(listed: Listed) -> Names:
    """The names of an id2label, a label2id or a pandas Series, in the order of their numbers."""
    names, index = tuple(map(str, listed.names)), listed.keys
    for words, counts in ((names, index), (index, names)):
        if index and (order := counting(counts)):
            return tuple(words[place] for place in order)
    if listed.is_mapping:
        raise InputError(
            'number the names from 0 with none left out, as in {"0": "cat", "1": "dog"}.'
        )
    return names


def _in_file(path: str) -> Any:
    text, suffix = files.read_text(path), files.suffix_of(path)
    if suffix == ".json":
        return parse_json(text)
    lines = re.split(r"\r\n|\r|\n", text.rstrip("\r\n"))
    if len(lines) == 1 or re.match(r"""\s*[{\[]\s*['"0-9].*[,:]""", text):
        return text
    if len(lines) <= limits.FEW_CLASSES or suffix != ".txt":
        lines = lines[1:] if _HEADER.fullmatch(lines[0].strip()) else lines
    if suffix == ".txt":
        return lines if len(lines) > limits.FEW_CLASSES else [*map(str.strip, lines)]
    rows = [_cells(line, "," if suffix == ".csv" else "\t") or [""] for line in lines]
    for index, name in ((0, 1), (1, 0)):
        # Below any header, one column may number the names in the other.
        body = rows if rows[0][index % len(rows[0])].isdecimal() else rows[1:]
        if all(len(row) > 1 and row[index].isdecimal() for row in body):
            return _listed((row[index], row[name]) for row in body)
    return [row[0] for row in rows]


def _split(text: str) -> Any:
    text = text.strip()
    if text.rpartition("\n")[2].startswith(("dtype: ", "Name: ")):
        return _listed(_SERIES_LINE.findall(text))
    if call := _CALL.fullmatch(text):
        text = call[1] if call[1].startswith("[") else f"[{call[1]}]"
    text = _SCALAR.sub(lambda found: found[1] or found[2], text)
    if (printed := _as_python_prints(text)) is not None:
        return printed
    if re.match(r"\{|[0-9]+: ", text) and (entries := _NUMBERED.findall(text)):
        return {index: name.strip() for index, name in entries}
    # A list in brackets, but not [CLS],[SEP].
    text = re.sub(r"\A[\[(]([^][()]*)[\])]\Z", r"\1", text).strip()
    delimiter = next((each for each in "\n\t,;" if each in text), None)
    names = _cells(text, delimiter) if delimiter and delimiter != "\n" else text.split(delimiter)
    return [name.strip() for name in names]


def _as_python_prints(text: str) -> Any:
    """None unless it is a list, a tuple or a dict of literals, which is parsed and never run."""
    # numpy leaves out the commas, and Python would then join the strings.
    text = re.sub(rf"({_STRING})(\s+(?=['\"]))?", lambda s: s[1] + (", " if s[2] else ""), text)
    if not re.match(r"""[\[({]\s*(['"]|[0-9]+ *:)""", text):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def _cells(line: str, delimiter: str) -> list[str]:
    from softmax_cli.reading.table import split_rows

    rows = split_rows([line.replace("\r", " ")], delimiter)
    return next(([cell.strip() for cell in row.cells] for row in rows), [])
