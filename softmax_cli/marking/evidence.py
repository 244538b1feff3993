"""How strongly an answer speaks for each suspected mistake, against a slip of no known kind."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from math import prod
from typing import NamedTuple

import numpy as np

from softmax_cli.marking import habits, odds
from softmax_cli.marking.causes import (
    Cause,
    Causes,
)
from softmax_cli.marking.key import AnswerKey
from softmax_cli.marking.response import Response
from softmax_cli.marking.submission import Submission
from softmax_cli.marking.suspects import usual_habits
from softmax_cli.maths.arithmetic import Array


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
        return 1 + odds.GUESS * guessed

    def odds_given_the_answer(self, ratios: Mapping[Causes, float]) -> dict[Causes, float]:
        """How well each fits, times how common it is. The forms of one mistake share that."""
        all_forms: dict[str, float] = defaultdict(float)
        for (form,) in self.telling:
            all_forms[form.id] += form.first.commonness

        def prior(form: Cause) -> float:
            commonness = form.first.commonness
            return odds.MISTAKE * commonness / max(all_forms[form.id], commonness)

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
    sets, own, lesser = key.once(_with_the_lesser, suspects, submission.known)
    shown_work = submission.shown_work(submission.passing)
    # Each has an axis for the set of mistakes, the habit of rounding, and the entry.
    *before, rows = key.all_rows([*shown, response], usual_habits(submission), shown_work, sets)
    changes = odds.tells_apart(response, rows[own], rows[lesser]).all(axis=0)
    spoils = np.zeros_like(changes)
    for earlier, values in zip(shown, before, strict=True):
        spoils |= _spoils(earlier, values[own], values[0])
    likelihoods = odds.likelihood(response, rows[own]) * (changes & ~spoils)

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
    is_theirs = (earlier.distance(mistaken) <= odds.last_digit(earlier)).all(axis=-1)
    return np.asarray(odds.tells_apart(earlier, mistaken, right) & ~is_theirs)


def _likelihood_of_no_mistake(submission: Submission, right: Array, *, is_one_term: bool) -> float:
    """A slip in one term moves the figures together."""
    response, graph = submission.response, submission.key.graph
    # After the softmax, one sample with two classes has only one figure of its own.
    is_late = graph.result in graph.leading_to(response.stage.name)
    is_lone = response.values.size == 1 or (is_late and graph.result.size == 2)
    slip = odds.of_a_slip(response, right, 1 if is_one_term or is_lone else 2)
    return slip + (odds.of_an_unknown_mistake(response) if is_lone and not is_one_term else 0)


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
    without, rows = submission.key.rows(
        submission.response,
        usual_habits(submission),
        submission.shown_work(submission.passing),
        sets,
    )
    is_reached = odds.tells_apart(submission.response, rows, without).any()
    return bool(not is_reached or odds.likelihood(submission.response, rows).any())


def _with_the_lesser(
    key: AnswerKey, suspects: tuple[Causes, ...], known: Causes
) -> tuple[tuple[Causes, ...], Array, Array]:
    """The sets to try, with the rows of each suspect, and of it less each of its mistakes."""
    lesser = [list(combinations(each, len(each) - 1)) for each in suspects]
    sets = list(dict.fromkeys([(), *(less for each in lesser for less in each), *suspects]))
    row = {each: n for n, each in enumerate(sets)}
    own = np.array([row[each] for each in suspects])
    less = np.array([[row[less] for less in each] for each in lesser]).T
    return tuple(known + each for each in sets), own, less
