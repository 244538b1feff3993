"""What the quiz says."""

from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias, get_args

import numpy as np

from softmax_cli.core.problem import Part
from softmax_cli.core.solution import Solution
from softmax_cli.core.stage import Stage
from softmax_cli.document.blocks import (
    Block,
    Document,
    Lines,
    Matrix,
    Section,
    Symbol,
    Words,
    aside,
)
from softmax_cli.errors import InputError
from softmax_cli.lesson.explanation import SECTIONS, lead_of
from softmax_cli.lesson.feedback import Feedback
from softmax_cli.lesson.inputs import heading, inputs
from softmax_cli.lesson.marked import entry_name
from softmax_cli.lesson.question import asked_for
from softmax_cli.lesson.softmax import sum_line
from softmax_cli.lesson.view import View
from softmax_cli.marking.marks import Mark
from softmax_cli.maths.arithmetic import Inexact, as_decimal
from softmax_cli.text import counted, listed

Outcome: TypeAlias = Literal["right first time", "right after a hint", "shown", "skipped"]

_HOW = (
    "Put spaces between numbers, and ; between rows. "
    "Type ? for a hint, nothing to see the working, or q to stop."
)


def _view(solution: Solution) -> View:
    return View(solution, on_screen=False)


def _said(*blocks: Block) -> Document:
    return [Section("", blocks)]


def opening(solution: Solution) -> Document:
    title = (heading(solution.problem) or [Section("", [])])[0]
    return [title._replace(blocks=[*title.blocks, aside(_HOW)]), inputs(_view(solution))]


def question(solution: Solution, part: Part, number: int, count: int) -> Document:
    view = _view(solution)
    stage, words = solution.plan[part.stage], asked_for(view, part)
    if stage.is_a("prediction") and not solution.problem.classes.names:
        words += ", counting from 0"
    elif stage.is_a("shift"):
        words += ": subtract the largest (or skip to the exponentials)"
    elif stage.is_a("dot"):
        x, weights, *_ = view.needs(stage)
        line = "row" if weights.turned else "column"
        words += f": {view.symbol(x).plain} times each {line} of {view.symbol(weights).plain}"
    elif stage.is_a("bias") and view.needs(stage)[0].listed:
        words += f": add {view.symbol(view.needs(stage)[1]).plain}"
    if not stage.is_a("prediction") and not _comes_out_exactly(solution, stage):
        words += f", to {counted(solution.digits, 'decimal')}"
    if not part.place and len(shape := stage.in_view(stage.shape)) > 1:
        words += f" ({'×'.join(map(str, shape))})"
    return [Section(f"{number}/{count}  {words[0].upper()}{words[1:]}", [])]


def _comes_out_exactly(solution: Solution, stage: Stage) -> bool:
    values = solution[stage.name]
    return solution.problem.digits is None and not any(
        isinstance(as_decimal(n), Inexact) for n in values.flat
    )


def not_understood(error: InputError) -> Document:
    return _said(aside(f"Not counted: {error.fault}"))


def right(feedback: Feedback, part: Part) -> Document:
    return _said(Words(" ".join(["✓ Right.", *feedback.remarks(part)]), "good"))


def not_yet(feedback: Feedback, part: Part) -> Document:
    findings, said = feedback.marking.marks[part].findings, list(feedback.remarks(part))
    said = [feedback.message(part, findings[0]), *said] if findings else said
    return _said(Words("✗ Not yet.", "bad"), *([Words(" ".join(said))] if said else []))


def hint(solution: Solution, part: Part, tried: Mark | None, level: int) -> Document:
    """They grow from 1: where, then the formula, then one worked line."""
    hints = list(_hints(_view(solution), part, tried))
    no_more = aside("There are no more hints. An empty line shows the working.")
    return _said(hints[level - 1] if level <= len(hints) else no_more)


def _hints(view: View, part: Part, tried: Mark | None) -> Iterator[Block]:
    stage, wrong = view.plan[part.stage], []
    if tried and tried.claim:
        wrong = [entry_name(view, tried.claim, n) for n in np.flatnonzero(tried.wrong).tolist()]
    elif part.place:
        wrong = [stage.axes[-1].name_of(part.place[-1])]
    if stage.is_a("prediction"):
        blocks: Sequence[Block] = [Words("It is the class with the largest probability.")]
    else:
        blocks = _section(view, stage).blocks
    if tried and tried.wrong.size > 1:
        noun = stage.in_view(stage.axes)[0].noun
        names = [f"{noun} {name}" if name.isdigit() else name for name in wrong]
        yield Words(
            f"Look again at {'every entry' if tried.wrong.all() else listed(names, limit=6)}."
        )
    else:
        yield from [Words(block.text) for block in blocks if isinstance(block, Words)][:1]
    for block in blocks:
        if isinstance(block, Matrix) and stage.is_a("bias_gradient"):
            yield block.name
        elif isinstance(block, Lines) and block.formula:
            own = [
                line for line in block.lines if line.name.plain not in ("max", "sum")
            ] or block.lines
            yield block.formula
            yield Lines(
                "", None, [next((line for line in own if line.name.plain in wrong), own[0])]
            )


def working(solution: Solution, part: Part) -> Document:
    view, stage = _view(solution), solution.plan[part.stage]
    # After the step nobody is asked for the stages between the logits and the probabilities.
    between = [
        each
        for each in solution.plan.leading_to(stage.name)
        if stage.is_a("normalize")
        and each.phase == "after"
        and each.kind in ("scale", "shift", "exp")
    ]
    return [_section(view, each)._replace(title="") for each in (*between, stage)]


def _section(view: View, stage: Stage) -> Section:
    """The stage's own working, with nothing in it that a later question asks."""
    if stage.is_a("sum"):
        lines = Lines("", Symbol("sum = Σ u", r"\sum u"), [sum_line(view, stage)])
        return Section("", [aside("Add up the exponentials."), lines])
    lead = stage if stage.kind in SECTIONS else lead_of(view, stage)
    if lead is None:
        figures = view.matrix(stage, "", view.samples.shown, view.classes.shown)
        return Section("", [aside("It comes straight from the probabilities."), figures])
    return SECTIONS[lead.kind](view, lead)


def summary(outcomes: Sequence[Outcome], count: int, *, has_solution: bool) -> Document:
    counts = [f"{times} {each}" for each in get_args(Outcome) if (times := outcomes.count(each))]
    if len(outcomes) < count:
        counts.append(f"{count - len(outcomes)} not done")
    result = Words(f"Of {counted(count, 'stage')}: {listed(counts)}.", "strong")
    return [Section("Summary", [result, *[Words("To see the whole working:")] * has_solution])]
