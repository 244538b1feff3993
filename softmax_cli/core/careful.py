"""The same stages, rearranged where the textbook's form would lose digits."""

import numpy as np

from softmax_cli.core.arithmetic import (
    Array,
    divide,
    exp,
    largest,
    ln_one_plus,
    times_matrix,
    total,
)
from softmax_cli.core.steps import TEXTBOOK, through_the_settings
from softmax_cli.core.working import Steps, Working


def shifted(w: Working) -> Array:
    # Subtract first: the division may be inexact, and large logits would drown their difference.
    gaps = w["logits"] - largest(w["logits"])
    return divide(gaps, w.problem.temperature) if w.problem.has_temperature else gaps


def log_probabilities(w: Working) -> Array:
    # The winner's term is 1. Leaving it out of the sum keeps a loss as small as 4e-18.
    others = total(np.where(_is_winner(w), 0, exp(w["shifted"])))
    return np.asarray(w["shifted"] - ln_one_plus(others))


def grad_logits(w: Working) -> Array:
    # For the winner p - y may be 0.999… - 1. The gradients add up to 0, so the others give it.
    errors = w["probabilities"] * total(w.target) - w.target
    winner = _is_winner(w)
    errors = np.where(winner, -total(np.where(winner, 0, errors)), errors)
    return through_the_settings(w.problem, errors)


def _is_winner(w: Working) -> Array:
    return np.asarray(np.arange(w.problem.classes) == w["prediction"])


CAREFUL: Steps = {
    **TEXTBOOK,
    "dot_products": lambda w: times_matrix(w.problem.inputs, w.layer.weights),
    "shifted": shifted,
    "log_probabilities": log_probabilities,
    "prediction": lambda w: (w["shifted"] == 0).argmax(axis=-1, keepdims=True),
    "grad_logits": grad_logits,
}
