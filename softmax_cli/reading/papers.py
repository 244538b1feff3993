"""A student's text as named answers. One rule cuts it: a stage's name starts an answer wherever
it stands first, or after a finished value, unless a word such as "where" makes it a remark.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from softmax_cli.core.graph import Graph
from softmax_cli.errors import InputError, about
from softmax_cli.reading import files, prose
from softmax_cli.reading.axis_names import same_name
from softmax_cli.reading.json_text import parse_json
from softmax_cli.reading.named_values import named_values
from softmax_cli.reading.parts import (
    read_part,
    spellings,
    stage_named,
    stages_printed_as,
    unknown_stage,
)
from softmax_cli.reading.scanner import outside_brackets, plain, without_comments
from softmax_cli.text import folded

Pairs: TypeAlias = list[tuple[str, Any]]
UNNAMED = ""
# Matched against the text with the insides of brackets blanked out.
_SIGN = re.compile(rf":=|<-|:|{prose.SIGN}")
# What ends a value: a line break, a comma or, if it starts as numbers do, a space after them.
_FINISHED = re.compile(r"(?s).*[\n,;]|\s*+(?![A-Za-z]).*?(?:[\d%\])}]|nats|bits)\.? (?=\D*\d?\Z)")
_LIST_MARK = r"[\s$]*+(?:(?:[-*•]|\(?\w{1,3}[.)]|\(_+\)) ++)?"
_OPENS_A_REMARK = re.compile(r"(?i)\s*+(where|since|because|as|with|given|using|for|when|if|at)\b")
_LEADS_ON = re.compile(rf"(?i){_LIST_MARK}(?:(?:and|so|then|thus|hence|therefore|the|my) ++)*+")
_CHECKS_THE_TOTAL = re.compile(r"(?s)(.*[=≈])?\s*(1\.?0*|1\.00\d*|0?\.99\d*|100 ?%)[\s.✓]*")
_FUNCTIONS = re.compile(r"(?i)(?<![a-z])(?:ln|log|exp|sqrt|tanh|sum|softmax|e)(?![a-z])")


class _Name(NamedTuple):
    """What stands before a sign, and may be the name of an answer."""

    text: str
    # Where it starts, with any words that lead up to it, and where its value does.
    start: int
    end: int
    opens_a_line: bool


def named_answers(answers: Any, graph: Graph) -> Pairs:
    """From Python or a JSON file: a mapping of stages, a paper's text or the probabilities."""
    if isinstance(answers, Mapping) and not _are_the_labels([*map(str, answers)], graph):
        return answers_in(answers)
    return split(answers, graph) if isinstance(answers, str) else [(UNNAMED, answers)]


def answers_in(document: Any) -> Pairs:
    if not isinstance(document, Mapping):
        raise InputError('give an object of stage names, as in {"probabilities": [0.7, 0.3]}.')
    # The JSON of explain has a person's own formulas under let.
    answers = dict(document)
    own = answers.pop("let") if isinstance(answers.get("let"), Mapping) else {}
    return [(str(name), value) for name, value in {**own, **answers}.items()]


def answers_in_file(path: str, graph: Graph) -> Pairs:
    """JSON or a paper. A file that names no stage has the probabilities."""
    if files.suffix_of(path) in (".csv", ".tsv", ".npy"):
        return [(UNNAMED, Path(path))]
    with about(files.name_of(path)):
        text = files.read_text(path)
        if text.lstrip().startswith("{") or files.suffix_of(path) == ".json":
            return named_answers(parse_json(text), graph)
        return _cut(text, graph) or [(_formula_before(text), text)]


def split(text: str, graph: Graph) -> Pairs:
    """Typed text: "p=0.7 0.3", "z=2 1, loss=0.3", "P(cat)=0.7, P(dog)=0.3" or "0.7 0.3"."""
    if pairs := _cut(text, graph):
        return [(name, files.text_or_path(value)) for name, value in pairs]
    # A word before an = is meant as a stage, even if it is not one.
    word = re.match(r"\s*+((?:[^\W\d]|∂)[\w/∂ -]{0,200}+)=", text)
    if word and not named_values(text) and not prose.statements(text)[1:]:
        raise unknown_stage(word[1].strip(), graph)
    return [(_formula_before(text), files.text_or_path(text))]


