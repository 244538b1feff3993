"""The top of a page: what was worked, and what came of it."""

from collections.abc import Iterator, Sequence

from softmax_cli.core.problem import Part
from softmax_cli.document import Block, Section, Words, aside
from softmax_cli.lesson.answers import answers_asked, is_a_matrix
from softmax_cli.lesson.brief import results
from softmax_cli.lesson.comparisons import temperatures_table
from softmax_cli.lesson.extras import how_the_loss_moved
from softmax_cli.lesson.view import View
from softmax_cli.text import counted, listed

_REACHED = {"loss": "the loss", "gradients": "the gradients", "update": "a step of descent"}


def summary(views: Sequence[View]) -> Section:
    """There is a view for each temperature."""
    first, parts = views[0], results(views[0].solution)
    has_step = not first.problem.ask and "new_loss" in first.graph
    blocks: list[Block] = [Words(f"This page works {listed([*_what_is_worked(first, parts)])}.")]
    if views[1:] and not first.problem.ask:
        blocks.append(aside(f"At each temperature{first.for_row(0)}:"))
        return Section("", [*blocks, temperatures_table(views)])
    if has_step:
        blocks += how_the_loss_moved(first)
        # Its gradients and new weights would fill the screen.
        parts = [part for part in parts if first.graph[part.stage].phase == "probabilities"]
    short = [part for part in parts if not is_a_matrix(first, part)]
    return Section("", [*blocks, *answers_asked(views, short or parts[-1:])])


def _what_is_worked(view: View, parts: list[Part]) -> Iterator[str]:
    graph, rows = view.graph, view.rows
    names = graph.with_sources(*(part.stage for part in parts))
    of_each = f" for {counted(rows.size, rows.noun)}" if rows.size > 1 else ""
    if layers := sum(layer.W.name in names for layer in graph.layers):
        yield "one layer" if layers == 1 else "two layers"
    if view.problem.network == "attention":
        yield f"attention{of_each}"
    elif graph.result.name in names and graph.softmax_steps:
        yield f"the softmax{of_each}"
    elif not layers:
        yield f"the {graph.scores.wording.noun}{of_each}"
    phases = {graph[name].phase for name in names}
    for phase, words in _REACHED.items():
        if phase in phases and (phase != "loss" or "loss" in names):
            yield words
    own = (name for name in view.problem.let if name in names and name != "loss")
    yield from (name for name in own if not graph[name].is_given)
