"""The networks that exercises are made of, each built from the operations."""

from contextlib import suppress

from softmax_cli import limits
from softmax_cli.core.evaluation import Method, Solution
from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Problem
from softmax_cli.errors import InputError
from softmax_cli.networks import attention, classifier
from softmax_cli.networks.needs import NEEDS, lacks_a_target, unmet_need

NETWORKS = {"classifier": classifier, "attention": attention}


def graph_of(problem: Problem) -> Graph:
    graph: Graph = NETWORKS[problem.network].build(problem)
    return graph


def solve(problem: Problem, method: Method | None = None) -> Solution:
    method = method or Method()
    if not method.exact:
        return _solved(problem, method)
    if method.round_steps:
        raise InputError("--exact rounds nothing, so it does not go with --round-steps. Keep one.")
    if not problem.is_decimal:
        raise InputError(
            f"--exact is for problems of up to {limits.EXACT_PRODUCTS:,} products, and this one is "
            "worked in float64. Leave it out."
        )
    # Courses write exact forms with no max shift. It stays only where exp would overflow.
    with suppress(InputError):
        return _solved(problem.without_the_shift(), method)
    return _solved(problem, method)


def _solved(problem: Problem, method: Method) -> Solution:
    graph = graph_of(problem)
    wanted = [*method.also, *(part.stage for part in problem.ask)]
    if method.gradients:
        refuse_without_a_loss(graph, "--gradients")
    for name in wanted:
        refuse_if_lacking(graph, name)
    return Solution(graph, method)


def refuse_without_a_loss(graph: Graph, option: str) -> None:
    if "loss" not in stage_names(graph.problem.network):
        raise InputError(f"{option} does not apply: {graph.problem.network} runs forward only.")
    if "loss" not in graph:
        raise lacks_a_target(option)


def refuse_if_lacking(graph: Graph, name: str) -> None:
    """Say what the problem would need in order to have the stage."""
    if name in graph and graph[name].can_be_answered:
        return
    if unmet := unmet_need(graph, name):
        raise InputError(f"{name}: this stage needs {unmet.what}.", option=unmet.how_to_get_it)
    raise InputError(f"{name}: this problem has no such stage.")


def stage_names(network: str) -> list[str]:
    """Every stage that a problem of this network can have."""
    return list(NEEDS[network])
