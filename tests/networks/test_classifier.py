import json

import mpmath
import numpy as np
import pytest
import scipy.special
from support import SAMPLE, as_laid_out, exact, oracle, random_network, random_problem, slopes

import softmax_cli


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("draw", [random_problem, random_network])
def test_each_json_value_is_the_double_nearest_the_true_one(cli, draw, seed):
    problem = draw(seed)
    got = cli("explain", "-", "--json", stdin=json.dumps(problem)).json
    for stage, wanted in oracle(problem).items():
        assert got[stage] == as_laid_out(wanted, problem), stage


def test_typed_numbers_are_exact_decimals(cli):
    ran = cli("explain", SAMPLE, "--json")
    assert ran.json["dot_products"] == [0.2, 0.14, -0.2]
    assert "-0.0," not in ran.out
    assert "-0.0]" not in ran.out


@pytest.mark.parametrize("seed", range(25))
def test_gradients_agree_with_finite_differences(seed):
    problem = random_problem(seed)
    result = softmax_cli.explain(**problem, gradients=True)
    for key in ("hidden", "W2", "b2"):
        wanted = slopes(problem, key).astype(float)
        assert getattr(result, f"grad_{key}") == pytest.approx(wanted, rel=1e-12, abs=1e-20)
    assert result.grad_logits.tolist() == result.grad_b2.tolist()


@pytest.mark.parametrize("seed", range(40))
def test_a_networks_step_agrees_with_finite_differences(cli, seed):
    problem = random_network(seed)
    got = cli("explain", "-", "--json", stdin=json.dumps(problem)).json
    if problem.get("activation") == "relu" and 0 in np.ravel(got["z1"]):
        # There is no slope to measure at the kink. The next test is for that.
        problem["activation"] = "tanh"
        got = cli("explain", "-", "--json", stdin=json.dumps(problem)).json
    stepped = dict(problem)
    for key in {"W1", "b1", "W2", "b2"} & problem.keys():
        gradient = slopes(problem, key)
        stepped[key] = exact(problem[key]) - exact(problem["learning_rate"]) * gradient
        for name, wanted in ((f"grad_{key}", gradient), (f"new_{key}", stepped[key])):
            assert np.allclose(got[name], wanted.astype(float), 1e-12, 1e-20), name
    for stage in ("logits", "probabilities", "loss"):
        wanted = as_laid_out(oracle(stepped)[stage], problem)
        assert np.allclose(got[f"new_{stage}"], wanted, 1e-12, 1e-20)
    assert {"new_b1", "new_b2"} & got.keys() == {f"new_{b}" for b in ("b1", "b2") if b in problem}


def test_the_slope_of_a_relu_at_0_is_0():
    layers = {"W1": [[1, 1]], "b1": [-1, 0], "activation": "relu", "W2": [[1, 0], [0, 1]]}
    result = softmax_cli.explain(x=[1], **layers, target=0, gradients=True)
    assert result.grad_hidden[0] != 0
    assert result.grad_z1[0] == 0


@pytest.mark.parametrize("logits", [[1, 2, 3], [0, 200, -1]])
def test_the_jacobian_agrees_with_finite_differences(logits):
    def probability(i, j):
        def along(step):
            exps = [mpmath.exp((z + step * (n == j)) / 2) for n, z in enumerate(exact(logits))]
            return exps[i] / sum(exps)

        return float(mpmath.diff(along, 0))

    wanted = [[probability(i, j) for j in range(3)] for i in range(3)]
    got = softmax_cli.explain(logits=logits, temperature=2, jacobian=True).jacobian
    assert np.allclose(got, wanted, 1e-12, 0)


def test_probabilities_are_used_as_given():
    result = softmax_cli.explain(p="0.557 0.318 0.124", target=1, gradients=True)
    assert result.loss == pytest.approx(-np.log(0.318))
    assert result.logits is None
    assert result.grad_logits.tolist() == [0.557, -0.682, 0.124]


def test_many_samples_agree_with_scipy():
    rng = np.random.default_rng(0)
    x, weights, targets = (
        rng.normal(size=(600, 8)),
        rng.normal(size=(8, 4)),
        rng.integers(4, size=600),
    )
    result = softmax_cli.explain(x=x, W=weights, targets=targets, lr=0.1)
    errors = (scipy.special.softmax(x @ weights, axis=1) - np.eye(4)[targets]) / 600
    assert np.allclose(result.new_W2, weights - 0.1 * x.T @ errors, 1e-12)
    assert "5 of 600 samples" in str(result)
    assert len(str(result).splitlines()) < 230


@pytest.mark.parametrize(
    ("problem", "kept"),
    [
        ({"p": "0.1 0.2 0.7", "top_p": 0.9}, [0, 0.2, 0.7]),
        ({"p": "0.1 0.2 0.7", "top_p": 0.91}, [0.1, 0.2, 0.7]),
        ({"logits": "ln(1) ln(2) ln(7)", "top_p": 0.9}, [0, 0.2, 0.7]),
        ({"p": [0.1, 0.2, 0.7, *[0] * 10_000], "top_p": 0.9}, [0, 0.2, 0.7, *[0] * 10_000]),
        ({"p": "0.4 0.2 0.2 0.2", "top_p": 0.5}, [0.4, 0.2, 0.2, 0.2]),
        ({"p": "0.4 0.25 0.25 0.1", "top_k": 2}, [0.4, 0.25, 0.25, 0]),
        ({"p": "0.4 0.3 0.2 0.1", "top_k": 2, "top_p": 0.55}, [0.4, 0, 0, 0]),
        ({"p": "0.4 0.6", "top_k": 5, "top_p": 1}, [0.4, 0.6]),
    ],
)
def test_top_k_and_top_p(problem, kept):
    assert softmax_cli.explain(**problem).filtered == pytest.approx(np.divide(kept, sum(kept)))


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


def test_a_rounded_soft_target_is_used_as_given():
    problem = {"x": [[1, 2]], "W2": [[1, 0, -1], [0.5, 0.2, 0]], "targets": [[0.33, 0.33, 0.33]]}
    problem |= {"layout": "HxC", "temperature": 1, "log_base": "e", "digits": 4}
    worked = softmax_cli.explain(**problem, gradients=True)
    assert worked.loss == pytest.approx(float(oracle(problem)["loss"]), rel=1e-12)
    assert worked.grad_W2 == pytest.approx(slopes(problem, "W2").astype(float), rel=1e-12)
    as_taught = np.outer([1, 2], worked.probabilities - 0.33).round(4)
    assert softmax_cli.check({"grad_W2": as_taught}, **problem).passed
    with pytest.raises(softmax_cli.InputError, match=r"add up to 0\.9,"):
        softmax_cli.explain(logits=[1, 2, 3], target=[0.3, 0.3, 0.3])
