"""Which lines are shown: those of whole stages, and those that one entry needs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import NamedTuple, TypeAlias

from softmax_cli.core.stage import Stage
from softmax_cli.lesson.substitution import substitution_for
from softmax_cli.lesson.view import DEFAULT_TOP, HANDFUL, View
from softmax_cli.maths.formula import Computed, entries_in, nodes
from softmax_cli.maths.variable import Index

# A matrix of up to this many entries has a line for each.
_FEW_ENTRIES = 12


class Shown(NamedTuple):
    indexes: list[Index]
    # Whether the stage is wanted whole, though only some entries may get a line.
    is_whole: bool = True


Selection: TypeAlias = Mapping[Stage, Shown]
IsKnown: TypeAlias = Callable[[Stage, Index], bool]


def has_lines(stage: Stage) -> bool:
    """An input has none, and nor has what is no formula."""
    parts = nodes(stage.forms[0]) if stage.forms else None
    return parts is not None and not any(isinstance(part, Computed) for part in parts)


def shown_from(view: View, stage: Stage) -> list[Stage]:
    """The stages whose figures its lines show, which may not be all that it is worked from."""
    entries = entries_in(stage.forms[0]) if stage.forms else []
    return [view.graph[entry.variable.name] for entry in entries]


def with_their_sources(
    view: View,
    wholes: Iterable[Stage],
    entries: Iterable[tuple[Stage, Index]] = (),
    is_known: IsKnown = lambda stage, index: False,
) -> dict[Stage, Shown]:
    """An entry is traced back to the inputs, or to a figure that its reader already has."""
    wanted = set(wholes)
    for stage in reversed(list(view.graph)):
        if stage in wanted:
            wanted.update(shown_from(view, stage))
    traced, shown = _traced(view, entries, is_known), {}
    for stage in view.graph:
        if stage in wanted or stage in traced:
            usual = usual_indexes(view, stage) if stage in wanted and stage.wording.topic else []
            others = sorted(traced.get(stage, set()).difference(usual), key=stage.in_view)
            shown[stage] = Shown(usual + others, stage in wanted)
    return shown


def usual_indexes(view: View, stage: Stage, row: int | None = None) -> list[Index]:
    """Each entry shown of the rows that are worked, or of a matrix its first few or its largest."""
    rows = view.worked_rows if row is None else [row]
    if is_one_result_each(view, stage):
        return [(each,) for each in view.along(view.rows).shown]
    by_axis = [rows if axis.is_rows else view.along(axis).shown for axis in stage.axes]
    has_a_row_for_each_key = len(stage.axes) == 2 and stage.axes[0].noun == "key"
    if has_a_row_for_each_key:
        # Every token is both a query and a key, so the query's own is enough.
        return list(product(rows, *by_axis[1:]))
    if not stage.is_matrix:
        return list(product(*by_axis))
    indexes = sorted(product(*(each[:DEFAULT_TOP] for each in by_axis)), key=stage.in_view)
    indexes = [index for index in indexes if not stage.wording.is_symmetric or index[0] <= index[1]]
    is_cut_short = any(view.along(axis).others for axis in stage.axes[-2:])
    if len(indexes) <= _FEW_ENTRIES and not is_cut_short:
        return indexes
    indexes.sort(key=lambda index: -abs(float(view.solution.entry(stage, index))))
    return indexes[:HANDFUL]


def is_one_result_each(view: View, stage: Stage) -> bool:
    """As a loss is for each sample, unlike the sum that only its own row is divided by."""
    users = (other for other in view.graph if stage.name in other.needs)
    is_a_step = any(len(other.axes) > 1 for other in users)
    return stage.axes == (view.rows,) and has_lines(stage) and not is_a_step


def _traced(
    view: View, entries: Iterable[tuple[Stage, Index]], is_known: IsKnown
) -> dict[Stage, set[Index]]:
    """Back from each entry through every figure that its line shows."""
    traced, to_trace = defaultdict[Stage, set[Index]](set), list(entries)
    while to_trace:
        stage, index = to_trace.pop()
        if is_known(stage, index) or index in traced[stage]:
            continue
        traced[stage].add(index)
        if has_lines(stage):
            to_trace += substitution_for(view, stage, index).uses
        else:
            for source in shown_from(view, stage):
                to_trace += [(source, at) for at in usual_indexes(view, source, index[0])]
    return dict(traced)


def own_working(view: View, stage: Stage, index: Index | None = None) -> dict[Stage, Shown]:
    """A stage with its own steps, and none that may be asked for in their own right."""
    row = index[0] if index and stage.axes[0].is_rows else None
    wanted = {stage}
    for each in reversed(view.graph.leading_to(stage.name)):
        if each not in wanted:
            continue
        for source in shown_from(view, each):
            is_in_its_section = (
                source.wording.topic == stage.wording.topic
                or not each.wording.topic
                or (source.user_formula and not source.is_listed)
            )
            if is_in_its_section and source.visibility not in ("quiz", "question"):
                wanted.add(source)
    shown = {
        each: Shown(usual_indexes(view, each, row), is_whole=False)
        for each in view.graph
        if each in wanted
    }
    if index and index not in shown[stage].indexes:
        shown[stage].indexes.append(index)
    return shown
