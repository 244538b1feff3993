"""Whether an answer is right work, however it was rounded. docs/marking.md gives the rule."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from softmax_cli.core.arithmetic import Array
from softmax_cli.marking.claim import Claim
from softmax_cli.marking.key import Key
from softmax_cli.marking.noise import float32_noise
from softmax_cli.marking.routes import Passes

Excuse: TypeAlias = Literal["early_rounding", "cut_off", "float32", "adjusted_total"]

# How far a route may move a probability: when it gives only some entries of an answer, when it
# gives all, and when it gives all and keeps as many digits as the answer shows.
_DRIFT_OF_AN_ENTRY = 0.01
_DRIFT_OF_A_ROW = 0.018
_DRIFT_AS_SHOWN = 0.05


class Judgement(NamedTuple):
    """`wrong` marks the entries that nothing excuses. With no excuses, none was needed."""

    wrong: Array
    excuses: tuple[Excuse, ...] = ()


def judge(key: Key, stage: str, claim: Claim, shift: bool) -> Judgement:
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
    whole_row, by_entry = _along_routes(key, stage, claim, shift)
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


def _along_routes(key: Key, stage: str, claim: Claim, shift: bool) -> tuple[bool, Array]:
    """Whether one route gives the whole answer, and which entries some close route gives."""
    passes = key.honest(stage)
    routes = passes.routes
    worked = passes.rows(stage)[0]
    as_fine = routes.digits >= claim.digits
    rounded, cut = claim.is_rounding_of(worked), claim.is_cut_from(worked)
    # People end as they went along, rounding or cutting, unless the route had digits to spare.
    fits = np.where(routes["cut"], cut, rounded) | ((rounded | cut) & as_fine & ~claim.is_padded)
    rounded_twice = claim.is_rounding_of(passes.as_rows(stage, passes[stage])[0])
    fits |= rounded_twice & (routes.digits > claim.digits)
    fits |= worked == claim.values
    if stage in ("exp", "sum"):
        fits &= routes["shift"] == shift

    drift = _drift(key, passes, stage)
    as_shown = np.where(routes["printed"], np.inf, _DRIFT_AS_SHOWN)
    allowed = np.where(as_fine.all(axis=-1, keepdims=True), as_shown, _DRIFT_OF_A_ROW)
    rounds = np.isfinite(routes.digits) | (routes["e"] != np.e)
    whole_row = fits.all(axis=-1, keepdims=True) & (drift <= allowed) & rounds
    by_entry = fits & (drift <= _DRIFT_OF_AN_ENTRY) & (routes.digits >= claim.digits - 1)
    return bool(whole_row.any()), by_entry.any(axis=0)


def _drift(key: Key, passes: Passes, stage: str) -> Array:
    """The most that each route moves a probability by. NaN rules a route out."""
    if stage in ("products", "dot_products", "logits", "scaled", "max", "shifted"):
        return np.zeros((len(passes.routes), 1))
    moves = np.abs(passes.rows("probabilities")[0] - key.truth("probabilities"))
    drift = moves.max(axis=-1, keepdims=True)
    # Logits such as 1e20 + 1 are past float64, in which the routes are worked.
    return np.asarray(drift if drift[0, 0] < 1e-6 else drift * np.nan)


def _is_adjusted(claim: Claim, truth: Array, inexact: Array, wrong: Array) -> bool:
    """One probability was found as 1 less the others, and so took on their rounding."""
    odd = wrong if wrong.any() else inexact
    reach = np.array(min(claim.unit[~odd].sum() / 2, _DRIFT_OF_A_ROW))
    is_near = claim.is_within(truth, reach)[odd].all() and (claim.values >= 0).all()
    return bool(odd.sum() == 1 and is_near and claim.typed.sum() == 1)


def reproduces(claim: Claim, passes: Passes, stage: str, leeway: Array | float = 0.0) -> Array:
    """Which entries each variant gives on each route that could have led to this many digits."""
    worked = passes.rows(stage)
    fits = claim.is_rounding_of(worked, leeway + claim.noise) | claim.is_cut_from(worked)
    return np.asarray(fits & (passes.routes.digits >= claim.digits.max() - 1))
