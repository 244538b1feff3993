import json

import marking
import numpy as np
import pytest
from scipy.special import expit, log_softmax, softmax
from support import PROBLEM, ROOT, SAMPLE, random_problem

import softmax_cli

H, W, B = (np.array(PROBLEM[key]) for key in ("hidden", "W2", "b2"))
Z = H @ W + B
P = softmax(Z)
G = P - [1, 0, 0]
TARGET = ["--target", 0]

# For each id: the stage answered, its wrong values, and any flags that change the problem.
MISTAKES = {
    "transposed_weights": ("p", softmax(W @ H + B)),
    "bias_omitted": ("p", softmax(H @ W)),
    "bias_subtracted": ("p", softmax(H @ W - B)),
    "relu_on_logits": ("p", softmax([1, 0, 0.5]), "--b2", "0.8 -1.14 0.7"),
    "sign_slip": ("p", softmax(Z + np.array([0, 0.36, 0]))),
    "term_dropped": ("p", softmax(Z - [0.12, 0, 0])),
    "exp_skipped": ("p", Z / Z.sum()),
    "raw_denominator": ("p", np.exp(Z) / Z.sum()),
    "not_normalized": ("p", np.exp(Z - Z.max())),
    "max_after_exp": ("p", (np.exp(Z) - 2.2) / (np.exp(Z) - 2.2).sum()),
    "negated_logits": ("p", softmax(-Z)),
    "wrong_exp_base": ("p", 2**Z / (2**Z).sum()),
    "sigmoid": ("p", expit(Z)),
    "softmax_twice": ("p", softmax(P)),
    "log_softmax": ("p", log_softmax(Z)),
    "wrong_axis": ("p", np.ones(3)),
    "mask_as_zero": ("p", softmax([2.2, 1.64, 0]), "--b2", "2 1.5 -inf"),
    "temperature_ignored": ("p", P, "--temperature", 2),
    "temperature_multiplied": ("p", softmax(2 * Z), "--temperature", 2),
    "wrong_log_base": ("loss", -np.log2(P[0]), *TARGET),
    "loss_sign": ("loss", np.log(P[0]), *TARGET),
    "wrong_target": ("loss", -np.log(P[1]), *TARGET),
    "gradient_sign": ("grad_logits", -G, *TARGET),
    "gradient_transposed": ("grad_W2", np.outer(G, H), *TARGET),
    "classes_reordered": ("p", P[[1, 0, 2]]),
    "over_rounded": ("p", P.round(1)),
}


@pytest.fixture
def check(cli):
    def run(*answers, flags=()):
        options = [part for answer in answers for part in ("--answer", answer)]
        ran = cli("check", SAMPLE, *options, *flags, "--json")
        assert ran.status == (0 if ran.json["passed"] else 1)
        assert cli("check", SAMPLE, *options, *flags).status == ran.status
        return ran.json

    return run


def verdicts(result):
    return [stage["verdict"] for stage in result["stages"].values()]


def ids(result):
    return [mistake["id"] for mistake in result["mistakes"]]


@pytest.mark.parametrize("name", MISTAKES)
def test_each_mistake_is_named(check, name):
    stage, values, *flags = MISTAKES[name]
    assert ids(check(f"{stage}={np.round(values, 3).tolist()}", flags=flags))[:1] == [name]


def test_the_docs_list_every_mistake():
    page = (ROOT / "docs" / "marking.md").read_text("utf-8")
    assert [name for name in MISTAKES if f"`{name}`" not in page] == []


