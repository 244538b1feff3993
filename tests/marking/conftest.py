import pickle
from functools import lru_cache

import pytest

from softmax_cli import api
from softmax_cli.marking.marker import mark
from softmax_cli.maths.arithmetic import calculating
from softmax_cli.reading.answers import AnswerReader
from softmax_cli.reading.papers import named_answers

# Tests of one problem follow each other, and a key may hold many megabytes.
KEPT = 4
read_problem, key_for = api._problem, lru_cache(KEPT)(api.AnswerKey)


@lru_cache(KEPT)
def problem_for(arguments):
    return read_problem(*pickle.loads(arguments))


@pytest.fixture(autouse=True)
def one_key_for_each_problem(monkeypatch):
    """Many papers on one problem share its answer key, as they do in grade."""
    monkeypatch.setattr(api, "_problem", lambda *arguments: problem_for(pickle.dumps(arguments)))
    monkeypatch.setattr(api, "AnswerKey", key_for)


@pytest.fixture
def passes():
    """What check says, without working the range of each answer that is plainly right."""

    def run(answers, problem):
        key = key_for(problem_for(pickle.dumps((problem, None))))
        reader = AnswerReader(key.graph)
        return mark(key, reader.read_all(named_answers(answers, key.graph))).passed

    return calculating()(run)
