"""Each known mistake in words: what was done, and what to do instead."""

from typing import NamedTuple

from softmax_cli.core.stage import Stage
from softmax_cli.lesson.layers import ACTIVATIONS
from softmax_cli.lesson.symbols import indexed, letter
from softmax_cli.lesson.view import View
from softmax_cli.marking.catalogue import Mistake, Term
from softmax_cli.text import counting_from_one


class Sentences(NamedTuple):
    # Ends the sentence "This is what you get when …".
    done: str
    instead: str
    # For someone at a command line, whose course may have another convention.
    option: str = ""


_ADD_THE_BIAS = "Add each {out}'s bias to its dot product."
SENTENCES = {
    "bias_omitted": Sentences("{b} is left out", _ADD_THE_BIAS),
    "bias_subtracted": Sentences("{b} is subtracted", _ADD_THE_BIAS),
    "transposed_weights": Sentences(
        "{W} is read the other way round",
        "Each {out} has a {line} of {W}.",
        "If your course differs, add --layout {other_layout}.",
    ),
    "sign_slip": Sentences("{term} has the wrong sign", "Check that sign."),
    "term_dropped": Sentences("{term} is left out", "Add it in."),
    "activation_omitted": Sentences(
        "the {activation} is left out", "Put each value of z1 through it before the next layer."
    ),
    "relu_on_logits": Sentences(
        "a ReLU turns the negative logits into 0",
        "ReLU is for hidden layers. Leave the logits as they are.",
    ),
    "negated_logits": Sentences(
        "the signs of the logits are flipped",
        "Use e^z, or e^(z - max): the largest logit must get the largest share.",
    ),
    "mask_as_zero": Sentences(
        "a mask of -inf is taken as 0", "e^-inf is 0, so a masked class gets no share at all."
    ),
    "temperature_ignored": Sentences("the temperature is left out", "Divide by it."),
    "temperature_multiplied": Sentences(
        "the logits are multiplied by the temperature", "Divide by it."
    ),
    "exp_skipped": Sentences(
        "exp is skipped, and the logits are divided by their own sum",
        "Raise e to each logit first.",
    ),
    "wrong_exp_base": Sentences(
        "{detail} is raised to each logit", "Use e ≈ 2.718, which is exp or e^x on a calculator."
    ),
    "max_after_exp": Sentences(
        "the max is subtracted after exp", "Subtract it first: e^(z - max), not e^z - max."
    ),
    "raw_denominator": Sentences(
        "the sum is taken of the logits", "Add up the exponentials, and divide by that."
    ),
    "not_normalized": Sentences(
        "the work stops at exp", "Divide each exponential by the sum of them all."
    ),
    "sigmoid": Sentences(
        "each logit goes through a sigmoid",
        "Softmax divides each exponential by the sum over all the classes.",
    ),
    "softmax_twice": Sentences("softmax is applied twice", "Stop after the first."),
    "log_softmax": Sentences(
        "the logarithms of the probabilities are given", "Raise e to each of them."
    ),
    "wrong_axis": Sentences(
        "{summed}", "Sum across the classes of one sample. In code, that is axis={class_axis}."
    ),
    "wrong_target": Sentences(
        "{target} is taken as the target", "Use the true class, whichever was predicted."
    ),
    "wrong_log_base": Sentences(
        "the logarithm is to base {detail}",
        "This problem uses base {base}.",
        "If your course differs, add --log-base {detail}.",
    ),
    "loss_sign": Sentences(
        "the minus sign of the loss is left out", "The loss is -log p, which is never negative."
    ),
    "logits_as_probabilities": Sentences(
        "a logit is used as if it were a probability", "Put the logits through softmax first."
    ),
    "log_omitted": Sentences(
        "the logarithm is left out", "The loss is -log p, of the target's probability p."
    ),
    "binary_cross_entropy": Sentences(
        "the formula for two outcomes is used, with its (1 - y) log(1 - p) terms",
        "After a softmax, only the -y log p terms count.",
    ),
    "all_classes_summed": Sentences(
        "-log p is added up over every class", "Only the target's probability counts."
    ),
    "loss_over_classes": Sentences(
        "the loss is divided by the number of classes", "A mean is over samples, never classes."
    ),
    "arguments_swapped": Sentences(
        "the target and the prediction change places",
        "Take the logarithm of the probabilities, and weigh it by the target.",
    ),
    "probability_clipped": Sentences(
        "the probability is held above {detail:.0e}, as some frameworks do",
        "Work its logarithm from the logits: z - ln Σ e^z.",
    ),
    "wrong_reduction": Sentences(
        "the samples are {other_reduction}",
        "This problem takes their {reduction}, in the loss and its gradients alike.",
        "If your course differs, add --reduction {other_option}.",
    ),
    "gradient_sign": Sentences(
        "the sign of the gradient is flipped",
        "It is p - y, not y - p. The minus sign belongs to the update step.",
    ),
    "target_only": Sentences(
        "only the true class gets a gradient", "Every other class has one too: p - 0."
    ),
    "extra_derivative": Sentences(
        "p - y is multiplied by p(1 - p)", "p - y already has the softmax's derivative in it."
    ),
    "input_omitted": Sentences(
        "a weight's gradient is not multiplied by its input", "Multiply by what the weight weighs."
    ),
    "gradient_transposed": Sentences(
        "the gradient of {W} is transposed",
        "Lay it out as {W} is.",
        "Some courses print it your way, but no flag selects that.",
    ),
    "derivative_omitted": Sentences(
        "the slope of the {activation} is left out on the way back",
        "Multiply each unit's gradient by that slope.",
    ),
    "update_sign": Sentences(
        "the step goes uphill", "Subtract the learning rate times the gradient."
    ),
    "rate_omitted": Sentences(
        "the learning rate is left out", "Multiply the gradient by it before you subtract."
    ),
    "classes_reordered": Sentences(
        "the classes are in another order", "Keep the order of the problem."
    ),
    "over_rounded": Sentences("too few digits are kept", "{enough_digits}"),
    "rounded_too_early": Sentences(
        "an earlier figure is rounded too far", "Keep more digits until the last step."
    ),
}
_SUMMED = {
    "samples": "the sum is taken across the samples",
    "batch": "one sum is taken over all the samples and classes",
    "one": "each exponential is divided by itself",
}