@pytest.mark.parametrize(
    ("answer", "verdict", "remark"),
    [
        ("0.557 0.318 0.124", "correct", "add up to 0.999"),
        ("56% 32% 12%", "correct", ""),
        ("5.57e-1 3.18e-1 1.24e-1", "correct", ""),
        ("z=11/5 41/25 7/10", "correct", ""),
        ("exp=9.0 5.2 2.0", "correct", "without the max shift"),
        ("0.5573 0.3183 0.1243", "rounding", "early rounding"),
        ("0.559 0.318 0.123", "rounding", "early rounding"),
        ("1/1.794 0.571/1.794 0.223/1.794", "rounding", "early rounding"),
        ("0.55 0.31 0.12", "rounding", "cut off"),
        ("0.557 0.318 0.125", "rounding", "make the total 1"),
        (f"p={softmax(Z.astype(np.float32)).tolist()}", "rounding", "float32"),
        ("1 0 0", "wrong", ""),
        ("0.6 0.3 0.1", "wrong", ""),
        ("0.560 0.320 0.120", "wrong", ""),
        ("0.552 0.323 0.125", "wrong", ""),
        ("0.57 0.31 0.12", "wrong", ""),
        ("0.5574 0.3190 0.1236", "wrong", ""),
        ("z=2.2 1.63 0.7", "wrong", ""),
        ("0.5 0.2 0.1", "wrong", "add up to 0.8,"),
    ],
)
def test_verdicts(check, answer, verdict, remark):
    (stage,) = check(answer)["stages"].values()
    assert stage["verdict"] == verdict
    assert remark in " ".join(stage["remarks"])


@pytest.mark.parametrize("seed", range(60))
def test_whatever_explain_prints_passes(cli, seed):
    problem = random_problem(seed)
    options = ["--digits", 2 + seed % 7, "--round-steps", *["--no-shift"][: seed % 2]]
    for more in ([], options):
        worked = cli("explain", "--gradients", "--json", *more, stdin=json.dumps(problem)).json
        assert softmax_cli.check(worked, **problem).passed
        for stage in ("exp", "sum", "probabilities", "loss", "grad_W2", "grad_hidden"):
            assert softmax_cli.check({stage: worked[stage]}, **problem).passed, stage


def test_a_loss_from_a_probability_past_a_double_passes():
    problem = {"logits": [3.7, 1000], "target": 0}
    worked = softmax_cli.explain(**problem, digits=2, round_steps=True)
    assert softmax_cli.check({"loss": worked.loss}, **problem).passed


@pytest.mark.parametrize(
    ("answers", "problem", "passes"),
    [
        ({"loss": "2.120"}, PROBLEM | {"target": 2}, True),
        ({"loss": "2.20"}, PROBLEM | {"target": 2}, False),
        ({"loss": np.float32(0.5846)}, PROBLEM | {"target": 0}, True),
        ({"loss": "3.91"}, {"logits": [4, 0, 1], "target": 1}, True),
        ({"loss": "4.71"}, {"logits": [4, 0, 1], "target": 1}, False),
        ({"loss": "3.91", "p": ".936 .017 .047"}, {"logits": [4, 0, 1], "target": 1}, False),
        ({"exp": "9.025 5.155 2.014", "sum": "15.9"}, PROBLEM, False),
        ({"exp": "9.025 5.155 2.014", "p": "0.56 0.33 0.11"}, PROBLEM, False),
        ({"p": "0.564 0.310 0.126"}, PROBLEM, False),
        ({"p": "0.268 0.731 0.001"}, {"logits": "1 2 -inf"}, False),
        ({"p": "0.1137 0.4514 0.4338"}, {"logits": [-0.9, 0.48, 0.44]}, True),
    ],
)
def test_rounding_excuses_only_what_it_can_produce(answers, problem, passes):
    assert softmax_cli.check(answers, **problem).passed == passes


def test_one_slip_is_reported_once(check):
    result = check("z=2.2 2.0 0.7", "sum=2.042", "p=0.490 0.401 0.109", "loss=0.714", flags=TARGET)
    assert verdicts(result) == ["wrong", *["follow_through"] * 3]
    assert (result["first_wrong"], result["stages"]["logits"]["wrong_at"]) == ("logits", [1])
    assert ids(result) == ["sign_slip"]
    assert "0.2 × (-0.9)" in result["mistakes"][0]["message"]


def test_an_unknown_slip_is_followed_through_too(check):
    result = check("z=2.2 2.47 0.7", "p=0.395 0.517 0.088", "prediction=1")
    assert (verdicts(result), ids(result)) == (["wrong", "follow_through", "follow_through"], [])


