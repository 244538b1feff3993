"""Lists of names: the classes' labels, or a class for each sample."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from softmax_cli import limits
from softmax_cli.errors import InputError, about
from softmax_cli.reading import files
from softmax_cli.reading.axis_names import counting
from softmax_cli.reading.json_text import parse_json
from softmax_cli.reading.readings import Names
from softmax_cli.text import quoted

# An id2label that was typed with no quotes.
_NUMBERED = re.compile(r"(?<![0-9])([0-9]++) *+: *([^,}\n]+)")
_HEADER = re.compile(r'(?i)"?(labels?|class(es)?|(class[ _]?)?names?|category|tokens?)"?')
_SERIES_LINE = re.compile(r"(?m)^(\S.*?) {3,}(\S.*)$")
# What R, numpy, pandas and Python print around a list, and numpy around each entry.
_CALL = re.compile(r"(?s)(?:c|(?:np\.)?array|Index|dict_\w+|tensor)\((.*?)(?:,\s*dtype=[^,]*)?\)")
_STRING = r"""(?<!\\)(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_SCALAR = re.compile(rf"({_STRING})|np\.\w+\(({_STRING}|[^()]*)\)")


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
    for words, numbers in ((names, index), (index, names)):
        if index and (order := counting(numbers)):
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
