"""Lines of arithmetic set out in fixed-width text, aligned where there is room."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

from softmax_cli.document.blocks import Line
from softmax_cli.render.layout import in_runs
from softmax_cli.render.plain import pieces

# The parts of a line, each as the pieces that it may break between.
Chain: TypeAlias = list[list[str]]


def set_out(lines: Sequence[Line], room: int) -> list[list[str]]:
    """The rows of text for each line, in the tidiest arrangement that fits."""
    chains = [_chain(line) for line in lines]
    aligned = _aligned(chains)
    for choice in (aligned, chains):
        if all(len(_joined(chain)) <= room for chain in choice):
            return [[_joined(chain)] for chain in choice]
    if all(len(chain) > 2 for chain in chains):
        for choice in (aligned, chains):
            rows = [[_joined(chain[:1]).rstrip(), _joined(chain[1:])] for chain in choice]
            if all(len(row) <= room for pair in rows for row in pair):
                return rows
    return [_broken(chain, room) for chain in chains]


def _chain(line: Line) -> Chain:
    chain = [pieces(part) for part in line.parts]
    for part, relation in zip(chain[1:], line.relations, strict=True):
        part[0] = f"{relation} {part[0]}"
    return chain


def _joined(chain: Chain) -> str:
    return " ".join(piece for part in chain for piece in part)


def _aligned(chains: list[Chain]) -> list[Chain]:
    """Pad the lines that share a shape, so that their operators stand in columns."""
    shapes = [tuple(map(len, chain)) for chain in chains]
    widths: dict[object, int] = defaultdict(int)
    for chain, shape in zip(chains, shapes, strict=True):
        for p, part in enumerate(chain[:-1]):
            for n, piece in enumerate(part):
                widths[shape, p, n] = max(widths[shape, p, n], len(piece))
    return [
        [
            [piece.ljust(widths[shape, p, n]) for n, piece in enumerate(part)]
            for p, part in enumerate(chain)
        ]
        for chain, shape in zip(chains, shapes, strict=True)
    ]


def _broken(chain: Chain, room: int) -> list[str]:
    """Break before a relation where that is enough, else between terms, else between words."""
    rows: list[str] = []
    for part in chain:
        whole = " ".join(part)
        if rows and len(rows[-1]) + 1 + len(whole) <= room:
            rows[-1] += " " + whole
            continue
        atoms = [
            atom for piece in part for atom in (piece.split() if len(piece) > room else [piece])
        ]
        rows += [" ".join(run) for run in in_runs(atoms, len, room)]
    return rows
