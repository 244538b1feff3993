"""The tables of results, and all else that a section has besides its lines of arithmetic."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np

from softmax_cli import limits
from softmax_cli.core.stage import Stage
from softmax_cli.document import Bar, Block, Cell, Lines, Matrix, Share, Table, Words, aside
from softmax_cli.lesson.selection import shown_from
from softmax_cli.lesson.substitution import Substitution
from softmax_cli.lesson.view import HANDFUL, Split, View, descending
from softmax_cli.maths.arithmetic import EXACT, calculating, floats
from softmax_cli.maths.figures import Figure, Notation
from softmax_cli.maths.formula import Number, Sum, number, total
from softmax_cli.maths.lines import Line, line, value_of
from softmax_cli.maths.variable import EQUALS, Symbol, joined, symbol_for
from softmax_cli.ops.dense import feeds
from softmax_cli.ops.loss import adds_up_exactly
from softmax_cli.ops.sampling import down_to, filter_rules
from softmax_cli.ops.softmax import can_do_without_the_shift
from softmax_cli.text import counted, listed

# With more classes than this, a row for each sample has room for the winner's probability only.
_CLASSES_IN_A_ROW = 6
# Of many classes, the result has just shown the likeliest, so a few of them are enough here.
_LEADERS_OF_MANY = 3
# How many activations are named on each side.
_EACH_WAY = 4


def result_table(view: View, row: int) -> Iterator[Block]:
    classes, p, split = view.columns, view.graph.result, view.along(view.columns)
    if p.has_rows:
        yield from _for_each_sample(view, p, row)
        return

    def name_of(j: int) -> str:
        number = "" if classes.fits_in_maths else f"{j + classes.count_from}: "
        return number + classes.name_of(j)

    figures = [(name_of(j), view.cell(p, 0, j)) for j in split.shown]
    if split.others:
        rest = split.total_of_others(view.solution[p.name][0])
        figures.append((split.others, view.notation.result(rest)))
    rows = [(name, figure, Bar(float(figure.value))) for name, figure in figures]
    yield Table(["class", "probability", ""], rows)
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
    terms = Substitution(view, total("j", p["nj"]), {"n": 0}).figures
    name, one = symbol_for("sum"), number(1)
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
        yield from _output(view, view.graph["output"], shown)


def _output(view: View, stage: Stage, rows: list[int]) -> list[Matrix]:
    width, caption = stage.shape[1], "a row for each query" if stage.has_rows else ""
    if width > limits.FEW_UNITS:
        width, caption = HANDFUL, f"the first {HANDFUL} of {width:,} columns"
    return view.matrices(stage, caption, [rows, range(width)])


def where_the_cut_falls(view: View, row: int) -> Iterator[Block]:
    problem, order, p = view.problem, view.ranking(row), view.graph.result
    k, share = problem.top_k, problem.arrays.get("top_p")
    with calculating():
        probabilities = view.solution[p.name][row, order]
        running = probabilities.cumsum()
        after_k = int(np.count_nonzero(down_to(probabilities, np.array([k or len(order)]))))
    kept = int(np.count_nonzero(view.solution["kept shares"][row]))
    rules = list(filter_rules(problem))
    if kept > 1 and probabilities[kept - 1] == probabilities[kept - 2]:
        rules.append("Classes that tie at the cut are all kept.")
    yield aside(" ".join(rules))
    if share is not None and view.notation.result(running[after_k - 1]).value != 1:
        yield _goal(view, share.item(), running[after_k - 1])

    def fate(rank: int) -> str:
        by_which = " by top-p" if rank < after_k else " by top-k"
        return "kept" if rank < kept else "cut" + (by_which if k and share is not None else "")

    # A row for each leader and each edge of a cut, and one for each run of classes between them.
    leaders = _LEADERS_OF_MANY if view.is_large else len(view.along(view.columns).shown)
    ranks = sorted({*range(leaders), kept - 1, kept, after_k - 1 if k else 0} - {len(order)})
    # A row for one other would save nothing.
    ranks = sorted({*ranks, *(n + 1 for n in ranks if n + 2 in [*ranks, len(order)])})
    rows: list[list[Cell]] = []
    for rank, following in zip(ranks, [*ranks[1:], len(order)], strict=True):
        figures = view.cell(p, row, order[rank]), view.notation.result(running[rank])
        rows.append([view.columns.name_of(order[rank]), *figures, fate(rank)])
        if between := following - rank - 1:
            with calculating():
                totals = probabilities[rank + 1 : following].sum(), running[following - 1]
            others = counted(between, "other")
            rows.append([others, *map(view.notation.result, totals), fate(rank + 1)])
    yield Table(["class", "p", "running total", ""], rows)


def _goal(view: View, share: Any, left: Any) -> Lines:
    """The total that top-p must reach, where that is not the share itself."""
    notation = view.notation
    product = Number(notation.input(share)) * Number(notation.result(left))
    with calculating():
        goal = value_of(product) if notation.on_paper else left * share
    its_line = line(symbol_for("goal"), [product], notation.result(goal), notation.digits)
    return Lines("", None, [its_line])


def margin(view: View, row: int) -> Iterator[Block]:
    """A wide layer's largest terms are much the same for every class, and say little."""
    graph, result = view.graph, view.notation.result
    if not graph.layers or graph.layers[-1].W.shape[0] <= limits.FEW_UNITS:
        return
    if (rivals := _rivals(view, row)) is None:
        return
    winner, rival = rivals
    (W, b, _), z = graph.layers[-1], graph["logits"]
    x = next(each for each in shown_from(view, graph["dot_products"]) if each is not W)
    h, weights, logits = (view.solution[stage.name] for stage in (x, W, z))
    causes: list[tuple[str, Cell, Cell, Figure]] = []
    with calculating():
        gaps = weights[:, winner].astype(h.dtype) - weights[:, rival]
        contributions, gap = h[row] * gaps, result(logits[row, winner] - logits[row, rival])
        if b:
            biases = view.solution[b.name]
            causes.append(("bias", "", "", result(biases[winner] - biases[rival])))
    order, sizes = descending(contributions), floats(contributions)
    units = [i for i in order[:_EACH_WAY] if sizes[i] > 0]
    units += [i for i in order[-_EACH_WAY:] if sizes[i] < 0]
    for i in units:
        name = x.symbol.indexed(i + W.axes[0].count_from).plain
        causes.append((name, view.figure(x, row, i), result(gaps[i]), result(contributions[i])))
    named = Split(units, len(contributions))
    causes.append((named.others, "", "", result(named.total_of_others(contributions))))
    longest = max(abs(float(cause[-1].value)) for cause in causes) or 1.0

    inputs = feeds(view.graph, x)
    won, lost = (view.columns.in_words(j) for j in rivals)
    yield Words(f"Why {won}, and not {lost}{view.for_row(row)}", "heading")
    yield aside(
        f"Each {inputs} adds to the margin its value times the gap between its weights for the "
        "two classes."
    )
    rows = [[*cause, *_bars(float(cause[-1].value) / longest)] for cause in causes]
    yield Table(["cause", x.symbol.plain, "weight gap", "adds", "against", "for"], rows)
    difference = Number(view.figure(z, row, winner)) - Number(view.figure(z, row, rival))
    yield Lines("", None, [line(symbol_for("margin"), [difference], gap, view.notation.digits)])


