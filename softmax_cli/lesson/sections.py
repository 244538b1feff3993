"""The one section, for any stage: why it is there, its formula, and a line for each entry."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple

from softmax_cli import limits
from softmax_cli.core.stage import Stage, Topic
from softmax_cli.document import Block, Cell, Matrix, Section, Table, Words, aside
from softmax_cli.lesson.formulas import copied_by, lines_of, needs_indexes, rule, the_one_row
from softmax_cli.lesson.results import AFTER, BEFORE, Blocks
from softmax_cli.lesson.selection import Selection, Shown, has_lines, is_one_result_each
from softmax_cli.lesson.view import HANDFUL, View
from softmax_cli.maths.variable import Symbol
from softmax_cli.text import quoted


class _Group(NamedTuple):
    """Stages that follow each other with one topic."""

    topic: Topic
    stages: dict[Stage, Shown]
    # Those that only repeat one of them, and so need no section of their own.
    copies: dict[Stage, Shown]


class Step(NamedTuple):
    stages: Collection[Stage]
    section: Section


def steps(
    view: View, shown: Selection, given_elsewhere: Collection[str], *, with_why: bool = True
) -> list[Step]:
    """A stage that is `given_elsewhere` as a whole gets no matrix on a screen."""
    glanced, made = at_a_glance(view, shown), []
    groups = _grouped({stage: each for stage, each in shown.items() if stage not in glanced})
    for group in groups:
        # On the way to one entry, the formula says enough.
        is_traced = not any(each.is_whole for each in group.stages.values())
        topic = group.topic._replace(why="") if is_traced or not with_why else group.topic
        section = _section(view, group._replace(topic=topic), given_elsewhere)
        made.append(Step(group.stages, section))
    if glanced:
        sources = view.graph.sources(view.graph.result.name)
        earlier = [group for group in groups if next(iter(group.stages)).name in sources]
        made.insert(len(earlier), Step(glanced, glance(view, glanced, given_elsewhere)))
    return _with_the_turn_to_decimals(view, made) if view.exact else made


def _with_the_turn_to_decimals(view: View, made: list[Step]) -> list[Step]:
    """The first step that has no exact form says so."""
    for n, (stages, section) in enumerate(made):
        if view.exact and any(has_lines(each) and each not in view.exact for each in stages):
            said = aside("From here on the exact forms are too long, so the figures are decimals.")
            step = Step(stages, section._replace(blocks=[said, *section.blocks]))
            return [*made[:n], step, *made[n + 1 :]]
    return made


def steps_alone(view: View, shown: Selection, with_why: Collection[Stage]) -> list[Step]:
    """For feedback and the quiz: with nothing from later stages, such as how the loss moved."""
    made = []
    for group in _grouped(shown):
        is_told = any(stage in with_why for stage in group.stages)
        topic = group.topic if is_told else group.topic._replace(why="")
        section = _section(view, group._replace(topic=topic), (), is_alone=True)
        made.append(Step(group.stages, section))
    return made


def _grouped(shown: Selection) -> list[_Group]:
    groups: list[_Group] = []
    for stage, each in shown.items():
        if copied_by(stage):
            if groups:
                groups[-1].copies[stage] = each
        elif stage.wording.topic:
            if not groups or groups[-1].topic != stage.wording.topic:
                groups.append(_Group(stage.wording.topic, {}, {}))
            groups[-1].stages[stage] = each
    return groups


def _section(
    view: View, group: _Group, given_elsewhere: Collection[str], *, is_alone: bool = False
) -> Section:
    topic, row = group.topic, the_one_row(view, group.stages)
    worked = {stage: shown for stage, shown in group.stages.items() if has_lines(stage)}
    why = " ".join(filter(None, [topic.why, topic.where, *_how_many_are_worked(view, worked)]))
    blocks: list[Block] = [aside(why)] if why else []
    blocks += [aside(each) if isinstance(each, str) else each for each in topic.derivation]
    # A row's max or sum is a step on the way, and the heading is that of what it leads to.
    arrays = [stage for stage in worked if set(stage.axes) - {view.rows}]
    if topic.heading and len(arrays) > 1 and view.style.is_complete:
        # On a page, each new weight is to be copied whole.
        blocks.append(topic.heading)
        for stage, shown in worked.items():
            blocks += lines_of(view, {stage: shown}, None)
            blocks += _whole(view, stage, len(shown.indexes)) if shown.is_whole else ()
        return Section(topic.title, blocks)
    if worked:
        is_one_formula = len(arrays) < 2 or all(stage.user_formula for stage in worked)
        formula = rule([*worked][-1]) if is_one_formula else topic.heading
        blocks += _row_by_row(view, topic, worked, formula)
    else:
        blocks += _extras(BEFORE, topic, view, row)
    for stage, shown in (worked | group.copies).items():
        if (source := copied_by(stage)) and source.variable.symbol != stage.symbol:
            blocks.append(rule(stage))
        elif shown.is_whole and _ends_with_its_matrix(view, stage, shown, given_elsewhere):
            blocks += _whole(view, stage, len(shown.indexes))
    blocks += () if is_alone else _extras(AFTER, topic, view, row)
    return Section(topic.title + (view.for_row(row) if worked and row is not None else ""), blocks)


def _row_by_row(
    view: View, topic: Topic, worked: Selection, formula: Symbol | None
) -> Iterator[Block]:
    """Each sample or query has its lines together. What is for them all stands apart."""
    by_row = [s for s in worked if s.has_rows and not is_one_result_each(view, s)]
    rows = sorted({index[0] for stage in by_row for index in worked[stage].indexes})
    if len(rows) < 2 or len(view.worked_rows) < 2:
        yield from _extras(BEFORE, topic, view, the_one_row(view, worked))
        yield from lines_of(view, worked, formula)
        return
    yield from [formula] if formula else ()
    before = dict(takewhile(lambda each: each[0] not in by_row, worked.items()))
    yield from lines_of(view, before, None) if before else ()
    for row in rows:
        name = view.rows.unique_name_of(row)
        yield Words(f"For {view.rows.noun} {name if name.isdigit() else quoted(name)}:")
        yield from _extras(BEFORE, topic, view, row)
        own = {s: Shown([index for index in worked[s].indexes if index[0] == row]) for s in by_row}
        yield from lines_of(view, own, None)
    others = {stage: shown for stage, shown in worked.items() if stage not in (*by_row, *before)}
    if others:
        yield from lines_of(view, others, None)


def _extras(
    table: Mapping[str, Blocks], topic: Topic, view: View, row: int | None
) -> Iterable[Block]:
    return table[topic.extras](view, row or 0) if topic.extras in table else ()


def _how_many_are_worked(view: View, worked: Selection) -> Iterator[str]:
    """Which classes are shown has been said with the inputs."""
    wholes = [stage for stage in worked if worked[stage].is_whole]
    others = [stage for stage in wholes if set(stage.axes) - {view.rows, view.columns}]
    lines = sum(len(worked[stage].indexes) for stage in others)
    entries = sum(stage.size // (view.rows.size if stage.has_rows else 1) for stage in others)
    if lines < entries:
        yield f"Worked here: {lines} of {entries:,}."
    if view.along(view.rows).others and any(is_one_result_each(view, each) for each in wholes):
        yield f"Shown: {view.which_rows()}."


def _ends_with_its_matrix(
    view: View, stage: Stage, shown: Shown, given_elsewhere: Collection[str]
) -> bool:
    """A page is copied from, so there each does. A screen has only what is not yet given."""
    if not (len(stage.in_view(stage.axes)) == len(stage.axes) == 2):
        return False
    if view.style.is_complete:
        return stage.is_listed
    is_wanted = stage.visibility == "question" or view.graph.shows_every_matrix
    is_given = len(shown.indexes) == stage.size or stage.name in given_elsewhere
    return not is_given and (not stage.has_rows or (stage.is_listed and is_wanted))


def _whole(view: View, stage: Stage, lines: int) -> Iterator[Matrix]:
    """Unless it is too large. Its caption says what it has that the lines before it have not."""
    down, across = (view.along(axis) for axis in (stage.axes[0], stage.axes[-1]))
    is_square = len(stage.axes) == 2 and stage.axes[0] == stage.axes[1]
    if stage.has_rows:
        if not across.others:
            each = "column" if stage.is_transposed else "row"
            yield from view.matrices(stage, f"{view.which_rows()}, a {each} each")
    elif is_square and (down.others or down.size > limits.FEW_CLASSES):
        first = down.shown[:HANDFUL]
        caption = f"for {', '.join(map(stage.axes[0].name_of, first))}"
        yield from view.matrices(stage, caption, [first] * 2)
    elif not (down.others or across.others):
        yield from view.matrices(stage, "in full" if lines < stage.size else "")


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
