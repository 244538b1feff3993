"""Which of a sheet's headers name answers."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

from softmax_cli.classroom.question_sheet import lettered, question_parts
from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Part, entry_of
from softmax_cli.core.stage import Stage
from softmax_cli.errors import InputError, about, did_you_mean
from softmax_cli.reading.parts import read_part, spellings, stage_named
from softmax_cli.text import folded, listed, quoted

# Headers are compared without these, so that a suggested option never needs to hold one.
UNSAFE_IN_A_SHELL = re.compile(r"""["“”„$`\\!%]""")
# A part's label as a first whole word: 1a, 1(b), (c) or d. A capital before words is a word.
_LABEL = re.compile(
    r"\s*+\(?([0-9]{1,4})?+\(?([a-z]{1,2}|[A-Z](?! )|(?<=[0-9])[A-Z])\)?[.:]?(?:\s|\Z)"
)


class _Numbered(NamedTuple):
    """A header such as probabilities_1, which may count from 0 or from 1."""

    stage: Stage
    number: int
    # As in p[1], which counts from 0 unless a full set of such headers shows otherwise.
    is_entry: bool


class Headings(NamedTuple):
    """One question's."""

    graph: Graph
    # For a form's own headers: the header, or its beginning, of each answer.
    mapped: Mapping[str, str]
    # From 1, and whether a header must have it in front, as in 2.loss.
    number: int = 1
    needs_number: bool = False

    def own_name(self, heading: str) -> str:
        """Less the question's number. It is empty if it is not this question's."""
        number, name = split_number(heading)
        return name if number == self.number or not (number or self.needs_number) else ""

    def count_in(self, cells: list[str]) -> int:
        """How many of a row's cells would name answers, were it the header."""
        if self.mapped:
            return sum(any(begins(each, cell) for each in self.mapped.values()) for cell in cells)
        names, letters = map(self.own_name, cells), self.letters.values()
        named = sum(bool(self._stage_named(name) or self._with_suffix(name)) for name in names)
        # A bare letter may as well be a student's name, in a row further down.
        marked = (cell for cell in cells if not cell.strip().split(" ")[0].isalpha())
        return named + sum(self._letter_of(cell) in letters for cell in marked)

    def lettered_columns(
        self, header: list[str], named: Collection[Part], taken: Collection[int]
    ) -> dict[Part, list[int]]:
        """Of the parts that no header has `named`, those whose label heads a column not `taken`."""
        if self.mapped and not self.graph.problem.ask:
            return {}
        letters = self.letters
        labelled: dict[str, list[int]] = defaultdict(list)
        for column, cell in enumerate(header):
            if column not in taken and (letter := self._letter_of(cell)):
                labelled[letter].append(column)
        found = {
            part: [self._column_for(part, letter, labelled[letter], header)]
            for part, letter in letters.items()
            if letter in labelled and not {part, part.whole} & {*named}
        }
        # Two letters that no part has are a word, such as id.
        unknown = [each for each in labelled if len(each) == 1 and each not in letters.values()]
        if found and unknown:
            raise InputError(
                f"{quoted(header[labelled[unknown[0]][0]])} has a label that no part has, so ask "
                "may have changed since the sheets went out. Restore it, or name each answer's "
                "column with --column."
            )
        return found

    def _column_for(self, part: Part, letter: str, columns: list[int], header: list[str]) -> int:
        number = str(self.number) if self.needs_number else ""
        with about(f"{part.name} needs --column"):
            column = _the_one_meant(number + letter, columns, header)
        if self._named_after_the_label(header[column]) in self.letters.keys() - {part}:
            parts = [f"({number}{each}) {its.name}" for its, each in self.letters.items()]
            raise InputError(
                f"{quoted(header[column])} has one answer's letter and another's name. The "
                f"question sheet has {listed(parts)}. Say which column is which, with --column."
            )
        return column

    def _named_after_the_label(self, heading: str) -> Part | None:
        words = re.sub(r"(?i)\bthe\b", "", _LABEL.sub("", heading, count=1))
        with suppress(InputError):
            return read_part(words.strip().rstrip(".:?"), self.graph)
        return None

    @property
    def letters(self) -> dict[Part, str]:
        return lettered(question_parts(self.graph, None))

    def _letter_of(self, heading: str) -> str:
        """It is empty if the header has no label of this question's, or names a stage."""
        found = _LABEL.match(heading)
        if not found or self._stage_named(heading):
            return ""
        is_own = int(found[1]) == self.number if found[1] else not self.needs_number
        return found[2].lower() if is_own else ""

    def columns(self, header: list[str]) -> dict[Part, list[int]]:
        """For each part that the headers name: its column, or one for each of its entries."""
        named = [(name, column_of(heading, header)) for name, heading in self.mapped.items()]
        with about("--column"):
            found = self._parts(named, is_strict=True)
        if self.mapped and not self.graph.problem.ask:
            return self._joined(found)
        taken = {part.stage for part in found}
        others = [
            (self.own_name(cell), n) for n, cell in enumerate(header) if n not in found.values()
        ]
        others = [(name, n) for name, n in others if self._stage_named(name) not in taken]
        return self._joined(self._parts(others, is_strict=False) | found)

    def _stage_named(self, name: str) -> str | None:
        return stage_named(name, spellings(self.graph))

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
            same_stage = [other for other in parts if other.stage == part.stage]
            if any(other == part or None in (other.index, part.index) for other in same_stage):
                raise InputError(
                    f"two columns hold {part.stage}. Keep one, or choose with --column."
                )
            parts[part] = column
        return parts

    def _part(self, name: str, *, is_strict: bool) -> Part | None:
        """A stage's own name is never passed over. "h" or "Loss (nats)" may be anything."""
        stage = self._stage_named(name)
        try:
            return read_part(name.strip(), self.graph) if stage or is_strict else None
        except InputError:
            if is_strict or folded(name) == folded(stage or ""):
                raise
            return None

    def _with_suffix(self, name: str) -> Part | _Numbered | None:
        """probabilities_0 or probabilities_cat."""
        known, text = spellings(self.graph), folded(name)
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
        first = self.graph.problem.count_from or int(numbers == list(range(1, count + 1)))
        if first <= numbers[0] and numbers[-1] - first < count:
            entries = [(entry_of(stage, (each.number - first,)), n) for each, n in columns]
            are_asked = all(part in self.graph.problem.ask for part, _ in entries)
            if len(numbers) == count or are_asked or all(each.is_entry for each, _ in columns):
                return entries
        name, first = stage.name, self.graph.problem.count_from
        raise InputError(
            f"the columns for {name} are incomplete. Give {name}_{first} to "
            f"{name}_{first + count - 1}. One entry alone is headed {name}[{first}]."
        )

    def _joined(self, found: dict[Part, int]) -> dict[Part, list[int]]:
        columns: dict[Part, list[int]] = defaultdict(list)
        whole = self.graph.wholes(found)
        for part in self.graph.in_order(found):
            columns[whole[part]].append(found[part])
        return dict(columns)


