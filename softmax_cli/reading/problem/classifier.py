"""A classifier's problem: where it starts, its layers and its target."""

from typing import Any

import numpy as np

from softmax_cli.core.problem import Problem
from softmax_cli.errors import Advice, InputError, about, given_twice, setting
from softmax_cli.maths.arithmetic import Array
from softmax_cli.networks.classifier import STARTS
from softmax_cli.reading.arrays.usable import refuse_improper, refuse_unusable
from softmax_cli.reading.axis_names import KnownNames
from softmax_cli.reading.classes.labels import read_labels
from softmax_cli.reading.classes.reader import Classes
from softmax_cli.reading.fitting import fitted, refuse_miscounted
from softmax_cli.reading.keys import ARRAYS, ATTENTION_ARRAYS, OWN_LETTERS
from softmax_cli.reading.problem.fields import (
    Fields,
    optional,
    read_numbers,
    read_settings,
)
from softmax_cli.reading.problem.layers import Layers
from softmax_cli.reading.readings import Reading
from softmax_cli.text import counted, listed

# For a key, the key that it needs, and what to do about it.
_NEEDS: dict[str, tuple[str, str | Advice]] = {
    "W1": (
        "activation",
        Advice(
            "Add {}, sigmoid, tanh or none: it is never guessed.", setting("activation", "relu")
        ),
    ),
    "b1": ("W1", Advice("Add {}.", setting("W1"))),
    "activation": (
        "W1",
        Advice("Add {}, or leave it out: softmax follows the last layer anyway.", setting("W1")),
    ),
    "bias_in_weights": ("W2", "Leave it out, or give a layer."),
    "learning_rate": (
        "W2",
        Advice(
            "A step changes weights, so start from {} and {}. For a step on the logits, use {}.",
            setting("x"),
            setting("W"),
            setting("let", "moved = z - 0.1*grad_logits"),
        ),
    ),
    "mask": ("Q", "It is for attention. To mask a class, give it a logit or a bias of -inf."),
    "divide_by": ("Q", "It is for attention. To divide the logits, give a temperature."),
}


def read_classifier(fields: Fields, sample: int | None) -> Problem:
    fields, own_letters = _under_proper_names(fields)
    start = _the_one_start(fields, own_letters)
    problem = _fitted(fields, own_letters, start, sample)
    inputs = problem.arrays[start]
    weights = sum(problem.arrays[key].size for key in ("W1", "W2") if key in problem.arrays)
    return problem.with_precision_for(len(inputs) * (weights or inputs.shape[1]))


def read_layers(fields: Fields) -> Problem:
    """A problem in floats with no samples and no target yet. It may have no layer."""
    if given := [key for key in ATTENTION_ARRAYS if key in fields]:
        raise InputError(f"{given[0]} is for attention, which batch does not run. Use explain.")
    if "let" in fields:
        raise InputError("let: batch works no formulas of your own. Use explain, or leave it out.")
    fields, own_letters = _under_proper_names(fields)
    if "W2" not in fields and fields.keys() & {"b2", "hidden", "W1"}:
        raise InputError("W2 is missing. Add --w2, or give no layer for rows of logits.")
    start = "x" if "W1" in fields else "hidden" if "W2" in fields else "logits"
    left_out = (*STARTS, "target", "targets", "learning_rate", "no_shift")
    fields = {key: value for key, value in fields.items() if key not in left_out}
    return _fitted(fields, own_letters, start, None).in_floats()


def _fitted(fields: Fields, own_letters: dict[str, str], start: str, sample: int | None) -> Problem:
    _refuse_loose_ends(fields, own_letters)
    labels, settings = optional(fields, "labels", read_labels), read_settings(fields)
    numbers = read_numbers(fields)

    def fit(readings: dict[str, Reading]) -> Problem:
        known = KnownNames({"class": labels} if labels else {})
        conventions = (settings.get("layout"), settings.get("bias_in_weights"))
        network = Layers(
            readings, own_letters, known, *conventions, settings.get("by_column", False)
        )
        rows, width = np.zeros((0, len(labels or ()))), None
        if start in readings:
            rows = network.samples(start, is_one_picked=sample is not None)
            width = rows.shape[1]
            with about(own_letters.get(start, start)):
                picked = _picked(rows, sample)
                refuse_unusable(picked, masks="class" if start == "logits" else "")
                if start == "probabilities":
                    refuse_improper(picked, readings[start].stored_as)
        network.refuse_crossed_names()
        is_layout_open = network.is_layout_open(fields.get("target"))
        network.refuse_signs_of_the_other_layout(start, is_open=is_layout_open)
        arrays = {start: _picked(rows, sample), **network.layers(start, width), **numbers}
        classes = arrays.get("W2", rows).shape[1]
        refuse_miscounted(labels, classes, "class")
        target = _target(fields, Classes(classes, known), len(rows), network.by_column, sample)
        if sample is not None:
            known.by_noun.pop("sample", None)
        return Problem(
            arrays if target is None else {**arrays, "target": _picked(target, sample)},
            **settings,
            names=known.by_noun,
            is_layout_open=is_layout_open,
        )

    return fitted(fields, ARRAYS, own_letters, fit)


