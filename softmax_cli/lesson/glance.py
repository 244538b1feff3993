"""With many classes or keys, the stages up to the softmax are the columns of one table."""

from collections.abc import Collection

from softmax_cli.core.stage import Stage
from softmax_cli.document import Block, Cell, Section, Table, aside
from softmax_cli.lesson.selection import Selection, Shown
from softmax_cli.lesson.stage_lines import copied_by, lines_of, needs_indexes, rule
from softmax_cli.lesson.view import View


def at_a_glance(view: View, shown: Selection) -> list[Stage]:
    """The stages that the table stands for, if there is to be one."""
    along_a_row = ((view.rows, view.columns), (view.columns,), (view.rows,))
    stages = [
        stage
        for stage in view.graph.leading_to(view.graph.result.name)
        if stage in shown and shown[stage].is_whole and stage.axes in along_a_row
    ]
    return stages if view.is_large and any(stage.wording.topic for stage in stages) else []


def glance(view: View, stages: list[Stage], given_elsewhere: Collection[str]) -> Section:
    row, result, why = view.graph.worked_row, view.graph.result, "The figures are rounded."
    columns = [stage for stage in stages if view.columns in stage.axes and not copied_by(stage)]
    if result in columns and result.name in given_elsewhere:
        columns.remove(result)
        why += f" Then {rule(result).plain}."

    def cells(j: int) -> list[Cell]:
        figures = (view.figure(stage, *(row, j)[-len(stage.axes) :]) for stage in columns)
        return [view.columns.name_of(j), *figures]

    headings = [view.columns.noun, *map(_heading, columns)]
    table = Table(headings, [cells(j) for j in view.along(view.columns).shown])
    blocks: list[Block] = [aside(why), table]
    if sums := [stage for stage in stages if stage.axes == (view.rows,) and stage.is_rounded]:
        blocks += lines_of(view, dict.fromkeys(sums, Shown([(row,)])), None)
    return Section(f"Up to {columns[-1].wording.noun}{view.for_row(row)}", blocks)


def _heading(stage: Stage) -> str:
    is_short = stage.forms and not needs_indexes(stage)
    return rule(stage).plain if is_short else stage.symbol.plain
