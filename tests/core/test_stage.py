"""A stage is declared once: all else that is said of it agrees with its formula."""

import re
from dataclasses import FrozenInstanceError

import numpy as np
import pytest
from support import PROBLEM, random_attention, random_network

from softmax_cli.maths.arithmetic import calculating, floats
from softmax_cli.networks import graph_of, solve
from softmax_cli.networks.needs import NEEDS
from softmax_cli.reading.fields import named_fields
from softmax_cli.reading.problem import read_problem

PROBLEMS = [random_network(seed) for seed in range(60)]
PROBLEMS += [random_attention(seed) for seed in range(24)]
PROBLEMS += [
    PROBLEM,
    PROBLEM | {"target": 1, "top_k": 2, "learning_rate": 0.5},
    {"logits": [2, 1, -1], "target": [0.5, 0.3, 0.2], "top_p": 0.8, "log_base": "2"},
    {"probabilities": [0.7, 0.2, 0.1], "target": 2, "log_base": "10"},
    {"scores": [[1, 2], [0.5, -1]], "divide_by": 3},
]
EACH_PROBLEM = pytest.mark.parametrize("problem", PROBLEMS, ids=range(len(PROBLEMS)))


def solved(problem, *, shift=True):
    return solve(read_problem(named_fields(problem | {"no_shift": not shift})))


def worked(solution, stage, formula):
    with calculating():
        return np.broadcast_to(
            floats(solution.evaluator.evaluate(formula, stage.subscripts)), stage.shape
        )


@EACH_PROBLEM
@pytest.mark.parametrize("shift", [True, False])
def test_every_other_form_and_heading_equals_the_formula(problem, shift):
    solution = solved(problem, shift=shift)
    for stage in (stage for stage in solution.graph if not stage.is_given):
        wording, wanted = stage.wording, worked(solution, stage, stage.plain_formula)
        others = {
            "stable": stage.stable,
            "by hand": stage.by_hand,
            "heading": wording.heading,
            "step between": wording.step_between,
            **dict(enumerate(wording.forms)),
        }
        for which, form in others.items():
            if form:
                got = worked(solution, stage, form)
                np.testing.assert_allclose(
                    got, wanted, 1e-9, 1e-12, err_msg=f"{stage.name}: {which}"
                )


def as_people_see_it(solution, stage):
    """Beside a W that has a row for each output, one sample and a bias are columns."""
    with calculating():
        values = np.atleast_2d(floats(solution[stage.name]))
    is_vector = len(stage.axes) == 1 or stage.axes[0].is_singleton_batch
    is_column = is_vector and solution.problem.layout == "CxH"
    return values.T if stage.is_transposed or is_column else values


@EACH_PROBLEM
def test_a_heading_in_matrices_multiplies_out_to_its_stage(problem):
    solution = solved(problem)
    for stage in (stage for stage in solution.graph if stage.wording.as_matrices):
        by_symbol = {each.symbol.plain: each for each in solution.graph.leading_to(stage.name)[:-1]}
        factors = []
        for symbol, mark in re.findall(r"([^ ᵀ]+)(ᵀ?)", stage.wording.as_matrices.plain):
            values = as_people_see_it(solution, by_symbol[symbol])
            factors.append(values.T if mark else values)
        wanted = as_people_see_it(solution, stage)
        np.testing.assert_allclose(np.matmul(*factors), wanted, 1e-9, 1e-12, err_msg=stage.name)


@EACH_PROBLEM
def test_a_problem_has_a_stage_just_when_it_meets_the_needs_in_the_table(problem):
    graph = solved(problem).graph
    table = NEEDS[graph.problem.network]
    met = {name for name, needs in table.items() if all(need.is_met(graph) for need in needs)}
    assert set(graph.listed) == met


def test_a_stage_cannot_be_changed():
    with pytest.raises(FrozenInstanceError):
        graph_of(read_problem(PROBLEM))["logits"].formula = None


@pytest.mark.parametrize(
    ("problem", "name", "need"),
    [
        (PROBLEM | {"target": 0}, "hinges", "several samples"),
        (
            {"hidden": [1] * 400, "W2": [[0.5] * 400] * 400, "layout": "HxC"},
            "products",
            "a smaller layer",
        ),
    ],
)
def test_a_problem_is_told_what_it_really_lacks(cli, saved, problem, name, need):
    assert cli("explain", saved("problem.json", problem), "--ask", name).refused(need)
