"""Whole outputs and whole errors. Each file in snapshots/ is commands, each with what it prints.

After a change that is meant, rewrite them with UPDATE_SNAPSHOTS=1 and read the diff.
"""

import html
import os
import re
import shlex

import pytest
from support import ROOT

SNAPSHOTS = sorted((ROOT / "tests" / "commands" / "snapshots").glob("*.txt"))


def without_typesetting(output):
    """Of a page's maths, the signs in order. latex2mathml's releases differ in markup."""

    def signs(math):
        return "$" + " ".join(html.unescape(re.sub("<[^>]*>", " ", math[0])).split()) + "$"

    return re.sub("(?s)<style>.*?</style>", "<style/>", re.sub("<math>.*?</math>", signs, output))


@pytest.mark.parametrize("path", SNAPSHOTS, ids=lambda path: path.stem)
def test_snapshot(cli, monkeypatch, path):
    monkeypatch.chdir(ROOT)
    pinned, printed = path.read_text("utf-8"), ""
    for line in re.findall(r"(?m)^\$ softmax-cli (.*)$", pinned):
        command, _, typed = line.partition(" <<< ")
        ran = cli(*shlex.split(command), stdin=typed.replace("\\n", "\n"))
        output = without_typesetting(ran.out + ran.err).replace("\r\n", "\n")
        printed += f"$ softmax-cli {line}\n{output}[status {ran.status}]\n\n"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(printed, "utf-8")
    assert printed == path.read_text("utf-8")
