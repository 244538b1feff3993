"""One person's answers, marked stage by stage."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from softmax_cli.core.arithmetic import Array, calculating, largest
from softmax_cli.core.problem import Answer, Problem
from softmax_cli.core.solution import Solution
from softmax_cli.core.steps import STAGES
from softmax_cli.marking.case import Case, Match
from softmax_cli.marking.catalogue import GRADIENT_TRANSPOSED, Mistake
from softmax_cli.marking.claim import Claim
from softmax_cli.marking.diagnosis import Diagnoser
from softmax_cli.marking.fairness import Excuse, judge
from softmax_cli.marking.key import Key
from softmax_cli.marking.own_figures import OwnFigures

Verdict: TypeAlias = Literal["correct", "rounding", "follow_through", "wrong", "missing"]


class Mark(NamedTuple):
    verdict: Verdict
    answer: Answer | None
    # Which entries are wrong, in the shape of the stage.
    wrong: Array
    excuses: tuple[Excuse, ...] = ()
    # The mistakes that reproduce this stage, likeliest first.
    mistakes: tuple[Mistake, ...] = ()

    @property
    def passes(self) -> bool:
        return self.verdict in ("correct", "rounding")


class Marking(NamedTuple):
    # The right working, with the max shift if the person used it.
    solution: Solution
    marks: dict[str, Mark]

    @property
    def passed(self) -> bool:
        return all(mark.passes for mark in self.marks.values())

    @property
    def first_wrong(self) -> str | None:
        """The earliest answer that fails or, failing that, the earliest that is missing."""
        failing = [stage for stage, mark in self.marks.items() if not mark.passes]
        return min(failing, key=lambda stage: self.marks[stage].answer is None, default=None)


class Marker:
    """Marks any number of people's answers to one problem."""

    def __init__(self, problem: Problem) -> None:
        self.key = Key(problem)

    @cached_property
    def diagnoser(self) -> Diagnoser:
        return Diagnoser(self.key)

    def mark(self, answers: Mapping[str, Answer], asked: Collection[str] = ()) -> Marking:
        """A stage that was `asked` for and has no answer is missing."""
        with calculating():
            paper = _Paper(self, answers)
            for stage in STAGES:
                if stage in answers:
                    paper.mark(stage, answers[stage])
                elif stage in asked:
                    paper.marks[stage] = Mark("missing", None, np.zeros(0, bool))
        return Marking(self.key.solution(paper.shift), paper.marks)


class _Paper:
    """One person's paper, part of the way through being marked."""

    def __init__(self, marker: Marker, answers: Mapping[str, Answer]) -> None:
        self._marker, self._key = marker, marker.key
        self._claims = {
            stage: Claim(stage, answer.values)
            for stage, answer in answers.items()
            if stage != "prediction"
        }
        self.shift = _used_the_shift(self._key, self._claims)
        self.marks: dict[str, Mark] = {}
        self._own = OwnFigures(self._key, self._claims, self.shift)
        self._explained: set[str] = set()

    def mark(self, stage: str, answer: Answer) -> None:
        mark = self._prediction(answer) if stage == "prediction" else self._numbers(stage, answer)
        if answer.turned:
            mistakes = mark.mistakes if mark.verdict == "wrong" else (GRADIENT_TRANSPOSED,)
            mark = Mark("wrong", answer, np.ones_like(mark.wrong), mistakes=mistakes)
        self.marks[stage] = mark._replace(wrong=mark.wrong.reshape(answer.values.shape))

    def _earlier(self) -> tuple[list[str], list[str], list[str]]:
        """The numbers marked so far: all, those that pass, and those that fail."""
        stages = [stage for stage in self.marks if stage in self._claims]
        passing = [stage for stage in stages if self.marks[stage].passes]
        return stages, passing, [stage for stage in stages if stage not in passing]

    def _numbers(self, stage: str, answer: Answer) -> Mark:
        earlier, passing, failing = self._earlier()
        sound = {name: self._claims[name] for name in passing}
        wrong, excuses = judge(self._key, stage, self._claims[stage], self.shift, sound)
        if not wrong.any():
            return Mark("rounding" if excuses else "correct", answer, wrong, excuses)
        if self._own.are_rounded_into(stage, passing):
            return Mark("rounding", answer, np.zeros_like(wrong), ("early_rounding",))
        if stage in self._explained or self._own.lead_to(stage, earlier, failing):
            return Mark("follow_through", answer, wrong)
        matches = self._diagnose(Case(stage, self._claims, wrong, self.shift))
        self._explained |= matches[0].explains if matches else set()
        return Mark("wrong", answer, wrong, mistakes=tuple(match.mistake for match in matches))

    def _diagnose(self, case: Case) -> list[Match]:
        earlier, _, failing = self._earlier()
        diagnoser = self._marker.diagnoser
        matches = diagnoser.from_the_start(case, after=failing[-1] if failing else None)
        if earlier and not matches:
            return diagnoser.from_own_figures(case, self._own.steps(earlier))
        return matches

    def _prediction(self, answer: Answer) -> Mark:
        index, key = int(answer.values[0]), self._key
        if index in key.shifted.winners:
            return Mark("correct", answer, np.array([False]))
        earlier, _, failing = self._earlier()
        favoured = self._own.favour(index, earlier)
        if favoured and failing:
            return Mark("follow_through", answer, np.array([True]))
        on_paper = key.honest("logits")
        logits = on_paper.written_rows("logits")
        leads = (logits == largest(logits))[:, [index]] & on_paper.routes["printed"]
        if favoured or (key.problem.layer and leads.any()):
            return Mark("rounding", answer, np.array([False]), ("early_rounding",))
        return Mark("wrong", answer, np.array([True]))


def _used_the_shift(key: Key, claims: Mapping[str, Claim]) -> bool:
    """Exponentials are right with the shift or without it, but their sum must go with them."""
    stage = next((stage for stage in ("exp", "sum") if stage in claims), None)
    if stage is None or key.unshifted is None:
        return True
    claim = claims[stage]

    def passes(shift: bool) -> bool:
        truth = key.truth(stage, shift)
        is_near = claim.is_within(truth, 10 * claim.unit + 0.5 * truth).all()
        return bool(is_near) and not judge(key, stage, claim, shift, {}).wrong.any()

    def likeness(shift: bool) -> tuple[int, bool, float]:
        truth = key.truth(stage, shift)
        near = claim.is_within(truth, claim.unit + 0.05 * truth)
        looks_shifted = "shifted" in claims or claim.values.max() == 1
        distance = np.nan_to_num(np.abs(claim.values - truth).sum(), nan=np.inf)
        return near.sum(), stage == "exp" and looks_shifted == shift, -distance

    likelier = likeness(True) >= likeness(False)
    return next((shift for shift in (likelier, not likelier) if passes(shift)), likelier)
