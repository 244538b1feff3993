"""The inputs, as they were read."""

from collections.abc import Collection, Iterator
from operator import le

import numpy as np

from softmax_cli import limits
from softmax_cli.core.problem import Problem
from softmax_cli.core.stage import Stage
from softmax_cli.document import Block, Matrix, Section, Words, aside, paragraphs
from softmax_cli.errors import InputError
from softmax_cli.lesson.view import View
from softmax_cli.ops.activation import FUNCTIONS
from softmax_cli.ops.loss import is_hard
from softmax_cli.text import counted, listed, plural

_LARGEST_ON_A_PAGE = (limits.ROWS_ON_A_PAGE, limits.COLUMNS_ON_A_PAGE)


def heading(problem: Problem) -> list[Section]:
    blocks = paragraphs(problem.description)
    section = Section(problem.title, blocks, is_title=bool(problem.title))
    return [section] if problem.title or blocks else []


def inputs(view: View, used: Collection[Stage] | None = None, *, is_brief: bool = False) -> Section:
    """If it `is_brief`, each setting is left to the section that uses it."""
    arrays = [
        stage
        for stage in view.graph
        if stage.is_given and stage.axes and stage.wording.noun and stage.phase == "probabilities"
        if used is None or stage in used
    ]
    matrices = [_matrix(view, stage) for stage in arrays]
    blocks: list[Block] = [*matrices, *map(Words, _how_it_was_read(view, arrays))]
    constants = [
        f"{stage.symbol.plain} = {view.cell(stage).text}."
        for stage in view.graph
        if stage.is_given and stage.user_formula and not stage.axes
    ]
    blocks += [Words(" ".join(constants))] if constants else []
    if not is_brief:
        blocks += _settings(view)
    if any(figure.rounded for matrix in matrices for row in matrix.rows for figure in row):
        blocks.append(aside("Long inputs are shown rounded. The working uses them in full."))
    return Section("Inputs", blocks)


def refuse_too_large_for_a_page(view: View) -> None:
    for stage in view.graph:
        if stage.is_given and stage.wording.noun and not _fits_a_page(stage):
            rows, columns = _LARGEST_ON_A_PAGE
            raise InputError(
                f"{stage.symbol.plain} is too large for a question sheet, which gives every input "
                f"whole. It has room for {rows} rows and {columns} columns."
            )


def _as_shown(stage: Stage) -> tuple[int, ...]:
    """Its rows and columns."""
    shape = (1, 1, *stage.shape)[-2:]
    return shape[::-1] if stage.is_transposed else shape


def _fits_a_page(stage: Stage) -> bool:
    return all(map(le, _as_shown(stage), _LARGEST_ON_A_PAGE))


def _matrix(view: View, stage: Stage) -> Matrix:
    shape, indexes = (1, *stage.shape)[-2:], [list(range(size)) for size in stage.shape]
    size = shape[::-1] if view.turns(stage) else shape
    caption = f"{stage.wording.noun}, {'×'.join(map(str, size))}"
    # A page cannot send its reader to a file, so it has all that fits on one.
    fits_a_page = view.style.is_complete and _fits_a_page(stage)
    is_too_large = max(shape) > limits.FEW_CLASSES and not fits_a_page
    if is_too_large and stage.has_rows and shape[1] <= limits.FEW_CLASSES:
        caption, is_too_large = f"{caption} ({view.which_rows()})", False
        indexes[0] = view.along(view.rows).shown
    caption += (" (not shown)" if is_too_large else "") + _how_it_runs(view, stage)
    if is_too_large:
        return Matrix(stage.symbol, caption, [])
    return view.matrices(stage, caption, indexes)[0]