def sentences(view: View, mistake: Mistake) -> Sentences:
    said, site, problem = SENTENCES[mistake.id], view.plan[mistake.sites[0]], view.problem
    if site.is_a("filter") and mistake.id == "not_normalized":
        said = Sentences("the work stops at the cut", "Divide what is kept by its total.")
    if mistake.id == "wrong_target" and _is_counted_from_one(view, mistake.detail):
        hint = f"The target is class {mistake.detail + 1}, counting from 0."
        said = Sentences(said.done, hint, counting_from_one(problem.classes.size))
    blanks = _blanks(view, mistake, site)
    return Sentences(*(text.format_map(blanks) for text in said))


def _is_counted_from_one(view: View, taken: int | None) -> bool:
    classes, target = view.problem.classes, view.problem.target
    return classes.can_be_numbered and target is not None and taken == target[0].argmax() - 1


def _blanks(view: View, mistake: Mistake, site: Stage) -> dict[str, object]:
    problem, detail = view.problem, mistake.detail
    is_hidden = not site.is_a("input_gradient") and site.axes[-1].noun != "class"
    is_hidden = site.axes[-1].noun == "input" if site.is_a("with_one") else is_hidden
    weights, bias = (letter(view.plan, name + "21"[is_hidden]).plain for name in "Wb")
    is_mean, digits = problem.reduction == "mean", problem.digits
    enough = "Keep 2 decimals at the least; 3 are safer."
    if detail is True:
        enough = "Trailing zeros count: write only the digits that you worked out."
    return {
        "detail": detail,
        "W": weights,
        "b": "the bias" if site.is_a("with_one") or len(mistake.sites) > 1 else bias,
        "out": "unit" if is_hidden else "class",
        "line": "row" if problem.layout == "CxH" else "column",
        "other_layout": "HxC" if problem.layout == "CxH" else "CxH",
        "term": isinstance(detail, Term) and _term(view, site, detail),
        "activation": ACTIVATIONS[problem.activation],
        "summed": _SUMMED.get(detail if problem.samples.size > 1 else "one"),
        "class_axis": 0 if problem.by_column else -1,
        "target": problem.classes.in_words(detail)
        if mistake.id == "wrong_target" and detail is not None
        else "a neighbouring class",
        "base": "e" if site.is_a("log") else problem.log_base,
        "reduction": problem.reduction,
        "other_reduction": "added up and not averaged" if is_mean else "averaged",
        "other_option": "sum" if is_mean else "mean",
        "enough_digits": enough if digits is None else f"The question asks for {digits} decimals.",
    }


def _term(view: View, site: Stage, term: Term) -> str:
    (n, i, j), (first, second, *_) = term, view.needs(site)
    whose = site.axes[-1].in_words(j)
    if site.has_samples:
        whose += f" in {view.problem.samples.in_words(n)}"
    if i is None:
        name = indexed(view.symbol(second), j).plain
        return f"the bias of {whose}, {name} = {view.figure(second, j).text},"
    left, right = view.figure(first, i, n).text, view.figure(second, j, i).text
    names = indexed(view.symbol(first), i), indexed(view.symbol(second), *second.in_view((i, j)))
    right = f"({right})" if right.startswith("-") else right
    return f"the product {left} × {right} ({names[0].plain} × {names[1].plain}, for {whose})"
