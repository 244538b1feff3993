"""What docs/code.md promises of the source."""

import ast
import re
from graphlib import TopologicalSorter

import pytest
from support import PROBLEM, ROOT

from softmax_cli.marking import habits
from softmax_cli.marking.key import AnswerKey
from softmax_cli.networks import graph_of
from softmax_cli.reading.problem.reader import read_problem

# Each may import only from those before it.
FOLDERS = [
    "maths",
    "core",
    "ops",
    "networks",
    "reading",
    "marking",
    "document",
    "lesson",
    "render",
    "batch",
    "classroom",
    "cli",
]


def test_a_graph_refuses_a_repeated_name():
    graph = graph_of(read_problem(PROBLEM))
    with pytest.raises(ValueError, match="already has a stage called exp"):
        graph.add(graph["exp"])


@pytest.mark.parametrize("folder", FOLDERS)
def test_imports_run_one_way(folder):
    source = ROOT / "softmax_cli"
    imported = {
        (f"{node.module}.{alias.name}").split(".")[1]
        for path in [*source.glob(f"{folder}/**/*.py"), *source.glob(f"{folder}.py")]
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("softmax_cli")
        for alias in node.names
    }
    assert imported
    assert not imported & {*FOLDERS[FOLDERS.index(folder) + 1 :]}
    assert folder != "lesson" or "reading" not in imported


@pytest.mark.parametrize("folder", FOLDERS[: FOLDERS.index("classroom")])
def test_only_the_classroom_knows_of_a_class(folder):
    paths = ROOT.glob(f"softmax_cli/{folder}/**/*.py")
    text = "".join(path.read_text("utf-8") for path in paths)
    assert re.findall(r"""["`.](?:vary|fair|questions)\b|"columns"|roster|Homework""", text) == []


def test_no_two_types_share_a_name():
    names = [
        node.name if isinstance(node, ast.ClassDef) else node.target.id
        for path in ROOT.glob("softmax_cli/**/*.py")
        for node in ast.parse(path.read_text("utf-8")).body
        if isinstance(node, ast.ClassDef)
        or "TypeAlias" in ast.unparse(getattr(node, "annotation", ast.Pass()))
    ]
    assert [name for name in names if names.count(name) > 1 and name[0] != "_"] == []


def test_no_files_import_each_other_in_a_circle():
    imports = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts): {
            node.module
            for node in ast.walk(ast.parse(path.read_text("utf-8")))
            if isinstance(node, ast.ImportFrom)
        }
        for path in ROOT.glob("softmax_cli/**/*.py")
    }
    assert "softmax_cli.core.stage" in TopologicalSorter(imports).static_order()


def test_each_operation_shows_its_maths():
    def makes_a_stage(function):
        calls = (node for node in ast.walk(function) if isinstance(node, ast.Call))
        return any(getattr(call.func, "id", "") == "Stage" for call in calls)

    docstrings = {
        f"{path.stem}.{node.name}": ast.get_docstring(node) or ""
        for path in ROOT.glob("softmax_cli/ops/*.py")
        for node in ast.parse(path.read_text("utf-8")).body
        if isinstance(node, ast.FunctionDef) and makes_a_stage(node)
    }
    without = [name for name, text in docstrings.items() if not re.match(r".*[=×\[]", text)]
    assert without == []


def test_the_manual_opens_with_the_source_of_the_five_stages():
    page = (ROOT / "docs" / "code.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\|.*\| `(ops/\w+.py)` \| `(.*)` \|$", page)
    source = ROOT / "softmax_cli"
    assert [line in (source / file).read_text("utf-8") for file, line in rows] == [True] * 5
    tried = habits.on_paper(AnswerKey(read_problem(PROBLEM)).steps_to("logits"), 2)
    assert f"with {len(tried)} habits" in page
