"""The whole lesson, in order."""

from collections.abc import Sequence

from softmax_cli import limits
from softmax_cli.core.evaluation import Solution
from softmax_cli.core.problem import Part
from softmax_cli.core.stage import Stage
from softmax_cli.document import Block, Document, Picture, Section, aside
from softmax_cli.lesson.comparisons import side_by_side, temperature_of, the_other_layout
from softmax_cli.lesson.inputs import heading, inputs, what_is_shown
from softmax_cli.lesson.results import attention_result
from softmax_cli.lesson.sections import Step, steps
from softmax_cli.lesson.selection import Selection, usual_indexes, with_their_sources
from softmax_cli.lesson.summary import answers_asked, summary
from softmax_cli.lesson.view import PAGE, SCREEN, Style, View
from softmax_cli.maths.variable import Index


def explanation(
    solution: Solution,
    top: int | None = None,
    style: Style = SCREEN,
    *,
    beside: Sequence[Solution] = (),
    with_picture: bool = False,
) -> Document:
    """With `ask`, only the way to those answers. `beside` has it at other temperatures."""
    view, graph = _view_of(solution, top, style), solution.graph
    ask, shown = solution.problem.ask, selection(view)
    views = [view, *(_view_of(other, top, style) for other in beside)]
    own_steps = _steps(view, shown)
    sections = [step.section for step in own_steps]
    if solution.problem.network == "attention" and not ask:
        sections.append(Section("Result", list(attention_result(view, graph.worked_row))))
    works_each = style.is_complete and len(beside) < limits.WORKED_ON_A_PAGE
    if beside and works_each:
        sections = [_at_its_temperature(view, step) for step in own_steps]
        for other in views[1:]:
            sections += _from_the_logits_on(other)
    if beside:
        sections.append(side_by_side([solution, *beside], top))
    numbered = [each._replace(title=f"{n}. {each.title}") for n, each in enumerate(sections, 1)]

    has_wholes = any(each.is_whole for each in shown.values())
    given = inputs(view, shown, is_brief=has_wholes and not style.is_complete)
    notes = what_is_shown(view) if has_wholes else []
    if beside and not works_each:
        another = (
            "For another, give it first." if style.names_options else "The others go the same way."
        )
        notes.append(aside(f"The steps are worked for {temperature_of(view)}. {another}"))
    return [
        *heading(solution.problem),
        *([summary(views)] if style.is_typeset else []),
        *([Section("", [], picture=_picture(view, shown, beside))] if with_picture else []),
        *_opening(view, own_steps),
        given._replace(blocks=[*given.blocks, *notes]),
        *numbered,
        *([Section("Answers", list(answers_asked(views, ask)))] if ask else []),
        *(the_other_layout(view) if style.names_options else []),
    ]


def picture_of(
    solution: Solution, top: int | None, beside: Sequence[Solution] = ()
) -> Picture | None:
    view = _view_of(solution, top, PAGE)
    return _picture(view, selection(view), beside)


def _picture(view: View, shown: Selection, beside: Sequence[Solution]) -> Picture | None:
    from softmax_cli.lesson.picture import picture

    return picture(view, shown, f"At {temperature_of(view)}." if beside else "")


def selection(view: View) -> Selection:
    graph, ask = view.graph, view.problem.ask
    wholes = [graph[part.stage] for part in ask if part.index is None]
    entries = [entry for part in ask if part.index for entry in _entries_shown(view, part)]
    return with_their_sources(view, [*wholes, *view.solution.unasked], entries)


def _view_of(solution: Solution, top: int | None, style: Style) -> View:
    view = View(solution, top, style)
    if style.is_complete:
        view.work_every_row_if_few()
    return view


def _entries_shown(view: View, part: Part) -> list[tuple[Stage, Index]]:
    stage = view.graph[part.stage]
    row = part.first_index_in(stage)[0]
    indexes = usual_indexes(view, stage, row) if part.is_row else part.indexes_in(stage)
    return [(stage, index) for index in indexes]


def _steps(view: View, shown: Selection) -> list[Step]:
    ask = view.problem.ask
    in_the_answers = [part.stage for part in ask if part.index is None]
    return steps(view, shown, in_the_answers if ask else view.graph.in_the_result)


def _opening(view: View, steps: list[Step]) -> list[Section]:
    """The whole in one formula, unless the working stops before the softmax."""
    graph = view.graph
    in_the_softmax = set(graph.softmax_steps)
    numbers = [n for n, step in enumerate(steps, 1) if not in_the_softmax.isdisjoint(step.stages)]
    if not (graph.in_one_formula and numbers):
        return []
    first, last = numbers[0], numbers[-1]
    said = f"Steps {first} {'and' if last == first + 1 else 'to'} {last} are the softmax."
    if first == last:
        said = f"The softmax is in step {first}."
    blocks: list[Block] = [graph.in_one_formula, aside(said)]
    return [Section("", blocks)]


def _follows_the_logits(view: View, stage: Stage) -> bool:
    return "logits" in view.graph.sources(stage.name)


def _at_its_temperature(view: View, step: Step) -> Section:
    if not any(_follows_the_logits(view, stage) for stage in step.stages):
        return step.section
    return step.section._replace(title=f"{step.section.title}, at {temperature_of(view)}")


def _from_the_logits_on(view: View) -> list[Section]:
    """What is before them is the same at every temperature, and the results come side by side."""
    shown = {
        stage: each
        for stage, each in selection(view).items()
        if _follows_the_logits(view, stage) and not stage.argmax_of
    }
    return [_at_its_temperature(view, step) for step in steps(view, shown, (), with_why=False)]
