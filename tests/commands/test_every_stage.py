"""Every stage of every network goes through explain, a wrong check, grade and the quiz."""

import json
from unittest.mock import patch

import numpy as np
import pytest
from support import ROOT

from softmax_cli.networks import NETWORKS, stage_names

ONE_SAMPLE = json.loads((ROOT / "samples" / "two-layers.json").read_text())
ONE_SAMPLE |= {"temperature": 2, "top_k": 2}
SEVERAL = ONE_SAMPLE | {"x": [[1, 2], [0.5, -1]]}
PROJECTED = {"x": [[1, 0], [0.5, 2], [1, 1]], "mask": [0, 0.5, -1]}
PROJECTED |= {"WQ": [[1, 0.3], [0, 1]], "WK": [[1, 1], [0.2, 1]], "WV": [[1, 0], [1, 2]]}


def through_all_four(cli, saved, problem, name):
    file = saved("problem.json", problem | {"ask": [name]})
    for format in ("table", "markdown", "latex"):
        assert cli("explain", file, "--format", format).status == 0
    assert cli("practice", file, "--format", "markdown").status == 0
    truth = np.array(cli("explain", file, "--json").json[name])
    slipped = np.array(1 - truth if name == "prediction" else truth)
    slipped.flat[0] += 0 if name == "prediction" else 0.377
    right, wrong = (json.dumps(each.tolist()) for each in (truth, slipped))

    checked = cli("check", file, "--answer", f"{name}={wrong}")
    assert checked.status == 1
    assert f"{name}: wrong" in checked.out

    # The other two would only find the same cause again, which is most of the time.
    with patch("softmax_cli.marking.marker.diagnose", return_value=[]):
        graded_and_quizzed(cli, saved, file, name, right, wrong)


def graded_and_quizzed(cli, saved, file, name, right, wrong):
    sheet = saved("sheet.csv", f'name,{name}\nright,"{right}"\nwrong,"{wrong}"\n')
    students = cli("grade", file, sheet, "--json").json["students"]
    assert [student["passed"] for student in students] == [True, False]

    quiz = cli("practice", file, stdin=f"{wrong}\n?\n?\n?\n{right}\n").out
    assert quiz.index("✗ Not yet") < quiz.index("✓ Right")
    assert "1 shown" in cli("practice", file, stdin="\n").out


@pytest.mark.parametrize(
    ("network", "name"), [(network, name) for network in NETWORKS for name in stage_names(network)]
)
def test_a_stage(cli, saved, network, name):
    problem = SEVERAL if name in ("losses", "hinges") else ONE_SAMPLE
    through_all_four(cli, saved, PROJECTED if network == "attention" else problem, name)


@pytest.mark.parametrize(
    ("problem", "name", "row"),
    [
        (PROJECTED | {"labels": ["a", "b", "c"]}, "output", "b"),
        (PROJECTED, "K", "1"),
        (SEVERAL, "probabilities", "1"),
        (SEVERAL | {"x": [[1, 0.5], [2, -1]], "by_column": True}, "grad_logits", "1"),
    ],
)
def test_one_row(cli, saved, problem, name, row):
    part = f"{name}[{row}]"
    file = saved("problem.json", problem | {"ask": {part: 2}})
    whole = np.array(cli("explain", file, "--json").json[name])
    truth = whole[:, 1] if "by_column" in problem else whole[1]
    right, wrong = (str(each.round(3).tolist()) for each in (truth, truth + 0.377))
    for format in ("table", "markdown"):
        assert cli("explain", file, "--format", format).status == 0
        assert cli("check", file, "--answer", f"{part}={wrong}", "--format", format).status == 1
    assert " only" in cli("practice", file, "--format", "markdown").out
    for answer in (f"{part}={right}", f"{name}={whole.tolist()}"):
        marks = cli("check", file, "--answer", answer, "--json").json
        assert marks["score"] == 2
        assert marks["stages"][part]["expected"] == truth.tolist()
    sheet = saved("sheet.csv", f'name,{part}\nright,"{right}"\nwrong,"{wrong}"\n')
    assert [each["score"] for each in cli("grade", file, sheet, "--json").json["students"]] == [
        2,
        0,
    ]
    assert "1 right after" in cli("practice", file, stdin=f"{wrong}\n?\n?\n?\n{right}\n").out
    assert "1 shown" in cli("practice", file, stdin="\n").out
