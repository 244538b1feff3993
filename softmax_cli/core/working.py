"""One pass through the stages, each worked when it is first asked for."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from softmax_cli.core.arithmetic import Array, calculating
from softmax_cli.core.problem import Layer, Problem

Step: TypeAlias = Callable[["Working"], Array]
Steps: TypeAlias = Mapping[str, Step]
Keep: TypeAlias = Callable[[str, Array], Array]


class Working:
    """`working["logits"]` is that stage's value.

    `steps` says how each stage is worked, so a mistake is a pass with one step swapped. `keep`
    says what is written down and carried on, so working on paper is a pass that rounds there.

    Classes run along the last axis, which a single number keeps with length 1. Any axes in front
    hold many passes at once: the rows of a batch, or the ways a student might have rounded.
    """

    def __init__(self, problem: Problem, steps: Steps, keep: Keep | None = None) -> None:
        self.problem = problem
        self._steps = steps
        self._keep = keep
        self._worked: dict[str, Array] = {}
        self._kept: dict[str, Array] = {}

    def __getitem__(self, stage: str) -> Array:
        if stage not in self._kept:
            self._kept[stage] = self.kept(stage, self.unrounded(stage))
        return self._kept[stage]

    def unrounded(self, stage: str) -> Array:
        """The stage as it follows from the figures kept so far, before its own rounding."""
        if stage not in self._worked:
            with calculating():
                self._worked[stage] = self._steps[stage](self)
        return self._worked[stage]

    def kept(self, stage: str, values: Array) -> Array:
        if self._keep is None:
            return values
        with calculating():
            return self._keep(stage, values)

    @property
    def scores(self) -> Array:
        """What the softmax is taken of."""
        return self["scaled" if self.problem.has_temperature else "logits"]

    @property
    def layer(self) -> Layer:
        assert self.problem.layer is not None
        return self.problem.layer

    @property
    def target(self) -> Array:
        assert self.problem.target is not None
        return self.problem.target
