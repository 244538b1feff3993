"""How far from the truth each stage may come out when it is worked in float32."""

import numpy as np

from softmax_cli.core.arithmetic import Array
from softmax_cli.core.steps import outer, through_the_settings
from softmax_cli.marking.key import Key

_EPSILON = float(np.finfo(np.float32).eps)
# float32 can lose more than this from huge logits, but the result is then no longer right.
_WORST = 1e-3


def float32_noise(key: Key, stage: str, shift: bool) -> Array:
    problem = key.in_floats
    size = _finite(np.abs(key.truth(stage, shift)))
    own = 2 * _EPSILON * size
    in_logits = min(_noise_in_logits(key), _WORST)
    if stage in ("products", "dot_products", "logits"):
        return own + (0 if stage == "products" else in_logits)
    in_scores = 2 * in_logits / float(problem.temperature[0])
    if problem.has_temperature:
        in_scores += _EPSILON * _finite(np.abs(key.truth("scaled"))).max()
    in_scores = min(in_scores, _WORST)
    if stage in ("scaled", "max", "shifted"):
        return own + in_scores
    # An error in a power is a relative error in its exponential.
    relative = in_scores + 4 * _EPSILON
    if stage in ("exp", "sum", "probabilities"):
        lost_in_shift = _EPSILON * _finite(np.abs(np.log(size)))
        return np.asarray(size * (relative + lost_in_shift))
    if stage in ("log_probabilities", "loss"):
        return own + 2 * relative
    in_gradient = through_the_settings(problem, 2 * relative * key.truth("probabilities"))
    if stage == "grad_W2":
        return np.asarray(own + outer(np.abs(problem.inputs), in_gradient))
    if stage == "grad_hidden" and problem.layer:
        weights = problem.layer.weights
        heaviest = max(float(weights.max()), -float(weights.min()))
        return np.asarray(own + heaviest * in_gradient.sum())
    return np.asarray(own + in_gradient)


def _noise_in_logits(key: Key) -> float:
    logits, layer = _finite(key.truth("logits")), key.problem.layer
    if layer is None:
        return float(np.abs(logits - logits.astype(np.float32)).max())
    if layer.is_small:
        terms = np.abs(key.truth("products")).sum(axis=0)
    else:
        terms = np.abs(key.truth("dot_products")) * np.sqrt(len(layer.weights))
    return float(_EPSILON * (2 * terms + np.abs(logits)).max())


def _finite(values: Array) -> Array:
    return np.where(np.isfinite(values), values, 0.0)
