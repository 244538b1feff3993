"""Which mistake is named."""

import re

import numpy as np
import pytest
from scipy.special import expit, log_softmax, softmax
from simulation import own_losses, report
from support import ATTENTION, PROBLEM, ROOT, SAMPLE, ids, verdicts

import softmax_cli

H, W, B = (np.array(PROBLEM[key]) for key in ("hidden", "W2", "b2"))
Z = H @ W + B
P = softmax(Z)
G = P - [1, 0, 0]
X, W1, B1 = (
    np.array([1, 2]),
    np.array([[0.5, -0.7, 0.3], [0.2, 0.1, -0.6]]),
    np.array([0.1, 0.3, 0.2]),
)
Z1 = X @ W1 + B1
H1 = np.tanh(Z1)
G1 = softmax(H1 @ W + B) - [1, 0, 0]
TARGET = ["--target", 0]
STEP = [*TARGET, "--lr", 0.1]
TWO_SAMPLES = ["--hidden", "0.8 0.2 0; 0 0 0"]
HIDDEN_LAYER = ["--x", "1 2", "--w1", str(W1), "--b1", str(B1), "--activation", "tanh"]

# For each id: the stage answered, its wrong values, and any flags that change the problem.
MISTAKES = {
    "transposed_weights": ("p", softmax(W @ H + B)),
    "bias_omitted": ("p", softmax(H @ W)),
    "wrong_stage": ("p", Z),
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
    "logits_as_probabilities": ("loss", -np.log(Z[0]), *TARGET),
    "log_omitted": ("loss", 1 - P[0], *TARGET),
    "binary_cross_entropy": ("loss", -np.log(P[0] * (1 - P[1]) * (1 - P[2])), *TARGET),
    "all_classes_summed": ("loss", -np.log(P).sum(), *TARGET),
    "loss_over_classes": ("loss", -np.log(P[0]) / 3, *TARGET),
    "arguments_swapped": ("loss", -Z @ log_softmax([1, 0, 0]), *TARGET),
    "probability_clipped": ("loss", -np.log(1e-7), *TARGET, "--b2", "-40 0 0"),
    "target_only": ("grad_logits", G * [1, 0, 0], *TARGET),
    "extra_derivative": ("grad_logits", G * P * (1 - P), *TARGET),
    "input_omitted": ("grad_W2", np.tile(G, (3, 1)), *TARGET),
    "update_sign": ("new_W2", W + 0.1 * np.outer(H, G), *STEP),
    "rate_omitted": ("new_b2", B - G, *STEP),
    "wrong_reduction": ("loss", -np.log(P[0] * softmax(B)[0]), *TARGET, *TWO_SAMPLES),
    "activation_omitted": ("p", softmax(Z1 @ W + B), *HIDDEN_LAYER),
    "derivative_omitted": ("grad_z1", W @ G1, *TARGET, *HIDDEN_LAYER),
    "cut_too_early": ("filtered", [1, 0, 0], "--top-p", 0.8),
    "cut_too_late": ("filtered", P, "--top-k", 2),
    "temperature_twice": ("p", softmax(Z / 4), "--temperature", 2),
    "averaged_twice": ("grad_b2", (G + softmax(B) - [1, 0, 0]) / 4, *TARGET, *TWO_SAMPLES),
    "slope_at_wrong_value": ("grad_z1", W @ G1 * (1 - Z1**2), *TARGET, *HIDDEN_LAYER),
    "updated_too_early": ("grad_hidden", (W - 0.1 * np.outer(H, G)) @ G, *STEP),
    "update_omitted": ("new_W2", W, *STEP),
    "diagonal_only": ("jacobian", np.diag(P * (1 - P))),
    "rounded_too_early": ("loss", -np.log(0.01), *TARGET, "--b2", "-3 1.5 0.9"),
    "classes_reordered": ("p", P[[1, 0, 2]]),
    "over_rounded": ("p", P.round(1)),
}
Z2 = np.array([Z, B])
# Other places in which the same mistakes are made, and other forms of them.
ELSEWHERE = [
    ("bias_omitted", "p", softmax(np.tanh(X @ W1) @ W + B), *HIDDEN_LAYER),
    ("bias_omitted", "new_probabilities", softmax(H @ (W - 0.1 * np.outer(H, G))), *STEP),
    ("sign_slip", "z1", Z1 - [0, 0, 2 * 2 * -0.6], *HIDDEN_LAYER),
    ("transposed_weights", "grad_hidden", G @ W, *TARGET),
    ("transposed_weights", "products", H[:, None] * W.T),
    ("term_dropped", "z", Z - [0, 1.5, 0]),
    ("negated_logits", "shifted", Z.max() - Z),
    ("wrong_exp_base", "p", 10**Z / (10**Z).sum()),
    ("wrong_axis", "p", softmax(Z2, axis=0), *TWO_SAMPLES),
    ("wrong_axis", "p", softmax(Z2), *TWO_SAMPLES),
    ("not_normalized", "filtered", P * [1, 1, 0], "--top-k", 2),
    ("wrong_log_base", "log_probabilities", np.log10(P)),
    ("softmax_twice", "loss", -log_softmax(P)[0], *TARGET),
    ("log_omitted", "loss", -P[0], *TARGET),
    ("loss_over_classes", "kl", -np.log(4 * P[0] * P[1]) / 6, "--target", "0.5 0.5 0"),
    ("binary_cross_entropy", "loss", -np.log(P[0] * (1 - P[1]) * (1 - P[2])) / 3, *TARGET),
    ("arguments_swapped", "loss", -(1 - P[0]) * np.log(1e-7), *TARGET),
    ("probability_clipped", "loss", -np.log(1e-15), *TARGET, "--b2", "-40 0 0"),
    ("temperature_ignored", "dz", softmax(Z / 2) - [1, 0, 0], *TARGET, "--temperature", 2),
    ("wrong_reduction", "dz", softmax(Z2, axis=1) - [1, 0, 0], *TARGET, *TWO_SAMPLES),
    ("slope_at_wrong_value", "dz1", W @ G1 * (1 - np.tanh(H1) ** 2), *TARGET, *HIDDEN_LAYER),
    ("averaged_twice", "new_b2", B - (G + softmax(B) - [1, 0, 0]) / 40, *STEP, *TWO_SAMPLES),
    ("update_omitted", "new_probabilities", softmax(H @ (W - 0.1 * np.outer(H, G)) + B), *STEP),
    ("gradient_sign", "grad_W2", -np.outer(H, G), *TARGET),
]


