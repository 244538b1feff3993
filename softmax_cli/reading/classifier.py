"""A classifier's problem: where it starts, its layers and its target."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from softmax_cli.core.problem import End, Layout, Problem
from softmax_cli.errors import Advice, InputError, about, given_twice, setting
from softmax_cli.maths.arithmetic import Array, as_decimal
from softmax_cli.maths.figures import Notation
from softmax_cli.networks.classifier import STARTS
from softmax_cli.reading.arrays import refuse_improper, refuse_unusable
from softmax_cli.reading.axis_names import KnownNames, are_real, own_numbers
from softmax_cli.reading.classes import Classes, read_labels
from softmax_cli.reading.fields import Fields, optional, read_numbers, read_settings
from softmax_cli.reading.fitting import fitted, refuse_if_one_list, refuse_miscounted
from softmax_cli.reading.keys import ARRAYS, ATTENTION_ARRAYS, OWN_LETTERS
from softmax_cli.reading.readings import Names, Reading, shape_of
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
    "mask": ("Q", "It is for attention. To mask a class, give it a logit or a bias of -inf."),
    "divide_by": ("Q", "It is for attention. To divide the logits, give a temperature."),
}
_CROSSED = "its names show that it runs the other way."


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
    if read_settings(fields).get("count_from"):
        raise InputError("count_from: batch gives positions from 0, for programs. Leave it out.")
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
    numbers, first = read_numbers(fields), settings.get("count_from", 0)

    def fit(readings: dict[str, Reading]) -> Problem:
        known = KnownNames({"class": labels} if labels else {})
        conventions = (settings.get("layout"), settings.get("bias_in_weights"))
        by_column = settings.get("by_column", False)
        network = Layers(readings, own_letters, known, *conventions, by_column)
        rows, width = np.zeros((0, len(labels or ()))), None
        if start in readings:
            rows = network.samples(start, is_one_picked=sample is not None)
            width = rows.shape[1]
            with about(own_letters.get(start, start)):
                picked = _picked(rows, sample, first)
                refuse_unusable(picked, masks="class" if start == "logits" else "")
                if start == "probabilities":
                    refuse_improper(picked, readings[start].stored_as, first)
        network.refuse_crossed_names()
        is_layout_open = network.is_layout_open(fields.get("target"))
        network.refuse_signs_of_the_other_layout(start, is_open=is_layout_open)
        arrays = {start: _picked(rows, sample, first), **network.layers(start, width), **numbers}
        classes = arrays.get("W2", rows).shape[1]
        refuse_miscounted(labels, classes, "class")
        target = _target(fields, Classes(classes, known, first), len(rows), by_column, sample)
        if sample is not None:
            known.by_noun.pop("sample", None)
        if target is not None:
            arrays["target"] = _picked(target, sample, first)
        return Problem(arrays, **settings, names=known.by_noun, is_layout_open=is_layout_open)

    return fitted(fields, ARRAYS, own_letters, fit)


def _picked(rows: Array, sample: int | None, first: int) -> Array:
    if sample is None:
        return rows
    if not 0 <= sample - first < len(rows):
        raise InputError(
            f"there is no sample {sample} in its {counted(len(rows), 'row')}. Count from {first}."
        )
    return np.asarray(rows[[sample - first]])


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
                fix = "To give a class or a row of shares for each sample, use {}."
                advice = Advice(fix, setting("targets"))
                raise InputError("it takes one class for all the samples.", advice)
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
    if "learning_rate" in fields and "W2" not in fields:
        rate = Notation().unabridged(as_decimal(read_numbers(fields)["learning_rate"].item())).text
        fix = "A step changes weights, so start from {} and {}. For a step on the logits, use {}."
        step = setting("let", f"moved = z - {rate}*grad_logits")
        raise InputError("learning_rate needs W2.", Advice(fix, setting("x"), setting("W"), step))
    for key, (needed, advice) in _NEEDS.items():
        if key in fields and needed not in fields:
            raise InputError(f"{key} needs {needed}.", advice)
    for key, other, why in (
        ("target", "targets", "Keep one."),
        ("bias_in_weights", "b1", "The bias is in one or the other."),
        ("bias_in_weights", "b2", "The bias is in one or the other."),
        ("temperature", "probabilities", "It divides the logits, so start from those."),
    ):
        if key in fields and other in fields:
            raise InputError(f"{key} cannot be given with {own_letters.get(other, other)}. {why}")


class LayerKeys(NamedTuple):
    """A layer's keys, with the nouns of its two axes."""

    weights: str
    bias: str
    ins: str
    outs: str


_HIDDEN_LAYER = LayerKeys("W1", "b1", "input", "unit")
_OUTPUT_LAYER = LayerKeys("W2", "b2", "unit", "class")


