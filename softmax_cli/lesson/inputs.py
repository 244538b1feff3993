"""The inputs, as they were read."""

from softmax_cli import limits
from softmax_cli.core.arithmetic import Array
from softmax_cli.document.blocks import Block, Matrix, Section, Symbol, Words, aside
from softmax_cli.lesson.view import View
from softmax_cli.text import counted, listed

_RUNS = {
    "HxC": "H×C (a column for each class)",
    "CxH": "C×H (a row for each class)",
}


def heading(view: View) -> list[Section]:
    title, description = view.problem.title, view.problem.description
    blocks = [Words(text) for text in description.splitlines() if text.strip()]
    return [Section(title, blocks)] if title or blocks else []


def inputs(view: View) -> Section:
    problem, layer = view.problem, view.problem.layer
    matrices = []
    if layer is None:
        matrices.append(_matrix(view, Symbol("z", "z"), "logits", problem.inputs[None]))
    else:
        weights = layer.laid_out(layer.weights)
        matrices.append(_matrix(view, Symbol("h", "h"), "hidden activations", problem.inputs[None]))
        matrices.append(_matrix(view, Symbol("W2", "W_2"), "weights", weights, _RUNS[layer.layout]))
        if layer.bias is not None:
            matrices.append(_matrix(view, Symbol("b2", "b_2"), "biases", layer.bias[None]))
    blocks: list[Block] = list(matrices)
    if layer and layer.bias is None:
        blocks.append(Words("No b2 was given, so every bias is 0."))
    if problem.labels and problem.classes <= limits.FEW_CLASSES:
        names = [problem.name_of(index) for index in range(problem.classes)]
        blocks.append(Words(f"Classes, in order: {', '.join(names)}"))
    if any(figure.rounded for matrix in matrices for row in matrix.rows for figure in row):
        blocks.append(aside("Long inputs are shown rounded. The working uses them in full."))
    if len(view.classes.rest):
        blocks.append(aside(_what_is_shown(view)))
    return Section("Inputs", blocks)


def _matrix(view: View, name: Symbol, what: str, values: Array, runs: str = "") -> Matrix:
    caption = f"{what}, {'×'.join(map(str, values.shape))}"
    if max(values.shape) > limits.FEW_CLASSES:
        caption, values = f"{caption} (not shown)", values[:0]
    rows = [[view.notation.input(value) for value in row] for row in values]
    return Matrix(name, f"{caption}, read as {runs}" if runs else caption, rows)


def _what_is_shown(view: View) -> str:
    shown = [f"the likeliest of {counted(view.problem.classes, 'class')}"]
    if view.problem.target is not None:
        shown.append("the target")
    return f"The tables show {listed(shown)}. --top sets how many; --json has all."