def _picked(rows: Array, sample: int | None) -> Array:
    if sample is None:
        return rows
    if not 0 <= sample < len(rows):
        raise InputError(
            f"there is no sample {sample} in its {counted(len(rows), 'row')}. Count from 0."
        )
    return rows[sample : sample + 1]


def _target(
    fields: Fields, classes: Classes, samples: int, by_column: bool, picked: int | None
) -> Array | None:
    def for_every_sample(value: Any) -> Array:
        if samples > 1 and picked is None:
            try:
                is_list = not isinstance(classes.index_or_vector(value), int)
            except InputError:
                is_list = isinstance(value, list) or len(str(value).replace(",", " ").split()) > 1
            if is_list:
                raise InputError(
                    "it takes one class for all the samples.",
                    Advice(
                        "To give a class or a row of shares for each sample, use {}.",
                        setting("targets"),
                    ),
                )
        return np.repeat(classes.shares(value), samples, axis=0)

    def for_each_sample(value: Any) -> Array:
        return classes.for_each_sample(value, samples, by_column=by_column)

    if "target" in fields:
        return optional(fields, "target", for_every_sample)
    return optional(fields, "targets", for_each_sample)


def _under_proper_names(fields: Fields) -> tuple[Fields, dict[str, str]]:
    fields, own_letters = dict(fields), {}
    for letter, key in OWN_LETTERS.items():
        if letter in fields and not (letter == "x" and "W1" in fields):
            if key in fields:
                raise given_twice(key, letter)
            fields[key], own_letters[key] = fields.pop(letter), letter
    if "W2" in own_letters and "b2" not in fields:
        own_letters["b2"] = "b"
    return fields, own_letters


def _the_one_start(fields: Fields, own_letters: dict[str, str]) -> str:
    given = [own_letters.get(key, key) for key in ARRAYS if key in fields]
    for late in ("probabilities", "logits"):
        if late in fields and (others := [name for name in given if name != late]):
            early = "logits" if "logits" in others else "layer"
            fix = f"Start from the {early} or from the {late}, not both."
            if late == "probabilities":
                fix += " To have yours marked, give them to check as --answer."
            raise InputError(f"{late} cannot be given with {listed(others)}. {fix}")
    if "W1" in fields and "hidden" in fields:
        raise InputError("hidden is worked out from W1, so it cannot be given too. Give x instead.")
    start = next((key for key in STARTS if key in fields), "x" if "W1" in fields else "hidden")
    missing = [key for key in (start, "W2") if key not in fields]
    if start in ("x", "hidden") and missing:
        fix = f"Add {listed(['{}'] * len(missing))}, or start from {{}} instead."
        raise InputError(
            f"{listed(missing)} {'is' if len(missing) == 1 else 'are'} missing.",
            Advice(fix, *map(setting, [*missing, "logits"])),
        )
    return start


def _refuse_loose_ends(fields: Fields, own_letters: dict[str, str]) -> None:
    for key, (needed, fix) in _NEEDS.items():
        if key in fields and needed not in fields:
            raise InputError(f"{key} needs {needed}.", fix)
    for key, other, why in (
        ("target", "targets", "Keep one."),
        ("bias_in_weights", "b1", "The bias is in one or the other."),
        ("bias_in_weights", "b2", "The bias is in one or the other."),
        ("temperature", "probabilities", "It divides the logits, so start from those."),
    ):
        if key in fields and other in fields:
            raise InputError(f"{key} cannot be given with {own_letters.get(other, other)}. {why}")
