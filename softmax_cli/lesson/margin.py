"""Why this class and not that one: a wide layer's winning margin, broken into its causes."""

from softmax_cli.core.stage import Stage
from softmax_cli.document.blocks import Bar, Cell, Lines, Section, Symbol, Table, aside, line
from softmax_cli.document.focus import descending, ranking, split
from softmax_cli.document.maths import Tagged, minus
from softmax_cli.lesson.section import feeds
from softmax_cli.lesson.view import View
from softmax_cli.maths.arithmetic import calculating, floats
from softmax_cli.maths.figures import Figure
from softmax_cli.text import counted

# How many activations are named on each side.
_EACH_WAY = 4


def rivals(view: View) -> tuple[int, int] | None:
    """The predicted class, and the target if it lost or else the runner-up."""
    problem = view.problem
    masked = problem.masked[0].tolist()
    winner, *others = (j for j in descending(ranking(view.solution)) if not masked[j])
    if problem.target is not None and (wanted := int(problem.target[0].argmax())) in others:
        return winner, wanted
    return (winner, others[0]) if others else None


def margin(view: View, dot: Stage, winner: int, rival: int) -> Section:
    inputs, weights, *_ = view.needs(dot)
    logits, x = view.plan.after(dot.name), view.symbol(inputs).plain
    result = view.notation.result
    with calculating():
        h, columns = view.values(inputs)[0], view.values(weights)[:, [winner, rival]]
        gaps = columns[:, 0].astype(h.dtype) - columns[:, 1]
        shares = h * gaps
        total = result(view.values(logits)[0, winner] - view.values(logits)[0, rival])
        biases = [view.values(bias)[0] for bias in view.needs(logits)[1:]]
        head_start = [Tagged(result(bias[winner] - bias[rival]), "bias") for bias in biases]
    order, sizes = descending(shares), floats(shares)
    units = [i for i in order[:_EACH_WAY] if sizes[i] > 0]
    units += [i for i in order[-_EACH_WAY:] if sizes[i] < 0]
    named = split(len(h), units)
    terms = view.adding_up(
        [
            *head_start,
            *(Tagged(result(shares[i]), f"{x}[{i}]") for i in units),
            Tagged(result(named.total_of_rest(shares)), counted(len(named.rest), "other")),
        ],
        total,
    )
    blank: tuple[Cell, Cell] = "", ""
    factors = [
        *[blank] * len(biases),
        *((view.figure(inputs, i), result(gaps[i])) for i in units),
        blank,
    ]
    causes = [term for term in terms if isinstance(term, Tagged)]
    longest = max(abs(float(figure.value)) for figure, _ in causes) or 1.0
    rows = [
        [tag, *both, figure, *_bars(figure, longest)]
        for (figure, tag), both in zip(causes, factors, strict=True)
    ]
    won, lost = (view.problem.classes.in_words(j) for j in (winner, rival))
    why = (
        f"Each {feeds(view, inputs)} adds to the margin its value times the gap between its "
        "weights for the two classes."
    )
    difference = minus(view.figure(logits, winner), view.figure(logits, rival))
    closing = Lines("", None, [line(Symbol("margin", r"\text{margin}"), difference, total)])
    table = Table(["cause", x, "weight gap", "adds", "against", "for"], rows)
    return Section(f"Why {won}, and not {lost}", [aside(why), table, closing])


def _bars(figure: Figure, longest: float) -> list[Bar]:
    share = float(figure.value) / longest
    return [Bar(min(share, 0)), Bar(max(share, 0))]
