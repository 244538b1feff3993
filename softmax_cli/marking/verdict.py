"""Whether honest work is the likeliest explanation of an answer that is not the true value."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from softmax_cli.core.arithmetic import Array
from softmax_cli.marking import chances, ways
from softmax_cli.marking.claim import Claim
from softmax_cli.marking.key import Key
from softmax_cli.marking.trial import Mistakes, Page, Trial

# Failing honest work is the worse error, so a slip counts for a little less than its chance.
_BENEFIT_OF_DOUBT = 0.75
# A guess, or an answer that is too short, passes only if this share of honest people would give it.
_LAZY = 0.3
# Someone who writes significant digits is this much likelier to have kept them all along.
_BY_SIGNIFICANCE = 10


class Weighing(NamedTuple):
    # The chances that honest work, and a slip, would give the figures typed.
    honest: float
    slip: float
    is_within_bound: bool
    # The entries that even the closest way of working does not give.
    wrong: Array
    # Whether that way finds one probability as 1 less the others.
    is_one_less: bool = False
    # Whether the figures on the page give it just as they stand.
    is_shown: bool = False

    def is_fair(self, mistaken: Callable[[], float] = lambda: 0) -> bool:
        """`mistaken` gives the chance that a known mistake would, which is slow to find."""
        margin = self.honest - _BENEFIT_OF_DOUBT * self.slip
        return self.is_shown or (self.is_within_bound and margin > 0 and margin > mistaken())


def weigh(
    key: Key, claim: Claim, page: Page, known: Mistakes = (), leeway: Array | float = 0.0
) -> Weighing:
    """Work the problem from the person's page, with their `known` mistakes.

    A few ways settle most answers, since no rounding excuses one that is beyond the bound.
    """
    weighing = weigh_in(ways.COMMON, key, claim, page, known, leeway)
    is_open = weighing.is_within_bound and not weighing.is_shown
    return weigh_in(ways.ALL, key, claim, page, known, leeway) if is_open else weighing


def weigh_in(
    count: int,
    key: Key,
    claim: Claim,
    page: Page,
    known: Mistakes = (),
    leeway: Array | float = 0.0,
) -> Weighing:
    """In this many ways, or as many as a large layer has room for."""
    name = claim.stage.name
    count = min(key.room(name), count)
    if count < ways.COMMON or not key.is_within_floats(name):
        return Weighing(0, 1, False, np.ones(claim.values.shape, bool))
    trial = key.trial(claim, count, [known]).on(page)
    (rows,), weights = trial.rows(claim), _weights(trial, claim)
    honest = weights * chances.as_written(claim, rows, _cutters(trial), leeway)
    slip = weights * chances.as_a_slip(claim, rows)
    # 0.9 for 0.91 is more likely too short than worked to 0.90.
    is_short = (claim.typed_unit > claim.unit) & (claim.distance(rows[0]) <= claim.typed_unit / 2)
    lazy = _LAZY * (_is_a_guess(claim) or is_short.all())

    sources = {source for source in key.plan.sources(name) if key.plan[source].listed}
    shown = sources & {each.stage.name for each in page.claims}
    # Where every stage before it is on the page, what explain would round between them is too.
    last = ways.PRINTED if shown and shown == sources else ways.PLAIN
    plain = rows[:last][_has_their_shift(trial, claim)[:last]]
    is_near = claim.is_within_bound(plain)
    closest = rows[(honest if honest.any() else slip).argmax()]
    is_given = claim.is_rounding_of(closest, leeway) | claim.is_cut_from(closest)
    return Weighing(
        float(honest.sum()),
        float(slip.sum() + lazy),
        bool(is_near.all(axis=-1).any()),
        ~(is_given & is_near.any(axis=0)),
        is_one_less=bool(
            honest[trial.ways.who("finds_p_by", "one_less").ravel()].sum() > honest.sum() / 2
        ),
        is_shown=bool(shown and claim.is_rounding_of(plain).all(axis=-1).any()),
    )


def _is_a_guess(claim: Claim) -> bool:
    """All classes alike, or the whole numbers that come of giving one class everything."""
    values, stage = claim.values, claim.stage
    if stage.is_a("probabilities") and values.size > 1:
        adds_up = abs(values.sum() - stage.shape[0]) <= claim.grain.sum()
        return bool(adds_up and (np.isin(values, (0, 1)).all() or np.ptp(values) == 0))
    if stage.phase == "gradients":
        return bool((values == values.round()).all())
    return stage.phase == "loss" and not values.any()


def _weights(trial: Trial, claim: Claim) -> Array:
    """A way counts for as much as it agrees with the figures that the person has shown."""
    weights, claims = 1.0 * _has_their_shift(trial, claim), trial.page.claims
    if any(each.is_by_significance for each in (claim, *claims)):
        weights *= 1 + _BY_SIGNIFICANCE * trial.ways.who("drops_digits_by", "significance").ravel()
    for earlier in claims:
        if earlier.stage.name in trial.plan.sources(claim.stage.name):
            (rows,) = trial.rows(earlier)
            agreed = chances.as_written(earlier, rows, _cutters(trial))
            agreed = weights * (agreed + chances.as_a_slip(earlier, rows))
            weights = agreed / agreed.sum() if agreed.any() else weights
    return np.asarray(weights / weights.sum())


def _has_their_shift(trial: Trial, claim: Claim) -> Array:
    """Any way may, until an exponential or their sum has shown it."""
    is_shown = any(each.stage.kind in ("exp", "sum") for each in (claim, *trial.page.claims))
    return np.asarray(trial.ways.who("shift", trial.page.shift.how).ravel() | (not is_shown))


def _cutters(trial: Trial) -> Array:
    return trial.ways.who("drops_digits_by", "cutting")[:, 0]