@pytest.mark.parametrize("case", [*((name, *rest) for name, rest in MISTAKES.items()), *ELSEWHERE])
def test_each_mistake_is_named(check, case):
    name, stage, values, *flags = case
    assert ids(check(f"{stage}={np.round(values, 4).tolist()}", flags=flags))[:1] == [name]


Q, K, V = (np.array(ATTENTION[name]) for name in "QKV")
S, OPEN = Q @ K.T / np.sqrt(2), np.tri(3)
IN_ATTENTION = {
    "scale_omitted": ("output", softmax(np.where(OPEN, Q @ K.T, -np.inf), axis=1) @ V),
    "scale_not_rooted": ("scaled", Q @ K.T / 2),
    "wrong_stage": ("scores", S),
    "mask_omitted": ("attention", softmax(S, axis=1)),
    "mask_after_softmax": ("output", softmax(S, axis=1) * OPEN @ V),
    "mask_as_zero": ("attention", softmax(S * OPEN, axis=1)),
    "wrong_axis": ("attention", softmax(np.where(OPEN, S, -np.inf), axis=0)),
    "arguments_swapped": ("scores", K @ Q.T),
    "sign_slip": ("scores", Q @ K.T + [[0, 1, 0], [0, 0, 0], [0, 0, 0]]),
}


@pytest.mark.parametrize("name", IN_ATTENTION)
def test_each_mistake_in_attention_is_named(name):
    stage, values = IN_ATTENTION[name]
    result = softmax_cli.check({stage: str(values.round(4))}, **ATTENTION)
    assert ids(result.to_dict())[:1] == [name]
    assert not re.search("class|logit|predict", str(result))


def test_the_root_of_the_wrong_width():
    x, WQ, WK = np.eye(3) + 0.5, W[:, :2], W[:, 1:]
    scaled = (x @ WQ) @ (x @ WK).T / np.sqrt(3)
    result = softmax_cli.check({"scaled": scaled.round(4)}, x=x, WQ=WQ, WK=WK)
    assert ids(vars(result)) == ["scale_wrong_width"]


