"""From scores to shares that add up to 1: max shift, exp, normalize."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Mistake, Shift, Stage, Topic, guess
from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import Array, row_max, row_sum
from softmax_cli.maths.formula import (
    Delta,
    Formula,
    Function,
    Named,
    exp,
    largest,
    ln,
    row_by_row,
    total,
    weigh,
)
from softmax_cli.maths.variable import Symbol, letter
from softmax_cli.ops.activation import sigmoid
from softmax_cli.text import plural


class Vocabulary(NamedTuple):
    """What a network calls the softmax's input and output."""

    score: str
    share: str
    name: str
    symbol: str


class Distribution(NamedTuple):
    """The shares, with what they were worked from if they were not given."""

    p: Stage
    powers: Stage | None = None
    sum: Stage | None = None
    # 1 - p, with its own digits where p is too near 1 to show them.
    others: Stage | None = None


def softmax(net: Graph, z: Stage, words: Vocabulary, *, shifts: bool) -> Distribution:
    powers = _max_shift(net, z, words) if shifts else z
    u = Stage(
        "exp",
        "nj",
        exp(powers["nj"]),
        symbol=letter("u"),
        noun="the exponentials",
        topic=Topic("Exp", "Raise e to each value, so that none is negative."),
        visibility="quiz",
        by_hand=exp(powers["nj"] * ln(Named(letter("e"), exp(1)))),
    )
    normalizing = Topic(
        "Normalize", f"Divide by the sum, so that the {plural(words.share)} add up to 1."
    )
    net.add(u)
    whole = Stage(
        "sum",
        "n",
        total("j", u["nj"]),
        symbol=letter("sum"),
        noun="the sum of the exponentials",
        topic=normalizing,
        visibility="quiz",
    )
    net.add(whole)
    p = Stage(
        words.name,
        "nj",
        u["nj"] / whole["n"],
        symbol=letter(words.symbol),
        noun=f"the {plural(words.share)}",
        topic=normalizing,
        heading=u["nj"] / total("j", u["nj"]),
        by_hand=u["nj"] * Named(Symbol("1/sum", ""), 1 / whole["n"]),
        adds_up_to_one=True,
    )
    net.add(p)
    # Exponentials are often large, and their decimals matter less.
    u.padded_to = whole.padded_to = 1
    if shifts:
        u.shift, whole.shift = Shift(z, powers, np.log), Shift(z, powers)
    else:
        u.refuse, whole.refuse = _refuse_unshifted, lambda sums: _refuse_unshifted(sums[:, None])
    u.mistakes = _exp_mistakes(u, z, powers, words)
    whole.mistakes = [
        Mistake(
            "raw_denominator",
            total("j", powers["nj"]),
            f"the sum is taken of the {words.score}s",
            "Add up the exponentials, and divide by that.",
        )
    ]
    p.mistakes = _normalize_mistakes(net, p, z, u, words)
    others = Stage(
        "others",
        "nj",
        others_of(p["nj"]),
        symbol=letter("others"),
        visibility="hidden",
        is_rounded=False,
    )
    return Distribution(p, powers, whole, net.add(others))


def _max_shift(net: Graph, z: Stage, words: Vocabulary) -> Stage:
    why = f"Subtract the largest, so that exp cannot overflow. No {words.share} changes."
    topic = Topic("Max shift", why)
    peak = Stage(
        "max",
        "n",
        largest("j", z["nj"]),
        symbol=letter("max"),
        noun=f"the largest {words.score}",
        topic=topic,
        visibility="tables",
        picked_from=z,
    )
    net.add(peak)
    s = Stage(
        "shifted",
        "nj",
        z["nj"] - peak["n"],
        symbol=letter("s"),
        noun=f"the shifted {words.score}s",
        topic=topic,
        visibility="quiz",
        prompt="subtract the largest",
        heading=z["nj"] - largest("j", z["nj"]),
    )
    s.shift, s.mistakes = Shift(z, s, np.asarray), [negated(-s["nj"], words)]
    return net.add(s)


def softmax_of(scores: Formula) -> Formula:
    """In one piece, for a mistake's formula."""

    def work(values: Array) -> Array:
        exps = np.exp(values - row_max(values))
        return np.asarray(exps / row_sum(exps))

    return row_by_row(work, scores)


def others_of(values: Formula) -> Formula:
    """For each entry, the total of the others in its row, with nothing lost beside a large one."""

    def work(rows: Array) -> Array:
        is_largest = np.arange(rows.shape[-1]) == rows.argmax(axis=-1, keepdims=True)
        return np.where(
            is_largest, row_sum(np.where(is_largest, rows * 0, rows)), row_sum(rows) - rows
        )

    return row_by_row(work, values)


