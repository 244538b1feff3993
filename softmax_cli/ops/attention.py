"""What attention puts around its softmax: scores, their scale, a mask, and the mix of values."""

from collections.abc import Iterator
from functools import partial

from softmax_cli.core import equations
from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Marking, Mistake, Mistakes, Stage, Topic, Wording
from softmax_cli.maths.formula import (
    Formula,
    Named,
    Roundable,
    exp,
    number,
    parts_of,
    sqrt,
    with_roundable_terms,
)
from softmax_cli.maths.variable import Symbol, joined, symbol_for
from softmax_cli.ops.dense import slips
from softmax_cli.ops.softmax import softmax_of

# People round it before they divide by it.
ROOT = Symbol("√d", r"\sqrt{d}")
_MASK_FIRST = "Add the mask before the softmax, so that the weights still add up to 1."


def scores(net: Graph, Q: Stage, K: Stage) -> Stage:

    def mistakes(own: Stage) -> Iterator[Mistake]:
        if own.shape[0] == own.shape[1]:
            instead = "Work Q Kᵀ, which has a row for each query."
            yield Mistake("arguments_swapped", own["jn"], "Q and K change places", instead)

    formula = equations.attention_scores(Q, K)
    topic = Topic("Scores", "A query's score for a key is their dot product.")
    stage = Stage(
        "scores",
        "nj",
        with_roundable_terms(formula),
        wording=Wording(
            symbol_for("score"), "the scores", topic, as_matrices=Symbol("Q Kᵀ", r"Q K^\top")
        ),
        marking=Marking(mistakes, slips=partial(slips, parts_of(formula)[0])),
    )
    return net.add(stage)


def scale_by_the_root(net: Graph, scores: Stage, width: int) -> Stage:
    d = Named(symbol_for("d"), number(width))
    why = "Divide by √d, since wider keys give larger scores."
    where = f"d is the keys' width, {width}."

    def mistakes(_: Stage) -> Iterator[Mistake]:
        yield from _scale_mistakes(scores, ROOT.plain, d, "d")
        if "x" in net:
            done = "the scores are divided by the root of x's width"
            yield Mistake("scale_wrong_width", scores["nj"] / sqrt(net["x"].shape[1]), done, where)

    root = Roundable(ROOT.plain, Named(ROOT, sqrt(d)))
    topic = Topic("Scale", why, where)
    return _scaled(net, equations.scale(scores, root), ROOT.plain, topic, mistakes)


def scale_by(net: Graph, scores: Stage, divisor: Stage, width: int | None) -> Stage:
    """Scores that were given have no keys, and so no `width`."""
    by, name = divisor[""], "the divisor"
    if width:
        mistakes = _scale_mistakes(scores, name, number(width), f"the keys' width, {width}")
    else:
        mistakes = _scale_mistakes(scores, name, by * by, "the square of the divisor")
    topic = Topic("Scale", "Divide the scores, so that no weight gets too near 1.")
    return _scaled(net, equations.scale(scores, by), name, topic, lambda _: mistakes)


def _scaled(net: Graph, formula: Formula, divisor: str, topic: Topic, mistakes: Mistakes) -> Stage:
    prompt, marking = f"divide by {divisor}", Marking(mistakes)
    wording = Wording(symbol_for("scaled"), "the scaled scores", topic, prompt)
    stage = Stage("scaled", "nj", formula, wording=wording, marking=marking, visibility="quiz")
    return net.add(stage)


def _scale_mistakes(scores: Stage, divisor: str, square: Formula, its_name: str) -> list[Mistake]:
    instead = f"Divide each score by {divisor}."
    not_rooted = f"the scores are divided by {its_name}"
    return [
        Mistake("scale_omitted", scores["nj"], "the scores are not scaled", instead),
        Mistake("scale_not_rooted", scores["nj"] / square, not_rooted, instead),
    ]


def mask(net: Graph, scores: Stage, M: Stage) -> Stage:
    why = "The mask is added to the scores."
    if net.problem.is_causal:
        why = "Add -inf to each later key's score. It then gets no weight, since e^-inf is 0."
    elif net.problem.has_mask:
        why = "Add the mask. A key with -inf gets no weight, since e^-inf is 0."
    prompt = "add the mask, with -inf to block"
    omitted = Mistake("mask_omitted", scores["nj"], "the mask is left out", _MASK_FIRST)
    stage = Stage(
        "masked",
        "nj",
        equations.attention_mask(scores, M),
        wording=Wording(symbol_for("masked"), "the masked scores", Topic("Mask", why), prompt),
        marking=Marking(lambda _: [omitted]),
        visibility="quiz",
    )
    return net.add(stage)


def masked_late(scores: Stage, M: Stage) -> Mistake:
    formula = softmax_of(scores["nj"]) * exp(M[M.subscripts])
    done = "the blocked weights are set to 0 after the softmax"
    return Mistake("mask_after_softmax", formula, done, _MASK_FIRST)


def output(net: Graph, weights: Stage, V: Stage) -> Stage:
    topic = Topic("Output", "Multiply each key's value by its weight, and add them up.")
    formula = equations.attention_output(weights, V)
    stage = Stage(
        "output",
        "nj",
        with_roundable_terms(formula),
        wording=Wording(symbol_for("output"), "the output", topic, as_matrices=joined("A V")),
        marking=Marking(slips=partial(slips, parts_of(formula)[0])),
    )
    return net.add(stage)
