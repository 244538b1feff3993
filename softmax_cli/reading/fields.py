"""A problem's keys, from a file, from flags or from Python."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias, TypeVar

from softmax_cli.errors import InputError, about, given_twice, not_known
from softmax_cli.reading import files
from softmax_cli.reading.text.json_text import parse_json
from softmax_cli.text import folded

T = TypeVar("T")
Fields: TypeAlias = dict[str, Any]

_OTHER_SPELLINGS = {
    "x": ("input", "inputs"),
    "hidden": ("h", "activations"),
    "W2": ("weights",),
    "b2": ("bias", "biases"),
    "logits": ("z",),
    "probabilities": ("p",),
    "labels": ("id2label",),
    "learning_rate": ("lr",),
}
ARRAYS = ("x", "W1", "b1", "hidden", "W2", "W", "b2", "b", "logits", "probabilities")
ATTENTION_ARRAYS = ("Q", "K", "V", "WQ", "WK", "WV", "scores")
ALL_ARRAYS = (*ARRAYS, *ATTENTION_ARRAYS)
OF_ANY_QUESTION = (
    *("title", "description", "digits", "tolerance", "carry_forward"),
    *("ask", "answers", "columns", "vary", "fair"),
)
KEYS = (
    *ARRAYS,
    *("activation", "layout", "bias_in_weights", "by_column", "labels", "temperature"),
    *("top_k", "top_p", "target", "targets", "reduction", "log_base", "learning_rate"),
    *(*ATTENTION_ARRAYS, "divide_by", "mask"),
    *OF_ANY_QUESTION,
    "questions",
)
SPELLINGS = {spelling: key for key in KEYS for spelling in (key, *_OTHER_SPELLINGS.get(key, ()))}
_FOLDED = {folded(spelling): key for spelling, key in SPELLINGS.items()}
# A person's own letters, which the working then uses too. Without W1, x is one as well.
OWN_LETTERS = {"W": "W2", "b": "b2", "x": "hidden"}
_ALTERNATIVES = [*map(set, OWN_LETTERS.items()), {"target", "targets"}]


def key_named(spelling: str) -> str | None:
    return _FOLDED.get(folded(spelling))


def named_fields(values: Mapping[str, Any]) -> Fields:
    fields: Fields = {}
    for spelling, value in values.items():
        key = key_named(str(spelling))
        if key is None:
            raise not_known(str(spelling), "key", SPELLINGS)
        if key in fields:
            raise given_twice(key, spelling)
        fields[key] = value
    return fields


def read_fields(path: str) -> Fields:
    with about(files.name_of(path)):
        if files.suffix_of(path) in (".csv", ".tsv", ".npy"):
            raise InputError(
                f"a problem file is JSON. Give an array with its flag, as in --logits {path}."
            )
        text = files.read_text(path)
        document = parse_json(text, long_lists=lambda key: key_named(key) in ALL_ARRAYS)
        if not isinstance(document, dict):
            raise InputError('a problem is a JSON object with keys, as in {"logits": [2, 1, 0]}.')
        return named_fields(document)


def refuse_homework(fields: Fields) -> None:
    if "questions" in fields:
        raise InputError(
            "this is a homework, where one problem is needed. Give one of its questions."
        )


def replaced(fields: Fields, by: Fields) -> Fields:
    """A flag replaces the file's value, under whichever name the file has it."""
    gone = {key for keys in _ALTERNATIVES if keys & by.keys() for key in keys}
    return {key: value for key, value in fields.items() if key not in gone} | by


def optional(fields: Fields, key: str, read: Callable[[Any], T]) -> T | None:
    with about(key):
        return read(fields[key]) if key in fields else None
