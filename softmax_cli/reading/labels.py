"""Lists of names: the classes' labels, or a class for each sample."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from softmax_cli import limits
from softmax_cli.errors import InputError, about
from softmax_cli.reading import files
from softmax_cli.reading.names import counting
from softmax_cli.reading.readings import Names
from softmax_cli.reading.text.json_text import parse_json
from softmax_cli.text import quoted

# An entry of an id2label as Python prints it.
_NUMBERED = re.compile(r"""['"]?([0-9]+)['"]? *: *(?:(['"])(.*?)\2(?=\s*[,}])|([^,}\n]+))""")


def read_labels(value: Any) -> Names:
    labels = tuple(map(str, read_names(value)))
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


def read_names(value: Any) -> list[Any]:
    if isinstance(value, Path):
        with about(str(value)):
            value = _in_file(str(value))
    if isinstance(value, str):
        value = _split(value)
    if hasattr(value, "items"):
        value = _by_index(value.get("id2label", value) if isinstance(value, Mapping) else value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if not isinstance(value, list | tuple | range) or not value:
        raise InputError("give a list of names, as in cat,dog,bird.")
    for position, name in enumerate(value, 1):
        if isinstance(name, bool) or not isinstance(name, str | int | float | np.number):
            raise InputError(f"entry {position} is not a name. Give text, as in cat,dog,bird.")
    return list(value)


def _by_index(numbered: Any) -> list[Any]:
    """The names of an id2label, a label2id or a pandas Series."""
    pairs = list(numbered.items()) if hasattr(numbered, "items") else []
    names = _in_order(pairs) or _in_order((index, name) for name, index in pairs)
    if not names and isinstance(numbered, Mapping):
        raise InputError(
            'number the names from 0 with none left out, as in {"0": "cat", "1": "dog"}.'
        )
    return names or [name for _, name in pairs]


def _in_order(pairs: Iterable[tuple[Any, Any]]) -> list[Any]:
    pairs = list(pairs)
    order = counting([str(index) for index, _ in pairs]) if pairs else None
    return [pairs[place][1] for place in order or ()]


def _in_file(path: str) -> Any:
    text, suffix = files.read_text(path), files.suffix_of(path)
    if suffix == ".json":
        return parse_json(text)
    lines = re.split(r"\r\n|\r|\n", text.rstrip("\r\n"))
    if len(lines) == 1 or re.match(r"\{\s*\W?[0-9]+\W? *:", text):
        return text
    if suffix == ".txt":
        return lines
    rows = [_cells(line, "," if suffix == ".csv" else "\t") or [""] for line in lines]
    for index, name in ((0, 1), (1, 0)):
        # Below any header, one column may number the names in the other.
        body = rows if rows[0][index % len(rows[0])].isdecimal() else rows[1:]
        if all(len(row) > 1 and row[index].isdecimal() for row in body):
            numbered = _in_order((row[index], row[name]) for row in body)
            return numbered or [row[name] for row in body]
    return [row[0] for row in rows]


def _split(text: str) -> Any:
    text = text.strip()
    if text.startswith("{") and (entries := _NUMBERED.findall(text)):
        return {index: in_quotes or bare.strip() for index, _, in_quotes, bare in entries}
    # A list as Python prints it, but not [CLS],[SEP].
    if listing := re.fullmatch(r"[\[(]\s*(['\"].*|[^][()]*)[\])]", text, re.S):
        in_quotes = re.findall(r"""(['"])(.*?)\1""", listing[1])
        return [label for _, label in in_quotes] or _split(listing[1])
    for delimiter in "\n\t,;":
        if delimiter in text:
            return _cells(text, delimiter) if delimiter != "\n" else text.splitlines()
    return text.split()


def _cells(line: str, delimiter: str) -> list[str]:
    from softmax_cli.reading.tables.table import split_rows

    return next((row.cells for row in split_rows([line.replace("\r", " ")], delimiter)), [])
