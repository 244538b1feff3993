"""The figures that pass: a range, coarser rounding and float noise. See docs/marking.md."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

import numpy as np

from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Answer
from softmax_cli.core.stage import Stage
from softmax_cli.marking import habits
from softmax_cli.marking.habits import Habit, Habits
from softmax_cli.marking.key import Submission
from softmax_cli.marking.response import FEWEST_DECIMALS, FLOAT_ERROR, Response, bound_of
from softmax_cli.marking.simulation import Simulation
from softmax_cli.maths.arithmetic import Array
from softmax_cli.maths.figures import at_places
from softmax_cli.maths.formula import EACH_TERM

# In last digits. It covers a rounded 1/sum, e as 2.718, log-sum-exp and 1 less the others.
_SLACK = 1.5
# At 2 decimals that much would pass figures that are plainly misrounded.
_MOST_SLACK = 0.005
# A paper that shows every stage has more choices of figures to go on from than are worth trying.
_MOST_CHOICES = 512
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


class Range(NamedTuple):
    """For each entry, the least and the greatest figure that passes."""

    low: Array
    high: Array
    # The decimals that those figures have.
    places: Array

    def holds(self, response: Response) -> Array:
        figures, error = response.figures, response.error
        return np.asarray((self.low - error <= figures) & (figures <= self.high + error))


def range_of(submission: Submission) -> Range:
    """Around the truth or, after wrong figures or mistakes, around what those give."""
    response, tolerance = submission.response, submission.key.problem.tolerance
    is_around_the_truth = not (submission.wrong or submission.known)
    error = submission.float_error() if is_around_the_truth else 0.0
    expected = expected_from_shown_work(submission) + error
    if is_around_the_truth:
        expected[0] = submission.truth()
    half = response.unit / 2 + np.minimum(response.leeway, bound_of(expected[0]))
    if tolerance is None:
        low, high = _reach_of_rounding(submission, expected, error)
        low = np.minimum(low, _least(expected) - half)
        high = np.maximum(high, _most(expected) + half)
    else:
        low = np.minimum(_least(expected) - float(tolerance), expected[0] - half)
        high = np.maximum(_most(expected) + float(tolerance), expected[0] + half)
    return Range(_figure_above(low, response), _figure_below(high, response), response.places)


def as_printed(submission: Submission, found: Range) -> Range:
    """A range whose ends pass when they are typed.

    They may be judged more strictly than the answer was: 0.6 is padded where 55.7 is not, and a
    plain figure has none of a formula's leeway. The range is then the one that they are held to.
    """
    response, has_leeway = submission.response, submission.response.leeway.any()
    is_short = response.places.min() < FEWEST_DECIMALS
    if not (has_leeway or response.stage.marking.before_the_step or is_short):
        return found
    places = np.minimum(found.places, response.decimals) if has_leeway else found.places
    for figures in (found.low, found.high, np.clip(response.values, found.low, found.high)):
        typed = np.array([Decimal(at_places(*each)) for each in zip(figures, places, strict=True)])
        end = submission.key.response(response.part, Answer(typed))
        if has_leeway or (end.places > response.places).any():
            stricter = submission.with_figures(end)
            return as_printed(stricter, range_of(stricter))
    return found


def expected_from_shown_work(submission: Submission) -> Array:
    """What comes, with no rounding, of each choice of the person's passing figures."""
    fixed = frozenset(response.stage.name for response in submission.wrong)
    shown = frozenset(response.stage.name for response in submission.passing)
    of_the_passing = submission.key.of_the_graph(_choices, submission.response.stage.name, shown)
    choices = tuple(fixed | choice for choice in of_the_passing)
    tried = habits.from_shown_work(choices, has_hidden_digits=bool(fixed))
    return submission.rows(tried, submission.passing)


def _reach_of_rounding(
    submission: Submission, expected: Array, error: Array | float
) -> tuple[Array, Array]:
    response = submission.response
    rows = np.concatenate([expected, *(rows + error for rows in _on_paper(submission))])
    low, high = _least(rows), _most(rows)
    needs_rounding = np.abs(expected[0] - _figure_below(expected[0], response)) > 2 * response.error
    slack = np.where(needs_rounding, np.minimum(_SLACK * response.unit, _MOST_SLACK), 0)
    low, high = -_reach_above(-low, slack, response), _reach_above(high, slack, response)
    bounds = bound_of(expected)
    return np.maximum(low, _least(expected - bounds)), np.minimum(high, _most(expected + bounds))


