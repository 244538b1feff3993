"""A problem that can be worked, but may not be the one that was meant."""

from collections.abc import Iterator

import numpy as np

from softmax_cli.core.problem import Problem
from softmax_cli.maths.arithmetic import floats

# Probabilities that were rounded to 2 decimals miss 1 by about this much.
_NEARLY_ONE = 0.015


def probably_meant(problem: Problem, *, is_working_shown: bool = False) -> Iterator[str]:
    if not is_working_shown:
        yield from problem.left_out
    last = next(
        (problem.arrays[key] for key in ("W2", "logits", "probabilities") if key in problem.arrays),
        None,
    )
    if last is not None and last.shape[1] == 1:
        yield (
            "With a single logit, softmax always gives 1. For a sigmoid's two classes, "
            'add a second logit of 0, as in --logits "2 0".'
        )
    elif "logits" in problem.arrays:
        values = floats(problem.arrays["logits"])
        are_shares = ((values >= 0) & (values <= 1)).all() and (values % 1).any()
        if are_shares and (np.abs(values.sum(axis=-1) - 1) <= _NEARLY_ONE).all():
            yield "These logits add up to 1. If they are probabilities, use --probabilities."
