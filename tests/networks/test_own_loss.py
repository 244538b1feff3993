"""One's own loss and its way back, against mpmath and finite differences."""

import random
import re
import shlex
from functools import partial

import mpmath
import numpy as np
import pytest
from scipy.special import log_softmax
from support import calculate, each, exact, ids, oracle, random_network

import softmax_cli
from softmax_cli.core.definition import FUNCTION_NAMES

LAYER = {"hidden": [1, 2], "W2": [[0.1, 0.4, -0.3], [0.6, -0.9, 0.2]], "b2": [0.2, 0, -0.1]}
PENALTY = LAYER | {"target": 0, "let": {"loss": "ce + 0.1*sum(W2^2)"}}
STEP = mpmath.mpf("1e-40")


def row_sum(values):
    return values.sum(axis=-1, keepdims=True)


def row_softmax(values):
    return each(mpmath.exp, values) / row_sum(each(mpmath.exp, values))


def random_term(rng, depth, names):
    """Its text, and a function from an oracle's arrays to its values, for each sample and class."""
    if not depth:
        name = rng.choice(names)
        return name, lambda at: at[name]
    (a, of_a), (b, of_b) = (random_term(rng, rng.randrange(depth), names) for _ in "ab")
    text, work = rng.choice(
        [
            ("({a} + {b})", lambda a, b, at: a + b),
            ("({a} - 3*{b})", lambda a, b, at: a - 3 * b),
            ("({a}*{b})", lambda a, b, at: a * b),
            ("({a}/(1 + {b}^2))", lambda a, b, at: a / (1 + b**2)),
            ("(-{a}^3)", lambda a, b, at: -(a**3)),
            ("(2^tanh({a}))", lambda a, b, at: 2 ** each(mpmath.tanh, a)),
            (
                "(sigmoid({a})^tanh({b}))",
                lambda a, b, at: each(mpmath.sigmoid, a) ** each(mpmath.tanh, b),
            ),
            ("sqrt(1 + abs({a} + 0.0173))", lambda a, b, at: (1 + abs(a + exact(0.0173))) ** 0.5),
            ("log2(1 + {a}^2)", lambda a, b, at: each(lambda v: mpmath.log(1 + v**2, 2), a)),
            ("softmax({a} + v)", lambda a, b, at: row_softmax(a + at["v"])),
            ("sum({a}*v)", lambda a, b, at: row_sum(a * at["v"])),
            ("mean({a} + p)", lambda a, b, at: row_sum(a + at["p"]) / at["p"].shape[1]),
            ("max({a} + v)", lambda a, b, at: (a + at["v"]).max(axis=-1, keepdims=True)),
            (
                "ln(sum(exp({a} + v)))",
                lambda a, b, at: each(mpmath.log, row_sum(each(mpmath.exp, a + at["v"]))),
            ),
        ]
    )
    return text.format(a=a, b=b), lambda at: work(of_a(at), of_b(at), at)


