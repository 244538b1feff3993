"""What passes outside its range: coarser rounding, and the noise of a program's floats."""

import numpy as np

from softmax_cli.core.stage import Stage
from softmax_cli.marking import habits as ways
from softmax_cli.marking.habits import Way, Ways
from softmax_cli.marking.response import FLOAT_ERROR
from softmax_cli.marking.reworking import Trial
from softmax_cli.marking.submission import Case
from softmax_cli.maths.arithmetic import Array
from softmax_cli.maths.formula import EACH_TERM

# The decimals or significant digits that a figure may be kept to, where the question does not say.
COARSE_DIGITS = (4, 3, 2)
# More digits than this are a program's.
_DIGITS_BY_HAND = 4
# For each type of float: the share of a value that storing it may lose, and its smallest number.
_FLOATS = {"float32": (2**-24, 2**-149), "float16": (2**-11, 2**-24), "bfloat16": (2**-8, 2**-133)}
# float32 can lose more than this from huge logits, but the result is then no longer right.
_WORST_FLOAT32 = 1e-3
# Enough passes to come near the worst of the noise. A large layer has room only for the fewest.
_MOST_PASSES, _FEWEST_PASSES = 48, 8


def coarse_way(case: Case, digits: tuple[int, ...] = COARSE_DIGITS) -> Way | None:
    """The plainest that gives the whole answer. Whole numbers alone are too easy a guess."""
    key, claim = case.key, case.claim
    in_ways = ways.coarse(key.steps_to(claim.stage.name), digits, claim.decimals)
    if claim.is_whole or len(in_ways) > key.budget(claim.stage.name):
        return None
    rows = case.rows(in_ways) + (0.0 if case.wrong else case.float_error())
    fitting = np.flatnonzero(claim.is_rounding_of(rows).all(axis=-1))
    return in_ways.each[fitting[0]] if len(fitting) else None


def is_a_programs(case: Case) -> bool:
    """Whether it is off only by the noise of floats, and of inputs that a program printed."""
    problem, claim = case.key.problem, case.claim
    kinds = {"float32", claim.answer.stored_as or "float32", *problem.stored_as}
    is_stored = claim.answer.stored_as or problem.stored_as or problem.print_tolerance
    if not is_stored and claim.decimals <= _DIGITS_BY_HAND:
        return False
    lost = max(_FLOATS[kind][0] for kind in kinds)
    smallest = max(_FLOATS[kind][1] for kind in kinds)
    size = claim.error / FLOAT_ERROR
    noise = 2 * (_Noisy(case, lost, {}).sway() + lost * size + smallest)
    if kinds == {"float32"}:
        noise = np.minimum(noise, _WORST_FLOAT32 * np.maximum(size, 1))
    if problem.print_tolerance:
        noise += _Noisy(case, 0.0, dict(problem.print_tolerance)).sway()
        noise += problem.print_tolerance.get(claim.stage.name, 0.0)
    return bool(claim.is_rounding_of(case.truth(), noise).all())


class _Noisy(Trial):
    """Each stage is off either way: by the share that is `lost`, and by a printout's rounding."""

    def __init__(self, case: Case, lost: float, print_tolerance: dict[str, float]) -> None:
        count = min(
            max(case.key.budget(case.claim.stage.name) // 100, _FEWEST_PASSES), _MOST_PASSES
        )
        super().__init__(case.key.graph, Ways([Way()] * count), [()], case.page())
        self._claim, self._lost, self._print_tolerance = case.claim, lost, print_tolerance

    def sway(self) -> Array:
        (rows,) = self._claim.among(self.unrounded(self._claim.stage.name))
        return np.asarray(np.nan_to_num(np.abs(rows - rows[0]), posinf=0).max(axis=0))

    def keep(self, stage: Stage, values: Array) -> Array:
        is_shared = stage.is_given and len(stage.axes) > 1 and not stage.axes[0].is_rows
        if stage.picked_from or stage.picks_among or (is_shared and not self.problem.is_exact):
            return values
        size = np.abs(np.nan_to_num(values, posinf=0, neginf=0))
        if stage.roundable == EACH_TERM or stage.marking.terms:
            # Each term of a sum adds noise of its own, however small the total comes out.
            terms = max(self.graph[stage.needs[0]].shape)
            size = size.max() * (np.sqrt(terms) if self._lost < _FLOATS["float16"][0] else 1)
        # numpy keeps this generator's sequence the same in every release, so no verdict changes.
        draws = np.random.RandomState([*stage.name.encode()])
        signs = draws.choice([-1.0, 1.0], (len(self.ways), *stage.shape))
        signs[0] = 0
        return np.asarray(
            values + signs * (self._lost * size + self._print_tolerance.get(stage.name, 0.0))
        )
