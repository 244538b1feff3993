"""From scores to probabilities that add up to 1: max shift, exp, normalize."""

import sys
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from softmax_cli.core import equations
from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import (
    Marking,
    Mistake,
    Mistakes,
    Shift,
    Stage,
    Topic,
    UnsaidZeros,
    Wording,
    guess,
    intermediate,
    no_mistakes,
    with_mistakes,
)
from softmax_cli.errors import Advice, InputError, setting
from softmax_cli.maths.arithmetic import Array, floats, row_max, row_sum
from softmax_cli.maths.formula import (
    Delta,
    Formula,
    Function,
    Named,
    Roundable,
    exp,
    largest,
    ln,
    row_by_row,
    total,
    weigh,
)
from softmax_cli.maths.variable import Symbol, joined, symbol_for
from softmax_cli.text import plural

# Exponentials are often large, and their decimals matter less.
_DECIMALS_OF_EXP = 1
# e to this is still a double, even in a sum of a thousand.
_LARGEST_POWER = 700


class Vocabulary(NamedTuple):
    """What a network calls the softmax's input and output."""

    # One entry of each, as in "logit" and "probability".
    score: str
    share: str
    # The output's stage.
    name: str
    symbol: str
    noun: str


class Distribution(NamedTuple):
    """The probabilities, with what they were computed from if they were not given."""

    p: Stage
    shifted: Stage | None = None
    exps: Stage | None = None
    sum: Stage | None = None
    # 1 - p, with its own digits where p is too near 1 to show them.
    others: Stage | None = None


class Variations(NamedTuple):
    """What a network adds to its softmax."""

    # Another formula for the shifted scores, which loses fewer digits.
    stable_shift: Formula | None = None
    exp_mistakes: Mistakes = no_mistakes
    result_mistakes: Mistakes = no_mistakes
    unsaid_zeros: UnsaidZeros | None = None


def softmax(net: Graph, z: Stage, words: Vocabulary, variations: Variations) -> Distribution:
    """p = e^z / Σ e^z"""
    shifted = _max_shift(net, z, words, variations.stable_shift) if net.problem.shifts else z
    u = net.add(with_mistakes(_exp(z, shifted, words), variations.exp_mistakes))
    topic = Topic("Normalize", f"Divide by the sum, so that the {plural(words.share)} add up to 1.")
    denominator = net.add(_sum(z, shifted, u, words, topic))
    probabilities = Stage(
        words.name,
        "nj",
        Roundable("1/sum", equations.normalize(u, denominator["n"])),
        wording=Wording(
            symbol_for(words.symbol),
            words.noun,
            topic,
            heading=equations.normalize(u, equations.denominator(u)),
        ),
        marking=Marking(
            partial(_normalize_mistakes, net, z, u, words),
            adds_up_to_one=True,
            unsaid_zeros=variations.unsaid_zeros,
        ),
    )
    p = net.add(with_mistakes(probabilities, variations.result_mistakes))
    others = intermediate("other shares", "nj", others_of(p["nj"]), symbol_for("others"))
    return Distribution(p, shifted, u, denominator, net.add(others))


def _max_shift(net: Graph, z: Stage, words: Vocabulary, stable: Formula | None) -> Stage:
    why = f"Subtract the largest, so that exp cannot overflow. No {words.share} changes."
    topic = Topic("Max shift", why, extras="no shift")
    noun = f"the largest {words.score}"
    wording = Wording(symbol_for("max"), noun, topic, hint="Mind the signs.")
    formula = equations.row_max(z)
    z_max = net.add(Stage("max", "n", formula, wording=wording, visibility="tables", picked_from=z))
    stage = Stage(
        "shifted",
        "nj",
        equations.max_shift(z, z_max["n"]),
        wording=Wording(
            symbol_for("s"),
            f"the shifted {words.score}s",
            topic,
            prompt="subtract the largest",
            heading=equations.max_shift(z, equations.row_max(z)),
        ),
        marking=Marking(
            lambda own: [negated(-own["nj"], words)],
            shift=Shift(z, is_taken_here=True, to_shifted=np.asarray),
        ),
        visibility="quiz",
        stable=stable,
    )
    return net.add(stage)


