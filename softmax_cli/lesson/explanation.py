"""The whole lesson, in order."""

from collections.abc import Callable, Iterable, Iterator

from softmax_cli.core.solution import Solution
from softmax_cli.core.stage import Stage
from softmax_cli.document.blocks import Document, Lines, Section, aside
from softmax_cli.document.maths import gives
from softmax_cli.lesson import backward, descent, layers, loss, sampling, softmax
from softmax_cli.lesson.inputs import heading, inputs, what_is_shown
from softmax_cli.lesson.margin import margin, rivals
from softmax_cli.lesson.result import at_a_glance, result
from softmax_cli.lesson.section import is_wide
from softmax_cli.lesson.view import View
from softmax_cli.maths.figures import Figure

# The wording of each kind of stage. A kind is in one of these three.
SECTIONS: dict[str, Callable[[View, Stage], Section]] = {
    "dot": layers.dot_products,
    "bias": layers.bias_add,
    "activation": layers.activation,
    "scale": softmax.temperature,
    "shift": softmax.max_shift,
    "exp": softmax.exponentials,
    "normalize": softmax.normalize,
    "prediction": result,
    "filter": sampling.filtering,
    "jacobian": softmax.jacobian,
    "cross_entropy": loss.cross_entropy,
    "reduce": loss.combined_loss,
    "error": loss.logits_gradient,
    "bias_gradient": backward.bias_gradient,
    "weight_gradient": backward.weights_gradient,
    "input_gradient": backward.input_gradient,
    "slope": backward.slope,
    "gate": backward.through_the_activation,
    "update": descent.update,
}
IN_THE_NEXT_SECTION = ("with_one", "products", "max", "sum")
NOTHING_TO_WORK = ("copy", "log")


def explanation(solution: Solution, top: int | None = None, *, on_screen: bool = True) -> Document:
    view = View(solution, top, on_screen=on_screen)
    stages = [stage for stage in solution.stages if not _is_idle(view, stage)]
    sections = worked_stages(view, stages)
    numbered = [s._replace(title=f"{n}. {s.title}") for n, s in enumerate(sections, 1)]
    opening = inputs(view)
    opening = opening._replace(blocks=[*opening.blocks, *what_is_shown(view)])
    return [*heading(solution.problem), opening, *numbered]


def _is_idle(view: View, stage: Stage) -> bool:
    """These gradients are in the JSON, but nobody works them unless asked to."""
    problem = view.problem
    if any(part.stage == stage.name for part in problem.ask):
        return False
    if stage.is_a("input_gradient"):
        return len(problem.layers) == 1 and problem.learning_rate is not None
    return stage.is_a("bias_gradient") and stage.gradient_of not in view.plan


def worked_stages(view: View, stages: Iterable[Stage]) -> list[Section]:
    leads = {lead.name: lead for stage in stages if (lead := lead_of(view, stage))}
    sections, noted = [], view.notation.on_paper
    for stage in leads.values():
        for section in _sections(view, stage):
            if not noted and not stage.is_a("prediction") and _carries_digits(view, section):
                note = "Full precision is carried, so a last digit may differ"
                note += ": see --round-steps." if view.on_screen else "."
                section, noted = section._replace(blocks=[*section.blocks, aside(note)]), True
            sections.append(section)
    return sections


def lead_of(view: View, stage: Stage) -> Stage | None:
    """The stage whose section works this one."""
    plan = view.plan
    if stage.phase == "after":
        return plan["new_loss"]
    if stage.is_given or stage.is_a("log"):
        return None
    if stage.is_a("copy"):
        return lead_of(view, plan[stage.needs[0]])
    if stage.kind in IN_THE_NEXT_SECTION or (stage.is_a("dot") and not stage.listed):
        return lead_of(view, plan.after(stage.name))
    is_a_column = stage.kind in ("bias", "scale", "shift", "exp") and stage.axes[-1].noun == "class"
    return plan["probabilities"] if is_a_column and view.is_large else stage


def _sections(view: View, stage: Stage) -> Iterator[Section]:
    if stage.phase == "after":
        yield descent.after_the_step(view, stage)
    elif stage.is_a("normalize") and view.is_large:
        yield at_a_glance(view, stage)
    elif not (view.is_large and stage is _wide_output_layer(view)):
        yield SECTIONS[stage.kind](view, stage)
    if stage.is_a("prediction") and (dot := _wide_output_layer(view)) and (pair := rivals(view)):
        yield margin(view, dot, *pair)


def _wide_output_layer(view: View) -> Stage | None:
    """Its dot products. Their largest terms are much the same for every class, and say little."""
    dot = view.plan.before("prediction", "dot")
    return dot if dot and is_wide(view.needs(dot)[0]) else None


def _carries_digits(view: View, section: Section) -> bool:
    """Whether the figures shown on some line do not give the result shown."""
    return any(
        isinstance(outcome := line.parts[-1], Figure)
        and not gives(part, outcome, view.notation.digits)
        for block in section.blocks
        if isinstance(block, Lines)
        for line in block.lines
        for part in line.parts[:-1]
    )
