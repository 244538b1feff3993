"""The range of figures that pass. docs/marking.md states the rule."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

import numpy as np

from softmax_cli.core.problem import Answer
from softmax_cli.marking import habits as ways
from softmax_cli.marking.key import AnswerKey
from softmax_cli.marking.response import FEWEST_DECIMALS, FLOAT_ERROR, Claim, bound_of
from softmax_cli.marking.submission import Case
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

    def holds(self, claim: Claim) -> Array:
        figures, error = claim.figures, claim.error
        return np.asarray((self.low - error <= figures) & (figures <= self.high + error))


def range_of(case: Case) -> Range:
    """Around the truth or, in a case with wrong figures or mistakes, around what those give."""
    claim, tolerance = case.claim, case.key.problem.tolerance
    is_around_the_truth = not (case.wrong or case.known)
    error = case.float_error() if is_around_the_truth else 0.0
    centres = centres_of(case) + error
    if is_around_the_truth:
        centres[0] = case.truth()
    half = claim.unit / 2 + np.minimum(claim.leeway, bound_of(centres[0]))
    if tolerance is None:
        low, high = _reach_of_rounding(case, centres, error)
        low = np.minimum(low, _least(centres) - half)
        high = np.maximum(high, _most(centres) + half)
    else:
        low = np.minimum(_least(centres) - float(tolerance), centres[0] - half)
        high = np.maximum(_most(centres) + float(tolerance), centres[0] + half)
    return Range(_figure_above(low, claim), _figure_below(high, claim), claim.places)


def as_printed(case: Case, found: Range) -> Range:
    """A range whose ends pass when they are typed.

    They may be judged more strictly than the answer was: 0.6 is padded where 55.7 is not, and a
    plain figure has none of a formula's leeway. The range is then the one that they are held to.
    """
    claim, has_leeway = case.claim, case.claim.leeway.any()
    if not (
        has_leeway or claim.stage.marking.before_the_step or claim.places.min() < FEWEST_DECIMALS
    ):
        return found
    places = np.minimum(found.places, claim.decimals) if has_leeway else found.places
    for figures in (found.low, found.high, np.clip(claim.values, found.low, found.high)):
        typed = np.array([Decimal(at_places(*each)) for each in zip(figures, places, strict=True)])
        end = case.key.claim(claim.part, Answer(typed))
        if has_leeway or (end.places > claim.places).any():
            stricter = case.with_figures(end)
            return as_printed(stricter, range_of(stricter))
    return found


def centres_of(case: Case) -> Array:
    """What comes, with no rounding, of each choice of the person's passing figures."""
    fixed = frozenset(claim.stage.name for claim in case.wrong)
    shown = frozenset(claim.stage.name for claim in case.passing)
    choices = tuple(
        fixed | choice for choice in case.key.once(_choices, case.claim.stage.name, shown)
    )
    return case.rows(ways.from_the_page(choices, is_nudged=bool(fixed)), case.passing)


def _reach_of_rounding(case: Case, centres: Array, error: Array | float) -> tuple[Array, Array]:
    claim = case.claim
    rows = np.concatenate([centres, *(rows + error for rows in _on_paper(case))])
    low, high = _least(rows), _most(rows)
    needs_rounding = np.abs(centres[0] - _figure_below(centres[0], claim)) > 2 * claim.error
    slack = np.where(needs_rounding, np.minimum(_SLACK * claim.unit, _MOST_SLACK), 0)
    low, high = -_reach_above(-low, slack, claim), _reach_above(high, slack, claim)
    bounds = bound_of(centres)
    return np.maximum(low, _least(centres - bounds)), np.minimum(high, _most(centres + bounds))


def _reach_above(values: Array, slack: Array, claim: Claim) -> Array:
    """The last step is rounded, or cut towards 0. A whole number is too easy a guess for slack."""
    rounded = values + claim.unit / 2 + claim.leeway
    cut = np.where(values < 0, _figure_above(values, claim), values)
    with_slack = _figure_below(values + slack + claim.leeway, claim)
    with_slack = np.where(with_slack == np.round(with_slack), values, with_slack)
    return np.asarray(np.max([rounded, cut, with_slack], axis=0))


def _on_paper(case: Case) -> Iterator[Array]:
    """Each figure that is shown only adds rows, so showing work never narrows a range."""
    key, claim = case.key, case.claim
    if np.isinf(claim.places).all() and not claim.leeway.any():
        return
    earlier = (each.decimals for each in (*case.passing, *case.wrong))
    for decimals in {claim.decimals, *(min(each, claim.decimals) for each in earlier)}:
        in_ways = ways.on_paper(key.steps_to(claim.stage.name), decimals)
        if len(in_ways) <= key.budget(claim.stage.name):
            yield case.rows(in_ways)
            yield from (case.rows(in_ways, [shown]) for shown in case.passing)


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


def _figure_below(values: Array, claim: Claim) -> Array:
    """The greatest figure, at the decimals judged, that is not above each value."""
    scale = 10.0**claim.places
    in_last_digits = values * scale
    # So that 0.29 × 100, which is 28.999… in floats, stays 29.
    nudge = np.maximum(FLOAT_ERROR * np.abs(in_last_digits), 1e-9)
    figures = np.floor(in_last_digits + nudge) / scale
    fits_in_a_float = np.abs(in_last_digits) < 1 / FLOAT_ERROR
    # Adding 0 turns -0 into 0.
    return np.where(fits_in_a_float, figures, values) + 0.0


def _figure_above(values: Array, claim: Claim) -> Array:
    return -_figure_below(-values, claim)