def other_shares(p: Stage, own: Formula | None = None) -> Named:
    """1 - p, as a line shows it where p is too near 1. `own` is 1 for the class left out."""
    left_out = own or Delta("jk", p.axes[1])
    name = Symbol(
        f"(Σ other {p.symbol.plain})", rf"(\textstyle\sum \text{{other }} {p.symbol.tex})"
    )
    return Named(name, total("k", weigh(1 - left_out, p["nk"])))


def _refuse_unshifted(exps: Array) -> None:
    peaks = exps.max(axis=-1)
    if peaks.min() < sys.float_info.min or peaks.max() > sys.float_info.max:
        fault = "overflow a double" if np.isinf(peaks).any() else "all underflow to 0 in a double"
        raise InputError(
            f"without the max shift, the exponentials {fault}. "
            "This is what the shift is for: leave out --no-shift."
        )


def negated(formula: Formula, words: Vocabulary) -> Mistake:
    return Mistake(
        "negated_logits",
        formula,
        f"the signs of the {words.score}s are flipped",
        f"Keep their signs: the largest {words.score} must get the largest share.",
    )


def mask_as_zero(formula: Formula, noun: str) -> Mistake:
    instead = f"e^-inf is 0, so a masked {noun} gets no share at all."
    return Mistake("mask_as_zero", formula, "a mask of -inf is taken as 0", instead)


def twice(formula: Formula) -> Mistake:
    return Mistake("softmax_twice", formula, "softmax is applied twice", "Stop after the first.")


def where_masked(scores: Formula, masked: Formula, other: Formula) -> Formula:
    """One thing where a score is -inf, and the other elsewhere."""
    return Function(np.where)(Function(np.isneginf)(scores), masked, other)


def _exp_mistakes(u: Stage, z: Stage, powers: Stage, words: Vocabulary) -> Iterator[Mistake]:
    score, right, scores = words.score, u["nj"], z["nj"]
    yield Mistake(
        "exp_skipped",
        powers["nj"],
        f"exp is skipped, and the {score}s are divided by their own sum",
        f"Raise e to each {score} first.",
        stands_alone=True,
    )
    yield Mistake(
        "max_after_exp",
        exp(scores) - largest("j", scores),
        "the max is subtracted after exp",
        f"Subtract it from each {score} first, and then raise e to that.",
        stands_alone=True,
    )
    yield negated(1 / right, words)
    for base in (10, 2):
        yield Mistake(
            "wrong_exp_base",
            Function(np.power)(right, ln(base)),
            f"{base} is raised to each {score}",
            "Use e ≈ 2.718, which is exp or e^x on a calculator.",
        )
    of_zero = exp(largest("j", powers["nj"]) - largest("j", scores))
    yield mask_as_zero(where_masked(scores, of_zero, right), z.axes[1].noun)


def _normalize_mistakes(
    net: Graph, p: Stage, z: Stage, u: Stage, words: Vocabulary
) -> Iterator[Mistake]:
    (rows, columns), right = p.axes, p["nj"]
    yield Mistake(
        "not_normalized",
        u["nj"],
        "the work stops at exp",
        "Divide each exponential by the sum of them all.",
        stands_alone=True,
    )
    yield Mistake(
        "sigmoid",
        sigmoid(z["nj"]),
        f"each {words.score} goes through a sigmoid",
        f"Softmax divides each exponential by the sum over all the {plural(columns.noun)}.",
        stands_alone=True,
    )
    down = f"the sum is taken across the {plural(rows.noun)}"
    sums = {down if p.has_rows else "each exponential is divided by itself": total("n", u["nj"])}
    if p.has_rows:
        sums["one sum is taken over the whole matrix"] = total("n", total("j", u["nj"]))
    for done, divisor in sums.items():
        instead = f"Sum across the {plural(columns.noun)} of one {rows.noun}."
        in_code = f" In code, that is axis={0 if net.problem.by_column else -1}."
        yield Mistake("wrong_axis", u["nj"] / divisor, done, instead + in_code)
    yield twice(softmax_of(right))
    yield Mistake(
        "log_softmax",
        ln(right),
        f"the logarithms of the {plural(words.share)} are given",
        "Raise e to each of them.",
    )
    yield guess(row_by_row(lambda shares: 1.0 * (shares == row_max(shares)), right))
