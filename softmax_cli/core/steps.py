"""The stages as a textbook writes them, forward and then backward."""

import numpy as np

from softmax_cli.core.arithmetic import Array, divide, exp, floats, largest, ln, times_matrix, total
from softmax_cli.core.problem import Problem
from softmax_cli.core.working import Steps, Working

# A probability below this is past any calculator, but it still has a logarithm.
TINY = 1e-300


def dot_products(w: Working) -> Array:
    if w.layer.is_small:
        return np.asarray(w["products"].sum(axis=-2))
    return times_matrix(w.problem.inputs, w.layer.weights)


def logits(w: Working) -> Array:
    if w.problem.layer is None:
        return w.problem.inputs
    return w["dot_products"] if w.layer.bias is None else w["dot_products"] + w.layer.bias


def log_probabilities(w: Working) -> Array:
    is_tiny = floats(w["probabilities"]) < TINY
    return np.where(is_tiny, w["power"] - ln(w["sum"]), ln(w["probabilities"]))


def loss(w: Working) -> Array:
    # A class outside the target adds nothing, even when it is masked: 0 × -inf is not wanted.
    logs = np.where(w.target != 0, w.unrounded("log_probabilities"), 0)
    return divide(-total(w.target * logs), nats_per_unit(w.problem))


def nats_per_unit(problem: Problem) -> Array:
    base = problem.log_base
    return problem.constant(1) if base == "e" else ln(problem.constant(int(base)))


def through_the_settings(problem: Problem, error: Array) -> Array:
    """The chain rule's factors for the temperature and the log base."""
    return divide(error, problem.temperature * nats_per_unit(problem))


def outer(hidden: Array, by_class: Array) -> Array:
    return np.asarray(hidden[..., :, None] * by_class[..., None, :])


TEXTBOOK: Steps = {
    "products": lambda w: w.problem.inputs[..., None] * w.layer.weights,
    "dot_products": dot_products,
    "logits": logits,
    "scaled": lambda w: divide(w["logits"], w.problem.temperature),
    "max": lambda w: largest(w.scores),
    "shifted": lambda w: w.scores - w["max"],
    "power": lambda w: w["shifted"],
    "exp": lambda w: exp(w["power"]),
    "sum": lambda w: total(w["exp"]),
    "probabilities": lambda w: divide(w["exp"], w["sum"]),
    "log_probabilities": log_probabilities,
    "prediction": lambda w: w["logits"].argmax(axis=-1, keepdims=True),
    "loss": loss,
    "grad_logits": lambda w: through_the_settings(w.problem, w["probabilities"] - w.target),
    "grad_b2": lambda w: w["grad_logits"],
    "grad_W2": lambda w: outer(w.problem.inputs, w["grad_logits"]),
    "grad_hidden": lambda w: times_matrix(w["grad_logits"], w.layer.weights.T),
}

NO_SHIFT: Steps = {"power": lambda w: w.scores}

# `power`, what e is raised to, only repeats an earlier stage.
STAGES = tuple(step for step in TEXTBOOK if step != "power")
SINGLE_NUMBERS = ("max", "sum", "prediction", "loss")
MATRICES = ("products", "grad_W2")
GRADIENTS = ("grad_logits", "grad_b2", "grad_W2", "grad_hidden")


def lacking(problem: Problem, stage: str) -> str | None:
    """What the problem would need in order to have this stage."""
    if stage in ("products", "dot_products", *GRADIENTS[1:]) and problem.layer is None:
        return "a layer"
    if stage == "products" and problem.layer and not problem.layer.is_small:
        return "a smaller layer"
    if stage == "scaled" and not problem.has_temperature:
        return "a temperature"
    if stage in ("loss", *GRADIENTS) and problem.target is None:
        return "a target"
    return None
