"""A marking as the data of its JSON."""

from typing import Any

import numpy as np

from softmax_cli.core.steps import MATRICES
from softmax_cli.lesson.feedback import findings, message, remarks
from softmax_cli.marking.marker import Marking
from softmax_cli.render.data import stage_value, strict


def marking_data(marking: Marking, *, hint: bool = False) -> dict[str, Any]:
    problem, first = marking.solution.problem, marking.first_wrong
    mistakes = [
        {"id": mistake.id, "stage": mistake.stage, "message": message(problem, mistake, stage)}
        for stage, mark in marking.marks.items()
        for mistake in mark.mistakes
    ]
    return {
        "passed": marking.passed,
        "first_wrong": first,
        "mistakes": mistakes,
        "feedback": findings(marking, first)[0] if first else None,
        "stages": {stage: strict(_stage(marking, stage, hint)) for stage in marking.marks},
    }


def _stage(marking: Marking, stage: str, hint: bool) -> dict[str, Any]:
    problem, mark = marking.solution.problem, marking.marks[stage]
    data: dict[str, Any] = {"verdict": mark.verdict, "given": None}
    if mark.answer:
        given = stage_value(problem, stage, mark.answer.values)
        data["given"] = given.T if mark.answer.turned else given
    if not hint:
        data["expected"] = stage_value(problem, stage, marking.solution[stage])
    if mark.answer and stage in MATRICES and problem.layer:
        data["wrong_at"] = np.argwhere(problem.layer.laid_out(mark.wrong))
    else:
        data["wrong_at"] = np.flatnonzero(mark.wrong)
    return data | {"remarks": list(remarks(marking, stage, hint=hint))}
