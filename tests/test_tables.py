"""What a person sees in the terminal."""

import ast
import json
import operator
import re
from decimal import Decimal

import mpmath
import numpy as np
import pytest
from support import SAMPLE, oracle, random_problem

NUMBER = r"\d+\.?\d*(?:e-?\d+)?"
OPERATIONS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    "exp": mpmath.exp,
    "ln": mpmath.log,
    "lg": lambda x: mpmath.log(x, 2),
    "log": mpmath.log10,
    "max": max,
}


def calculate(text):
    """A calculator for the printed arithmetic."""
    text = re.sub(rf"e\^(-?{NUMBER}|\(.*\))", r"exp(\1)", text).replace("×", "*")
    text = text.replace("log2", "lg").replace("log10", "log")

    def value(node):
        match node:
            case ast.BinOp(left, op, right):
                return OPERATIONS[type(op)](value(left), value(right))
            case ast.UnaryOp(op, operand):
                return OPERATIONS[type(op)](value(operand))
            case ast.Call(ast.Name(name), arguments):
                return OPERATIONS[name](*map(value, arguments))
        return mpmath.mpf(ast.get_source_segment(text, node))

    return value(ast.parse(text, mode="eval").body)


def chains(output):
    """Each line of arithmetic, as its parts with the relations between them."""
    lines = re.findall(r"(?m)^(?:\d+|max|sum|loss|W2\S+|h\[\d+\]) {3,}(.* [=≈] .*)$", output)
    assert lines
    return [[part.strip() for part in re.split(" ([=≈]) ", line)] for line in lines]


def is_rounding(shown, true):
    unit = mpmath.mpf(10) ** Decimal(shown).as_tuple().exponent
    return abs(mpmath.mpf(shown) - true) <= unit / 2 * (1 + mpmath.mpf("1e-50"))


def explained(cli, seed, *options):
    problem = json.dumps(random_problem(seed))
    digits = 2 + seed % 5
    return cli(
        "explain", "--gradients", "--digits", digits, *options, stdin=problem, columns=999
    ).out


def test_the_sample_shows_every_figure_in_order(cli):
    words, position = cli("explain", SAMPLE).words, 0
    for figure in (
        "0.8 × 0.1 + 0.2 × 0.6 + 0 × (-0.2) = 0.08 + 0.12 + 0 = 0.2",
        "= 0.32 - 0.18 + 0 = 0.14",
        "= -0.24 + 0.04 + 0 = -0.2",
        *("0.2 + 2 = 2.2", "0.14 + 1.5 = 1.64", "-0.2 + 0.9 = 0.7"),
        *("2.2 - 2.2 = 0", "1.64 - 2.2 = -0.56", "0.7 - 2.2 = -1.5"),
        *("e^0 = 1", "e^-0.56 ≈ 0.571", "e^-1.5 ≈ 0.223", "1 + 0.571 + 0.223 ≈ 1.794"),
        *("1 / 1.794 ≈ 0.557", "0.571 / 1.794 ≈ 0.318", "0.223 / 1.794 ≈ 0.124"),
        *("0.557 + 0.318 + 0.124 = 0.999 ≈ 1", "Prediction: class 0"),
    ):
        position = words.index(figure, position)
    assert "--round-steps" not in words


@pytest.mark.parametrize("seed", range(40))
def test_every_equals_sign_is_true_and_every_result_agrees_with_mpmath(cli, seed):
    output = explained(cli, seed)
    for chain in chains(output):
        for left, relation, right in zip(chain[::2], chain[1::2], chain[2::2], strict=False):
            assert relation == "≈" or abs(calculate(left) - calculate(right)) < 1e-100
        if chain[-1] not in ("0", "1"):
            unit = mpmath.mpf(10) ** Decimal(chain[-1]).as_tuple().exponent
            assert abs(calculate(chain[-3]) - calculate(chain[-1])) <= 2.001 * unit, chain
    truth = oracle(random_problem(seed))
    titles = {"Bias add": "logits", "Exp": "exp", "Normalize": "probabilities", "Cross": "loss"}
    for title, stage in titles.items():
        (section,) = re.findall(rf"(?s)\d\. {title}.*?\n\n", output)
        results = [chain[-1] for chain in chains(section)][-np.size(truth[stage]) :]
        assert all(map(is_rounding, results, np.ravel(truth[stage])))


