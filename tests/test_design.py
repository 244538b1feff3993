"""What docs/code.md promises of the source."""

import ast
import re
from graphlib import TopologicalSorter

import pytest
from support import PROBLEM, ROOT

from softmax_cli.networks import graph_of
from softmax_cli.reading.problem import read_problem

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
    assert re.findall(r"""\.(?:vary|fair|questions)\b|roster|Homework""", text) == []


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


def test_the_equations_are_short_and_the_program_uses_each():
    text = (ROOT / "softmax_cli" / "core" / "equations.py").read_text("utf-8")
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("softmax_cli/**/*.py"))
    functions = [node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef)]
    assert len(text.splitlines()) <= 200
    assert [each.name for each in functions if " = " not in ast.get_docstring(each)] == []
    assert [each.name for each in functions if f"equations.{each.name}" not in source] == []
