"""What a person sees in the terminal."""

import json
import re
from decimal import Decimal

import mpmath
import numpy as np
import pytest
from support import SAMPLE, calculate, oracle, random_attention, random_network, random_problem


def chains(output):
    """Each line of arithmetic, as its parts with the relations between them."""
    lines = re.findall(
        r"(?m)^(?:new )?(?:\d+|max|sum|goal|margin|loss|\S+\[[\d,]+\]) {3,}(.* [=≈] .*)$", output
    )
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


def assert_true(output):
    """Every = holds, and the figures shown give each result to its last digit."""
    for chain in chains(output):
        for left, relation, right in zip(chain[::2], chain[1::2], chain[2::2], strict=False):
            assert relation == "≈" or abs(calculate(left) - calculate(right)) < 1e-100, chain
        if chain[-1] not in ("0", "1"):
            unit = mpmath.mpf(10) ** Decimal(chain[-1]).as_tuple().exponent
            assert abs(calculate(chain[-3]) - calculate(chain[-1])) <= 0.501 * unit, chain


def assert_redoable(output):
    """On paper, they give it exactly."""
    for chain in chains(re.sub(r"(?m)^sum .*\nPrediction", "", output)):
        assert is_rounding(chain[-1], calculate(chain[-3])), chain


@pytest.mark.parametrize("seed", range(60))
def test_every_line_of_a_network_is_true(cli, seed):
    problem = random_network(seed)
    options = ["--digits", 2 + seed % 4, *["--no-shift"][: seed % 2]]
    options += [["--top-p", 0.8], ["--top-k", 2, "--top-p", 0.7], ["--top", 1], []][seed % 4]
    options += ["--sample", 0, "--jacobian"] if seed % 3 == 0 else []
    for more, check in (([], assert_true), (["--round-steps"], assert_redoable)):
        check(cli("explain", *options, *more, stdin=json.dumps(problem), columns=999).out)


@pytest.mark.parametrize("seed", range(24))
def test_every_line_of_attention_is_true(cli, seed):
    problem = json.dumps(random_attention(seed))
    for more, check in (([], assert_true), (["--round-steps"], assert_redoable)):
        output = cli("explain", *more, stdin=problem, columns=999).out
        check(re.sub("(?m)^.*inf.*$", "", output))
        assert not re.search("class|logit|predict|sample", output)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(
    "shape", [(1, 2, 6000), (1, 40, 300), (1, 20, 30), (30, 3, 3), (900, 4, 3)]
)
def test_lines_that_leave_terms_out_still_add_up(cli, shape, seed):
    samples, units, classes = shape
    rng = np.random.default_rng(seed)
    problem = {
        "hidden": rng.random((samples, units)).round(3).tolist(),
        "W2": rng.normal(size=(units, classes)).round(3).tolist(),
        "b2": rng.normal(size=classes).round(3).tolist(),
    }
    options = [
        "--target",
        1,
        "--gradients",
        "--top",
        2 + seed % 3,
        *["--top-p", 0.9][: seed % 2 * 2],
    ]
    more, check = ([], assert_true) if seed < 3 else (["--round-steps"], assert_redoable)
    check(cli("explain", *options, *more, stdin=json.dumps(problem), columns=999).out)


@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
@pytest.mark.parametrize("size", [9, 30, 60])
def test_lines_near_1_can_be_redone(cli, activation, size):
    layers = ["--w1", f"{size} -{size}", "--activation", activation, "--w2", f"0 {size}; 0 1"]
    options = ["--target", 1, "--gradients", "--jacobian"]
    assert_true(cli("explain", "--x", 1, *layers, *options, columns=999).out)


@pytest.mark.parametrize("seed", range(40))
def test_every_equals_sign_is_true_and_every_result_agrees_with_mpmath(cli, seed):
    output = explained(cli, seed)
    assert_true(output)
    truth = oracle(random_problem(seed))
    titles = {"Bias add": "logits", "Exp": "exp", "Normalize": "probabilities", "Cross": "loss"}
    for title, stage in titles.items():
        (section,) = re.findall(rf"(?s)\d\. {title}.*?\n\n", output)
        results = [chain[-1] for chain in chains(section)][-np.size(truth[stage]) :]
        assert all(map(is_rounding, results, np.ravel(truth[stage])))


