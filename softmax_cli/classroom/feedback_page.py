"""The page that a student gets back."""

from collections.abc import Collection
from decimal import Decimal

from softmax_cli.classroom.homework import Homework
from softmax_cli.classroom.homework_pages import as_one, whose
from softmax_cli.document import Document
from softmax_cli.lesson.feedback import Feedback
from softmax_cli.lesson.marked import marked
from softmax_cli.marking.marks import MarkedPaper
from softmax_cli.text import points


def feedback_page(homework: Homework, student: str, markings: Collection[MarkedPaper]) -> Document:
    score, most = (
        sum(each, Decimal(0))
        for each in zip(*((m.score, m.max_score) for m in markings), strict=True)
    )
    total = f"Your total is {points(score)} of {points(most)}." if homework.is_numbered else ""
    documents = [marked(Feedback(marking, "student")) for marking in markings]
    return as_one(homework, documents, whose(student), total)
