"""Labels, and the ways of naming a class."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import combinations
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from softmax_cli import limits
from softmax_cli.core.arithmetic import Array, calculating, decimals, floats
from softmax_cli.errors import InputError, about, did_you_mean
from softmax_cli.reading import files
from softmax_cli.reading.arrays import read_plain
from softmax_cli.reading.nested import as_vector, one_for_each_class
from softmax_cli.reading.text.json_text import JsonNumber, parse_json
from softmax_cli.text import counted, counting_from_one, listed, quoted

Names: TypeAlias = tuple[str, ...]

# A distribution that was stored as float32 misses 1 by about this much.
_SLACK = 1e-6


def read_labels(value: Any) -> tuple[str, ...]:
    if isinstance(value, Path):
        with about(str(value)):
            value = _labels_in_file(str(value))
    if isinstance(value, str):
        value = _split(value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if not isinstance(value, list | tuple | range) or not value:
        raise InputError("give a list of names, as in cat,dog,bird.")
    for position, label in enumerate(value, 1):
        if isinstance(label, bool) or not isinstance(label, str | int | float | np.number):
            raise InputError(f"entry {position} is not a name. Give text, as in cat,dog,bird.")
    labels = tuple(map(str, value))
    if len(labels) > limits.FEW_CLASSES:
        # A real vocabulary has repeats, and tokens that are all spaces.
        return labels
    labels = tuple(label.strip() for label in labels)
    if "" in labels:
        raise InputError(f"entry {labels.index('') + 1} is empty. Give each class a name.")
    label, times = Counter(labels).most_common(1)[0]
    if times > 1:
        raise InputError(f"{quoted(label)} names two classes. Give each its own name.")
    return labels


def refuse_other_order(labels: Names | None, tables: Mapping[str, Iterable[Names]]) -> None:
    """Numbers are taken by position, so names that disagree on the order would be misread."""
    orders = [("labels", labels)] if labels else []
    orders += [(key, names) for key, axes in tables.items() for names in axes]
    for (key, names), (other, other_names) in combinations(orders, 2):
        if key != other and names != other_names and sorted(names) == sorted(other_names):
            raise InputError(
                f"{key} has the order {quoted(','.join(names))}, but {other} has "
                f"{quoted(','.join(other_names))}. Put them in the same order."
            )


def _labels_in_file(path: str) -> Any:
    text = files.read_text(path)
    suffix = files.suffix_of(path)
    if suffix == ".json":
        return parse_json(text)
    lines = re.split(r"\r\n|\r|\n", text.rstrip("\r\n"))
    if len(lines) == 1:
        return lines[0]
    if suffix == ".txt":
        return lines
    rows = [_cells(line, "," if suffix == ".csv" else "\t") or [""] for line in lines]
    is_numbered = all(len(row) > 1 and row[0].isdecimal() for row in rows)
    return [row[is_numbered] for row in rows]


def _split(text: str) -> list[str]:
    text = text.strip()
    # A list as Python prints it, but not [CLS],[SEP].
    if listing := re.fullmatch(r"[\[(]\s*(['\"].*|[^][()]*)[\])]", text, re.S):
        in_quotes = re.findall(r"""(['"])(.*?)\1""", listing[1])
        return [label for _, label in in_quotes] or _split(listing[1])
    for delimiter in "\n\t,;":
        if delimiter in text:
            return _cells(text, delimiter) if delimiter != "\n" else text.splitlines()
    return text.split()


def _cells(line: str, delimiter: str) -> list[str]:
    import csv

    csv.field_size_limit(limits.TEXT_BYTES)
    return next(
        csv.reader([line.replace("\r", " ")], delimiter=delimiter, skipinitialspace=True), []
    )


class Classes:
    """Finds the class that a label, an index or a vector names."""

    def __init__(self, count: int, labels: tuple[str, ...] | None) -> None:
        self.count = count
        self._labels = labels or ()
        self._numbered = bool(labels) and all(
            re.fullmatch("-?[0-9]{1,18}", n) for n in self._labels
        )

    def distribution(self, value: Any) -> Array:
        named = self.target(value)
        if isinstance(named, int):
            return np.asarray(np.arange(self.count) == named, np.int64)
        return named

    def target(self, value: Any) -> int | Array:
        """An index, or shares that make a distribution."""
        named = self.index_or_vector(value)
        if isinstance(named, int):
            return named
        with calculating():
            shares, whole = floats(named), decimals(named).sum()
        if not (shares >= 0).all():
            raise InputError(
                "a share is below 0. A soft target is a distribution: shares from 0 to 1."
            )
        if not abs(float(whole) - 1) <= _SLACK:
            raise InputError(
                f"its shares add up to {float(whole):.10g}, not 1. A soft target is a "
                "distribution. For thirds and the like, write fractions: 1/3."
            )
        return named

    def index_or_vector(self, value: Any) -> int | Array:
        is_text = isinstance(value, str) and not isinstance(value, JsonNumber)
        # Among a few labels, 1 means the label "1" however it is typed. In a vocabulary it may not.
        may_be_label = is_text or (
            self.count <= limits.FEW_CLASSES and isinstance(value, str | int)
        )
        if may_be_label and (index := self._labelled(str(value))) is not None:
            return index
        try:
            vector = as_vector(read_plain(value))
        except InputError:
            if is_text and not re.match(r"\W*[0-9]", value):
                raise self._unknown(value) from None
            raise
        if len(vector) > 1 or (self.count == 1 and vector[0] == 1 and not self._numbered):
            return one_for_each_class(vector, self.count)
        return self._counted(decimals(vector)[0])

    def _labelled(self, text: str) -> int | None:
        for plain in (str, str.strip, lambda label: label.strip().casefold()):
            found = [
                index for index, label in enumerate(self._labels) if plain(label) == plain(text)
            ]
            if len(found) > 1:
                indexes = listed([str(index) for index in found], "or", limit=5)
                raise InputError(
                    f"{quoted(text)} names several classes. Give the index: {indexes}."
                )
            if found:
                return found[0]
        return None

    def _counted(self, number: Decimal) -> int:
        names = [int(label) for label in self._labels] if self._numbered else range(self.count)
        if number.is_finite() and number == int(number) and int(number) in names:
            return names.index(int(number))
        if self._numbered:
            raise self._unknown(str(number))
        hint = ""
        if number == self.count and not self._labels and self.count <= limits.FEW_CLASSES:
            hint = f" {counting_from_one(self.count)}"
        raise InputError(
            f"there is no class {number}: the {counted(self.count, 'class')} here count from 0 to "
            f"{self.count - 1}.{hint}"
        )

    def _unknown(self, text: str) -> InputError:
        if not self._labels:
            fix = f" Give an index from 0 to {self.count - 1}, or name the classes with --labels."
        else:
            fix = "" if self._numbered else did_you_mean(text, self._labels)
            fix = fix or f" Use {listed(self._labels, 'or', limit=8)}."
        return InputError(f"no class is called {quoted(text)}.{fix}")
