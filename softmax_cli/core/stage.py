"""A stage: one named array of the working, with all that other code needs to know about it."""

from collections.abc import Callable
from math import prod
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from softmax_cli import limits
from softmax_cli.maths.arithmetic import Array

T = TypeVar("T")
Phase: TypeAlias = Literal["forward", "loss", "gradients", "update", "after"]


class Axis(NamedTuple):
    # "sample", "input", "unit" or "class".
    noun: str
    size: int
    names: tuple[str, ...] | None = None

    def name_of(self, index: int) -> str:
        """A token such as " the" is put in quotes, so that its space shows."""
        name = self.names[index] if self.names else str(index)
        return name if name and name == name.strip() else f'"{name}"'

    @property
    def can_be_numbered(self) -> bool:
        """Whether it has no names, and is short enough to be given 1, 2, 3 as labels."""
        return not self.names and self.size <= limits.FEW_CLASSES

    def in_words(self, index: int) -> str:
        """Within a sentence: "dog", or "class 2"."""
        name = self.name_of(index)
        return f"{self.noun} {name}" if name.isdigit() else name


# Holds the place of an axis that was summed away, so that every stage broadcasts with the others.
ONE = Axis("", 1)


class Stage(NamedTuple):
    # The JSON key, the answer's name and the column's.
    name: str
    # Chooses its wording, its mistakes and where people round.
    kind: str
    axes: tuple[Axis, ...]
    # The stages whose values `work` is called with.
    needs: tuple[str, ...]
    work: Callable[..., Array]
    # Whether it is in the JSON, and so can be answered.
    listed: bool = True
    # Whether it is rounded on paper. A figure that is only copied or picked is not.
    rounded: bool = True
    # Whether people lay its last two axes out the other way round.
    turned: bool = False
    # "logits" or "probabilities", which stages of several kinds can be.
    role: str = ""
    phase: Phase = "forward"
    # For a logarithm: "nats", "bits" or "base-10 units".
    unit: str = ""

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(axis.size for axis in self.axes)

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def is_given(self) -> bool:
        return not self.needs

    @property
    def has_samples(self) -> bool:
        """Whether it has a row for each of several samples."""
        return self.axes[0].noun == "sample" and self.axes[0].size > 1

    @property
    def gradient_of(self) -> str:
        """For a gradient, the name of what it is taken with respect to."""
        return self.name.removeprefix("grad_")

    def is_a(self, kind: str) -> bool:
        return kind in (self.kind, self.role)

    def in_view(self, items: tuple[T, ...]) -> tuple[T, ...]:
        """One item for each axis, as people see them: in their order, with no spare axis."""
        return tuple(items[n] for n in self._seen)

    def laid_out(self, values: Array) -> Array:
        """The values as people see them: a number, a vector or a matrix."""
        return self._turned(values).reshape(self.in_view(self.shape))

    def taken_in(self, values: Array) -> Array:
        """The reverse of `laid_out`."""
        *front, rows, columns = self.shape
        return self._turned(values.reshape((*front, columns, rows) if self.turned else self.shape))

    @property
    def _seen(self) -> list[int]:
        order = list(range(len(self.axes)))
        if self.turned:
            order[-2:] = order[-1], order[-2]
        return [n for n in order if self.axes[n].size > 1 or self.axes[n].noun not in _SPARE]

    def _turned(self, values: Array) -> Array:
        return values.swapaxes(-1, -2) if self.turned else values


_SPARE = (ONE.noun, "sample")


def given(name: str, kind: str, axes: tuple[Axis, ...], values: Array) -> Stage:
    """An input is a stage too, so that a mistake can misread it and the wording can quote it."""
    return Stage(name, kind, axes, (), lambda: values, listed=False, rounded=False)


def copy(name: str, source: str, axes: tuple[Axis, ...]) -> Stage:
    """A stage that does nothing here, such as adding a bias that is not there."""
    return Stage(name, "copy", axes, (source,), lambda values: values, rounded=False)


class Block(NamedTuple):
    """A piece of the network: its forward stages, with their derivatives beside them."""

    forward: list[Stage]
    backward: list[Stage]