class Layers(NamedTuple):
    """One reading of each array, and the conventions that say how they run."""

    readings: Mapping[str, Reading]
    own_letters: Mapping[str, str]
    known: KnownNames
    layout: Layout | None
    bias_in_weights: End | None
    by_column: bool

    def samples(self, start: str, *, is_one_picked: bool) -> Array:
        """A row for each."""
        reading, noun = self.readings[start], STARTS[start]
        with about(self._name(start)):
            rows = reading.turned(self.by_column and reading.array.ndim > 1)
            if rows.array.shape[1] == 1 and self._inputs_taken() != 1:
                rows = rows.turned()
            would_fit = self._inputs_taken() in (None, len(rows.array))
            if would_fit and not is_one_picked:
                refuse_if_one_list(reading, "samples")
            if self.known.are_for(rows.rows, noun) and not self.known.are_for(rows.columns, noun):
                raise InputError(f"{_CROSSED} {self._turn_samples()}")
            return self._lined_up(rows, "sample", noun)

    def layers(self, start: str, width: int | None) -> dict[str, Array]:
        """`width` is the number of inputs, where that is known."""
        arrays, source = {}, self._name(start)
        for keys in self._keys:
            with about(self._name(keys.weights)):
                arrays[keys.weights] = self._weights(keys, source, width)
            if keys.bias in self.readings:
                with about(self._name(keys.bias)):
                    arrays[keys.bias] = self._bias(keys, arrays[keys.weights], width)
            source, width = keys.weights, arrays[keys.weights].shape[1]
        return arrays

    def refuse_crossed_names(self) -> None:
        """The weights' names must agree with the layout."""
        for keys in self._keys:
            others = self._named_without(keys)
            if others.are_crossed(self._less_the_bias(keys), keys.ins, keys.outs):
                raise InputError(f"{self._name(keys.weights)}: {_CROSSED} {self._turn(keys)}")

    def is_layout_open(self, target: object) -> bool:
        """Whether the other layout would fit just as well, by every shape and name."""

        def is_named(keys: LayerKeys) -> bool:
            own, others = self._less_the_bias(keys), self._named_without(keys)
            has_the_target = are_real(own.columns) and str(target) in own.columns
            is_known = others.are_for(own.rows, keys.ins) or others.are_for(own.columns, keys.outs)
            return is_known or has_the_target

        are_square = bool(self._keys) and all(map(self._is_square, self._keys))
        return are_square and not self.layout and not any(map(is_named, self._keys))

    def refuse_signs_of_the_other_layout(self, start: str, *, is_open: bool) -> None:
        """With no layout stated, nothing may point away from the usual one."""
        inputs = self.readings.get(start)
        is_column = inputs and inputs.is_typed and inputs.array.shape[1:] == (1,)
        for keys in filter(self._is_square, () if self.layout else self._keys):
            own = self.readings[keys.weights]
            if own.is_from_pytorch:
                raise self._either_way(keys, "from PyTorch or a .npy file")
            if is_open and are_real(own.rows) and not own_numbers(own.rows):
                raise self._either_way(keys, "nothing matches the names of its rows")
            if is_open and is_column and self._inputs_taken() != 1:
                raise self._either_way(keys, f"{self._name(start)} is a column, as in Wx")

    def _is_square(self, keys: LayerKeys) -> bool:
        rows, columns = self.readings[keys.weights].as_rows().array.shape
        return bool(1 < rows == columns)

    def _less_the_bias(self, keys: LayerKeys) -> Reading:
        """The weights as the layout has them, with names for the inputs' rows only."""
        own = self.readings[keys.weights].turned(self.layout == "CxH")
        names = {"first": own.rows[1:], "last": own.rows[:-1], None: own.rows}
        return own._replace(rows=names[self.bias_in_weights])

    def _named_without(self, keys: LayerKeys) -> KnownNames:
        """What the labels and the other arrays call each axis."""
        names: dict[str, Names] = {}
        for other in self._keys:
            if other is not keys:
                weights = self.readings[other.weights].turned(self.layout == "CxH")
                names |= {other.ins: weights.rows, other.outs: weights.columns}
            if bias := self.readings.get(other.bias):
                names[other.outs] = max(bias.rows, bias.columns, names.get(other.outs, ()), key=len)
        names = {noun: each for noun, each in names.items() if are_real(each)}
        return KnownNames(names | self.known.by_noun)

    def _either_way(self, keys: LayerKeys, why: str) -> InputError:
        return InputError(
            f"{self._name(keys.weights)}: it is square, and {why}, so it could run either way.",
            Advice(
                f"Add {{}} for a row for each {keys.outs} (as in PyTorch), "
                f"or {{}} for a row for each {self._fed(keys)}.",
                setting("layout", "CxH"),
                setting("layout", "HxC"),
            ),
        )

    @property
    def _keys(self) -> list[LayerKeys]:
        return [keys for keys in (_HIDDEN_LAYER, _OUTPUT_LAYER) if keys.weights in self.readings]

    @property
    def _folded(self) -> int:
        return int(self.bias_in_weights is not None)

    def _name(self, key: str) -> str:
        return self.own_letters.get(key, key)

    def _inputs_taken(self) -> int | None:
        """By the first layer, where its weights have rows to say so."""
        if not self._keys or (weights := self.readings[self._keys[0].weights]).array.ndim < 2:
            return None
        return len(weights.turned(self.layout == "CxH").array) - self._folded

    def _lined_up(self, reading: Reading, row_noun: str, column_noun: str) -> Array:
        """Names in the wrong number are left for the error about the shapes."""
        known = self.known.by_noun.get(column_noun)
        if known and len(known) != len(reading.columns):
            reading = reading._replace(columns=())
        return self.known.line_up(reading, row_noun, column_noun)

    def _bias(self, keys: LayerKeys, weights: Array, width: int | None) -> Array:
        bias, count = self.readings[keys.bias], weights.shape[1]
        if bias.array.ndim == 0:
            bias = bias._replace(array=np.repeat(bias.array, count))
        if width is None and bias.array.size != count and bias.array.size == len(weights):
            name = self._name(keys.weights)
            raise InputError(f"its length fits {name} only the other way round. {self._turn(keys)}")
        row = self._lined_up(bias.one_for_each(count, keys.outs), "", keys.outs)
        refuse_unusable(row, masks="class" if keys.outs == "class" else "")
        return row

    def _weights(self, keys: LayerKeys, source: str, width: int | None) -> Array:
        given = self.readings[keys.weights]
        refuse_unusable(given.as_rows().array)
        weights = given.turned(self.layout == "CxH")
        rows = len(weights.array)
        # A flat list has no rows to go by: it is one output's weights, or one input's.
        if given.array.ndim < 2 and width is not None and rows != width + self._folded:
            weights = weights.turned()
        if width is not None and len(weights.array) != width + self._folded:
            raise self._misfit(keys, given.as_rows().array, source, width)
        if not self._folded:
            return self._lined_up(weights, keys.ins, keys.outs)
        # The bias keeps its place, while the inputs' rows are put in order around it.
        array = self._lined_up(weights._replace(rows=()), "", keys.outs)
        places = list(range(len(array)))
        at = places.pop(0 if self.bias_in_weights == "first" else -1)
        names = tuple(weights.rows[place] for place in places) if weights.rows else ()
        order = [places[n] for n in self.known.order(names, keys.ins) or range(len(places))]
        return array[[*order[:at], at, *order[at:]]]

    def _fed(self, keys: LayerKeys) -> str:
        return "input" if keys.ins == "input" or "hidden" in self.own_letters else "activation"

    def _misfit(self, keys: LayerKeys, weights: Array, source: str, width: int) -> InputError:
        layout, needed = self.layout or "HxC", width + self._folded
        line, lines = ("row", len(weights)) if layout == "HxC" else ("column", weights.shape[1])
        fixes: list[str | Advice] = [self._turn(keys)] if needed in weights.shape else []
        if lines == needed + 1 and not self._folded and keys.bias not in self.readings:
            first = setting("bias_in_weights", "first")
            fixes.append(Advice(f"If one {line} is the bias, add {{}} (or last).", first))
        if not fixes and keys is self._keys[0]:
            start = next(self.readings[key].array for key in STARTS if key in self.readings)
            if start.ndim > 1 and lines - self._folded in start.shape:
                fixes.append(self._turn_samples())
        and_the_bias = " and one for the bias" if self._folded else ""
        has = f"{source} {'gives' if source == 'W1' else 'has'} {width:,}"
        return InputError(
            f"it is {shape_of(weights)}, but it needs a {line} for each "
            f"{self._fed(keys)}{and_the_bias}, and {has}.",
            *(fixes or [f"Give it {counted(needed, line)}, or correct {source}."]),
        )

    def _turn_samples(self) -> Advice:
        if self.by_column:
            return Advice("If it has a row for each sample, leave out {}.", setting("by_column"))
        return Advice("If the samples are columns, add {}.", setting("by_column"))

    def _turn(self, keys: LayerKeys) -> Advice:
        other, noun = ("HxC", self._fed(keys)) if self.layout == "CxH" else ("CxH", keys.outs)
        said = f"If {self._name(keys.weights)} has a row for each {noun}, add {{}}."
        return Advice(said, setting("layout", other))
