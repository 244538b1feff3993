"""Results without their working: the answers asked for, --brief, and the top of a page."""

from collections.abc import Collection, Iterator, Sequence
from itertools import product

from softmax_cli import limits
from softmax_cli.core.evaluation import Solution
from softmax_cli.core.problem import Part, entry_of, row_of
from softmax_cli.core.stage import Stage
from softmax_cli.document import Block, Cell, Document, Lines, Section, Table, Words, aside
from softmax_cli.lesson.comparisons import (
    side_by_side,
    temperature_of,
    temperatures_table,
    the_other_layout,
)
from softmax_cli.lesson.results import attention_result, how_the_loss_moved, result_table
from softmax_cli.lesson.view import Split, Style, View
from softmax_cli.maths.figures import Figure
from softmax_cli.maths.printing import tex_number
from softmax_cli.maths.variable import Axis
from softmax_cli.text import counted, in_points, listed, points

TOO_LONG = "Where an exact form would be too long, the figure is a decimal."
_REACHED = {"loss": "the loss", "gradients": "the gradients", "update": "a step of descent"}


def answers_asked(views: Sequence[View], parts: Collection[Part]) -> Iterator[Block]:
    """A list of them, and then those that are matrices. There is a view for each temperature."""
    first, ask = views[0], views[0].problem.ask
    answers = [
        (each, view)
        for part, view in product(parts, views)
        if part.stage in view.graph
        for each in _apart_if_long(view, part)
    ]
    matrices = [(part, view) for part, view in answers if is_a_matrix(view, part)]
    if listed_ones := [each for each in answers if each not in matrices]:
        table = Table(["answer"], [[part.name] for part, _ in listed_ones])
        if views[1:]:
            table = table.with_column("at", [temperature_of(view) for _, view in listed_ones])
        table = table.with_column("value", [_value(view, part) for part, view in listed_ones])
        if first.problem.has_points:
            # Entries that are listed apart have their answer's points beside the first.
            left = dict(ask)
            earned = (
                left.pop(part if part in ask else part.whole, None) for part, _ in listed_ones
            )
            worth = ["" if each is None else points(each) for each in earned]
            table = table.with_column("points", worth)
        yield table
        for part in (each for each in parts if each.stage in first.graph):
            axes = part.axes_in(first.graph[part.stage])
            if len(axes) == 1 and (others := _shown(first, axes[0]).others):
                yield aside(f"Not shown of {part.name}: {others}.")
    for part, view in matrices:
        said = [temperature_of(view)] if views[1:] else []
        said += [in_points(ask[part])] if first.problem.has_points and part in ask else []
        yield from _matrix(view, view.graph[part.stage], said)


def is_a_matrix(view: View, part: Part) -> bool:
    return len(part.axes_in(view.graph[part.stage])) == 2


def _apart_if_long(view: View, part: Part) -> list[Part]:
    """A vector has a row for each entry shown, if it is long or has forms such as e/(e + 1)."""
    stage = view.graph[part.stage]
    axes, indexes = part.axes_in(stage), part.indexes_in(stage)
    if len(axes) != 1:
        return [part]
    split = _shown(view, axes[0])
    entries = (view.exact_entry(stage, indexes[n]) for n in split.shown)
    if not (split.others or any(entry and entry.is_irrational for entry in entries)):
        return [part]
    return [entry_of(stage, stage.in_view(indexes[n])) for n in split.shown]


def _value(view: View, part: Part) -> Cell:
    stage = view.graph[part.stage]
    axes = part.axes_in(stage)
    if len(axes) > 1:
        return "a matrix for each sample"

    indexes = part.indexes_in(stage)
    if stage.argmax_of:
        winners = [[*map(view.columns.in_words, view.solution.winners(n))] for n, *_ in indexes]
        between = "; " if any(each[1:] for each in winners) else ", "
        return between.join(listed(each, "or") for each in winners)
    cells = [view.cell(stage, *index) for index in indexes]
    text = ", ".join(cell.text for cell in cells)
    if not (view.style.is_typeset and any(cell.tex for cell in cells)):
        return text
    return Figure(text, cells[0].value, tex=r", \quad ".join(map(tex_number, cells)))


