"""The known mistakes as they can be made in one problem: at one stage, or at several alike."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Mistake, Stage
from softmax_cli.maths.formula import Call, Computed, Formula, Number, Sum, entries_in, nodes


@dataclass(eq=False)
class Cause:
    # For each stage at which it is made, how.
    made: Mapping[str, Mistake]
    # A mistake in how an answer was written down spoils no later stage.
    is_in_writing: bool = False
    # The stage whose values were handed in, where it is not the one that was asked for.
    taken_for: Stage | None = None

    @cached_property
    def first(self) -> Mistake:
        return next(iter(self.made.values()))

    @property
    def id(self) -> str:
        return self.first.id


Causes: TypeAlias = tuple[Cause, ...]


def in_writing(stage: Stage, id: str, done: str, instead: str) -> Cause:
    mistake = Mistake(id, stage[stage.subscripts], done, instead)
    return Cause({stage.name: mistake}, is_in_writing=True)


def can_both_be_made(one: Cause, other: Cause) -> bool:
    """A term goes wrong in one way, and only in a formula that still has it."""
    if one.id == other.id and one.made.keys() == other.made.keys():
        return False
    for name in one.made.keys() & other.made.keys():
        first, second = one.made[name], other.made[name]
        if first.stands_alone or second.stands_alone:
            return False
        is_one_term = first.at is not None and first.at == second.at
        has_a_slip = first.at is not None or second.at is not None
        either_starts_afresh = any(starts_afresh(each, name) for each in (first, second))
        if is_one_term or (has_a_slip and either_starts_afresh):
            return False
    return True


def starts_afresh(mistake: Mistake, name: str) -> bool:
    """Whether it evaluates its stage by another formula, and does not change the right values."""
    return all(entry.variable.name != name for entry in entries_in(mistake.formula))


def known_causes(graph: Graph, name: str) -> Iterator[Cause]:
    """All that could spoil a stage. A misconception is repeated wherever the same step comes."""
    alike: dict[object, dict[str, Mistake]] = defaultdict(dict)
    for stage in _steps_to(graph, name):
        for mistake in stage.mistakes:
            # Guessing a gradient of 0 is leaving the step out, which has a name of its own.
            is_before_the_step = stage.phase == "gradients" and graph[name].phase == "update"
            # Another base changes a gradient's formula, and not only the logarithms that are in it.
            is_another_base = stage.name == "log_probabilities" and mistake.convention
            is_backward = graph[name].phase in ("gradients", "update")
            if (mistake.is_a_guess and is_before_the_step) or (is_another_base and is_backward):
                continue
            yield Cause({stage.name: mistake})
            alike[mistake.id, _outline(mistake.formula)][stage.name] = mistake
    yield from (Cause(made) for made in alike.values() if len(made) > 1)


def slips(graph: Graph, name: str, in_output: int | None) -> Iterator[Cause]:
    for stage in _steps_to(graph, name):
        if stage.marking.slips:
            yield from (Cause({stage.name: slip}) for slip in stage.marking.slips(stage, in_output))


def _steps_to(graph: Graph, name: str) -> list[Stage]:
    """A mistake in the products is one in their sum, unless the products are what is marked."""
    stages = graph.leading_to(name)
    on_the_way = {stage.marking.terms for stage in stages}
    return [stage for stage in stages if stage not in on_the_way]


def _outline(formula: Formula) -> tuple[object, ...]:
    """A formula, less which stages it is of."""

    def essence(node: Formula) -> object:
        match node:
            case Call(function):
                return function.evaluate
            case Computed(evaluate):
                return evaluate
            case Sum(terms):
                return tuple(sign for sign, _ in terms)
            case Number(figure):
                return figure.text
        return type(node)

    return tuple(map(essence, nodes(formula)))
