"""How strongly an answer speaks for each suspected mistake, against a slip of no known kind."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from math import prod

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


class Evidence:
    """Sets of mistakes, all of one size, tried against an answer and the figures before it."""

    def __init__(
        self, submission: Submission, shown: Sequence[Response], suspects: tuple[Causes, ...]
    ) -> None:
        self._submission, response = submission, submission.response
        sets, own, lesser = submission.key.once(_with_the_lesser, suspects, submission.known)
        shown_work = submission.shown_work(submission.passing)
        # Each has an axis for the set of mistakes, the habit of rounding, and the entry.
        *before, rows = submission.key.all_rows(
            [*shown, response], usual_habits(submission), shown_work, sets
        )
        # The answer with none of these mistakes, with each habit of rounding.
        self.right = rows[0]

        # Each mistake must make a difference, and must spoil no figure that was shown before.
        changes = odds.tells_apart(response, rows[own], rows[lesser]).all(axis=0)
        spoils = np.zeros_like(changes)
        for earlier, worked in zip(shown, before, strict=True):
            is_theirs = (earlier.distance(worked[own]) <= odds.last_digit(earlier)).all(axis=-1)
            spoils |= odds.tells_apart(earlier, worked[own], worked[0]) & ~is_theirs
        likelihoods = odds.likelihood(response, rows[own]) * (changes & ~spoils)

        def under_some_habit(holds: Array) -> list[Causes]:
            return [suspects[n] for n in np.flatnonzero(holds.any(axis=-1)).tolist()]

        self.possible = under_some_habit(~spoils)
        self.telling = under_some_habit(changes & ~spoils)
        self.exact = under_some_habit(likelihoods[:, habits.UNROUNDED] == 1)
        # Old weights that are handed in as new look like the new ones, rounded short.
        self.is_copied = (changes & (rows[own] == response.values).all(axis=-1)).any()
        # For each set that fits: its likelihood over a slip's.
        self.ratios: dict[Causes, float] = {}
        for n in np.flatnonzero(likelihoods.any(axis=-1)).tolist():
            is_one_term = len(suspects[n]) == 1 and suspects[n][0].first.at is not None
            with_no_mistake = self.likelihood_of_no_mistake(is_one_term=is_one_term)
            self.ratios[suspects[n]] = float(likelihoods[n].mean()) / with_no_mistake

    def likelihood_of_no_mistake(self, *, is_one_term: bool = False) -> float:
        """The likelihood with no known mistake. A slip in one term moves the figures together."""
        response, graph = self._submission.response, self._submission.key.graph
        # After the softmax, one sample with two classes has only one figure of its own.
        is_late = graph.result in graph.leading_to(response.stage.name)
        is_lone = response.values.size == 1 or (is_late and graph.result.size == 2)
        slip = odds.of_a_slip(response, self.right, 1 if is_one_term or is_lone else 2)
        return slip + (odds.of_an_unknown_mistake(response) if is_lone and not is_one_term else 0)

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


def likelihood_ratios(
    submission: Submission, shown: Sequence[Response], suspects: tuple[Causes, ...]
) -> dict[Causes, float]:
    return Evidence(submission, shown, suspects).ratios if suspects else {}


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