def _rivals(view: View, row: int) -> tuple[int, int] | None:
    """The predicted class, and the target if it lost or else the runner-up."""
    is_masked = np.isinf(floats(view.solution["logits"][row])).tolist()
    winner, *others = (j for j in view.ranking(row) if not is_masked[j])
    if "target" in view.graph and (wanted := int(view.solution["target"][row].argmax())) in others:
        return winner, wanted
    return (winner, others[0]) if others else None


def _bars(share: float) -> list[Bar]:
    return [Bar(min(share, 0)), Bar(max(share, 0))]


def _why_p_less_y(view: View, row: int) -> Iterator[Block]:
    has_the_usual_loss = "target" in view.graph and not {"loss", "L"} & {*view.problem.let}
    if not (has_the_usual_loss and adds_up_exactly(view.graph["target"])):
        return
    loss = "the loss" if view.problem.log_base == "e" else "the loss in nats"
    over = " / T" if "temperature" in view.graph else ""
    gap = Symbol("(p[j] - y[j])", "(p_j - y_j)") if over else Symbol("p[j] - y[j]", "p_j - y_j")
    yield aside(f"For {loss}, the chain rule then gives p - y, since the target y adds up to 1:")
    name = Symbol("∂L/∂z[j]", r"\frac{\partial L}{\partial z_j}")
    chain_rule = Symbol("-Σ y[i] / p[i] × J[i,j]", r"-\sum_i \frac{y_i}{p_i} J[i,j]")
    cancelled = Symbol("-Σ y[i] × (δ[i,j] - p[j])", r"-\sum_i y_i (\delta_{ij} - p_j)")
    yield joined(name, EQUALS, chain_rule, EQUALS, cancelled, over, EQUALS, gap, over)


def _how_to_leave_the_shift_out(view: View, row: int) -> Iterator[Block]:
    is_asked = view.problem.without_the_shift().shifts
    scores = view.solution[view.graph.softmax_input.name]
    if view.style.names_options and not is_asked and can_do_without_the_shift(scores):
        yield aside("If your course does without this step, add --no-shift.")


def how_the_loss_moved(view: View, row: int = 0) -> Iterator[Block]:
    loss = view.graph["loss"]
    index = (0,) * len(loss.axes)
    was, now = (view.figure(stage, *index) for stage in (loss, view.graph[f"new_{loss.name}"]))
    if was.value == now.value:
        said = f"stays at {'about ' if now.rounded else ''}{now.text}."
    elif now.value < was.value:
        said = f"falls from {was.text} to {now.text}."
    else:
        said = f"rises from {was.text} to {now.text}. The step may be too long."
    yield Words(f"The loss {said}", "strong")


# For the row that is being worked.
Blocks: TypeAlias = Callable[[View, int], Iterable[Block]]

# By the `extras` of a topic: what stands before its lines, and what after them.
BEFORE: dict[str, Blocks] = {"result": result_table, "cut": where_the_cut_falls}
AFTER: dict[str, Blocks] = {
    "result": margin,
    "no shift": _how_to_leave_the_shift_out,
    "chain rule": _why_p_less_y,
    "change of loss": how_the_loss_moved,
}
