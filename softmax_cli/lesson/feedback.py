"""What a marking means, in sentences."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal, TypeAlias

from softmax_cli.core.problem import Part
from softmax_cli.core.stage import Stage
from softmax_cli.lesson.mistakes import sentences
from softmax_cli.lesson.question import asked_for
from softmax_cli.lesson.view import View
from softmax_cli.marking.catalogue import Mistake
from softmax_cli.marking.claim import Claim
from softmax_cli.marking.diagnosis import Finding
from softmax_cli.marking.marks import Marking
from softmax_cli.marking.trial import MAX_SHIFT, NO_SHIFT
from softmax_cli.marking.ways import Way
from softmax_cli.maths.arithmetic import calculating
from softmax_cli.maths.figures import Notation, as_typed
from softmax_cli.text import counted, counting_from_one, listed

# Someone at the command line, who can add an option, or a student who is handed the words.
Reader: TypeAlias = Literal["user", "student"]

_EXCUSES = {
    "range": "Within the range that rounding can give.",
    "cut_off": "Off only through digits cut off instead of rounded.",
    "program": "Off only through noise in the last digits, as from float32 or a rounded printout.",
    "tie": "The cut falls inside a tie, as Transformers makes it, which is just as right.",
}
_PLURALS = {"products": "products", "dot": "dot products", "exp": "exponentials"}
_NEVER_NEGATIVE = ("exp", "sum", "normalize", "filter", "cross_entropy", "reduce")
# The stages that do most to place a slip, in the order in which to ask for them.
_TELLING = ("logits", "activation", "dot", "exp", "sum", "probabilities", "error")


class Feedback:
    def __init__(self, marking: Marking, reader: Reader = "user", *, hint: bool = False) -> None:
        """With `hint`, no right value is given away."""
        self.marking, self.reader, self.hint = marking, reader, hint
        self._plan, self._problem = marking.key.plan, marking.key.problem

    @cached_property
    def _view(self) -> View:
        return View(self.marking.key.solution, top=1)

    def message(self, part: Part, finding: Finding) -> str:
        """What was done, and what to do instead."""
        stage, said = self._plan[part.stage], [sentences(self._view, m) for m in finding.mistakes]
        if part.place or stage.size == 1:
            opening = "This {} the " + ("value" if part.place else stage.name.replace("_", " "))
        else:
            opening = "These {} the " + _plural(stage)
        is_plural = opening.startswith("These")
        opening = opening.format("may be" if not finding.is_sure else "are" if is_plural else "is")
        done = listed(list(dict.fromkeys(each.done for each in said)), "and also")
        advice = [each.instead for each in said]
        advice += [each.option for each in said if each.option and self.reader == "user"]
        return f"{opening} you get when {done}. {' '.join(dict.fromkeys(advice))}"

    def made_in(self, part: Part, mistake: Mistake) -> Stage:
        """The first stage that can be answered and that the mistake spoils."""
        site = mistake.sites[0]
        return next(
            stage
            for stage in self._plan.leading_to(part.stage)
            if stage.listed and (stage.name == site or site in self._plan.sources(stage.name))
        )

    def findings(self, part: Part) -> list[str]:
        """The mistakes that explain a wrong answer or, with none, what would help to find one."""
        mark = self.marking.marks[part]
        if mark.error:
            return [mark.error]
        if mark.claim is None:
            return [f"The answer for {part.name} is missing, in whole or in part."]
        if mark.findings:
            return [self.message(part, finding) for finding in mark.findings]
        if mark.is_without_work:
            return [
                "It follows from your earlier figures, but zeros and copied numbers earn nothing."
            ]
        earlier = self.stage_to_send(part)
        if earlier is None:
            return ["No known mistake clearly fits. The slip is in this very step."]
        if self.reader == "student":
            words = asked_for(self._view, Part(earlier, earlier))
            return [f"No known mistake clearly fits. Check {words} first."]
        return [f'No known mistake clearly fits. Send an earlier stage too: --answer "{earlier}=…"']

    def stage_to_send(self, wrong: Part) -> str | None:
        """A source of the wrong stage that no answer has cleared, so that the slip may be in it."""
        plan, marks = self._plan, self.marking.marks
        answered = {part.stage for part, mark in marks.items() if mark.claim and not part.place}
        cleared = set(answered)
        for part, mark in marks.items():
            if mark.claim and mark.verdict != "wrong" and plan[part.stage].rounded:
                # One entry vouches only for what it takes in whole, as it does through a sum.
                reach = plan.leading_to(part.stage)
                wholes = [s for s in reach if not part.place or (s.size == 1 and s.rounded)]
                cleared.update(*({each.name, *plan.sources(each.name)} for each in wholes))
        hidden_behind = [
            plan.sources(name)
            for name in answered & plan.sources(wrong.stage)
            if plan[name].rounded
        ]
        unseen = [
            stage
            for stage in reversed(plan.leading_to(wrong.stage)[:-1])
            if stage.name not in cleared.union(*hidden_behind) and stage.listed and stage.rounded
            if stage.kind != "products"
        ]
        telling = (stage for kind in _TELLING for stage in unseen if stage.is_a(kind))
        return next((stage.name for stage in (*telling, *unseen)), None)

    def remarks(self, part: Part) -> Iterator[str]:
        """How an answer that passes differs from the working shown, or what is amiss with one."""
        mark, stage = self.marking.marks[part], self._plan[part.stage]
        if mark.claim is None:
            return
        if isinstance(mark.excuse, Way):
            yield f"This is what you get when {self._coarse(mark.excuse)}."
        elif mark.excuse == "range" and self._problem.tolerance is not None:
            yield f"Within the tolerance of {self._problem.tolerance:f}."
        elif mark.excuse:
            yield _EXCUSES[mark.excuse]
        if mark.look_alike:
            done = sentences(self._view, mark.look_alike).done
            yield f"It is also exactly what you get when {done}, so check that."
        shifted = [p for p in self.marking.marks if self._plan[p.stage].kind in ("exp", "sum")]
        if mark.passes and [part] == shifted[:1] and self.marking.shift != MAX_SHIFT:
            how = (
                "without the max shift"
                if self.marking.shift == NO_SHIFT
                else "with another shift than the max"
            )
            yield f"Worked {how}, which is just as right."
        if stage.kind in ("normalize", "filter") and not part.place and not stage.has_samples:
            yield from _on_the_total(mark.claim, mark.passes)
        if mark.verdict != "wrong":
            return
        if stage.kind in _NEVER_NEGATIVE and (mark.claim.values < 0).any():
            yield "This stage is never negative."
        named = [mistake.id for finding in mark.findings for mistake in finding.mistakes]
        if mark.claim.answer.turned and "gradient_transposed" not in named:
            yield "It has the shape of the weights transposed. Lay it out as they are."
        classes = self._problem.classes
        is_one_more = stage.is_a("prediction") and (mark.claim.values - 1 == mark.expected).all()
        if is_one_more and classes.can_be_numbered and not self.hint:
            yield counting_from_one(classes.size) if self.reader == "user" else "Count from 0."

    def _coarse(self, way: Way) -> str:
        (name, count), *others = way.digits.items()
        what = "every step" if others and others[0][1] == count else name.replace("_", " ")
        digit = "significant digit" if way.is_significant else "decimal"
        return f"you round {what} to {counted(count, digit)}"

    def in_brief(self) -> str:
        """One cell's worth, for a gradebook: something on every answer that does not pass."""
        marks, said = self.marking.marks, []
        for part, mark in marks.items():
            if mark.verdict == "follow_through":
                said.append(f"{part.name}: This follows from your earlier figures.")
            elif mark.claim is None:
                said.append(self.findings(part)[0])
            elif not mark.passes:
                remarks = [] if mark.findings else self.remarks(part)
                name = f"{part.name}: " * (len(marks) > 1)
                said.append(name + " ".join([self.findings(part)[0], *remarks]))
        return " ".join(dict.fromkeys(said))


def _plural(stage: Stage) -> str:
    if stage.phase == "gradients":
        return "gradients"
    return "new " * (stage.phase == "after") + (stage.role or _PLURALS.get(stage.kind, "values"))


def _on_the_total(claim: Claim, passes: bool) -> Iterator[str]:
    with calculating():
        total = claim.answer.values.sum()
    if not total.is_finite() or total == 1:
        return
    figure = Notation().result(total)
    if passes and not figure.rounded:
        yield f"These add up to {figure.text}: rounded figures need not make exactly 1."
    elif not passes and abs(float(total) - 1) > claim.unit.sum() and figure.value != 1:
        text = f"about {figure.text}" if figure.rounded else as_typed(total).text
        yield f"These add up to {text}, but probabilities add up to 1."
