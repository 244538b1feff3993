"""A problem's keys, from a file, from flags or from Python."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from softmax_cli.errors import InputError, about
from softmax_cli.reading import files
from softmax_cli.reading.text.json_text import by_known_name, parse_json

Fields: TypeAlias = dict[str, Any]

_OTHER_SPELLINGS = {
    "hidden": ("h", "activations"),
    "W2": ("W", "weights"),
    "b2": ("b", "bias", "biases"),
    "logits": ("z",),
    "layout": (),
    "labels": (),
    "temperature": (),
    "target": (),
    "log_base": (),
    "title": (),
    "description": (),
    "answers": (),
}
SPELLINGS = {
    spelling: key for key, others in _OTHER_SPELLINGS.items() for spelling in (key, *others)
}


def named_fields(values: Mapping[str, Any]) -> Fields:
    return by_known_name(values.items(), SPELLINGS)


def read_fields(path: str) -> Fields:
    with about(files.name_of(path)):
        if files.suffix_of(path) in (".csv", ".tsv", ".npy"):
            raise InputError(
                f"a problem file is JSON. Give an array with its flag, as in --logits {path}."
            )
        document = parse_json(files.read_text(path))
        if not isinstance(document, dict):
            raise InputError('a problem is a JSON object with keys, as in {"logits": [2, 1, 0]}.')
        return named_fields(document)