def _exp(z: Stage, shifted: Stage, words: Vocabulary) -> Stage:
    is_shifted = shifted is not z
    topic = Topic("Exp", "Raise e to each value, so that none is negative.")
    return Stage(
        "exp",
        "nj",
        Roundable("e", equations.exponentials(shifted)),
        wording=Wording(symbol_for("u"), "the exponentials", topic),
        marking=Marking(
            partial(_exp_mistakes, z, shifted, words),
            shift=Shift(z, to_shifted=np.log) if is_shifted else None,
            padded_to=_DECIMALS_OF_EXP,
        ),
        visibility="quiz",
        refuse=None if is_shifted else _refuse_unshifted,
    )


def _sum(z: Stage, shifted: Stage, u: Stage, words: Vocabulary, topic: Topic) -> Stage:
    is_shifted = shifted is not z
    raw = Mistake(
        "raw_denominator",
        total("j", shifted["nj"]),
        f"the sum is taken of the {words.score}s",
        "Add up the exponentials, and divide by that.",
    )
    return Stage(
        "sum",
        "n",
        equations.denominator(u),
        wording=Wording(
            symbol_for("sum"), "the sum of the exponentials", topic, hint="Add up the exponentials."
        ),
        marking=Marking(
            lambda _: [raw], shift=Shift(z) if is_shifted else None, padded_to=_DECIMALS_OF_EXP
        ),
        visibility="quiz",
        refuse=None if is_shifted else lambda sums: _refuse_unshifted(sums[:, None]),
    )


def softmax_of(scores: Formula) -> Formula:
    """In one piece, for a mistake's formula."""
    return row_by_row(_softmax_of_rows, scores)


def _softmax_of_rows(values: Array) -> Array:
    exps = np.exp(values - row_max(values))
    return np.asarray(exps / row_sum(exps))


def _one_for_the_largest(probabilities: Array) -> Array:
    return np.asarray(probabilities == row_max(probabilities), float)


def others_of(values: Formula) -> Formula:
    """For each entry, the total of the others in its row, with nothing lost beside a large one."""

    def evaluate(rows: Array) -> Array:
        is_largest = np.arange(rows.shape[-1]) == rows.argmax(axis=-1, keepdims=True)
        beside_the_largest = row_sum(np.where(is_largest, rows * 0, rows))
        return np.where(is_largest, beside_the_largest, row_sum(rows) - rows)

    return row_by_row(evaluate, values)


def other_probabilities(p: Stage, own: Formula | None = None) -> Formula:
    """1 - p, as a line shows it where p is too near 1. `own` is 1 for the class left out."""
    left_out = own or Delta("jk", p.axes[1])
    name = joined(Symbol("(Σ other ", r"(\textstyle\sum \text{other } "), p.symbol, ")")
    return Named(name, total("k", weigh(1 - left_out, p["nk"])))


def can_do_without_the_shift(scores: Array) -> bool:
    return bool((np.abs(row_max(floats(scores))) < _LARGEST_POWER).all())


def _refuse_unshifted(exps: Array) -> None:
    maxima = exps.max(axis=-1)
    if maxima.min() < sys.float_info.min or maxima.max() > sys.float_info.max:
        fault = "overflow a double" if np.isinf(maxima).any() else "all underflow to 0 in a double"
        raise InputError(
            f"without the max shift, the exponentials {fault}.",
            Advice("This is what the shift is for: leave out {}.", setting("no_shift")),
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


def _exp_mistakes(z: Stage, shifted: Stage, words: Vocabulary, u: Stage) -> Iterator[Mistake]:
    score, right, scores = words.score, u["nj"], z["nj"]
    yield Mistake(
        "exp_skipped",
        shifted["nj"],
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
    s, is_below = shifted["nj"], Function(lambda values: np.isfinite(values) & (values < 0))
    yield Mistake("exp_of_zero", right * Function(np.sign)(s * s), "e^0 is taken as 0", "It is 1.")
    yield Mistake(
        "exp_of_negative",
        Function(np.where)(is_below(s), -1 / right, right),
        "e^-x is taken as -e^x",
        "It is 1 / e^x, which is never negative.",
    )
    of_zero = exp(largest("j", shifted["nj"]) - largest("j", scores))
    yield mask_as_zero(where_masked(scores, of_zero, right), z.axes[1].noun)


def _normalize_mistakes(
    net: Graph, z: Stage, u: Stage, words: Vocabulary, p: Stage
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
        equations.sigmoid(z["nj"]),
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
    yield guess(row_by_row(_one_for_the_largest, right))
