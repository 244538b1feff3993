"""The same stages, rearranged where the textbook's form would lose digits."""

from collections.abc import Callable

import numpy as np

from softmax_cli.core.blocks.activation import sigmoid
from softmax_cli.core.blocks.loss import error
from softmax_cli.core.stage import Stage
from softmax_cli.core.working import Step, Working
from softmax_cli.maths.arithmetic import (
    Array,
    divide,
    exp,
    largest,
    ln_one_plus,
    times_matrix,
    total,
)


class Careful(Working):
    def work(self, stage: Stage) -> Array:
        rearranged = _BY_KIND.get(stage.kind)
        values = rearranged(Step(self, stage)) if rearranged else None
        return super().work(stage) if values is None else values


def _shift(step: Step) -> Array | None:
    # Subtract first: the division may be inexact, and large logits would drown their difference.
    if not step.follows("scale"):
        return None
    logits, temperature = step.before("scale").operands
    return divide(logits - largest(logits), temperature)


def _log(step: Step) -> Array | None:
    # The winner's term is 1. Leaving it out of the sum keeps a loss as small as 4e-18.
    if not step.follows("exp"):
        return None
    powers = step.operand(1) - largest(step.operand(1))
    return np.asarray(powers - ln_one_plus(_of_the_others(exp(powers))))


def _error(step: Step) -> Array | None:
    # For the winner p - y may be 0.999… - 1. The gradients add up to 0, so the others give it.
    if not step.follows("exp"):
        return None
    p, target, *divisors = step.operands
    errors, winner = error(p * total(target), target, *divisors), _winner(p)
    return np.where(winner, -total(np.where(winner, 0, errors)), errors)


def _jacobian(step: Step) -> Array | None:
    # Each row adds up to 0, which gives the diagonal with no 1 - 0.999….
    if not step.follows("exp"):
        return None
    slopes = step.stage.work(*step.operands)
    diagonal = np.eye(len(slopes), dtype=bool)
    return np.where(diagonal, -total(np.where(diagonal, 0, slopes)), slopes)


def _slope(step: Step) -> Array | None:
    # Far from 0, h is 1 to every digit kept, while 1 - h still has digits of its own.
    z, function = step.operand(0), step.working.problem.activation
    if function == "relu":
        return None
    stretch = 1 if function == "sigmoid" else 2
    return np.asarray(stretch**2 * sigmoid(stretch * z) * sigmoid(-stretch * z))


def _winner(scores: Array) -> Array:
    return np.asarray(np.arange(scores.shape[-1]) == scores.argmax(axis=-1, keepdims=True))


def _of_the_others(values: Array) -> Array:
    return total(np.where(_winner(values), 0, values))


# Each gives None where the textbook's form loses nothing.
_BY_KIND: dict[str, Callable[[Step], Array | None]] = {
    "dot": lambda step: times_matrix(step.operand(0), step.operand(1)),
    "shift": _shift,
    "log": _log,
    "error": _error,
    "jacobian": _jacobian,
    "slope": _slope,
}
