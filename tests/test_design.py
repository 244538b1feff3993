"""What docs/code.md promises of the source."""

import ast

import numpy as np
import pytest
from support import PROBLEM, ROOT

import softmax_cli
from softmax_cli.core import plan
from softmax_cli.core.known_stages import PLANS
from softmax_cli.core.stage import Stage
from softmax_cli.lesson import explanation
from softmax_cli.reading.problem import read_problem

# Each folder may import only from those before it.
FOLDERS = [
    "maths",
    "core",
    "reading",
    "marking",
    "classroom",
    "document",
    "lesson",
    "render",
    "batch",
    "cli",
]


def test_every_kind_of_stage_has_wording():
    folded = read_problem({"x": [1], "W": [[1, 2], [3, 4]], "bias_in_weights": "last"})
    kinds = {s.kind for each in [*PLANS, plan.Plan(folded)] for s in each if not s.is_given}
    worded = [*explanation.SECTIONS, *explanation.IN_THE_NEXT_SECTION, *explanation.NOTHING_TO_WORK]
    assert sorted(kinds) == sorted(worded)


def test_a_new_stage_of_a_known_kind_is_one_line(monkeypatch):
    def readings(problem, shift, usual=plan.readings):
        axes = problem.samples, problem.classes
        return [*usual(problem, shift), Stage("odds", "exp", axes, ("logits",), np.exp)]

    monkeypatch.setattr(plan, "readings", readings)
    worked = softmax_cli.explain(**PROBLEM, no_shift=True)
    assert worked.odds.round(3).tolist() == [9.025, 5.155, 2.014]
    assert str(worked).count("e^2.2  ≈ 9.025") == 2


@pytest.mark.parametrize("folder", FOLDERS)
def test_imports_run_one_way(folder):
    imported = {
        (f"{node.module}.{alias.name}").split(".")[1]
        for path in (ROOT / "softmax_cli" / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("softmax_cli")
        for alias in node.names
    }
    assert not imported & {*FOLDERS[FOLDERS.index(folder) + 1 :]}
    assert folder != "lesson" or "reading" not in imported