def random_loss(seed):
    """A problem with formulas, and its loss as a function of a problem."""
    rng, problem = random.Random(seed), random_network(seed)
    if problem.get("activation") == "relu":
        problem["activation"] = "tanh"
    problem["learning_rate"] = 0.001
    classes = oracle(problem)["logits"].shape[1]
    names = ["p", "p", "y", "v", "T", "p[1]", "ce", "sum(W2^2)", "mean(h^2)", "sum(p*z)"]
    names += ["mean(W1)", "max(z1)"] if "W1" in problem else []
    if is_masked := seed % 4 == 0 and "b2" in problem and classes > 2:
        problem["b2"][0] = "-inf"
        del problem["targets"]
        problem["target"] = 1
    names += ["sum(p*ln(p))", "ln(p[1])"] if is_masked else ["z", "ln(p)", "z[0]", "entropy"]
    v = [round(rng.uniform(-1, 1), 3) for _ in range(classes)]
    first, of_first = random_term(rng, 2, names)
    second, of_second = random_term(rng, 2, [*names, "f", "f", "f"])
    problem["let"] = {"v": v, "f": first, "loss": f"mean(sum({second}*v + f*p))"}

    if len(oracle(problem)["logits"]) == classes:
        # With as many samples, a plain list may not multiply a number for each.
        problem["let"] = {
            "v": np.tile(v, (classes, 1)).T.tolist() if problem["by_column"] else [v] * classes
        } | {name: problem["let"][name] for name in ("f", "loss")}

    def loss(problem):
        stages = oracle(problem)
        p, z, logs = stages["probabilities"], stages["logits"], stages["log_probabilities"]
        shares = problem.get("targets", np.eye(classes)[1].tolist())
        y, inputs = np.atleast_2d(exact(shares)), exact(problem["x"])
        if problem["by_column"]:
            y, inputs = y.T if "targets" in problem else y, inputs.T
        unit = 1 if problem["log_base"] == "e" else mpmath.log(2)
        ce = -(y * np.where(y == 0, 0, logs)).sum() / unit
        h = stages.get("hidden", inputs)
        at = {"p": p, "y": y, "v": exact([v]), "T": exact([[problem["temperature"]]]), "z": z}
        at |= {"p[1]": p[:, 1:2], "z[0]": z[:, :1], "ln(p)": logs, "ln(p[1])": logs[:, 1:2]}
        at["ce"] = exact([[ce / (len(p) if problem["reduction"] == "mean" else 1)]])
        at["sum(W2^2)"] = exact([[(exact(problem["W2"]) ** 2).sum()]])
        at["mean(h^2)"] = row_sum(h**2) / h.shape[1]
        at["sum(p*z)"] = row_sum(p * np.where(p == 0, 0, z))
        at["sum(p*ln(p))"] = row_sum(p * np.where(p == 0, 0, logs))
        at["entropy"] = -at["sum(p*ln(p))"] / unit
        if "W1" in problem:
            at["mean(W1)"] = exact([[exact(problem["W1"]).sum() / np.size(problem["W1"])]])
            at["max(z1)"] = stages["z1"].max(axis=1, keepdims=True)
        at["f"] = of_first(at)
        return row_sum(of_second(at) * at["v"] + at["f"] * p).sum() / len(p)

    return problem, loss