def _cut(commented: str, graph: Graph) -> Pairs:
    """Nothing, unless the text names a stage."""
    text = without_comments(plain(commented))
    names = list(_names_in(text))
    if _are_the_labels([name.text for name in names], graph):
        return []
    if (pairs := named_values(text)) and text.lstrip().startswith("{"):
        return pairs if all(_is_a_stage(name, graph) for name, _ in pairs) else []
    starts: list[_Name] = []
    for name in (each for each in names if _is_a_stage(each.text, graph)):
        # Once a whole stage is named, its entries and its other names are part of that answer.
        whole = starts and spellings(graph).get(folded(starts[-1].text))
        if not whole or whole != stage_named(name.text, spellings(graph)):
            starts.append(name)
    if not starts:
        return []
    for name in names:
        _refuse_if_unknown(name, text, graph, starts)
    pairs, opening = [], text[: starts[0].start].strip(" \n,;")
    if any(not each.name and re.search(r"\d\.\d", each.text) for each in prose.statements(opening)):
        pairs, opening = [(UNNAMED, opening)], ""
    prose.refuse_denial(opening, ())
    for name, end in zip(starts, [*(each.start for each in starts[1:]), len(text)], strict=True):
        value = re.sub(r"\A *+\n?", "", text[name.end : end]).rstrip(" \n,;")
        if name.text.lower() == "sum" and pairs and _is_a_check(pairs[-1][0], value, graph):
            pairs[-1] = pairs[-1][0], f"{pairs[-1][1]}, sum = {value}"
        else:
            pairs.append((name.text, value))
    # Values before the first answer, such as T = 2, stay with it as a remark.
    if re.search(r"=\s*+\S", opening):
        pairs[0] = pairs[0][0], f"{pairs[0][1]}, {opening}"
    return pairs


def _names_in(text: str) -> Iterator[_Name]:
    outline, start, has_a_value = outside_brackets(text), 0, False
    for sign in _SIGN.finditer(outline):
        head = outline[start : sign.start()].rstrip(" ")
        finished = _FINISHED.match(head)
        after = start + (finished.end() if finished else 0)
        leads_on = _LEADS_ON.match(outline, after, sign.start())
        name = text[leads_on.end() if leads_on else after : sign.start()].strip(" $")
        opens_a_line = not outline[outline.rfind("\n", 0, after) + 1 : after].strip()
        if name and (finished or not has_a_value) and not _OPENS_A_REMARK.match(name):
            yield _Name(name, after, sign.end(), opens_a_line)
        # A word before a colon is only a caption, so a name may follow it at once.
        has_a_value, start = sign[0] != ":" or has_a_value, sign.end()


def _refuse_if_unknown(name: _Name, text: str, graph: Graph, starts: list[_Name]) -> None:
    """A line's name must be known, and so must words that end in a stage's name."""
    line = text.count("\n", 0, name.start) + 1
    has_an_answer = any(
        "\n" not in text[name.start : each.start] for each in starts if each.start > name.start
    )
    is_a_row = re.search(r"(?i)\A(class )?\d+\Z|\Adtype\Z", name.text) or any(
        same_name(name.text) in map(same_name, each) for each in graph.problem.names.values()
    )
    is_a_line = name.opens_a_line and not (has_an_answer or is_a_row)
    *words, last = name.text.split()
    is_qualified = all(each.isalpha() and not _FUNCTIONS.match(each) for each in words)
    if name in starts or is_a_line or (words and is_qualified and _is_a_stage(last, graph)):
        with about(f"line {line}") if "\n" in text.strip() else nullcontext():
            read_part(name.text, graph)


def _formula_before(text: str) -> str:
    """A formula in letters before the first = is a name, and not working."""
    before, is_named, _ = text.partition("=")
    words = re.findall(r"[^\W\d_]+", _FUNCTIONS.sub("", before))
    is_a_formula = re.search(r"[-+*/^×·]", before) and not re.search(r"[\\$:\n]", before)
    is_a_name = is_named and is_a_formula and 0 < max(map(len, words), default=0) < 3
    return before.strip() if is_a_name else UNNAMED


def _is_a_stage(name: str, graph: Graph) -> bool:
    return bool(stage_named(name, spellings(graph)) or stages_printed_as(name, graph))


def _is_a_check(before: str, value: str, graph: Graph) -> bool:
    """As sum = 1 is, after the probabilities."""
    stage = graph[read_part(before, graph).stage] if before else graph.result
    return stage.marking.adds_up_to_one and bool(_CHECKS_THE_TOTAL.fullmatch(value))


def _are_the_labels(names: list[str], graph: Graph) -> bool:
    return sorted(names) == sorted(graph.result.axes[1].names or [""])
