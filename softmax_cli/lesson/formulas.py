"""A person's own formulas, stated for somebody who is to work them."""

from collections.abc import Iterable, Iterator, Sequence

from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Part
from softmax_cli.core.stage import Stage
from softmax_cli.document import Block, Words
from softmax_cli.lesson.stage_lines import rule
from softmax_cli.maths.formula import Entry, Formula, Named, parts_of
from softmax_cli.ops.loss import what_y_is
from softmax_cli.text import listed


def resting_on(graph: Graph, parts: Iterable[Part]) -> list[Stage]:
    """All that these answers are worked from. A gradient rests on the formula of the loss too."""
    names = graph.with_sources(*(part.stage for part in parts))
    if graph.problem.has_own_loss and "grad_logits" in names:
        names |= graph.with_sources("loss")
    return [stage for stage in graph if stage.name in names]


def formulas_stated(graph: Graph, parts: Sequence[Part]) -> Iterator[Block]:
    """And what the working's own letters in them stand for."""
    stages = resting_on(graph, parts)
    own = [s for s in stages if s.name in graph.problem.let and not s.is_given]
    yield from map(rule, own)
    used = dict.fromkeys(graph[name] for s in own for name in _named_in(s.wording.heading))
    letters = [
        f"{stage.symbol.plain} for {stage.wording.noun}"
        for stage in used
        if not (stage.is_given or stage.name in graph.problem.let)
    ]
    said = [f"The formulas have {listed(letters)}."] if letters else []
    measures = (s for s in stages if s.visibility == "on request" and own)
    if any("target" in _named_in(s.wording.heading or s.forms[0]) for s in (*own, *measures)):
        said.append(what_y_is(graph["target"]))
    if said:
        yield Words(" ".join(said))


def _named_in(formula: Formula | None) -> list[str]:
    """The stages that a reader sees in it. p[target] shows p, and not y."""
    match formula:
        case Entry(variable):
            return [variable.name]
        case Named(body=body):
            return _named_in(body)[-1:]
    return [name for part in (parts_of(formula) if formula else ()) for name in _named_in(part)]
