"""Which part of an answer's text is marked, where a remark stands beside it."""

from collections.abc import Iterator
from typing import NamedTuple

from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Part
from softmax_cli.errors import InputError
from softmax_cli.reading.parts import read_part
from softmax_cli.reading.text import prose
from softmax_cli.reading.text.chains import last_bracket, statements
from softmax_cli.reading.text.fillers import FILLERS
from softmax_cli.text import listed, quoted


class Remarked(NamedTuple):
    answer: str
    remarks: tuple[str, ...] = ()


def statements_for(text: str, part: Part, graph: Graph) -> Iterator[Remarked]:
    """All the text and then, of several chains, the one that names the part or has no name."""
    text, remarks = _less_its_bracket(text, part, graph)
    yield Remarked(text, remarks)
    chains = statements(text)
    own = [each for each in chains if not each.name or _may_name(each.name, part, graph)]
    if len(own) > 1:
        both = listed([quoted(each.text) for each in own], limit=3)
        raise InputError(f"{both} may each be the answer. Give one.")
    if own and len(chains) > 1:
        others = (each.text for each in chains if each is not own[0])
        yield Remarked(own[0].text, (*others, *remarks))


def _less_its_bracket(text: str, part: Part, graph: Graph) -> Remarked:
    """Less a last bracket with another value, another unit, or a class's probability."""
    stage, bracket = graph[part.stage], last_bracket(text)
    if bracket is None:
        return Remarked(text)
    unit = prose.unit_in(bracket.before) or stage.marking.unit
    is_a_remark = (
        (bracket.name and not _may_name(bracket.name, part, graph))
        or (unit and bracket.unit not in ("", unit))
        or (stage.argmax_of and part.size_in(stage) == 1 and bracket.is_a_share)
    )
    return Remarked(bracket.before, (bracket.inside,)) if is_a_remark else Remarked(text)


def _may_name(name: str, part: Part, graph: Graph) -> bool:
    """A word such as "answer" may name anything."""
    try:
        named = read_part(name, graph)
    except InputError:
        return name.lower() in FILLERS
    return named in (part, part.whole)
