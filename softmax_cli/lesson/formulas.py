"""A stage's formula in letters, and its lines in figures."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Part
from softmax_cli.core.stage import Stage
from softmax_cli.document import Block, Lines, Words, aside
from softmax_cli.lesson.selection import Selection, is_one_result_each
from softmax_cli.lesson.substitution import line_for
from softmax_cli.lesson.view import View
from softmax_cli.maths.formula import Entry, Formula, Named, Reduce, entries_in, nodes, parts_of
from softmax_cli.maths.lines import Line
from softmax_cli.maths.printing import as_symbol
from softmax_cli.maths.variable import BREAK, EQUALS, Axis, Index, Symbol, joined
from softmax_cli.ops.loss import what_y_is
from softmax_cli.text import listed

_ANOTHER_FORM = "Where a figure is too near 0 or 1 for a calculator, use this equal form:"
_SO = Symbol(", so ", r" \text{, so } ")


def rule(stage: Stage, other_form: Formula | None = None) -> Symbol:
    """As in z = d + b2."""
    sides = (stage[stage.subscripts], other_form or stage.wording.heading or stage.forms[0])
    left, right = (as_symbol(side, is_indexed=needs_indexes(stage)) for side in sides)
    also = joined(EQUALS, stage.wording.also_called) if stage.wording.also_called else ""
    said = joined(left, also, EQUALS, right)
    if matrices := stage.wording.as_matrices:
        return joined(said, _SO, BREAK, stage.symbol, EQUALS, matrices)
    return said


def needs_indexes(stage: Stage) -> bool:
    """They are left out where the work is entry by entry, or along one sample's classes."""
    formula = stage.wording.heading or stage.forms[0]
    summed = [node.body.axes[node.subscript] for node in nodes(formula) if isinstance(node, Reduce)]
    entries = [stage[stage.subscripts], *entries_in(formula)]
    is_entry_by_entry = not summed and len({entry.subscripts for entry in entries} - {""}) == 1
    has_matrix = any(entry.variable.is_matrix for entry in entries)
    sums_over_rows = any(axis.is_rows and axis.size > 1 for axis in summed)
    return sums_over_rows or (has_matrix and not is_entry_by_entry)


def copied_by(stage: Stage) -> Entry | None:
    """What the stage only repeats, as a bias's gradient repeats the logits' for one sample."""
    form = stage.forms[0] if stage.forms else None
    if isinstance(form, Reduce) and form.body.axes[form.subscript].is_singleton_batch:
        form = form.body
    return form if isinstance(form, Entry) else None


def entry_symbol(stage: Stage, index: Index) -> Symbol:
    """As in p[dog] or W2[0,1]. A matrix's entries go by number."""
    axes, indexes = stage.in_view(stage.axes), stage.in_view(index)
    numbered = stage.symbol.indexed(*map(Axis.number_of, axes, indexes))
    if len(axes) != 1:
        return numbered
    named = stage.symbol.indexed(axes[0].unique_name_of(indexes[0]))
    return named if axes[0].fits_in_maths else named._replace(tex=numbered.tex)


def the_one_row(view: View, group: Selection) -> int | None:
    """The sample or query that all the lines are for, unless a line for each is the point."""
    by_row = [stage for stage in group if stage.axes and stage.axes[0].is_rows]
    rows = {index[0] for stage in by_row for index in group[stage].indexes}
    is_a_list = all(stage.has_rows and is_one_result_each(view, stage) for stage in group)
    return rows.pop() if len(rows) == 1 and not is_a_list else None


def lines_of(view: View, group: Selection, formula: Symbol | None) -> list[Block]:
    """Lines that differ along one axis are named by their index on it, and others in full."""
    is_one_row = the_one_row(view, group) is not None
    varying = [
        (stage, position)
        for stage in group
        for position, axis in enumerate(stage.axes)
        if not (axis.is_singleton_batch or (axis.is_rows and is_one_row))
    ]
    positions = dict(varying)
    the_axis = varying[0][0].axes[varying[0][1]] if len(varying) == 1 else None

    def name(stage: Stage, index: Index) -> Symbol:
        symbol = entry_symbol(stage, index)
        if stage not in positions:
            own = stage.symbol.plain if stage.user_formula else stage.name.replace("_", " ")
            return symbol._replace(plain=own)
        if the_axis and not (stage.user_formula and stage is not [*group][-1]):
            return symbol._replace(plain=the_axis.name_of(index[positions[stage]]))
        return symbol

    usual, in_other_forms = list[Line](), defaultdict[Symbol, list[Line]](list)
    for stage, shown in group.items():
        for index in shown.indexes:
            line, form = line_for(view, stage, index, name(stage, index))
            (usual if form is stage.forms[0] else in_other_forms[rule(stage, form)]).append(line)
    heading = the_axis.noun if the_axis else ""
    blocks: list[Block] = (
        [Lines(heading, formula, usual)] if usual else [formula] if formula else []
    )
    blocks += [aside(_ANOTHER_FORM)] if in_other_forms else []
    return [*blocks, *(Lines(heading, form, lines) for form, lines in in_other_forms.items())]


def resting_on(graph: Graph, parts: Iterable[Part]) -> list[Stage]:
    """All that these answers are worked from. A gradient rests on the formula of the loss too."""
    names = graph.with_sources(*(part.stage for part in parts))
    if graph.problem.has_own_loss and "grad_logits" in names:
        names |= graph.with_sources("loss")
    return [stage for stage in graph if stage.name in names]


def formulas_stated(graph: Graph, parts: Sequence[Part]) -> Iterator[Block]:
    """And what the working's own letters in them stand for."""
    stages = resting_on(graph, parts)
    own = [s for s in stages if s.name in graph.problem.let and not s.is_given]
    yield from map(rule, own)
    used = dict.fromkeys(graph[name] for s in own for name in _named_in(s.wording.heading))
    letters = [
        f"{stage.symbol.plain} for {stage.wording.noun}"
        for stage in used
        if not (stage.is_given or stage.name in graph.problem.let)
    ]
    said = [f"The formulas have {listed(letters)}."] if letters else []
    measures = (s for s in stages if s.visibility == "on request" and own)
    if any("target" in _named_in(s.wording.heading or s.forms[0]) for s in (*own, *measures)):
        said.append(what_y_is(graph["target"]))
    if said:
        yield Words(" ".join(said))


def _named_in(formula: Formula | None) -> list[str]:
    """The stages that a reader sees in it. p[target] shows p, and not y."""
    match formula:
        case Entry(variable):
            return [variable.name]
        case Named(body=body):
            return _named_in(body)[-1:]
    return [name for part in (parts_of(formula) if formula else ()) for name in _named_in(part)]
