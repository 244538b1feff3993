"""The log-probabilities, which stay in the calculator for the loss, and the base of a logarithm."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from softmax_cli.core import equations
from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import LogBase
from softmax_cli.core.stage import Convention, Marking, Mistake, Stage, Topic, Wording, given
from softmax_cli.maths import arithmetic
from softmax_cli.maths.arithmetic import Array, floats
from softmax_cli.maths.formula import (
    LOGS,
    Formula,
    Function,
    Named,
    exp,
    largest,
    ln,
    maximum,
    number,
    total,
    weigh,
)
from softmax_cli.maths.variable import Symbol
from softmax_cli.ops.softmax import Distribution, other_probabilities, others_of, softmax_of, twice

UNITS: dict[LogBase, str] = {"e": "nats", "2": "bits", "10": "base-10 units"}
# A probability below this is past any calculator, but it still has a logarithm.
_TINY = 1e-300
# Nobody writes a larger figure than this as 0.
_ROUNDED_TO_0 = 0.1
# The floors that a probability is held above: Keras's, then scikit-learn's and people's own.
KERAS_FLOOR = 1e-7
_OTHER_FLOORS = (1e-8, 1e-9, 1e-10, 1e-12, 1e-15, float(np.finfo(float).eps))


def log_probabilities(net: Graph, distribution: Distribution) -> Stage:
    """For a p that is too small to work with, ln p = s - ln Σ e^s."""
    p, shifted, exps, denominator, _ = distribution
    formula, stable = equations.log_probabilities(p), None
    if shifted and exps and denominator:
        from_the_power, miss = shifted["nj"] - ln(denominator["n"]), exps["nj"] - exp(shifted["nj"])
        formula = Function(_of_any_size)(p["nj"], from_the_power, miss)
        # The winner's term is 1. Leaving it out of the sum keeps a loss as small as 4e-18.
        s = shifted["nj"] - largest("j", shifted["nj"])
        stable = s - Function(arithmetic.ln_one_plus)(-largest("j", -others_of(exp(s))))
    wording = Wording(
        Symbol("ln p", r"\ln p"),
        "the natural logarithms of the probabilities",
        Topic("Log-probabilities", "Take the natural logarithm of each probability."),
        forms=logarithms(distribution, "e"),
    )
    stage = Stage(
        "log_probabilities",
        "nj",
        formula,
        wording=wording,
        marking=Marking(partial(_mistakes, net, p), unit=UNITS["e"]),
        visibility="json",
        stable=stable,
        is_unwritten=True,
    )
    return net.add(stage)


def logarithms(
    distribution: Distribution, base: LogBase, target: Stage | None = None
) -> list[Formula]:
    """log p, and equal forms for where p as shown is 1.000, or is too small to work with.

    They are for each class or, with a `target` of one class, for that class.
    """
    (p, shifted, _, denominator, _), log = distribution, LOGS[base]

    def entry(stage: Stage) -> Formula:
        return at_target(stage, target) if target else stage["nj"]

    if not (shifted and denominator):
        return [log(entry(p))]
    in_nats = entry(shifted) - ln(denominator["n"])
    return [
        log(entry(p)),
        log(1 - other_probabilities(p, target["nk"] if target else None)),
        in_nats if base == "e" else in_nats / ln(int(base)),
    ]


def at_target(stage: Stage, y: Stage) -> Formula:
    entry = stage["nj" if stage.axes[0].is_rows else "j"]
    return Named(stage.symbol.indexed("target"), total("j", weigh(y["nj"], entry)))


def nats_in_a_unit(net: Graph) -> Stage:
    """What a logarithm in nats is divided by, for the problem's base."""
    problem, base = net.problem, net.problem.log_base
    size = problem.constant(1) if base == "e" else arithmetic.ln(problem.constant(int(base)))
    others = [other for other in UNITS if other != base]
    marking = Marking(lambda _: [_other_base(other, base, _nats_in(other)) for other in others])
    wording = Wording(Symbol(f"ln({base})", rf"\ln {base}"))
    return net.add(given("nats in a unit", size, wording=wording, marking=marking))


def _of_any_size(p: Array, from_the_power: Array, miss_in_exp: Array) -> Array:
    """A p that is 0 by some mistake, and not for being small, has no logarithm to fall back on."""
    is_near_zero = floats(from_the_power) < np.log(_ROUNDED_TO_0)
    is_small = is_near_zero & (np.abs(floats(miss_in_exp)) < _ROUNDED_TO_0)
    return np.where((floats(p) < _TINY) & is_small, from_the_power, arithmetic.ln(p))


def _nats_in(base: str) -> Formula:
    return number(1) if base == "e" else ln(int(base))


def _other_base(other: LogBase, base: LogBase, formula: Formula) -> Mistake:
    advice = f"If your course differs, add --log-base {other}."
    return Mistake(
        "wrong_log_base",
        formula,
        f"the logarithm is to base {other}, which gives {UNITS[other]}",
        f"This problem uses base {base}.",
        Convention(advice, lambda problem: replace(problem, log_base=other)),
    )


def _mistakes(net: Graph, p: Stage, logs: Stage) -> Iterator[Mistake]:
    yield twice(ln(softmax_of(p["nj"])))
    for other in UNITS:
        if net.problem.log_base == "e" and other != "e":
            yield _other_base(other, "e", logs["nj"] / _nats_in(other))
    for floor in (KERAS_FLOOR, *_OTHER_FLOORS):
        yield Mistake(
            "probability_clipped",
            maximum(logs["nj"], ln(floor)),
            f"the probability is held above {floor:.0e}, as some frameworks do",
            "Take the logarithm of the probability itself, however small it is.",
            commonness=len(_OTHER_FLOORS) if floor == KERAS_FLOOR else 1,
        )
