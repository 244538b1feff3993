"""Where a formula has no value: a division by 0, or the logarithm or root of a negative number."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from softmax_cli.maths.arithmetic import Array, floats
from softmax_cli.maths.evaluator import Evaluator
from softmax_cli.maths.formula import (
    LOGS,
    Call,
    Formula,
    Function,
    over,
    parts_of,
    power,
    sqrt,
    weigh,
)

_SUBSCRIPTS = "nij"
_PARTIAL = (over, sqrt, power, *LOGS.values())


def fault_in(formula: Formula, evaluator: Evaluator, weights: Sequence[Formula] = ()) -> str:
    """The innermost, as in "divides by 0". None counts where one of the `weights` is 0."""
    if isinstance(formula, Call) and formula.function is weigh:
        weight, body = formula.operands
        return fault_in(weight, evaluator, weights) or fault_in(body, evaluator, [*weights, weight])
    for part in parts_of(formula):
        if fault := fault_in(part, evaluator, weights):
            return fault
    if not (isinstance(formula, Call) and formula.function in _PARTIAL):
        return ""
    operands = [evaluator.evaluate(each, _SUBSCRIPTS) for each in formula.operands]
    for is_faulty, fault in _faults(formula.function, *operands):
        counts = (evaluator.evaluate(weight, _SUBSCRIPTS) != 0 for weight in weights)
        if np.any(is_faulty) and np.any(reduce(np.logical_and, counts, is_faulty)):
            return fault
    return ""


def _faults(
    function: Function, first: Array, second: Array | None = None
) -> Iterator[tuple[Array, str]]:
    if function is over:
        yield np.asarray(second == 0), "divides by 0"
    elif function is sqrt:
        yield first < 0, "takes the root of a negative number"
    elif second is not None:
        yield (first == 0) & (second < 0), "divides by 0"
        is_fraction = np.nan_to_num(floats(second) % 1) != 0
        yield (first < 0) & is_fraction, "raises a negative number to a fraction"
    else:
        yield first < 0, "takes the logarithm of a negative number"
        yield first == 0, "takes the logarithm of 0"
