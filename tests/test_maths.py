import json

import mpmath
import numpy as np
import pytest
import scipy.special
from support import SAMPLE, exact, oracle, random_problem

import softmax_cli


@pytest.mark.parametrize("seed", range(60))
def test_each_json_value_is_the_double_nearest_the_true_one(cli, seed):
    problem = random_problem(seed)
    got = cli("explain", "-", "--json", stdin=json.dumps(problem)).json
    for stage, wanted in oracle(problem).items():
        assert (
            got[stage]
            == np.array(
                mpmath.chop(wanted.tolist() if np.ndim(wanted) else wanted, 1e-110), float
            ).tolist()
        )


def test_typed_numbers_are_exact_decimals(cli):
    ran = cli("explain", SAMPLE, "--json")
    assert ran.json["dot_products"] == [0.2, 0.14, -0.2]
    assert "-0.0," not in ran.out
    assert "-0.0]" not in ran.out


@pytest.mark.parametrize("seed", range(25))
def test_gradients_agree_with_finite_differences(seed):
    problem = random_problem(seed)
    result = softmax_cli.explain(**problem, gradients=True)
    step = mpmath.mpf("1e-30")
    for key, gradient in (
        ("hidden", result.grad_hidden),
        ("W2", result.grad_W2),
        ("b2", result.grad_b2),
    ):
        for place in np.ndindex(gradient.shape):
            moved = exact(problem[key])
            moved[place] += step
            slope = (oracle(problem | {key: moved})["loss"] - oracle(problem)["loss"]) / step
            assert gradient[place] == pytest.approx(float(slope), rel=1e-12, abs=1e-20)
    assert result.grad_logits.tolist() == result.grad_b2.tolist()


@pytest.mark.parametrize(
    ("problem", "probabilities"),
    [
        ({"logits": [1000, -1000]}, [1, 0]),
        ({"logits": [1e300, -1e300, 1e300]}, [0.5, 0, 0.5]),
        ({"logits": "0 -inf 0"}, [0.5, 0, 0.5]),
        ({"logits": [-7]}, [1]),
        ({"logits": [1, 2], "temperature": 1e-300}, [0, 1]),
        ({"logits": np.array([127, -128], np.int8)}, scipy.special.softmax([127.0, -128.0])),
        ({"logits": "100000000000000000001 100000000000000000000"}, scipy.special.softmax([1, 0])),
    ],
)
def test_extremes(problem, probabilities):
    result = softmax_cli.explain(**problem, target=0, gradients=True)
    assert result.probabilities == pytest.approx(probabilities, rel=1e-12, abs=0)
    assert "nan" not in str(result).lower()


@pytest.mark.parametrize(
    ("logits", "loss"),
    [("0 800", 800), ("40 0", 4.248354255291589e-18), ("-inf 0", "Infinity"), ("0 -inf", 0)],
)
def test_loss_at_the_extremes(cli, logits, loss):
    assert cli("explain", "--logits", logits, "--target", 0, "--json").json["loss"] == loss


def test_rounding_each_step_changes_the_last_digit(cli):
    assert "0.1244" in cli("explain", SAMPLE, "--digits", 4).out
    on_paper = cli("explain", SAMPLE, "--digits", 4, "--round-steps", "--json").json
    assert on_paper["probabilities"][2] == 0.1243


def test_without_the_shift(cli):
    got = cli("explain", "--logits", "5 2", "--no-shift", "--json").json
    assert got["exp"] == pytest.approx(np.exp([5, 2]))
    assert "max" not in got
    assert cli("explain", "--logits", "1000 0", "--no-shift").refused("what the shift is for")


def test_a_result_too_large_for_a_double(cli):
    assert cli("explain", "--hidden", "1e200", "--w2", "1e200 1").refused("too large")


@pytest.mark.parametrize("layout", ["HxC", "CxH"])
def test_a_large_layer_agrees_with_scipy(layout):
    rng = np.random.default_rng(0)
    hidden, weights = rng.normal(size=90), rng.normal(size=(90, 2000)).astype(np.float32)
    stored = weights if layout == "HxC" else np.ascontiguousarray(weights.T)
    result = softmax_cli.explain(h=hidden, W=stored, layout=layout, target=3, gradients=True)
    wanted = scipy.special.softmax(hidden @ weights)
    assert result.probabilities == pytest.approx(wanted, rel=1e-9)
    assert result.grad_hidden == pytest.approx(weights @ (wanted - np.eye(2000)[3]), rel=1e-9)
    assert result.products is None
