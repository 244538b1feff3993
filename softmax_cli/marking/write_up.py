"""Right values that were written up wrongly: too short, or in another order."""

import numpy as np

from softmax_cli.core.arithmetic import Array
from softmax_cli.core.steps import MATRICES, SINGLE_NUMBERS
from softmax_cli.marking.case import Case, Match
from softmax_cli.marking.catalogue import CLASSES_REORDERED, OVER_ROUNDED, PADDED_WITH_ZEROS
from softmax_cli.marking.chance import could_be_chance
from softmax_cli.marking.claim import Claim
from softmax_cli.marking.fairness import judge
from softmax_cli.marking.key import Key


def too_short(key: Key, case: Case) -> list[Match]:
    """0.6 for 0.557."""
    fits = _is_right_to(key, case, case.claim.typed_unit)
    return [Match(OVER_ROUNDED._replace(stage=case.stage))] if fits else []


def padded_with_zeros(key: Key, case: Case) -> list[Match]:
    """0.560 0.320 0.120 were rounded to two decimals, whatever they show."""
    values = case.claim.values
    places = [n for n in (1, 2, 3) if (np.round(values, n) == values).all()]
    fits = places and case.wrong.sum() > 1 and _is_right_to(key, case, np.array(0.1 ** places[0]))
    return [Match(PADDED_WITH_ZEROS._replace(stage=case.stage))] if fits else []


def reordered(key: Key, case: Case) -> list[Match]:
    if case.stage in (*MATRICES, *SINGLE_NUMBERS, "grad_hidden"):
        return []
    truth = key.truth(case.stage, case.shift)
    typed = np.empty_like(case.claim.typed)
    typed[truth.argsort(kind="stable")] = case.claim.typed[case.claim.values.argsort(kind="stable")]
    claim = Claim(case.stage, typed)
    # Most wrong answers are nowhere near, and need not be tried on every route.
    if not claim.is_within(truth, 5 * claim.unit + 0.02 * (1 + np.abs(truth))).all():
        return []
    wrong, excuses = judge(key, case.stage, claim, case.shift, {})
    if wrong.any() or could_be_chance(case.stage, claim, case.wrong, 1, not excuses):
        return []
    return [Match(CLASSES_REORDERED._replace(stage=case.stage), is_exact=not excuses)]


def _is_right_to(key: Key, case: Case, unit: Array) -> bool:
    truth = key.truth(case.stage, case.shift).reshape(-1)
    return bool(case.claim.is_within(truth, unit / 2)[case.wrong].all())
