"""Why this class and not that one: a wide layer's winning margin, broken into its causes."""

from collections.abc import Iterator

import numpy as np

from softmax_cli import limits
from softmax_cli.document import Bar, Block, Cell, Lines, Table, Words, aside
from softmax_cli.lesson.selection import shown_from
from softmax_cli.lesson.view import Split, View, descending
from softmax_cli.maths.arithmetic import calculating, floats
from softmax_cli.maths.figures import Figure
from softmax_cli.maths.formula import Number
from softmax_cli.maths.lines import line
from softmax_cli.maths.variable import symbol_for
from softmax_cli.ops.dense import feeds

# How many activations are named on each side.
_EACH_WAY = 4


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
    units = [i for i in order[:_EACH_WAY] if sizes[i] > 0] + [
        i for i in order[-_EACH_WAY:] if sizes[i] < 0
    ]
    causes += [
        (
            x.symbol.indexed(i).plain,
            view.figure(x, row, i),
            result(gaps[i]),
            result(contributions[i]),
        )
        for i in units
    ]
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
