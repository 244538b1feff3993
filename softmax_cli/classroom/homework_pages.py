"""Several questions' documents as one."""

from collections.abc import Sequence

from softmax_cli.classroom.homework import Homework
from softmax_cli.document import Document, Section, Words
from softmax_cli.lesson.inputs import paragraphs


def as_one(homework: Homework, documents: Sequence[Document], *said: str) -> Document:
    """What is `said` of the whole, such as whose it is, comes first."""
    opening = [*paragraphs(homework.description), *(Words(each) for each in said if each)]
    title = Section(homework.title, opening, is_major=True, is_title=bool(homework.title))
    sections = [title] if homework.title or opening else []
    for number, document in enumerate(documents, 1):
        sections += [*question_heading(homework, number), *document]
    return sections


def question_heading(homework: Homework, number: int) -> list[Section]:
    return [Section(f"Question {number}", [], is_major=True)] if homework.is_numbered else []


def whose(student: str | None) -> str:
    return "" if student is None else f"For {student.strip()}"
