"""With count_from 1, every index that a person types or reads is one higher."""

import json
import re

import pytest
from support import random_attention, random_network

import softmax_cli

LAYERS = {"x": [1, 2], "W1": [[1, 0.5], [-1, 1]], "W2": [[0.4, -0.2, 0.3], [0.2, 0.4, -0.2]]}
LAYERS |= {"activation": "relu"}


@pytest.mark.parametrize("make", [random_network, random_attention])
@pytest.mark.parametrize("seed", range(8))
def test_no_page_has_an_index_of_0_and_the_json_is_an_answer(cli, saved, make, seed):
    file = saved("q.json", make(seed) | {"count_from": 1})
    pages = [cli("explain", file).out, cli("explain", file, "--format", "svg").out]
    pages.append(cli("practice", file, "--format", "markdown").out)
    zero = r"[\[,]0[\],]|(class|unit|sample|query|key|columns?|from) 0\b(?!\.\d)"
    assert re.search(zero, "".join(pages)) is None
    data = cli("explain", file, "--json").json
    assert cli("check", file, saved("a.json", data)).status == 0
    data.pop("label", None)
    assert data == cli("explain", file, "--json", "--count-from", 0).json


def test_targets_entries_formulas_and_samples():
    ours = softmax_cli.explain(**LAYERS, target=0, gradients=True)
    assert softmax_cli.check({"dW2[2,1]": ours.grad_W2[1, 0]}, **LAYERS, target=1, count_from=1)
    assert softmax_cli.check({"prediction": ours.prediction + 1}, **LAYERS, count_from=1)
    rows = {"logits": [[5, 7], [1, 4]], "count_from": 1, "labels": ["a", "b"]}
    assert softmax_cli.explain(**rows, sample=2, let={"gap": "z[2] - z[a]"}).let == {"gap": 3}


@pytest.mark.parametrize("flags", [["--target", 0], ["--ask", "p[0]"], ["--sample", 0]])
def test_there_is_no_0(cli, flags):
    assert cli("explain", 2, 1, "--count-from", 1, *flags).refused("from 1")


@pytest.mark.parametrize("labels", [{}, {"labels": [1, 2, 3]}])
def test_an_answer_that_counts_from_1_gets_the_advice(cli, saved, labels):
    theirs = softmax_cli.explain(**LAYERS, target=1, count_from=1, gradients=True).grad_W2[0, 0]
    file = saved("q.json", LAYERS | labels | {"target": 1})
    assert "--count-from 1" in cli("check", file, f"dW2[1,1]={theirs:.3f}").words


def test_batch_refuses_it(cli, saved):
    assert cli("batch", "--count-from", 1, stdin="[1, 2]").refused("from 0")
    assert cli("batch", saved("q.json", {"count_from": 1}), stdin=json.dumps([1, 2])).refused(
        "from 0"
    )
