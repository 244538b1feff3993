"""Cross-entropy, and its gradient with respect to the logits."""

from math import prod

import numpy as np

from softmax_cli.core.blocks.dense import over_samples
from softmax_cli.core.problem import Problem
from softmax_cli.core.stage import ONE, Block, Stage, given
from softmax_cli.maths.arithmetic import Array, divide, ln, total

UNITS = {"e": "nats", "2": "bits", "10": "base-10 units"}


def loss(problem: Problem, target: Array) -> Block:
    samples, base = problem.samples, problem.log_base
    each, one = (samples, problem.classes), (samples, ONE)
    nats = problem.constant(1) if base == "e" else ln(problem.constant(int(base)))
    name = "losses" if samples.size > 1 else "loss"
    forward = [
        given("target", "target", each, target),
        given("nats", "log_base", (ONE, ONE), nats),
        Stage(name, "cross_entropy", one, ("log_probabilities", "target", "nats"), cross_entropy),
    ]
    forward[-1] = forward[-1]._replace(unit=UNITS[base])
    divisors = ["nats"] if problem.temperature is None else ["temperature", "nats"]
    if samples.size > 1:
        count = problem.constant(samples.size if problem.reduction == "mean" else 1)
        divisors.append("count")
        forward += [
            given("count", "count", (ONE, ONE), count),
            Stage("loss", "reduce", (ONE, ONE), (name, "count"), _combined, unit=UNITS[base]),
        ]
    needs = ("probabilities", "target", *divisors)
    return Block(forward, [Stage("grad_logits", "error", each, needs, error)])


def cross_entropy(logs: Array, target: Array, nats: Array) -> Array:
    # A class outside the target adds nothing, even when it is masked: 0 × -inf is not wanted.
    return divide(-total(target * np.where(target != 0, logs, 0)), nats)


def error(p: Array, target: Array, *divisors: Array) -> Array:
    """p - y, with the chain rule's factors for the temperature, the log base and the mean."""
    return divide(p - target, np.asarray(prod(divisors)))


def _combined(losses: Array, count: Array) -> Array:
    return divide(over_samples(losses), count)
