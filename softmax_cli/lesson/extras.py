"""What some sections have besides their lines of arithmetic."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from softmax_cli.document import Block, Words, aside
from softmax_cli.lesson.cut import where_the_cut_falls
from softmax_cli.lesson.margin import margin
from softmax_cli.lesson.results import result_table
from softmax_cli.lesson.view import View
from softmax_cli.maths.variable import EQUALS, Symbol, joined
from softmax_cli.ops.loss import adds_up_exactly
from softmax_cli.ops.softmax import can_do_without_the_shift


def _why_p_less_y(view: View, row: int) -> Iterator[Block]:
    has_the_usual_loss = "target" in view.graph and not {"loss", "L"} & {*view.problem.let}
    if not (has_the_usual_loss and adds_up_exactly(view.graph["target"])):
        return
    loss = "the loss" if view.problem.log_base == "e" else "the loss in nats"
    over = " / T" if "temperature" in view.graph else ""
    gap = Symbol("(p[j] - y[j])", "(p_j - y_j)") if over else Symbol("p[j] - y[j]", "p_j - y_j")
    yield aside(f"For {loss}, the chain rule then gives p - y, since the target y adds up to 1:")
    yield joined(
        Symbol("∂L/∂z[j]", r"\frac{\partial L}{\partial z_j}"),
        EQUALS,
        Symbol("-Σ y[i] / p[i] × J[i,j]", r"-\sum_i \frac{y_i}{p_i} J[i,j]"),
        EQUALS,
        Symbol("-Σ y[i] × (δ[i,j] - p[j])", r"-\sum_i y_i (\delta_{ij} - p_j)"),
        over,
        EQUALS,
        gap,
        over,
    )


def _how_to_leave_the_shift_out(view: View, row: int) -> Iterator[Block]:
    is_asked = view.problem.without_the_shift().shifts
    scores = view.solution[view.graph.softmax_input.name]
    if view.style.names_options and not is_asked and can_do_without_the_shift(scores):
        yield aside("If your course does without this step, add --no-shift.")


def how_the_loss_moved(view: View, row: int = 0) -> Iterator[Block]:
    loss = view.graph["loss"]
    index = (0,) * len(loss.axes)
    was, now = (view.figure(stage, *index) for stage in (loss, view.graph[f"new_{loss.name}"]))
    if was.value == now.value:
        said = f"stays at {'about ' if now.rounded else ''}{now.text}."
    elif now.value < was.value:
        said = f"falls from {was.text} to {now.text}."
    else:
        said = f"rises from {was.text} to {now.text}. The step may be too long."
    yield Words(f"The loss {said}", "strong")


# For the row that is being worked.
Blocks: TypeAlias = Callable[[View, int], Iterable[Block]]

# By the `extras` of a topic: what stands before its lines, and what after them.
BEFORE: dict[str, Blocks] = {"result": result_table, "cut": where_the_cut_falls}
AFTER: dict[str, Blocks] = {
    "result": margin,
    "no shift": _how_to_leave_the_shift_out,
    "chain rule": _why_p_less_y,
    "change of loss": how_the_loss_moved,
}
