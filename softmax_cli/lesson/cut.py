"""Where top-k and top-p cut, as a table."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from softmax_cli.document import Block, Cell, Lines, Table, aside
from softmax_cli.lesson.view import View
from softmax_cli.maths.arithmetic import calculating
from softmax_cli.maths.formula import Number
from softmax_cli.maths.lines import line, value_of
from softmax_cli.maths.variable import symbol_for
from softmax_cli.ops.sampling import down_to, filter_rules
from softmax_cli.text import counted

# Of many classes, the result has just shown the likeliest, so a few of them are enough here.
_LEADERS_OF_MANY = 3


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
            rows.append(
                [counted(between, "other"), *map(view.notation.result, totals), fate(rank + 1)]
            )
    yield Table(["class", "p", "running total", ""], rows)


def _goal(view: View, share: Any, left: Any) -> Lines:
    """The total that top-p must reach, where that is not the share itself."""
    notation = view.notation
    product = Number(notation.input(share)) * Number(notation.result(left))
    with calculating():
        goal = value_of(product) if notation.on_paper else left * share
    return Lines(
        "", None, [line(symbol_for("goal"), [product], notation.result(goal), notation.digits)]
    )
