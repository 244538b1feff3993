"""Results as strict JSON."""

import json
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from softmax_cli.core.evaluation import Solution
from softmax_cli.core.stage import Stage
from softmax_cli.maths.arithmetic import Array, floats


def as_data(stage: Stage, values: Array) -> Any:
    """A stage or a part of it as users meet it: a number, or an array laid out as it came in."""
    values = values.astype(int) if stage.argmax_of else floats(values)
    if values.size == stage.size:
        values = stage.laid_out(values.reshape(stage.shape))
    is_an_array = values.size > 1 or (values.size == stage.size and values.ndim)
    return values if is_an_array else values.item()


def solution_data(solution: Solution, only: Collection[str] | None = None) -> dict[str, Any]:
    problem, stages = solution.problem, [stage for stage in solution.stages if stage.is_listed]
    stages = [stage for stage in stages if only is None or stage.name in only]
    data = {stage.name: as_data(stage, solution.written(stage)) for stage in stages}
    if own := {name: data[name] for name in problem.let if name in data}:
        data = {name: each for name, each in data.items() if name not in own or name == "loss"}
        data["let"] = own
    if any(key.startswith("W") for key in problem.arrays):
        data["layout"] = problem.layout
    classes = solution.graph.result.axes[1]
    if labels := classes.names:
        data["labels"] = list(labels)
    if (labels or classes.count_from) and "prediction" in data:
        indexes = np.ravel(data["prediction"]).tolist()
        predicted = [labels[index] if labels else classes.name_of(index) for index in indexes]
        data["label"] = predicted if predicted[1:] else predicted[0]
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


def json_text(data: dict[str, Any] | list[dict[str, Any]]) -> Iterator[str]:
    """One key a line, and one row of a matrix at a time, since a real layer's is large."""
    if isinstance(data, list):
        for position, each in enumerate(data):
            yield ",\n" if position else "["
            yield from _object(each)
        yield "]\n"
    else:
        yield from _object(data)
        yield "\n"


def _object(data: dict[str, Any]) -> Iterator[str]:
    for position, (key, value) in enumerate(data.items()):
        yield f'{"," if position else "{"}\n  "{key}": '
        if isinstance(value, dict):
            lines = (
                f"\n    {json.dumps(name)}: {_one_line(entry)}" for name, entry in value.items()
            )
            yield "{" + ",".join(lines) + "\n  }"
            continue
        is_a_list = isinstance(value, np.ndarray | list) and len(value)
        has_rows = is_a_list and isinstance(value[0], np.ndarray | list | dict)
        if has_rows:
            for number, row in enumerate(value):
                yield f"{',' if number else '['}\n    {_one_line(row)}"
            yield "\n  ]"
        else:
            yield _one_line(value)
    yield "\n}"


def _one_line(value: Any) -> str:
    return json.dumps(strict(value), allow_nan=False)