def test_the_source_the_docs_and_these_tests_have_the_same_mistakes():
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("softmax_cli/[omn]*/*.py"))
    made = re.findall(
        r'(?:Mistake\(|in_writing\(\s*[\w.]+,|TRANSPOSED =|  \((?="\w+", own))\s*"([a-z_]+)"[,\n]',
        source,
    )
    known = set(made) - {"guess", "also_right", "bias"}
    table = (ROOT / "docs" / "marking.md").read_text("utf-8").split("| id |")[1].split("\n\n")[0]
    documented = re.findall(r"`(\w+)`", "".join(re.findall(r"(?m)^\|(.*?)\|", table)))
    assert (
        known
        == MISTAKES.keys()
        | IN_ATTENTION.keys()
        | {"scale_wrong_width", "penalty_omitted", "own_loss_ignored", "factor_omitted"}
        | {"exp_of_zero", "exp_of_negative"}
        == set(documented)
    )


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ("2.20 1.64 0.70", "These are the logits, not the probabilities."),
        ("z=0.557 0.318 0.124", "These are the probabilities, not the logits."),
        ("loss=0.9494", "the entropy, not the loss."),
        ("p=1 0.571 0.223", "the work stops at exp"),
    ],
)
def test_another_stage_is_named_plainly_unless_one_mistake_gives_it(check, answer, said):
    result = check(answer, flags=TARGET)
    assert said in result["feedback"]
    assert len(result["mistakes"]) == 1


def test_two_mistakes_that_fit_only_together(check):
    first, second = check(str(expit(H @ W).round(4)))["mistakes"]
    assert (
        (first["id"], first["with"])
        == (second["with"], second["id"])
        == ("bias_omitted", "sigmoid")
    )


@pytest.mark.parametrize("answer", ["z=2.2 -2.86 0.7", "z=0.2 -1.36 -0.2", "z=0.2 3.14 -0.2"])
def test_one_bias_is_never_wrong_in_two_ways(check, answer):
    assert not [each for each in check(answer)["mistakes"] if "with" in each]


def test_only_the_best_pair_is_told():
    problem = {"h": [1, 1, 1], "W2": "0.3 0.7 0.1; 0.3 0.7 0.4; 0.9 0.2 0.5"}
    result = softmax_cli.check({"z": "0.9000 0.9000 1.0000"}, **problem)
    assert ids(vars(result)) == ["sign_slip", "term_dropped"]


def test_two_at_once_are_never_stated_as_fact(check):
    assert not any(each["sure"] for each in check(str(expit(H @ W).round(6)))["mistakes"])


def test_a_cause_that_a_later_answer_belies_is_not_stated_as_fact(check):
    assert check("z=0.2 0.14 -0.2", "p=0.383 0.361 0.257")["mistakes"][0]["sure"]
    assert not check("z=0.2 0.14 -0.2", "p=0.557 0.318 0.124")["mistakes"][0]["sure"]


def test_a_sentence_belongs_to_its_mistake(check):
    (mistake,) = check("0.3635 0.6365 0", flags=["--top-k", 2])["mistakes"]
    assert mistake["id"] == "classes_reordered"
    assert "another order" in mistake["message"]


def test_a_match_that_could_be_chance_is_not_stated_as_fact(check):
    (sure,) = check("0.383 0.361 0.257")["mistakes"]
    unsure, *_ = check("loss=0.96", flags=TARGET)["mistakes"]
    assert sure["sure"]
    assert not unsure["sure"]
    assert unsure["id"] == "bias_omitted"
    assert "may be" not in sure["message"]
    assert "may be" in unsure["message"]


@pytest.mark.parametrize("logits", [H @ W, Z - [0.12, 0, 0], Z + np.array([0, 0.36, 0]), W @ H + B])
@pytest.mark.parametrize("earlier", ["z", "max", "exp", "sum", "z[0]"])
def test_sending_more_stages_never_loses_a_diagnosis(check, logits, earlier):
    stages = {"z": logits, "max": logits.max(), "exp": np.exp(logits), "sum": np.exp(logits).sum()}
    more = f"{earlier}={np.round((stages | {'z[0]': logits[0]})[earlier], 2).tolist()}"
    p = str(softmax(logits).round(4))
    assert ids(check(p))[0] in ids(check(more, p))


def test_a_mistake_that_reaches_two_stages_is_made_once(check):
    answers = f"loss={-np.log(P[1]):.3f}", f"dz={(P - [0, 1, 0]).round(3)}"
    result = check(*answers, flags=TARGET)
    assert verdicts(result) == ["wrong", "follow_through"]
    assert ids(result) == ["wrong_target"]


