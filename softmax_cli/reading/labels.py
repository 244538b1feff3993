"""Lists of names: the classes' labels, or a class for each sample."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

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
_SERIES_LINE = re.compile(r"(?m)^(\S.*?) {3,}(\S.*)$")
# R's c("cat", "dog"), and numpy's and pandas' printouts.
_CALL = re.compile(r"(?s)(?:c|array|Index)\((.*?)(?:,\s*dtype=[^,]*)?\)")


class Listed(NamedTuple):
    names: list[Any]
    # What stood beside each of them, if anything.
    keys: Names = ()
    is_mapping: bool = False


def read_labels(value: Any) -> Names:
    labels = _by_index(read_names(value))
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
    for words, numbers in ((names, index), (index, names)) if index else ():
        if order := counting(numbers):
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
    if len(lines) == 1 or re.match(r"\{\s*\W?[0-9]+\W? *:", text):
        return text
    if suffix == ".txt":
        return lines
    rows = [_cells(line, "," if suffix == ".csv" else "\t") or [""] for line in lines]
    for index, name in ((0, 1), (1, 0)):
        # Below any header, one column may number the names in the other.
        body = rows if rows[0][index % len(rows[0])].isdecimal() else rows[1:]
        if all(len(row) > 1 and row[index].isdecimal() for row in body):
            return _listed((row[index], row[name]) for row in body)
    return [row[0] for row in rows]


def _split(text: str) -> Any:
    text = text.strip()
    if re.match(r"\{|[0-9]+: ", text) and (entries := _NUMBERED.findall(text)):
        return {index: in_quotes or bare.strip() for index, _, in_quotes, bare in entries}
    if text.rpartition("\n")[2].startswith(("dtype: ", "Name: ")):
        return _listed(_SERIES_LINE.findall(text))
    if call := _CALL.fullmatch(text):
        text = f"[{call[1].strip('[]')}]"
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
