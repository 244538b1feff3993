"""The whole lesson, in order."""

from collections.abc import Iterator, Sequence

from softmax_cli.core.problem import Part
from softmax_cli.core.solution import Solution
from softmax_cli.core.stage import Stage
from softmax_cli.core.view import View
from softmax_cli.document import Document, Section
from softmax_cli.lesson.answers import answers_asked
from softmax_cli.lesson.comparisons import side_by_side, the_other_layout
from softmax_cli.lesson.inputs import heading, inputs, what_is_shown
from softmax_cli.lesson.sections import sections
from softmax_cli.lesson.selection import usual_places, with_their_sources
from softmax_cli.maths.variable import Place


def explanation(
    solution: Solution,
    top: int | None = None,
    *,
    on_screen: bool = True,
    beside: Sequence[Solution] = (),
) -> Document:
    """With `ask`, only the way to those answers. `beside` has it at other temperatures."""
    view, graph, ask = (
        View(solution, top, on_screen=on_screen),
        solution.graph,
        solution.problem.ask,
    )
    wholes = [graph[part.stage] for part in ask if part.place is None]
    entries = [entry for part in ask if part.place for entry in _entries_shown(view, part)]
    shown = with_their_sources(view, [*wholes, *_unasked(solution)], entries)
    worked = sections(view, shown, [stage.name for stage in wholes] if ask else graph.in_the_result)
    if graph.closing and not ask:
        worked.append(Section("Result", list(graph.closing(view, graph.worked_row))))
    if beside:
        worked.append(side_by_side([solution, *beside], top))
    numbered = [
        section._replace(title=f"{n}. {section.title}") for n, section in enumerate(worked, 1)
    ]
    has_wholes = any(each.is_whole for each in shown.values())
    opening = inputs(view, shown, is_brief=on_screen and has_wholes)
    if has_wholes:
        opening = opening._replace(blocks=[*opening.blocks, *what_is_shown(view)])
    answers = [Section("Answers", list(answers_asked(view)))] if ask else []
    doubt = the_other_layout(view) if on_screen else []
    return [*heading(solution.problem), opening, *numbered, *answers, *doubt]


def _entries_shown(view: View, part: Part) -> list[tuple[Stage, Place]]:
    stage = view.graph[part.stage]
    places = (
        usual_places(view, stage, part.first_place_in(stage)[0])
        if part.is_row
        else part.places_in(stage)
    )
    return [(stage, place) for place in places]


def _unasked(solution: Solution) -> Iterator[Stage]:
    """All that the tables have or, where the question says what it wants, what a flag adds."""
    method = solution.method
    for stage in solution.stages:
        is_wanted = not solution.problem.ask or (method.gradients and stage.phase == "gradients")
        if stage.name in method.also or (
            is_wanted and stage.standing in ("tables", "quiz", "question")
        ):
            yield stage