@pytest.mark.parametrize("seed", range(40))
def test_with_round_steps_every_line_can_be_redone(cli, seed):
    output = explained(cli, seed, "--round-steps", *["--no-shift"][: seed % 2])
    for chain in chains(re.sub(r"(?s)\d\. Result.*?Prediction", "", output)):
        assert is_rounding(chain[-1], calculate(chain[-3])), chain


def test_carried_digits_are_pointed_out_once(cli):
    assert cli("explain", SAMPLE, "--digits", 4).out.count("--round-steps") == 1


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["--hidden", "0.15", "--w2", "0.15 1"], "0.15 × 0.15 = 0.0225"),
        (["--logits", "0 -20"], "e^-20 ≈ 2.06e-9"),
        (["--logits", "0 " * 8, "--digits", 2, "--round-steps"], "1 / 8 ≈ 0.13"),
        (["--logits", "1 1 0"], "a tie between class 0 and class 1"),
        (["--hidden", "1", "--w2", "1 2"], "No b2 was given"),
        (["--logits", "0 6", "--target", 0], "-ln(0.002473) ≈ 6.002"),
        (["--logits", "8 0", "--target", 0, "--gradients"], "0.999665 - 1 ≈ -0.000335"),
        (["--logits", "1 2", "--labels", "[CLS],[SEP]"], "order: [CLS], [SEP]"),
        (["--logits", "1 2", "--labels", "['a, b', 'c']"], "0: a, b"),
        (["--logits", "1 2", "--labels", "[/b],:100:"], "[/b], :100:"),
        (["--logits", "1 2", "--labels", "a\x1b[2J,b"], "a\\x1b[2J"),
    ],
)
def test_shows(cli, arguments, shown):
    assert shown in cli("explain", *arguments).words


@pytest.mark.parametrize("columns", [40, 80, 120])
@pytest.mark.parametrize("seed", range(6))
def test_no_number_is_cropped_split_or_dropped(cli, seed, columns):
    def output(width):
        problem = json.dumps(random_problem(seed))
        return cli("explain", "--gradients", "--digits", 9, stdin=problem, columns=width).out

    def figures(text):
        return sorted(re.findall(r"\d+\.\d+(?:e-?\d+)?", text))

    narrow = output(columns)
    assert max(map(len, narrow.splitlines())) <= columns
    assert figures(narrow) == figures(output(999))


def test_a_large_layer_stays_short_and_adds_up(cli, tmp_path, saved):
    rng = np.random.default_rng(1)
    np.save(tmp_path / "h.npy", rng.random(512))
    np.save(tmp_path / "w.npy", rng.normal(0, 0.1, (1000, 512)).astype(np.float32))
    labels = saved("names.txt", "".join(f"name, {n}\n" for n in range(1000)))
    layer = ["--hidden", tmp_path / "h.npy", "--w2", tmp_path / "w.npy", "--layout", "CxH"]
    ran = cli("explain", *layer, "--labels", labels, "--target", "name, 7")
    assert len(ran.out.splitlines()) < 100
    assert "7: name, 7" in ran.out
    assert "989 others" in ran.out
    wide = re.sub(r" \[[^]]+\]", "", cli("explain", *layer, "--top", 4, columns=999).out)
    assert len(chains(wide)) == 6
    for chain in chains(wide):
        assert abs(calculate(chain[0]) - calculate(chain[2])) < 0.003
    on_paper = re.sub(r" \[[^]]+\]", "", cli("explain", *layer, "--round-steps", columns=999).out)
    assert all(is_rounding(chain[2], calculate(chain[0])) for chain in chains(on_paper))
