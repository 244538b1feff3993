"""What a stage, or a part of one, is called in a sentence."""

from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Part


def asked_for(graph: Graph, part: Part) -> str:
    """As in "the gradient of W2"."""
    stage = graph[part.stage]
    noun = f"the {stage.wording.noun}" if stage.is_given else stage.wording.noun
    if part.index is None:
        is_one_each = stage.has_rows and len(stage.axes) == 1
        return f"{noun} of each {stage.axes[0].noun}" if is_one_each else noun
    if part.is_row:
        return f"{noun}, for {stage.axes[0].in_words(part.index[0])} only"
    indexes = zip(stage.in_view(stage.axes), stage.in_view(part.index), strict=True)
    return f"{noun}, for {' and '.join(axis.in_words(n) for axis, n in indexes)} only"
