"""The inputs, as they were read, and what they suggest was meant."""

from collections.abc import Iterator

from softmax_cli import limits
from softmax_cli.core.problem import Problem
from softmax_cli.core.stage import Stage
from softmax_cli.document.blocks import Block, Matrix, Section, Words, aside
from softmax_cli.lesson.layers import ACTIVATIONS
from softmax_cli.lesson.section import which_samples
from softmax_cli.lesson.symbols import letter
from softmax_cli.lesson.view import View
from softmax_cli.maths.arithmetic import Array
from softmax_cli.text import counted, listed


def heading(problem: Problem) -> list[Section]:
    blocks = [Words(text) for text in problem.description.splitlines() if text.strip()]
    return [Section(problem.title, blocks)] if problem.title or blocks else []


def inputs(view: View) -> Section:
    """On screen, a setting is left to the section that uses it. A page states them all."""
    arrays = [stage for stage in view.plan if stage.kind in ("input", "weights", "biases")]
    matrices = [_matrix(view, stage) for stage in arrays]
    blocks: list[Block] = [*matrices, *map(Words, _how_it_was_read(view))]
    if not view.on_screen:
        blocks += _settings(view)
    if any(figure.rounded for matrix in matrices for row in matrix.rows for figure in row):
        blocks.append(aside("Long inputs are shown rounded. The working uses them in full."))
    return Section("Inputs", blocks)


def _matrix(view: View, stage: Stage) -> Matrix:
    what = stage.kind
    if stage.is_a("input"):
        what = {"x": "inputs", "h": "hidden activations"}.get(view.symbol(stage).plain, stage.name)
    rows, columns = (list(range(size)) for size in stage.shape)
    caption = f"{what}, {'×'.join(map(str, stage.shape[:: -1 if stage.turned else 1]))}"
    if stage.has_samples and len(rows) > limits.FEW_CLASSES >= len(columns):
        caption, rows = f"{caption} ({which_samples(view)})", view.samples.shown
    elif max(stage.shape) > limits.FEW_CLASSES:
        caption, rows = f"{caption} (not shown)", []
    if stage.has_samples:
        caption += f", a {'column' if stage.turned else 'row'} for each sample"
    elif stage.is_a("weights"):
        noun = stage.axes[-1].noun
        runs = f"a {'row' if stage.turned else 'column'} for each {noun}"
        layout = view.problem.layout.replace("x", "×")
        caption += f", read as {layout} ({runs})" if noun == "class" else f", {runs}"
    return view.matrix(stage, caption, rows, columns)


def _how_it_was_read(view: View) -> Iterator[str]:
    problem = view.problem
    yield from problem.left_out
    if end := problem.bias_in_weights:
        line, where = (
            "column" if problem.layout == "CxH" else "row",
            {"first": "before", "last": "after"},
        )
        yield f"The {end} {line} of weights is the bias, so a 1 goes {where[end]} a layer's inputs."
    elif absent := [b for b in ("b1", "b2")[2 - len(problem.layers) :] if b not in view.plan]:
        names = listed([letter(view.plan, name).plain for name in absent], "or")
        whose = "every bias is" if len(absent) == len(problem.layers) else "that layer's biases are"
        yield f"No {names} was given, so {whose} 0."
    classes = problem.classes
    if classes.names and classes.size <= limits.FEW_CLASSES:
        yield f"Classes, in order: {', '.join(map(classes.name_of, range(classes.size)))}"


def _settings(view: View) -> Iterator[Block]:
    problem = view.problem

    def number(value: Array | None) -> str | None:
        return None if value is None else view.notation.input(value[0, 0]).text

    stated = {
        "Activation": ACTIVATIONS[problem.activation] if len(problem.layers) > 1 else None,
        "Temperature": number(problem.temperature),
        "Top-k": problem.top_k,
        "Top-p": number(problem.top_p),
        "Learning rate": number(problem.learning_rate),
    }
    target = problem.target
    is_soft = target is not None and not problem.has_hard_target
    if target is not None and not is_soft:
        names = [problem.classes.in_words(j) for j in target.argmax(axis=-1).tolist()]
        stated["Target" if len(names) == 1 else "Targets, in order"] = listed(names)
    if said := [f"{name}: {value}." for name, value in stated.items() if value is not None]:
        yield Words(" ".join(said))
    if is_soft:
        yield _matrix(view, view.plan["target"])


def what_is_shown(view: View) -> list[Block]:
    problem, said = view.problem, []
    if problem.samples.size > 1:
        first = problem.samples.in_words(0)
        said.append(f"The lines work {first} in full. The others go the same way.")
    if len(view.classes.rest):
        shown = [f"the likeliest of {counted(problem.classes.size, 'class')}"]
        shown += [] if problem.target is None else ["the target"]
        said.append(f"The tables show {listed(shown)}.")
    if view.on_screen and len(view.classes.rest):
        said.append("--top sets how many; --json has all.")
    elif view.on_screen and len(view.samples.rest):
        said.append("--json has them all; --sample K works another.")
    return [aside(" ".join(said))] if said else []
