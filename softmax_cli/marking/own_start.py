"""Whether a paper shows that it was worked from the numbers that its student was given."""

import numpy as np

from softmax_cli.marking.claim import Claim
from softmax_cli.marking.marks import Mark
from softmax_cli.maths.arithmetic import Array

# Below this a probability has too few digits for its ratio to another to mean anything.
_LEAST_IN_A_RATIO = 0.01


def is_varied(mark: Mark) -> bool:
    """Whether its stage is, or is worked from, an input that each student has their own of."""
    key, name = mark.case.key, mark.case.claim.stage.name
    return not {name, *key.graph.sources(name)}.isdisjoint(key.problem.vary)


def shows_own_numbers(mark: Mark) -> bool:
    """An input that is copied out does not, and nor does a prediction, which is easily guessed."""
    claim = mark.claim
    if claim is None or claim.stage.is_given or claim.stage.picks_among or not is_varied(mark):
        return False
    if mark.verdict == "follow_through" or _has_one_named_mistake(mark):
        return True
    # Everybody's numbers may give these: a dead unit, a sure class, a mask.
    counted = np.isfinite(mark.expected) & ~np.isin(mark.expected, (0, 1))
    right = np.full(counted.shape, True) if mark.passes else mark.range.holds(claim)
    if claim.stage.marking.adds_up_to_one and claim.part.place is None:
        right = right | _in_the_right_ratio(claim, mark.expected)
    return bool(counted.any() and right[counted].mean() >= 1 / 2)


def _has_one_named_mistake(mark: Mark) -> bool:
    causes = mark.findings[0].causes if mark.findings else ()
    return len(causes) == 1 and causes[0].id != "wrong_stage"


def _in_the_right_ratio(claim: Claim, truth: Array) -> Array:
    """One miscopied exponential moves every probability, and all the others by the same factor."""
    given, true, unit = (
        each.reshape(claim.stage.shape) for each in (claim.values, truth, claim.unit)
    )
    right = np.zeros(given.shape, bool)
    for row in range(len(given)):
        (large,) = np.nonzero(np.minimum(given[row], true[row]) >= _LEAST_IN_A_RATIO)
        least = (given[row] - unit[row])[large] / true[row, large]
        most = (given[row] + unit[row])[large] / true[row, large]
        # For each entry's least factor: the entries that allow it.
        allows = (least <= least[:, None]) & (least[:, None] <= most)
        together = large[max(allows, key=np.sum, default=[])]
        right[row, together] = len(together) > 1
    return right.ravel()
