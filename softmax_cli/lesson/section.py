"""What the sections have in common."""

from collections.abc import Sequence

from softmax_cli import limits
from softmax_cli.core.stage import Stage
from softmax_cli.document.blocks import Block, Line, Lines, Section, Symbol, aside
from softmax_cli.document.maths import Product, Sum, plus
from softmax_cli.lesson.view import View
from softmax_cli.maths.arithmetic import Array, calculating
from softmax_cli.maths.figures import Figure
from softmax_cli.text import counted

# A stage, and the row or column of it that goes into a sum of products.
Strip = tuple[Stage, Array]


def section(
    view: View, stage: Stage, title: str, why: str, formula: Symbol, lines: Sequence[Line]
) -> Section:
    """Why the stage is there, its formula, and a line for each entry of the first sample."""
    axis = stage.axes[-1]
    if axis.noun not in ("class", "") and len(view.columns(stage).rest):
        why += f" Shown: the {len(lines)} largest of {counted(axis.size, axis.noun)}."
    return Section(title, [aside(why), Lines(axis.noun, formula, lines)])


def with_every_sample(
    view: View, stage: Stage, worked: Section, name: Symbol | None = None
) -> Section:
    """The section, and then the stage's values for the other samples too."""
    columns = view.columns(stage)
    if not stage.has_samples or len(columns.rest):
        return worked
    caption = f"{which_samples(view)}, a {'column' if stage.turned else 'row'} each"
    matrix = view.matrix(stage, caption, view.samples.shown, columns.shown)
    blocks: list[Block] = [*worked.blocks, matrix._replace(name=name or matrix.name)]
    return worked._replace(blocks=blocks)


def which_samples(view: View) -> str:
    samples = counted(view.problem.samples.size, "sample")
    return (
        f"the first {len(view.samples.shown)} of {samples}"
        if len(view.samples.rest)
        else f"all {samples}"
    )


def sum_of_products(
    view: View, left: Strip, right: Strip, total: Figure, tag: str, *, is_long: bool
) -> Sum:
    """Each product with its two factors or, of many, the largest and the total of the rest."""
    (left_stage, lefts), (right_stage, rights) = left, right
    if is_long:
        with calculating():
            return view.long_sum(lefts * rights, tag, total)
    products = [
        Product(view.figure_of(left_stage, a), view.figure_of(right_stage, b))
        for a, b in zip(lefts, rights, strict=True)
    ]
    return plus(*products)


def is_wide(stage: Stage) -> bool:
    """Whether a layer with this input has too many products to write out."""
    return stage.axes[-1].size > limits.FEW_UNITS


def feeds(view: View, stage: Stage) -> str:
    """What a layer's inputs are called."""
    return "activation" if view.symbol(stage).plain.endswith("h") else "input"
