"""The known mistakes. Each wraps the step that it spoils, by kind, so one entry serves every layer.

A spoiler is given the step and the values that it would have had. Where two spoil one step, the
earlier entry goes first, so those that start afresh stand before those that only alter the values.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from softmax_cli import limits
from softmax_cli.core.blocks.dense import over_samples, products
from softmax_cli.core.blocks.loss import error
from softmax_cli.core.blocks.sampling import top_k, top_p
from softmax_cli.core.plan import Plan
from softmax_cli.core.problem import Problem
from softmax_cli.core.stage import Stage
from softmax_cli.core.working import Step
from softmax_cli.maths.arithmetic import Array, largest, times_matrix, total

Spoil: TypeAlias = Callable[[Step, Array], Array]

# The floors that a probability is held above: Keras's, then scikit-learn's and people's own.
_KERAS_FLOOR = 1e-7
_OTHER_FLOORS = (1e-8, 1e-9, 1e-10, 1e-12, 1e-15, float(np.finfo(float).eps))


@dataclass(frozen=True, eq=False)
class Mistake:
    """One way of making a known mistake in one problem."""

    id: str
    # The stages at which it is made.
    sites: tuple[str, ...]
    spoil: Spoil
    # What its sentence needs: a base, a class, or the term of a slip.
    detail: Any = None
    rank: int = 0
    # Among the ways of making this mistake.
    commonness: float = 1


# Mistakes that are found in how an answer was written down, and so have no entry below.
IN_WRITING = ("over_rounded", "rounded_too_early", "classes_reordered")


def in_writing(id: str, stage: Stage, detail: Any = None) -> Mistake:
    """A mistake in how an answer was written down, which spoils no step."""
    return Mistake(id, (stage.name,), lambda step, right: right, detail, rank=-1)


def cut_inside_a_tie(plan: Plan, stage: Stage, answer: Array) -> Mistake | None:
    """No mistake: top-p as Transformers works it, with a tie broken as the answer breaks it."""
    problem = plan.problem
    if not stage.is_a("filter") or problem.top_p is None or answer.size != stage.size:
        return None

    def cut(step: Step, right: Array) -> Array:
        p = top_k(step.operand(0), problem.top_k)
        kept = p * (top_p(p * (1 + 1e-13 * (answer.reshape(stage.shape) > 0)), problem.top_p) > 0)
        is_least = kept.sum(-1) - np.where(kept > 0, kept, 1).min(-1) < problem.top_p * p.sum(-1)
        return np.where(is_least[..., None], kept / total(kept), right)

    return Mistake("tie", (stage.name,), cut)


class Term(NamedTuple):
    """One product of a dot product, or with no input, the bias."""

    sample: int
    input: int | None
    output: int


class Entry(NamedTuple):
    id: str
    by_kind: dict[str, Spoil]
    detail: Any = None
    commonness: float = 1


def entry(id: str, detail: Any = None, **by_kind: Spoil) -> Entry:
    return Entry(id, by_kind, detail)


def mistakes(plan: Plan, name: str) -> Iterator[Mistake]:
    """All that could spoil a stage: each at each step that leads to it, and at all of a kind."""
    steps = _steps_to(plan, name)
    for rank, (id, by_kind, detail, commonness) in enumerate(catalogue(plan.problem)):
        for kind, spoil in by_kind.items():
            sites = [stage.name for stage in steps if stage.is_a(kind)]
            for some in [*([site] for site in sites), *([sites] if len(sites) > 1 else [])]:
                yield Mistake(id, tuple(some), spoil, detail, rank, commonness)


def _steps_to(plan: Plan, name: str) -> list[Stage]:
    """A mistake in the products is one in their sum, unless the products are what is marked."""
    return [s for s in plan.leading_to(name) if s.name == name or not s.is_a("products")]


def catalogue(problem: Problem) -> Iterator[Entry]:
    yield from _IN_A_LAYER
    yield from _IN_THE_SOFTMAX
    if problem.masked.any() and problem.start != "probabilities":
        yield from _with_masks(problem.masked)
    yield from _in_the_settings(problem)
    yield from _IN_THE_LOSS
    yield from _GOING_BACK


# Layers


def _negated(step: Step, right: Array) -> Array:
    return -right


def _first_operand(step: Step, right: Array) -> Array:
    return step.operand(0)


def _bias_times(factor: int) -> dict[str, Spoil]:
    def among_the_weights(step: Step, right: Array) -> Array:
        at = 0 if step.working.problem.bias_in_weights == "first" else right.shape[-1] - 1
        return np.where(np.arange(right.shape[-1]) == at, factor, right)

    def added(step: Step, right: Array) -> Array:
        return step.operand(0) + factor * step.operand(1) if factor else step.operand(0)

    return {"bias": added, "with_one": among_the_weights}


def _if_square(work: Callable[[Array, Array], Array]) -> Spoil:
    def spoil(step: Step, right: Array) -> Array:
        values, weights = step.operand(0), step.operand(1)
        is_square = weights.shape[-1] == weights.shape[-2] == right.shape[-1]
        return work(values, weights) if is_square else right

    return spoil


_IN_A_LAYER = [
    Entry("bias_omitted", _bias_times(0)),
    entry(
        "transposed_weights",
        dot=_if_square(lambda x, w: times_matrix(x, w.swapaxes(-1, -2))),
        products=_if_square(lambda x, w: products(x, w.swapaxes(-1, -2))),
        input_gradient=_if_square(times_matrix),
    ),
    Entry("bias_subtracted", _bias_times(-1)),
    entry("activation_omitted", activation=_first_operand),
]


def slips(plan: Plan, name: str, in_output: int | None = None) -> Iterator[Mistake]:
    """One product or bias with the wrong sign, or left out: in every output, or in just one."""
    for stage in _steps_to(plan, name):
        if stage.kind not in ("products", "dot", "bias"):
            continue
        inputs: Sequence[int | None]
        inputs = [None] if stage.is_a("bias") else range(plan[stage.needs[1]].shape[0])
        # The bias stands apart from the products, and is more easily missed than any one of them.
        commonness = 2 if stage.is_a("bias") else 1
        outputs = range(stage.shape[-1]) if in_output is None else [in_output % stage.shape[-1]]
        for id, change in (("sign_slip", -2), ("term_dropped", -1)):
            for n, j, i in product(range(stage.shape[0]), outputs, inputs):
                term, rank = Term(n, i, j), len(_IN_A_LAYER) - 1
                yield Mistake(id, (stage.name,), _slip(term, change), term, rank, commonness)


def _slip(term: Term, change: int) -> Spoil:
    def spoil(step: Step, right: Array) -> Array:
        n, i, j = term
        if i is None:
            amount = step.operand(1)[..., 0, j]
        else:
            amount = step.operand(0)[..., n, i] * step.operand(1)[..., i, j]
        right[(..., n, i, j) if step.stage.is_a("products") else (..., n, j)] += change * amount
        return right

    return spoil


# The softmax


def _scores(step: Step) -> Array:
    """What the softmax is taken of."""
    return step.before("shift").operand(0)


def _softmax(scores: Array) -> Array:
    exps = np.exp(scores - largest(scores))
    return np.asarray(exps / total(exps))


def _raised(base: int) -> Entry:
    return entry("wrong_exp_base", base, exp=lambda step, right: right ** np.log(base))


def _summed_over(*axes: int) -> Spoil:
    return lambda step, right: step.operand(0) / step.operand(0).sum(axis=axes, keepdims=True)


_IN_THE_SOFTMAX = [
    entry("exp_skipped", exp=_first_operand),
    entry("not_normalized", normalize=_first_operand),
    entry("not_normalized", "filter", filter=lambda step, right: step.operand(0) * (right > 0)),
    entry("raw_denominator", sum=lambda step, right: total(step.before("exp").operand(0))),
    entry("sigmoid", normalize=lambda step, right: 1 / (1 + np.exp(-_scores(step)))),
    entry("wrong_axis", "samples", normalize=_summed_over(-2)),
    entry("wrong_axis", "batch", normalize=_summed_over(-2, -1)),
    entry("max_after_exp", exp=lambda step, _: np.exp(_scores(step)) - largest(_scores(step))),
    entry(
        "relu_on_logits",
        logits=lambda step, right: np.maximum(right, 0),
        exp=lambda step, right: right * np.exp(-np.minimum(_scores(step), 0)),
    ),
    entry("negated_logits", exp=lambda step, right: 1 / right, shift=_negated, logits=_negated),
    _raised(10),
    _raised(2),
    entry(
        "softmax_twice",
        normalize=lambda step, right: _softmax(right),
        log=lambda step, right: np.log(_softmax(step.operand(0))),
        error=lambda step, right: error(_softmax(step.operand(0)), *step.operands[1:]),
    ),
    entry("log_softmax", normalize=lambda step, right: np.log(right)),
]


def guesses(plan: Plan, name: str) -> Iterator[Mistake]:
    """No mistakes, but rivals to them: every class alike, everything for the likeliest, no step."""
    guessed: dict[str, Spoil] = {
        "logits": lambda step, right: np.zeros_like(right),
        "probabilities": lambda step, right: 1.0 * (right == largest(right)),
        "grad_logits": lambda step, right: np.zeros_like(right),
    }
    reach = (name, *plan.sources(name))
    return (Mistake("guess", (site,), guessed[site]) for site in guessed if site in reach)


def _with_masks(masked: Array) -> Iterator[Entry]:
    # On paper, a masked class stays out of it.
    yield entry(
        "relu_on_logits", logits=lambda step, right: np.where(masked, right, np.maximum(right, 0))
    )
    yield entry(
        "mask_as_zero",
        logits=lambda step, right: np.where(masked, 0, right),
        bias=lambda step, right: np.where(np.isinf(right), step.operand(0), right),
    )
    yield entry(
        "mask_as_zero",
        exp=lambda step, right: np.where(
            masked, np.exp(largest(step.operand(0)) - largest(_scores(step))), right
        ),
    )


# The settings, each of which is a stage that is given


def _taken_as(value: Array | float) -> Spoil:
    return lambda step, right: np.asarray(value)


def _times(kind: str, power: int) -> Spoil:
    """Multiplied by a setting, or divided by it, where the problem has that setting."""
    return lambda step, right: (
        right * step.before(kind).value ** power if step.follows(kind) else right
    )


def _in_the_settings(problem: Problem) -> Iterator[Entry]:
    undivided = _times("temperature", 1)
    yield entry(
        "temperature_ignored", temperature=_taken_as(1), error=undivided, jacobian=undivided
    )
    yield entry("temperature_multiplied", temperature=lambda step, right: 1 / right)
    for base, nats in (("e", 1), ("2", np.log(2)), ("10", np.log(10))):
        yield entry("wrong_log_base", base, log_base=_taken_as(nats))
        if problem.log_base == "e":
            yield entry("wrong_log_base", base, log=_divided_by(nats))
    if (samples := problem.samples.size) > 1:
        is_mean = problem.reduction == "mean"
        yield entry("wrong_reduction", count=_taken_as(1 if is_mean else samples))
        again = _divided_by(1 / samples if is_mean else samples)
        yield entry("wrong_reduction", weight_gradient=again, bias_gradient=again)
    if problem.target is not None:
        yield from _other_targets(problem.target)
    yield entry("update_sign", rate=_negated)
    yield entry("rate_omitted", rate=lambda step, right: np.sign(right))


def _divided_by(divisor: float) -> Spoil:
    return lambda step, right: right / divisor


def _other_targets(target: Array) -> Iterator[Entry]:
    (samples, classes), wanted = target.shape, int(target[0].argmax())
    if samples > 1:
        for places in (-1, 1):
            yield entry("wrong_target", target=_taken_as(np.roll(target, places, axis=-1)))
    is_few = classes <= limits.FEW_CLASSES
    for index in range(classes) if is_few else {max(wanted - 1, 0), (wanted + 1) % classes}:
        yield entry("wrong_target", index, target=_taken_as(np.arange(classes) == index))


# The loss and the way back


def _loss_from(logs: Callable[[Array, Array], Array], *, of: str = "probabilities") -> Spoil:
    """-Σ of whatever `logs` makes of the probabilities, or the logits, and the target."""

    def spoil(step: Step, right: Array) -> Array:
        if not step.follows(of):
            return right
        return np.asarray(-total(logs(step.before(of).value, step.operand(1))) / step.operand(2))

    return spoil


def _weighted(shares: Array, values: Array) -> Array:
    return np.where(shares != 0, shares * values, 0)


def _binary(p: Array, y: Array) -> Array:
    return np.asarray(_weighted(y, np.log(p)) + _weighted(1 - y, np.log(1 - p)))


def _clipped(floor: float) -> Entry:
    return entry(
        "probability_clipped", floor, log=lambda _, right: np.maximum(right, np.log(floor))
    )


def _without_softmax(step: Step, right: Array) -> Array:
    is_there = step.follows("logits")
    return error(step.before("logits").value, *step.operands[1:]) if is_there else right


_IN_THE_LOSS = [
    entry(
        "logits_as_probabilities",
        cross_entropy=_loss_from(lambda z, y: _weighted(y, np.log(z)), of="logits"),
        error=_without_softmax,
    ),
    entry("log_omitted", cross_entropy=_loss_from(lambda p, y: y * p)),
    entry("log_omitted", cross_entropy=_loss_from(lambda p, y: y * (p - 1))),
    entry("binary_cross_entropy", cross_entropy=_loss_from(_binary)),
    entry(
        "binary_cross_entropy", cross_entropy=_loss_from(lambda p, y: _binary(p, y) / p.shape[-1])
    ),
    entry("all_classes_summed", cross_entropy=_loss_from(lambda p, y: np.log(p))),
    entry(
        "arguments_swapped",
        cross_entropy=_loss_from(lambda z, y: z * np.log(_softmax(y)), of="logits"),
    ),
    entry("arguments_swapped", cross_entropy=_loss_from(lambda p, y: p * np.log(_softmax(y)))),
    entry(
        "arguments_swapped",
        cross_entropy=_loss_from(lambda p, y: p * np.log(np.maximum(y, _KERAS_FLOOR))),
    ),
    _clipped(_KERAS_FLOOR)._replace(commonness=len(_OTHER_FLOORS)),
    *map(_clipped, _OTHER_FLOORS),
    entry("loss_over_classes", cross_entropy=lambda step, right: right / step.operand(1).shape[-1]),
    entry("loss_sign", cross_entropy=_negated),
]


def _transposed(step: Step, right: Array) -> Array:
    return right.swapaxes(-1, -2) if right.shape[-1] == right.shape[-2] else right


_GOING_BACK = [
    entry("derivative_omitted", gate=_first_operand),
    entry("input_omitted", weight_gradient=lambda step, right: over_samples(step.operand(1))),
    entry("target_only", error=lambda step, right: right * (step.operand(1) != 0)),
    entry(
        "extra_derivative",
        error=lambda step, right: right * step.operand(0) * (1 - step.operand(0)),
    ),
    entry("gradient_transposed", weight_gradient=_transposed),
    Entry(
        "gradient_sign",
        dict.fromkeys(
            ["error", "bias_gradient", "weight_gradient", "input_gradient", "gate"], _negated
        ),
    ),
]
