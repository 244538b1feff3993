"""Entropy, KL, perplexity, ratios and the hinge loss."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax
from support import SAMPLE, ids

import softmax_cli

MEASURES = ["entropy", "kl", "perplexity", "ratios", "hinge"]


@pytest.mark.parametrize("seed", range(20))
def test_they_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    samples, base, reduction = [1, 3][seed % 2], [np.e, 2, 10][seed % 3], ["mean", "sum"][seed > 9]
    z, targets = rng.normal(0, 2, (samples, 4)).round(2), rng.integers(4, size=samples)
    p, y = softmax(z / 2, axis=1), np.eye(4)[targets]
    worked = softmax_cli.explain(
        logits=z,
        temperature=2,
        targets=targets,
        log_base="e" if base == np.e else base,
        reduction=reduction,
        ask=[name for name in MEASURES if samples == 1 or name != "ratios"],
    )
    hinges = (np.maximum(0, z - (z * y).sum(axis=1, keepdims=True) + 1) * (1 - y)).sum(axis=1)
    assert np.ravel(worked.entropy) == pytest.approx(stats.entropy(p, base=base, axis=1))
    assert np.ravel(worked.kl) == pytest.approx(stats.entropy(y, p, base=base, axis=1))
    assert worked.perplexity == pytest.approx(1 / stats.gmean((p * y).sum(axis=1)))
    assert worked.hinge == pytest.approx(getattr(np, reduction)(hinges))
    assert samples > 1 or worked.ratios == pytest.approx(p.T / p)


@pytest.mark.parametrize(
    ("problem", "name", "value"),
    [
        ({"logits": "0 0 -inf"}, "entropy", np.log(2)),
        ({"logits": "40 0"}, "entropy", 41 * np.exp(-40)),
        ({"probabilities": "1 0"}, "entropy", 0),
        ({"probabilities": "0.7 0.3 0", "target": "0.7 0.3 0"}, "kl", 0),
        ({"logits": "0 -inf", "target": "0.5 0.5"}, "kl", np.inf),
        ({"logits": "1 0.5 -inf", "target": 0}, "hinge", 0.5),
    ],
)
def test_certain_and_masked_classes(problem, name, value):
    worked = softmax_cli.explain(**problem, ask=name)
    assert getattr(worked, name) == pytest.approx(value, rel=1e-12, abs=0)
    assert name in str(worked)


def test_none_is_worked_unless_it_is_asked_for(cli):
    assert not cli("explain", SAMPLE, "--target", 0, "--json").json.keys() & {*MEASURES}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--logits", "1 0 -inf", "--ask", "ratios"], "probability of 0"),
        (["--probabilities", "0.5 0.5 0", "--ask", "ratios[0,1]"], "probability of 0"),
        (["--logits", "1 0; 0 1", "--ask", "ratios"], "one sample"),
        (["--logits", "1 0", "--ask", "kl"], "--target"),
        (["--logits", "1 0", "--target", "0.5 0.5", "--ask", "hinge"], "one class"),
        (["--probabilities", "0.5 0.5", "--target", 0, "--ask", "hinge"], "logits"),
    ],
)
def test_one_that_the_problem_cannot_have_says_why(cli, arguments, cause):
    assert cli("explain", *arguments).refused(cause)


@pytest.mark.parametrize(
    ("answer", "mistake"),
    [
        ({"entropy": "1.2009"}, "wrong_log_base"),
        ({"entropy": "1.2009 bits"}, "wrong_log_base"),
        ({"entropy": "-0.8324"}, "loss_sign"),
        ({"kl": "2.0307"}, "wrong_log_base"),
        ({"perplexity": "2.6530"}, "wrong_log_base"),
    ],
)
def test_their_mistakes_are_named(answer, mistake):
    assert ids(softmax_cli.check(answer, logits=[2, 1, 0], target=1).to_dict())[0] == mistake


@pytest.mark.parametrize("options", [[], ["--round-steps"]])
def test_the_entropy_of_many_classes_that_are_far_apart(cli, options):
    logits = np.random.default_rng(1).normal(0, 30, (4, 25)).round(2).tolist()
    ran = cli("explain", "--logits", logits, "--ask", "entropy[3]", *options)
    assert ran.status == 0
    assert "nan" not in ran.out
