"""The range of figures that pass. docs/marking.md states the rule."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

import numpy as np

from softmax_cli.core.problem import Answer
from softmax_cli.marking import habits
from softmax_cli.marking.key import AnswerKey
from softmax_cli.marking.response import FEWEST_DECIMALS, FLOAT_ERROR, Response, bound_of
from softmax_cli.marking.submission import Submission
from softmax_cli.maths.arithmetic import Array
from softmax_cli.maths.figures import at_places

# In last digits. It covers a rounded 1/sum, e as 2.718, log-sum-exp and 1 less the others.
_SLACK = 1.5
# At 2 decimals that much would pass figures that are plainly misrounded.
_MOST_SLACK = 0.005
# A paper that shows every stage has more choices of figures to go on from than are worth trying.
_MOST_CHOICES = 512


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
    if not (
        has_leeway
        or response.stage.marking.before_the_step
        or response.places.min() < FEWEST_DECIMALS
    ):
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
    choices = tuple(
        fixed | choice
        for choice in submission.key.once(_choices, submission.response.stage.name, shown)
    )
    return submission.rows(
        habits.from_shown_work(choices, has_hidden_digits=bool(fixed)), submission.passing
    )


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


def _choices(key: AnswerKey, name: str, shown: frozenset[str]) -> list[frozenset[str]]:
    """The sets of shown stages that one could go on from, none of them hidden behind the others."""

    def reached(copied: frozenset[str]) -> set[str]:
        needed = {name}
        for stage in reversed(key.graph.leading_to(name)):
            if stage.name in needed and stage.name not in copied:
                needed.update(stage.needs)
        return needed

    def grown(choice: frozenset[str], earlier: list[str]) -> Iterator[frozenset[str]]:
        yield choice
        needed = reached(choice)
        for position, other in enumerate(earlier):
            if other in needed:
                yield from grown(choice | {other}, earlier[position + 1 :])

    latest_first = [
        stage.name for stage in reversed(key.graph.leading_to(name)) if stage.name in shown
    ]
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
