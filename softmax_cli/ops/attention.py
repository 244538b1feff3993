"""What attention puts around its softmax: scores, their scale, a mask, and the mix of values."""

from functools import partial

from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Mistake, Stage, Topic
from softmax_cli.maths.formula import Formula, Named, exp, number, sqrt
from softmax_cli.maths.variable import Symbol, letter
from softmax_cli.ops.dense import slips, sum_of_products
from softmax_cli.ops.softmax import softmax_of

# People round it before they divide by it.
ROOT = Symbol("√d", r"\sqrt{d}")
_MASK_FIRST = "Add the mask before the softmax, so that the weights still add up to 1."


def scores(net: Graph, Q: Stage, K: Stage) -> Stage:
    topic = Topic("Scores", "A query's score for a key is their dot product.")
    product = Q["ni"] * K["ji"]
    stage = sum_of_products("scores", "nj", "i", product, letter("score"), topic)
    stage.noun, stage.as_matrices = "the scores", Symbol("Q Kᵀ", r"Q K^\top")
    stage.slips = partial(slips, stage, product, "nij", inner=Q.shape[1])
    if stage.shape[0] == stage.shape[1]:
        done, instead = "Q and K change places", "Work Q Kᵀ, which has a row for each query."
        stage.mistakes = [Mistake("arguments_swapped", stage["jn"], done, instead)]
    return net.add(stage)


def scale(net: Graph, scores: Stage, divisor: Stage | None, width: int | None) -> Stage:
    """By the `divisor` that was given, or else by the root of the keys' `width`."""
    by: Formula
    if divisor:
        by, name = divisor[""], "the divisor"
        square: Formula = number(width) if width else by * by
        unrooted = f"the keys' width, {width}" if width else "the square of the divisor"
        why, where = "Divide the scores, so that no weight gets too near 1.", ""
    else:
        assert width
        square = Named(letter("d"), number(width))
        by, name, unrooted = Named(ROOT, sqrt(square)), ROOT.plain, "d"
        why = "Divide by √d, since wider keys give larger scores."
        where = f"d is the keys' width, {width}."
    stage = Stage(
        "scaled",
        "nj",
        scores["nj"] / by,
        symbol=letter("scaled"),
        noun="the scaled scores",
        topic=Topic("Scale", why, where),
        visibility="quiz",
        prompt=f"divide by {name}",
        by_hand=None if divisor else scores["nj"] / by,
    )
    instead = f"Divide each score by {name}."
    stage.mistakes = [
        Mistake("scale_omitted", scores["nj"], "the scores are not scaled", instead),
        Mistake(
            "scale_not_rooted",
            scores["nj"] / square,
            f"the scores are divided by {unrooted}",
            instead,
        ),
    ]
    if "x" in net and not divisor:
        by_x = scores["nj"] / sqrt(net["x"].shape[1])
        done = "the scores are divided by the root of x's width"
        stage.mistakes.append(
            Mistake("scale_wrong_width", by_x, done, f"d is the keys' width, {width}.")
        )
    return net.add(stage)


def mask(net: Graph, scores: Stage, M: Stage) -> Stage:
    why = "Add the mask. A key with -inf gets no weight, since e^-inf is 0."
    if net.problem.is_causal:
        why = "Add -inf to each later key's score. It then gets no weight, since e^-inf is 0."
    stage = Stage(
        "masked",
        "nj",
        scores["nj"] + M[M.letters],
        symbol=letter("masked"),
        noun="the masked scores",
        topic=Topic("Mask", why if net.problem.has_mask else "The mask is added to the scores."),
        visibility="quiz",
        prompt="add the mask, with -inf to block",
        mistakes=[Mistake("mask_omitted", scores["nj"], "the mask is left out", _MASK_FIRST)],
    )
    return net.add(stage)


def masked_late(scores: Stage, M: Stage) -> Mistake:
    formula = softmax_of(scores["nj"]) * exp(M[M.letters])
    done = "the blocked weights are set to 0 after the softmax"
    return Mistake("mask_after_softmax", formula, done, _MASK_FIRST)


def output(net: Graph, weights: Stage, V: Stage) -> Stage:
    topic = Topic("Output", "Multiply each key's value by its weight, and add them up.")
    product = weights["ni"] * V["ij"]
    stage = sum_of_products("output", "nj", "i", product, letter("output"), topic)
    stage.noun, stage.as_matrices = "the output", Symbol("A V", "A V")
    stage.slips = partial(slips, stage, product, "nij", inner=V.shape[0])
    return net.add(stage)
