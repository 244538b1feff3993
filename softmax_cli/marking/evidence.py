"""How strongly an answer speaks for each hypothesis, against a slip of no known kind."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from math import prod

import numpy as np

from softmax_cli.marking import habits as ways
from softmax_cli.marking import odds
from softmax_cli.marking.causes import (
    Cause,
    Causes,
)
from softmax_cli.marking.key import AnswerKey
from softmax_cli.marking.response import Claim
from softmax_cli.marking.submission import Case
from softmax_cli.marking.suspects import usual_ways
from softmax_cli.maths.arithmetic import Array


class HypothesisTest:
    """Sets of mistakes, all of one size, tried against an answer and the figures before it."""

    def __init__(self, case: Case, shown: Sequence[Claim], hypotheses: tuple[Causes, ...]) -> None:
        self._case, claim = case, case.claim
        sets, own, lesser = case.key.once(_with_the_lesser, hypotheses, case.known)
        page = case.page(case.passing)
        # Each has an axis for the set of mistakes, the way of rounding, and the entry.
        *before, rows = case.key.all_rows([*shown, claim], usual_ways(case), page, sets)
        # The answer with none of these mistakes, in each way of rounding.
        self.right = rows[0]

        # Each mistake must make a difference, and must spoil no figure that was shown before.
        changes = odds.tells_apart(claim, rows[own], rows[lesser]).all(axis=0)
        spoils = np.zeros_like(changes)
        for earlier, worked in zip(shown, before, strict=True):
            is_theirs = (earlier.distance(worked[own]) <= odds.last_digit(earlier)).all(axis=-1)
            spoils |= odds.tells_apart(earlier, worked[own], worked[0]) & ~is_theirs
        likelihoods = odds.likelihood(claim, rows[own]) * (changes & ~spoils)

        def in_some_way(holds: Array) -> list[Causes]:
            return [hypotheses[n] for n in np.flatnonzero(holds.any(axis=-1)).tolist()]

        self.possible = in_some_way(~spoils)
        self.telling = in_some_way(changes & ~spoils)
        self.exact = in_some_way(likelihoods[:, ways.UNROUNDED] == 1)
        # Old weights that are handed in as new look like the new ones, rounded short.
        self.is_copied = (changes & (rows[own] == claim.values).all(axis=-1)).any()
        # For each set that fits: its likelihood over a slip's.
        self.ratios: dict[Causes, float] = {}
        for n in np.flatnonzero(likelihoods.any(axis=-1)).tolist():
            is_one_term = len(hypotheses[n]) == 1 and hypotheses[n][0].first.at is not None
            null = self.null_likelihood(is_one_term=is_one_term)
            self.ratios[hypotheses[n]] = float(likelihoods[n].mean()) / null

    def null_likelihood(self, *, is_one_term: bool = False) -> float:
        """The likelihood with no known mistake. A slip in one term moves the figures together."""
        claim, graph = self._case.claim, self._case.key.graph
        # After the softmax, one sample with two classes has only one figure of its own.
        is_late = graph.result in graph.leading_to(claim.stage.name)
        is_lone = claim.values.size == 1 or (is_late and graph.result.size == 2)
        slip = odds.of_a_slip(claim, self.right, 1 if is_one_term or is_lone else 2)
        return slip + (odds.of_an_unknown_mistake(claim) if is_lone and not is_one_term else 0)

    @property
    def for_guessing(self) -> float:
        """What all odds are divided by: whatever a guess explains, it takes from every mistake."""
        guessed = sum(ratio for each, ratio in self.ratios.items() if is_guess(each))
        return 1 + odds.GUESS * guessed

    def posterior_odds(self, ratios: Mapping[Causes, float]) -> dict[Causes, float]:
        """Each likelihood ratio times its prior. The forms of one mistake share its prior."""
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
    case: Case, shown: Sequence[Claim], hypotheses: tuple[Causes, ...]
) -> dict[Causes, float]:
    return HypothesisTest(case, shown, hypotheses).ratios if hypotheses else {}


def is_guess(causes: Causes) -> bool:
    return causes[0].first.is_a_guess


def agrees(case: Case, cause: Causes) -> bool:
    """Whether a cause either leaves this answer alone, or gives it."""
    others = tuple(mistake for mistake in case.known if mistake not in cause)
    sets = (others, others + cause)
    without, rows = case.key.rows(case.claim, usual_ways(case), case.page(case.passing), sets)
    is_reached = odds.tells_apart(case.claim, rows, without).any()
    return bool(not is_reached or odds.likelihood(case.claim, rows).any())


def _with_the_lesser(
    key: AnswerKey, hypotheses: tuple[Causes, ...], known: Causes
) -> tuple[tuple[Causes, ...], Array, Array]:
    """The sets to try, with the rows of each hypothesis, and of it less each of its mistakes."""
    lesser = [list(combinations(each, len(each) - 1)) for each in hypotheses]
    sets = list(dict.fromkeys([(), *(less for each in lesser for less in each), *hypotheses]))
    row = {each: n for n, each in enumerate(sets)}
    own = np.array([row[each] for each in hypotheses])
    less = np.array([[row[less] for less in each] for each in lesser]).T
    return tuple(known + each for each in sets), own, less
