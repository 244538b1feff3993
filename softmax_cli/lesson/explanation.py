"""The whole lesson, in order."""

from collections.abc import Callable

from softmax_cli.core.solution import Solution
from softmax_cli.document.blocks import Document, Lines, Section, aside
from softmax_cli.document.figures import Figure
from softmax_cli.document.maths import gives
from softmax_cli.lesson import backward, forward
from softmax_cli.lesson.inputs import heading, inputs
from softmax_cli.lesson.result import result, stages_at_a_glance
from softmax_cli.lesson.view import View

# The section that works each stage.
SECTIONS: dict[str, Callable[[View], Section]] = {
    "products": forward.dot_products,
    "dot_products": forward.dot_products,
    "logits": forward.bias_add,
    "scaled": forward.temperature,
    "max": forward.max_shift,
    "shifted": forward.max_shift,
    "exp": forward.exponentials,
    "sum": forward.normalize,
    "probabilities": forward.normalize,
    "prediction": result,
    "loss": backward.loss,
    "grad_logits": backward.logits_gradient,
    "grad_b2": backward.bias_gradient,
    "grad_W2": backward.weights_gradient,
    "grad_hidden": backward.hidden_gradient,
}
_AT_A_GLANCE = ("logits", "scaled", "max", "shifted", "exp", "sum", "probabilities")


def explanation(solution: Solution, top: int | None = None) -> Document:
    view = View(solution, top)
    sections = worked_stages(view, solution.stages)
    numbered = [s._replace(title=f"{n}. {s.title}") for n, s in enumerate(sections, 1)]
    return [*heading(view), inputs(view), *numbered]


def worked_stages(view: View, stages: list[str]) -> list[Section]:
    writers = dict.fromkeys(
        stages_at_a_glance if view.is_large and stage in _AT_A_GLANCE else SECTIONS[stage]
        for stage in stages
        if stage in SECTIONS and (stage != "logits" or view.problem.layer)
    )
    sections = []
    noted = view.notation.on_paper
    for write in writers:
        section = write(view)
        if not noted and write is not result and _carries_digits(section, view.notation.digits):
            note = aside(
                "Full precision is carried, so a last digit may differ: see --round-steps."
            )
            section, noted = section._replace(blocks=[*section.blocks, note]), True
        sections.append(section)
    return sections


def _carries_digits(section: Section, digits: int) -> bool:
    """Whether the figures shown on some line do not give the result shown."""
    return any(
        isinstance(outcome := line.parts[-1], Figure) and not gives(part, outcome, digits)
        for block in section.blocks
        if isinstance(block, Lines)
        for line in block.lines
        for part in line.parts[:-1]
    )