def _how_it_runs(view: View, stage: Stage) -> str:
    if len(stage.in_view(stage.axes)) < 2:
        return ""
    down, across = ("column", "row") if stage.is_transposed else ("row", "column")
    if stage.has_rows or stage.axes[0] == view.columns:
        return f", a {down} for each {stage.axes[0].noun}"
    runs = f"a {across} for each {stage.axes[1].noun}"
    layout = view.problem.layout.replace("x", "×")
    return f", read as {layout} ({runs})" if stage.axes[1] == view.columns else f", {runs}"


def _how_it_was_read(view: View, arrays: list[Stage]) -> Iterator[str]:
    problem = view.problem
    yield from problem.left_out
    biases = [layer.bias_key for layer in view.graph.layers if layer.W in arrays]
    if end := problem.bias_in_weights:
        line = "column" if problem.layout == "CxH" else "row"
        where = "before" if end == "first" else "after"
        yield f"The {end} {line} of weights is the bias, so a 1 goes {where} a layer's inputs."
    elif absent := [view.graph.symbol_for(name).plain for name in biases if name not in view.graph]:
        whose = "every bias is" if len(absent) == len(biases) else "that layer's biases are"
        yield f"No {listed(absent, 'or')} was given, so {whose} 0."
    for axis in (view.columns, view.rows):
        is_said = axis is view.rows and axis.names == view.columns.names
        if axis.names and not is_said and axis.size <= _most_listed(view):
            names = ", ".join(map(axis.name_of, range(axis.size)))
            yield f"{plural(axis.noun).capitalize()}, in order: {names}"


def _most_listed(view: View) -> int:
    return max(_LARGEST_ON_A_PAGE) if view.style.is_complete else limits.FEW_CLASSES


def _settings(view: View) -> Iterator[Block]:
    problem, graph = view.problem, view.graph
    stated = {
        stage.wording.noun.capitalize(): view.cell(stage).text
        for stage in graph
        if stage.is_given and stage.wording.noun and not (stage.axes or stage.user_formula)
    }
    if problem.other_temperatures:
        stated.pop("Temperature", None)
        temperatures = [problem.arrays.get("temperature", np.ones(1)), *problem.other_temperatures]
        stated["Temperatures"] = listed([view.notation.input(T.item()).text for T in temperatures])
    if len(graph.layers) > 1:
        function = FUNCTIONS.get(problem.activation)
        stated = {"Activation": function.name if function else "none", **stated}
    if problem.top_k:
        stated["Top-k"] = str(problem.top_k)
    if "top_p" in problem.arrays:
        stated["Top-p"] = view.notation.unabridged(problem.arrays["top_p"].item()).text
    if view.target_classes:
        names = [view.columns.in_words(j) for j in view.target_classes]
        title = "Target" if len(names) == 1 else "Targets, in order"
        stated[title] = listed(names, limit=_most_listed(view))
    if stated:
        yield Words(" ".join(f"{name}: {value}." for name, value in stated.items()))
    if "target" in graph and not is_hard(graph["target"]):
        yield _matrix(view, graph["target"])


def what_is_shown(view: View) -> list[Block]:
    said, rows, columns = [], view.rows, view.columns
    if len(view.worked_rows) < rows.size:
        said.append(f"The steps are worked for {rows.in_words(view.graph.worked_row)}.")
        can_ask = view.style.names_options
        said.append(_how_to_ask_for_another(view) if can_ask else "The others go the same way.")
    if view.along(columns).others:
        also = ", and the target" if "target" in view.graph else ""
        of_all = counted(columns.size, columns.noun)
        said.append(f"The tables show the likeliest of {of_all}{also}.")
    if view.style.names_options and view.along(columns).others:
        said.append("--top sets how many; --json has all.")
    elif view.style.names_options and view.along(rows).others:
        said.append("--json has them all.")
    return [aside(" ".join(said))] if said else []


def _how_to_ask_for_another(view: View) -> str:
    graph, rows = view.graph, view.rows
    name = rows.subscript_of((graph.worked_row + 1) % rows.size)
    stage = "output" if "output" in graph else graph.result.name
    return f'For another, add --ask "{stage}[{name}]".'
