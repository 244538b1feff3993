"""A student's own numbers for the inputs that a problem varies.

A class is marked long after its sheets went out, so nothing here may change what an id gives.
That is why the numbers come from a hash, and not from a library's generator.
"""

import hashlib
from dataclasses import replace
from decimal import Decimal

import numpy as np

from softmax_cli.classroom.ids import caseless
from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Problem
from softmax_cli.core.working import Working
from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import EXACT, Array, calculating, leaders

# Even whole numbers for several samples give a draw with no tie well within so many.
_DRAWS = 1000
# The range of the written numbers is widened by this part of itself, at each end.
_WIDENED_BY = 4


def for_student(written: Graph, student: str) -> Problem:
    """The first draw that has no tie for the prediction, and no input of zeros alone."""
    problem = written.problem
    if not problem.vary:
        return problem
    for draw in range(_DRAWS):
        own = {key: _drawn(problem, key, f"{caseless(student)}\n{draw}") for key in problem.vary}
        if all(values.any() for values in own.values()) and not _has_a_tie(Working(written, own)):
            return replace(problem, arrays={**problem.arrays, **own}, printed={})
    raise InputError("vary: the prediction is a tie however these are drawn. Vary another input.")


def _drawn(problem: Problem, key: str, seed: str) -> Array:
    """Evenly over the range of the written numbers, a little widened, and to their decimals."""
    is_turned = problem.layout == "CxH" if key.startswith("W") else problem.by_column
    written = problem.arrays[key].T if is_turned else problem.arrays[key]
    finite = [number for number in written.flat if number.is_finite()]
    decimals = max(0, *(-number.as_tuple().exponent for number in finite))
    steps = [int(number.scaleb(decimals, EXACT)) for number in finite]
    margin = max((max(steps) - min(steps)) // _WIDENED_BY, 1)
    low, high = min(steps) - margin, max(steps) + margin
    if min(steps) >= 0:
        # Activations that are not negative stay so.
        low = max(low, 0)
    source = hashlib.sha256(f"{seed}\n{decimals}\n{steps}".encode(errors="replace")).digest()

    def entry(position: int) -> Decimal:
        bits = hashlib.sha256(source + position.to_bytes(4)).digest()
        return Decimal(low + int.from_bytes(bits) % (high - low + 1)).scaleb(-decimals, EXACT)

    # A mask stays where it is.
    own = [entry(n) if number.is_finite() else number for n, number in enumerate(written.flat)]
    values = np.array(own).reshape(written.shape)
    return values.T if is_turned else values


@calculating()
def _has_a_tie(working: Working) -> bool:
    if "prediction" not in working.graph:
        return False
    return bool((leaders(working[working.graph.scores.name]).sum(axis=-1) > 1).any())
