"""What each stage needs, so that a problem which lacks one can be told why."""

from collections.abc import Callable
from typing import NamedTuple

from softmax_cli import limits
from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Phase
from softmax_cli.errors import Advice, InputError, Setting, setting
from softmax_cli.ops.loss import is_hard


class Need(NamedTuple):
    what: str
    how_to_get_it: Advice
    is_met: Callable[[Graph], bool]


def _stage(name: str, what: str, how_to_get_it: str, *settings: Setting) -> Need:
    return Need(what, Advice(f"{how_to_get_it}.", *settings), lambda graph: name in graph)


def _added(name: str, what: str, example: Setting) -> Need:
    return _stage(name, what, "Add one, as in {}", example)


def _bias(name: str) -> Need:
    why = "A bias that is left out, or is among the weights, has no such stage"
    return _stage(name, "a bias of its own", why)


def _projection(name: str) -> Need:
    why = f"{name} is a stage only where it is worked out from those"
    return _stage(f"W{name}", f"x and W{name}", why)


_HIDDEN_LAYER = _stage("W1", "a hidden layer", "Give x, W1 and an activation")
_LAYER = _stage("W2", "a layer", "Give hidden and W2 in place of the logits")
_LOGITS = _stage("logits", "logits", "This problem starts after them")
_TARGET = _added("target", "a target", setting("target", "0"))
_LOSS = _TARGET._replace(is_met=lambda graph: "loss" in graph)
_RATE = _added("learning_rate", "a learning rate", setting("learning_rate", "0.1"))
_ONE_CLASS = Need(
    "a target of one class",
    Advice("Give a label or an index."),
    lambda graph: is_hard(graph["target"]),
)
_ONE_SAMPLE = Need(
    "one sample", Advice("Pick it with --sample K."), lambda graph: not graph.result.has_rows
)
_SAMPLES = Need(
    "several samples",
    Advice("For one, use the name in the singular."),
    lambda graph: graph.result.has_rows,
)
_FEW_CLASSES = Need(
    "a smaller problem",
    Advice(f"A table of class against class is for up to {limits.JACOBIAN_CLASSES:,} classes."),
    lambda graph: graph.result.shape[1] <= limits.JACOBIAN_CLASSES,
)

A_CLASSIFIER = Need(
    "a classifier",
    Advice("Attention ends at its output."),
    lambda graph: graph.problem.network == "classifier",
)

# By the phase of an exercise that asks for the stage. A problem is told the first that it lacks.
_CLASSIFIER: dict[Phase, dict[str, list[Need]]] = {
    "probabilities": {
        "z1": [_HIDDEN_LAYER],
        "hidden": [_HIDDEN_LAYER],
        "products": [
            _LAYER,
            _stage("products", "a smaller layer", "A large one only has their sums"),
        ],
        "dot_products": [_LAYER],
        "logits": [_LOGITS],
        "scaled": [
            _LOGITS,
            _added("temperature", "a temperature", setting("temperature", "2")),
        ],
        "max": [_LOGITS],
        "shifted": [_LOGITS],
        "exp": [_LOGITS],
        "sum": [_LOGITS],
        "probabilities": [],
        "log_probabilities": [],
        "prediction": [],
        "filtered": [_added("filtered", "top-k or top-p", setting("top_k", "2"))],
        "entropy": [],
    },
    "loss": {
        "loss": [_TARGET],
        "losses": [_TARGET, _SAMPLES],
        "kl": [_TARGET],
        "perplexity": [_TARGET],
        "hinge": [_LOGITS, _TARGET, _ONE_CLASS],
        "hinges": [_LOGITS, _TARGET, _ONE_CLASS, _SAMPLES],
        "ratios": [_ONE_SAMPLE, _FEW_CLASSES],
        "jacobian": [_ONE_SAMPLE, _FEW_CLASSES],
    },
    "gradients": {
        "grad_logits": [_LOSS],
        "grad_b2": [_LAYER, _LOSS],
        "grad_W2": [_LAYER, _LOSS],
        "grad_hidden": [_LAYER, _LOSS],
        "grad_z1": [_HIDDEN_LAYER, _LOSS],
        "grad_b1": [_HIDDEN_LAYER, _LOSS],
        "grad_W1": [_HIDDEN_LAYER, _LOSS],
    },
    "update": {
        "new_W1": [_HIDDEN_LAYER, _LOSS, _RATE],
        "new_b1": [_HIDDEN_LAYER, _LOSS, _RATE, _bias("b1")],
        "new_W2": [_LAYER, _LOSS, _RATE],
        "new_b2": [_LAYER, _LOSS, _RATE, _bias("b2")],
        "new_logits": [_LAYER, _LOSS, _RATE],
        "new_probabilities": [_LAYER, _LOSS, _RATE],
        "new_loss": [_LAYER, _LOSS, _RATE],
    },
}
PHASE_OF = {name: phase for phase, stages in _CLASSIFIER.items() for name in stages}

NEEDS: dict[str, dict[str, list[Need]]] = {
    "classifier": {name: _CLASSIFIER[phase][name] for name, phase in PHASE_OF.items()},
    "attention": {
        "Q": [_projection("Q")],
        "K": [_projection("K")],
        "V": [_projection("V")],
        "scores": [],
        "scaled": [_added("scaled", "a divisor other than 1", setting("divide_by", "8"))],
        "masked": [_added("mask", "a mask", setting("mask", "causal"))],
        "max": [],
        "shifted": [],
        "exp": [],
        "sum": [],
        "attention": [],
        "output": [_stage("V", "values", "Add {}, or {} with x", setting("V"), setting("WV"))],
    },
}


def needs_a_target(name: str) -> bool:
    return not {_TARGET, _LOSS}.isdisjoint(NEEDS["classifier"].get(name, ()))


def unmet_need(graph: Graph, name: str) -> Need | None:
    needs = NEEDS[graph.problem.network].get(name, [A_CLASSIFIER])
    return next((need for need in needs if not need.is_met(graph)), None)


def lacks_a_target(what: str) -> InputError:
    advice = Advice("Add it, as in {}.", setting("target", "0"))
    return InputError(f"{what} needs the true class.", advice)