def test_a_second_mistake_is_its_own(check):
    result = check("z=0.2 0.14 -0.2", "p=0.383 0.361 0.257", "loss=1.385", flags=TARGET)
    assert ids(result) == ["bias_omitted", "wrong_log_base"]
    assert "--log-base 2" in result["mistakes"][1]["message"]


def test_right_logits_rule_out_a_mistake_in_the_layer(check):
    assert ids(check("z=2.2 1.64 0.7", "p=0.490 0.401 0.109")) == []


def test_the_sum_must_go_with_the_exponentials(check):
    assert verdicts(check("exp=1 0.571 0.223", "sum=16.194")) == ["correct", "wrong"]


def test_few_digits_get_no_slip():
    result = softmax_cli.check("0.61 0.39", hidden=H, W2=W[:, :2], b2=B[:2])
    assert (result.passed, result.mistakes) == (False, [])
    assert 'logits=…"' in result.feedback


def test_a_transposed_gradient_that_is_not_square():
    problem = {"hidden": H[:2], "W2": W[:2], "b2": B, "target": 0}
    result = softmax_cli.check({"grad_W2": np.outer(G, H[:2]).round(3)}, **problem)
    assert [mistake["id"] for mistake in result.mistakes] == ["gradient_transposed"]


def test_predictions():
    tie = {"logits": [1, 1, 0], "labels": ["a", "b", "c"]}
    assert softmax_cli.check({"prediction": "b"}, **tie).passed
    assert not softmax_cli.check({"prediction": 0, "label": "c"}, **tie).passed


@pytest.mark.parametrize("output", [[], ["--json"]])
def test_a_hint_gives_no_right_value_away(cli, output):
    ran = cli(
        "check", SAMPLE, "--answer", "z=2.2 2.0 0.7", "--answer", ".49 .4 .11", "--hint", *output
    )
    assert "logits" in ran.out
    assert not any(value in ran.out for value in ("1.64", "0.557", "0.14", "0.18", "expected"))


def test_answers_from_a_file_standard_input_or_the_problem(cli, saved):
    answers = {"P": "0.557 0.318 0.124"}
    assert cli("check", SAMPLE, "--answers", saved("a.json", answers)).status == 0
    assert cli("check", SAMPLE, "--answers", "-", stdin=json.dumps(answers)).status == 0
    assert cli("check", saved("p.json", PROBLEM | {"answers": answers})).status == 0


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("0.5 0.5", "2 numbers for 3"),
        ("a b c", "not a number"),
        ("loss=1", "--target"),
        ("sun=1", "sum"),
    ],
)
def test_an_unreadable_answer_is_bad_input(cli, answer, cause):
    assert cli("check", SAMPLE, "--answer", answer).refused(cause)


def test_a_slip_is_found_in_a_larger_layer():
    rng = np.random.default_rng(0)
    hidden, weights = rng.random(80).round(2), rng.normal(0, 0.3, (80, 100)).round(2)
    logits = hidden @ weights
    logits[17] -= 2 * hidden[5] * weights[5, 17]
    result = softmax_cli.check(softmax(logits).round(8), hidden=hidden, W2=weights)
    assert "W2[5,17]" in result.mistakes[0]["message"]
    assert len(str(result).splitlines()) < 70


@pytest.mark.parametrize(
    "case",
    json.loads((ROOT / "tests" / "cases" / "published.json").read_text())["cases"],
    ids=lambda case: case["source"][:30],
)
def test_published_work(case):
    result = softmax_cli.check(case["answers"], **case["problem"])
    assert result.first_wrong == case.get("first_wrong")
    assert [m["id"] for m in result.mistakes[:1]] == (
        [case["mistake"]] if "mistake" in case else []
    )


def test_simulated_students():
    outcomes = marking.simulate(problems=60, classes=[3, 4, 5], places=3)
    assert all(outcomes[marking.HONEST])
    assert not any(outcomes[marking.WRONG])
    assert np.mean(outcomes[marking.FIRST]) >= 0.95
    assert np.mean(outcomes[marking.RANDOM]) <= 0.02
