"""Results as strict JSON."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from softmax_cli.core.arithmetic import Array, floats
from softmax_cli.core.problem import Problem
from softmax_cli.core.solution import Solution
from softmax_cli.core.steps import MATRICES, SINGLE_NUMBERS


def stage_value(problem: Problem, stage: str, values: Array) -> Any:
    """A stage as users meet it: a number, a vector, or a matrix laid out as W2 came in."""
    if stage == "prediction":
        return int(values[0])
    if stage in MATRICES and problem.layer:
        return problem.layer.laid_out(floats(values))
    return float(floats(values)[0]) if stage in SINGLE_NUMBERS else floats(values)


def solution_data(solution: Solution) -> dict[str, Any]:
    problem = solution.problem
    data = {stage: stage_value(problem, stage, solution[stage]) for stage in solution.stages}
    if problem.layer:
        data["layout"] = problem.layer.layout
    if problem.labels:
        data |= {"labels": list(problem.labels), "label": problem.labels[data["prediction"]]}
    return data


def strict(value: Any) -> Any:
    """Plain lists and numbers, with each infinity as a string, since JSON has none."""
    if isinstance(value, np.ndarray):
        return value.tolist() if np.isfinite(value).all() else strict(value.tolist())
    if isinstance(value, dict):
        return {key: strict(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [strict(entry) for entry in value]
    if isinstance(value, float) and np.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return value


def json_text(data: dict[str, Any]) -> Iterator[str]:
    """One key a line, and one row of a matrix at a time, since a real layer's is large."""
    for position, (key, value) in enumerate(data.items()):
        yield f'{"," if position else "{"}\n  "{key}": '
        if isinstance(value, dict):
            lines = (f'\n    "{name}": {_one_line(entry)}' for name, entry in value.items())
            yield "{" + ",".join(lines) + "\n  }"
            continue
        has_rows = (
            isinstance(value, np.ndarray | list)
            and len(value)
            and isinstance(value[0], np.ndarray | list | dict)
        )
        if has_rows:
            for number, row in enumerate(value):
                yield f"{',' if number else '['}\n    {_one_line(row)}"
            yield "\n  ]"
        else:
            yield _one_line(value)
    yield "\n}\n"


def _one_line(value: Any) -> str:
    return json.dumps(strict(value), allow_nan=False)