def _reach_above(values: Array, slack: Array, response: Response) -> Array:
    """The last step is rounded, or cut towards 0. A whole number is too easy a guess for slack."""
    rounded = values + response.unit / 2 + response.leeway
    cut = np.where(values < 0, _figure_above(values, response), values)
    with_slack = _figure_below(values + slack + response.leeway, response)
    with_slack = np.where(with_slack == np.round(with_slack), values, with_slack)
    return np.asarray(np.max([rounded, cut, with_slack], axis=0))


def _on_paper(submission: Submission) -> Iterator[Array]:
    """Each figure that is shown only adds rows, so showing work never narrows a range."""
    key, response = submission.key, submission.response
    if np.isinf(response.places).all() and not response.leeway.any():
        return
    earlier = (each.decimals for each in (*submission.passing, *submission.wrong))
    for decimals in {response.decimals, *(min(each, response.decimals) for each in earlier)}:
        tried = habits.on_paper(key.steps_to(response.stage.name), decimals)
        if len(tried) <= key.budget(response.stage.name):
            yield submission.rows(tried)
            yield from (submission.rows(tried, [shown]) for shown in submission.passing)


def _choices(graph: Graph, name: str, shown: frozenset[str]) -> list[frozenset[str]]:
    """The sets of shown stages that one could go on from, none of them hidden behind the others."""

    def reached(copied: frozenset[str]) -> set[str]:
        needed = {name}
        for stage in reversed(graph.leading_to(name)):
            if stage.name in needed and stage.name not in copied:
                needed.update(stage.needs)
        return needed

    def grown(choice: frozenset[str], earlier: list[str]) -> Iterator[frozenset[str]]:
        yield choice
        needed = reached(choice)
        for position, other in enumerate(earlier):
            if other in needed:
                yield from grown(choice | {other}, earlier[position + 1 :])

    latest_first = [stage.name for stage in reversed(graph.leading_to(name)) if stage.name in shown]
    return list(islice(grown(frozenset(), latest_first), _MOST_CHOICES))


def _most(rows: Array) -> Array:
    """Work that broke down counts for nothing. The first, plain row always counts."""
    return np.asarray(np.where(np.isfinite(rows), rows, rows[0]).max(axis=0))


def _least(rows: Array) -> Array:
    return -_most(-rows)


def _figure_below(values: Array, response: Response) -> Array:
    """The greatest figure, at the decimals judged, that is not above each value."""
    scale = 10.0**response.places
    in_last_digits = values * scale
    # So that 0.29 × 100, which is 28.999… in floats, stays 29.
    nudge = np.maximum(FLOAT_ERROR * np.abs(in_last_digits), 1e-9)
    figures = np.floor(in_last_digits + nudge) / scale
    fits_in_a_float = np.abs(in_last_digits) < 1 / FLOAT_ERROR
    # Adding 0 turns -0 into 0.
    return np.where(fits_in_a_float, figures, values) + 0.0


def _figure_above(values: Array, response: Response) -> Array:
    return -_figure_below(-values, response)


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
        key, self._response = submission.key, submission.response
        count = min(max(key.budget(self._response.stage.name) // 100, _FEWEST_PASSES), _MOST_PASSES)
        passes = Habits([Habit()] * count)
        super().__init__(key.graph, key.inputs, passes, [()], submission.shown_work())
        self._lost, self._print_tolerance = lost, print_tolerance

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
            arrays = (self.graph[name] for name in stage.needs if self.graph[name].axes)
            terms = max(next(arrays).shape)
            size = size.max() * (np.sqrt(terms) if self._lost < _FLOATS["float16"][0] else 1)
        # numpy keeps this generator's sequence the same in every release, so no verdict changes.
        draws = np.random.RandomState([*stage.name.encode()])
        signs = draws.choice([-1.0, 1.0], (len(self.habits), *stage.shape))
        signs[0] = 0
        noise = self._lost * size + self._print_tolerance.get(stage.name, 0.0)
        return np.asarray(values + signs * noise)
