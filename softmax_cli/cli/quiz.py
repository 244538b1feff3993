"""The quiz at the keyboard: one part at a time, each marked at once."""

import contextlib
import io
import sys
from collections.abc import Sequence

from softmax_cli.core.problem import Answer, Part
from softmax_cli.document import Document
from softmax_cli.errors import InputError
from softmax_cli.lesson import quiz
from softmax_cli.lesson.feedback import Feedback
from softmax_cli.marking.key import Key
from softmax_cli.marking.marker import mark
from softmax_cli.maths.arithmetic import calculating, decimals
from softmax_cli.maths.rounding import round_array
from softmax_cli.reading.answers import AnswerReader
from softmax_cli.render.terminal import show


class Quiz:
    def __init__(self, key: Key, parts: Sequence[Part]) -> None:
        self._key, self._parts, self._reader = key, parts, AnswerReader(key.solution.graph)
        # What the student has in front of them, and so may go on from.
        self._page: dict[Part, Answer] = {}
        self._solution = key.solution
        self._outcomes: dict[Part, quiz.Outcome] = {}

    def play(self, solution_command: str) -> None:
        _prepare_keyboard()
        _show(quiz.opening(self._solution))
        try:
            for number, part in enumerate(self._parts, 1):
                if part not in self._outcomes:
                    print()
                    may_skip = bool(self._after_the_shift(part))
                    _show(
                        quiz.question(
                            self._solution, part, number, len(self._parts), may_skip=may_skip
                        )
                    )
                    self._outcomes[part] = self._ask(part)
        except EOFError:
            pass
        finally:
            outcomes, count = list(self._outcomes.values()), len(self._parts)
            print()
            _show(quiz.summary(outcomes, count, has_solution=bool(solution_command)))
            # Printed as it is, so that it can be copied whole however narrow the terminal.
            print(f"  {solution_command}\n" * bool(solution_command), end="")

    def _ask(self, part: Part) -> quiz.Outcome:
        next_part = self._after_the_shift(part)
        hints, tried = 0, None
        names = (
            self._key.graph.result.axes[1].names
            if self._key.graph[part.stage].picks_among
            else None
        )
        while typed := _typed_line():
            if typed.lower() in ("q", "quit") and typed not in (names or ()):
                raise EOFError
            if typed != "?":
                try:
                    answer = self._reader.read(part, typed)
                except InputError as error:
                    _show(quiz.not_understood(error))
                    continue
                feedback = self._marked(part, answer)
                tried = feedback.marking.marks[part]
                if tried.passes:
                    return "right after a hint" if hints else "right first time"
                # Someone who does without the shift may go straight on to the exponentials.
                if next_part and self._marked(next_part, answer).marking.marks[next_part].passes:
                    self._outcomes[next_part] = "right first time"
                    return "skipped"
                _show(quiz.not_yet(feedback, part))
            hints += 1
            # A mistake that has just been named says more than where to look.
            if typed == "?" or hints > 1 or not (tried and tried.findings):
                _show(quiz.hint(self._solution, part, tried, hints))
        self._show_working(part)
        return "shown"

    def _after_the_shift(self, part: Part) -> Part | None:
        """If this part is the max shift, and only the quiz asks for it, the part that follows."""
        stage = self._key.graph[part.stage]
        is_optional = stage.shift and stage.shift.powers is stage and not self._key.problem.ask
        return self._parts[self._parts.index(part) + 1] if is_optional else None

    def _marked(self, part: Part, answer: Answer) -> Feedback:
        """An answer that passes is praised and kept."""
        marking = mark(self._key, {**self._page, part: answer})
        feedback = Feedback(marking, "student", hint=True)
        if marking.marks[part].passes:
            _show(quiz.right(feedback, part))
            self._page[part] = answer
            if self._key.graph[part.stage].shift and part.stage in marking.solution.graph:
                self._solution = marking.solution
        return feedback

    def _show_working(self, part: Part) -> None:
        solution = self._solution
        _show(quiz.working(solution, part))
        if part.place is None and not self._key.graph[part.stage].picks_among:
            with calculating():
                self._page[part] = Answer(
                    round_array(decimals(solution[part.stage]), solution.digits)
                )


def _prepare_keyboard() -> None:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    # Loading it makes the arrow keys work in input(). Windows has none, and needs none.
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401


def _typed_line() -> str:
    if sys.stdin is None:
        raise EOFError
    try:
        typed = input("> ").strip()
    except (EOFError, KeyboardInterrupt):
        print()
        raise
    if not sys.stdin.isatty():
        print()
    return typed


def _show(document: Document) -> None:
    show(document, sys.stdout)
