"""What a marking means, in sentences."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Literal, TypeAlias

from softmax_cli.core.evaluation import USUAL_DIGITS
from softmax_cli.core.problem import Part
from softmax_cli.core.stage import Stage
from softmax_cli.errors import COUNTING_FROM_ONE, InputError
from softmax_cli.lesson.selection import shown_from
from softmax_cli.lesson.substitution import Substitution
from softmax_cli.lesson.view import View, asked_for
from softmax_cli.marking.causes import Cause
from softmax_cli.marking.diagnosis import Finding
from softmax_cli.marking.habits import Habit
from softmax_cli.marking.key import AnswerKey
from softmax_cli.marking.marker import is_right_under, passes_alone
from softmax_cli.marking.marks import Mark, MarkedPaper
from softmax_cli.marking.response import Response
from softmax_cli.marking.simulation import MAX_SHIFT, NO_SHIFT
from softmax_cli.maths.arithmetic import calculating
from softmax_cli.maths.figures import Notation, typed_figure
from softmax_cli.maths.formula import Formula
from softmax_cli.maths.printing import Printer
from softmax_cli.ops.dense import TRANSPOSED
from softmax_cli.text import counted, listed, quoted

# Someone at the command line, who can add an option, or a student who is handed the words.
Reader: TypeAlias = Literal["user", "student"]

_SHIFTS = {MAX_SHIFT: "with the max shift", NO_SHIFT: "without the max shift"}
_LONGEST_REMARK = 200
_EXCUSES = {
    "range": "Within the range that rounding can give.",
    "own_figures": "Rightly worked from your own rounded figures.",
    "cut_off": "This is the true value with its last digits cut off, and not rounded.",
    "program": "Off only through noise in the last digits, as from float32 or a rounded printout.",
}


def _this_is(*, is_plural: bool, is_sure: bool) -> str:
    subject, verb = ("These", "are") if is_plural else ("This", "is")
    return f"{subject} {verb if is_sure else 'may be'}"


class Feedback:
    def __init__(
        self,
        marking: MarkedPaper,
        reader: Reader = "user",
        *,
        hint: bool = False,
        labels: Mapping[Part, str] = {},
    ) -> None:
        """With `hint`, no right value is given away. `labels` are the parts' own, such as 2d."""
        self.marking, self.reader, self.hint, self._labels = marking, reader, hint, labels
        self._graph, self._problem = marking.key.graph, marking.key.problem

    def name_of(self, part: Part) -> str:
        return f"{self._labels[part]} ({part.name})" if part in self._labels else part.name

    @cached_property
    def _view(self) -> View:
        return View(self.marking.key.solution, top=1)

    def _in_figures(self, formula: Formula, at: Mapping[str, int]) -> str:
        return Printer().text(Substitution(self._view, formula, at).figures)

    def message(self, part: Part, finding: Finding) -> str:
        """What was done, and what to do instead."""
        stage, mistakes = self._graph[part.stage], [cause.first for cause in finding.causes]
        if other := finding.causes[0].taken_for:
            return self._wrong_stage(stage, other, is_sure=finding.is_sure)
        wording = stage.wording
        is_named = wording.is_short and (
            part.index is None if wording.is_plural else stage.size == 1
        )
        opening = _this_is(is_plural=is_named and wording.is_plural, is_sure=finding.is_sure)
        advice = [mistake.instead for mistake in mistakes]
        for convention in (mistake.convention for mistake in mistakes if self.reader == "user"):
            if convention and is_right_under(convention, self.marking, part):
                advice.append(convention.advice)
        what = wording.noun if is_named else "what"
        said = f"{opening} {what} you get when {self._done(*finding.causes)}."
        return " ".join([said, *dict.fromkeys(advice)])

    def _wrong_stage(self, asked: Stage, other: Stage, *, is_sure: bool) -> str:
        given, wanted = (asked_for(self._graph, s.as_part) for s in (other, asked))
        opening = _this_is(is_plural=other.wording.is_plural, is_sure=is_sure)
        said = f"{opening} {given}, not {wanted}."
        if self.reader == "student":
            return said
        return f'{said} To mark that stage, name it: "{other.name}=…"'

    def _done(self, *causes: Cause) -> str:
        """Where a mistake is made again after the step, saying it once is enough."""
        made = [
            mistake
            for cause in causes
            for name, mistake in cause.made.items()
            if mistake is cause.first or self._graph[name].phase != "update"
        ]
        said = (
            each.done if isinstance(each.done, str) else each.done(self._in_figures)
            for each in made
        )
        return listed(list(dict.fromkeys(said)), "and also")

    def made_in(self, part: Part, cause: Cause) -> Stage:
        """The first stage that can be answered and that the mistake spoils."""
        site = next(iter(cause.made))
        return next(
            stage
            for stage in self._graph.leading_to(part.stage)
            if stage.is_listed or stage.name == part.stage
            if stage.name == site or site in self._graph.sources(stage.name)
        )

    def findings(self, part: Part) -> list[str]:
        """The mistakes that explain a wrong answer or, with none, what would help to find one."""
        mark = self.marking.marks[part]
        if mark.error:
            return [mark.error]
        if mark.response is None:
            return [f"The answer for {part.name} is missing, in whole or in part."]
        if mark.findings:
            return [self.message(part, finding) for finding in mark.findings]
        if mark.withheld:
            because = mark.withheld.because
            return [f"It follows from your earlier figures, but earns nothing: {because}."]
        earlier = self.stage_to_send(part)
        if earlier is None:
            shown = {its.stage for its, each in self.marking.marks.items() if each.response}
            steps = shown_from(self._view, self._graph[part.stage])
            is_placed = all(step.name in shown or not step.wording.topic for step in steps)
            where = " The slip is in this very step." if is_placed else ""
            return [f"No known mistake clearly fits.{where}"]
        if self.reader == "student":
            words = asked_for(self._graph, Part(earlier, earlier))
            return [f"No known mistake clearly fits. Check {words} first."]
        return [f'No known mistake clearly fits. Send an earlier stage too: --answer "{earlier}=…"']

    def stage_to_send(self, wrong: Part) -> str | None:
        """A source of the wrong stage that no answer has cleared, so that the slip may be in it."""
        graph, cleared = self._graph, set[str]()
        for part, mark in self.marking.marks.items():
            stage = graph[part.stage]
            is_evidence = mark.passes or stage.name in graph.sources(wrong.stage)
            if mark.response and stage.is_rounded and is_evidence:
                # One entry vouches only for what it takes in whole, as it does through a sum.
                wholes = [
                    each
                    for each in graph.leading_to(stage.name)
                    if not part.index or (each.size == 1 and each.is_rounded)
                ]
                cleared.update(*({each.name, *graph.sources(each.name)} for each in wholes))
        unseen = [
            stage
            for stage in reversed(graph.leading_to(wrong.stage)[:-1])
            if stage.name not in cleared
            and stage.visibility in ("quiz", "question")
            and not stage.is_given
        ]
        # A result says more than a step on the way, and a whole row more than its sum.
        telling = sorted(
            unseen, key=lambda stage: (stage.visibility != "question", len(stage.axes) < 2)
        )
        return telling[0].name if telling else None

    def remarks(self, part: Part, *, in_short: bool = False) -> Iterator[str]:
        """How an answer that passes differs from the working shown, or what is amiss with one."""
        mark, stage = self.marking.marks[part], self._graph[part.stage]
        if mark.response is None:
            return
        if beside := mark.response.answer.remarks:
            yield f"Not marked: {listed([quoted(each, _LONGEST_REMARK) for each in beside])}."
        if isinstance(mark.excuse, Habit):
            yield f"This is what you get when {self._coarse(mark.excuse)}."
        elif isinstance(mark.excuse, Cause):
            yield self._done(mark.excuse)
        elif mark.excuse == "range" and self._problem.tolerance is not None:
            yield f"Within the tolerance of {self._problem.tolerance:f}."
        elif mark.excuse:
            yield _EXCUSES[mark.excuse]
        if mark.look_alike:
            done = self._done(mark.look_alike)
            yield f"It is also exactly what you get when {done}, so check that."
        if mark.right_to and mark.followed and mark.verdict == "follow_through":
            decimals, first = counted(mark.right_to, "decimal"), self.name_of(mark.followed.part)
            yield f"Right to {decimals}. Too few digits count only once, and that was in {first}."
        if self.marking.pays_for_the_slip(part):
            slip = self.name_of(mark.origin.part)
            yield f"The slip is in {slip}, which carries no points, so it is counted here."
        if in_short:
            return
        shifted = [p for p in self.marking.marks if self._graph[p.stage].marking.shift]
        shift = self.marking.shift
        if mark.passes and [part] == shifted[:1] and shift != self.marking.key.usual_shift:
            how = _SHIFTS.get(shift, "with another shift than the max")
            yield f"Worked {how}, which is just as right."
        if stage.marking.adds_up_to_one and not part.index and not stage.has_rows:
            yield from _on_the_total(mark.response, mark.passes)
        if mark.verdict != "wrong":
            return
        if mark.response.is_held_to_more:
            yield f"These are the old values, so they are judged at {USUAL_DIGITS} decimals."
        named = [cause.id for finding in mark.findings for cause in finding.causes]
        if mark.response.answer.is_transposed and TRANSPOSED not in named:
            yield "It has the shape of the weights transposed. Lay it out as they are."
        if not (self._problem.count_from or self.hint) and self._counts_from_one(mark):
            yield str(COUNTING_FROM_ONE) if self.reader == "user" else "Count from 0."

    def _counts_from_one(self, mark: Mark) -> bool:
        """Whether it would be right if every index, and the target, counted from 1."""
        response = mark.submission.response
        if response.stage.argmax_of:
            classes = self._graph.result.axes[1]
            return classes.may_count_from_one and bool((response.values - 1 == mark.expected).all())
        pairs = zip(response.part.index or (), response.stage.axes, strict=False)
        index = tuple(
            n - (axis.may_count_from_one and not axis.is_singleton_batch) for n, axis in pairs
        )
        if not index or index == response.part.index or min(index) < 0:
            return False
        with suppress(InputError):
            theirs = AnswerKey(self._problem.counted_from_one())
            return passes_alone(theirs, response.part._replace(index=index), response.answer)
        return False

    def _coarse(self, habit: Habit) -> str:
        (name, count), *others = habit.digits.items()
        what = "every step" if others and others[0][1] == count else name.replace("_", " ")
        digit = "significant digit" if habit.is_significant else "decimal"
        return f"you round {what} to {counted(count, digit)}"

    def in_brief(self, prefix: str = "") -> str:
        """One cell's worth, for a gradebook: something on every answer that does not pass."""
        marks, said = self.marking.marks, []
        for part, mark in marks.items():
            if mark.passes or not (mark.response or part in self.marking.points):
                continue
            words = [self.findings(part)[0], *([] if mark.findings else self.remarks(part))]
            if mark.verdict == "follow_through":
                words = ["This follows from your earlier figures."]
                words += self.remarks(part) if self.marking.pays_for_the_slip(part) else ()
            is_named = prefix or (mark.response and len(marks) > 1)
            said.append(" ".join([f"{prefix}{part.name}:", *words] if is_named else words))
        return " ".join(dict.fromkeys(said))


def _on_the_total(response: Response, passes: bool) -> Iterator[str]:
    with calculating():
        total = response.answer.values.sum()
    if not total.is_finite() or total == 1:
        return
    figure = Notation().result(total)
    if passes and not figure.rounded:
        yield f"These add up to {figure.text}: rounded figures need not make exactly 1."
    elif not passes and abs(float(total) - 1) > response.unit.sum() and figure.value != 1:
        text = f"about {figure.text}" if figure.rounded else typed_figure(total).text
        yield f"These add up to {text}, but they must add up to 1."
