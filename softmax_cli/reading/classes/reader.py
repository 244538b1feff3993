"""The ways of naming a class: a label, an index, or a share for each class."""

import numbers
import re
from decimal import Decimal
from typing import Any

import numpy as np

from softmax_cli import limits
from softmax_cli.errors import Advice, InputError, about, counting_from_one, did_you_mean, setting
from softmax_cli.maths.arithmetic import Array, calculating, decimals, floats
from softmax_cli.reading.arrays.reader import read_array
from softmax_cli.reading.arrays.usable import adds_up_to_one
from softmax_cli.reading.axis_names import KnownNames, own_numbers, same_name
from softmax_cli.reading.classes.labels import read_names
from softmax_cli.reading.json_text import JsonNumber
from softmax_cli.reading.readings import Reading, resolve_one, shape_of
from softmax_cli.text import counted, listed, quoted


class Classes:
    def __init__(self, count: int, known: KnownNames) -> None:
        self.count, self._known = count, known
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
                indexes = listed([str(index) for index in found], "or", limit=5)
                raise InputError(
                    f"{quoted(text)} names several classes. Give the index: {indexes}."
                )
            if found:
                return found[0]
        return None

    def _counted(self, number: Decimal) -> int:
        if self._numbers:
            raise self._unknown(str(number))
        if number.is_finite() and number == int(number) and 0 <= number < self.count:
            return int(number)
        is_from_one = number == self.count <= limits.FEW_CLASSES and not self._labels
        raise InputError(
            f"there is no class {number}: the {counted(self.count, 'class')} here count from 0 to "
            f"{self.count - 1}.",
            option=counting_from_one(self.count) if is_from_one else None,
        )

    def _unknown(self, text: str) -> InputError:
        fault = f"no class is called {quoted(text)}."
        if not self._labels:
            fix = f"Give an index from 0 to {self.count - 1}."
            return InputError(
                fault, fix, option=Advice("To name the classes, add {}.", setting("labels"))
            )
        hint = "" if self._numbers else did_you_mean(text, self._labels)
        return InputError(fault + (hint or f" Use {listed(self._labels, 'or', limit=8)}."))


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