def split_number(heading: str) -> tuple[int | None, str]:
    """2.loss is the loss of question 2."""
    found = re.fullmatch(r"(?s)\s*([0-9]{1,4})\.\s*(\D.*)", heading)
    return (int(found[1]), found[2]) if found else (None, heading)


def begins(beginning: str, heading: str) -> bool:
    return bool(_plain(beginning)) and _plain(heading).startswith(_plain(beginning))


def _plain(heading: str) -> str:
    return folded(UNSAFE_IN_A_SHELL.sub("", heading))


def column_of(heading: str, header: list[str]) -> int:
    begun = {n: _plain(other) for n, other in enumerate(header) if begins(heading, other)}
    if re.search(r"\d\Z", heading):
        # Q1 is not the beginning of Q10.
        number = re.compile(r"\W*".join(map(re.escape, _plain(heading))) + r"\d", re.I)
        begun = {n: own for n, own in begun.items() if not number.match(header[n].strip())}
    if not begun:
        hint = did_you_mean(heading, header) or f" It has {listed([*map(quoted, header)])}."
        raise InputError(f"no column is headed {quoted(heading)}.{hint}")
    return _the_one_meant(heading, [*begun], header)


def _the_one_meant(heading: str, columns: list[int], header: list[str]) -> int:
    """Of several headers that begin alike, the one that begins all the others."""
    begun = {n: _plain(header[n]) for n in columns}
    meant = [
        n for n, own in begun.items() if all(other.startswith(own) for other in begun.values())
    ]
    if len(meant) > 1:
        raise InputError(f"two columns are headed {quoted(heading)}. Rename one.")
    if not meant:
        some = listed([quoted(header[n]) for n in begun], limit=3)
        raise InputError(f"{quoted(heading)} begins {some}. Give more of the header.")
    return meant[0]
