"""The result, and the one table that stands for several stages in a large layer."""

from softmax_cli.core.stage import Stage
from softmax_cli.document.blocks import (
    Bar,
    Block,
    Cell,
    Line,
    Lines,
    Section,
    Symbol,
    Table,
    Words,
    aside,
)
from softmax_cli.document.maths import plus, value_of
from softmax_cli.lesson.section import which_samples
from softmax_cli.lesson.softmax import sum_line
from softmax_cli.lesson.view import View, fit_for_maths
from softmax_cli.maths.arithmetic import EXACT
from softmax_cli.maths.figures import Figure, Notation, whole
from softmax_cli.text import listed

# With more classes than this, a row for each sample has room for the winner's probability only.
_CLASSES_IN_A_ROW = 6


def result(view: View, stage: Stage) -> Section:
    classes, p = view.problem.classes, view.plan["probabilities"]
    if stage.has_samples:
        return _for_each_sample(view, p)
    is_numbered = not fit_for_maths(classes.names)
    rows = [
        _with_bar(f"{j}: " * is_numbered + classes.name_of(j), view.figure(p, j))
        for j in view.classes.shown
    ]
    if len(view.classes.rest):
        rows.append(_with_bar(view.others, view.rest_of(p)))
    winners = view.solution.winners()
    names = listed([classes.in_words(j) for j in winners], limit=10)
    verdict = f"a tie between {names}" if len(winners) > 1 else names
    blocks: list[Block] = [
        Table(["class", "probability", ""], rows),
        Lines("", None, [_closing_sum(view, p)]),
    ]
    return Section("Result", [*blocks, Words(f"Prediction: {verdict}", "strong")])


def _for_each_sample(view: View, p: Stage) -> Section:
    problem, classes = view.problem, view.problem.classes
    is_whole = classes.size <= _CLASSES_IN_A_ROW
    headings = [f"p[{classes.name_of(j)}]" for j in range(classes.size)] if is_whole else ["its p"]
    rows: list[list[Cell]] = []
    for n in view.samples.shown:
        winners = view.solution.winners(n)
        figures = [view.figure(p, j, n) for j in (range(classes.size) if is_whole else winners[:1])]
        predicted = listed([classes.name_of(j) for j in winners], "or", limit=3)
        rows.append([problem.samples.name_of(n), Words(predicted, "strong"), *figures])
    if problem.target is not None and problem.has_hard_target:
        headings.append("target")
        for n, row in zip(view.samples.shown, rows, strict=True):
            row.append(classes.name_of(int(problem.target[n].argmax())))
    table = Table(["sample", "prediction", *headings], rows)
    left_out = [aside(f"Shown: {which_samples(view)}.")] if len(view.samples.rest) else []
    return Section("Result", [*left_out, table])


def _with_bar(name: str, probability: Figure) -> list[Cell]:
    return [name, probability, Bar(float(probability.value))]


def _closing_sum(view: View, p: Stage) -> Line:
    """The figures as they are shown, added up."""
    terms = plus(*view.terms_of(p))
    name, total = Symbol("sum", r"\textstyle\sum p"), value_of(terms)
    shown = Notation(view.notation.digits).result(total.normalize(EXACT))
    if total == 1:
        return (
            Line(name, [terms, whole(1)], ["="])
            if len(terms.terms) > 1
            else Line(name, [whole(1)], [])
        )
    if shown.rounded and shown.value == 1:
        return Line(name, [terms, whole(1)], ["≈"])
    return Line(name, [terms, shown, whole(1)], ["≈" if shown.rounded else "=", "≈"])


def at_a_glance(view: View, p: Stage) -> Section:
    """From the dot products to the exponentials, as columns."""
    exps, total = view.needs(p)
    columns: dict[str, Stage] = {}
    for stage in view.plan.leading_to(exps.name):
        if stage.axes[-1].noun == "class" and (heading := _heading(view, stage)):
            columns[heading] = stage
    rows: list[list[Cell]] = [
        [view.problem.classes.name_of(j), *(view.figure(stage, j) for stage in columns.values())]
        for j in view.classes.shown
    ]
    rows.append([view.others, *[""] * (len(columns) - 1), view.rest_of(exps)])
    why = "The figures are rounded. Each probability is u divided by the sum of all u."
    closing = Lines("", None, [sum_line(view, total)])
    table = Table(["class", *columns], rows)
    return Section("From logits to exponentials", [aside(why), table, closing])


def _heading(view: View, stage: Stage) -> str:
    name, sources = view.symbol(stage).plain, [view.symbol(s).plain for s in view.needs(stage)]
    match stage.kind:
        case "input" | "biases":
            return name
        case "dot":
            return f"{name} = {sources[0]}·{sources[1]}"
        case "bias":
            return f"{name} = {' + '.join(sources)}"
        case "scale":
            return f"{name} = {sources[0]} / {view.figure(view.needs(stage)[1]).text}"
        case "shift":
            return f"{name} = {sources[0]} - max"
        case "exp":
            return f"{name} = e^{sources[0]}"
    return ""
