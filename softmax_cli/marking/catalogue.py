"""The known mistakes, commonest first. Each is the right working with a step swapped."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from softmax_cli import limits
from softmax_cli.core.arithmetic import Array, exp, largest, times_matrix, total
from softmax_cli.core.problem import LOG_BASES, Layer, Problem
from softmax_cli.core.rounding import round_floats
from softmax_cli.core.steps import GRADIENTS, TEXTBOOK
from softmax_cli.core.working import Step, Steps, Working
from softmax_cli.text import counting_from_one


class Mistake(NamedTuple):
    id: str
    stage: str
    # Ends the sentence "This is what you get when …".
    done: str
    instead: str
    # For a slip: the class, and the activation of its product. None stands for the bias.
    term: tuple[int, int | None] | None = None


class Entry(NamedTuple):
    mistake: Mistake
    steps: Steps


OVER_ROUNDED = Mistake(
    "over_rounded", "", "too few digits are kept", "Keep 2 decimals at the least; 3 are safer."
)
PADDED_WITH_ZEROS = OVER_ROUNDED._replace(
    instead="Trailing zeros count: write only the digits that you worked out."
)
CLASSES_REORDERED = Mistake(
    "classes_reordered", "", "the classes are in another order", "Keep the order of the problem."
)
GRADIENT_TRANSPOSED = Mistake(
    "gradient_transposed",
    "grad_W2",
    "the gradient of W2 is transposed",
    "Lay it out as W2 is. Some courses print it your way, but no flag selects that.",
)


def catalogue(problem: Problem) -> Iterator[Entry]:
    """The entries that apply to a problem in floats. One mistake may be made at several stages."""
    if problem.target is not None:
        yield from _in_the_loss(problem, problem.target)
        yield from _in_the_gradients(problem)
    if problem.has_temperature:
        yield from _in_the_temperature(problem)
    if problem.layer:
        yield from _in_the_layer(problem.layer)
    yield from _in_the_masks(problem)
    yield from _in_the_softmax()
    for base in (10, 2):
        done, advice = f"the logarithm is to base {base}", "Use the natural logarithm, ln."
        yield from _entry("wrong_log_base", done, advice, log_probabilities=_log_to(base))
    yield from _at(OVER_ROUNDED, logits=lambda w: round_floats(TEXTBOOK["logits"](w), 1))


def _at(mistake: Mistake, **steps: Step) -> Iterator[Entry]:
    """One entry for each stage at which the mistake can be made."""
    return (Entry(mistake._replace(stage=stage), {stage: step}) for stage, step in steps.items())


def _entry(id: str, done: str, instead: str, **steps: Step) -> Iterator[Entry]:
    return _at(Mistake(id, "", done, instead), **steps)


def _negated(stage: str) -> Step:
    return lambda w: -TEXTBOOK[stage](w)


def _in_the_layer(layer: Layer) -> Iterator[Entry]:
    weights, bias = layer.weights, layer.bias
    if bias is not None:
        advice = "Add each class's bias to its dot product."
        yield from _entry(
            "bias_omitted", "b2 is left out", advice, logits=lambda w: w["dot_products"]
        )
    if len(weights) == len(weights.T):
        own, other = ("column", "CxH") if layer.layout == "HxC" else ("row", "HxC")
        steps: dict[str, Step] = {
            "dot_products": lambda w: times_matrix(w.problem.inputs, weights.T),
            "products": lambda w: w.problem.inputs[:, None] * weights.T,
            "grad_hidden": lambda w: times_matrix(w["grad_logits"], weights),
        }
        if not layer.is_small:
            del steps["products"]
        yield from _entry(
            "transposed_weights",
            "W2 is read the other way round",
            f"Each class has a {own} of W2. If your course differs, add --layout {other}.",
            **steps,
        )
    if bias is not None:
        yield from _entry(
            "bias_subtracted", "b2 is subtracted", advice, logits=lambda w: w["dot_products"] - bias
        )


def _in_the_softmax() -> Iterator[Entry]:
    yield from _entry(
        "exp_skipped",
        "exp is skipped, and the logits are divided by their own sum",
        "Raise e to each logit first.",
        exp=lambda w: w["power"],
    )
    yield from _entry(
        "not_normalized",
        "the work stops at exp",
        "Divide each exponential by the sum of them all.",
        probabilities=lambda w: w["exp"],
    )
    yield from _entry(
        "raw_denominator",
        "the sum is taken of the logits",
        "Add up the exponentials, and divide by that.",
        sum=lambda w: total(w["power"]),
    )
    yield from _entry(
        "sigmoid",
        "each logit goes through a sigmoid",
        "Softmax divides each exponential by the sum over all the classes.",
        probabilities=lambda w: 1 / (1 + exp(-w.scores)),
    )
    yield from _entry(
        "relu_on_logits",
        "a ReLU turns the negative logits into 0",
        "ReLU is for hidden layers. Leave the logits as they are.",
        logits=lambda w: np.maximum(TEXTBOOK["logits"](w), 0),
        exp=lambda w: exp(w["power"] - np.minimum(w.scores, 0)),
    )
    yield from _entry(
        "negated_logits",
        "the signs of the logits are flipped",
        "Use e^z, or e^(z - max): the largest logit must get the largest share.",
        exp=lambda w: exp(-w["power"]),
        shifted=_negated("shifted"),
        logits=_negated("logits"),
    )
    for base in (10, 2):
        yield from _entry(
            "wrong_exp_base",
            f"{base} is raised to each logit",
            "Use e ≈ 2.718, which is exp or e^x on a calculator.",
            exp=_power_of(base),
        )
    yield from _entry(
        "softmax_twice",
        "softmax is applied twice",
        "Stop after the first.",
        probabilities=lambda w: _normalized(exp(w["exp"] / w["sum"])),
    )
    yield from _entry(
        "max_after_exp",
        "the max is subtracted after exp",
        "Subtract it first: e^(z - max), not e^z - max.",
        exp=lambda w: exp(w.scores) - largest(w.scores),
    )
    yield from _entry(
        "log_softmax",
        "the logarithms of the probabilities are given",
        "Raise e to each, or answer them as log_probabilities.",
        probabilities=lambda w: np.log(w["exp"] / w["sum"]),
    )
    yield from _entry(
        "wrong_axis",
        "each exponential is divided by itself",
        "Sum across the classes. In code, that is axis=-1.",
        probabilities=lambda w: np.ones_like(w["exp"]),
    )


def _power_of(base: int) -> Step:
    return lambda w: base ** w["power"]


def _log_to(base: int) -> Step:
    return lambda w: np.log(w["probabilities"]) / np.log(base)


def _normalized(values: Array) -> Array:
    return np.asarray(values / total(values))


def _in_the_masks(problem: Problem) -> Iterator[Entry]:
    masked = problem.masked
    if not masked.any():
        return
    mistake = Mistake(
        "mask_as_zero",
        "",
        "a mask of -inf is taken as 0",
        "e^-inf is 0, so a masked class gets no share at all.",
    )
    yield from _at(
        mistake,
        logits=lambda w: np.where(masked, 0, TEXTBOOK["logits"](w)),
        exp=lambda w: exp(np.where(masked, largest(w["power"]) - w["max"], w["power"])),
    )
    if problem.layer:
        yield from _at(
            mistake, logits=lambda w: np.where(masked, w["dot_products"], TEXTBOOK["logits"](w))
        )


def _in_the_temperature(problem: Problem) -> Iterator[Entry]:
    temperature = problem.temperature
    yield from _entry(
        "temperature_ignored",
        "the temperature is left out",
        "Divide by it.",
        scaled=lambda w: w["logits"],
        grad_logits=lambda w: TEXTBOOK["grad_logits"](w) * temperature,
    )
    yield from _entry(
        "temperature_multiplied",
        "the logits are multiplied by the temperature",
        "Divide by it.",
        scaled=lambda w: w["logits"] * temperature,
    )


def _in_the_loss(problem: Problem, target: Array) -> Iterator[Entry]:
    yield from _entry(
        "loss_sign",
        "the minus sign of the loss is left out",
        "The loss is -log p, which is never negative.",
        loss=_negated("loss"),
    )
    for base in LOG_BASES:
        if base != problem.log_base:
            advice = (
                f"This problem uses base {problem.log_base}. "
                f"If your course differs, add --log-base {base}."
            )
            mistake = Mistake("wrong_log_base", "", f"the logarithm is to base {base}", advice)
            yield from _as_if(replace(problem, log_base=base), mistake)
    wanted = int(target.argmax())
    is_few = problem.classes <= limits.FEW_CLASSES
    for index in range(problem.classes) if is_few else (wanted - 1, wanted + 1):
        if 0 <= index < problem.classes and target[index] != 1:
            advice = "Use the true class, whichever was predicted."
            if index == wanted - 1 and is_few and not problem.labels:
                advice = f"The target is class {wanted}. {counting_from_one(problem.classes)}"
            done = f"{problem.in_words(index)} is taken as the target"
            one_hot = np.asarray(np.arange(problem.classes) == index, float)
            yield from _as_if(
                replace(problem, target=one_hot), Mistake("wrong_target", "", done, advice)
            )


def _as_if(other: Problem, mistake: Mistake) -> Iterator[Entry]:
    """The loss, its gradient or both, worked from the same probabilities for another problem."""

    def step(stage: str) -> Step:
        def worked(w: Working) -> Array:
            known: Steps = {
                "probabilities": lambda _: w["probabilities"],
                "log_probabilities": lambda _: w.unrounded("log_probabilities"),
            }
            return Working(other, {**TEXTBOOK, **known})[stage]

        return worked

    both = {stage: step(stage) for stage in ("loss", "grad_logits")}
    yield Entry(mistake._replace(stage="loss"), both)
    yield from _at(mistake, grad_logits=both["grad_logits"])


def _in_the_gradients(problem: Problem) -> Iterator[Entry]:
    yield from _entry(
        "gradient_sign",
        "the sign of the gradient is flipped",
        "It is p - y, not y - p. The minus sign belongs to the update step.",
        **{stage: _negated(stage) for stage in GRADIENTS},
    )
    if problem.layer and len(problem.inputs) == problem.classes:
        yield from _at(
            GRADIENT_TRANSPOSED, grad_W2=lambda w: TEXTBOOK["grad_W2"](w).swapaxes(-1, -2)
        )
