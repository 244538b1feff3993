"""What a marking means, in sentences."""

from collections.abc import Iterator
from itertools import takewhile

from softmax_cli import limits
from softmax_cli.core.arithmetic import Array, calculating
from softmax_cli.core.problem import Problem
from softmax_cli.core.solution import is_copied
from softmax_cli.core.steps import SINGLE_NUMBERS, STAGES, lacking
from softmax_cli.document.figures import Notation, as_typed
from softmax_cli.lesson.view import weight_index
from softmax_cli.marking.catalogue import Mistake
from softmax_cli.marking.claim import Claim
from softmax_cli.marking.fairness import Excuse
from softmax_cli.marking.marker import Marking
from softmax_cli.text import counting_from_one, listed

_PLURALS = {
    "products": "products",
    "dot_products": "dot products",
    "logits": "logits",
    "exp": "exponentials",
    "probabilities": "probabilities",
}
_EXCUSES: dict[Excuse, str] = {
    "early_rounding": "early rounding carried forward",
    "cut_off": "digits cut off instead of rounded",
    "float32": "noise in the last digits, as from float32",
    "adjusted_total": "one entry adjusted to make the total 1",
}
# The stages that do most to place a slip, in the order in which to ask for them.
_TELLING = ("logits", "dot_products", "exp", "sum", "probabilities", "grad_logits", "products")


def message(problem: Problem, mistake: Mistake, seen_in: str) -> str:
    """What was done, and what to do instead."""
    if seen_in in SINGLE_NUMBERS:
        opening = f"This is the {seen_in}"
    else:
        noun = "gradients" if seen_in.startswith("grad") else _PLURALS.get(seen_in, "values")
        opening = f"These are the {noun}"
    done = mistake.done.format(term=_term(problem, *mistake.term)) if mistake.term else mistake.done
    return f"{opening} you get when {done}. {mistake.instead}"


def _term(problem: Problem, j: int, i: int | None) -> str:
    layer, notation = problem.layer, Notation()
    assert layer is not None
    if i is None:
        assert layer.bias is not None
        return f"the bias of {problem.in_words(j)}, b2[{j}] = {notation.input(layer.bias[j]).text},"
    index = weight_index(layer, i, j)
    left, right = (notation.input(n).text for n in (problem.inputs[i], layer.weights[i, j]))
    right = f"({right})" if right.startswith("-") else right
    return f"the product {left} × {right} (h[{i}] × W2[{index}], for {problem.in_words(j)})"


def remarks(marking: Marking, stage: str, *, hint: bool = False) -> Iterator[str]:
    """How a stage that passes differs from the working shown, or what is amiss with one."""
    mark, problem = marking.marks[stage], marking.solution.problem
    if mark.answer is None:
        return
    if mark.excuses:
        yield f"Off only through {listed([_EXCUSES[excuse] for excuse in mark.excuses], 'or')}."
    shows_the_route = stage == ("exp" if "exp" in marking.marks else "sum")
    if shows_the_route and mark.passes and not marking.solution.method.shift:
        yield "Worked without the max shift, which is just as right."
    values = mark.answer.values
    if stage == "probabilities":
        yield from _on_the_total(values, mark.passes)
    if mark.verdict != "wrong":
        return
    if stage in ("exp", "sum", "probabilities", "loss") and (values < 0).any():
        yield "This stage is never negative."
    if mark.answer.turned and not any(m.id == "gradient_transposed" for m in mark.mistakes):
        yield "It has the shape of W2 transposed. Lay it out as W2 is."
    can_be_numbered = not problem.labels and problem.classes <= limits.FEW_CLASSES
    is_one_more = stage == "prediction" and values[0] - 1 in marking.solution.winners
    if is_one_more and can_be_numbered and not hint:
        yield counting_from_one(problem.classes)


def _on_the_total(probabilities: Array, passes: bool) -> Iterator[str]:
    with calculating():
        total = probabilities.sum()
        is_one = Claim("probabilities", probabilities).adds_up_to_one
    if not total.is_finite() or total == 1:
        return
    figure = Notation().result(total)
    if passes and not figure.rounded:
        yield f"These add up to {figure.text}: rounded figures need not make exactly 1."
    elif not passes and not is_one and figure.value != 1:
        text = f"about {figure.text}" if figure.rounded else as_typed(total).text
        yield f"These add up to {text}, but probabilities add up to 1."


def findings(marking: Marking, stage: str) -> list[str]:
    """The mistakes that explain a wrong stage or, with none, what would help to find one."""
    problem, mark = marking.solution.problem, marking.marks[stage]
    if mark.verdict == "missing":
        return [f"The answer for {stage} is missing, in whole or in part."]
    if mark.mistakes:
        return [message(problem, mistake, stage) for mistake in mark.mistakes]
    if earlier := stage_to_send(marking, stage):
        return [f'No known mistake clearly fits. Send an earlier stage too: --answer "{earlier}=…"']
    return ["No known mistake clearly fits. The slip is in this very step."]


def stage_to_send(marking: Marking, wrong: str) -> str | None:
    """A stage between the last one answered and the wrong one, which would narrow things down."""
    problem = marking.solution.problem
    before = [s for s in reversed(STAGES[: STAGES.index(wrong)]) if s != "prediction"]
    between = set(takewhile(lambda stage: stage not in marking.marks, before))
    worked = (s for s in _TELLING if not lacking(problem, s) and not is_copied(problem, s))
    return next((stage for stage in worked if stage in between), None)


def in_brief(marking: Marking) -> str:
    """One cell's worth, for a gradebook."""
    stage = marking.first_wrong
    if stage is None:
        return ""
    mark = marking.marks[stage]
    if mark.mistakes or mark.verdict == "missing":
        return findings(marking, stage)[0]
    return " ".join([f"No known mistake clearly fits {stage}.", *remarks(marking, stage)])
