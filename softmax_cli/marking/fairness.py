"""Whether an answer is right work, however it was rounded. docs/marking.md gives the rule."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from softmax_cli.core.arithmetic import Array
from softmax_cli.core.steps import STAGES
from softmax_cli.marking.claim import Claim
from softmax_cli.marking.key import Key
from softmax_cli.marking.noise import float32_noise
from softmax_cli.marking.routes import Passes

Excuse: TypeAlias = Literal["early_rounding", "cut_off", "float32", "adjusted_total"]

# How far a route may move a probability, when it gives the whole answer and keeps as many digits
# as that shows; when it keeps fewer; when it gives only some entries; and when the person's own
# earlier figures say that they went another way.
_DRIFT_AS_SHOWN = 0.05
_DRIFT_OF_A_ROW = 0.018
_DRIFT_OF_AN_ENTRY = 0.01
_DRIFT_AGAINST_OWN_FIGURES = 0.005


class Judgement(NamedTuple):
    """`wrong` marks the entries that nothing excuses. With no excuses, none was needed."""

    wrong: Array
    excuses: tuple[Excuse, ...] = ()


def judge(
    key: Key, stage: str, claim: Claim, shift: bool, earlier: Mapping[str, Claim]
) -> Judgement:
    """`earlier` has the person's stages before this one that pass."""
    truth = key.truth(stage, shift).reshape(-1)
    right = claim.is_rounding_of(truth)
    none_wrong = np.zeros_like(right)
    if right.all():
        return Judgement(none_wrong)
    noisy = claim.is_rounding_of(truth, float32_noise(key, stage, shift).reshape(-1))
    # With few digits typed, a value on the edge is more likely to have been cut or rounded.
    if noisy.all() and claim.digits.max() > 4:
        return Judgement(none_wrong, ("float32",))

    cut = claim.is_cut_from(truth)
    whole_row, by_entry = _along_routes(key, stage, claim, shift, earlier)
    wrong = ~(noisy | cut | by_entry)
    explanations: dict[Excuse, bool] = {
        "early_rounding": whole_row,
        "cut_off": bool((cut | right).all()),
        "adjusted_total": stage == "probabilities" and _is_adjusted(claim, truth, ~right, wrong),
    }
    if excuses := tuple(excuse for excuse, fits in explanations.items() if fits):
        return Judgement(none_wrong, excuses)
    if not wrong.any():
        return Judgement(none_wrong, ("float32" if noisy.all() else "early_rounding",))
    return Judgement(wrong)


def _along_routes(
    key: Key, stage: str, claim: Claim, shift: bool, earlier: Mapping[str, Claim]
) -> tuple[bool, Array]:
    """Whether one route gives the whole answer, and which entries some close route gives."""
    passes = key.honest(stage)
    routes = passes.routes
    fits = _entries_given(passes, stage, claim)
    if stage in ("exp", "sum"):
        fits &= routes["shift"] == shift
    if not fits.any():
        return False, fits[0]

    drift, in_logarithm = _drift(key, passes, stage)
    is_slight = np.maximum(drift, in_logarithm) <= _DRIFT_AGAINST_OWN_FIGURES
    fits &= is_slight | agree_with(passes, earlier)
    # A small probability moves its logarithm far. Only the plainest routes may do that.
    fits &= routes.is_plain | (in_logarithm <= _DRIFT_OF_A_ROW)

    as_shown = np.where(routes["printed"], np.inf, _DRIFT_AS_SHOWN)
    allowed = np.where(routes.digits >= claim.digits.max(), as_shown, _DRIFT_OF_A_ROW)
    rounds = np.isfinite(routes.digits) | (routes["e"] != np.e)
    whole_row = fits.all(axis=-1, keepdims=True) & (drift <= allowed) & rounds
    by_entry = fits & (drift <= _DRIFT_OF_AN_ENTRY) & (routes.digits >= claim.digits - 1)
    return bool(whole_row.any()), by_entry.any(axis=0)


def _entries_given(passes: Passes, stage: str, claim: Claim) -> Array:
    routes, worked = passes.routes, passes.rows(stage)[0]
    rounded, cut = claim.is_rounding_of(worked), claim.is_cut_from(worked)
    # People end as they went along, rounding or cutting, unless the route had digits to spare.
    may_switch = (routes.digits >= claim.digits) & ~claim.is_padded
    fits = np.where(routes["cut"], cut, rounded) | ((rounded | cut) & may_switch)
    rounded_twice = claim.is_rounding_of(passes.written_rows(stage))
    return np.asarray(
        fits | (rounded_twice & (routes.digits > claim.digits)) | (worked == claim.values)
    )


def agree_with(passes: Passes, earlier: Mapping[str, Claim]) -> Array:
    """The routes that write down about the same figures as the person did."""
    agree = np.ones((len(passes.routes), 1), bool)
    for stage, claim in earlier.items():
        near = claim.is_within(passes.written_rows(stage), 1.5 * claim.unit + claim.noise)
        agree &= near.all(axis=-1, keepdims=True)
    return agree


def _drift(key: Key, passes: Passes, stage: str) -> tuple[Array, Array]:
    """The most that each route moves a probability by and, if the stage is one, its logarithm."""

    def moved(name: str) -> Array:
        worked, truth = passes.rows(name)[0], key.truth(name)
        moves = np.where(worked == truth, 0, np.abs(worked - truth))
        return np.asarray(moves.max(axis=-1, keepdims=True))

    none = np.zeros((len(passes.routes), 1))
    if STAGES.index(stage) < STAGES.index("exp"):
        return none, none
    drift = moved("probabilities")
    if not drift[0, 0] < 1e-6:
        # Logits such as 1e20 + 1 are past float64, in which the routes are worked.
        return none + np.nan, none
    return drift, moved(stage) if stage in ("log_probabilities", "loss") else none


def _is_adjusted(claim: Claim, truth: Array, inexact: Array, wrong: Array) -> bool:
    """One probability was found as 1 less the others, and so took on their rounding."""
    odd = wrong if wrong.any() else inexact
    reach = np.array(min(claim.unit[~odd].sum() / 2, _DRIFT_OF_A_ROW))
    is_near = (claim.is_within(truth, reach) & (truth > 0) & (claim.values >= 0))[odd].all()
    return bool(odd.sum() == 1 and is_near and claim.typed.sum() == 1)


def reproduces(claim: Claim, passes: Passes, stage: str, leeway: Array | float = 0.0) -> Array:
    """Which entries each variant gives on each route that could have led to this many digits."""
    worked = passes.rows(stage)
    fits = claim.is_rounding_of(worked, leeway + claim.noise) | claim.is_cut_from(worked)
    return np.asarray(fits & (passes.routes.digits >= claim.digits.max() - 1))


def reproduces_whole(claim: Claim, passes: Passes, stage: str, leeway: Array | float = 0.0) -> bool:
    return bool(reproduces(claim, passes, stage, leeway).all(axis=-1).any())
