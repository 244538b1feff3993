"""The answers that a question asks for, at the end of its working."""

from collections.abc import Collection, Iterator, Sequence
from itertools import product

from softmax_cli import limits
from softmax_cli.core.problem import Part, entry_of
from softmax_cli.core.stage import Stage
from softmax_cli.document import Block, Cell, Table, aside
from softmax_cli.lesson.comparisons import temperature_of
from softmax_cli.lesson.view import Split, View
from softmax_cli.maths.variable import Axis
from softmax_cli.text import in_points, listed, points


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
    for part, view in matrices:
        said = [temperature_of(view)] if views[1:] else []
        said += [in_points(ask[part])] if first.problem.has_points and part in ask else []
        yield from _matrix(view, view.graph[part.stage], said)


def is_a_matrix(view: View, part: Part) -> bool:
    return len(part.axes_in(view.graph[part.stage])) == 2


def _apart_if_long(view: View, part: Part) -> list[Part]:
    """A vector of forms such as e/(e + 1) ≈ 0.731 has a row for each."""
    stage = view.graph[part.stage]
    if not view.exact or len(part.axes_in(stage)) != 1 or part.size_in(stage) > limits.FEW_CLASSES:
        return [part]
    indexes = part.indexes_in(stage)
    entries = (view.exact_entry(stage, index) for index in indexes)
    if not any(entry and entry.is_irrational for entry in entries):
        return [part]
    return [entry_of(stage, stage.in_view(index)) for index in indexes]


def _value(view: View, part: Part) -> Cell:
    stage = view.graph[part.stage]
    axes = part.axes_in(stage)
    if len(axes) > 1:
        return "a matrix for each sample"

    def text(index: tuple[int, ...]) -> str:
        if stage.argmax_of:
            return listed([*map(view.columns.in_words, view.solution.winners(index[0]))], "or")
        return view.cell(stage, *index).text

    indexes = part.indexes_in(stage)
    if view.exact and view.style.is_typeset and not (axes or stage.argmax_of):
        return view.cell(stage, *indexes[0])
    if axes and (split := _shown(view, axes[0])).others:
        named = [f"{axes[0].name_of(n)}: {text(indexes[n])}" for n in split.shown]
        return listed([*named, split.others])
    return ", ".join(map(text, indexes))


def _shown(view: View, axis: Axis) -> Split:
    """All of an axis that a person might write out, or else what the working showed of it."""
    split = view.along(axis)
    is_whole = axis.size <= limits.FEW_CLASSES or not split.others
    return Split([*range(axis.size)], axis.size) if is_whole else split


def _matrix(view: View, stage: Stage, said: list[str]) -> Iterator[Block]:
    *front, down, across = (_shown(view, axis) for axis in stage.axes)
    if not (down.others or across.others):
        name = [] if stage.symbol.plain == stage.name else [stage.name]
        yield view.matrix(stage, ", ".join([*name, *said]), [range(size) for size in stage.shape])
        return
    *_, rows, columns = stage.axes

    def cells(row: int) -> list[Cell]:
        figures = (view.cell(stage, *[0] * len(front), row, n) for n in across.shown)
        return [rows.name_of(row), *figures]

    yield aside(f"Part of {', '.join([stage.name, *said])}, by {rows.noun} and {columns.noun}:")
    table = Table(["", *map(columns.name_of, across.shown)], [*map(cells, down.shown)])
    yield table.transposed() if stage.is_transposed else table
