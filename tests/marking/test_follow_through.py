"""Follow-through needs work in it."""

import pytest
from scipy.special import softmax

import softmax_cli


@pytest.mark.parametrize(
    ("logits", "verdict"),
    [
        ([[1, 1], [2, 2]], "wrong"),
        ([[1, 1], [2, 0]], "follow_through"),
        ([[2, 0], [1, 1]], "follow_through"),
    ],
)
def test_one_sample_with_work_in_it_is_enough(logits, verdict):
    answers = {"logits": logits, "probabilities": softmax(logits, axis=1).round(3)}
    marked = softmax_cli.check(answers, hidden=[[1, 2], [3, 1]], W2=[[0.5, 0.1], [0.9, -0.3]])
    assert marked.stages["probabilities"]["verdict"] == verdict
