"""What every gradient has: its name, its symbol and a sign that may be flipped."""

from collections.abc import Iterable, Iterator

from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Mistake, Stage, Topic
from softmax_cli.maths.formula import Formula
from softmax_cli.maths.variable import Symbol, letter


def gradient(
    net: Graph,
    of: Stage,
    letters: str,
    formula: Formula,
    topic: Topic,
    short: str = "",
    name: str = "",
) -> Stage:
    """∂L/∂ of a stage. One that later formulas use may have a `short` letter too."""
    in_full = partial_of(of.symbol)
    stage = Stage(
        f"grad_{name or of.name}",
        letters,
        formula,
        symbol=letter(short) if short else in_full,
        also_called=in_full if short else None,
        noun=f"the gradient of {of.symbol.plain}",
        topic=topic,
        is_transposed=of.is_transposed,
    )
    return net.add(stage)


def partial_of(symbol: Symbol) -> Symbol:
    return Symbol(f"∂L/∂{symbol.plain}", rf"\partial L / \partial {symbol.tex}")


def and_flipped(g: Stage, mistakes: Iterable[Mistake] = ()) -> Iterator[Mistake]:
    yield from mistakes
    yield Mistake(
        "gradient_sign",
        -g[g.letters],
        "the sign of the gradient is flipped",
        "It is p - y, not y - p. The minus sign belongs to the update step.",
    )
