"""What a quiz or a question sheet asks for, and the sheet itself, which gives no answer away."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, count, product
from string import ascii_lowercase
from typing import get_args

from softmax_cli.classroom.homework import Homework
from softmax_cli.core.evaluation import Solution
from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Part, Problem
from softmax_cli.core.stage import Phase, Visibility
from softmax_cli.document import Block, Cell, Document, Section, Table, Words, aside
from softmax_cli.errors import Advice, InputError, setting
from softmax_cli.lesson.formulas import copied_by, formulas_stated, resting_on, rule
from softmax_cli.lesson.inputs import heading, inputs, refuse_too_large_for_a_page
from softmax_cli.lesson.selection import has_lines, with_their_sources
from softmax_cli.lesson.view import QuestionView, View, asked_for
from softmax_cli.maths.figures import Figure
from softmax_cli.networks import refuse_without_a_loss, solve
from softmax_cli.text import counted, in_points, points

PHASES: tuple[Phase, ...] = get_args(Phase)
_HOW_TO_TYPE = "Type a vector as 1 2 3, and a matrix with ; between its rows, as in 1 2; 3 4."


def quiz_parts(graph: Graph, through: Phase | None) -> list[Part]:
    """A quiz leads up to each result through its steps, and asks none that repeats another."""
    parts = _parts(graph, through, ["quiz", "question"])
    repeated = {part: copied_by(graph[part.stage]) for part in parts if not graph.problem.ask}
    asked = {graph[part.stage] for part in parts}
    return [part for part in parts if not ((it := repeated.get(part)) and it.variable in asked)]


def question_parts(graph: Graph, through: Phase | None) -> list[Part]:
    return _parts(graph, through, ["question"])


def _parts(graph: Graph, through: Phase | None, visibilities: Collection[Visibility]) -> list[Part]:
    """Left to itself, it goes as far as explain would."""
    has_step = "learning_rate" in graph
    if through not in (None, "probabilities"):
        refuse_without_a_loss(graph, f"--through {through}")
    if through == "update" and not has_step:
        raise InputError(
            "--through update needs a learning rate.",
            Advice("Add one, as in {}.", setting("learning_rate", "0.1")),
        )
    reached = PHASES[: PHASES.index(through or ("update" if has_step else "loss")) + 1]
    stages = (
        stage
        for stage in graph
        if stage.visibility in visibilities
        if stage.phase in reached or (stage.name in graph.problem.let and not through)
    )
    return list(graph.problem.ask) or [stage.as_part for stage in stages]


def lettered(parts: Iterable[Part]) -> dict[Part, str]:
    """As a question sheet letters them: a to z, and then aa."""
    letters = (product(ascii_lowercase, repeat=length) for length in count(1))
    return dict(zip(parts, map("".join, chain.from_iterable(letters)), strict=False))


def question_sheet(
    homework: Homework, problems: Sequence[Problem], through: Phase | None, student: str | None
) -> Document:
    def question(index: int) -> Document:
        return _question(solve(problems[index]), through, homework.prefixes[index].rstrip("."))

    documents = homework.each(question, range(len(problems)))
    in_all = ""
    if homework.is_numbered and all(problem.has_points for problem in problems):
        total = sum((worth for each in problems for worth in each.ask.values()), Decimal(0))
        in_all = f"The questions are worth {in_points(total)}."
    return [*homework.as_one(documents, student, in_all), Section("", [aside(_HOW_TO_TYPE)])]


def _question(solution: Solution, through: Phase | None, number: str) -> Document:
    parts, problem = question_parts(solution.graph, through), solution.problem
    view = QuestionView(solution, top=1)
    refuse_too_large_for_a_page(view)
    rows: list[list[Cell]] = [
        [number + letters, _with_its_name(view.graph, part)]
        for part, letters in lettered(parts).items()
    ]
    table = Table(["part", "what"], rows)
    task = f"Give each answer to {counted(solution.digits, 'decimal')}, and keep more as you work."
    if problem.has_points:
        table = table.with_column("points", [Figure(points(n), n) for n in problem.ask.values()])
        task += f" In all: {in_points(sum(problem.ask.values(), Decimal(0)))}."
    return [
        *heading(problem),
        inputs(view),
        Section("Conventions", list(_conventions(view, parts))),
        Section("Find", [table, Words(task)]),
    ]


def _with_its_name(graph: Graph, part: Part) -> str:
    """The name that an answer goes by, where the words do not already have it."""
    words = asked_for(graph, part)
    return words if re.search(rf"\b{re.escape(part.name)}\b", words) else f"{words} ({part.name})"


def _conventions(view: View, parts: Sequence[Part]) -> Iterator[Block]:
    """Those that the answers rest on. The softmax, loss and gradients are the exercise."""
    graph = view.graph
    shown = with_their_sources(view, [graph[part.stage] for part in parts])
    in_the_softmax = graph.in_the_softmax
    for stage in shown:
        is_a_given_measure = stage.visibility == "on request" and not stage.wording.is_the_exercise
        is_defined_here = stage.phase == "probabilities" or is_a_given_measure
        is_a_logarithm = stage.name == "log_probabilities" and graph.problem.let
        is_said_elsewhere = stage in in_the_softmax or stage.user_formula or is_a_logarithm
        if is_defined_here and stage.wording.topic and has_lines(stage) and not is_said_elsewhere:
            yield rule(stage)
    yield from formulas_stated(graph, parts)
    reached = [stage.name for stage in resting_on(graph, parts)]
    sentences = dict.fromkeys(
        graph.conventions[name] for name in reached if name in graph.conventions
    )
    if "exp" in reached and not view.problem.shifts:
        sentences["Do not subtract the largest value before exp."] = None
    yield Words(" ".join([*sentences, f"Indexes count from {view.problem.count_from}."]))
