"""Fields to a Problem whose parts go together."""

from dataclasses import replace

from softmax_cli.core.problem import Problem
from softmax_cli.errors import about
from softmax_cli.networks import graph_of
from softmax_cli.reading.attention import is_attention, read_attention
from softmax_cli.reading.classifier import read_classifier
from softmax_cli.reading.fields import Fields


def read_problem(fields: Fields, sample: int | None = None) -> Problem:
    problem = (read_attention if is_attention(fields) else read_classifier)(fields, sample)
    if "ask" not in fields:
        return problem
    from softmax_cli.reading.parts import read_ask

    with about("ask"):
        return replace(problem, ask=read_ask(fields["ask"], graph_of(problem)))