def _shown(view: View, axis: Axis) -> Split:
    """All of an axis that a person might write out, or else what the working showed of it."""
    split = view.along(axis)
    is_whole = axis.size <= limits.FEW_CLASSES or not split.others
    return Split([*range(axis.size)], axis.size) if is_whole else split


def _matrix(view: View, stage: Stage, said: list[str]) -> Iterator[Block]:
    *front, down, across = (_shown(view, axis) for axis in stage.axes)
    if not (down.others or across.others):
        name = [] if stage.symbol.plain == stage.name else [stage.name]
        every_index = [range(size) for size in stage.shape]
        yield from view.matrices(stage, ", ".join([*name, *said]), every_index)
        return
    *_, rows, columns = stage.axes

    def cells(row: int) -> list[Cell]:
        figures = (view.cell(stage, *[0] * len(front), row, n) for n in across.shown)
        return [rows.name_of(row), *figures]

    yield aside(f"Part of {', '.join([stage.name, *said])}, by {rows.noun} and {columns.noun}:")
    table = Table(["", *map(columns.name_of, across.shown)], [*map(cells, down.shown)])
    yield table.transposed() if stage.is_transposed else table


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
    return graph.in_order({*solution.problem.ask, *(s.as_part for s in stages)})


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


def summary(views: Sequence[View]) -> Section:
    """There is a view for each temperature."""
    first, parts = views[0], results(views[0].solution)
    has_step = not first.problem.ask and "new_loss" in first.graph
    blocks: list[Block] = [Words(f"This page works {listed([*_what_is_worked(first, parts)])}.")]
    if views[1:] and not first.problem.ask:
        stage = first.graph["filtered" if "filtered" in first.graph else "probabilities"]
        said = f"{stage.wording.noun.capitalize()} at each temperature{first.for_row(0)}:"
        return Section("", [*blocks, aside(said), temperatures_table(views, stage.name)])
    if has_step:
        blocks += how_the_loss_moved(first)
        # Its gradients and new weights would fill the screen.
        parts = [part for part in parts if first.graph[part.stage].phase == "probabilities"]
    rows = [row for part in parts for row in _by_row(first, part)]
    short = [part for part in rows if not is_a_matrix(first, part)]
    return Section("", [*blocks, *answers_asked(views, short or parts[-1:])])


def _by_row(view: View, part: Part) -> list[Part]:
    """The probabilities of each sample that is shown, or the results of each query."""
    stage = view.graph[part.stage]
    has_a_row_each = stage.has_rows and is_a_matrix(view, part)
    if part.index or not (has_a_row_each and stage.phase == "probabilities"):
        return [part]
    rows = [view.graph.worked_row] if view.is_large else view.along(view.rows).shown
    return [row_of(stage, row) for row in rows]


def _what_is_worked(view: View, parts: list[Part]) -> Iterator[str]:
    graph, rows = view.graph, view.rows
    names = graph.with_sources(*(part.stage for part in parts))
    of_each = f" for {counted(rows.size, rows.noun)}" if rows.size > 1 else ""
    if layers := sum(layer.W.name in names for layer in graph.layers):
        yield "one layer" if layers == 1 else "two layers"
    if view.problem.network == "attention":
        yield f"attention{of_each}"
    elif graph.result.name in names and graph.softmax_steps:
        yield f"the softmax{of_each}"
    elif not layers:
        yield f"the {graph.scores.wording.noun}{of_each}"
    phases = {graph[name].phase for name in names}
    for phase, words in _REACHED.items():
        if phase in phases and (phase != "loss" or "loss" in names):
            yield words
    own = (name for name in view.problem.let if name in names and name != "loss")
    yield from (name for name in own if not graph[name].is_given)
