"""Lines of arithmetic set out in fixed-width text, aligned where there is room."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import TypeAlias

from softmax_cli.maths.lines import Line
from softmax_cli.maths.printing import Printer
from softmax_cli.render.layout import in_runs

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
    chain = [Printer().pieces(part) for part in line.parts]
    for part, relation in zip(chain[1:], line.relations, strict=True):
        part[0] = f"{relation} {part[0]}"
    return chain


def _joined(chain: Chain) -> str:
    return " ".join(piece for part in chain for piece in part)


def _aligned(chains: list[Chain]) -> list[Chain]:
    """Pad each run of lines that share a shape, so that their operators stand in columns."""
    aligned: list[Chain] = []
    for _, alike in groupby(([*map(_terms, chain)] for chain in chains), _shape):
        run = list(alike)
        for parts in list(zip(*run, strict=True))[:-1]:
            for n, column in enumerate(list(zip(*parts, strict=True))):
                for part in parts:
                    part[n] = part[n].ljust(max(map(len, column)))
        aligned += run
    return aligned


def _terms(pieces: list[str]) -> list[str]:
    """What is in brackets stays together."""
    terms: list[str] = []
    for piece in pieces:
        is_open = terms and terms[-1].count("(") > terms[-1].count(")")
        terms.append(f"{terms.pop()} {piece}" if is_open else piece)
    return terms


def _shape(chain: Chain) -> list[list[list[str]]]:
    return [[re.findall("[×/^]|max", term) for term in part] for part in chain]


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
