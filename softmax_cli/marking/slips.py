"""Slips in one entry alone: a product or a bias that has the wrong sign, or is left out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from softmax_cli.core.arithmetic import Array
from softmax_cli.core.steps import TEXTBOOK
from softmax_cli.core.working import Steps
from softmax_cli.marking.catalogue import Mistake
from softmax_cli.marking.key import Key

# Each slip, with the multiple of the term that it adds.
_SLIPS = (
    (Mistake("sign_slip", "", "{term} has the wrong sign", "Check that sign."), -2),
    (Mistake("term_dropped", "", "{term} is left out", "Add it in."), -1),
)


class Family(NamedTuple):
    """Mistakes at one stage that are worked together: its step gives one variant for each."""

    mistakes: Sequence[Mistake]
    steps: Steps


def slips(key: Key, stage: str, classes: Sequence[int]) -> Family:
    """Each slip that can be made at `products`, `dot_products` or `logits`, in these classes."""
    problem, layer = key.in_floats, key.in_floats.layer
    assert layer is not None
    terms: list[tuple[int, int | None, float]] = []
    for j in classes:
        if stage != "logits":
            terms += [(j, i, term) for i, term in enumerate(problem.inputs * layer.weights[:, j])]
        elif layer.bias is not None:
            terms.append((j, None, layer.bias[j]))
    terms = [(j, i, term) for j, i, term in terms if term and np.isfinite(term)]
    variants = [(slip, times * term, j, i) for slip, times in _SLIPS for j, i, term in terms]
    changes = np.zeros((len(variants), 1, *key.truth(stage).shape))
    for change, (_, amount, j, i) in zip(changes, variants, strict=True):
        change[(0, i, j) if stage == "products" else (0, j)] = amount
    mistakes = [slip._replace(stage=stage, term=(j, i)) for slip, _, j, i in variants]
    return Family(mistakes, changed_by(key, stage, changes))


def changed_by(key: Key, stage: str, changes: Array) -> Steps:
    if stage == "logits":
        return {stage: lambda w: TEXTBOOK[stage](w) + changes}
    return {stage: lambda _: key.truth(stage) + changes}


def suspect(key: Key, stage: str, given: Array) -> int | None:
    """The class whose entry stands out most, for a layer too large to try them all."""
    truth = key.truth(stage).reshape(-1)
    if stage in ("exp", "probabilities"):
        given, truth = np.log(given), np.log(truth)
    elif stage not in ("products", "dot_products", "logits", "scaled", "log_probabilities"):
        return None
    errors = given - truth
    known = np.isfinite(errors)
    if not known.any():
        return None
    odd = np.where(known, np.abs(errors - np.median(errors[known])), 0)
    return int(odd.argmax()) % key.problem.classes
