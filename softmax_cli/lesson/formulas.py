"""A person's own formulas, stated for somebody who is to work them."""

from collections.abc import Iterable, Iterator

from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Part
from softmax_cli.core.stage import Stage
from softmax_cli.document import Block, Words
from softmax_cli.lesson.stage_lines import rule
from softmax_cli.maths.formula import entries_in
from softmax_cli.ops.loss import what_y_is
from softmax_cli.text import listed


def resting_on(graph: Graph, parts: Iterable[Part]) -> list[Stage]:
    """All that these answers are worked from. A gradient rests on the formula of the loss too."""
    names = {name for part in parts for name in (part.stage, *graph.sources(part.stage))}
    if graph.problem.has_own_loss and "grad_logits" in names:
        names |= {"loss", *graph.sources("loss")}
    return [stage for stage in graph if stage.name in names]


def formulas_stated(graph: Graph, parts: Iterable[Part]) -> Iterator[Block]:
    """And what the working's own letters in them stand for."""
    own = [s for s in resting_on(graph, parts) if s.name in graph.problem.let and not s.is_given]
    yield from map(rule, own)
    entries = (entry for s in own for entry in entries_in(s.wording.heading or s.forms[0]))
    used = dict.fromkeys(graph[entry.variable.name] for entry in entries)
    letters = [
        f"{stage.symbol.plain} for {stage.wording.noun}"
        for stage in used
        if not (stage.is_given or stage.written_as)
    ]
    said = [f"The formulas have {listed(letters)}."] if letters else []
    said += [what_y_is(stage) for stage in used if stage.name == "target"]
    if said:
        yield Words(" ".join(said))
