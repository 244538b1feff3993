"""A problem that can be worked, but may not be the one that was meant."""

from collections.abc import Iterator

import numpy as np

from softmax_cli.core.graph import Graph
from softmax_cli.maths.arithmetic import floats

# Probabilities that were rounded to 2 decimals miss 1 by about this much.
_NEARLY_ONE = 0.015
SINGLE_LOGIT = (
    "With a single logit, softmax always gives 1. For a sigmoid's two classes, "
    "add a second logit of 0"
)


def probably_meant(graph: Graph, *, is_working_shown: bool = False) -> Iterator[str]:
    problem = graph.problem
    if not is_working_shown:
        yield from problem.left_out
    for name in ("L", "Loss") if "loss" in graph and not problem.has_own_loss else ():
        if name in problem.let:
            yield f"{name} does not replace the loss. If it is meant to, call it loss."
    is_single = graph.result.shape[1] == 1
    if is_single and problem.network == "attention":
        yield "A single key always gets a weight of 1. Put ; between the tokens' rows."
    elif is_single:
        yield f'{SINGLE_LOGIT}, as in --logits "2 0".'
    elif "logits" in problem.arrays:
        values = floats(problem.arrays["logits"])
        are_shares = ((values >= 0) & (values <= 1)).all() and (values % 1).any()
        if are_shares and (np.abs(values.sum(axis=-1) - 1) <= _NEARLY_ONE).all():
            yield "These logits add up to 1. If they are probabilities, use --probabilities."
