"""From logits to probabilities, and what is read off those."""

import numpy as np

from softmax_cli.core.problem import Problem
from softmax_cli.core.stage import ONE, Stage, given
from softmax_cli.maths.arithmetic import Array, divide, exp, floats, largest, ln, total

# A probability below this is past any calculator, but it still has a logarithm.
TINY = 1e-300


def softmax(problem: Problem, shift: bool) -> list[Stage]:
    each, one = (problem.samples, problem.classes), (problem.samples, ONE)
    stages, scores = [], "logits"
    if problem.temperature is not None:
        scores = "scaled"
        stages += [
            given("temperature", "temperature", (ONE, ONE), problem.temperature),
            Stage(scores, "scale", each, ("logits", "temperature"), divide),
        ]
    power = "shifted" if shift else scores
    if shift:
        stages += [
            Stage("max", "max", one, (scores,), largest, rounded=False),
            Stage(power, "shift", each, (scores, "max"), np.subtract),
        ]
    return [
        *stages,
        Stage("exp", "exp", each, (power,), exp),
        Stage("sum", "sum", one, ("exp",), total),
        Stage("probabilities", "normalize", each, ("exp", "sum"), divide, role="probabilities"),
    ]


def readings(problem: Problem, shift: bool) -> list[Stage]:
    """The log-probabilities, which stay in the calculator for the loss, and the prediction."""
    each, one = (problem.samples, problem.classes), (problem.samples, ONE)
    log = Stage(
        "log_probabilities", "log", each, ("probabilities",), ln, rounded=False, unit="nats"
    )
    ranked_by = "probabilities"
    if problem.start != "probabilities":
        power = "shifted" if shift else "logits" if problem.temperature is None else "scaled"
        log = log._replace(needs=("probabilities", power, "sum"), work=_log)
        ranked_by = "logits"
    return [log, Stage("prediction", "prediction", one, (ranked_by,), _first, rounded=False)]


def jacobian(problem: Problem) -> Stage:
    """∂p[i]/∂z[j] for the one sample."""

    def slopes(p: Array, *temperature: Array) -> Array:
        values = p.swapaxes(-1, -2) * (np.eye(p.shape[-1], dtype=int) - p)
        return divide(values, *temperature) if temperature else np.asarray(values)

    needs = ("probabilities",) if problem.temperature is None else ("probabilities", "temperature")
    return Stage("jacobian", "jacobian", (problem.classes, problem.classes), needs, slopes)


def leaders(scores: Array) -> Array:
    """The largest of each row, or all that tie for it."""
    # A difference, unlike a comparison, is blind to the noise that keeps ln 2 + ln 3 from ln 6.
    return np.asarray(scores - largest(scores) == 0)


def _first(scores: Array) -> Array:
    return np.asarray(leaders(scores).argmax(axis=-1, keepdims=True))


def _log(p: Array, power: Array, whole: Array) -> Array:
    return np.where(floats(p) < TINY, power - ln(whole), ln(p))
