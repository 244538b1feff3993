"""When an answer that is rightly worked from wrong figures still earns nothing."""

from collections.abc import Iterable

import numpy as np

from softmax_cli.marking.marks import Mark
from softmax_cli.marking.response import Response
from softmax_cli.maths.arithmetic import Array


def has_work_in_it(mark: Mark, earlier: Iterable[Mark]) -> bool:
    """Zeros and copied inputs have none, and figures that are all alike leave none to do."""
    response, followed = mark.submission.response, mark.followed
    assert followed
    stage = followed.submission.response.stage
    its_stage = [
        each.response for each in earlier if each.response and each.response.stage is stage
    ]
    if followed.withheld or _are_all_alike(its_stage):
        return False
    if response.stage.argmax_of:
        return True
    inputs = (each.in_floats for each in mark.submission.key.graph if each.is_given and each.axes)
    return bool(response.values.any()) and not any(
        _is_copied_from(response, each) for each in inputs
    )


def _are_all_alike(responses: list[Response]) -> bool:
    """Each sample is worked on its own, so 1 1; 2 2 is no better than 1 1; 1 1."""
    whole = next((response for response in responses if response.part.index is None), None)
    if whole:
        has_rows = whole.stage.has_rows and len(whole.stage.axes) > 1
        rows = whole.values.reshape(whole.stage.shape[0] if has_rows else 1, -1)
    else:
        rows = np.concatenate([response.values for response in responses]).reshape(1, -1)
    unmasked = [row[np.isfinite(row)].tolist() for row in rows]
    return any(len(row) > 1 for row in unmasked) and all(len(set(row)) <= 1 for row in unmasked)


def _is_copied_from(response: Response, given: Array) -> bool:
    """The whole of an input, or a row or a column of it."""
    if response.part.index is not None:
        return given.shape == response.stage.shape and bool(
            (response.among(given) == response.values).all()
        )
    rows, size = np.atleast_2d(given), response.values.size
    copies = (
        each.reshape(-1, size) for each in (rows, rows.T) if size in (each.size, each.shape[1])
    )
    return size > 1 and any((each == response.values).all(axis=-1).any() for each in copies)
