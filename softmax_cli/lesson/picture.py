"""What the picture shows: the stages that the working does, with the same figures."""

import numpy as np

from softmax_cli import limits
from softmax_cli.core.stage import Stage
from softmax_cli.document import ClassBar, Column, Diagram, HeatMap, Node, Picture
from softmax_cli.lesson.formulas import copied_by, rule
from softmax_cli.lesson.selection import Selection
from softmax_cli.lesson.view import View
from softmax_cli.maths.figures import Figure
from softmax_cli.maths.formula import Call, Entry, Sum, over
from softmax_cli.maths.printing import as_symbol
from softmax_cli.text import counted, listed

# More lines than this, between two columns, cannot be told apart.
_MOST_LINES = 80
# A node has room for an exact form of this many characters, such as ln(2).
_LONGEST_FORM = 8


def picture(view: View, shown: Selection, caption: str) -> Picture | None:
    """None where the working of attention stops before its scores."""
    stages = [
        stage
        for stage in view.graph.leading_to(view.graph.result.name)
        if stage in shown and len(stage.axes) == 2 and stage.axes[0] == view.rows
        if (stage.wording.topic and not copied_by(stage)) or (stage.is_given and stage.wording.noun)
    ]
    if view.problem.network == "attention":
        by_key = [
            stage for stage in stages if stage.axes[1] == view.columns and stage.name != "mask"
        ]
        return _heat_map(view, shown, by_key[-1]) if by_key else None
    return _diagram(view, shown, stages, caption) if stages else None


def _figure(view: View, shown: Selection, stage: Stage, *index: int) -> Figure | None:
    is_shown = stage.is_given or shown[stage].is_whole or index in shown[stage].indexes
    if not is_shown:
        return None
    entry, figure = view.exact_entry(stage, index), view.figure(stage, *index)
    form = as_symbol(entry.form).plain if entry else figure.text
    return figure._replace(text=form) if len(form) <= _LONGEST_FORM else figure


def _diagram(view: View, shown: Selection, stages: list[Stage], caption: str) -> Diagram:
    last = shown[stages[-1]]
    row = 0 if last.is_whole or not last.indexes else last.indexes[0][0]
    columns = [
        _column(view, shown, stage, before, row)
        for before, stage in zip([None, *stages], stages, strict=False)
    ]
    outcomes = _outcomes(view, columns[-1], row) if stages[-1] is view.graph.result else []
    if view.rows.size > 1:
        caption = f"For {view.rows.in_words(row)}, of {view.rows.size:,}. {caption}".strip()
    steps = (
        f"{each.formula}: {listed([node.figure.text for node in each.nodes if node.figure])}."
        for each in columns
    )
    bars = [f"{each.label} ({each.remark})" if each.remark else each.label for each in outcomes]
    of_the_bars = f"The bars are for {listed(bars)}." if bars else ""
    said = ["The values from left to right.", caption, *steps, of_the_bars]
    return Diagram(caption, " ".join(filter(None, said)), columns, outcomes)


def _column(view: View, shown: Selection, stage: Stage, before: Stage | None, row: int) -> Column:
    split = view.along(stage.axes[1])
    figures = [_figure(view, shown, stage, row, j) for j in split.shown]
    if before is None or stage.wording.topic is None:
        title = stage.wording.noun.capitalize()
        return Column(title, stage.symbol.plain, [*map(Node, figures)], split.others)
    notes = [
        _note(view, stage, row, j) if each else ""
        for j, each in zip(split.shown, figures, strict=True)
    ]
    in_brief = stage.wording.in_brief
    formula = f"{stage.symbol.plain} = {in_brief.plain}" if in_brief else rule(stage).plain
    is_in_the_softmax = stage in view.graph.softmax_steps
    nodes = [*map(Node, figures, notes)]
    column = Column(
        stage.wording.topic.title, formula, nodes, split.others, is_in_the_softmax=is_in_the_softmax
    )
    new_sources = view.graph.sources(stage.name) - view.graph.sources(before.name)
    inputs = (each for each in view.graph if each.name in new_sources and each.is_given)
    W = next((each for each in inputs if each.is_matrix), None)
    return _through_weights(view, column, before, W) if W else column


