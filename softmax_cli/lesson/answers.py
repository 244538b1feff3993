"""The answers that a question asks for, at the end of its working."""

from collections.abc import Collection, Iterator

from softmax_cli import limits
from softmax_cli.core.problem import Part
from softmax_cli.core.stage import Stage
from softmax_cli.document import Block, Cell, Table, aside
from softmax_cli.lesson.view import Split, View
from softmax_cli.maths.variable import Axis
from softmax_cli.text import listed, points


def answers_asked(view: View, parts: Collection[Part]) -> Iterator[Block]:
    """A list of them all, and then those that are matrices."""
    table = Table(["answer", "value"], [(part.name, _value(view, part)) for part in parts])
    if view.problem.has_points:
        ask = view.problem.ask
        table = table.with_column(
            "points", [points(ask[each]) if each in ask else "" for each in parts]
        )
    yield table
    for stage in (view.graph[part.stage] for part in parts if part.place is None):
        if len(stage.in_view(stage.axes)) == 2:
            yield from _matrix(view, stage)


def _value(view: View, part: Part) -> str:
    stage = view.graph[part.stage]
    axes = part.axes_in(stage)
    if len(axes) > 1:
        return "below" if len(axes) == 2 else "a matrix for each sample"

    def text(place: tuple[int, ...]) -> str:
        if stage.picks_among:
            return listed([*map(view.columns.in_words, view.solution.winners(place[0]))], "or")
        return view.figure(stage, *place).text

    places = part.places_in(stage)
    if axes and (split := _shown(view, axes[0])).others:
        named = [f"{axes[0].name_of(n)}: {text(places[n])}" for n in split.shown]
        return listed([*named, split.others])
    return ", ".join(map(text, places))


def _shown(view: View, axis: Axis) -> Split:
    """All of an axis that a person might write out, or else what the working showed of it."""
    split = view.along(axis)
    is_whole = axis.size <= limits.FEW_CLASSES or not split.others
    return Split([*range(axis.size)], axis.size) if is_whole else split


def _matrix(view: View, stage: Stage) -> Iterator[Block]:
    *front, down, across = (_shown(view, axis) for axis in stage.axes)
    if not (down.others or across.others):
        caption = "" if stage.symbol.plain == stage.name else stage.name
        yield view.matrix(stage, caption, [range(size) for size in stage.shape])
        return
    *_, rows, columns = stage.axes

    def cells(row: int) -> list[Cell]:
        figures = (view.figure(stage, *[0] * len(front), row, n) for n in across.shown)
        return [rows.name_of(row), *figures]

    yield aside(f"Part of {stage.name}, by {rows.noun} and {columns.noun}:")
    table = Table(["", *map(columns.name_of, across.shown)], [*map(cells, down.shown)])
    yield table.transposed() if stage.is_transposed else table
