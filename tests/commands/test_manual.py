"""The README and the manual stay true."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest
from support import ROOT, SAMPLE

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