def _through_weights(view: View, column: Column, before: Stage, W: Stage) -> Column:
    ins, outs, end = view.along(before.axes[1]), view.along(W.axes[1]), view.problem.bias_in_weights
    if end:
        biases = (view.figure(W, 0 if end == "first" else ins.size, j) for j in outs.shown)
        nodes = zip(column.nodes, biases, strict=True)
        column = column._replace(nodes=[node._replace(note=_added(bias)) for node, bias in nodes])
    if ins.others or outs.others or ins.size * outs.size > _MOST_LINES:
        return column._replace(through=f"{W.symbol.plain}, {counted(W.size, 'weight')}")
    weights = [[view.figure(W, i + (end == "first"), j) for j in outs.shown] for i in ins.shown]
    return column._replace(through=W.symbol.plain, weights=weights)


def _note(view: View, stage: Stage, row: int, column: int) -> str:
    """Where the formula ends by adding, subtracting or dividing by one figure."""

    def figure_of(entry: Entry) -> Figure:
        index = ({"n": row, "j": column}[each] for each in entry.subscripts)
        return view.figure(view.graph[entry.variable.name], *index)

    match stage.forms[0]:
        case Sum((_, (sign, Entry() as entry))):
            return _added(figure_of(entry) if sign == "+" else figure_of(entry).negated())
        case Call(function, (_, Entry() as entry)) if function is over:
            return f"÷ {figure_of(entry).typeset}"
    return ""


def _added(figure: Figure) -> str:
    return f"− {figure.negated().typeset}" if figure.value < 0 else f"+ {figure.typeset}"


def _outcomes(view: View, probabilities: Column, row: int) -> list[ClassBar]:
    indexes = view.along(view.columns).shown
    winners = view.solution.winners(row) if all(node.figure for node in probabilities.nodes) else []
    target = view.target_classes[row] if view.target_classes else None
    outcomes = []
    for j, (figure, _) in zip(indexes, probabilities.nodes, strict=True):
        remarks = ["predicted"] if j in winners else []
        if j == target:
            remarks.append("target")
        share = float(figure.value) if figure else 0.0
        outcomes.append(ClassBar(view.columns.in_words(j), share, ", ".join(remarks)))
    return outcomes


def _heat_map(view: View, shown: Selection, stage: Stage) -> HeatMap:
    queries, keys = view.rows, view.columns
    rows = view.along(queries).shown if queries.size > limits.FEW_CLASSES else range(queries.size)
    columns = sorted(view.along(keys).shown)
    figures = [[_figure(view, shown, stage, n, j) for j in columns] for n in rows]
    values = [
        float(each.value) for row in figures for each in row if each and each.value.is_finite()
    ]
    # Weights have a scale of their own. Scores are shaded from the least to the greatest.
    extremes = min(values, default=0), max(values, default=1)
    scale = (0, 1) if stage is view.graph.result else extremes
    cells = [
        [each and (each, float(np.interp(float(each.value), scale, (0, 1)))) for each in row]
        for row in figures
    ]
    noun = stage.wording.noun.removeprefix("the ").capitalize()
    caption = f"{noun}: a row for each query, and a column for each key."
    if len(rows) < queries.size or len(columns) < keys.size:
        caption += f" Shown: {len(rows)}×{len(columns)} of {queries.size:,}×{keys.size:,}."
    said = (
        f"{queries.in_words(n)}: {listed([each.text for each in row if each])}."
        for n, row in zip(rows, figures, strict=True)
        if any(row)
    )
    of_the_keys = f"The keys are {listed([*map(keys.name_of, columns)])}."
    description = " ".join([caption, of_the_keys, *said])
    return HeatMap(
        caption, description, [*map(queries.name_of, rows)], [*map(keys.name_of, columns)], cells
    )
