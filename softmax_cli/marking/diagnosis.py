"""Which known mistakes clearly beat an unexplained slip as the cause of a wrong answer."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import combinations
from math import prod
from typing import Any, NamedTuple

import numpy as np

from softmax_cli.core.arithmetic import Array
from softmax_cli.marking import chances, ways, write_up
from softmax_cli.marking.catalogue import Mistake, Term, in_writing
from softmax_cli.marking.claim import BOUND, Claim
from softmax_cli.marking.key import Key
from softmax_cli.marking.trial import Mistakes, Page
from softmax_cli.marking.verdict import weigh_in

# How common each known mistake is, as chances.py counts an unexplained slip.
_MISTAKE = 0.07
# The same for each guess, and for all the mistakes that the catalogue lacks.
_GUESS, _UNKNOWN = 0.01, 0.15
# There are so many pairs of mistakes that each must count for less than its two shares.
_BOTH = 0.15
# The odds against such a slip at which a mistake is named, and at which it is stated as fact.
_MAY_BE, _SURE = 4, 25
# A rival that is this much less likely than the best is not worth a student's time.
_ALSO_RAN = 0.05
_MOST_LISTED = 4
# Past this many pairs, some would fit by chance, and trying them would be slow.
_MOST_PAIRS = 20_000


class Finding(NamedTuple):
    """A mistake, or two that fit only together."""

    mistakes: Mistakes
    is_sure: bool


class Case(NamedTuple):
    key: Key
    claim: Claim
    # Their figures before it, with the mistakes found in those, and their wrong figures after it.
    page: Page
    known: Mistakes
    later: Sequence[Claim]


class _Tried(NamedTuple):
    # For each set of mistakes: the chance that it gives these figures,
    fits: dict[Mistakes, float]
    # its odds against a slip if it were as common as honest work,
    odds: dict[Mistakes, float]
    # and whether it changes this answer at all, or spoils an earlier one.
    changes: set[Mistakes]
    ruled_out: set[Mistakes]
    # The stage with no new mistake, in each way.
    right: Array


def diagnose(case: Case) -> list[Finding]:
    """Likeliest first. The slower searches are made only while no cause is sure."""
    key, claim = case.key, case.claim
    if key.room(claim.stage.name) < ways.PLAIN:
        return []
    singles: list[Mistakes] = [(mistake,) for mistake in _suspects(case)]
    tried = _try(case, singles)
    if (is_padded := write_up.too_short(claim, tried.right[: ways.PLAIN])) is not None:
        return [Finding((in_writing("over_rounded", claim.stage, is_padded),), True)]

    prior = _priors(tried)
    # Whatever a guess explains, it takes from every mistake alike.
    guessed = 1 + _GUESS * sum(tried.odds.pop(each, 0) for each in singles if each[0].id == "guess")
    odds = {single: each * prior(single[0]) / guessed for single, each in tried.odds.items()}
    reordered = write_up.reordered(claim, tried.right) / _rival(case, claim, tried.right)
    odds[(in_writing("classes_reordered", claim.stage),)] = _MISTAKE * reordered
    if (findings := _ranked(odds)) and findings[0].is_sure:
        return findings

    # Rounding that is not shown owes nothing to the page, so one trial serves a whole class.
    weighing = weigh_in(ways.ALL, key, claim, Page(shift=case.page.shift), case.known)
    if weighing.honest and not weighing.is_within_bound:
        # But for the bound it would pass, wherever honest work beats a slip at all.
        too_early = _MAY_BE * weighing.honest / max(weighing.slip, weighing.honest / _SURE)
        odds[(in_writing("rounded_too_early", claim.stage),)] = too_early
    possible = [one for (one,) in singles if (one,) not in tried.ruled_out and one.id != "guess"]
    pairs = _pairs(case, possible, tried)
    for pair, each in _try(case, pairs).odds.items():
        odds[pair] = each * _BOTH * prod(map(prior, pair)) / guessed
    return _ranked(odds)


def chance_of_a_mistake(case: Case) -> float:
    """That any one known mistake gave these figures, as a rival to honest rounding."""
    tried = _try(case, [(mistake,) for mistake in _suspects(case) if mistake.id != "guess"])
    prior = _priors(tried)
    return sum(fit * prior(mistake) for (mistake,), fit in tried.fits.items())


def _priors(tried: _Tried) -> Callable[[Mistake], float]:
    """The ways of making a mistake share its chance."""
    variants: dict[str, float] = defaultdict(float)
    for (mistake,) in tried.changes - tried.ruled_out:
        variants[mistake.id] += mistake.commonness
    return lambda one: _MISTAKE * one.commonness / max(variants[one.id], one.commonness)


def _pairs(case: Case, possible: list[Mistake], tried: _Tried) -> list[Mistakes]:
    """Those that come anywhere near the answer with no rounding, which is quick to find."""
    key, claim, count = case.key, case.claim, len(ways.SHIFTS)
    if len(possible) ** 2 > 2 * min(_MOST_PAIRS, key.room(claim.stage.name) // count):
        return []
    telling = {mistake for (mistake,) in tried.changes}
    pairs = [
        (one, other)
        for one, other in combinations(possible, 2)
        if (one in telling or other in telling) and (one.id != other.id or one.sites != other.sites)
    ]
    trial = key.trial(claim, count, [case.known + pair for pair in [(), *pairs]]).on(case.page)
    reach = 4 * claim.grain + BOUND * np.maximum(np.abs(claim.values), 1)
    is_near = (claim.distance(trial.rows(claim)[1:]) <= reach).all(axis=-1).any(axis=-1)
    return [pairs[n] for n in np.flatnonzero(is_near).tolist()]


def _suspects(case: Case) -> list[Mistake]:
    """In a large layer, slips are looked for only in the class whose entry stands out most."""
    key, claim, name = case.key, case.claim, case.claim.stage.name
    room = key.room(name)
    weights = sum(layer.weights.size for layer in key.problem.layers) * key.problem.samples.size
    if 2 * weights * ways.COMMON <= room:
        return key.suspects(name, None)
    given, truth = claim.values, claim.among(key.truth(name))
    errors = np.log(given / truth) if claim.stage.kind in ("exp", "normalize") else given - truth
    errors = np.where(
        np.isfinite(errors), errors, np.median(errors[np.isfinite(errors)].tolist() or 0)
    )
    inputs = weights // key.problem.classes.size
    is_feasible = claim.stage.axes[-1].noun == "class" and inputs * ways.COMMON <= 4 * room
    return key.suspects(
        name, int(np.abs(errors - np.median(errors)).argmax()) if is_feasible else -1
    )


def _try(case: Case, suspects: list[Mistakes]) -> _Tried:
    """Their later wrong figures are evidence too, so that sending more never loses a diagnosis."""
    tried = _try_on(case, case.claim, suspects)
    for later in case.later if tried.odds else ():
        for mistakes, odds in _try_on(case, later, list(tried.odds)).odds.items():
            tried.odds[mistakes] = max(tried.odds[mistakes], odds)
    return tried


def _try_on(case: Case, claim: Claim, suspects: list[Mistakes]) -> _Tried:
    key, name = case.key, claim.stage.name
    count = max(min(ways.COMMON, key.room(name) // 4), 2)
    at_once = max(key.room(name) // count - 1, 1)
    tried = _Tried({}, {}, set(), set(), np.zeros(0))
    for start in range(0, len(suspects), at_once):
        some = suspects[start : start + at_once]
        # Each mistake must make a difference, so each set is compared with itself less one.
        lesser = [
            [tuple(m for m in mistakes if m is not one) for one in mistakes] for mistakes in some
        ]
        sets = list(dict.fromkeys([(), *(less for each in lesser for less in each), *some]))
        place = {mistakes: n for n, mistakes in enumerate(sets)}
        own = [place[mistakes] for mistakes in some]
        trial = key.trial(claim, count, [case.known + each for each in sets]).on(case.page)

        rows = trial.rows(claim)
        without = rows[np.array([[place[less] for less in each] for each in lesser]).T]
        changes = claim.tells_apart(rows[own], without).all(axis=0)
        spoils = np.zeros_like(changes)
        for earlier in case.page.claims:
            if earlier.stage.name in key.plan.sources(name):
                before = trial.rows(earlier)
                is_theirs = (earlier.distance(before[own]) <= earlier.grain).all(axis=-1)
                spoils |= earlier.tells_apart(before[own], before[0]) & ~is_theirs
        fits = (chances.nearly(claim, rows[own]) * (changes & ~spoils)).mean(axis=-1)
        rival = cache(partial(_rival, case, claim, rows[0]))
        for n in np.flatnonzero(fits).tolist():
            is_one_term = len(some[n]) == 1 and isinstance(some[n][0].detail, Term)
            tried.fits[some[n]] = float(fits[n])
            tried.odds[some[n]] = float(fits[n]) / rival(is_one_term)
        tried.changes.update(some[n] for n in np.flatnonzero(changes.any(axis=-1)).tolist())
        tried.ruled_out.update(some[n] for n in np.flatnonzero(spoils.all(axis=-1)).tolist())
        tried = tried._replace(right=rows[0])
    return tried


def _rival(case: Case, claim: Claim, right: Array, is_one_term: bool = False) -> float:
    """The chance of these figures with no known mistake. A slip in one term moves them together."""
    # After the softmax, one sample with two classes has only one figure of its own.
    is_late = claim.stage.is_a("probabilities") or claim.stage.phase != "forward"
    is_lone = claim.values.size == 1 or (is_late and case.key.plan["probabilities"].size == 2)
    free = 1 if is_one_term or is_lone else 2
    slip = chances.as_a_slip(claim, right, free).max()
    if is_lone and not is_one_term:
        # A mistake that is not in the catalogue may land on a lone figure anywhere.
        slip += _UNKNOWN * (claim.grain / np.maximum(np.abs(claim.values), 1)).max()
    return float(slip + _MISTAKE * chances.nearly(claim, right).mean())


def _ranked(odds: dict[Mistakes, float]) -> list[Finding]:
    """Ways of making the same mistakes add up, and the likeliest of them speaks for all."""
    groups: dict[frozenset[tuple[str, Any]], list[Mistakes]] = defaultdict(list)
    for mistakes in sorted(odds, key=odds.__getitem__, reverse=True):
        groups[frozenset((m.id, m.detail) for m in mistakes)].append(mistakes)
    totals = {group[0]: sum(map(odds.__getitem__, group)) for group in groups.values()}
    order = sorted(totals, key=lambda mistakes: -float(f"{totals[mistakes]:.2g}"))
    if not order or totals[order[0]] < _MAY_BE:
        return []
    listed = [each for each in order if totals[each] >= _ALSO_RAN * totals[order[0]]]
    is_sure = (
        len({frozenset(m.id for m in each) for each in listed}) == 1 and totals[order[0]] >= _SURE
    )
    return [Finding(each, is_sure) for each in listed[:_MOST_LISTED]]
