"""Which known mistakes clearly beat an unexplained slip as the cause of a wrong answer."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from math import factorial, prod
from typing import Any, NamedTuple

import numpy as np

from softmax_cli.marking import odds, ways
from softmax_cli.marking.allowances import COARSE_DIGITS, coarse_way
from softmax_cli.marking.case import Case
from softmax_cli.marking.causes import (
    Cause,
    Causes,
    can_both_be_made,
    in_writing,
    known_causes,
    slips,
)
from softmax_cli.marking.claim import Claim, bound_of
from softmax_cli.marking.key import AnswerKey
from softmax_cli.marking.wrong_stage import other_stage
from softmax_cli.maths.arithmetic import Array
from softmax_cli.maths.variable import Axis
from softmax_cli.text import counted, plural

_MOST_LISTED = 4
# Past this many pairs, some would fit by chance, and trying them would be slow.
_MOST_PAIRS = 20_000
# Past this many weights, slips are looked for in one output only.
_MOST_SLIPS = 1000
# A short answer that is further than this from the truth is wrong, and not merely short.
_SHORT_BY = 0.05
# A step this small does not show at 2 decimals.
_ROUNDED_AWAY = 0.01
# Whoever loses the order of many classes muddles about this many of them.
_MUDDLED = 4


class Finding(NamedTuple):
    """A mistake, or two that fit only together."""

    causes: Causes
    is_sure: bool


def diagnose(case: Case, shown: Sequence[Claim], later: Sequence[Claim]) -> list[Finding]:
    """Likeliest first. `shown` are the answers that it is worked from, and `later` from it."""
    key, claim = case.key, case.claim
    hypotheses = key.once(_hypotheses, claim.stage.name, _output_that_stands_out(case))
    if not 0 < len(hypotheses) * len(_ways(case)) <= key.budget(claim.stage.name):
        return []
    singles = _Test(case, shown, tuple((mistake,) for mistake in hypotheses))
    if not singles.is_copied and (is_padded := _too_short(claim, singles.right)) is not None:
        return [Finding((_over_rounded(case, is_padded),), not is_padded)]
    possible = [one for (one,) in singles.possible if one.id != "guess"]
    forms: dict[str, float] = defaultdict(float)
    for (mistake,) in singles.telling:
        forms[mistake.id] += mistake.first.commonness

    guessed = sum(ratio for each, ratio in singles.ratios.items() if each[0].id == "guess")

    def weighed(ratios: dict[Causes, float]) -> dict[Causes, float]:
        """The forms of a mistake share its prior. Whatever a guess explains, it takes from all."""
        return {
            each: ratio * prod(map(prior, each)) / (1 + odds.GUESS * guessed)
            for each, ratio in ratios.items()
            if each[0].id != "guess"
        }

    def prior(mistake: Cause) -> float:
        return (
            odds.MISTAKE
            * mistake.first.commonness
            / max(forms[mistake.id], mistake.first.commonness)
        )

    found = weighed(singles.ratios)
    reordered = (
        _reordered(claim, key.graph.result.axes[1], singles.right) / singles.null_likelihood()
    )
    done = f"the {plural(key.graph.result.axes[1].noun)} are in another order"
    muddle = in_writing(claim.stage, "classes_reordered", done, "Keep the order of the problem.")
    found[(muddle,)] = odds.MISTAKE * reordered
    if claim.is_held_to_more and (claim.distance(singles.right) <= _ROUNDED_AWAY).all():
        # Rounding alone may have taken the step away.
        return [each._replace(is_sure=False) for each in _ranked(found)]
    if (findings := _ranked(found)) and findings[0].is_sure:
        return findings
    is_explained = any(one.id != "guess" for (one,) in singles.exact)
    if not (findings and is_explained) and (mix_up := other_stage(case, singles.right)):
        cause, likelihood = mix_up
        found[(cause,)] = (
            odds.WRONG_STAGE * likelihood / singles.null_likelihood() / (1 + odds.GUESS * guessed)
        )
        if (findings := _ranked(found)) and findings[0].causes == (cause,):
            return findings
    # The slower searches are made only while no cause is sure.
    if coarse_way(case, (*COARSE_DIGITS, 1)):
        done, instead = (
            "an earlier figure is rounded too far",
            "Keep more digits until the last step.",
        )
        found[(in_writing(claim.stage, "rounded_too_early", done, instead),)] = odds.MAY_BE
    pairs = _Test(case, shown, _pairs(case, possible, {one for (one,) in singles.telling}))
    ratios = singles.ratios | {pair: odds.BOTH * ratio for pair, ratio in pairs.ratios.items()}
    # Their later figures are evidence too, so that sending more never loses a diagnosis.
    for other, count in ((other, count) for other in later for count in (1, 2)):
        fitting = tuple(each for each in ratios if len(each) == count)
        for each, ratio in _Test(case._replace(claim=other), (), fitting).ratios.items():
            ratios[each] = max(ratios[each], ratio * odds.BOTH ** (count - 1))
    return _ranked(found | weighed(ratios))


def look_alike(case: Case, shown: Sequence[Claim]) -> Cause | None:
    """A mistake that gives exactly these figures, though rounding may have given them too."""
    claim = case.claim
    hypotheses = case.key.once(_hypotheses, claim.stage.name, -1)
    if not 0 < len(hypotheses) * len(_ways(case)) <= case.key.budget(claim.stage.name):
        return None
    test = _Test(case._replace(passing=()), shown, tuple((each,) for each in hypotheses))
    exact = (one for (one,) in test.exact if one.id != "guess")
    return next(exact, None)


def agrees(case: Case, cause: Causes) -> bool:
    """Whether a cause either leaves this answer alone, or gives it."""
    others = tuple(mistake for mistake in case.known if mistake not in cause)
    sets = (others, others + cause)
    without, rows = case.key.rows(case.claim, _ways(case), case.page(case.passing), sets)
    is_reached = odds.tells_apart(case.claim, rows, without).any()
    return bool(not is_reached or odds.likelihood(case.claim, rows).any())


class _Test:
    """Sets of mistakes, all of one size, tried against an answer and the figures before it."""

    def __init__(self, case: Case, shown: Sequence[Claim], hypotheses: tuple[Causes, ...]) -> None:
        self._case, claim = case, case.claim
        # For each set that fits: its likelihood over a slip's.
        self.ratios: dict[Causes, float] = {}
        if not hypotheses:
            return
        sets, own, lesser = case.key.once(_with_the_lesser, hypotheses, case.known)
        page = case.page(case.passing)
        *before, rows = case.key.all_rows([*shown, claim], _ways(case), page, sets)
        self.right = rows[0]
        # Each mistake must make a difference, and must spoil no figure that was shown before.
        changes = odds.tells_apart(claim, rows[own], rows[lesser]).all(axis=0)
        spoils = np.zeros_like(changes)
        for earlier, worked in zip(shown, before, strict=True):
            is_theirs = (earlier.distance(worked[own]) <= odds.last_digit(earlier)).all(axis=-1)
            spoils |= odds.tells_apart(earlier, worked[own], worked[0]) & ~is_theirs
        fits = odds.likelihood(claim, rows[own]) * (changes & ~spoils)
        self.possible = [hypotheses[n] for n in np.flatnonzero(~spoils.all(axis=-1)).tolist()]
        self.telling = [hypotheses[n] for n in np.flatnonzero((changes & ~spoils).any(-1)).tolist()]
        self.exact = [hypotheses[n] for n in np.flatnonzero((fits[:, :2] == 1).any(-1)).tolist()]
        # Old weights that are handed in as new look like the new ones, rounded short.
        self.is_copied = (changes & (rows[own] == claim.values).all(axis=-1)).any()
        for n in np.flatnonzero(fits.any(axis=-1)).tolist():
            is_one_term = len(hypotheses[n]) == 1 and hypotheses[n][0].first.at is not None
            self.ratios[hypotheses[n]] = float(fits[n].mean()) / self.null_likelihood(
                is_one_term=is_one_term
            )

    def null_likelihood(self, *, is_one_term: bool = False) -> float:
        """The likelihood with no known mistake. A slip in one term moves the figures together."""
        claim, graph = self._case.claim, self._case.key.graph
        # After the softmax, one sample with two classes has only one figure of its own.
        is_late = graph.result in graph.leading_to(claim.stage.name)
        is_lone = claim.values.size == 1 or (is_late and graph.result.size == 2)
        slip = odds.of_a_slip(claim, self.right, 1 if is_one_term or is_lone else 2)
        return slip + (odds.of_an_unknown_mistake(claim) if is_lone and not is_one_term else 0)


def _ways(case: Case) -> ways.Ways:
    return ways.usual(case.key.steps_to(case.claim.stage.name), case.claim.decimals)


def _with_the_lesser(
    key: AnswerKey, hypotheses: tuple[Causes, ...], known: Causes
) -> tuple[tuple[Causes, ...], Array, Array]:
    """The sets to try, with the rows of each suspect, and of it less each of its mistakes."""
    lesser = [list(combinations(each, len(each) - 1)) for each in hypotheses]
    sets = list(dict.fromkeys([(), *(less for each in lesser for less in each), *hypotheses]))
    row = {each: n for n, each in enumerate(sets)}
    own = np.array([row[each] for each in hypotheses])
    less = np.array([[row[less] for less in each] for each in lesser]).T
    return tuple(known + each for each in sets), own, less


def _hypotheses(key: AnswerKey, name: str, slips_in: int | None) -> list[Cause]:
    """`slips_in` is the one output to look for slips in: None for all, and -1 for none."""
    known = list(known_causes(key.graph, name))
    return known if slips_in == -1 else [*known, *slips(key.graph, name, slips_in)]


def _output_that_stands_out(case: Case) -> int | None:
    key, claim = case.key, case.claim
    (rows, columns), stages = key.graph.result.axes, key.graph.leading_to(claim.stage.name)
    weights = rows.size * sum(
        stage.size for stage in stages if stage.is_given and rows not in stage.axes
    )
    if weights <= _MOST_SLIPS:
        return None
    if claim.values.size != columns.size or weights > _MOST_SLIPS * columns.size:
        return -1
    given, truth = claim.values, case.truth()
    errors = np.log(given / truth) if (truth > 0).all() and (given >= 0).all() else given - truth
    errors = errors - np.median(errors[np.isfinite(errors)].tolist() or 0)
    return int(np.abs(np.nan_to_num(errors, posinf=0, neginf=0)).argmax())


def _pairs(case: Case, possible: list[Cause], telling: set[Cause]) -> tuple[Causes, ...]:
    """Those that come anywhere near the answer with no rounding, which is quick to find."""
    key, claim = case.key, case.claim
    if len(possible) ** 2 > 2 * min(_MOST_PAIRS, key.budget(claim.stage.name) // 20):
        return ()
    pairs = [
        (one, other)
        for one, other in combinations(possible, 2)
        if (one in telling or other in telling) and can_both_be_made(one, other)
    ]
    sets = tuple(case.known + pair for pair in pairs)
    rows = key.rows(claim, ways.EITHER_SHIFT, case.page(), sets) if sets else np.zeros((0, 1, 1))
    reach = odds.REACH * odds.last_digit(claim) + bound_of(claim.values)
    is_near = (claim.distance(rows) <= reach).all(axis=-1).any(axis=-1)
    return tuple(pairs[n] for n in np.flatnonzero(is_near).tolist())


def _too_short(claim: Claim, right: Array) -> bool | None:
    """If the answer is right but for its length: whether it was filled out with zeros."""
    values, units = claim.values, {False: claim.typed_unit}
    # 0.560 0.320 0.120 were rounded to two decimals, whatever they show.
    places = next((n for n in range(4) if (values.round(n) == values).all()), 0)
    if places and values.size > 1:
        units[True] = np.maximum(claim.typed_unit, 10.0**-places)
    for is_padded, unit in units.items():
        reach = np.minimum(unit / 2, _SHORT_BY * np.maximum(np.abs(values), 1))
        is_near = (claim.distance(right[:2]) <= reach) | claim.is_rounding_of(right[:2])
        if (unit > claim.unit).any() and is_near.all(axis=-1).any():
            return is_padded
    return None


def _over_rounded(case: Case, is_padded: bool) -> Cause:
    enough = "Keep 2 decimals at the least; 3 are safer."
    if is_padded:
        enough = "Trailing zeros count: write only the digits that you worked out."
    if (digits := case.key.problem.digits) is not None:
        enough = f"The question asks for {counted(digits, 'decimal')}."
    return in_writing(case.claim.stage, "over_rounded", "too few digits are kept", enough)


def _reordered(claim: Claim, columns: Axis, right: Array) -> float:
    """The likelihood that someone who muddles the classes gives these figures."""
    stage = claim.stage
    if stage.axes[-1:] != (columns,) or claim.part.place or columns.size == 1:
        return 0.0
    # The first row shows the order, which the others must share.
    rows, given = right.reshape(len(right), -1, stage.shape[-1]), claim.values[: stage.shape[-1]]
    order = rows[0, 0].argsort()[given.argsort().argsort()]
    in_their_order = rows[..., order].reshape(right.shape)
    fits = odds.likelihood(claim, in_their_order) * odds.tells_apart(claim, in_their_order, right)
    return float(fits.mean()) / (factorial(min(stage.shape[-1], _MUDDLED)) - 1)


def _ranked(found: dict[Causes, float]) -> list[Finding]:
    """The forms of a mistake add up, and the likeliest of them speaks for all."""
    groups: dict[frozenset[tuple[str, Any]], list[Causes]] = defaultdict(list)
    for each in sorted(found, key=found.__getitem__, reverse=True):
        groups[frozenset((cause.id, cause.first.done) for cause in each)].append(each)
    totals = {group[0]: sum(map(found.__getitem__, group)) for group in groups.values()}
    order = sorted(totals, key=lambda each: -float(f"{totals[each]:.2g}"))
    if not order or totals[order[0]] < odds.MAY_BE:
        return []
    listed = [each for each in order if totals[each] >= odds.ALSO_RAN * totals[order[0]]]
    # Two mistakes at once are hard to take in, so only the best pair is told.
    best_pair = next((each for each in listed if len(each) > 1), None)
    listed = [each for each in listed if len(each) == 1 or each is best_pair]
    is_alone = len({mistake.id for each in listed for mistake in each}) == len(listed[0]) == 1
    return [
        Finding(each, is_alone and totals[order[0]] >= odds.SURE) for each in listed[:_MOST_LISTED]
    ]
