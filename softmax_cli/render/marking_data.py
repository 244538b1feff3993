"""A marking as the data of its JSON."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import numpy as np

from softmax_cli.core.problem import Part
from softmax_cli.lesson.feedback import Feedback
from softmax_cli.render.data import as_data, strict


def marking_data(feedback: Feedback) -> dict[str, Any]:
    marking, first = feedback.marking, feedback.marking.first_wrong
    return {
        "passed": marking.passed,
        "first_wrong": first.name if first else None,
        "mistakes": [mistake for part in marking.marks for mistake in _mistakes(feedback, part)],
        "feedback": feedback.findings(first)[0] if first else None,
        "stages": {part.name: strict(_answer(feedback, part)) for part in marking.marks},
        "score": as_number(marking.score),
        "max_score": as_number(marking.max_score),
    }


def as_number(score: Decimal) -> int | float:
    return int(score) if score == int(score) else float(score)


def _mistakes(feedback: Feedback, part: Part) -> Iterator[dict[str, Any]]:
    for finding in feedback.marking.marks[part].findings:
        by_id = {cause.id: cause for cause in reversed(finding.causes)}
        for id, cause in reversed(by_id.items()):
            partners = [other for other in by_id if other != id]
            yield {
                "id": id,
                "stage": feedback.made_in(part, cause).name,
                "message": feedback.message(part, finding),
                "sure": finding.is_sure,
                **({"with": partners[0]} if partners else {}),
            }


def _answer(feedback: Feedback, part: Part) -> dict[str, Any]:
    mark, stage = feedback.marking.marks[part], feedback.marking.key.graph[part.stage]
    data: dict[str, Any] = {"verdict": mark.verdict, "given": None}
    wrong = mark.wrong
    if mark.response:
        given = as_data(stage, mark.response.values)
        data["given"] = given.T if mark.response.answer.is_transposed else given
        wrong = wrong if part.index else stage.laid_out(wrong.reshape(stage.shape))
    if not feedback.hint:
        low, high, _ = mark.printed_range
        figures = {"expected": mark.expected, "low": low, "high": high}
        data |= {name: as_data(stage, values) for name, values in figures.items()}
    data["wrong_at"] = np.argwhere(wrong) if wrong.ndim > 1 else np.flatnonzero(wrong)
    return data | {"remarks": list(feedback.remarks(part))}
