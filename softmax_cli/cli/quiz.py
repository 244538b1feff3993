"""The quiz at the keyboard: one part at a time, each marked at once."""

import contextlib
import io
import re
import sys
from collections.abc import Sequence

from softmax_cli.classroom.homework import Homework
from softmax_cli.classroom.question_sheet import quiz_parts
from softmax_cli.core.problem import Answer, Part
from softmax_cli.core.stage import Phase
from softmax_cli.document import Document
from softmax_cli.errors import InputError
from softmax_cli.lesson import quiz
from softmax_cli.lesson.feedback import Feedback
from softmax_cli.marking.key import AnswerKey
from softmax_cli.marking.marker import mark
from softmax_cli.marking.marks import Mark
from softmax_cli.maths.arithmetic import calculating, decimals
from softmax_cli.maths.figures import round_array
from softmax_cli.reading.answers import AnswerReader
from softmax_cli.reading.arrays import read_plain
from softmax_cli.reading.number import read_expression
from softmax_cli.render.terminal import show
from softmax_cli.text import printable


def play(
    homework: Homework, keys: Sequence[AnswerKey], through: Phase | None, solution: str
) -> None:
    """Each question in turn. `solution` is the command that shows the whole working."""
    quizzes = [_Quiz(key, quiz_parts(key.as_set.graph, through)) for key in keys]
    _prepare_keyboard()
    try:
        for number, each in enumerate(quizzes, 1):
            print("\n" if number > 1 else "", end="")
            _show([*homework.heading_of(number), *quiz.opening(each.solution, each.parts)])
            each.play()
    except EOFError:
        pass
    finally:
        outcomes = [outcome for each in quizzes for outcome in each.outcomes.values()]
        count = sum(len(each.parts) for each in quizzes)
        print()
        _show(quiz.summary(outcomes, count, has_solution=bool(solution)))
        if solution:
            # Printed as it is, so that it can be copied whole however narrow the terminal.
            print(f"  {printable(solution)}")


class _Quiz:
    def __init__(self, key: AnswerKey, parts: Sequence[Part]) -> None:
        self._key, self.parts, self._reader = key, parts, AnswerReader(key.solution.graph)
        # What the student has in front of them, and so may go on from.
        self._page: dict[Part, Answer] = {}
        self.solution = key.as_set
        self.outcomes: dict[Part, quiz.Outcome] = {}

    def play(self) -> None:
        for number, part in enumerate(self.parts, 1):
            if part not in self.outcomes:
                print()
                may_skip = bool(self._after_the_shift(part))
                count = len(self.parts)
                _show(quiz.question(self.solution, part, number, count, may_skip=may_skip))
                self.outcomes[part] = self._ask(part)

    def _ask(self, part: Part) -> quiz.Outcome:
        next_part = self._after_the_shift(part)
        hints, tried = 0, None
        # The lines so far of a matrix that comes a row at a time.
        rows: list[str] = []
        while (typed := _typed_line("  " if rows else "> ")) or rows:
            if typed.lower() in ("q", "quit") and typed not in self._class_names(part):
                raise EOFError
            if typed != "?":
                try:
                    answer, rows = self._read(part, "\n".join([*rows, typed]), tried), []
                except InputError as error:
                    rows = [*rows, typed] if self._goes_on(part, [*rows, typed]) else []
                    _show([] if rows else quiz.not_understood(error))
                    continue
                feedback = self._marked(part, answer)
                tried = feedback.marking.marks[part]
                if tried.passes:
                    return "right after a hint" if hints else "right first time"
                # Someone who does without the shift may go straight on to the exponentials.
                if next_part and self._marked(next_part, answer).marking.marks[next_part].passes:
                    self.outcomes[next_part] = "right first time"
                    return "skipped"
                _show(quiz.not_yet(feedback, part))
            hints += 1
            # A mistake that has just been named says more than where to look.
            if typed == "?" or hints > 1 or not (tried and tried.findings):
                _show(quiz.hint(self.solution, part, tried, hints))
        self._show_working(part)
        return "shown"

    def _class_names(self, part: Part) -> Sequence[str]:
        among = self._key.graph[part.stage].argmax_of
        return (among and among.axes[1].names) or ()

    def _read(self, part: Part, text: str, tried: Mark | None) -> Answer:
        """After one wrong entry, a single number takes its place."""
        entry, number = quiz.the_one_wrong(tried), read_expression(text)
        if not tried or entry is None or number is None or self._key.graph[part.stage].argmax_of:
            return self._reader.read(part, text)
        values = tried.submission.response.answer.values.copy()
        values.flat[entry] = number
        return Answer(values)

    def _goes_on(self, part: Part, rows: list[str]) -> bool:
        stage = self._key.graph[part.stage]
        shape = stage.in_view(stage.shape)
        is_matrix = part.index is None and len(shape) == 2
        return is_matrix and len(rows) < shape[0] and _is_a_row(rows[-1], shape[1])

    def _after_the_shift(self, part: Part) -> Part | None:
        """If this part is the max shift, and only the quiz asks for it, the part that follows."""
        shift = self._key.graph[part.stage].marking.shift
        is_optional = shift and shift.is_taken_here and not self._key.problem.ask
        return self.parts[self.parts.index(part) + 1] if is_optional else None

    def _marked(self, part: Part, answer: Answer) -> Feedback:
        """An answer that passes is praised and kept."""
        marking = mark(self._key, {**self._page, part: answer})
        feedback = Feedback(marking, "student", hint=True)
        if marking.marks[part].passes:
            _show(quiz.right(feedback, part))
            self._page[part] = answer
            if self._key.graph[part.stage].marking.shift and part.stage in marking.solution.graph:
                self.solution = marking.solution
        return feedback

    def _show_working(self, part: Part) -> None:
        solution = self.solution
        _show(quiz.working(solution, part))
        if part.index is None and not self._key.graph[part.stage].argmax_of:
            with calculating():
                rounded = round_array(decimals(solution[part.stage]), solution.digits)
                self._page[part] = Answer(rounded)


def _prepare_keyboard() -> None:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    # Loading it makes the arrow keys work in input(). Windows has none, and needs none.
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401


def _is_a_row(line: str, columns: int) -> bool:
    """Its brackets may open on this line and close on another."""
    try:
        row = read_plain(re.sub(r"(?:np\.)?array|tensor|[][()]", " ", line).strip(" ,;"))
    except InputError:
        return False
    return row.ndim < 2 and row.size <= columns


def _typed_line(prompt: str) -> str:
    if sys.stdin is None:
        raise EOFError
    try:
        typed = input(prompt).strip()
    except (EOFError, KeyboardInterrupt):
        print()
        raise
    if not sys.stdin.isatty():
        print()
    return typed


def _show(document: Document) -> None:
    show(document, sys.stdout)
