"""The README and the manual stay true."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from scipy.special import logsumexp, rel_entr, softmax
from support import ROOT, SAMPLE

import softmax_cli
from softmax_cli.marking.marks import Verdict
from softmax_cli.networks import stage_names
from softmax_cli.reading.arrays import read_plain
from softmax_cli.reading.keys import KEYS, SPELLINGS

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
EXAMPLES = [
    pytest.param(block, id=name)
    for name, path in PAGES.items()
    for block in re.findall(r"(?s)```console\n(.*?)```", path.read_text("utf-8"))
]


@pytest.mark.parametrize("block", EXAMPLES)
@pytest.mark.skipif(os.name != "posix", reason="the examples are run in a Unix shell")
def test_console_examples(block, tmp_path):
    for program in ("jq", "pdflatex"):
        if f"{program} " in block and not shutil.which(program):
            pytest.skip(f"{program} is missing")
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
        done = subprocess.run(
            command,
            shell=True,
            cwd=tmp_path,
            env={"PATH": path, "COLUMNS": "80", "PYTHONPATH": str(ROOT)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        pattern = re.escape(shown).replace(re.escape("...\n"), "(?:.*\n)*")
        assert re.fullmatch(pattern, done.stdout), done.stdout


def test_python_examples():
    failed, tried = doctest.testfile(str(PAGES["explain.md"]), False, encoding="utf-8")
    assert failed == 0
    assert tried > 0


def test_each_pasted_form_in_the_manual_is_read():
    table = PAGES["input.md"].read_text("utf-8").split("| from | example |")[1].split("\n\n")[0]
    forms = re.findall("`(.+?)`", table)
    assert len(forms) > 20
    assert all(read_plain(form).size for form in forms)


@pytest.mark.parametrize(
    ("page", "heading", "live"),
    [
        ("input.md", "| key", KEYS),
        ("explain.md", "| stage", stage_names("classifier")),
        ("attention.md", "| stage", stage_names("attention")),
        ("marking.md", "| verdict", get_args(Verdict)),
    ],
)
def test_the_manuals_lists_are_the_live_ones(page, heading, live):
    table = PAGES[page].read_text("utf-8").split(heading)[1].split("\n\n")[0]
    first_column = "".join(re.findall(r"(?m)^\|(.*?)\|", table))
    named = set(re.findall(r"`(\w+)`", first_column))
    assert named - SPELLINGS.keys() <= set(live) <= named


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    links = re.findall(r"\]\(([^)#]+)", PAGES[name].read_text("utf-8"))
    assert [link for link in links if not (PAGES[name].parent / link).exists()] == []
    for page, anchor in re.findall(r"\]\(([^)#]*)#([^)]+)", PAGES[name].read_text("utf-8")):
        text = (PAGES[name].parent / page if page else PAGES[name]).read_text("utf-8")
        titles = (re.sub(r"[^\w -]", "", each) for each in re.findall("(?m)^#+ (.*)", text))
        assert anchor in [title.lower().replace(" ", "-") for title in titles]


def test_the_picture_is_of_todays_output(cli):
    drawn = cli("explain", SAMPLE, "--format", "svg").out
    assert (ROOT / "docs" / "sample.svg").read_text("utf-8") == drawn


def test_the_manual_has_each_limit_past_which_input_is_refused():
    source = (ROOT / "softmax_cli" / "limits.py").read_text("utf-8").split("# Past the rest")[0]
    values = {int(each) for each in re.findall(r"(?m)^\w+ = ([\d_]+)$", source)}
    table = PAGES["input.md"].read_text("utf-8").split("## Limits")[1].split("\n\n")[1]
    listed = re.findall(r"(?<![\d.e-])(\d[\d,]*)(?![\d.]*e)( MB)?", table)
    assert {int(n.replace(",", "")) * (10**6 if mb else 1) for n, mb in listed} - {0} == values


Z, TARGETS = np.array([[2, 1, 0.1], [0, 1, 3]]), [0, 2]
P, Y, WEIGHTS = softmax(Z / 2, axis=1), np.eye(3)[TARGETS], np.array([1, 2, 3])
LOSSES, TEACHER = -np.log(P[[0, 1], TARGETS]), softmax(np.array([[4, 1, 0], [0, 2, 1]]) / 2, axis=1)
# As PyTorch documents it: 0.9 of the target's weighted loss, and 0.1 of the mean over the classes.
SMOOTHED = 0.9 * WEIGHTS[TARGETS] * LOSSES - 0.1 * (WEIGHTS * np.log(P)).mean(axis=1)
RECIPES = {
    "log-sum-exp": logsumexp(Z, axis=1),
    "an expected value": P @ [10, 20, 30],
    "label smoothing by 0.1, over 3 classes": np.mean(0.9 * LOSSES - 0.1 * np.log(P).mean(axis=1)),
    "class weights": np.average(LOSSES, weights=WEIGHTS[TARGETS]),
    "both together": SMOOTHED.sum() / WEIGHTS[TARGETS].sum(),
    "sample weights": np.average(LOSSES, weights=[0.3, 0.7]),
    "focal loss": np.mean((1 - np.exp(-LOSSES)) ** 2 * LOSSES),
    "distillation": 4 * rel_entr(TEACHER, P).sum(axis=1).mean(),
    "a sigmoid for each class": (np.logaddexp(0, Z) - Y * Z).sum(axis=1).mean(),
    "a step on the logits": Z - 0.4 * (P - Y) / 2 / 2,
    "backward through the softmax, from a gradient v": [
        (np.diag(p) - np.outer(p, p)) @ [1, 0, -1] / 2 for p in P
    ],
}


def test_each_recipe_gives_what_its_name_says():
    table = PAGES["formulas.md"].read_text("utf-8").split("| for | formulas |")[1].split("\n\n")[0]
    recipes = dict(re.findall(r"(?m)^\| (.*?) \| (.*) \|$", table))
    assert recipes.keys() == RECIPES.keys()
    for name, text in recipes.items():
        formulas = re.findall("`(.+?)`", text)
        worked = softmax_cli.explain(logits=Z, targets=TARGETS, temperature=2, let=formulas)
        np.testing.assert_allclose(worked.let[formulas[-1].split()[0]], RECIPES[name], err_msg=name)


@pytest.mark.parametrize("name", sorted(PAGES.keys() - {"pipes.md"}))
def test_only_the_page_about_pipes_has_filters(name):
    commands = re.findall(r"(?m)^\$ (.*)", PAGES[name].read_text("utf-8"))
    assert all(each.startswith("softmax-cli ") and "|" not in each for each in commands)