@pytest.mark.parametrize("seed", range(60))
def test_random_losses_their_gradients_their_step_and_their_lines(seed):
    problem, loss = random_loss(seed)
    result = softmax_cli.explain(**problem)
    assert result.loss == pytest.approx(float(loss(problem)), rel=1e-12, abs=1e-12)
    parameters = [key for key in ("W1", "b1", "W2", "b2") if key in problem]
    for key in [*parameters, *(["x"] if "W1" not in problem else [])]:
        slopes = exact(problem[key])
        for place in np.ndindex(slopes.shape):
            up, down = exact(problem[key]), exact(problem[key])
            up[place], down[place] = up[place] + STEP, down[place] - STEP
            slopes[place] = (loss(problem | {key: up}) - loss(problem | {key: down})) / (2 * STEP)
        ours = getattr(result, "grad_hidden" if key == "x" else f"grad_{key}")
        assert np.ravel(ours) == pytest.approx(slopes.astype(float).ravel(), rel=1e-9, abs=1e-12)
    stepped = {key: getattr(result, f"new_{key}").tolist() for key in parameters}
    assert result.new_loss == pytest.approx(float(loss(problem | stepped)), rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("seed", range(60, 75))
def test_each_line_of_a_random_loss_can_be_redone(cli, saved, seed):
    shown = cli("explain", saved("q.json", random_loss(seed)[0]), columns=5000).out
    lines = re.findall(r"(?m)^\S.*?   +([-(\w].*?) +[=≈] (-?[\d.]+)$", shown)
    lines = [(left, right) for left, right in lines if not re.search("[=≈]|sign", left)]
    assert len(lines) > 20
    for left, right in lines:
        assert abs(calculate(left) - calculate(right)) <= 0.000501, left


@pytest.mark.parametrize(
    ("formulas", "headings"),
    [
        (
            {"loss": "ce + 0.01*sum(W2^2)"},
            ["g = ∂L/∂z = p - y", "0.01 × 2 × W2 = 0.02 × W2", "h[i] × g[j] + 0.02 × W2[i,j]"],
        ),
        ({"loss": "ce - sum(abs(b2))"}, ["∂L/∂b2 = g - sign(b2)"]),
        ({"loss": "sum((p - y)^2)/2"}, ["∂L/∂p = p - y", "p × (∂L/∂p - Σ p × ∂L/∂p)"]),
        ({"loss": "-sum(y*ln(p))"}, ["∂L/∂p = -y / p", "∂p[i]/∂z[j] = p[i] × (δ[i,j] - p[j])"]),
        ({"loss": "hinge"}, ["step(z - z[target] + 1) -", "step is 1 above 0"]),
        ({"loss": "3*ce"}, ["∂L/∂z = 3 × (p - y)"]),
        ({"loss": "ln(sum(exp(z))) - z[target]"}, ["∂L/∂z = p - y"]),
        ({"q": "sigmoid(z)", "loss": "sum(q)"}, ["∂L/∂z = q × (1 - q)"]),
        ({"loss": "sum(z*z + z^1 + z^0)"}, ["∂L/∂z = 2 × z + 1"]),
        (
            {"loss": "-(1 - p[target])^2*ln(p[target])"},
            [
                "product rule",
                "∂L/∂p[target] = 2 × (1 - ",
                "∂p[target]/∂z = p[target] × (y - p)",
                "y is 1",
            ],
        ),
    ],
)
def test_the_way_back_is_tidy(cli, saved, formulas, headings):
    problem = saved("q.json", LAYER | {"target": 0, "let": formulas})
    shown = cli("explain", problem, "--gradients", columns=200).out
    assert [heading for heading in headings if heading not in shown] == []


def test_ties_share_the_slope_of_max_and_abs_has_none_at_0():
    problem = {"logits": [2, 2, 0], "let": {"loss": "max(z) + abs(z[2])"}}
    assert softmax_cli.explain(**problem, gradients=True).grad_logits.tolist() == [0.5, 0.5, 0]


def test_the_other_measures_keep_their_meaning():
    asked = {"ask": ["perplexity", "kl", "loss"]}
    own, usual = (softmax_cli.explain(**p, **asked) for p in (PENALTY, PENALTY | {"let": {}}))
    assert (own.perplexity, own.kl, own.ce) == (usual.perplexity, usual.kl, usual.loss)


def test_a_penalty_that_is_left_out_of_a_gradient_is_named():
    without = softmax_cli.explain(**LAYER, target=0, gradients=True).grad_W2.round(3)
    assert ids(softmax_cli.check({"grad_W2": without}, **PENALTY).to_dict()) == ["penalty_omitted"]


def test_another_loss_is_never_called_the_cross_entropy(cli, saved):
    problem = {"hidden": [[1, 2], [0.5, -1]], "W2": LAYER["W2"], "targets": [0, 2], "lr": 0.5}
    problem["let"] = {"loss": "mean(sum((p - y)^2))"}
    file, right = saved("q.json", problem), softmax_cli.explain(**problem)
    said = (
        cli("explain", file, "--format", "html").out
        + cli("practice", file, "--format", "latex").out
    )
    for factor in (-1, 2, 0.5):
        answers = {
            name: (factor * getattr(right, name)).round(4) for name in ("grad_logits", "grad_W2")
        }
        marked = softmax_cli.check(answers, **problem)
        assert (
            set(ids(marked.to_dict())) - {"factor_omitted"} == {"gradient_sign"}
            if factor < 0
            else "gradient_sign" not in ids(marked.to_dict())
        )
        said += str(marked)
    assert not re.search("(?i)cross.entropy|It is p - y", said)


def test_the_advised_formulas_give_what_pytorch_documents(cli):
    """For CrossEntropyLoss, with label_smoothing=0.1 and with weight=[1, 2, 1]."""
    z, targets = np.array([[2, 1, 0.1], [0.5, -1, 3]]), [1, 2]
    logs, weights = log_softmax(z, axis=1), np.array([1, 2, 1])[targets]
    smoothed = 0.9 * np.eye(3)[targets] + 0.1 / 3
    problem = ["--logits", z.tolist(), "--targets", "1 2", "--json"]
    for flag, wanted in (
        ("--label-smoothing", -(smoothed * logs).sum(axis=1).mean()),
        ("--class-weights", -(weights * logs[[0, 1], targets]).sum() / weights.sum()),
    ):
        advised = shlex.split(re.search(r'--let .*"', cli("explain", *problem, flag, 1).err)[0])
        assert cli("explain", *problem, *advised).json["loss"] == pytest.approx(wanted)


def test_on_a_page_a_sum_over_the_samples_comes_before_their_lines(cli):
    formulas = ["--let", "w = [1, 2]", "--let", "loss = sum(w[target]*losses)/sum(w[target])"]
    problem = ["--logits", "3 4; 6 9", "--targets", "1 0", "--gradients", *formulas]
    section = cli("explain", *problem, "--format", "markdown").out.split("Gradient of losses")[1]
    assert section.index("2 + 1") < section.index("For sample 0")


def test_a_formula_called_l_is_not_taken_for_the_loss(cli):
    ran = cli("explain", 2, 1, "--target", 0, "--let", "L = sum((p - y)^2)", "--gradients")
    assert "g = ∂loss/∂z = p - y" in ran.out
    assert "∂L" not in ran.out
    assert "call it loss" in ran.err


def test_a_penalty_with_no_slope_is_an_error(cli):
    layer = ["--hidden", "1 2", "--w2", "0 0; 0 0", "--target", 0, "--gradients"]
    assert cli("explain", *layer, "--let", "loss = ce + sqrt(sum(W2^2))").refused("divides by 0")


def test_a_flipped_sign_is_named():
    assert ids(
        softmax_cli.check({"loss": "-0.345"}, **LAYER, target=0, let={"loss": "ce + 0.1"}).to_dict()
    ) == ["loss_sign"]


ONE_ARGUMENT = {
    "ln": mpmath.log,
    "log2": lambda x: mpmath.log(x, 2),
    "log10": mpmath.log10,
    "exp": mpmath.exp,
    "sqrt": mpmath.sqrt,
    "abs": abs,
    "tanh": mpmath.tanh,
    "sigmoid": mpmath.sigmoid,
}
ONE_ARGUMENT["log"] = mpmath.log
OF_THE_LOGITS = {f"{name}(z)": partial(each, it) for name, it in ONE_ARGUMENT.items()}
OF_THE_LOGITS |= {f"z^{n}": lambda z, n=n: z ** exact(n) for n in (-2, -1, -0.5, 0.5, 1, 2, 3, 4)}
OF_THE_LOGITS |= {"softmax(z)": row_softmax, "sum(z)": np.sum, "mean(z)": np.mean, "max(z)": np.max}


def test_no_function_is_left_untried():
    assert {text.partition("(")[0] for text in OF_THE_LOGITS} >= set(FUNCTION_NAMES)


@pytest.mark.parametrize("text", OF_THE_LOGITS)
def test_each_function_against_finite_differences(text):
    z, v = [0.7, 1.9, 0.4], [1, -2, 4]

    def loss(logits):
        return (OF_THE_LOGITS[text](logits) * exact(v)).sum()

    result = softmax_cli.explain(logits=z, let={"v": v, "loss": f"sum(v*{text})"}, gradients=True)
    differences = [(loss(exact(z) + STEP * row) - loss(exact(z))) / STEP for row in np.eye(3)]
    assert result.loss == pytest.approx(float(loss(exact(z))))
    assert result.grad_logits == pytest.approx([*map(float, differences)])


@pytest.mark.parametrize("seed", range(12))
def test_a_max_keeps_its_derivative_when_steps_are_rounded(seed):
    rng = random.Random(seed)
    z = [n / 10 for n in rng.sample(range(-20, 20), 3)]
    inside = rng.choice(["z/3", "z^2/7 + z", "sqrt(2)*z", "z*p", "exp(z)/3"])
    problem = {"logits": z, "let": {"loss": f"max({inside}) + mean(z)/7"}, "gradients": True}
    rounded, right = (softmax_cli.explain(**problem, round_steps=each) for each in (True, False))
    assert rounded.grad_logits == pytest.approx(right.grad_logits, abs=0.01)


def test_ties_in_a_matrix_share_alike():
    let = {"loss": "max(W2)"}
    result = softmax_cli.explain(h=[1, 2], W2=[[1, 1], [1, 0]], let=let, gradients=True)
    assert result.grad_W2 == pytest.approx(np.array([[1, 1], [1, 0]]) / 3)


def test_a_masked_class_under_a_power_changes_nothing():
    let = {"loss": "sum(p*z)^2"}
    masked, without = (
        softmax_cli.explain(logits=z, let=let, gradients=True) for z in ("2 1 -inf", "2 1")
    )
    assert masked.grad_logits == pytest.approx([*without.grad_logits, 0])


@pytest.mark.parametrize(
    ("flags", "line"),
    [
        ("2 1 0.1 --let 'a = 10*log_probabilities' --round-steps --digits 2", "(-0.42) = -4.2"),
        ("2 1 0.1 --target 0 --let 'a = max(y*ln(p))'", "max(ln(0.659), 0, 0) = 0"),
        ("1000 0 0 --target 0", "1 / 1.000 ≈ 1.000"),
        ("1000 0 0 --target 0", "-ln(1 - (5.08e-435 + 5.08e-435)) ≈ 1.02e-434"),
        ("100 -200 --no-shift", "≈ 1.000 1 "),
    ],
)
def test_lines_that_are_true(cli, flags, line):
    assert line in cli(*shlex.split(flags)).words


@pytest.mark.parametrize(
    ("words", "typed"),
    [
        (["explain", "--ask", "dW[0,1]"], ""),
        (["explain", "--ask", "dz[0]"], ""),
        (["check", "--answer", "dW[0,1]=0.9", "--format", "markdown"], ""),
        (["practice", "--ask", "dW[0,1]"], "?\n?\n"),
    ],
)
def test_any_working_of_a_gradient_states_the_loss(cli, saved, words, typed):
    out = cli(words[0], saved("q.json", PENALTY), *words[1:], stdin=typed).words
    assert re.search(r"L = \S*ce\S* \+ 0.1 ", out.rpartition("1/1")[2])


ROWS = np.array([[1.5, 0.2], [0.3, 0.9]])


@pytest.mark.parametrize("by_column", [False, True])
def test_data_for_each_sample(by_column):
    teacher, weights = np.array([[3, 1], [0, 2]]), np.array([0.3, 0.7])
    let = {"teacher": (teacher.T if by_column else teacher).tolist(), "sw[sample]": list(weights)}
    let["loss"] = "sum(sw*sum(-softmax(teacher)*log(p)))"
    problem = {"logits": ROWS.T if by_column else ROWS, "by_column": by_column, "let": let}
    each = -(np.exp(log_softmax(teacher, axis=1)) * log_softmax(ROWS, axis=1)).sum(axis=1) * weights
    result = softmax_cli.explain(**problem, gradients=True)
    assert (result.loss, result.let["sw"].tolist()) == (pytest.approx(each.sum()), [0.3, 0.7])
    assert "sw: one for each sample" in str(result)
    assert softmax_cli.explain(**problem, sample=1).loss == pytest.approx(each[1])
    assert softmax_cli.explain(**problem, log_base=2).loss == pytest.approx(each.sum() / np.log(2))


@pytest.mark.parametrize("logits", [ROWS, [[1, 2, 3], [4, 5, 6]]])
def test_a_plain_list_is_never_taken_for_the_samples(logits):
    let = {"sw": [0.3, 0.7], "loss": "mean(sum(2*sw*losses))"}
    with pytest.raises(softmax_cli.InputError, match=r"sw\[sample\]"):
        softmax_cli.explain(logits=logits, target=0, let=let)


def test_typeset_signs():
    let = {"m": "−2 × z[0]² · z[1]⁻¹", "log": 3, "n": "log*log(e)"}
    assert softmax_cli.explain(logits=[3, 4], let=let).let == {"m": -4.5, "log": 3, "n": 3}


@pytest.mark.parametrize(
    ("loss", "flag", "is_noted"),
    [
        ("-mean(ln(p[target]))", "--log-base=2", True),
        ("-mean(log(p[target]))", "--log-base=2", False),
        ("mean(losses)", "--reduction=sum", True),
        ("2*ce", "--reduction=sum", False),
    ],
)
def test_a_setting_that_changes_nothing_is_noted(cli, loss, flag, is_noted):
    ran = cli("--logits", "1 2; 3 5", "--target", 0, "--let", f"loss = {loss}", flag, "--brief")
    assert (flag.partition("=")[0] in ran.err) == is_noted