@pytest.mark.parametrize(
    ("answers", "advice"),
    [
        (["loss=7.77"], "probabilities="),
        (["p=0.11 0.77 0.13"], "logits="),
        (["z=2.2 1.64 0.7", "p=0.11 0.77 0.13"], "exp="),
        (["p=0.557 0.318 0.124", "loss=7.77"], "this very step"),
        (["p=0.557 0.318 0.124", "dh=7 8 9.9"], "grad_logits="),
        (["loss=0.585", "dz=7 8 9.9"], "clearly fits."),
        (["max=2.2", "exp=1 0.411 0.223"], "logits="),
        (["exp=1 0.571 0.223", "prediction=2"], "clearly fits."),
    ],
)
def test_with_no_diagnosis_it_says_what_to_send(check, answers, advice):
    assert advice in check(*answers, flags=TARGET)["feedback"]


@pytest.mark.parametrize("answer", ["1 0 0", "0.560 0.330 0.120", "z=2 2 1"])
def test_a_wrong_answer_is_not_called_short(check, answer):
    assert "over_rounded" not in ids(check(answer))


@pytest.mark.parametrize("answer", ["0.333 0.333 0.333", "loss=1.0986", "dz=-0.667 0.333 0.333"])
def test_a_guess_gets_no_name(check, answer):
    assert ids(check(answer, flags=TARGET)) == []


def test_zeros_that_fill_out_a_short_answer(check):
    assert "Trailing zeros" in check("0.560 0.320 0.120")["feedback"]


def test_a_page_to_hand_back_names_no_option_and_covers_every_stage(cli):
    answers = ["--answer", f"p={softmax(W @ H + B).round(3)}", "--answer", "loss=7.77"]
    page = cli("check", SAMPLE, *TARGET, *answers, "--format", "markdown").out
    assert (
        "other way round" in page,
        "No known" in page.split("### loss")[1],
        "Score: 0 of 2" in page,
    ) == (True,) * 3
    assert not re.search("--[a-z]", page)


def test_one_slip_is_reported_once(check):
    result = check("z=2.2 2.0 0.7", "sum=2.042", "p=0.490 0.401 0.109", "loss=0.714", flags=TARGET)
    assert verdicts(result) == ["wrong", *["follow_through"] * 3]
    assert result["first_wrong"] == "logits"
    assert result["stages"]["logits"]["wrong_at"] == [1]
    assert ids(result) == ["sign_slip"]
    assert "0.2 × (-0.9)" in result["mistakes"][0]["message"]


def test_an_unknown_slip_is_followed_through_too(check):
    result = check("z=2.2 2.47 0.7", "p=0.395 0.517 0.088", "prediction=1")
    assert verdicts(result) == ["wrong", "follow_through", "follow_through"]
    assert ids(result) == []


def test_a_second_mistake_is_its_own(check):
    result = check("z=0.2 0.14 -0.2", "p=0.383 0.361 0.257", "loss=1.385", flags=TARGET)
    assert ids(result) == ["bias_omitted", "wrong_log_base"]
    assert "--log-base 2" in result["mistakes"][1]["message"]


def test_right_logits_rule_out_a_mistake_in_the_layer(check):
    assert ids(check("z=2.2 1.64 0.7", "p=0.490 0.401 0.109")) == []


def test_few_digits_get_no_slip():
    result = softmax_cli.check("0.61 0.39", hidden=H, W2=W[:, :2], b2=B[:2])
    assert not result.passed
    assert result.mistakes == []
    assert 'logits=…"' in result.feedback


def test_a_transposed_gradient_that_is_not_square():
    problem = {"hidden": H[:2], "W2": W[:2], "b2": B, "target": 0}
    result = softmax_cli.check({"grad_W2": np.outer(G, H[:2]).round(3)}, **problem)
    assert [mistake["id"] for mistake in result.mistakes] == ["gradient_transposed"]


def test_a_slip_is_found_in_a_larger_layer():
    rng = np.random.default_rng(0)
    hidden, weights = rng.random(80).round(2), rng.normal(0, 0.3, (80, 100)).round(2)
    logits = hidden @ weights
    logits[17] -= 2 * hidden[5] * weights[5, 17]
    result = softmax_cli.check(softmax(logits).round(8), hidden=hidden, W2=weights)
    assert "W2[5,17]" in result.mistakes[0]["message"]
    assert len(str(result).splitlines()) < 70


