"""One person's answers, marked part by part."""

from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from softmax_cli.core.arithmetic import Array, calculating
from softmax_cli.core.blocks.softmax import leaders
from softmax_cli.core.problem import Answer, Part
from softmax_cli.core.solution import Solution
from softmax_cli.errors import InputError
from softmax_cli.marking import blur, shift, ways
from softmax_cli.marking.catalogue import in_writing
from softmax_cli.marking.claim import Claim
from softmax_cli.marking.diagnosis import Case, Finding, chance_of_a_mistake, diagnose
from softmax_cli.marking.key import Key
from softmax_cli.marking.trial import Mistakes, Page
from softmax_cli.marking.verdict import weigh

Verdict: TypeAlias = Literal[
    "correct", "rounding", "follow_through", "wrong", "missing", "unreadable"
]
Excuse: TypeAlias = Literal["early_rounding", "cut_off", "program", "adjusted_total"]

# More digits than this are a program's, whose floats have noise of their own.
_DIGITS_BY_HAND = 4


class Mark(NamedTuple):
    verdict: Verdict
    # With no claim, the answer is missing, or is unreadable for this reason.
    claim: Claim | None
    error: str = ""
    # For each entry claimed: the true value, with the person's own shift, and whether it is wrong.
    expected: Array = np.zeros(0)
    wrong: Array = np.zeros(0, bool)
    excuse: Excuse | None = None
    findings: tuple[Finding, ...] = ()

    @property
    def passes(self) -> bool:
        return self.verdict in ("correct", "rounding")

    @property
    def earns_points(self) -> bool:
        return self.passes or self.verdict == "follow_through"


class Marking(NamedTuple):
    key: Key
    marks: dict[Part, Mark]
    shift: ways.Shift

    @property
    def solution(self) -> Solution:
        """The right working, without the max shift if the person did without."""
        return self.key.unshifted if self.shift == "none" else self.key.solution

    @property
    def passed(self) -> bool:
        return all(mark.passes for mark in self.marks.values())

    @property
    def first_wrong(self) -> Part | None:
        """The earliest answer that fails or, failing that, the earliest that is missing."""
        failing = [part for part, mark in self.marks.items() if not mark.passes]
        return min(failing, key=lambda part: self.marks[part].claim is None, default=None)

    def points_for(self, part: Part) -> Decimal:
        ask = self.key.problem.ask
        entries = [ask[each] for each in ask if each.stage == part.stage and not part.place]
        return ask.get(part, sum(entries, Decimal(0)) if entries else Decimal(1))

    @property
    def score(self) -> Decimal:
        earned = (part for part, mark in self.marks.items() if mark.earns_points)
        return sum(map(self.points_for, earned), Decimal(0))

    @property
    def max_score(self) -> Decimal:
        return sum(map(self.points_for, self.marks), Decimal(0))


def mark(
    key: Key, answers: Mapping[Part, Answer | InputError], asked: Collection[Part] = ()
) -> Marking:
    """A part that was `asked` for and has no answer is missing."""
    with calculating():
        paper = _Paper(key, {p: a for p, a in answers.items() if isinstance(a, Answer)})
        for part in key.plan.in_order({*answers, *asked}):
            if part in paper.claims:
                paper.marks[part] = paper.mark(paper.claims[part])
            else:
                fault, truth = answers.get(part), key.truth(part.stage)
                error = fault.without_option if isinstance(fault, InputError) else ""
                entries = np.ravel(truth if part.place is None else truth[part.place])
                paper.marks[part] = Mark("unreadable" if error else "missing", None, error, entries)
    return Marking(key, paper.marks, paper.shifted.how)


