"""The one section, for any stage: why it is there, its formula, and a line for each entry."""

from collections.abc import Collection, Iterator, Mapping

from softmax_cli.core.spelling import line_for
from softmax_cli.core.stage import Stage, Topic
from softmax_cli.core.view import HANDFUL, View
from softmax_cli.document import Block, Cell, Lines, Matrix, Section, Table, aside
from softmax_cli.lesson.selection import Shown, has_lines
from softmax_cli.limits import FEW_CLASSES
from softmax_cli.maths.formula import Along, Entry, Formula, entries_in, nodes
from softmax_cli.maths.printing import as_symbol
from softmax_cli.maths.variable import Place, Symbol

Selection = Mapping[Stage, Shown]


def sections(
    view: View, shown: Selection, given_elsewhere: Collection[str] = (), *, is_alone: bool = False
) -> list[Section]:
    """A stage that is `given_elsewhere` as a whole gets no matrix here.

    Working that `is_alone` has nothing from later stages, such as how the loss moved.
    """
    glanced = [] if is_alone else _at_a_glance(view, shown)
    groups: list[tuple[Topic, dict[Stage, Shown], list[Block]]] = []
    for stage in (stage for stage in shown if stage not in glanced):
        if source := _copied_by(stage):
            # It only repeats a stage, so it needs no section: at the most, a word under the last.
            is_result = shown[stage].is_whole and stage.name not in given_elsewhere
            if groups and source.variable.symbol != stage.symbol:
                groups[-1][2].append(rule(stage))
            elif groups and is_result:
                groups[-1][2].extend(_matrix(view, stage, []))
        elif stage.topic and groups and groups[-1][0] == stage.topic:
            groups[-1][1][stage] = shown[stage]
        elif stage.topic:
            groups.append((stage.topic, {stage: shown[stage]}, []))
    made = []
    for topic, group, copies in groups:
        if is_alone:
            topic = topic._replace(after=None)
        elif not any(each.is_whole for each in group.values()):
            # On the way to one entry, the formula says enough.
            topic = topic._replace(why="")
        made.append(_section(view, topic, group, copies, given_elsewhere))
    if glanced:
        before = view.graph.sources(view.graph.result.name)
        place = sum(next(iter(group)).name in before for _, group, _ in groups)
        made.insert(place, _glance(view, glanced, given_elsewhere))
    return made


def rule(stage: Stage) -> Symbol:
    """Its formula in letters, as in z = d + b2."""
    formula = stage.heading or stage.forms[0]
    is_indexed = _needs_indexes(stage, formula)
    own, right = (
        as_symbol(each, is_indexed=is_indexed) for each in (stage[stage.letters], formula)
    )
    sides = [own, stage.also_called, right] if stage.also_called else [own, right]
    plain, tex = (" = ".join(texts) for texts in zip(*sides, strict=True))
    if matrices := stage.as_matrices:
        plain += f", so {stage.symbol.plain} = {matrices.plain}"
        tex += rf" \text{{, so }} {stage.symbol.tex} = {matrices.tex}"
    return Symbol(plain, tex)


def entry_symbol(stage: Stage, place: Place) -> Symbol:
    """As in p[dog] or W2[0,1]. A matrix's entries go by number."""
    axes, indexes = stage.in_view(stage.axes), stage.in_view(place)
    if len(axes) != 1:
        return stage.symbol.indexed(*indexes)
    named = stage.symbol.indexed(axes[0].name_of(indexes[0]))
    return (
        named if axes[0].fits_in_maths else named._replace(tex=stage.symbol.indexed(*indexes).tex)
    )


def lines_of(view: View, group: Selection, heading: Symbol | None) -> Lines:
    """Lines that differ along one axis are named by their place on it, and others in full."""
    is_one_row = _the_one_row(group) is not None

    def varying(stage: Stage) -> list[int]:
        return [
            n
            for n, axis in enumerate(stage.axes)
            if not (axis.is_spare or (axis.is_rows and is_one_row))
        ]

    arrays = [stage for stage in group if varying(stage)]
    axes = [stage.axes[n] for stage in arrays for n in varying(stage)]

    def name(stage: Stage, place: Place) -> Symbol:
        symbol = entry_symbol(stage, place)
        if stage not in arrays:
            return symbol._replace(plain=stage.name.replace("_", " "))
        return (
            symbol._replace(plain=axes[0].name_of(place[varying(stage)[0]]))
            if len(axes) == 1
            else symbol
        )

    lines = [
        line_for(view, stage, place, name(stage, place))
        for stage in group
        for place in group[stage].places
    ]
    return Lines(axes[0].noun if len(axes) == 1 else "", heading, lines)


def _section(
    view: View,
    topic: Topic,
    group: Selection,
    copies: list[Block],
    given_elsewhere: Collection[str],
) -> Section:
    worked = {stage: shown for stage, shown in group.items() if has_lines(stage)}
    row, last = _the_one_row(group), list(group)[-1]
    why = " ".join([topic.why, *_how_many_are_worked(view, worked)]).strip()
    blocks: list[Block] = [aside(why)] if why else []
    blocks += topic.before(view, row or 0) if topic.before else ()
    if worked:
        is_one_formula = sum(len(stage.axes) > (view.rows in stage.axes) for stage in worked) <= 1
        blocks.append(lines_of(view, worked, rule(last) if is_one_formula else topic.heading))
    for stage in worked:
        if worked[stage].is_whole and stage.name not in given_elsewhere:
            blocks += _matrix(view, stage, worked[stage].places)
    blocks += copies
    blocks += topic.after(view, row or 0) if topic.after else ()
    # Lines that are named in full say whose they are themselves.
    needs_whose = worked and last.has_rows and row is not None and is_one_formula
    return Section(
        topic.title + (f", for {view.rows.in_words(row or 0)}" if needs_whose else ""), blocks
    )