def test_a_relu_on_the_logits_may_leave_a_mask_alone(cli):
    ran = cli("check", "--logits", "-inf -2.5 0.9", "--answer", "0.000 0.289 0.711", "--json")
    assert ran.json["mistakes"][0]["id"] == "relu_on_logits"


def test_a_slip_in_a_step_that_nobody_writes_is_redone_as_the_stage_asked(cli):
    ran = cli("check", SAMPLE, "--target", 1, "--answer", "loss=0.497")
    assert "Cross-entropy loss, in nats, done properly" in ran.out
    assert "Log-probabilities" not in ran.out


def test_what_is_done_properly_differs_from_the_wrong_answer(cli):
    ran = cli("check", SAMPLE, "--answer", "exp=1 0.57121 0.22313", "--answer", "sum=1.79414")
    assert ran.out.split("✗ Not passed")[0].split()[-1] == "1.7943"


SEVERAL = {"logits": "2 1 0; 0.5 1.5 -1; 0 0.2 2.5", "targets": [1, 0, 2]}
ONE_SQUARE = {"x": [1, 2], "W1": "1 0 -1; 0.5 1 0", "activation": "none", "W2": W.tolist()}


@pytest.mark.parametrize(
    ("answers", "problem", "name", "option"),
    [
        ({"loss": "2.9466"}, SEVERAL, "wrong_reduction", "--reduction sum"),
        ({"perplexity": "19.042"}, SEVERAL, "wrong_reduction", None),
        ({"loss": -np.log2(P[0]).round(4)}, PROBLEM | {"target": 0}, "wrong_log_base", "base 2"),
        ({"log_probabilities": np.log2(P).round(4)}, PROBLEM, "wrong_log_base", None),
        ({"z": (W @ H + B).round(4)}, PROBLEM, "transposed_weights", "--layout CxH"),
        ({"z": (W @ [2, 2, -1]).round(4)}, ONE_SQUARE, "transposed_weights", None),
        ({"dh": (W.T @ G).round(4)}, PROBLEM | {"target": 0}, "transposed_weights", None),
        ({"loss": -np.log(P[0]).round(4)}, PROBLEM | {"target": 1}, "wrong_target", "--count-from"),
    ],
)
def test_an_option_is_advised_only_if_the_answer_then_passes(answers, problem, name, option):
    result = softmax_cli.check(answers, **problem)
    assert result.mistakes[0]["id"] == name
    assert option in result.feedback if option else "--" not in result.feedback


def test_students_of_an_own_loss():
    marked = [report.mark(trial) for trial in own_losses.trials(25, seed=0)]
    wrong = [each for each in marked if each.kind == "known"]
    assert all(each.passed for each in marked if each.kind == "honest")
    assert np.mean([each.names[:1] == [*each.ways] for each in wrong]) > 0.85
    assert [each for each in wrong if set(each.sure) - set(each.ways)] == []


@pytest.mark.parametrize(
    ("exps", "cause"), [("7.389 0.368 0.000", "exp_of_zero"), ("7.389 -2.718 1", "exp_of_negative")]
)
def test_mistakes_in_a_power_of_e(exps, cause):
    assert softmax_cli.check({"exp": exps}, logits=[2, -1, 0]).mistakes[0]["id"] == cause


def test_a_soft_targets_likeliest_class_is_no_wrong_class():
    result = softmax_cli.check({"loss": "0.408"}, logits=[2, 1, 0], target=[0.9, 0.05, 0.05])
    assert "class 0 alone is taken as the target. Weigh every class" in result.feedback


@pytest.mark.parametrize("base", ["e", "2"])
def test_an_own_loss_may_be_in_nats(base):
    let = {"loss": "-2*ln(p[target])"}
    assert softmax_cli.check({"L": "1.386 nats"}, logits=[0, 0], target=0, let=let, log_base=base)


def test_no_gradient_is_put_down_to_a_base_that_would_not_give_it(cli):
    """In base 10 it is -0.483 0.353 0.130. Only a mix of the two bases comes near p - y."""
    focal = ["--let", "loss = -(1 - p[target])^2 * ln(p[target])", "--target", 0]
    ran = cli("check", "0 2 1", *focal, "--answer", "dz=-0.910 0.665 0.245", "--json")
    assert [each["id"] for each in ran.json["mistakes"]] == ["own_loss_ignored"]
