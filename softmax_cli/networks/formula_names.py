"""What each name in a formula stands for."""

from softmax_cli.core.definition import Definition, Reference
from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Stage
from softmax_cli.errors import Advice, InputError, did_you_mean, setting
from softmax_cli.maths.arithmetic import as_decimal
from softmax_cli.maths.derivative import decimal
from softmax_cli.maths.formula import Entry, Formula, Named, number, the_constant_e
from softmax_cli.maths.variable import symbol_for
from softmax_cli.networks.needs import NEEDS, unmet_need

# For a name, the stages that it may stand for. The first that the problem has counts.
_STANDS_FOR = {
    "classifier": {
        "z": ("logits",),
        "p": ("probabilities",),
        "h": ("hidden",),
        "y": ("target",),
        "targets": ("target",),
        "ce": ("ce", "loss"),
        "losses": ("losses", "ce", "loss"),
        "scaled": ("scaled", "logits"),
        "W": ("W2",),
        "b": ("b2",),
        "x": ("x", "hidden"),
    },
    "attention": {"z": ("masked", "scaled", "scores"), "p": ("attention",)},
}
_INPUTS = {
    "classifier": ("W1", "b1", "W2", "b2", "target", "learning_rate", "top_k", "top_p"),
    "attention": ("x", "WQ", "WK", "WV", "mask", "divide_by"),
}
_IN_ANY_NETWORK = ("h", "y", "ce", "loss", "e", "T", "temperature")
# The JSON has these keys too.
_NO_STAGES = ("let", "label", "labels", "layout")
_NO_VALUES = {
    "max": "depends on the route. For the largest logit, write max(z)",
    "shifted": "depends on the route. Write z - max(z)",
    "exp": "depends on the route. Write exp(z)",
    "sum": "depends on the route. Write sum(exp(z))",
    "prediction": "is a class, and no number. For its probability, write max(p)",
}
# The stage that a problem lacks, where it lacks one of these.
_AS_NEEDY_AS = {"target": "kl", "ce": "kl", "losses": "kl", "W2": "dot_products", "W1": "z1"}


def value_names(network: str) -> list[str]:
    return [*_STANDS_FOR[network], *NEEDS[network], *_INPUTS[network], *_IN_ANY_NETWORK]


def taken_names(network: str) -> list[str]:
    return [*value_names(network), *_NO_STAGES]


def subscripted(stage: Stage) -> Entry:
    """With the subscripts that every formula uses: n for the samples, and j or ij within one."""
    has_rows = bool(stage.axes) and stage.axes[0].is_rows
    return stage["n" * has_rows + ("", "j", "ij")[len(stage.axes) - has_rows]]


def value_named(net: Graph, name: str) -> Formula | None:
    """None where the graph has no such stage, or not yet."""
    problem = net.problem
    for each in _STANDS_FOR[problem.network].get(name, ("temperature" if name == "T" else name,)):
        if each in net:
            return subscripted(net[each])
    if name in ("T", "temperature"):
        return Named(symbol_for("T"), number(1))
    if name == "e":
        return the_constant_e()
    if name in ("top_p", "divide_by") and name in problem.arrays:
        return Named(symbol_for(name), decimal(as_decimal(problem.arrays[name].item())))
    if name == "top_k" and problem.top_k:
        return Named(symbol_for(name), number(problem.top_k))
    return None


def refuse_unknown(net: Graph, definition: Definition, reference: Reference) -> None:
    """Whatever the numbers, a name must be an earlier formula or one of the network's."""
    name, own = reference.name, list(net.problem.let)
    earlier, known = own[: own.index(definition.name)], value_names(net.problem.network)
    if name in earlier:
        return
    fix = None
    if name == definition.name:
        fault = "it cannot use itself." + " The usual loss is called ce." * (name == "loss")
    elif name in own:
        fault = f"{name} comes later. Put it first, since formulas are worked in order."
    elif name in _NO_VALUES:
        fault = f"{name} {_NO_VALUES[name]}."
    elif name not in known:
        in_any_case = {each: each for each in [*known, *earlier]}
        if not (hint := did_you_mean(name, in_any_case, in_any_case)):
            fix = Advice("Give it first, as in {}.", setting("let", f"{name} = 0.5"))
        fault = f"{name} is not known.{hint}"
    else:
        return
    raise definition.error(fault, reference.column, fix)


def lacking(net: Graph, definition: Definition, reference: Reference) -> InputError:
    """For a name of the network's that this problem has no value for."""
    name, network = reference.name, net.problem.network
    stage = _STANDS_FOR[network].get(name, (name,))[0]
    stage = _AS_NEEDY_AS.get(stage, stage)
    need = unmet_need(net, stage) if stage in NEEDS[network] and stage != "hidden" else None
    if need is None:
        return definition.error(f"this problem has no {name}.", reference.column)
    return definition.error(f"{name} needs {need.what}.", reference.column, need.how_to_get_it)