def _the_one_row(group: Selection) -> int | None:
    """The sample or query that all the lines are for, unless a line for each is the point."""
    by_row = [stage for stage in group if stage.axes and stage.axes[0].is_rows]
    rows = {place[0] for stage in by_row for place in group[stage].places}
    is_listing = (
        [stage.axes[1:] for stage in group] == [()] and has_lines(by_row[0]) if by_row else False
    )
    return None if len(rows) != 1 or (is_listing and by_row[0].has_rows) else rows.pop()


def _how_many_are_worked(view: View, group: Selection) -> Iterator[str]:
    """The classes that are shown have been named with the inputs."""
    partial = [
        stage
        for stage in group
        if group[stage].is_whole and set(stage.axes) - {view.rows, view.columns}
    ]
    worked = sum(len(group[stage].places) for stage in partial)
    size = sum(
        stage.size // (view.rows.size if view.rows in stage.axes else 1) for stage in partial
    )
    if worked < size:
        yield f"Worked here: {worked} of {size:,}."
    if [(stage.axes, shown.is_whole) for stage, shown in group.items()] == [
        ((view.rows,), True)
    ] and view.along(view.rows).others:
        yield f"Shown: {view.which_rows()}."


def _matrix(view: View, stage: Stage, worked: list[Place]) -> Iterator[Matrix]:
    """The whole stage, where its lines have not already given it."""
    if len(stage.in_view(stage.axes)) != 2 or len(stage.axes) != 2 or len(worked) == stage.size:
        return
    splits = [view.along(axis) for axis in stage.axes]
    if stage.has_rows:
        is_result = stage.standing == "question" or (
            view.graph.shows_every_matrix and stage.is_listed
        )
        if is_result and not splits[1].others:
            yield view.matrix(
                stage, f"{view.which_rows()}, a {'column' if stage.is_transposed else 'row'} each"
            )
    elif stage.axes[0] == stage.axes[1] == view.columns and (
        splits[0].others or view.columns.size > FEW_CLASSES
    ):
        yield view.matrix(stage, "for the first classes shown", [splits[0].shown[:HANDFUL]] * 2)
    elif not any(split.others for split in splits):
        yield view.matrix(stage, "in full")


def _copied_by(stage: Stage) -> Entry | None:
    form = stage.forms[0] if stage.forms else None
    if isinstance(form, Along) and form.body.axes[form.letter].is_spare:
        form = form.body
    return form if isinstance(form, Entry) else None


def _needs_indexes(stage: Stage, formula: Formula) -> bool:
    """They are left out where the work is entry by entry, or along one sample's classes."""
    sums = [node.body.axes[node.letter] for node in nodes(formula) if isinstance(node, Along)]
    entries = [stage[stage.letters], *entries_in(formula)]
    has_matrix = any(sum(not axis.is_rows for axis in entry.variable.axes) > 1 for entry in entries)
    is_entrywise = not sums and len({entry.letters for entry in entries} - {""}) == 1
    return (has_matrix and not is_entrywise) or any(axis.is_rows and axis.size > 1 for axis in sums)


def _at_a_glance(view: View, shown: Selection) -> list[Stage]:
    """With many classes, the stages that lead to their shares are the columns of one table."""
    if not view.is_large:
        return []
    stages = (stage for stage in view.graph.leading_to(view.graph.result.name) if stage in shown)
    of_the_classes = ((view.rows, view.columns), (view.columns,), (view.rows,))
    glanced = [stage for stage in stages if shown[stage].is_whole and stage.axes in of_the_classes]
    return glanced if any(stage.topic for stage in glanced) else []


def _glance(view: View, stages: list[Stage], given_elsewhere: Collection[str]) -> Section:
    row, split, result = view.graph.worked_row, view.along(view.columns), view.graph.result
    columns = [stage for stage in stages if view.columns in stage.axes and not _copied_by(stage)]
    columns = [
        stage for stage in columns if stage is not result or stage.name not in given_elsewhere
    ]
    sums = {
        stage: Shown([(row,)])
        for stage in stages
        if stage.axes == (view.rows,) and stage.is_rounded
    }

    def heading(stage: Stage) -> str:
        is_short = stage.forms and not _needs_indexes(stage, stage.forms[0])
        return rule(stage).plain if is_short else stage.symbol.plain

    rows: list[list[Cell]] = [
        [
            view.columns.name_of(j),
            *(view.figure(stage, *(row, j)[-len(stage.axes) :]) for stage in columns),
        ]
        for j in split.shown
    ]
    why = "The figures are rounded." + (
        f" Then {rule(result).plain}." if result in stages and result not in columns else ""
    )
    blocks: list[Block] = [aside(why), Table([view.columns.noun, *map(heading, columns)], rows)]
    blocks += [lines_of(view, sums, None)._replace(heading="")] if sums else []
    title = f"Up to {columns[-1].noun}" + (
        f", for {view.rows.in_words(row)}" if result.has_rows else ""
    )
    return Section(title, blocks)
