"""The tables of results: the probabilities of a classifier, or the weights of attention."""

from collections.abc import Iterable, Iterator

from softmax_cli import limits
from softmax_cli.core.stage import Stage
from softmax_cli.document import Bar, Block, Cell, Lines, Matrix, Share, Table, Words, aside
from softmax_cli.lesson.substitution import Substitution
from softmax_cli.lesson.view import HANDFUL, View
from softmax_cli.maths.arithmetic import EXACT
from softmax_cli.maths.figures import Notation
from softmax_cli.maths.formula import Number, Sum, number, total
from softmax_cli.maths.lines import Line, value_of
from softmax_cli.maths.variable import symbol_for
from softmax_cli.text import listed

# With more classes than this, a row for each sample has room for the winner's probability only.
_CLASSES_IN_A_ROW = 6


def result_table(view: View, row: int) -> Iterator[Block]:
    classes, p, split = view.columns, view.graph.result, view.along(view.columns)
    if p.has_rows:
        yield from _for_each_sample(view, p, row)
        return
    figures = [
        (
            classes.name_of(j) if classes.fits_in_maths else f"{j}: {classes.name_of(j)}",
            view.cell(p, 0, j),
        )
        for j in split.shown
    ]
    if split.others:
        figures.append(
            (split.others, view.notation.result(split.total_of_others(view.solution[p.name][0])))
        )
    yield Table(
        ["class", "probability", ""], [(*each, Bar(float(each[1].value))) for each in figures]
    )
    if not (view.exact and p in view.exact):
        yield Lines("", None, [_closing_sum(view, p)])
    winners = view.solution.winners(0)
    names = listed([classes.in_words(j) for j in winners], limit=10)
    yield Words(f"Prediction: {'a tie between ' if winners[1:] else ''}{names}", "strong")


def _for_each_sample(view: View, p: Stage, row: int) -> Iterator[Block]:
    classes, samples = view.columns, view.along(view.rows)
    is_whole = classes.size <= _CLASSES_IN_A_ROW
    headings = [f"p[{classes.name_of(j)}]" for j in range(classes.size)] if is_whole else ["its p"]
    targets = view.target_classes
    rows: list[list[Cell]] = []
    for n in sorted({*samples.shown, row}):
        winners = view.solution.winners(n)
        figures = [view.cell(p, n, j) for j in (range(classes.size) if is_whole else winners[:1])]
        predicted = listed([classes.name_of(j) for j in winners], "or", limit=3)
        target = [classes.name_of(targets[n])] if targets else []
        rows.append([view.rows.name_of(n), Words(predicted, "strong"), *figures, *target])
    if samples.others:
        yield aside(f"Shown: {view.which_rows()}.")
    table = Table(["sample", "prediction", *headings, *(["target"] if targets else [])], rows)
    yield table.transposed() if view.problem.by_column else table


def _closing_sum(view: View, p: Stage) -> Line:
    """The figures as they are shown, added up."""
    terms, name, one = (
        Substitution(view, total("j", p["nj"]), {"n": 0}).figures,
        symbol_for("sum"),
        number(1),
    )
    added = value_of(terms)
    shown = Notation(view.notation.digits).result(added.normalize(EXACT))
    if not isinstance(terms, Sum):
        return Line(name, [terms], [])
    if shown.value == 1:
        return Line(name, [terms, one], ["=" if added == 1 else "≈"])
    return Line(name, [terms, Number(shown), one], ["≈" if shown.rounded else "=", "≈"])


def attention_result(view: View, row: int) -> Iterator[Block]:
    """The weights as a shaded grid of tokens, and the output."""
    queries, keys, weights = view.rows, view.columns, view.graph.result
    shown = [*range(queries.size)]
    if queries.size > limits.FEW_CLASSES:
        shown = view.along(queries).shown
        yield aside(f"Shown: {view.which_rows()}.")

    def shaded(n: int, columns: Iterable[int]) -> list[Cell]:
        return [Share(view.cell(weights, n, j), "shade") for j in columns]

    def strongest(n: int) -> list[Cell]:
        winners = view.solution.winners(n)
        return [listed([*map(keys.name_of, winners)], "or", limit=3), *shaded(n, winners[:1])]

    if keys.size <= limits.FEW_CLASSES:
        yield aside("The weight that each query gives each key. A fuller shade is a larger weight.")
        headings = [*map(keys.name_of, range(keys.size))]
        rows = [[queries.name_of(n), *shaded(n, range(keys.size))] for n in shown]
    else:
        headings = ["strongest key", "its weight"]
        rows = [[queries.name_of(n), *strongest(n)] for n in shown]
    yield Table(["query", *headings], rows)
    if "output" in view.graph:
        yield _output(view, view.graph["output"], shown)


def _output(view: View, stage: Stage, rows: list[int]) -> Matrix:
    width, caption = stage.shape[1], "a row for each query" if stage.has_rows else ""
    if width > limits.FEW_UNITS:
        width, caption = HANDFUL, f"the first {HANDFUL} of {width:,} columns"
    return view.matrix(stage, caption, [rows, range(width)])
