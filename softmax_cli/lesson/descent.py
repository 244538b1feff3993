"""One step of gradient descent, and what it does to the result."""

from softmax_cli.core.blocks.descent import new, old
from softmax_cli.core.stage import Stage
from softmax_cli.document.blocks import Block, Lines, Section, Table, Words, aside, line
from softmax_cli.document.maths import Product, minus
from softmax_cli.lesson.backward import corner_of
from softmax_cli.lesson.layers import layer_formula, layer_lines
from softmax_cli.lesson.loss import loss_line
from softmax_cli.lesson.section import with_every_sample
from softmax_cli.lesson.symbols import formula, indexed, partial
from softmax_cli.lesson.view import View


def update(view: View, stage: Stage) -> Section:
    before, rate, gradient = view.needs(stage)
    after, name = view.symbol(stage), view.symbol(before)
    if before.is_a("weights"):
        corner = corner_of(view, gradient)
        places = [(corner.rows[a], corner.columns[b]) for a, b in corner.worked]
    else:
        places = [(0, j) for j in view.columns(gradient).shown]
    lines = [
        line(
            indexed(after._replace(plain=name.plain), *stage.in_view((i, j))),
            minus(
                view.figure(before, j, i), Product(view.figure(rate), view.figure(gradient, j, i))
            ),
            view.figure(stage, j, i),
        )
        for i, j in places
    ]
    rule = formula(
        "<new> = <old> - rate × <slope>",
        r"<new> = <old> - \text{rate} \times <slope>",
        new=after,
        old=name,
        slope=partial(name),
    )
    what = "weight" if before.is_a("weights") else "bias"
    why = f"Each {what} moves against its gradient, by the learning rate."
    if len(lines) < stage.size:
        why += f" Worked here: {len(lines)} of {stage.size:,}."
    blocks: list[Block] = [aside(why), Lines(what, rule, lines)]
    if before.is_a("weights") and corner.values.size == stage.size:
        rows, columns = map(range, stage.shape)
        blocks.append(view.matrix(stage, f"laid out as {name.plain} is", rows, columns))
    return Section(f"Step: new {name.plain}", blocks)


def after_the_step(view: View, loss: Stage) -> Section:
    plan, classes = view.plan, view.problem.classes
    logits, p = (plan.before(loss.name, role) for role in ("logits", "probabilities"))
    assert logits and p
    blocks: list[Block] = [aside("The same work again, with the new weights.")]
    if len(view.problem.layers) > 1:
        z1, hidden = plan[new("z1")], plan[new("hidden")]
        blocks.append(Lines("unit", layer_formula(view, z1), layer_lines(view, z1)))
        if not len((units := view.columns(hidden)).rest):
            blocks.append(view.matrix(hidden, "after the activation", [0], units.shown))
    if not view.is_large:
        blocks.append(Lines("class", layer_formula(view, logits), layer_lines(view, logits)))
    rows = [
        (classes.name_of(j), view.figure(plan[old(p.name)], j), view.figure(p, j))
        for j in view.classes.shown
    ]
    blocks.append(Table(["class", "p before", "p after"], rows))
    blocks = list(with_every_sample(view, p, Section("", blocks)).blocks)
    if loss.is_a("cross_entropy"):
        blocks.append(Lines("", None, [loss_line(view, loss)]))
    return Section("After the step", [*blocks, _verdict(view, plan[old(loss.name)], loss)])


def _verdict(view: View, before: Stage, after: Stage) -> Words:
    was, now = view.figure(before), view.figure(after)
    if was.value == now.value:
        return Words(f"The loss stays at {'about ' * now.rounded}{now.text}.", "strong")
    if now.value < was.value:
        return Words(f"The loss falls from {was.text} to {now.text}.", "strong")
    return Words(
        f"The loss rises from {was.text} to {now.text}. The step may be too long.", "strong"
    )
