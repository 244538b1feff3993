"""A marking as a document: each answer beside the right one, then what went wrong."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

import numpy as np

from softmax_cli import limits
from softmax_cli.core.problem import Part
from softmax_cli.core.stage import Stage
from softmax_cli.document.blocks import Block, Cell, Document, Section, Table, Words, aside
from softmax_cli.document.focus import DEFAULT_TOP
from softmax_cli.lesson.explanation import worked_stages
from softmax_cli.lesson.feedback import Feedback
from softmax_cli.lesson.inputs import heading
from softmax_cli.lesson.symbols import indexed, letter
from softmax_cli.lesson.view import View
from softmax_cli.marking.claim import Claim
from softmax_cli.marking.marks import Mark
from softmax_cli.maths.arithmetic import Inexact
from softmax_cli.maths.figures import Figure, Notation, as_typed
from softmax_cli.text import counted, listed, points

_VERDICTS = {
    "correct": "correct",
    "rounding": "right, but for rounding",
    "follow_through": "follows from your earlier figures",
    "wrong": "wrong",
}
_MOST_DIGITS = 12
# A 5×5 matrix is shown whole.
_FEW_ENTRIES = limits.FEW_CLASSES + 5


def marked(feedback: Feedback, top: int | None = None) -> Document:
    marking, is_page = feedback.marking, feedback.reader == "student"
    view = View(marking.solution, top, on_screen=not is_page)
    sections = heading(view.problem) if is_page else []
    sections += [
        Section(f"{part.name}: {_VERDICTS[mark.verdict]}", list(_answer(feedback, view, mark)))
        for part, mark in marking.marks.items()
        if mark.claim
    ]
    first = marking.first_wrong
    score = f" Score: {points(marking.score)} of {points(marking.max_score)}."
    score *= is_page or bool(view.problem.ask)
    if first is None:
        return [*sections, Section("", [Words(f"✓ Passed.{score}", "good")])]
    missing = [part.name for part in marking.points if marking.marks[part].verdict == "missing"]
    to_do = [Words(f"Still to answer: {listed(missing)}.")] if missing else []
    if marking.marks[first].verdict == "missing":
        right = [part.name for part, mark in marking.marks.items() if mark.passes]
        so_far = f" Right so far: {listed(right)}." if right else ""
        return [*sections, Section("", [Words(f"✗ Not passed yet.{so_far}{score}", "bad"), *to_do])]
    verdict = f"✗ Not passed. The first wrong stage is {first.name}.{score}"
    blocks: list[Block] = [Words(verdict, "bad"), *to_do]
    for part, mark in marking.marks.items():
        if part == first or mark.findings or (is_page and mark.verdict == "wrong"):
            likeliest, *others = feedback.findings(part)
            blocks.append(
                Words(likeliest if part == first else f"Also, in {part.name}: {likeliest}")
            )
            blocks += [Words(f"Or: {other}") for other in others]
    sections.append(Section("", blocks))
    if not feedback.hint:
        steps = [
            view.plan[stage.name] for stage in _to_redo(feedback, first) if stage.name in view.plan
        ]
        sections += [
            s._replace(title=f"{s.title}, done properly") for s in worked_stages(view, steps)
        ]
    return sections


def _to_redo(feedback: Feedback, part: Part) -> list[Stage]:
    """The steps that went wrong, where that is known. A page shows the wrong stage in any case."""
    if findings := feedback.marking.marks[part].findings:
        return [feedback.made_in(part, mistake) for mistake in findings[0].mistakes]
    is_placed = feedback.reader == "student" or not feedback.stage_to_send(part)
    return [feedback.marking.key.plan[part.stage]] if is_placed else []


def _answer(feedback: Feedback, view: View, mark: Mark) -> Iterator[Block]:
    claim = mark.claim
    assert claim is not None
    # The likeliest classes, in order, would give the prediction away.
    entries = _entries(claim, mark, None if feedback.hint else view.classes.shown)
    sign = Words("✗", "bad") if mark.verdict == "wrong" else aside("differs")
    given, expected = _figures(view, mark, claim, entries)
    columns: dict[str, Sequence[Cell]] = {
        _heading(claim.stage): [entry_name(view, claim, entry) for entry in entries],
        "given": given,
        "expected": [] if feedback.hint else expected,
        "would pass": _ranges(mark, entries)
        if mark.verdict == "wrong" and not feedback.hint
        else [],
        "": [sign if mark.wrong[entry] else "" for entry in entries] * bool(mark.wrong.any()),
    }
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    yield Table(list(columns), list(zip(*columns.values(), strict=True)))
    if len(entries) < mark.wrong.size:
        unseen = int(mark.wrong.sum() - mark.wrong[entries].sum())
        more = counted(mark.wrong.size - len(entries), "other")
        yield aside(f"Not shown: {more}, {f'{unseen:,}' if unseen else 'none'} of them wrong.")
    if said := " ".join(feedback.remarks(claim.part)):
        yield aside(said)


def _ranges(mark: Mark, entries: list[int]) -> list[Cell]:
    claim = mark.case.claim

    def text(entry: int) -> str:
        places = claim.places[entry]
        notation = Notation(int(min(max(places, 0), _MOST_DIGITS)))
        low, high = (notation.at_places(ends[entry], places) for ends in mark.range)
        return low if low == high else f"{low} to {high}"

    is_shown = not claim.stage.is_a("prediction") and not mark.range.holds(claim).all()
    return [text(entry) if is_shown and mark.wrong[entry] else "" for entry in entries]


def _heading(stage: Stage) -> str:
    nouns = [axis.noun for axis in stage.in_view(stage.axes)]
    if len(nouns) > 1:
        return ", ".join(nouns) if stage.has_samples or stage.is_a("jacobian") else "weight"
    return nouns[0] if nouns else "stage"


def entry_name(view: View, claim: Claim, entry: int) -> str:
    stage = claim.stage
    place = claim.part.place or np.unravel_index(entry, stage.shape)
    axes, indexes = stage.in_view(stage.axes), stage.in_view(tuple(map(int, place)))
    if _heading(stage) == "weight":
        weights = "W1" if stage.axes[-1].noun == "unit" else "W2"
        return indexed(letter(view.plan, weights), *indexes).plain
    return ", ".join(axis.name_of(n) for axis, n in zip(axes, indexes, strict=True)) or stage.name


def _entries(claim: Claim, mark: Mark, classes: list[int] | None) -> list[int]:
    """Every entry of a small stage. Of a large one, the likeliest classes and some wrong ones."""
    stage, count = claim.stage, mark.wrong.size
    if claim.part.place:
        return [0]
    if _heading(stage) == "class" and classes:
        shown = list(classes)
    else:
        in_view = stage.laid_out(np.arange(count).reshape(stage.shape)).ravel().tolist()
        shown = in_view[
            : count if count <= _FEW_ENTRIES else 0 if mark.wrong.any() else DEFAULT_TOP
        ]
    if not mark.wrong[shown].any():
        shown += np.flatnonzero(mark.wrong)[:DEFAULT_TOP].tolist()
    return shown


def _figures(
    view: View, mark: Mark, claim: Claim, entries: list[int]
) -> tuple[list[Cell], list[Cell]]:
    """What was given, and what was expected."""
    typed, stage = claim.answer.values.ravel()[entries].tolist(), claim.stage
    if stage.is_a("prediction"):
        name, samples = view.problem.classes.name_of, np.arange(stage.size)[claim.at][entries]
        winners = (view.solution.winners(sample)[:DEFAULT_TOP] for sample in samples)
        return [*map(name, typed)], [" or ".join(map(name, each)) for each in winners]
    notation = _notation(typed, view.problem.digits)
    exact = claim.among(view.solution[stage.name]) if stage.name in view.plan else mark.expected

    def expected(entry: int) -> Figure:
        # With a shift of the person's own, there is only a float.
        is_same = np.isclose(float(exact[entry]), mark.expected[entry], 1e-9, 0)
        return notation.result(exact[entry] if is_same else mark.expected[entry])

    return [*map(as_typed, typed)], [*map(expected, entries)]


def _notation(numbers: list[Decimal], asked: int | None) -> Notation:
    """As many digits as were typed. For 2.06e-9 those are its significant ones."""
    typed = [
        len(digits) if number.adjusted() < -4 else -exponent
        for number in numbers
        for _, digits, exponent in [number.as_tuple()]
        if isinstance(exponent, int) and not isinstance(number, Inexact)
    ]
    return Notation(min(max([3, asked or 0, *typed]), _MOST_DIGITS))
