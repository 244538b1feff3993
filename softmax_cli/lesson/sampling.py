"""Top-k and top-p: the classes in order, where the cut falls, and what is left."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from softmax_cli.core.blocks.sampling import top_k
from softmax_cli.core.stage import Stage
from softmax_cli.document.blocks import (
    Block,
    Cell,
    Lines,
    Section,
    Symbol,
    Table,
    aside,
    line,
)
from softmax_cli.document.focus import descending, ranking
from softmax_cli.document.maths import Product, Quotient, value_of
from softmax_cli.lesson.section import with_every_sample
from softmax_cli.lesson.view import View
from softmax_cli.maths.arithmetic import Array, Inexact, as_decimal, calculating
from softmax_cli.maths.figures import Figure
from softmax_cli.text import counted, listed

# Of many classes, the result has just shown the likeliest, so a few of them are enough here.
_LEADERS_OF_MANY = 3
# A calculator shows about this many digits.
_LONGEST = 16


def filtering(view: View, stage: Stage) -> Section:
    problem, (p,) = view.problem, view.needs(stage)
    order = descending(ranking(view.solution))
    with calculating():
        running = view.values(p)[0, order].cumsum()
        after_k = int(np.count_nonzero(top_k(view.values(p)[:1], problem.top_k)))
    kept = int(np.count_nonzero(view.values(stage)[0]))
    leaders = _LEADERS_OF_MANY if view.is_large else len(view.classes.shown)
    edges = {kept - 1, kept, after_k - 1 if problem.top_k else 0}
    ranks = sorted({*range(leaders), *edges} - {len(order)})

    def fate(rank: int) -> str:
        by_which = " by top-p" if rank < after_k else " by top-k"
        is_one_of_two = problem.top_k is not None and problem.top_p is not None
        return "kept" if rank < kept else "cut" + by_which * is_one_of_two

    total = _total(view, running[kept - 1])
    lines = [
        line(
            view.entry(view.symbol(stage), problem.classes, j),
            Quotient(view.figure(p, j), total),
            view.figure(stage, j),
        )
        for j in (order[rank] for rank in ranks if rank < kept)
    ]
    rule = Symbol(
        "q = p / the total kept, or 0 if cut",
        r"q = \frac{p}{\text{the total kept}} \text{, or 0 if cut}",
    )
    why = list(_rules(view))
    if kept > 1 and view.values(p)[0, order[kept - 1]] == view.values(p)[0, order[kept - 2]]:
        why.append("Classes that tie at the cut are all kept.")
    blocks: list[Block] = [
        aside(" ".join(why)),
        *_goal(view, running[after_k - 1]),
        _in_order(view, p, order, ranks, running, fate),
        Lines("class", rule, lines),
    ]
    names = ["top-k"] * (problem.top_k is not None) + ["top-p"] * (problem.top_p is not None)
    return with_every_sample(view, stage, Section(listed(names).capitalize(), blocks))


def _total(view: View, total: Any) -> Figure:
    """On paper a tiny probability keeps its digits, but a total has no room for them all."""
    if view.notation.on_paper and len((value := as_decimal(total)).as_tuple().digits) > _LONGEST:
        return view.notation.input(Inexact(value))
    return view.notation.result(total)


def _rules(view: View) -> Iterator[str]:
    k, share = view.problem.top_k, view.problem.top_p
    if k is not None:
        yield f"Top-k keeps the {counted(k, 'likeliest class').removeprefix('1 ')}."
    if share is not None:
        goal = view.notation.input(share[0, 0]).text + " of what top-k left" * (k is not None)
        yield f"Top-p keeps the fewest whose total reaches {goal}."


def _goal(view: View, total: Any) -> Iterator[Lines]:
    """The total that top-p must reach, where that is not the share itself."""
    share, left = view.problem.top_p, _total(view, total)
    if share is not None and left.value != 1:
        product = Product(view.notation.input(share[0, 0]), left)
        with calculating():
            goal = value_of(product) if view.notation.on_paper else total * share[0, 0]
        name = Symbol("goal", r"\text{goal}")
        yield Lines("", None, [line(name, product, view.notation.result(goal))])


def _in_order(
    view: View,
    p: Stage,
    order: list[int],
    ranks: list[int],
    running: Array,
    fate: Callable[[int], str],
) -> Table:
    """A row for each of the ranks, and one for each run of classes between them."""
    rows: list[list[Cell]] = []
    for rank, following in zip(ranks, [*ranks[1:], len(order)], strict=True):
        name, total = view.problem.classes.name_of(order[rank]), _total(view, running[rank])
        rows.append([name, view.figure(p, order[rank]), total, fate(rank)])
        if between := order[rank + 1 : following]:
            with calculating():
                share = _total(view, view.values(p)[0, between].sum())
            total = _total(view, running[following - 1])
            rows.append([counted(len(between), "other"), share, total, fate(rank + 1)])
    return Table(["class", "p", "running total", ""], rows)
