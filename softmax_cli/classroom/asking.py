"""What a quiz or a question sheet asks for, where the problem does not say."""

from collections.abc import Collection, Iterable
from itertools import chain, count, product
from string import ascii_lowercase
from typing import get_args

from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Part
from softmax_cli.core.stage import Phase, Visibility
from softmax_cli.errors import Advice, InputError, setting
from softmax_cli.lesson.stage_lines import copied_by
from softmax_cli.networks import refuse_without_a_loss

PHASES: tuple[Phase, ...] = get_args(Phase)


def quiz_parts(graph: Graph, through: Phase | None) -> list[Part]:
    """A quiz leads up to each result through its steps, and asks none that repeats another."""
    parts = _parts(graph, through, ["quiz", "question"])
    repeated = {part: copied_by(graph[part.stage]) for part in parts if not graph.problem.ask}
    asked = {graph[part.stage] for part in parts}
    return [part for part in parts if not ((it := repeated.get(part)) and it.variable in asked)]


def question_parts(graph: Graph, through: Phase | None) -> list[Part]:
    return _parts(graph, through, ["question"])


def _parts(graph: Graph, through: Phase | None, visibilities: Collection[Visibility]) -> list[Part]:
    """Left to itself, it goes as far as explain would."""
    has_step = "learning_rate" in graph
    if through not in (None, "probabilities"):
        refuse_without_a_loss(graph, f"--through {through}")
    if through == "update" and not has_step:
        raise InputError(
            "--through update needs a learning rate.",
            Advice("Add one, as in {}.", setting("learning_rate", "0.1")),
        )
    reached = PHASES[: PHASES.index(through or ("update" if has_step else "loss")) + 1]
    stages = (
        stage
        for stage in graph
        if stage.visibility in visibilities
        if stage.phase in reached or (stage.name in graph.problem.let and not through)
    )
    return list(graph.problem.ask) or [stage.as_part for stage in stages]


def lettered(parts: Iterable[Part]) -> dict[Part, str]:
    """As a question sheet letters them: a to z, and then aa."""
    letters = (product(ascii_lowercase, repeat=length) for length in count(1))
    return dict(zip(parts, map("".join, chain.from_iterable(letters)), strict=False))
