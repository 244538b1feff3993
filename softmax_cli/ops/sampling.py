"""Top-k and then top-p: the probabilities that a language model samples from."""

from collections.abc import Iterator

import numpy as np

from softmax_cli.core import equations
from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Problem
from softmax_cli.core.stage import Marking, Mistake, Stage, Topic, Wording, intermediate
from softmax_cli.maths.arithmetic import Array, is_decimal, row_sum
from softmax_cli.maths.figures import Notation
from softmax_cli.maths.formula import Formula, row_by_row, total
from softmax_cli.maths.variable import symbol_for
from softmax_cli.text import counted, listed

# In float64, 0.7 + 0.2 falls just short of 0.9, which it is meant to reach.
_FLOAT_SLACK = 1e-12


def sampling(net: Graph, p: Stage) -> Stage:
    """q = kept / Σ kept"""
    kept = _kept_stage(net, p)
    total_kept = intermediate("total kept", "n", equations.denominator(kept), symbol_for("total"))
    denominator = net.add(total_kept)

    def inside_a_tie(answer: Array) -> Mistake:
        theirs = _cut(net.problem, p, ties=answer > 0)
        said = "The cut falls inside a tie, as Transformers makes it, which is just as right."
        return Mistake("also_right", theirs / total("j", theirs), said)

    has_top_p = "top_p" in net.problem.arrays
    names = [name for name, is_on in (("top-k", net.problem.top_k), ("top-p", has_top_p)) if is_on]
    topic = Topic(listed(names).capitalize(), extras="cut")
    instead = "Divide what is kept by its total."
    stopped = Mistake("not_normalized", kept["nj"], "the work stops at the cut", instead)
    stage = Stage(
        "filtered",
        "nj",
        equations.normalize(kept, denominator["n"]),
        wording=Wording(
            symbol_for("q"),
            "the probabilities after the cut",
            topic,
            heading=equations.normalize(kept, equations.denominator(kept)),
        ),
        marking=Marking(
            lambda _: [stopped],
            also_right=inside_a_tie if has_top_p else None,
            adds_up_to_one=True,
            unsaid_zeros="unnamed classes",
        ),
    )
    rules = [*filter_rules(net.problem), "A tie at the cut is kept whole."]
    net.conventions["kept shares"] = " ".join(rules)
    return net.add(stage)


def _kept_stage(net: Graph, p: Stage) -> Stage:
    """kept = p for a class that top-k and top-p keep, and 0 for any other."""

    def mistakes(_: Stage) -> list[Mistake]:
        instead = "Top-k keeps k classes, and top-p keeps the one that reaches p too."
        too_few, too_many = (_cut(net.problem, p, change=change) for change in (-1, 1))
        return [
            Mistake("cut_too_early", too_few, "one class too few is kept", instead),
            Mistake("cut_too_late", too_many, "one class too many is kept", instead),
        ]

    kept, marking = _cut(net.problem, p), Marking(mistakes)
    stage = intermediate("kept shares", "nj", kept, symbol_for("kept"), marking, picked_from=p)
    return net.add(stage)


def _cut(problem: Problem, p: Stage, ties: Array | None = None, change: int = 0) -> Formula:
    return row_by_row(lambda probabilities: _kept(problem, probabilities, ties, change), p["nj"])


def _kept(problem: Problem, p: Array, ties: Array | None = None, change: int = 0) -> Array:
    """p, with 0 for each class that is cut. `change` keeps that many classes more.

    Every class that ties at the cut is kept, unless `ties` says which of them go first, as
    Transformers' top-p would have it.
    """
    left = down_to(p, np.full((*p.shape[:-1], 1), problem.top_k or p.shape[-1]))
    counts = row_sum(left != 0)
    if (share := problem.arrays.get("top_p")) is not None and share.item() != 1:
        part = share.item() if is_decimal(p) else float(share.item()) * (1 - _FLOAT_SLACK)
        goal = row_sum(left) * part
        counts = (_descending(left).cumsum(axis=-1) - goal >= 0).argmax(axis=-1, keepdims=True) + 1
    if ties is not None:
        return np.asarray(p * (down_to(p * (1 + _FLOAT_SLACK * ties), counts) > 0))
    # A mistake that gives negative probabilities has no cut, and so cannot explain one.
    return np.where((p < 0).any(axis=-1, keepdims=True), np.nan, down_to(p, counts + change))


def _descending(p: Array) -> Array:
    return np.sort(p, axis=-1)[..., ::-1]


def down_to(p: Array, counts: Array) -> Array:
    """So many of the likeliest, and any that tie with the last of them."""
    least = np.take_along_axis(_descending(p), counts.clip(1, p.shape[-1]) - 1, axis=-1)
    return np.asarray(p * (p - least >= 0))


def filter_rules(problem: Problem) -> Iterator[str]:
    if k := problem.top_k:
        yield f"Top-k keeps the {counted(k, 'likeliest class').removeprefix('1 ')}."
    if "top_p" in problem.arrays:
        share = Notation().unabridged(problem.arrays["top_p"].item()).text
        goal = f"{share} of what top-k left" if k else share
        yield f"Top-p keeps the fewest of the likeliest classes whose total reaches {goal}."
