"""The result, and the one table that stands for several stages in a large layer."""

from softmax_cli.core.arithmetic import EXACT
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
from softmax_cli.document.figures import Figure, Notation, whole
from softmax_cli.document.maths import plus, value_of
from softmax_cli.lesson import forward
from softmax_cli.lesson.view import View
from softmax_cli.text import listed


def result(view: View) -> Section:
    problem, winners = view.problem, view.solution.winners
    rows: list[list[Cell]] = []
    for j in view.classes.shown:
        name = problem.name_of(j)
        if not view.labels_in_maths:
            name = f"{j}: {name}"
        rows.append(_with_bar(name, view.figure("probabilities", j)))
    if len(view.classes.rest):
        rows.append(_with_bar(view.others, view.rest_of("probabilities")))
    names = listed([problem.in_words(j) for j in winners], limit=10)
    verdict = f"a tie between {names}" if len(winners) > 1 else names
    blocks: list[Block] = [
        Table(["class", "probability", ""], rows),
        Lines("", None, [_closing_sum(view)]),
    ]
    return Section("Result", [*blocks, Words(f"Prediction: {verdict}", "strong")])


def _with_bar(name: str, probability: Figure) -> list[Cell]:
    return [name, probability, Bar(float(probability.value))]


def _closing_sum(view: View) -> Line:
    """The figures as they are shown, added up."""
    terms = plus(*view.terms_of("probabilities"))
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


def stages_at_a_glance(view: View) -> Section:
    problem, layer = view.problem, view.problem.layer
    score = forward.score_letter(view)
    shift = view.solution.method.shift
    columns = {"logits": "z = d + b2" if layer else "z"}
    if problem.has_temperature:
        columns["scaled"] = f"t = z / {view.notation.input(problem.temperature[0]).text}"
    if shift:
        columns["shifted"] = f"s = {score} - max"
    columns["exp"] = f"u = e^{'s' if shift else score}"
    bias = layer.bias if layer else None
    rows: list[list[Cell]] = [
        [
            problem.name_of(j),
            *([] if bias is None else [view.notation.input(bias[j])]),
            *(view.figure(stage, j) for stage in columns),
        ]
        for j in view.classes.shown
    ]
    headings = ["class", *([] if bias is None else ["b2"]), *columns.values()]
    rows.append([view.others, *[""] * (len(headings) - 2), view.rest_of("exp")])
    why = "The figures are rounded. Each probability is u divided by the sum of all u."
    total = Lines("", None, [forward.sum_of_exponentials(view)])
    return Section("From logits to exponentials", [aside(why), Table(headings, rows), total])
