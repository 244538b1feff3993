"""The same problem another way: at other temperatures, or with its weights transposed."""

from collections.abc import Sequence

import numpy as np

from softmax_cli.core.evaluation import Evaluation, Solution
from softmax_cli.document import Block, Cell, Section, Share, Table, Words, aside
from softmax_cli.lesson.view import DEFAULT_TOP, View
from softmax_cli.maths.arithmetic import calculating, floats
from softmax_cli.maths.figures import Notation
from softmax_cli.networks import graph_of


def side_by_side(solutions: Sequence[Solution], top: int | None) -> Section:
    """One problem at several temperatures."""
    views = [View(solution, top) for solution in solutions]
    why = "A lower temperature sharpens the probabilities, and a higher one evens them out."
    blocks: list[Block] = [aside(why), temperatures_table(views, "probabilities")]
    if "filtered" in views[0].graph:
        blocks += [aside("After the cut:"), _by_class(views, "filtered")]
    return Section(f"Temperatures side by side{views[0].for_row(0)}", blocks)


def temperatures_table(views: Sequence[View], by_class: str) -> Table:
    """A stage of the first sample, and each result that is one number."""
    first, graph = views[0], views[0].graph
    entries = {p.name: (p.stage, p.index) for p in first.problem.ask if p.index and p.is_entry}
    for stage in first.solution.stages:
        if stage.size == 1 and stage.visibility in ("question", "on request") and stage.is_rounded:
            name = f"{stage.name} of all" if graph.result.has_rows else stage.name
            entries[name] = stage.name, (0,) * len(stage.axes)
    rows: list[list[Cell]] = [
        [name, *(v.cell(v.graph[of], *index) if of in v.graph else "" for v in views)]
        for name, (of, index) in entries.items()
    ]
    table = _by_class(views, by_class)
    return table._replace(rows=[*table.rows, *rows])


def _by_class(views: Sequence[View], name: str) -> Table:
    classes = views[0].columns
    rows: list[list[Cell]] = [
        [classes.name_of(j), *(Share(v.cell(v.graph[name], 0, j), "bar") for v in views)]
        for j in views[0].along(classes).shown
    ]
    return Table(["class", *map(temperature_of, views)], rows)


def temperature_of(view: View) -> str:
    return f"T = {view.cell(view.graph['temperature']).text if 'temperature' in view.graph else 1}"


def the_other_layout(view: View) -> list[Section]:
    """Most courses that call the inputs x write Wx, and square weights fit either way."""
    problem, names = view.problem, [layer.W.name for layer in view.graph.layers]
    uses_x_and_w = {"x", "W"} <= {*problem.own_letters.values()}
    if not (problem.is_layout_open and (names[1:] or uses_x_and_w)):
        return []
    graph, transposed = graph_of(problem), {name: problem.arrays[name].T for name in names}
    with calculating():
        ours, theirs = (Evaluation(graph, each)["probabilities"] for each in ({}, transposed))
    if np.allclose(floats(ours), floats(theirs), rtol=1e-9, atol=0):
        return []
    notation = Notation(view.notation.digits)
    figures = [notation.result(p).text for p in theirs[0, :DEFAULT_TOP]]
    figures += ["…"] if view.columns.size > DEFAULT_TOP else []
    whose = f" for {view.rows.in_words(0)}" if view.rows.size > 1 else ""
    square = "W1 and W2 are square, and were" if names[1:] else "W is square, and was"
    said = [
        f"{square} read as in xW. If your course writes Wx, add --layout CxH.",
        f"The probabilities{whose} are then {', '.join(figures)}.",
    ]
    return [Section("", [*map(Words, said)])]
