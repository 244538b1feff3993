"""A problem's values by their keys, from a file, from flags or from Python."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias, TypeVar

from softmax_cli.errors import Advice, InputError, about, did_you_mean, given_twice, setting
from softmax_cli.maths.arithmetic import Array
from softmax_cli.reading.keys import (
    CLASS_KEYS,
    KEYS,
    OWN_LETTERS,
    SPELLINGS,
    SYNONYMS,
    Kind,
    key_named,
)
from softmax_cli.text import folded, quoted

T = TypeVar("T")
Fields: TypeAlias = dict[str, Any]
_ALTERNATIVES = [*map(set, OWN_LETTERS.items()), {"target", "targets"}]
_LOG_SUM_EXP = ("lse = ln(sum(exp(z)))",)
_PENALTY = ("loss = ce + 0.01*sum(W2^2)",)
_WEIGHTS = ("cw = [1, 2, 1]", "loss = sum(cw[target]*losses)/sum(cw[target])")
# By folded name.
RECIPES = {
    "logsumexp": _LOG_SUM_EXP,
    "lse": _LOG_SUM_EXP,
    "labelsmoothing": ("loss = 0.9*ce - 0.1*mean(mean(ln(p)))",),
    "classweights": _WEIGHTS,
    "weight": _WEIGHTS,
    "l2": _PENALTY,
    "weightdecay": _PENALTY,
}


def named_fields(values: Mapping[str, Any]) -> Fields:
    fields: Fields = {}
    for spelling, value in values.items():
        key = key_named(str(spelling))
        if key is None:
            raise unknown_key(str(spelling))
        if key in fields:
            raise given_twice(key, spelling)
        fields[key] = value
    return fields


def of_the_problem(fields: Fields) -> Fields:
    if "questions" in fields:
        raise InputError(
            "this is a homework, where one problem is needed. Give one of its questions."
        )
    return {key: value for key, value in fields.items() if key not in CLASS_KEYS}


def unknown_key(name: str) -> InputError:
    usual = " The usual ones are hidden, W2, b2, logits, labels and target."
    hint = did_you_mean(name, SPELLINGS, SYNONYMS) or usual
    if folded(name) in RECIPES:
        return InputError(f"{quoted(name)} is not a known key.", how_to_write(folded(name)))
    return InputError(f"{quoted(name)} is not a known key.{hint}")


def replaced(fields: Fields, by: Fields) -> Fields:
    """A flag replaces the file's value, under whichever name. So does each formula."""
    gone = {key for keys in _ALTERNATIVES if keys & by.keys() for key in keys}
    if "let" in fields and "let" in by:
        by = by | {"let": formulas_by_name(fields["let"]) | formulas_by_name(by["let"])}
    return {key: value for key, value in fields.items() if key not in gone} | by


def formulas_by_name(value: Any) -> dict[str, Any]:
    """From an object, or from texts such as "lse = ln(sum(exp(z)))"."""
    if isinstance(value, Mapping):
        return {str(name): each for name, each in value.items()}
    texts = value if isinstance(value, list | tuple) else [value]
    formulas: dict[str, Any] = {}
    for text in texts:
        name, is_named, formula = text.partition("=") if isinstance(text, str) else ("", "", "")
        if not is_named:
            raise InputError('let: give each formula a name, as in "lse = ln(sum(exp(z)))".')
        if name.strip() in formulas:
            raise InputError(f"let: {quoted(name.strip())} is given twice. Keep one.")
        formulas[name.strip()] = formula.strip()
    return formulas


def optional(fields: Fields, key: str, read: Callable[[Any], T]) -> T | None:
    with about(key):
        return read(fields[key]) if key in fields else None


def read_settings(fields: Fields) -> dict[str, Any]:
    """Those that are given, under the names that a Problem has for them."""
    return _read(fields, "setting")


def read_numbers(fields: Fields) -> dict[str, Array]:
    return _read(fields, "number")


def _read(fields: Fields, kind: Kind) -> dict[str, Any]:
    readers = {key.name: key.read for key in KEYS.values() if key.kind == kind and key.read}
    values = {name: optional(fields, name, read) for name, read in readers.items()}
    return {name: value for name, value in values.items() if value is not None}


def how_to_write(recipe: str) -> Advice:
    return Advice("Write it as a formula, as in {}.", setting("let", *RECIPES[recipe]))
