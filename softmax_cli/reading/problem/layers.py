"""A problem's arrays, fitted to each other: the samples, and the layers that they go through."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from softmax_cli.core.problem import End, Layout
from softmax_cli.errors import Advice, InputError, about, setting
from softmax_cli.maths.arithmetic import Array
from softmax_cli.networks.classifier import STARTS
from softmax_cli.reading.arrays.usable import refuse_unusable
from softmax_cli.reading.axis_names import KnownNames, are_real, own_numbers
from softmax_cli.reading.fitting import refuse_if_one_list
from softmax_cli.reading.readings import Names, Reading, shape_of
from softmax_cli.text import counted

_CROSSED = "its names show that it runs the other way."


class LayerKeys(NamedTuple):
    """A layer's keys, with the nouns of its two axes."""

    weights: str
    bias: str
    ins: str
    outs: str


_HIDDEN_LAYER, _OUTPUT_LAYER = (
    LayerKeys("W1", "b1", "input", "unit"),
    LayerKeys("W2", "b2", "unit", "class"),
)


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
            if self._named_without(keys).are_crossed(
                self._less_the_bias(keys), keys.ins, keys.outs
            ):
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
