"""A person's own formulas: how they are read, worked, shown, asked for and marked."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest
from scipy.special import expit, logsumexp, softmax
from support import calculate, ids

import softmax_cli

Z = np.array([2, 1, 0.1])
P = softmax(Z)
LOGITS = ("2", "1", "0.1")
LAYER = ("--hidden", "1 2", "--w2", "0.1 0.4 -0.3; 0.6 -0.9 0.2", "--b2", "0.2 0 -0.1")
TWO = ("--logits", "3 4; 6 9", "--targets", "1 0")
PENALTY = "loss = ce + 0.01*sum(W2^2)"


def let(*formulas):
    return [word for formula in formulas for word in ("--let", formula)]


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("ln(sum(exp(z)))", logsumexp(Z)),
        ("-z^2 + 1", 1 - Z**2),
        ("2^3^2 * p[0]", 512 * P[0]),
        ("2^-z", 2**-Z),
        ("e^z / sum(e^z)", P),
        ("z**2", Z**2),
        ("1e-3*z", Z / 1000),
        ("softmax(softmax(p))", softmax(softmax(P))),
        ("sigmoid(z[cat] - z[dog])", expit(1)),
        ("p[2]/p[target]", P[2] / P[1]),
        ("mean(z) + max(z)/T", Z.mean() + 2),
        ("abs(z - 1) + sqrt(z) + tanh(z)", abs(Z - 1) + np.sqrt(Z) + np.tanh(Z)),
        ("log2(p) - log10(p)", np.log2(P) - np.log10(P)),
        ("losses + ce + loss + kl", -4 * np.log(P[1])),
        ("sum(y*ln(y/p))", -np.log(P[1])),
        ("z - 0.4*grad_logits", Z - 0.4 * (P - [0, 1, 0])),
        ("sum(jacobian) + jacobian[cat,dog]", -P[0] * P[1]),
    ],
)
def test_values(formula, value):
    result = softmax_cli.explain(
        logits=Z, labels=["cat", "dog", "bird"], target="dog", let={"it": formula}
    )
    assert result.let["it"] == pytest.approx(value, abs=1e-12)


def test_sums_stay_within_a_sample_until_only_samples_are_left(cli):
    formulas = let("each = sum(z)", "all = sum(each)", "avg = mean(max(z))", "own = z[target]")
    values = cli("explain", *TWO, *formulas, "--json").json["let"]
    assert values == {"each": [7, 15], "all": 22, "avg": 6.5, "own": [4, 6]}


def test_arrays_are_laid_out_as_they_came():
    W, x = [[1, 2], [3, 4], [5, 6]], [[1, 0], [2, 1]]
    formulas = {"twice": "2*W", "corner": "W[2,0]", "same": "z"}
    result = softmax_cli.explain(x=x, W=W, layout="CxH", by_column=True, let=formulas)
    assert result.let["twice"].tolist() == (2 * np.array(W)).tolist()
    assert result.let["corner"] == 5
    assert result.let["same"].tolist() == result.logits.tolist()


@pytest.mark.parametrize(
    "name", ["g", "s", "u", "L", "w", "K", "total", "count", "rate", "lambda", "new_sum", "P", "dz"]
)
def test_a_name_that_is_not_taken_is_free_and_wins(cli, name):
    problem = [*LAYER, "--target", 0, "--lr", 0.5, "--top-k", 2, *let(f"{name} = 7*max(z)")]
    assert cli("explain", *problem, "--json").json["let"] == {name: 10.5}
    assert re.search(rf"^{name} +7 × max", cli("explain", *problem).out, re.M)
    marked = cli("check", f"{name}=10.5", *problem, "--answer", "p[0]=0.782", "--json").json
    assert marked["passed"]
    assert set(marked["stages"]) == {"probabilities[0]", name}


def test_the_workings_own_letter_gives_way(cli):
    formulas = let("g = 2", "moved = z - g*grad_logits")
    assert "moved = z - g × grad_logits" in cli("explain", *LOGITS, "--target", 0, *formulas).out


def test_json_lines_flags_and_python_agree(cli, saved):
    formulas = {"k": -2, "pay": [10, 20, 30], "expected": "k*sum(p*pay)"}
    lines = (
        "z = 2 1 0.1\nlet k = -2\nlet pay = [10, 20, 30]  # in euros\nlet expected = k*sum(p*pay)"
    )
    flags = let("k = -2", "pay = [10 20 30]", "expected = k*sum(p*pay)")
    wanted = softmax_cli.explain(logits=Z, let=formulas).to_dict()
    assert wanted["let"]["expected"] == pytest.approx(-2 * P @ [10, 20, 30])
    file = saved("q.json", {"logits": Z.tolist(), "let": formulas})
    for words in ([file], [saved("q.txt", lines)], [*LOGITS, *flags]):
        assert cli("explain", *words, "--json").json == wanted
    changed = cli("explain", file, *let("k = 1"), "--json").json["let"]["expected"]
    assert changed == pytest.approx(P @ [10, 20, 30])
    answers = saved("answers.json", wanted)
    assert cli("check", file, "--answers", answers, "--json").json["stages"]["expected"]


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("-sum(p*log2(p))", 0.839941537983),
        ("sum(z*p)", 1 + expit(1)),
        ("sum(y*(ln(y) - ln(p)))", -np.log(expit(1))),
        ("ln(sum(exp(z)))", logsumexp([2, 1])),
    ],
)
def test_a_factor_of_0_drops_a_logarithm_and_a_masked_logit(cli, formula, value):
    problem = ["--logits", "2 1 -inf", "--target", 0, *let(f"it = {formula}")]
    assert cli("explain", *problem, "--json").json["let"]["it"] == pytest.approx(value)
    assert "nan" not in cli("explain", *problem).out


def test_a_mask_stays_one_and_no_other_infinity_does(cli):
    masked = ["explain", "--logits", "2 1 -inf", "--json"]
    assert cli(*masked, *let("it = z/2")).json["let"]["it"] == [1, 0.5, "-Infinity"]
    for formula in ("sum(z)", "-ln(p)", "z - z"):
        assert cli(*masked, *let(f"it = {formula}")).refused("let it", "infinite")


@pytest.mark.parametrize("classes", [3, 50_000])
def test_log_sum_exp_and_ln_p_are_right_where_doubles_overflow(classes):
    z = np.random.default_rng(1).normal(1000, 300, classes).round(2)
    formulas = {"lse": "ln(sum(exp(z)))", "q": "softmax(2*z)", "loss": "lse - mean(ln(p))"}
    result = softmax_cli.explain(logits=z, let=formulas, gradients=True)
    assert result.let["lse"] == pytest.approx(logsumexp(z), rel=1e-14)
    assert result.let["q"] == pytest.approx(softmax(2 * z))
    assert result.loss == pytest.approx(2 * logsumexp(z) - z.mean())
    assert result.grad_logits == pytest.approx(2 * softmax(z) - 1 / classes)
    assert not re.search("inf|nan", str(result))
    for off, passes in ((0, True), (0.05, False)):
        answer = {"lse": f"{logsumexp(z) + off:.3f}"}
        assert softmax_cli.check(answer, logits=z, let=formulas).passed == passes


@pytest.mark.parametrize(
    ("formulas", "said"),
    [
        (["it = lg(p[0])"], "\n  lg(p[0])\n  ^"),
        (["it = 2z"], "needs its *, as in 2*z.\n  2z\n   ^"),
        (["it = (p)(z)"], "needs its *"),
        (["it = p(1 - p)"], "p is no function. A product needs its *"),
        (["it = ln p"], "ln(p)"),
        (["it = sofmax(z)"], "Did you mean softmax?"),
        (["it = max(z, 0)"], "one argument"),
        (["it = z ∗  2"], '"∗" is not read'),
        (["it = z +"], "missing here"),
        (["it = "], "missing here"),
        (["it = sum()"], "missing here"),
        (["it = sum(z"], "never closed"),
        (["it = z)"], "closes nothing"),
        (["it = 1 2 3"], "A list goes in brackets"),
        (["it = p*[1, 2, 3]"], "A list has a name of its own"),
        (["it = e/(2e+1)"], "two ways"),
        (["it = 1e999*z"], "range of a double"),
        (["it = __import__('os').getcwd()"], "not read"),
        (["it = z.T"], "not read"),
        (["it = " + "(" * 33 + "z" + ")" * 33], "nested"),
        (["it = " + "-" * 33 + "z"], "nested"),
        (["it = " + "z + " * 75 + "z"], "300 characters"),
        ([f"f{n} = z" for n in range(21)], "at most 20"),
        (["it"], "a name"),
        (["2x = z"], "cannot be a name"),
        (["a" * 41 + " = z"], "cannot be a name"),
        (["p = z"], "taken"),
        (["sum = z"], "taken"),
        (["it = z", "it = p"], "twice"),
        (["it = qq"], "qq is not known"),
        (["it = Z"], "Did you mean z?"),
        (["it = later", "later = z"], "comes later"),
        (["it = it"], "itself"),
        (["it = exp/sum"], "depends on the route"),
        (["it = prediction"], "no number"),
        (["it = y"], "needs a target"),
        (["it = p[target]"], "needs a target"),
        (["it = z", "more = it*W2"], "let more: W2 needs a layer"),
        (["it = p[3]"], "p[…]"),
        (["it = entropy[0]"], "never a sample"),
        (["it = softmax(z[0])"], "takes a list"),
        (["it = [1, 2]"], "each of 3 classes"),
        (["it = [[1, 2], [3, 4]]"], "needs one for each of 1 sample and 3 classes"),
        (["it = ln(p - 1)"], "let it: with these numbers, it takes the logarithm of a negative"),
        (["it = max(ln(z - 1))"], "logarithm"),
        (["it = 0*(1/(z - 1))"], "divides by 0"),
        (["it = 1/(1/(z - 1))"], "divides by 0"),
        (["it = (z - 1)^-1"], "divides by 0"),
        (["it = sqrt(z - 1)"], "root of a negative"),
        (["it = (z - 1)^0.5"], "to a fraction"),
        (["it = 9^9^9^9"], "too large"),
        (["loss = 0.417"], '--answer "loss = 0.417"'),
        (["loss = p"], "sum(…)"),
        (["loss = loss + 1"], "called ce"),
        (["loss = ce"], "needs a target"),
        (["back = grad_logits", "loss = sum(back)"], "worked from the loss"),
        (["loss = sum(jacobian)"], "no derivative here"),
        (["loss = sum(" + "*".join(f"tanh(z+{n})" for n in range(24)) + ")"], "grows"),
        (["loss = sum(" + "softmax(" * 25 + "z" + ")" * 25 + "^2)"], "grows"),
    ],
)
def test_what_cannot_be_worked_is_refused_with_its_cause(cli, formulas, said):
    assert cli("explain", *LOGITS, *let(*formulas)).refused(said)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([*LAYER, *let("it = sum(h*W2)")], "must match"),
        ([*LAYER, "--target", 0, *let("it = h[target]")], "the target is a class"),
        ([*LOGITS, "--target", "0.5 0.5 0", *let("it = p[target]")], "shares"),
        ([*TWO, *let("loss = -ln(p[target])")], "mean(…) or sum(…)"),
        ([*LAYER, *let("loss = sum(h)")], "must depend on"),
        ([*LOGITS, "--gradients", *let("loss = sqrt(z[1] - 1)")], "its derivative divides by 0"),
        (["--scores", "1 2", *let("loss = sum(p)")], "attention has no loss"),
        ([*LOGITS, *let("it = qq"), "--ask", "it"], "Error: let it: qq"),
        ([*LOGITS, "--label-smoothing", 0.1], "--let"),
        ([*LOGITS, "--class-weights", "1,2"], "--let"),
        ([*LOGITS, "--weight", "1,2"], "--let"),
        ([*LOGITS, "--l2", 0.1], "--let"),
        ([*LOGITS, "--ask", "logsumexp"], "--let"),
        ([*LOGITS, "--target", 0, "--lr", 0.1], "--let"),
        ([*LOGITS, "--lr", 0.1], "--let"),
    ],
)
def test_other_refusals(cli, words, said):
    assert cli("explain", *words).refused(said)


def test_batch_refuses_formulas(cli, saved):
    assert cli("batch", *let("it = z"), stdin="[1, 2]").refused("--let")
    assert cli("batch", saved("q.json", {"let": {"it": "z"}}), stdin="[1, 2]").refused("let")


def test_the_longest_chain_that_is_allowed_is_worked_and_marked():
    formulas = {"f0": "z"} | {
        f"f{n}": "tanh(" * 4 + "-" * 20 + f"f{n - 1}/sum(f{n - 1})" + ")" * 4 for n in range(1, 19)
    }
    problem = {"logits": [2, 1], "let": formulas | {"loss": "f18[0]"}}
    assert softmax_cli.check(
        {"loss": f"{softmax_cli.explain(**problem).loss:.3f}"}, **problem
    ).passed


def test_attention_has_its_queries_for_samples(cli):
    formulas = let("v = [1, 3]", "lse = ln(sum(exp(scores)))", "mix = sum(p*v) + 0*z[0]")
    values = cli("explain", "--scores", "2 1; 0 0", "--mask", "causal", *formulas, "--json").json
    assert values["let"]["lse"] == pytest.approx(logsumexp([[2, 1], [0, 0]], axis=1))
    assert values["let"]["mix"] == [1, 2]


def test_exact_forms(cli):
    formulas = let("loss = sum((p - y)^2)", "odds = abs(p[1]/p[0])", "s = sigmoid(z[1])")
    shown = cli("explain", "0", "ln(3)", "--target", 0, *formulas, "--gradients", "--exact").words
    for line in ("(1/4 - 1)^2 + (3/4 - 0)^2 = 9/8", "= 3 ", "sigmoid(ln(3)) = 3/4", "= -9/16"):
        assert line in shown


def test_a_decimal_in_a_formula_stays_one_in_exact_forms(cli):
    assert "0.5 × 3 = 1.5" in cli("explain", 3, 1, *let("it = 0.5*z"), "--exact").words


def test_a_repeated_sum_has_one_line_and_a_heading_never_leaves_its_reach_open(cli):
    shown = cli("explain", *LOGITS, *let("it = sum(z)*z/sum(z) - p")).words
    assert "it = (Σ z) × z / Σ z - p" in shown
    assert shown.count("2 + 1 + 0.1 = 3.1") == 1
    assert calculate("3.1 × 2 / 3.1 - 0.659") == pytest.approx(1.341)
    assert "3.1 × 2 / 3.1 - 0.659 ≈ 1.341" in shown


def test_an_entry_is_traced(cli):
    shown = cli("explain", *LOGITS, *let("a = z^2", "c = a + 1"), "--ask", "c[2]").words
    assert "0.1^2 = 0.01" in shown
    assert "2^2" not in shown


def test_an_answer_follows_through(cli):
    problem = [*LOGITS, "--target", 0, *let("brier = sum((p - y)^2)")]
    answers = ["--answer", "0.096 0.261 0.643", "--answer", "brier=1.299"]
    result = cli("check", *problem, *answers, "--json").json
    assert result["stages"]["brier"]["verdict"] == "follow_through"
    assert ids(result) == ["negated_logits"]


@pytest.mark.parametrize(
    ("asked", "formulas", "terms"),
    [
        ("entropy", {}, lambda p, y: -p * np.log(p)),
        ("kl", {}, lambda p, y: y * np.log(y / p)),
        ("it", {"it": "sum(y*ln(y/p))"}, lambda p, y: y * np.log(y / p)),
        ("it", {"it": "sum(sqrt(p))"}, lambda p, y: np.sqrt(p)),
    ],
)
def test_each_term_of_a_sum_may_be_rounded(asked, formulas, terms):
    rng = np.random.default_rng(5)
    for _ in range(25):
        p, y = (rng.multinomial(84, np.ones(16) / 16, 2) + 1) / 100
        answer = {asked: f"{terms(p, y).round(3).sum():.3f}"}
        assert softmax_cli.check(answer, p=p, target=y, let=formulas, digits=3).passed


def test_sheets_and_the_quiz_state_what_is_needed_and_no_more(cli, saved):
    formulas = {"k": 0.5, "cw": [17, 29, 43], "spare": "z^3", "loss": "k*cw[target]*ce"}
    problem = {"logits": [2, 1, 0.1], "target": 0, "let": formulas, "ask": ["grad_logits"]}
    file = saved("q.json", problem)
    for ran in (cli("practice", file, "--format", "markdown"), cli("practice", file, stdin="q\n")):
        assert all(each in ran.out for each in ("k = 0.5", "17", "43", "ce for the cross-entropy"))
        assert re.search(r"L = k .+cw.+ce", ran.out)
        assert not re.search("spare|L is the cross|p - y", ran.out)


def test_a_class_is_graded_and_keeps_its_draws(cli, saved, tmp_path):
    problem = {"logits": [2.1, 1.3, 0.4], "vary": ["logits"], "fair": True, "ask": ["p"]}
    plain = cli("explain", saved("plain.json", problem), "--for", "s1", "--json").json
    problem |= {"let": {"Lse": "ln(sum(exp(z)))", "zero": "0*z"}, "ask": ["Lse"]}
    file, roster = saved("q.json", problem), saved("roster.csv", "id\ns1\n")
    assert cli("practice", file, "--for", "s1", "--format", "markdown").status == 0
    sheet = saved("sheet.csv", f"id,lse\ns1,{logsumexp(plain['logits']):.3f}\n")
    options = ["--student", "id", "--roster", roster, "--format", "csv"]
    marks = cli("grade", file, sheet, *options).out
    assert "pass" in marks
    assert cli("grade", file, saved("again.csv", marks), *options).out == marks


def test_no_number_is_recorded_at_which_a_formula_has_no_value(cli, saved, tmp_path):
    problem = {"logits": [2.1, 1.3, 0.4], "vary": ["logits"], "let": {"it": "1/(z - 0.7)"}}
    roster = saved("roster.csv", "\n".join(["id", *(f"s{n}" for n in range(80))]))
    options = ["--roster", roster, "--roster-id", "id", "-o", tmp_path / "sheets"]
    assert cli("practice", saved("q.json", problem), *options).refused("numbers for s", "by 0")
    assert not (tmp_path / "q.numbers.json").exists()


def test_a_made_up_problem_keeps_its_formulas(cli):
    made = cli("practice", "--seed", 3, *let("top = max(p)"), "--json").json
    assert softmax_cli.explain(**made).let["top"] > 1 / 3


def test_a_problem_with_no_formula_loads_none_of_this():
    code = (
        "import json, sys, softmax_cli; softmax_cli.check('0.5 0.5', logits=[1, 2], ask='p');"
        "print(json.dumps(list(sys.modules)))"
    )
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    own = r"formulas\.|problem\.formulas|definition|expression|derivative|product|domain"
    assert [name for name in loaded if re.search(rf"softmax_cli.*({own})", name)] == []


def test_a_long_answer_is_marked_where_a_single_number_stands_before_a_sum():
    problem = {"logits": Z, "temperature": 2, "let": {"m": "T*sum(p*z)", "it": "2*m"}}
    true = 4 * softmax(Z / 2) @ Z
    for off, passes in ((1e-8, True), (0.01, False)):
        assert softmax_cli.check({"it": f"{true + off:.10f}"}, **problem).passed == passes
