"""What the quiz says."""

from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias, get_args

import numpy as np

from softmax_cli.core.evaluation import Solution
from softmax_cli.core.problem import Part
from softmax_cli.document import Block, Document, Section, Words, aside
from softmax_cli.errors import InputError
from softmax_cli.lesson.feedback import Feedback
from softmax_cli.lesson.formulas import formulas_stated, lines_of, rule
from softmax_cli.lesson.inputs import heading, inputs
from softmax_cli.lesson.marked import entry_name
from softmax_cli.lesson.sections import steps_alone
from softmax_cli.lesson.selection import Shown, has_lines, own_working, usual_indexes
from softmax_cli.lesson.view import PAGE, QuestionView, View, asked_for
from softmax_cli.marking.marks import Mark
from softmax_cli.maths.arithmetic import Inexact, as_decimal
from softmax_cli.text import counted, listed

Outcome: TypeAlias = Literal["right first time", "right after a hint", "shown", "skipped"]

_HOW = (
    "Put spaces between numbers, and ; or a new line between rows. "
    "Type ? for a hint, or q to stop. To see the working, just press Enter."
)


def _view(solution: Solution) -> View:
    return View(solution, style=PAGE)


def _said(*blocks: Block) -> Document:
    return [Section("", blocks)]


def opening(solution: Solution, parts: Sequence[Part]) -> Document:
    title = (heading(solution.problem) or [Section("", [])])[0]
    formulas = list(formulas_stated(solution.graph, parts))
    return [
        title._replace(blocks=[*title.blocks, aside(_HOW)]),
        inputs(QuestionView(solution)),
        *([Section("Formulas", formulas)] if formulas else []),
    ]


def question(
    solution: Solution, part: Part, number: int, count: int, *, may_skip: bool
) -> Document:
    stage, words = solution.graph[part.stage], asked_for(solution.graph, part)
    if stage.wording.prompt:
        words += f": {stage.wording.prompt}{' (or skip to the exponentials)' if may_skip else ''}"
    if stage.argmax_of and not stage.argmax_of.axes[1].names:
        words += f", counting from {solution.problem.count_from}"
    if not stage.argmax_of and not _comes_out_exactly(solution, part):
        words += f", to {counted(solution.digits, 'decimal')}"
    if not part.index and len(shape := stage.in_view(stage.shape)) > 1:
        words += f" ({'×'.join(map(str, shape))})"
    return [Section(f"{number}/{count}  {words[0].upper()}{words[1:]}", [])]


def _comes_out_exactly(solution: Solution, part: Part) -> bool:
    values = solution[part.stage]
    is_exact = not any(isinstance(as_decimal(n), Inexact) for n in values.flat)
    return solution.problem.digits is None and is_exact


def not_understood(error: InputError) -> Document:
    return _said(aside(f"Not counted: {error.fault}"))


def right(feedback: Feedback, part: Part) -> Document:
    return _said(Words(" ".join(["✓ Right.", *feedback.remarks(part)]), "good"))


def not_yet(feedback: Feedback, part: Part) -> Document:
    mark = feedback.marking.marks[part]
    said = [*(feedback.message(part, each) for each in mark.findings[:1]), *feedback.remarks(part)]
    if (entry := the_one_wrong(mark)) is not None:
        said.append(f"Only {_entry_in_words(mark, entry)} is wrong, so you may retype it alone.")
    return _said(Words("✗ Not yet.", "bad"), *([Words(" ".join(said))] if said else []))


def the_one_wrong(mark: Mark | None) -> int | None:
    """Of an answer with several entries."""
    is_one = mark is not None and mark.wrong.sum() == 1 < mark.wrong.size
    return int(mark.wrong.argmax()) if mark and is_one else None


def _entry_in_words(mark: Mark, entry: int) -> str:
    stage, name = mark.submission.response.stage, entry_name(mark.submission.response, entry)
    return f"{stage.in_view(stage.axes)[0].noun} {name}" if name.isdigit() else name


def hint(solution: Solution, part: Part, tried: Mark | None, level: int) -> Document:
    """They grow from 1: where, then the formula, then one worked line."""
    hints = list(_hints(_view(solution), part, tried))
    no_more = aside("There are no more hints. Press Enter to see the working.")
    return _said(hints[level - 1] if level <= len(hints) else no_more)


def _hints(view: View, part: Part, tried: Mark | None) -> Iterator[Block]:
    stage = view.graph[part.stage]
    index = part.index and part.first_index_in(stage)
    if tried and tried.response and tried.wrong.size > 1:
        wrong = np.flatnonzero(tried.wrong).tolist()
        index, names = tried.response.index_of(wrong[0]), [_entry_in_words(tried, n) for n in wrong]
        where = "every entry" if tried.wrong.all() else listed(names, limit=6)
        yield Words(f"Look again at {where}.")
    elif stage.argmax_of:
        yield Words("It is the class with the largest probability.")
    elif stage.wording.hint:
        yield Words(stage.wording.hint)
    elif stage.wording.topic and stage.wording.topic.why:
        yield Words(f"{stage.wording.topic.why} {stage.wording.topic.where}".strip())
    if has_lines(stage):
        if stage.phase == "gradients" and view.problem.has_own_loss:
            yield rule(view.graph["loss"])
        yield rule(stage)
        yield lines_of(view, {stage: Shown([index or usual_indexes(view, stage)[0]])}, None)[-1]


def working(solution: Solution, part: Part) -> Document:
    """The stage's own, with nothing in it that a later question asks."""
    view, stage = _view(solution), solution.graph[part.stage]
    shown = own_working(view, stage, part.index and part.first_index_in(stage))
    shown[stage] = shown[stage]._replace(is_whole=part.index is None)
    steps = steps_alone(view, shown, with_why=shown)
    blocks = [block for step in steps for block in step.section.blocks]
    return _said(*blocks or view.matrices(stage, ""))


def summary(outcomes: Sequence[Outcome], count: int, *, has_solution: bool) -> Document:
    counts = [f"{times} {each}" for each in get_args(Outcome) if (times := outcomes.count(each))]
    if len(outcomes) < count:
        counts.append(f"{count - len(outcomes)} not done")
    result = Words(f"Of {counted(count, 'stage')}: {listed(counts)}.", "strong")
    more = [Words("To see the whole working:")] if has_solution else []
    return [Section("Summary", [result, *more])]
