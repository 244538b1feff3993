"""What is to be worked out, and an answer to it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np

from softmax_cli import limits
from softmax_cli.core.arithmetic import Array, decimals, floats, is_exact

T = TypeVar("T")
Layout: TypeAlias = Literal["HxC", "CxH"]
LogBase: TypeAlias = Literal["e", "2", "10"]
LOG_BASES: tuple[LogBase, ...] = ("e", "2", "10")
Conversion: TypeAlias = Callable[[Array], Array]


class Layer(NamedTuple):
    """`weights` is always H×C. `layout` records how it came in, and so how it goes out."""

    weights: Array
    bias: Array | None
    layout: Layout

    @property
    def is_small(self) -> bool:
        return self.weights.size <= limits.EXACT_WEIGHTS

    def laid_out(self, matrix: Array) -> Array:
        """Turn an H×C matrix the way W2 came in, or turn it back."""
        return matrix.swapaxes(-1, -2) if self.layout == "CxH" else matrix

    def place(self, unit: T, of_class: T) -> tuple[T, T]:
        """A weight's row and column, the way W2 came in."""
        return (of_class, unit) if self.layout == "CxH" else (unit, of_class)


@dataclass(frozen=True, eq=False)
class Problem:
    """Every array holds exact decimals, or every array holds floats."""

    # The hidden activations, or the logits when there is no layer.
    inputs: Array
    layer: Layer | None
    temperature: Array
    # The share of the target that each class has.
    target: Array | None = None
    log_base: LogBase = "e"
    labels: tuple[str, ...] | None = None
    title: str = ""
    description: str = ""

    @property
    def classes(self) -> int:
        return int((self.layer.weights if self.layer else self.inputs).shape[-1])

    @property
    def has_temperature(self) -> bool:
        return bool(self.temperature[0] != 1)

    @property
    def masked(self) -> Array:
        """Which classes are masked with -inf."""
        masks = self.layer.bias if self.layer else self.inputs
        return np.zeros(self.classes, bool) if masks is None else floats(masks) == -np.inf

    def name_of(self, index: int) -> str:
        """A token such as " the" is put in quotes, so that its space shows."""
        name = self.labels[index] if self.labels else str(index)
        return name if name and name == name.strip() else f'"{name}"'

    def in_words(self, index: int) -> str:
        """A class within a sentence: "dog", or "class 2"."""
        name = self.name_of(index)
        return f"class {name}" if name.isdigit() else name

    def constant(self, whole: int) -> Array:
        """A number of the same kind as the problem's own."""
        return np.asarray(self.temperature * 0 + whole)

    def in_decimals(self) -> Self:
        return self._converted(decimals, decimals)

    def in_floats(self) -> Self:
        # Stored weights stay as they are, since a copy of a real model's would be large.
        return self._converted(
            floats, lambda matrix: floats(matrix) if is_exact(matrix) else matrix
        )

    def _converted(self, vector: Conversion, matrix: Conversion) -> Self:
        layer = self.layer
        if layer:
            bias = None if layer.bias is None else vector(layer.bias)
            layer = Layer(matrix(layer.weights), bias, layer.layout)
        return replace(
            self,
            inputs=vector(self.inputs),
            layer=layer,
            temperature=vector(self.temperature),
            target=None if self.target is None else vector(self.target),
        )


class Answer(NamedTuple):
    """One stage's Decimals as typed, with a matrix as H×C. A prediction is its class's index."""

    values: Array
    # Whether a matrix that is not square came the other way round from W2.
    turned: bool = False
