"""What passes outside its range: coarser rounding, and the noise of a program's floats."""

import numpy as np

from softmax_cli.core.stage import Stage
from softmax_cli.marking import habits
from softmax_cli.marking.habits import Habit, Habits
from softmax_cli.marking.response import FLOAT_ERROR
from softmax_cli.marking.simulation import Simulation
from softmax_cli.marking.submission import Submission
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


def coarse_habit(submission: Submission, digits: tuple[int, ...] = COARSE_DIGITS) -> Habit | None:
    """The plainest that gives the whole answer. Whole numbers alone are too easy a guess."""
    key, response = submission.key, submission.response
    tried = habits.coarse(key.steps_to(response.stage.name), digits, response.decimals)
    if response.is_integer or len(tried) > key.budget(response.stage.name):
        return None
    rows = submission.rows(tried) + (0.0 if submission.wrong else submission.float_error())
    fitting = np.flatnonzero(response.is_rounding_of(rows).all(axis=-1))
    return tried.each[fitting[0]] if len(fitting) else None


def is_a_programs(submission: Submission) -> bool:
    """Whether it is off only by the noise of floats, and of inputs that a program printed."""
    problem, response = submission.key.problem, submission.response
    kinds = {"float32", response.answer.stored_as or "float32", *problem.stored_as}
    is_stored = response.answer.stored_as or problem.stored_as or problem.print_tolerance
    if not is_stored and response.decimals <= _DIGITS_BY_HAND:
        return False
    lost = max(_FLOATS[kind][0] for kind in kinds)
    smallest = max(_FLOATS[kind][1] for kind in kinds)
    size = response.error / FLOAT_ERROR
    noise = 2 * (_Noisy(submission, lost, {}).spread() + lost * size + smallest)
    if kinds == {"float32"}:
        noise = np.minimum(noise, _WORST_FLOAT32 * np.maximum(size, 1))
    if problem.print_tolerance:
        noise += _Noisy(submission, 0.0, dict(problem.print_tolerance)).spread()
        noise += problem.print_tolerance.get(response.stage.name, 0.0)
    return bool(response.is_rounding_of(submission.truth(), noise).all())


class _Noisy(Simulation):
    """Each stage is off either way: by the share that is `lost`, and by a printout's rounding."""

    def __init__(
        self, submission: Submission, lost: float, print_tolerance: dict[str, float]
    ) -> None:
        count = min(
            max(submission.key.budget(submission.response.stage.name) // 100, _FEWEST_PASSES),
            _MOST_PASSES,
        )
        super().__init__(
            submission.key.graph, Habits([Habit()] * count), [()], submission.shown_work()
        )
        self._response, self._lost, self._print_tolerance = (
            submission.response,
            lost,
            print_tolerance,
        )

    def spread(self) -> Array:
        (rows,) = self._response.among(self.unrounded(self._response.stage.name))
        return np.asarray(np.nan_to_num(np.abs(rows - rows[0]), posinf=0).max(axis=0))

    def keep(self, stage: Stage, values: Array) -> Array:
        is_shared = stage.is_given and len(stage.axes) > 1 and not stage.axes[0].is_rows
        if stage.picked_from or stage.argmax_of or (is_shared and not self.problem.is_decimal):
            return values
        size = np.abs(np.nan_to_num(values, posinf=0, neginf=0))
        if stage.roundable == EACH_TERM or stage.marking.terms:
            # Each term of a sum adds noise of its own, however small the total comes out.
            terms = max(
                next(self.graph[name].shape for name in stage.needs if self.graph[name].axes)
            )
            size = size.max() * (np.sqrt(terms) if self._lost < _FLOATS["float16"][0] else 1)
        # numpy keeps this generator's sequence the same in every release, so no verdict changes.
        draws = np.random.RandomState([*stage.name.encode()])
        signs = draws.choice([-1.0, 1.0], (len(self.habits), *stage.shape))
        signs[0] = 0
        return np.asarray(
            values + signs * (self._lost * size + self._print_tolerance.get(stage.name, 0.0))
        )
