"""What is to be worked out, and an answer to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING, Literal, NamedTuple, Self, TypeAlias

import numpy as np

from softmax_cli import limits
from softmax_cli.maths.arithmetic import Array, decimals, floats, is_decimal
from softmax_cli.maths.variable import Axis, AxisNoun, Index, Variable

if TYPE_CHECKING:
    from softmax_cli.core.definition import Definition

NetworkName: TypeAlias = Literal["classifier", "attention"]
Layout: TypeAlias = Literal["HxC", "CxH"]
LogBase: TypeAlias = Literal["e", "2", "10"]
Reduction: TypeAlias = Literal["mean", "sum"]
End: TypeAlias = Literal["first", "last"]


class Part(NamedTuple):
    """What can be asked for: a whole stage, one row of it, or one entry."""

    name: str
    stage: str
    # An index along each axis or, for a row, along the first.
    index: Index | None = None  # type: ignore[assignment]
    is_row: bool = False

    @property
    def is_entry(self) -> bool:
        return self.index is not None and not self.is_row

    def axes_in(self, stage: Variable) -> tuple[Axis, ...]:
        """Those that its answer has, as people see them."""
        return stage.in_view(stage.axes) if self.index is None else stage.axes[len(self.index) :]

    def size_in(self, stage: Variable) -> int:
        return prod(axis.size for axis in self.axes_in(stage))

    def indexes_in(self, stage: Variable) -> list[Index]:
        start = self.index or ()
        return [start + rest for rest in np.ndindex(stage.shape[len(start) :])]

    def first_index_in(self, stage: Variable) -> Index:
        start = self.index or ()
        return start + (0,) * (len(stage.axes) - len(start))

    @property
    def whole(self) -> "Part":
        return Part(self.stage, self.stage)


def entry_of(stage: Variable, indexes: tuple[int, ...]) -> Part:
    """`indexes` are as people see the stage."""
    axes = stage.in_view(tuple(range(len(stage.axes))))
    by_axis = dict(zip(axes, indexes, strict=True))
    name = ",".join(stage.axes[axis].unique_name_of(index) for axis, index in by_axis.items())
    at = tuple(by_axis.get(axis, 0) for axis in range(len(stage.axes)))
    return Part(f"{stage.name}[{name}]", stage.name, at)


def row_of(stage: Variable, row: int) -> Part:
    return Part(f"{stage.name}[{stage.axes[0].unique_name_of(row)}]", stage.name, (row,), True)


@dataclass(frozen=True, eq=False)
class Problem:
    # By key. Each has two axes: a row for each sample or token, or for weights, for each input.
    arrays: Mapping[str, Array]
    network: NetworkName = "classifier"
    # Whether those are exact decimals, and not floats.
    is_decimal: bool = False

    activation: str = "none"
    bias_in_weights: End | None = None
    top_k: int | None = None
    log_base: LogBase = "e"
    reduction: Reduction = "mean"
    is_causal: bool = False
    no_shift: bool = False
    # The person's own formulas, by name, in the order of working.
    let: Mapping[str, "Definition"] = field(default_factory=dict)

    # How it came in, and so how it goes out.
    layout: Layout = "HxC"
    # Whether the weights are square, and nothing says which way they run.
    is_layout_open: bool = False
    by_column: bool = False
    count_from: int = 0
    # For the noun of an axis, the names along it.
    names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # And what an answer writes for each index, where that is not the index itself.
    numbering: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # The person's own letters, as in {"hidden": "x", "W2": "W"}.
    own_letters: Mapping[str, str] = field(default_factory=dict)
    # A sentence on each header or index that was left out, though it looked like numbers.
    left_out: tuple[str, ...] = ()
    # For an input that a program printed, how far its rounding may have moved it.
    print_tolerance: Mapping[str, float] = field(default_factory=dict)
    # The types of float that the inputs were stored as.
    stored_as: tuple[str, ...] = ()

    title: str = ""
    description: str = ""
    digits: int | None = None
    tolerance: Decimal | None = None
    # The share of its points that an answer earns by following through.
    carry_forward: Decimal = Decimal(1)
    # The points for each part.
    ask: Mapping[Part, Decimal] = field(default_factory=dict)
    # Whether it gave some of those, and did not leave them all at 1.
    has_points: bool = False
    # Those at which it is evaluated too, side by side.
    other_temperatures: tuple[Array, ...] = ()
    # As its file has them, if it has any.
    answers: object = None

    def axis(self, noun: AxisNoun, size: int, *, is_rows: bool = False) -> Axis:
        names, numbering = self.names.get(noun), self.numbering.get(noun)
        return Axis(noun, size, names, is_rows, numbering, self.count_from)

    def unnamed_axis(self, noun: AxisNoun, size: int) -> Axis:
        return Axis(noun, size, count_from=self.count_from)

    def counted_from_one(self) -> Self:
        """As a course that counts from 1 means it: a target that was typed as 2 is the second."""
        target = self.arrays.get("target")
        if target is None or self.names.get("class") or target[:, 0].any():
            return self
        return replace(self, arrays={**self.arrays, "target": np.roll(target, -1, axis=-1)})

    @cached_property
    def has_mask(self) -> bool:
        """Whether some class or key has a probability of 0, which accounts for infinities."""
        masks = (
            self.arrays[key] for key in ("b2", "logits", "scores", "mask") if key in self.arrays
        )
        has_zero = not self.arrays.get("probabilities", np.ones(1)).all()
        return self.is_causal or has_zero or any(np.isinf(floats(each)).any() for each in masks)

    @property
    def has_own_loss(self) -> bool:
        return "loss" in self.let

    @property
    def shifts(self) -> bool:
        """Whether its working has the max shift. Asking for a part of that keeps it."""
        return not self.no_shift or any(part.stage in ("max", "shifted") for part in self.ask)

    def with_the_shift(self) -> Self:
        """On that route it has every stage that can be answered."""
        return replace(self, no_shift=False) if self.no_shift else self

    def without_the_shift(self) -> Self:
        return replace(self, no_shift=True)

    def with_numbers(self, inputs: Mapping[str, Array]) -> Self:
        """Other numbers for some of its arrays, which no program printed."""
        if not inputs:
            return self
        return replace(self, arrays={**self.arrays, **inputs}, print_tolerance={})

    def constant(self, integer: int) -> Array:
        """A number of the same kind as the problem's own."""
        return np.asarray(Decimal(integer) if self.is_decimal else float(integer))

    def with_precision_for(self, products: int) -> Self:
        """In exact decimals, unless it takes too many products."""
        if products > limits.EXACT_PRODUCTS:
            return self.in_floats()
        arrays = {key: decimals(values) for key, values in self.arrays.items()}
        return replace(self, arrays=arrays, is_decimal=True)

    def at_temperature(self, temperature: Array) -> Self:
        """A temperature of 1 changes nothing, and so has no stage."""
        arrays = {key: values for key, values in self.arrays.items() if key != "temperature"}
        if temperature.item() == 1:
            ask = {part: worth for part, worth in self.ask.items() if part.stage != "scaled"}
            return replace(self, arrays=arrays, ask=ask)
        arrays["temperature"] = decimals(temperature) if self.is_decimal else floats(temperature)
        return replace(self, arrays=arrays)

    def in_floats(self) -> Self:
        # Stored weights stay as they are, since a copy of a real model's would be large.
        arrays = {
            key: values if key.startswith("W") and not is_decimal(values) else floats(values)
            for key, values in self.arrays.items()
        }
        return replace(self, arrays=arrays, is_decimal=False)


class Answer(NamedTuple):
    """A part's Decimals as typed, in its stage's own shape. A prediction is its class's index."""

    values: Array
    # Whether a matrix that is not square came the other way round from its weights.
    is_transposed: bool = False
    # The type of float that it was stored as, where that is known.
    stored_as: str = ""
    # "nats" or "bits", where it says so.
    unit: str = ""
    # What stood beside it, and is not marked.
    remarks: tuple[str, ...] = ()
