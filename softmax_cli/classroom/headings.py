"""Which of a sheet's headers name answers."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Part
from softmax_cli.core.stage import Stage
from softmax_cli.errors import InputError, about, did_you_mean
from softmax_cli.reading.parts import entry_of, read_part, spellings, stage_named
from softmax_cli.text import folded, listed, quoted


class _Numbered(NamedTuple):
    """A header such as probabilities_1, which may count from 0 or from 1."""

    stage: Stage
    number: int
    # As in p[1], which counts from 0 unless a full set of such headers shows otherwise.
    is_entry: bool


class Headings(NamedTuple):
    graph: Graph
    # For a form's own headers: the header, or its beginning, of each answer.
    mapped: Mapping[str, str]

    def stage_named(self, heading: str) -> str | None:
        return stage_named(heading, self.graph.problem.network)

    def count_in(self, cells: list[str]) -> int:
        """How many of a row's cells would name answers, were it the header."""
        if not self.mapped:
            return sum(bool(self.stage_named(cell) or self._with_suffix(cell)) for cell in cells)
        beginnings = tuple(map(folded, self.mapped.values()))
        return sum(folded(cell).startswith(beginnings) for cell in cells)

    def columns(self, header: list[str]) -> dict[Part, list[int]]:
        """For each part that the headers name: its column, or one for each of its entries."""
        named = [(name, column_of(heading, header)) for name, heading in self.mapped.items()]
        with about("--column"):
            found = self._parts(named, is_strict=True)
        if self.mapped and not self.graph.problem.ask:
            return self._joined(found)
        taken = {part.stage for part in found}
        others = [(cell, n) for n, cell in enumerate(header) if n not in found.values()]
        others = [(cell, n) for cell, n in others if self.stage_named(cell) not in taken]
        return self._joined(self._parts(others, is_strict=False) | found)

    def _parts(self, named: list[tuple[str, int]], *, is_strict: bool) -> dict[Part, int]:
        found: list[tuple[Part, int]] = []
        numbered: dict[str, list[tuple[_Numbered, int]]] = defaultdict(list)
        for name, column in named:
            meaning = self._with_suffix(name) or self._part(name, is_strict=is_strict)
            if isinstance(meaning, _Numbered):
                numbered[meaning.stage.name].append((meaning, column))
            elif meaning:
                found.append((meaning, column))
        for name, columns in numbered.items():
            found += self._counted(self.graph[name], columns)
        parts: dict[Part, int] = {}
        for part, column in found:
            if any(
                p.stage == part.stage and (p == part or None in (p.place, part.place))
                for p in parts
            ):
                raise InputError(
                    f"two columns hold {part.stage}. Keep one, or choose with --column."
                )
            parts[part] = column
        return parts

    def _part(self, name: str, *, is_strict: bool) -> Part | None:
        """A stage's own name is never passed over. "h" or "Loss (nats)" may be anything."""
        stage = self.stage_named(name)
        try:
            return read_part(name.strip(), self.graph) if stage or is_strict else None
        except InputError:
            if is_strict or folded(name) == folded(stage or ""):
                raise
            return None

    def _with_suffix(self, name: str) -> Part | _Numbered | None:
        """probabilities_0 or probabilities_cat."""
        known, text = spellings(self.graph.problem.network), folded(name)
        start = max((each for each in known if text.startswith(each)), key=len, default=text)
        if start == text or known[start] not in self.graph.listed:
            return None
        stage, rest = self.graph[known[start]], text.removeprefix(start)
        if len(axes := stage.in_view(stage.axes)) != 1:
            return None
        suffix = rest.strip("[]()")
        names = [*map(folded, axes[0].names or ())]
        if suffix in names and (len(start) > 1 or "_" in name or suffix.isdecimal()):
            return entry_of(stage, (names.index(suffix),))
        is_number = re.fullmatch("[0-9]{1,9}", suffix)
        return _Numbered(stage, int(suffix), suffix != rest) if is_number else None

    def _counted(
        self, stage: Stage, columns: list[tuple[_Numbered, int]]
    ) -> list[tuple[Part, int]]:
        numbers, count = sorted(each.number for each, _ in columns), stage.size
        first = int(numbers == list(range(1, count + 1)))
        if numbers[-1] - first < count:
            entries = [(entry_of(stage, (each.number - first,)), n) for each, n in columns]
            are_asked = all(part in self.graph.problem.ask for part, _ in entries)
            if len(numbers) == count or are_asked or all(each.is_entry for each, _ in columns):
                return entries
        name = stage.name
        raise InputError(
            f"the columns for {name} are incomplete. Give {name}_0 to {name}_{count - 1}, "
            f"or {name}_1 to {name}_{count}. One entry alone is headed {name}[0]."
        )

    def _joined(self, found: dict[Part, int]) -> dict[Part, list[int]]:
        columns: dict[Part, list[int]] = defaultdict(list)
        whole = self.graph.wholes(found)
        for part in self.graph.in_order(found):
            columns[whole[part]].append(found[part])
        return dict(columns)


def column_of(heading: str, header: list[str]) -> int:
    """Where it begins several headers, the one that begins all the others is meant."""
    begun = {
        n: folded(other)
        for n, other in enumerate(header)
        if folded(other).startswith(folded(heading))
    }
    if not begun:
        hint = did_you_mean(heading, header) or f" It has {listed([*map(quoted, header)])}."
        raise InputError(f"no column is headed {quoted(heading)}.{hint}")
    meant = [
        n for n, own in begun.items() if all(other.startswith(own) for other in begun.values())
    ]
    if len(meant) > 1:
        raise InputError(f"two columns are headed {quoted(heading)}. Rename one.")
    if not meant:
        some = listed([quoted(header[n]) for n in begun], limit=3)
        raise InputError(f"{quoted(heading)} begins {some}. Give more of the header.")
    return meant[0]
