"""The suspected mistakes, and how strongly an answer speaks for each against an unknown slip."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from math import prod
from typing import NamedTuple

import numpy as np

from softmax_cli.core.graph import Graph
from softmax_cli.marking import habits
from softmax_cli.marking.causes import Cause, Causes, can_both_be_made, known_causes, slips
from softmax_cli.marking.key import Submission
from softmax_cli.marking.response import Response, bound_of
from softmax_cli.maths.arithmetic import Array

# How common beside a slip: each known mistake, each guess, and all the mistakes with no name.
MISTAKE, GUESS, UNKNOWN = 0.07, 0.01, 0.15
# The same for handing in another stage, shared among all of the right shape.
WRONG_STAGE = 0.2
# There are so many pairs of mistakes that each must count for less than its two chances.
BOTH = 0.15
# The odds at which a mistake is named, and at which it is stated as fact.
MAY_BE, SURE = 4, 25
# A rival that is this much less likely than the best is not worth a student's time.
ALSO_RAN = 0.05
# A mistake is worked with few habits, so it may miss: the likelihood within so many last digits.
_NEAR = ((0.5, 1.0), (1.5, 0.1), (3.5, 0.01))
REACH = _NEAR[-1][0]
# A slip is as likely to be out by 1 to 10 last digits as by 10 to 100, and so on, either way.
_SLIP_SIZES = 18
# Digits past this share of a value may come from a program that made its mistake in float32.
_NOISE = 1e-6
# Past this many pairs, some would fit by chance, and trying them would be slow.
_MOST_PAIRS = 20_000
# Past this many weights, slips are looked for in one output only.
_MOST_SLIPS = 1000


def last_digit(response: Response) -> Array:
    """The least difference that tells one explanation from another."""
    size = np.abs(np.nan_to_num(response.values, posinf=0, neginf=0))
    unit = np.minimum(response.unit, response.typed_unit) + 2 * response.leeway
    return np.asarray(np.maximum(unit, _NOISE * np.maximum(size, 1e-14)))


def tells_apart(response: Response, simulated: Array, other: Array) -> Array:
    """For each row, whether the two differ by enough to show in these figures."""
    is_same = (np.abs(simulated - other) <= last_digit(response) / 2) | (simulated == other)
    return np.asarray(~is_same.all(axis=-1))


def likelihood(response: Response, simulated: Array) -> Array:
    """For each row, that a person who worked much like it got the figures typed."""
    misses = response.distance(simulated) / last_digit(response)
    return _together(np.select([misses <= reach for reach, _ in _NEAR], [p for _, p in _NEAR]), 2)


def of_a_slip(response: Response, right: Array, free: int) -> float:
    """The likelihood of the figures with no known mistake, where `free` of them are evidence."""
    unit, size = last_digit(response), np.maximum(np.abs(response.values), 1)
    # However far off the truth is, a slip lands on a figure of about the size typed.
    misses = np.fmin(np.minimum(response.distance(right), 10 * size) / unit, 1e9)
    each = np.where(misses > 0.5, 1 / (_SLIP_SIZES * (misses + 1)), 1)
    likeliest = (_together(each, free) * (misses > 0.5).any(axis=-1)).max()
    slip = likeliest / min(response.values.size, 10)
    return float(slip + MISTAKE * likelihood(response, right).mean())


def of_an_unknown_mistake(response: Response) -> float:
    """It may land on a lone figure anywhere."""
    return float(UNKNOWN * (last_digit(response) / np.maximum(np.abs(response.values), 1)).max())


def _together(likelihoods: Array, free: int) -> Array:
    """The entries of an answer are worked from each other, so only the least likely few count."""
    return np.asarray(np.sort(likelihoods, axis=-1)[..., :free].prod(axis=-1))


def usual_habits(submission: Submission) -> habits.Habits:
    """The habits of rounding with which each suspected mistake is worked."""
    steps = submission.key.steps_to(submission.response.stage.name)
    return habits.usual(steps, submission.response.decimals)


def single_mistakes(submission: Submission, *, with_slips: bool) -> tuple[Causes, ...]:
    """Each mistake that could reach the answer. There are none if they would take too long."""
    key, name = submission.key, submission.response.stage.name
    causes = key.of_the_graph(_known, name)
    if with_slips:
        causes = causes + _slips(submission)
    is_affordable = len(causes) * len(usual_habits(submission)) <= key.budget(name)
    return tuple((cause,) for cause in causes) if is_affordable else ()


def _known(graph: Graph, name: str) -> list[Cause]:
    return list(known_causes(graph, name))


def _slips(submission: Submission) -> list[Cause]:
    """A large layer has too many, so only those of the output that stands out are tried."""
    key, response = submission.key, submission.response
    rows, columns = key.graph.result.axes
    inputs = [stage for stage in key.graph.leading_to(response.stage.name) if stage.is_given]
    weights = rows.size * sum(stage.size for stage in inputs if rows not in stage.axes)
    if weights <= _MOST_SLIPS:
        return key.of_the_graph(_slips_in, response.stage.name, None)
    if response.values.size == columns.size and weights <= _MOST_SLIPS * columns.size:
        return key.of_the_graph(_slips_in, response.stage.name, _output_that_stands_out(submission))
    return []


def _slips_in(graph: Graph, name: str, output: int | None) -> list[Cause]:
    return list(slips(graph, name, output))


def _output_that_stands_out(submission: Submission) -> int:
    given, truth = submission.response.values, submission.truth()
    errors = np.log(given / truth) if (truth > 0).all() and (given >= 0).all() else given - truth
    errors = errors - np.median(errors[np.isfinite(errors)].tolist() or 0)
    return int(np.abs(np.nan_to_num(errors, posinf=0, neginf=0)).argmax())


def pairs_of_mistakes(
    submission: Submission, possible: list[Cause], telling: set[Cause]
) -> tuple[Causes, ...]:
    """Those that come anywhere near the answer with no rounding, which is quick to find."""
    key, response = submission.key, submission.response
    if len(possible) ** 2 > 2 * min(_MOST_PAIRS, key.budget(response.stage.name) // 20):
        return ()
    pairs = [
        (one, other)
        for one, other in combinations(possible, 2)
        if (one in telling or other in telling) and can_both_be_made(one, other)
    ]
    sets = tuple(submission.known + pair for pair in pairs)
    if not sets:
        return ()
    rows = key.rows(response, habits.EITHER_SHIFT, submission.shown_work(), sets)
    reach = REACH * last_digit(response) + bound_of(response.values)
    is_near = (response.distance(rows) <= reach).all(axis=-1).any(axis=-1)
    return tuple(pairs[n] for n in np.flatnonzero(is_near).tolist())


class Evidence(NamedTuple):
    """Sets of mistakes, all of one size, tried against an answer and the figures before it."""

    submission: Submission
    # The answer with none of these mistakes, with each habit of rounding.
    right: Array
    # Those that spoil no figure shown before, those of them that make a difference, and those
    # that give the answer with no rounding.
    possible: list[Causes]
    telling: list[Causes]
    exact: list[Causes]
    # Old weights that are handed in as new look like the new ones, rounded short.
    is_copied: bool
    # For each set that fits: its likelihood over a slip's.
    ratios: dict[Causes, float]

    def likelihood_of_no_mistake(self) -> float:
        return _likelihood_of_no_mistake(self.submission, self.right, is_one_term=False)

    @property
    def for_guessing(self) -> float:
        """What all odds are divided by: whatever a guess explains, it takes from every mistake."""
        guessed = sum(ratio for each, ratio in self.ratios.items() if is_guess(each))
        return 1 + GUESS * guessed

    def odds_given_the_answer(self, ratios: Mapping[Causes, float]) -> dict[Causes, float]:
        """How well each fits, times how common it is. The forms of one mistake share that."""
        all_forms: dict[str, float] = defaultdict(float)
        for (form,) in self.telling:
            all_forms[form.id] += form.first.commonness

        def prior(form: Cause) -> float:
            commonness = form.first.commonness
            return MISTAKE * commonness / max(all_forms[form.id], commonness)

        for_guessing = self.for_guessing
        return {
            causes: ratio * prod(map(prior, causes)) / for_guessing
            for causes, ratio in ratios.items()
            if not is_guess(causes)
        }


def evidence_for(
    submission: Submission, shown: Sequence[Response], suspects: tuple[Causes, ...]
) -> Evidence:
    key, response = submission.key, submission.response
    sets, own, lesser = key.of_the_graph(_with_the_lesser, suspects, submission.known)
    shown_work = submission.shown_work(submission.passing)
    # Each has an axis for the set of mistakes, the habit of rounding, and the entry.
    *before, rows = key.all_rows([*shown, response], usual_habits(submission), shown_work, sets)
    changes = tells_apart(response, rows[own], rows[lesser]).all(axis=0)
    spoils = np.zeros_like(changes)
    for earlier, values in zip(shown, before, strict=True):
        spoils |= _spoils(earlier, values[own], values[0])
    likelihoods = likelihood(response, rows[own]) * (changes & ~spoils)

    def under_some_habit(holds: Array) -> list[Causes]:
        return [suspects[n] for n in np.flatnonzero(holds.any(axis=-1)).tolist()]

    def ratio(n: int) -> float:
        is_one_term = len(suspects[n]) == 1 and suspects[n][0].first.at is not None
        with_none = _likelihood_of_no_mistake(submission, rows[0], is_one_term=is_one_term)
        return float(likelihoods[n].mean()) / with_none

    return Evidence(
        submission,
        right=rows[0],
        possible=under_some_habit(~spoils),
        telling=under_some_habit(changes & ~spoils),
        exact=under_some_habit(likelihoods[:, habits.UNROUNDED] == 1),
        is_copied=(changes & (rows[own] == response.values).all(axis=-1)).any(),
        ratios={suspects[n]: ratio(n) for n in np.flatnonzero(likelihoods.any(axis=-1)).tolist()},
    )


def _spoils(earlier: Response, mistaken: Array, right: Array) -> Array:
    """Whether a mistake would have changed figures that were shown, to others than those."""
    is_theirs = (earlier.distance(mistaken) <= last_digit(earlier)).all(axis=-1)
    return np.asarray(tells_apart(earlier, mistaken, right) & ~is_theirs)


def _likelihood_of_no_mistake(submission: Submission, right: Array, *, is_one_term: bool) -> float:
    """A slip in one term moves the figures together."""
    response, graph = submission.response, submission.key.graph
    # After the softmax, one sample with two classes has only one figure of its own.
    is_late = graph.result in graph.leading_to(response.stage.name)
    is_lone = response.values.size == 1 or (is_late and graph.result.size == 2)
    slip = of_a_slip(response, right, 1 if is_one_term or is_lone else 2)
    return slip + (of_an_unknown_mistake(response) if is_lone and not is_one_term else 0)


def likelihood_ratios(
    submission: Submission, shown: Sequence[Response], suspects: tuple[Causes, ...]
) -> dict[Causes, float]:
    return evidence_for(submission, shown, suspects).ratios if suspects else {}


def is_guess(causes: Causes) -> bool:
    return causes[0].first.is_a_guess


def agrees(submission: Submission, cause: Causes) -> bool:
    """Whether a cause either leaves this answer alone, or gives it."""
    others = tuple(mistake for mistake in submission.known if mistake not in cause)
    sets = (others, others + cause)
    tried, shown_work = usual_habits(submission), submission.shown_work(submission.passing)
    without, rows = submission.key.rows(submission.response, tried, shown_work, sets)
    is_reached = tells_apart(submission.response, rows, without).any()
    return bool(not is_reached or likelihood(submission.response, rows).any())


def _with_the_lesser(
    _: Graph, suspects: tuple[Causes, ...], known: Causes
) -> tuple[tuple[Causes, ...], Array, Array]:
    """The sets to try, with the rows of each suspect, and of it less each of its mistakes."""
    lesser = [list(combinations(each, len(each) - 1)) for each in suspects]
    sets = list(dict.fromkeys([(), *(less for each in lesser for less in each), *suspects]))
    row = {each: n for n, each in enumerate(sets)}
    own = np.array([row[each] for each in suspects])
    less = np.array([[row[less] for less in each] for each in lesser]).T
    return tuple(known + each for each in sets), own, less
