"""The page that a student gets back."""

from decimal import Decimal

from softmax_cli.classroom.asking import lettered, question_parts
from softmax_cli.classroom.attempts import Attempt
from softmax_cli.classroom.homework import Homework
from softmax_cli.document import Document
from softmax_cli.lesson.feedback import Feedback
from softmax_cli.lesson.marked import marked
from softmax_cli.marking.marks import MarkedPaper
from softmax_cli.text import points


def feedback_page(homework: Homework, student: str, attempt: Attempt) -> Document:
    most = sum((each.max_score for each in attempt.markings.values()), Decimal(0))
    total = f"Your total is {points(attempt.score)} of {points(most)}."
    documents = [_question(prefix, marking) for prefix, marking in attempt.markings.items()]
    return homework.as_one(documents, student, total if homework.is_numbered else "")


def _question(prefix: str, marking: MarkedPaper) -> Document:
    letters = lettered(question_parts(marking.key.graph, None))
    labels = {part: prefix.rstrip(".") + letter for part, letter in letters.items()}
    return marked(Feedback(marking, "student", labels=labels))
