"""A question to hand out: the inputs, the conventions and what is asked, with no answer."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from softmax_cli.classroom.asking import lettered, question_parts
from softmax_cli.classroom.homework import Homework
from softmax_cli.core.evaluation import Solution
from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Part, Problem
from softmax_cli.core.stage import Phase
from softmax_cli.document import Block, Cell, Document, Section, Table, Words, aside
from softmax_cli.lesson.formulas import formulas_stated, resting_on
from softmax_cli.lesson.inputs import heading, inputs, refuse_too_large_for_a_page
from softmax_cli.lesson.selection import has_lines, with_their_sources
from softmax_cli.lesson.stage_lines import rule
from softmax_cli.lesson.view import QuestionView, View, asked_for
from softmax_cli.maths.figures import Figure
from softmax_cli.networks import solve
from softmax_cli.text import counted, in_points, points

_HOW_TO_TYPE = "Type a vector as 1 2 3, and a matrix with ; between its rows, as in 1 2; 3 4."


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
