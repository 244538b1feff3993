"""A problem worked the way that the user asked for."""

import sys
from typing import NamedTuple

import numpy as np

from softmax_cli.core.arithmetic import Array, calculating, floats, largest
from softmax_cli.core.careful import CAREFUL
from softmax_cli.core.problem import Problem
from softmax_cli.core.rounding import round_array
from softmax_cli.core.steps import GRADIENTS, MATRICES, NO_SHIFT, STAGES, TEXTBOOK, lacking
from softmax_cli.core.working import Working
from softmax_cli.errors import InputError


class Method(NamedTuple):
    digits: int = 3
    round_steps: bool = False
    shift: bool = True
    gradients: bool = False


class Solution(Working):
    """The right working of one problem. Every stage in `stages` fits in a double."""

    def __init__(self, problem: Problem, method: Method) -> None:
        steps = TEXTBOOK if method.round_steps else CAREFUL
        super().__init__(
            problem,
            steps if method.shift else {**steps, **NO_SHIFT},
            self._write_down if method.round_steps else None,
        )
        self.method = method
        if method.gradients and problem.target is None:
            raise InputError("gradients need the true class. Add it, as in --target 0.")
        skipped = (() if method.shift else ("max", "shifted")) + (
            () if method.gradients else GRADIENTS
        )
        self.stages = [s for s in STAGES if s not in skipped and not lacking(problem, s)]
        self._refuse_overflow()

    @property
    def winners(self) -> list[int]:
        """The likeliest class, or all that tie for it."""
        with calculating():
            return np.flatnonzero(self["logits"] - largest(self["logits"]) == 0).tolist()

    def _write_down(self, stage: str, values: Array) -> Array:
        return values if is_copied(self.problem, stage) else round_array(values, self.method.digits)

    def _refuse_overflow(self) -> None:
        layer, masked = self.problem.layer, self.problem.masked
        for stage in self.stages:
            if stage in MATRICES and layer and not layer.is_small:
                # Too large to build just for a look: its largest entry is enough.
                values = np.array([_peak(self.problem.inputs) * _peak(self["grad_logits"])])
            else:
                values = floats(self[stage])
            if stage in ("logits", "scaled", "shifted", "log_probabilities"):
                values = values[~masked]
            if stage == "loss" and (self.target[masked] != 0).any():
                continue
            if stage in ("exp", "sum") and not self.method.shift:
                _refuse_unshifted(float(values.max()))
            if not np.isfinite(values).all():
                raise too_large(stage)


def too_large(stage: str) -> InputError:
    return InputError(
        f"{stage}: a result is too large for a double (beyond ±1.8e308). "
        "Check the exponents of the numbers that go into it."
    )


def is_copied(problem: Problem, stage: str) -> bool:
    """Whether a stage only repeats or picks a figure, which leaves nothing to round."""
    return stage in ("max", "power", "prediction") or (stage == "logits" and problem.layer is None)


def _peak(values: Array) -> float:
    return float(np.abs(values).max())


def _refuse_unshifted(peak: float) -> None:
    if not sys.float_info.min <= peak <= sys.float_info.max:
        fault = "overflow a double" if peak > 1 else "all underflow to 0 in a double"
        raise InputError(
            f"without the max shift, the exponentials {fault}. "
            "This is what the shift is for: leave out --no-shift."
        )
