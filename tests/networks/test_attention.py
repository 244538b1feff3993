"""Attention: its values, how it is read, and what it shows."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from support import ATTENTION, ROOT, random_attention

import softmax_cli

FILE = ROOT / "samples" / "attention.json"
TWO = ["--q", "1 0; 0 1", "--k", "1 0; 0 1"]


def by_scipy(problem):
    given = {name: np.array(each) for name, each in problem.items()}
    for name in "QKV" if "x" in problem else ():
        weights = given[f"W{name}"]
        given[name] = given["x"] @ (weights.T if "layout" in problem else weights)
    scores = given["scores"] if "scores" in problem else given["Q"] @ given["K"].T
    usual = np.sqrt(given["K"].shape[1]) if "K" in given else 1
    mask = problem.get("mask", 0)
    mask = np.where(np.tri(len(scores)), 0, -np.inf) if mask == "causal" else np.array(mask, float)
    weights = softmax(scores / problem.get("divide_by", usual) + mask, axis=1)
    return {"scores": scores, "attention": weights, "output": weights @ given["V"]}


@pytest.mark.parametrize("seed", range(60))
def test_it_agrees_with_scipy(seed):
    problem = random_attention(seed)
    worked = softmax_cli.explain(**problem)
    for name, values in by_scipy(problem).items():
        assert getattr(worked, name) == pytest.approx(values.squeeze(), rel=1e-12, abs=1e-14)
    assert worked.probabilities is None


def test_many_tokens_agree_with_scipy_in_short_tables(cli, tmp_path):
    rng = np.random.default_rng(0)
    problem, flags = {name: rng.standard_normal((200, 64), np.float32) for name in "QKV"}, []
    for name, values in problem.items():
        np.save(tmp_path / f"{name}.npy", values)
        flags += [f"--{name.lower()}", tmp_path / f"{name}.npy"]
    wanted = by_scipy({name: each.astype(float) for name, each in problem.items()})
    assert cli("explain", *flags, "--json").json["output"] == pytest.approx(wanted["output"])
    assert len(cli("explain", *flags, "--mask", "causal").out.splitlines()) < 90


def test_past_the_limit_it_refuses(cli, tmp_path):
    np.save(tmp_path / "k.npy", np.zeros((2049, 2)))
    assert cli("explain", "--q", tmp_path / "k.npy", "--k", tmp_path / "k.npy").refused("2,048")


@pytest.mark.parametrize(
    ("arguments", "stages"),
    [
        (["--scores", "1 0"], "scores max shifted exp sum attention"),
        ([*TWO, "--divide-by", 1, "--no-shift"], "scores exp sum attention"),
        (
            ["--x", "1 2; 3 4", "--wq", "1 0", "--wk", "0 1", "--wv", "1 1", "--mask", "causal"],
            "Q K V scores scaled masked max shifted exp sum attention output layout",
        ),
    ],
)
def test_it_has_the_stages_that_apply(cli, arguments, stages):
    assert list(cli("explain", *arguments, "--json").json) == stages.split()


@pytest.mark.parametrize(
    ("arguments", "causes"),
    [
        (["--q", "1 0 1", "--k", "1 0; 0 1"], ["1×3", "2×2"]),
        ([*TWO, "--v", "1 2; 3 4; 5 6"], ["2×2", "3×2"]),
        (["--scores", "1 2 3", "--v", "1 2; 3 4"], ["1×3", "2×2"]),
        (["--x", "1 2 3", "--wq", "1 2 3; 4 5 6", "--wk", "1 2 3; 4 5 6"], ["1×3", "2×3", "CxH"]),
        (["--x", "1 2", "--wq", "1 2; 3 4", "--wk", "1 2 3; 4 5 6"], ["2×2", "2×3"]),
        ([*TWO, "--mask", "0 0 -inf"], ["1×3", "2×2"]),
        ([*TWO, "--mask", "1 0; 1 1"], ["-inf"]),
        ([*TWO, "--mask", "[[True, False], [True, True]]"], ["-inf"]),
        ([*TWO, "--mask", "0 0; -inf -inf"], ["every key"]),
        ([*TWO, "--mask", "0 inf"], ["infinite"]),
        (["--scores", "1 -inf", "--mask", "-inf 0"], ["every key"]),
        (["--scores", "-inf 1; 1 1", "--mask", "causal"], ["every key"]),
        (["--q", "1 0", "--k", "1 0; 0 1", "--mask", "causal"], ["as many queries as keys"]),
        ([*TWO, "--labels", "a,b,c"], ["3 names for 2 keys"]),
        ([*TWO, "--target", 0], ["target does not apply"]),
        ([*TWO, "--temperature", 2], ["temperature does not apply"]),
        ([*TWO, "--layout", "CxH"], ["layout does not apply"]),
        ([*TWO, "--sample", 0], ["sample does not apply"]),
        ([*TWO, "--gradients"], ["forward only"]),
        ([*TWO, "--jacobian"], ["a classifier"]),
        ([*TWO, "--ask", "output"], ["--v"]),
        ([*TWO, "--ask", "loss"], ["not a known stage"]),
        ([*TWO, "--scores", "1 2"], ["cannot be given with"]),
        ([*TWO, "--divide-by", 0], ["above 0"]),
        (["--q", "1 0"], ["needs K"]),
        (["--scores", "0,8\n0,2"], ["decimal commas"]),
        (["--logits", "1 2", "--mask", "0 -inf"], ["for attention"]),
    ],
)
def test_what_does_not_fit_is_refused(cli, arguments, causes):
    assert cli("explain", *arguments).refused(*causes)


def test_a_square_projection_from_a_file_needs_its_layout(cli, tmp_path):
    np.save(tmp_path / "w.npy", np.array([[1.0, 2], [3, 4]]))
    arguments = ["--x", "1 0; 0 1", "--wq", tmp_path / "w.npy", "--wk", tmp_path / "w.npy"]
    assert cli("explain", *arguments).refused("--layout")
    assert cli("explain", *arguments, "--layout", "CxH", "--json").json["Q"] == [[1, 3], [2, 4]]


def test_batch_refuses_it(cli):
    assert cli("batch", FILE, stdin="[1, 2]\n").refused("attention")
    assert cli("batch", "--mask", "causal", stdin="[1, 2]\n").refused("attention")
    assert "mask" in cli("batch", stdin='{"logits": [1, 2], "mask": [1, 0]}\n').lines[0]["error"]


def test_named_rows_go_by_their_tokens():
    frames = {
        name: pd.DataFrame(ATTENTION[name], ATTENTION["labels"]).iloc[order]
        for name, order in (("Q", [2, 1, 0]), ("K", [1, 0, 2]), ("V", [0, 2, 1]))
    }
    wanted = softmax_cli.explain(**ATTENTION).to_dict()
    assert softmax_cli.explain(**ATTENTION | frames).to_dict() == wanted


def test_the_working_shows_the_root_and_ends_with_a_shaded_grid(cli):
    output = cli("explain", FILE).out
    assert "1.75 / √2 ≈ 1.237" in output
    assert re.search(r"sat +0.217 ░░ +0.259 ▒▒ +0.525 ▓▓\n\noutput", output)


def test_an_answer_with_no_name_is_the_weights_and_may_name_its_tokens(cli):
    problem = ["--scores", "1 2 0", "--labels", "a,cat,sat"]
    for answer in ("0.245 0.665 0.090", "cat: 0.665, a: 0.245, sat: 0.090", "weights[cat]=0.665"):
        assert cli("check", *problem, "--answer", answer).status == 0


def test_a_rounded_root_passes():
    problem = {"Q": "4 4", "K": "3 4; 1 0", "digits": 2}
    assert softmax_cli.check({"scaled": f"{28 / 1.41:.2f} {4 / 1.41:.2f}"}, **problem).passed


def test_repeated_tokens_must_agree(cli, saved):
    K, V = (
        saved(f"{n}.csv", f",a,b\n{n},1.0,0.5\n{m},0,1\nthe,1,1")
        for n, m in (("the", "cat"), ("cat", "the"))
    )
    assert cli("explain", "--q", K, "--k", K, "--v", V).refused("same names")
    assert cli("explain", "--q", K, "--k", K, "--json").json["labels"] == ["the", "cat", "the"]


@pytest.mark.parametrize("answer", ["A[1,0]=0.966", "A[cat,the]=0.966", "score[0,1]=1.5"])
def test_an_answer_may_go_by_its_letter_in_the_working(cli, answer):
    assert cli("check", FILE, "--answer", answer).status == 0


@pytest.mark.parametrize("options", [[], ["--round-steps"]])
def test_a_mask_of_minus_a_billion_gives_about_0(cli, options):
    words = cli("explain", "--scores", "1 2 3", "--mask", "0 -1e9 0", *options).words
    assert "0.135 + 0 + 1 " in words
    assert "e-4342" not in words


def test_a_range_has_no_negative_zero(cli):
    assert (
        "-0.0"
        not in cli("check", "--scores", "1 2", "--mask", "0 -inf", "--answer", "0.269 0.731").out
    )


def test_so_does_every_step_kept_to_3_digits_with_the_root():
    # 10 / 1.41 is 7.09 and 4 / 1.41 is 2.84, which give 1200 and 17.1 out of 1220.
    result = softmax_cli.check("0.984 0.0140", Q="2 2", K="3 2; 1 1")
    assert "every step to 3 significant digits" in result.stages["attention"]["remarks"][0]
