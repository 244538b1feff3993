"""--exact: each form is true, and can be typed back."""

import json
import random
import re

import mpmath
import numpy as np
import pytest
from support import ROOT, calculate, each, oracle, slopes

import softmax_cli
from softmax_cli.core.evaluation import Method
from softmax_cli.lesson.view import View
from softmax_cli.networks import solve
from softmax_cli.reading.fields import named_fields
from softmax_cli.reading.problem import read_problem

FORMULAS = {"ln(2)": mpmath.log(2), "-ln(3)": -mpmath.log(3), "1/3": mpmath.mpf(1) / 3}
FORMULAS |= {"sqrt(2)": mpmath.sqrt(2), "2*ln(5)": 2 * mpmath.log(5), "e": mpmath.e + 0}


def drawn(seed):
    """A small problem as it is typed, and the same with mpmath's numbers."""
    rng = random.Random(seed)
    pool = [*range(-2, 3), *rng.choice([[], [0.5, 1.2], [*FORMULAS], ["ln(2)", "-ln(3)"] * 3])]
    classes = rng.randint(2, 3)
    problem = {
        "hidden": [1, rng.choice([0, 0, 2])],
        "W2": [[rng.choice(pool) for _ in range(classes)] for _ in range(2)],
        "layout": "HxC",
        "temperature": rng.choice([1, 1, 2]),
        "log_base": rng.choice(["e", "e", "2"]),
        "target": rng.randrange(classes),
    }
    in_mpmath = [[FORMULAS.get(weight, weight) for weight in row] for row in problem["W2"]]
    return problem, problem | {"W2": in_mpmath}


@pytest.mark.parametrize("seed", range(40))
def test_each_form_is_the_true_value_and_passes_in_check(cli, seed):
    problem, in_mpmath = drawn(seed)
    truth = oracle(in_mpmath)
    truth["exp"] = each(mpmath.exp, truth["logits"] / problem["temperature"])
    truth["grad_W2"] = slopes(in_mpmath, "W2")
    names = ["logits", "exp", "probabilities"]
    true = {f"{name}[{j}]": n for name in names for j, n in enumerate(truth[name][0])}
    true |= {"loss": truth["loss"], "grad_W2[0,1]": truth["grad_W2"][0, 1]}
    asked = json.dumps(problem | {"ask": list(true)})
    ran = cli("--exact", "--brief", stdin=asked, columns=200)
    forms = dict(re.findall(r"(?m)^(\S+) {3,}(.+?)(?: ≈ \S+)?$", ran.out)[1:])
    assert forms.keys() == true.keys()
    if "too long" in ran.out:
        forms = {name: form for name, form in forms.items() if name.startswith(("logits", "exp"))}
    for name, form in forms.items():
        assert abs(calculate(form) - true[name]) < 1e-35, (name, form)
        assert len(form) <= 60
    marked = softmax_cli.check(forms, **problem).stages.values()
    assert {stage["verdict"] for stage in marked} == {"correct"}


@pytest.mark.parametrize("seed", range(20))
def test_every_exact_line_is_true(cli, seed):
    flags = [["--jacobian", "--top-k", 2], ["--lr", "1/2"], ["--gradients", "--ask", "entropy,kl"]]
    out = cli("--exact", *flags[seed % 3], stdin=json.dumps(drawn(seed)[0]), columns=999).out
    lines = re.findall(r"(?m)^(?:\d|sum|loss|\S+\[[\d,]+\]) {3,}(.* = .*)$", out)
    assert lines
    for line in lines:
        values = [calculate(part) for part in line.partition(" ≈ ")[0].split(" = ")]
        assert max(values) - min(values) < 1e-100, line


@pytest.mark.parametrize(
    ("arguments", "shown", "left_out"),
    [
        (["ln(2) 0 0"], "2 + 1 + 1 = 4", "Max shift"),
        (["2 1 0"], "0 e^2/(e^2 + e + 1) ≈ 0.665 1", "= e^2"),
        (["2.2 1.64"], "e^1.64", "/25"),
        (["0 140"], "e^140/(1 + e^140)", "140) = 1"),
        (["1000 1001"], "1/(e + 1) ≈ 0.269", "--no-shift"),
        (["ln(2) ln(3) 0", "--top-k", 2], "(1/3) / (5/6) = 2/5", "0.4"),
        (["ln(6), -inf, ln(2) + ln(3)"], "= 1/2", "0.5"),
        (["--p", "1/4 3/4", "--target", 0, "--log-base", 2], "-log2(1/4) = 2", "≈"),
        (["--q", "1 0", "--k", "1 1; 0 1"], "1 / √2 = √2/2 ≈ 0.707", "1.414"),
        (["--logits", "ln(2) 0", "-T", "1e-9"], "From here on", "2^"),
    ],
)
def test_forms_are_as_a_course_writes_them(cli, arguments, shown, left_out):
    words = cli(*arguments, "--exact").words
    assert shown in words
    assert left_out not in words


def test_a_form_that_is_too_long_gives_way_for_good(cli):
    before, _, after = cli(ROOT / "samples" / "two-layers.json", "--exact").out.partition(
        "From here"
    )
    assert "1/(1 + e^-1)" in before
    assert "too long" in after
    assert not re.search(r"\d/\(", after)


@pytest.mark.parametrize(
    ("format", "half"),
    [
        ("latex", r"\frac{1}{2}"),
        ("markdown", r"| $\frac{1}{2}$ |"),
        ("html", "<mfrac>"),
        ("svg", ">1/2<"),
    ],
)
def test_every_format_has_the_forms(cli, format, half):
    assert half in cli("ln2", 0, 0, "--exact", "--format", format).out


def test_the_json_has_numbers_and_python_has_the_forms(cli):
    assert cli(1, 2, "--exact", "--json").json == cli(1, 2, "--no-shift", "--json").json
    assert "1/3" in str(softmax_cli.explain(logits="ln(2) 0", exact=True))


def test_where_it_is_refused(cli):
    assert cli(1, 2, "--exact", "--round-steps").refused("--round-steps")
    assert cli("--exact", stdin=str(np.zeros(10_001).tolist())).refused("float64")


AT_ZERO = {"x": [1, 2], "W1": [[2, 1], [-1, 1]], "W2": [[1, 0], [-1, 1]], "target": 0, "lr": 1}


@pytest.mark.parametrize(
    "problem",
    [
        *(drawn(seed)[0] for seed in range(8)),
        *(AT_ZERO | {"activation": name} for name in ("relu", "sigmoid", "tanh")),
        {
            "logits": [0, 1],
            "let": {"loss": "sum(abs(z)) + max(z) + log10(2 + z[1]) + sigmoid(z[1])"},
        },
    ],
)
def test_every_exact_entry_is_its_decimal(problem):
    solution = solve(read_problem(named_fields(problem)), Method(gradients=True, exact=True))
    view = View(solution)
    stages = [stage for stage in solution.graph if stage in view.exact]
    assert len(stages) > 4
    for stage in stages:
        for index in np.ndindex(stage.shape):
            exact = float(view.exact_entry(stage, index).value)
            assert exact == pytest.approx(float(solution[stage.name][index])), (stage.name, index)
