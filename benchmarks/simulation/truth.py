"""How near typed answers are to the truth, by the published rule."""

from decimal import Decimal

import numpy as np

from .working import MAX_SHIFT, NO_SHIFT, Working, normalized

BOUND = 0.02


def half_unit(stage, text):
    """Half of the last place that a number claims, once a short one has been padded."""
    number = Decimal(text)
    padded = min(1 if stage in ("exp", "sum") else 2, 2 - number.adjusted() if number else 2)
    return 0.5 * 10.0 ** -max(-number.as_tuple().exponent, padded)


def is_near(stage, texts, truth, bound):
    true = getattr(truth, stage)
    if np.shape(texts) != np.squeeze(true).shape:
        return False
    typed = np.array(texts, float).reshape(np.shape(true))
    halves = np.reshape([half_unit(stage, text) for text in np.ravel(texts)], typed.shape)
    rounding = halves + 1e-12 * np.maximum(1, abs(true))
    slack = np.maximum(rounding, bound * np.maximum(1, abs(true)))
    if stage == "shifted":
        return overlap(typed - true - slack, typed - true + slack)
    if stage == "exp":
        # A common shift is a common factor here.
        gives_probabilities = np.all(abs(normalized(typed) - truth.probabilities) <= bound)
        return gives_probabilities or overlap((typed - rounding) / true, (typed + rounding) / true)
    return np.all(abs(typed - true) <= slack)


def overlap(lows, highs):
    """Whether, in every row, one number lies in all of the ranges."""
    return np.all(lows.max(axis=1) <= highs.min(axis=1))


class Truth:
    def __init__(self, problem, own_shift):
        self.routes = [Working(problem, [shift]) for shift in (own_shift, NO_SHIFT, MAX_SHIFT)]

    def equals(self, answers):
        return self.is_within(answers, bound=0)

    def is_within(self, answers, bound=BOUND):
        return is_finite(answers) and all(
            any(is_near(stage, texts, route, bound) for route in self.routes)
            for stage, texts in answers.items()
        )


def is_finite(answers):
    return all(np.isfinite(np.array(texts, float)).all() for texts in answers.values())