@pytest.mark.parametrize("seed", range(40))
def test_with_round_steps_every_line_can_be_redone(cli, seed):
    assert_redoable(explained(cli, seed, "--round-steps", *["--no-shift"][: seed % 2]))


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


@pytest.mark.parametrize("target", [[], ["--target", 7]])
def test_the_margin_names_what_decides_it_and_adds_up(cli, tmp_path, target):
    rng = np.random.default_rng(2)
    hidden, weights, bias = rng.normal(size=300), rng.normal(0, 0.1, (300, 50)), rng.normal(size=50)
    # As in a language model, one huge activation adds much the same to every class.
    hidden[0], weights[0] = 200, 0.5
    problem = json.dumps({"hidden": hidden.tolist(), "W2": weights.tolist(), "b2": bias.tolist()})
    output = cli("explain", *target, stdin=problem).out
    logits = hidden @ weights + bias
    winner, rival = logits.argmax(), 7 if target else logits.argsort()[-2]
    shares = hidden * (weights[:, winner] - weights[:, rival])
    table = output.split(f"Why class {winner}, and not class {rival}")[1].split("\nmargin")[0]
    causes = dict(re.findall(r"(?m)^(bias|h\[\d+\]|\d+ others) .*?(\S+\.\d+)[ █▏▎▍▌▋▊▉▐]*$", table))
    assert {f"h[{shares.argmax()}]", f"h[{shares.argmin()}]", "bias"} <= causes.keys()
    assert "h[0]" not in causes
    assert sum(map(float, causes.values())) == pytest.approx(
        logits[winner] - logits[rival], abs=0.005
    )


def test_stored_logits_are_all_shown_alike(cli, tmp_path):
    np.save(tmp_path / "z.npy", np.array([-30.2509765625, -30.1, -31.7], np.float32))
    assert "30.2509765625" not in cli("explain", "--logits", tmp_path / "z.npy").out


def test_the_tables_have_a_limit_that_the_json_has_not(cli):
    options = ["--logits", "0 " * 1001, "--top", 5000]
    assert cli("explain", *options).refused("1,000 classes", "--json")
    assert len(cli("explain", *options, "--json").json["probabilities"]) == 1001


def test_four_samples_do_not_take_four_times_the_page(cli):
    def length(rows):
        layer = ["--w", "1 2 3; 3 2 1", "--b", "0 1 0", "--target", 1, "--lr", 0.1]
        return len(cli("explain", "--x", rows, *layer).out.splitlines())

    assert length("1 2; 0 1; 1 1; 2 0") < 1.5 * length("1 2")


def test_the_working_uses_the_persons_letters_and_skips_what_does_nothing(cli):
    output = cli("explain", "--x", "1 2", "--w", "1 2; 3 4", "--target", 0, "--lr", 0.1).out
    assert "z[j] = Σ x[i] × W[i,j]" in output
    assert not re.search(r"W2|b2|\bh\b|Bias add|Gradient of b", output)


@pytest.mark.parametrize("columns", [0, 1, 15])
def test_any_width_is_usable(cli, columns):
    assert "0.731" in cli("explain", "--logits", "2 1", columns=columns).out


def test_the_pieces_of_a_wide_matrix_name_their_columns(cli):
    row = " ".join(str(100_000 + column) for column in range(12))
    out = cli("explain", "--hidden", "1 0", "--w2", f"{row}; {row}").out
    pieces = re.findall(r"columns (\d+) to (\d+)\n +1000(\d\d) .* 1000(\d\d)\n", out)
    assert [tuple(map(int, piece)) for piece in pieces] == [(0, 9, 0, 9), (10, 11, 10, 11)]
