"""What docs/code.md promises of the source."""

import ast

import pytest
from support import PROBLEM, ROOT

from softmax_cli.networks import graph_of
from softmax_cli.reading.problem import read_problem

# Each may import only from those before it.
FOLDERS = [
    "maths",
    "document",
    "core",
    "ops",
    "networks",
    "reading",
    "marking",
    "classroom",
    "lesson",
    "render",
    "batch",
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