class _Paper:
    """One person's paper, part of the way through being marked."""

    def __init__(self, key: Key, answers: Mapping[Part, Answer]) -> None:
        self._key = key
        self.claims = {
            part: Claim(part, key.plan[part.stage], answers[part], key.problem.digits)
            for part in key.plan.in_order(answers)
        }
        self.marks: dict[Part, Mark] = {}
        self.shifted = shift.Shifted()
        self._found: dict[str, Mistakes] = {}

    def mark(self, claim: Claim) -> Mark:
        if claim.stage.is_a("prediction"):
            return self._prediction(claim)
        if claim.stage.kind in shift.KINDS:
            self._find_the_shift(claim)
        truth = self._truth(claim)
        mark = self._numbers(claim, truth)._replace(expected=truth)
        if claim.answer.unit not in ("", claim.stage.unit):
            base = in_writing(
                "wrong_log_base", claim.stage, {"nats": "e", "bits": "2"}[claim.answer.unit]
            )
            findings = mark.findings or (Finding((base,), True),)
            return Mark("wrong", claim, "", truth, np.ones_like(mark.wrong), findings=findings)
        if not claim.answer.turned:
            return mark
        turned = in_writing("gradient_transposed", claim.stage)
        findings = mark.findings if mark.verdict == "wrong" else (Finding((turned,), True),)
        return Mark("wrong", claim, "", truth, np.ones_like(mark.wrong), findings=findings)

    def _numbers(self, claim: Claim, truth: Array) -> Mark:
        inexact = ~claim.is_rounding_of(truth)
        if not inexact.any():
            return Mark("correct", claim, wrong=inexact)
        if self._follows_through(claim):
            return Mark("follow_through", claim, wrong=inexact)
        if excuse := self._plain_excuse(claim, truth):
            return Mark("rounding", claim, wrong=np.zeros_like(inexact), excuse=excuse)
        sound = self._page(is_sound=True)
        weighing = weigh(self._key, claim, sound)
        if weighing.is_fair(lambda: chance_of_a_mistake(Case(self._key, claim, sound, (), ()))):
            excuse = (
                "adjusted_total"
                if weighing.is_one_less and claim.stage.is_a("normalize")
                else "early_rounding"
            )
            return Mark("rounding", claim, wrong=np.zeros_like(inexact), excuse=excuse)
        wrong = inexact & weighing.wrong & ~claim.is_cut_from(truth)
        findings = self._diagnose(claim)
        return Mark("wrong", claim, wrong=wrong if wrong.any() else inexact, findings=findings)

    def _known(self, claim: Claim) -> Mistakes:
        """The mistakes found in other stages, which the person is taken to go on making."""
        found = (each for name, each in self._found.items() if name != claim.stage.name)
        return tuple(mistake for mistakes in found for mistake in mistakes)

    def _page(self, *, is_sound: bool = False) -> Page:
        """The figures marked so far, or only those of them that pass."""
        marks = (mark for mark in self.marks.values() if mark.passes or not is_sound)
        claims = (m.claim for m in marks if m.claim and not m.claim.stage.is_a("prediction"))
        return Page(tuple(claims), self.shifted)

    def _wrong_sources(self, name: str) -> list[Claim]:
        sources = self._key.plan.sources(name)
        failing = (mark.claim for mark in self.marks.values() if not mark.passes)
        return [claim for claim in failing if claim and claim.stage.name in sources]

    def _find_the_shift(self, claim: Claim) -> None:
        """A sum must go with the exponentials, and an entry with the others of its stage."""
        settling = ("exp", "sum") if claim.stage.is_a("sum") else (claim.stage.kind,)
        if any(earlier.stage.kind in settling for earlier in self._page().claims):
            return
        for usual in (self.shifted, shift.Shifted("max"), shift.Shifted("none")):
            if claim.is_rounding_of(self._truth(claim, usual)).all():
                self.shifted = usual
                return
        name = self._key.plan["shifted"].needs[0]
        scores = self._key.trial(claim, 1, [self._known(claim)]).on(self._page())[name]
        self.shifted = shift.likeliest_shift(claim, scores.reshape(scores.shape[-2:]), self.shifted)

    def _truth(self, claim: Claim, shifted: shift.Shifted | None = None) -> Array:
        key, stage, shifted = self._key, claim.stage, shifted or self.shifted
        if stage.kind not in shift.KINDS or shifted.how == "max":
            return claim.among(key.truth(stage.name))
        return claim.among(shifted.applied(stage.kind, key.truth(key.plan["shifted"].needs[0])))

    def _follows_through(self, claim: Claim) -> bool:
        """From their wrong figures, the latest of which may have been wrong only on the page."""
        key, name, page = self._key, claim.stage.name, self._page()
        wrong, reach = self._wrong_sources(name), {name, *key.plan.sources(name)}
        known = tuple(
            mistake for mistake in self._known(claim) if reach.intersection(mistake.sites)
        )
        while key.room(name) >= ways.COMMON:
            if known and weigh(key, claim, page, known).is_fair():
                return True
            if wrong:
                leeway = blur.from_hidden_digits(key, claim, page, wrong)
                if weigh(key, claim, page, (), leeway).is_fair():
                    return True
            if len(wrong) < 2:
                break
            latest = wrong.pop()
            page = page._replace(claims=tuple(c for c in page.claims if c is not latest))
        return False

    def _plain_excuse(self, claim: Claim, truth: Array) -> Excuse | None:
        """Those that need no rounding along the way."""
        key, problem = self._key, self._key.problem
        if not claim.is_within_bound(truth).all():
            return None
        is_stored = claim.answer.stored_as or problem.stored_as or problem.printed
        if (is_stored or claim.digits > _DIGITS_BY_HAND) and key.room(claim.stage.name):
            page = Page(shift=self.shifted)
            noise = blur.from_a_program(key, claim, page)
            if claim.is_rounding_of(truth, noise).all():
                return "program"
        if (claim.is_rounding_of(truth) | claim.is_cut_from(truth)).all():
            return "cut_off"
        return "early_rounding" if claim.is_rounding_of(truth, claim.leeway).all() else None

    def _diagnose(self, claim: Claim) -> tuple[Finding, ...]:
        key, name = self._key, claim.stage.name
        later = [
            each
            for each in self.claims.values()
            if name in key.plan.sources(each.stage.name) and not each.stage.is_a("prediction")
        ]
        findings = diagnose(Case(key, claim, self._page(), self._known(claim), later))
        if findings:
            self._found.setdefault(name, findings[0].mistakes)
        return tuple(findings)

    def _prediction(self, claim: Claim) -> Mark:
        """A class that is not the likeliest may still be so by the person's own figures."""
        key, named = self._key, claim.values.astype(int)
        samples = np.arange(claim.stage.size)[claim.at]
        scores = key.solution[key.plan["prediction"].needs[0]]
        wrong, truth = ~leaders(scores)[samples, named], claim.among(key.truth("prediction"))
        if not wrong.any():
            return Mark("correct", claim, "", truth, wrong)
        page = self._page()
        latest = (
            "log_probabilities"
            if any(c.stage.is_a("log") for c in page.claims)
            else "probabilities"
        )
        own = key.trial(claim, 1, [self._known(claim)]).on(page)[latest]
        if not page.claims or not leaders(own.reshape(scores.shape))[samples, named][wrong].all():
            return Mark("wrong", claim, "", truth, wrong)
        if page.claims != self._page(is_sound=True).claims:
            return Mark("follow_through", claim, "", truth, wrong)
        return Mark("rounding", claim, "", truth, np.zeros_like(wrong), "early_rounding")
