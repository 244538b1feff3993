"""Fields to a Problem whose shapes fit and whose numbers can be worked with."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import Any, TypeVar

import numpy as np

from softmax_cli import limits
from softmax_cli.core.arithmetic import Array, floats, is_exact
from softmax_cli.core.problem import Layer, Layout, Problem
from softmax_cli.errors import InputError, about
from softmax_cli.reading import settings
from softmax_cli.reading.arrays import Reading, read_array, unsettled
from softmax_cli.reading.classes import Classes, read_labels, refuse_other_order
from softmax_cli.reading.fields import Fields
from softmax_cli.reading.nested import as_rows, as_vector, one_for_each_class, place_of, shape_of
from softmax_cli.text import counted, listed

T = TypeVar("T")
Readings = dict[str, Reading]

_LAYER_KEYS = ("hidden", "W2", "b2")
_DECIMAL_COMMAS = " If 0,8 means 0.8, write it with a point."
_RUNS = {"HxC": "a row for each activation", "CxH": "a row for each class"}


def read_problem(fields: Fields, sample: int | None = None) -> Problem:
    _require_one_start(fields)
    labels = optional(fields, "labels", read_labels)
    layout = optional(fields, "layout", settings.read_layout)

    def fit(readings: Readings) -> tuple[Array, Layer | None]:
        start = "logits" if "logits" in readings else "hidden"
        with about(start):
            inputs = _chosen_row(readings[start].array, sample)
            refuse_unusable(inputs, masks=start == "logits")
        layer = fit_layer(readings, layout, len(inputs)) if start == "hidden" else None
        fit_labels(labels, readings, layer.weights.shape[1] if layer else len(inputs))
        return inputs, layer

    inputs, layer = settle(fields, (*_LAYER_KEYS, "logits"), fit)
    problem = with_settings(fields, inputs, layer, labels)
    target = optional(fields, "target", Classes(problem.classes, labels).distribution)
    problem = replace(problem, target=target)
    size = layer.weights.size if layer else len(inputs)
    return problem.in_decimals() if size <= limits.EXACT_WEIGHTS else problem.in_floats()


def read_layer(fields: Fields) -> Problem:
    """A problem in floats that has everything but its inputs and target. It may have no layer."""
    if "W2" not in fields and ("b2" in fields or "hidden" in fields):
        raise InputError("W2 is missing. Add --w2, or give no layer for rows of logits.")
    labels = optional(fields, "labels", read_labels)
    layout = optional(fields, "layout", settings.read_layout)

    def fit(readings: Readings) -> Layer:
        layer = fit_layer(readings, layout, None)
        fit_labels(labels, readings, layer.weights.shape[1])
        return layer

    layer = settle(fields, ("W2", "b2"), fit) if "W2" in fields else None
    return with_settings(fields, np.zeros(0), layer, labels).in_floats()


def optional(fields: Fields, key: str, read: Callable[[Any], T]) -> T | None:
    with about(key):
        return read(fields[key]) if key in fields else None


def with_settings(
    fields: Fields, inputs: Array, layer: Layer | None, labels: tuple[str, ...] | None
) -> Problem:
    temperature = optional(fields, "temperature", settings.read_temperature)
    return Problem(
        inputs,
        layer,
        temperature=np.array([1]) if temperature is None else temperature,
        log_base=optional(fields, "log_base", settings.read_log_base) or "e",
        labels=labels,
        title=optional(fields, "title", settings.read_free_text) or "",
        description=optional(fields, "description", settings.read_free_text) or "",
    )


def settle(fields: Fields, keys: tuple[str, ...], fit: Callable[[Readings], T]) -> T:
    """Read the arrays. Where a table has several readings, the shapes must leave just one."""
    choices = {}
    for key in filter(fields.__contains__, keys):
        with about(key):
            choices[key] = read_array(fields[key], matrix=key == "W2")
    fitting, errors = [], []
    for choice in product(*choices.values()):
        readings = dict(zip(choices, choice, strict=True))
        try:
            fitting.append((readings, fit(readings)))
        except InputError as error:
            errors.append(error)
    if not fitting:
        raise errors[-1]
    for key in choices:
        if fitting[0][0][key] is not fitting[-1][0][key]:
            with about(f"{key}: {fields[key]}"):
                raise unsettled(fitting[0][0][key].doubt or fitting[-1][0][key].doubt)
    return fitting[0][1]


def fit_layer(readings: Readings, layout: Layout | None, units: int | None) -> Layer:
    """`units` is the number of activations, where that is known."""
    with about("W2"):
        given = readings["W2"].array
        weights = as_rows(given)
        refuse_unusable(weights, masks=False)
        if layout is None and readings["W2"].often_by_class and 1 < len(weights) == len(weights.T):
            raise InputError(
                "it is square, and from PyTorch or a .npy file it could run either way. Add "
                f"--layout CxH for {_RUNS['CxH']} (as in PyTorch), "
                f"or --layout HxC for {_RUNS['HxC']}."
            )
        layer = Layer(weights, None, layout or "HxC")
        weights = layer.laid_out(weights)
        # A flat list has no rows to go by: it is one class's weights, or one activation's.
        if given.ndim < 2 and units is not None and len(weights) != units:
            weights = weights.T
        if units is not None and len(weights) != units:
            raise _misfit(as_rows(given), layer.layout, units)
    if "b2" not in readings:
        return layer._replace(weights=weights)
    with about("b2"):
        bias = readings["b2"].array
        classes = weights.shape[1]
        bias = np.repeat(bias, classes) if bias.ndim == 0 else as_vector(bias)
        if units is None and classes != len(bias) == len(weights):
            raise InputError(f"its length fits W2 only the other way round. {_turn(layer.layout)}")
        refuse_unusable(one_for_each_class(bias, classes), masks=True)
    return Layer(weights, bias, layer.layout)


def fit_labels(labels: tuple[str, ...] | None, readings: Readings, classes: int) -> None:
    if labels and len(labels) != classes:
        raise InputError(
            f"labels: there {'is' if len(labels) == 1 else 'are'} {counted(len(labels), 'name')} "
            f"for {counted(classes, 'class')}. Give one for each, or a .txt file with one a line."
        )
    refuse_other_order(labels, {key: reading.names for key, reading in readings.items()})


def refuse_unusable(array: Array, *, masks: bool) -> None:
    """Refuse NaN, infinities other than masks, and numbers that a double would turn into 0."""
    exact = is_exact(array)
    with np.errstate(all="ignore"):
        values = floats(array) if exact or array.dtype.itemsize > 8 else array
    if not exact and np.isfinite(values.min()) and np.isfinite(values.max()):
        return
    masked = (values == -np.inf) & masks
    mask_hint = "Only -inf in b2 or logits is allowed: it masks a class."
    for faulty, fault in (
        (np.isnan(values), "is NaN, which has no softmax. Find where it came from."),
        (np.isinf(values) & ~masked, f"is infinite. {mask_hint}"),
        (
            (values == 0) & (array != 0),
            "is too close to 0 for a double (the limit is 5e-324). Write 0.",
        ),
    ):
        if faulty.any():
            raise InputError(f"{place_of(tuple(np.argwhere(faulty)[0]))} {fault}")
    if masked.all():
        raise InputError("every class is masked with -inf. Leave at least one unmasked.")


def _require_one_start(fields: Fields) -> None:
    layer_keys = [key for key in _LAYER_KEYS if key in fields]
    if "logits" in fields and layer_keys:
        raise InputError(
            f"logits cannot be given with {listed(layer_keys)}. Start from the layer or from "
            "the logits, not both."
        )
    missing = [key for key in _LAYER_KEYS[:2] if key not in fields]
    if "logits" not in fields and missing:
        flags = listed([f"--{key.lower()}" for key in missing])
        raise InputError(
            f"{listed(missing)} {'is' if len(missing) == 1 else 'are'} missing. Add {flags}, "
            "or start from --logits instead."
        )


def _chosen_row(array: Array, sample: int | None) -> Array:
    rows = as_rows(array)
    if rows.shape[1] == 1:
        rows = rows.T
    if sample is None and len(rows) > 1:
        raise InputError(
            f"it has {len(rows):,} rows of {rows.shape[1]:,}. Pick one with --sample K (from 0), "
            f"or run them all with the batch command.{_DECIMAL_COMMAS * (rows.shape[1] == 2)}"
        )
    if not 0 <= (sample or 0) < len(rows):
        raise InputError(
            f"there is no sample {sample} in its {counted(len(rows), 'row')}. Count from 0."
        )
    return np.asarray(rows[sample or 0])


def _misfit(weights: Array, layout: Layout, units: int) -> InputError:
    wanted = "row" if layout == "HxC" else "column"
    fix = (
        _turn(layout)
        if units in weights.shape
        else f"Give it {counted(units, wanted)}, or mend hidden."
    )
    return InputError(
        f"it is {shape_of(weights)}, but layout {layout} needs a {wanted} for each activation, "
        f"and hidden has {units:,}. {fix}"
    )


def _turn(layout: Layout) -> str:
    other = "CxH" if layout == "HxC" else "HxC"
    return f"If W2 has {_RUNS[other]}, add --layout {other}."
