"""A student's own numbers for the inputs that a problem varies.

A record that is lost, or was never made, is made again from these draws, so nothing here may
change what an id gives. That is why they come from a hash, and not from a generator.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from typing import TypeAlias

import numpy as np

from softmax_cli.classroom.homework import ClassProblem
from softmax_cli.classroom.spreadsheet import caseless
from softmax_cli.core.evaluation import Evaluation
from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Problem
from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import EXACT, Array, calculating, floats, leaders
from softmax_cli.networks import graph_of
from softmax_cli.text import counted

# Even whole numbers for several samples give a draw with no tie well within so many.
_DRAWS = 1000
# The range of the written numbers is widened by this part of itself, at each end.
_WIDENED_BY = 4
# Where one draw in ten is fair, so many leave about one student in 40,000 without.
_FAIR_DRAWS = 100
# A zero in one of these is a dead unit, a tie or a cut class, and spares the student some work.
_SPARED_BY_A_ZERO = ("hidden", "shifted", "filtered")

Draw: TypeAlias = dict[str, Array]


def graph_to_draw_on(problem: Problem) -> Graph:
    """No route or formula may move a draw, and `fair` counts the zeros in `shifted`."""
    return graph_of(replace(problem.with_the_shift(), let={}))


def drawn_for(assigned: ClassProblem, written: Graph, student: str) -> Draw:
    """The first draw or, with `fair`, the first of those that have the fewest extra zeros."""
    if not assigned.vary:
        return {}
    seed = caseless(student) + (f"\n{fingerprint(assigned)}" if assigned.fair else "")
    draws = _draws(written, assigned.vary, seed)
    own = _fairest(written, draws) if assigned.fair else next(draws, None)
    if own is None:
        raise InputError(
            "vary: the prediction is a tie however these are drawn. Vary another input."
        )
    return own


def refuse_unfair(assigned: ClassProblem, written: Graph, draws: Sequence[Draw]) -> None:
    """Where the file does not say. It may be one whose sheets are already out."""
    if assigned.fair is not None or not assigned.vary:
        return
    ours = Evaluation(written)
    if unfair := sum(_extra_zeros(ours, draw) > 0 for draw in draws):
        raise InputError(
            f"{unfair:,} of {counted(len(draws), 'student')} would get more dead units, "
            'ties or cut classes than the written problem has. For new sheets, add "fair": true to '
            'the file. For sheets that are already out, add "fair": false.'
        )


def _draws(written: Graph, vary: Sequence[str], seed: str) -> Iterator[Draw]:
    """Those that have no tie for the prediction, and no input of zeros alone."""
    for draw in range(_DRAWS):
        own = {key: _drawn(written.problem, key, f"{seed}\n{draw}") for key in vary}
        has_no_empty_input = all(values.any() for values in own.values())
        if has_no_empty_input and not _has_a_tie(Evaluation(written, own)):
            yield own


def _fairest(written: Graph, draws: Iterator[Draw]) -> Draw | None:
    ours = Evaluation(written)
    by_extra_zeros: dict[int, Draw] = {}
    for draw in islice(draws, _FAIR_DRAWS):
        by_extra_zeros.setdefault(_extra_zeros(ours, draw), draw)
        if 0 in by_extra_zeros:
            break
    return by_extra_zeros[min(by_extra_zeros)] if by_extra_zeros else None


@calculating()
def _extra_zeros(ours: Evaluation, draw: Draw) -> int:
    theirs = Evaluation(ours.graph, draw)
    names = (name for name in _SPARED_BY_A_ZERO if name in ours.graph)
    return sum(max(int((theirs[name] == 0).sum() - (ours[name] == 0).sum()), 0) for name in names)


def fingerprint(assigned: ClassProblem) -> str:
    """The numbers and settings that a fair draw is seeded with. Nothing may ever be added."""
    problem = assigned.problem
    numbers = {key: floats(problem.arrays[key]).tolist() for key in sorted(problem.arrays)}
    settings = [problem.activation, problem.bias_in_weights, problem.top_k, problem.log_base]
    return repr([numbers, *settings, problem.reduction, problem.is_causal, sorted(assigned.vary)])


def _drawn(problem: Problem, key: str, seed: str) -> Array:
    """Evenly over the range of the written numbers, a little widened, and to their decimals."""
    written = as_written(problem, key, problem.arrays[key])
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
    return as_written(problem, key, np.array(own).reshape(written.shape))


def as_written(problem: Problem, key: str, values: Array) -> Array:
    """An input laid out as on the sheet, or the reverse of that."""
    is_turned = problem.layout == "CxH" if key.startswith("W") else problem.by_column
    return values.T if is_turned else values


@calculating()
def _has_a_tie(evaluation: Evaluation) -> bool:
    if "prediction" not in evaluation.graph:
        return False
    return bool((leaders(evaluation[evaluation.graph.scores.name]).sum(axis=-1) > 1).any())
