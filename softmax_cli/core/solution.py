"""A problem worked the way that the user asked for."""

import sys
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from softmax_cli import limits
from softmax_cli.core.blocks.softmax import leaders
from softmax_cli.core.careful import Careful
from softmax_cli.core.plan import Plan
from softmax_cli.core.problem import Problem
from softmax_cli.core.stage import Stage
from softmax_cli.core.working import Step, Working
from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import Array, calculating, floats
from softmax_cli.maths.rounding import round_array

USUAL_DIGITS = 3


class Method(NamedTuple):
    round_steps: bool = False
    shift: bool = True
    gradients: bool = False
    jacobian: bool = False


class Solution(Careful):
    """The right working of one problem. `stages` are those wanted, and each fits in a double."""

    def __init__(self, problem: Problem, method: Method) -> None:
        super().__init__(Plan(problem, shift=method.shift))
        self.method = method
        self.digits = USUAL_DIGITS if problem.digits is None else problem.digits
        self.stages = self._wanted()
        self.refuse_overflow(self.stages)

    def work(self, stage: Stage) -> Array:
        return Working.work(self, stage) if self.method.round_steps else super().work(stage)

    def keep(self, stage: Stage, values: Array) -> Array:
        is_rounded = self.method.round_steps and stage.rounded
        return round_array(values, self.digits) if is_rounded else values

    def written(self, stage: Stage) -> Array:
        """On paper a logarithm is written down rounded, though the loss goes on from it in full."""
        values = self[stage.name]
        with calculating():
            return self.keep(stage._replace(rounded=True), values) if stage.is_a("log") else values

    def winners(self, sample: int = 0) -> list[int]:
        """The likeliest class, or all that tie for it."""
        with calculating():
            scores = Step(self, self.plan["prediction"]).operand(0)[sample]
            return np.flatnonzero(leaders(scores)).tolist()

    def _wanted(self) -> list[Stage]:
        problem, method, plan = self.problem, self.method, self.plan
        if method.gradients and problem.target is None:
            raise InputError("gradients need the true class. Add it, as in --target 0.")
        if method.jacobian and "jacobian" not in plan:
            raise InputError(
                "the Jacobian is for one sample. Pick it with --sample K."
                if problem.samples.size > 1
                else f"the Jacobian is for up to {limits.JACOBIAN_CLASSES:,} classes."
            )
        asked = [plan[part.stage] for part in problem.ask if part.stage in plan]
        goes_back = method.gradients or problem.learning_rate is not None
        goes_back = goes_back or any(stage.phase == "gradients" for stage in asked)
        return [
            stage
            for stage in plan
            if (goes_back or stage.phase != "gradients")
            and (method.jacobian or stage in asked or not stage.is_a("jacobian"))
        ]

    def refuse_overflow(self, stages: Iterable[Stage]) -> None:
        for stage in stages:
            if stage.is_given:
                continue
            if stage.is_a("weight_gradient") and not self.problem.is_small:
                # Too large to build just for a look: a bound on its largest entry is enough.
                inputs, gradient = (np.abs(values) for values in Step(self, stage).operands)
                with calculating():
                    values = inputs.max(axis=1) @ gradient.max(axis=1)
            else:
                values = floats(self[stage.name])
            if stage.kind in ("exp", "sum") and not self.method.shift:
                _refuse_unshifted(values.max(axis=-1))
            if (~np.isfinite(values) & ~may_be_infinite(self.problem, stage)).any():
                raise too_large(stage.name)


def may_be_infinite(problem: Problem, stage: Stage) -> Array:
    """Where a mask accounts for an infinity: in its own class, or in the loss if it is wanted."""
    masked = problem.masked
    if stage.kind in ("cross_entropy", "reduce") and problem.target is not None:
        is_hopeless = (masked & (problem.target != 0)).any(axis=-1, keepdims=True)
        return np.asarray(is_hopeless if stage.has_samples else is_hopeless.any())
    if stage.axes == (problem.samples, problem.classes):
        return masked
    return np.asarray(masked.all(axis=0) if stage.axes[-1].noun == "class" else False)


def too_large(name: str) -> InputError:
    return InputError(
        f"{name}: a result is too large for a double (beyond ±1.8e308). "
        "Check the exponents of the numbers that go into it."
    )


def _refuse_unshifted(peaks: Array) -> None:
    if peaks.min() < sys.float_info.min or peaks.max() > sys.float_info.max:
        fault = "overflow a double" if np.isinf(peaks).any() else "all underflow to 0 in a double"
        raise InputError(
            f"without the max shift, the exponentials {fault}. "
            "This is what the shift is for: leave out --no-shift."
        )
