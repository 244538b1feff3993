"""Numbers keep their names, in every input that can carry them."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from support import SAMPLE

import softmax_cli

LABELS = ["cat", "dog", "bird", "fish"]


def as_markdown(frame):
    rows = [["", *frame.columns], ["---"] * (1 + len(frame.columns)), *frame.itertuples()]
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)


VECTOR_FORMS = {
    "Series": lambda series, save: series,
    "dict": lambda series, save: series.to_dict(),
    "printed dict": lambda series, save: str(series.to_dict()),
    "printed Series": lambda series, save: str(series),
    "scores": lambda series, save: ", ".join(f"{name}: {n}" for name, n in series.items()),
    "P(class)": lambda series, save: " ".join(f"P({name})={n}" for name, n in series.items()),
    "CSV column": lambda series, save: save("v.csv", series.to_csv()),
    "CSV row": lambda series, save: save("v.csv", series.to_frame().T.to_csv(index=False)),
    "JSON file": lambda series, save: save("v.json", series.to_json()),
    "Markdown": lambda series, save: as_markdown(series.to_frame("value")),
}
MATRIX_FORMS = {
    "DataFrame": lambda frame, save: frame,
    "printed": lambda frame, save: str(frame),
    "dict of rows": lambda frame, save: frame.to_dict("index"),
    "CSV": lambda frame, save: save("m.csv", frame.to_csv()),
    "cells": lambda frame, save: frame.to_csv(sep="\t"),
    "Markdown": lambda frame, save: as_markdown(frame),
}


def shuffled(rng, table):
    """In another order along each axis, and some names in another case."""
    for axis in range(table.ndim):
        table = table.take(rng.permutation(table.shape[axis]), axis=axis)
    rename = {name: name.upper() for name in LABELS if rng.random() < 0.3}
    return table.rename(rename) if table.ndim == 1 else table.rename(index=rename, columns=rename)


@pytest.mark.parametrize("seed", range(60))
def test_shuffling_named_classes_never_changes_a_result(saved, seed):
    rng = np.random.default_rng(seed)
    units = ["age", "size", "fur"] if seed % 2 else ["h1", "h2", "h3"]
    hidden = pd.Series(rng.normal(size=3).round(2), units)
    weights = pd.DataFrame(rng.normal(size=(3, 4)).round(2), units, LABELS)
    bias, target = (
        pd.Series(rng.normal(size=4).round(2), LABELS),
        pd.Series([0.5, 0.3, 0.2, 0], LABELS),
    )
    p = pd.Series(softmax(hidden @ weights + bias), LABELS)
    gradient = pd.DataFrame(np.outer(hidden, p - target), units, LABELS)
    count = iter(range(99))

    def typed(table):
        forms = list((VECTOR_FORMS if table.ndim == 1 else MATRIX_FORMS).values())
        form = forms[(seed + rng.integers(2)) % len(forms)]
        return form(shuffled(rng, table), lambda name, text: saved(f"{next(count)}{name}", text))

    layout = ["HxC", "CxH"][seed % 3 == 0]
    turn = (lambda frame: frame.T) if layout == "CxH" else (lambda frame: frame)
    problem = {"hidden": typed(hidden), "W2": typed(turn(weights)), "b2": typed(bias)}
    problem |= {"target": typed(target), "labels": LABELS, "layout": layout}
    result = softmax_cli.explain(**problem)
    assert result.probabilities == pytest.approx(p.to_numpy())
    assert result.loss == pytest.approx(-(target * np.log(p)).sum())
    answers = {"p": typed(p.round(4)), "grad_W2": typed(turn(gradient).round(4))}
    assert softmax_cli.check(answers, **problem).passed
    misnamed = pd.Series(p.round(4).to_numpy(), np.roll(LABELS, 1))
    assert not softmax_cli.check({"p": typed(misnamed)}, **problem).passed


@pytest.mark.parametrize("seed", range(6))
def test_nor_in_samples_or_in_a_batch(cli, saved, seed):
    rng = np.random.default_rng(seed)
    logits = pd.DataFrame(rng.normal(size=(3, 4)).round(2), ["ann", "bo", "cy"], LABELS)
    targets = pd.DataFrame(np.eye(4)[[3, 0, 1]], logits.index, LABELS)
    form = list(MATRIX_FORMS.values())[seed]
    result = softmax_cli.explain(
        logits=shuffled(rng, logits), targets=form(shuffled(rng, targets), saved), labels=LABELS
    )
    assert result.loss == pytest.approx(-np.log(softmax(logits, 1)[targets == 1]).mean())
    columns = logits[list(rng.permutation(LABELS))]
    as_objects = "".join(json.dumps({"logits": row}) + "\n" for row in columns.to_dict("records"))
    for rows in (saved("r.csv", columns.to_csv(index=False)), saved("r.jsonl", as_objects)):
        lines = cli("batch", "--rows", rows, "--labels", ",".join(LABELS)).lines
        assert np.allclose([line["probabilities"] for line in lines], softmax(logits, 1))


@pytest.mark.parametrize(
    ("logits", "labels", "values"),
    [
        ({"dog": 2, "cat": 1}, ["dog", "cat"], [2, 1]),
        ("gpt2: 2, gpt1: 1", ["gpt1", "gpt2"], [1, 2]),
        ({2: 2, 1: 1}, ["1", "2"], [1, 2]),
        ("{937: 2, 41: 1}", ["937", "41"], [2, 1]),
        ("# dog,cat\n2.5,1.5", None, [2.5, 1.5]),
        ([{"label": "b", "score": 2}, {"label": "a", "score": 1}], ["b", "a"], [2, 1]),
        ("LABEL_1: 2, LABEL_0: 1", None, [1, 2]),
        ("the logits: 1 2", None, [1, 2]),
        ("     [,1] [,2]\n[1,]    1    2", None, [1, 2]),
    ],
)
def test_which_names_become_labels(logits, labels, values):
    result = softmax_cli.explain(logits=logits)
    assert result.labels == labels
    assert result.logits.tolist() == values


@pytest.mark.parametrize("one", [1, "1", "class 1", "p_1"])
def test_a_bare_1_is_the_class_numbered_1(one):
    problem = {"p": "p_1 = 0.2, p_2 = 0.5, p_3 = 0.3", "target": one}
    assert softmax_cli.check({"loss": "1.609", "dz[1]": "-0.8"}, **problem).passed


@pytest.mark.parametrize(
    ("labels", "read"),
    [
        ("['a' 'b c']", ["a", "b c"]),
        ("[np.str_('a'), np.str_('b')]", ["a", "b"]),
        ("[np.int64(4), np.int64(7)]", ["4", "7"]),
        ("dict_keys(['a', \"it's\"])", ["a", "it's"]),
        ("{'B': 1, 'A': 0}", ["A", "B"]),
        (r"[' the', '\n']", [" the", "\n"]),
        ("the,The", ["the", "The"]),
    ],
)
def test_labels_as_python_prints_them(labels, read):
    assert softmax_cli.explain(logits=[2, 1], labels=labels).labels == read


@pytest.mark.parametrize(
    "problem",
    [
        {"x": "1; 2"},
        {"x": "(1, 2)^T"},
        {"W": pd.DataFrame([[1, 2], [3, 5]], ["cat", "dog"], ["w1", "w2"])},
        {"W": pd.DataFrame([[1, 2], [3, 5]], ["cat", "dog"], ["u", "v"]), "b": "cat: 0, dog: 0"},
    ],
)
def test_a_square_w_that_points_away_from_the_default_needs_a_layout(problem):
    problem = {"x": [1, 2], "W": [[1, 2], [3, 5]]} | problem
    with pytest.raises(softmax_cli.InputError, match="--layout CxH"):
        softmax_cli.explain(**problem)
    assert softmax_cli.explain(**problem, layout="CxH").logits.tolist() == [5, 13]


def test_a_bias_among_named_weights_keeps_its_place():
    weights = pd.DataFrame([[5, 0], [0, 1], [1, 0]], ["bias", "b", "a"], ["cat", "dog"])
    result = softmax_cli.explain(x={"a": 1, "b": 2}, W=weights, bias_in_weights="first")
    assert result.logits.tolist() == [6, 2]


@pytest.mark.parametrize(
    "labels",
    [
        {"1": "dog", "0": "cat"},
        {"dog": 1, "cat": 0},
        "{1: 'dog', 0: 'cat'}",
        {"model_type": "bert", "id2label": {"1": "dog", "0": "cat"}},
        pd.Series(["dog", "cat"], [1, 0]),
        ("l.csv", "id,label\n1,dog\n0,cat\n"),
        ("l.tsv", "dog\t2\ncat\t1\n"),
    ],
)
def test_numbered_labels(saved, labels):
    labels = saved(*labels) if isinstance(labels, tuple) else labels
    assert softmax_cli.explain(logits=[0, 1], labels=labels).labels == ["cat", "dog"]


@pytest.mark.parametrize("labels", [[1, 2, 3], "1.0,2.0,3.0", np.array([1.0, 2, 3]), "1,2,3+"])
@pytest.mark.parametrize("target", [1, 1.0, "1.0", np.int64(1), np.float32(1), "class 1", [1]])
def test_a_number_means_the_same_class_whatever_its_type(labels, target):
    loss = softmax_cli.explain(logits=[1, 2, 3], labels=labels, target=target).loss
    assert loss == pytest.approx(2.40760596)


def test_in_a_vocabulary_a_number_is_an_index_and_text_is_a_token():
    problem = {"logits": np.arange(30), "labels": [*"abcdefghijklmnopqrstuvwxyzABC", "2"]}
    losses = [softmax_cli.explain(**problem, target=t).loss for t in (np.int64(2), 2.0, "2")]
    assert np.round(losses).tolist() == [27, 27, 0]


@pytest.mark.parametrize(
    "targets", ["dog,cat", ["dog", 0], "1 0", "0 1; 1 0", ("t.csv", "y\n1\n0")]
)
def test_targets(saved, targets):
    targets = saved(*targets) if isinstance(targets, tuple) else targets
    problem = {"logits": [[0, 1], [0, 2]], "labels": "cat,dog", "targets": targets}
    assert softmax_cli.explain(**problem).losses.round(3).tolist() == [0.313, 2.127]
    assert round(softmax_cli.explain(**problem, sample=1).loss, 3) == 2.127


def test_a_column_is_one_vector_unless_only_samples_fit():
    column = [[1], [2], [3]]
    assert softmax_cli.explain(x=column, W=np.eye(3), layout="HxC").logits.shape == (3,)
    assert softmax_cli.explain(x=column, W=[[1, 2]]).logits.shape == (3, 2)


def test_what_was_left_out_is_said(cli, saved):
    options = [SAMPLE, "--hidden", saved("h.csv", "0,1,2\n0.8,0.2,0.0\n")]
    assert 'its first row, "0,1,2", is left out' in cli("explain", *options).words
    assert "is left out" in cli("explain", *options, "--json").err


@pytest.mark.parametrize(
    ("logits", "note"), [("0.3 0.5 0.2", "--probabilities"), ("2", "single logit"), ("1 0", "")]
)
def test_what_was_probably_meant(cli, logits, note):
    said = cli("explain", "--logits", logits, "--json").err
    assert note in said
    assert bool(note) == bool(said)


@pytest.mark.parametrize("index", [[0, 1, 2], ["ann", "bob", "cy"]])
def test_targets_in_words_stay_with_their_samples(index, cli, saved):
    logits = pd.DataFrame({"a": [3.0, 1.0, 0.5], "b": [0.0, 2.0, 4.0]}, index)
    targets = pd.Series(["a", "b", "b"], index)
    right = -np.log(softmax(logits.to_numpy(), axis=1)[[0, 1, 2], [0, 1, 1]]).mean()
    shuffled = targets.iloc[[1, 2, 0]]
    for given in (shuffled, shuffled.to_dict(), str(shuffled)):
        result = softmax_cli.explain(logits=logits.iloc[::-1], targets=given)
        assert result.loss == pytest.approx(right)
    if index[0] == 0:
        files = saved("z.csv", logits.iloc[::-1].to_csv()), saved("y.csv", shuffled.to_csv())
        ran = cli("explain", "--logits", files[0], "--targets", files[1], "--json")
        assert ran.json["loss"] == pytest.approx(right)


@pytest.mark.parametrize(
    "form",
    [
        "(dog, cat, bird) = ({})",
        "p (Dog, Cat, Bird) = {}",
        "dog/cat/bird = {}",
        "dog, cat and bird = {}",
    ],
)
def test_classes_named_before_the_equals_sign(form):
    def passes(numbers):
        problem = {"logits": [2, 1, 0.1], "labels": "cat,dog,bird"}
        return softmax_cli.check({"p": form.format(numbers)}, **problem).passed

    assert passes("0.242, 0.659, 0.099")
    assert not passes("0.659, 0.242, 0.099")


@pytest.mark.parametrize(
    "labels",
    ['c("a b", "c")', "0: a b, 1: c", repr(np.array(["a b", "c"])), str(pd.Series(["a b", "c"]))],
)
def test_labels_as_programs_print_them(labels):
    assert softmax_cli.explain(logits=[2, 1], labels=labels).labels == ["a b", "c"]


@pytest.mark.parametrize(
    "text",
    [
        str(pd.Series([2.5, 1.5, 3.5], ["Class 1", "Class 2", "Class 3"])),
        "z = 3×1\n    2.5\n    1.5\n    3.5",
        "z = 1×3\n    2.5    1.5    3.5",
        "c(cat=2.5, dog=1.5, bird=3.5)",
        "# dog,cat,bird\n1.5,2.5,3.5",
        "| class | logit |\n|--|--|\n| 1 | 2.5 |\n| 2 | 1.5 |\n| 3 | 3.5 |",
    ],
)
def test_what_stands_beside_the_numbers_is_not_data(text):
    result = softmax_cli.explain(logits=text, labels="cat,dog,bird")
    assert list(result.logits) == [2.5, 1.5, 3.5]


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        ({"logits": "cat: 2,5; dog: 1,5"}, "decimal commas"),
        ({"logits": "(2,5; 1,5; 0,3)"}, "decimal commas"),
        ({"logits": "1{,}000; 2{,}000"}, "two ways"),
        ({"logits": "1 2 3\n0.5 1.5 2.5\n0.1 0.2 0.3"}, "first row"),
        ({"logits": "cat\tdog\ty\n2.0\t1.5\t1"}, 'column "y"'),
        ({"logits": pd.DataFrame({"a": [1.0, 2], "b": [3.0, 4], "y": [1, 0]})}, 'column "y"'),
        ({"logits": "pos: 2, neg: 1", "labels": "negative,positive"}, '"pos".*"positive"'),
        ({"logits": "pos neg: 2 1", "labels": "negative,positive"}, "same names"),
        ({"x": "a: 1, b: 2", "W": "c: 1 2 3\nd: 4 5 6"}, "same names"),
        ({"p": [0.1] * 7}, "add up to 0.7"),
        ({"logits": "cat - 2\ndog - 1"}, "not a number"),
        ({"logits": str(pd.Series([np.nan, 2.0, 3.0]))}, "NaN"),
        ({"logits": "cat: 1, dog: 2\ndog: 1, cat: 2"}, "named twice"),
        ({"logits": pd.DataFrame({"sample_id": [11, 12], "a": [1.0, 2], "b": [3.0, 4]})}, "rename"),
        ({"hidden": [1, 0], "W2": pd.DataFrame(np.eye(2), ["cat", "dog"], ["h1", "h2"])}, "CxH"),
    ],
)
def test_what_reads_two_ways_is_refused(problem, cause):
    with pytest.raises(softmax_cli.InputError, match=cause):
        softmax_cli.explain(**problem)
