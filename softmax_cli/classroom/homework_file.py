"""A file of several questions, or of one problem, as a homework."""

from pathlib import Path
from typing import Any

from softmax_cli import limits
from softmax_cli.classroom.homework import Homework
from softmax_cli.errors import InputError
from softmax_cli.reading.fields import Fields, named_fields, read_settings, replaced
from softmax_cli.text import counted

_FOR_EACH_QUESTION = ("digits", "tolerance", "carry_forward", "no_shift", "fair")


def homework_in(
    written: Fields, flags: Fields, question: int | None = None, file: Path | None = None
) -> Homework:
    """With `question`, only that one, as if it were the file."""
    homework = _numbered(written) if "questions" in written else Homework([written])
    for_all = {key: value for key, value in flags.items() if key in _FOR_EACH_QUESTION}
    if question is None and homework.is_numbered and (own := [*flags.keys() - for_all]):
        raise InputError(
            f"{min(own)} belongs to one question of a homework. Put it in that question."
        )
    if question is not None and not 1 <= question <= len(homework.questions):
        has = counted(len(homework.questions), "question")
        raise InputError(f"there is no question {question}: it has {has}, counted from 1.")
    questions = [
        replaced(each, flags if question in (None, number) else for_all)
        for number, each in enumerate(homework.questions, 1)
    ]
    homework = homework._replace(questions=questions, file=file)
    if question is None:
        return homework
    title = {"title": f"{homework.title}, question {question}"} if homework.title else {}
    picked = title | questions[question - 1]
    return Homework([picked], file=file, picked_from=(homework, question - 1))


def _numbered(file: Fields) -> Homework:
    questions, settings = file["questions"], read_settings(file)
    if stray := file.keys() - {"questions", "title", "description", *_FOR_EACH_QUESTION}:
        raise InputError(
            f"{min(stray)} cannot stand beside questions. Put it in the question that has it."
        )
    if not isinstance(questions, list) or not questions:
        raise InputError("questions: give a list of problems, each with ask.")
    if len(questions) > limits.QUESTIONS:
        raise InputError(f"questions: a homework may have at most {limits.QUESTIONS}.")
    shared = {key: file[key] for key in _FOR_EACH_QUESTION if key in file}
    homework = Homework([], True, settings.get("title", ""), settings.get("description", ""))
    return homework._replace(questions=[shared | q for q in homework.each(_question, questions)])


def _question(value: Any) -> Fields:
    fields = named_fields(value) if isinstance(value, dict) else {}
    if "ask" not in fields:
        raise InputError('it must be a problem that says what it asks for, as in "ask": ["loss"].')
    return fields
