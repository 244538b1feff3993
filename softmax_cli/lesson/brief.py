"""Only the results, or with `ask` only the answers."""

from collections.abc import Sequence

from softmax_cli.core.evaluation import Solution
from softmax_cli.core.problem import Part
from softmax_cli.document import Block, Document, Lines, Section, aside
from softmax_cli.lesson.answers import answers_asked
from softmax_cli.lesson.comparisons import side_by_side, temperature_of, the_other_layout
from softmax_cli.lesson.results import attention_result, result_table
from softmax_cli.lesson.view import Style, View

TOO_LONG = "Where an exact form would be too long, the figure is a decimal."


def results(solution: Solution) -> list[Part]:
    """What is asked for, or else what a question would ask from the softmax's result on."""
    graph = solution.graph
    on_the_way = graph.sources(graph.result.name)
    stages = [
        stage
        for stage in solution.unasked
        if stage is graph.result
        or (stage.visibility in ("question", "on request") and stage.name not in on_the_way)
    ]
    return graph.in_order({*solution.problem.ask, *(Part(s.name, s.name) for s in stages)})


def in_brief(
    solution: Solution, top: int | None, style: Style, beside: Sequence[Solution] = ()
) -> Document:
    views = [View(each, top, style) for each in (solution, *beside)]
    if not beside:
        note = the_other_layout(views[0]) if style.names_options else []
        too_long = [aside(TOO_LONG)] if views[0].exact and views[0].exact.gives_way_at else []
        return [Section("", [*_results(views[0]), *too_long]), *note]
    if solution.problem.ask or solution.method.gradients or solution.method.also:
        return [Section(temperature_of(view), _results(view)) for view in views]
    return [side_by_side([solution, *beside], top)]


def _results(view: View) -> list[Block]:
    graph, parts = view.graph, results(view.solution)
    if view.problem.ask:
        return list(answers_asked([view], parts))
    table = attention_result if view.problem.network == "attention" else result_table
    blocks = [block for block in table(view, graph.worked_row) if not isinstance(block, Lines)]
    others = [part for part in parts if part.stage not in (*graph.in_the_result, "prediction")]
    return [*blocks, *(answers_asked([view], others) if others else ())]
