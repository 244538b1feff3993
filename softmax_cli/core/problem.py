"""What is to be worked out, and an answer to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np

from softmax_cli import limits
from softmax_cli.core.stage import Axis
from softmax_cli.maths.arithmetic import Array, decimals, floats, is_exact

Start: TypeAlias = Literal["x", "hidden", "logits", "probabilities"]
Layout: TypeAlias = Literal["HxC", "CxH"]
LogBase: TypeAlias = Literal["e", "2", "10"]
Activation: TypeAlias = Literal["relu", "sigmoid", "tanh", "none"]
Reduction: TypeAlias = Literal["mean", "sum"]
End: TypeAlias = Literal["first", "last"]
Conversion: TypeAlias = Callable[[Array], Array]
# What each start has one number for.
START_NOUNS = {"x": "input", "hidden": "unit", "logits": "class", "probabilities": "class"}


class Layer(NamedTuple):
    # A row for each input, and one more where the bias is folded in. A column for each output.
    weights: Array
    # One row.
    bias: Array | None


class Part(NamedTuple):
    """What can be asked for: a whole stage, or the one entry at `place`."""

    name: str
    stage: str
    place: tuple[int, ...] | None = None


@dataclass(frozen=True, eq=False)
class Problem:
    """Every array has two axes, and all hold exact decimals or all hold floats."""

    start: Start
    # A row for each sample.
    inputs: Array
    # The output layer comes last, after the hidden one if there is one.
    layers: tuple[Layer, ...] = ()
    activation: Activation = "none"
    bias_in_weights: End | None = None
    temperature: Array | None = None
    top_k: int | None = None
    top_p: Array | None = None
    # For each sample, the share of the target that each class has.
    target: Array | None = None
    log_base: LogBase = "e"
    reduction: Reduction = "mean"
    learning_rate: Array | None = None

    # How it came in, and so how it goes out.
    layout: Layout = "HxC"
    by_column: bool = False
    # For the noun of an axis, the names along it.
    names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # The person's own letters, as in {"hidden": "x", "W2": "W"}.
    called: Mapping[str, str] = field(default_factory=dict)
    # A sentence on each header or index that was left out, though it looked like numbers.
    left_out: tuple[str, ...] = ()
    # For an input that a program printed, how far its rounding may have moved it.
    printed: Mapping[str, float] = field(default_factory=dict)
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

    @property
    def samples(self) -> Axis:
        return self.axis("sample", len(self.inputs))

    @property
    def classes(self) -> Axis:
        return self.axis(
            "class", (self.layers[-1].weights if self.layers else self.inputs).shape[1]
        )

    def axis(self, noun: str, size: int) -> Axis:
        return Axis(noun, size, self.names.get(noun))

    @property
    def is_small(self) -> bool:
        """Whether it is worked in exact decimals."""
        weights = sum(layer.weights.size for layer in self.layers)
        return len(self.inputs) * (weights or self.inputs.shape[1]) <= limits.EXACT_PRODUCTS

    @property
    def has_hard_target(self) -> bool:
        """Whether each sample's target is one class."""
        return self.target is not None and bool((self.target.max(axis=-1) == 1).all())

    @cached_property
    def masked(self) -> Array:
        """For each sample, the classes that can get no probability at all."""
        masks = self.layers[-1].bias if self.layers else self.inputs
        nothing = 0 if self.start == "probabilities" else -np.inf
        masked = False if masks is None else floats(masks) == nothing
        return np.broadcast_to(masked, (self.samples.size, self.classes.size))

    def constant(self, whole: int) -> Array:
        """A number of the same kind as the problem's own."""
        return np.array([[Decimal(whole) if is_exact(self.inputs) else float(whole)]])

    def without_bias(self, weights: Array) -> Array:
        rows = {None: slice(None), "first": slice(1, None), "last": slice(-1)}
        return weights[..., rows[self.bias_in_weights], :]

    def in_decimals(self) -> Self:
        return self._converted(decimals, decimals)

    def in_floats(self) -> Self:
        # Stored weights stay as they are, since a copy of a real model's would be large.
        return self._converted(floats, lambda rows: floats(rows) if is_exact(rows) else rows)

    def _converted(self, convert: Conversion, convert_weights: Conversion) -> Self:
        def optional(values: Array | None) -> Array | None:
            return None if values is None else convert(values)

        return replace(
            self,
            inputs=convert(self.inputs),
            layers=tuple(Layer(convert_weights(w), optional(b)) for w, b in self.layers),
            temperature=optional(self.temperature),
            top_p=optional(self.top_p),
            target=optional(self.target),
            learning_rate=optional(self.learning_rate),
        )


class Answer(NamedTuple):
    """A part's Decimals as typed, in its stage's own shape. A prediction is its class's index."""

    values: Array
    # Whether a matrix that is not square came the other way round from its weights.
    turned: bool = False
    # The type of float that it was stored as, where that is known.
    stored_as: str = ""
    # "nats" or "bits", where it says so.
    unit: str = ""
