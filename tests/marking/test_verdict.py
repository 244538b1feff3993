"""What passes, and what does not."""

import json

import numpy as np
import pytest
from scipy.special import softmax
from simulation import trials
from simulation.report import figures, mark
from support import PROBLEM, ROOT, SAMPLE, random_network, random_problem, verdicts

import softmax_cli

Z = np.array([2.2, 1.64, 0.7])


@pytest.mark.parametrize(
    ("answer", "verdict", "remark"),
    [
        ("0.557 0.318 0.124", "correct", "add up to 0.999"),
        ("56% 32% 12%", "correct", ""),
        ("5.57e-1 3.18e-1 1.24e-1", "correct", ""),
        ("z=11/5 41/25 7/10", "correct", ""),
        ("exp=9.0 5.2 2.0", "correct", "without the max shift"),
        ("0.5574 0.3183 0.1243", "rounding", "Within the range"),
        ("0.559 0.318 0.123", "rounding", "round exp to 2 decimals"),
        ("1/1.794 0.571/1.794 0.223/1.794", "rounding", "Within the range"),
        ("0.55 0.31 0.12", "rounding", "cut off"),
        ("0.557 0.318 0.125", "rounding", "Within the range"),
        (f"p={softmax(Z.astype(np.float32)).tolist()}", "rounding", "float32"),
        ("1 0 0", "wrong", ""),
        ("0.6 0.3 0.1", "wrong", ""),
        ("0.560 0.320 0.120", "wrong", ""),
        ("0.552 0.323 0.125", "wrong", ""),
        ("0.58 0.30 0.12", "wrong", ""),
        ("0.5574 0.3190 0.1236", "wrong", ""),
        ("z=2.2 1.63 0.7", "wrong", ""),
        ("0.5 0.2 0.1", "wrong", "add up to 0.8,"),
    ],
)
def test_verdicts(check, answer, verdict, remark):
    (stage,) = check(answer)["stages"].values()
    assert stage["verdict"] == verdict
    assert remark in " ".join(stage["remarks"])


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
        ({"loss": "3.91"}, {"logits": [4, 0, 1], "target": 1}, False),
        ({"loss": "3.91", "p": ".94 .02 .05"}, {"logits": [4, 0, 1], "target": 1}, True),
        ({"loss": "4.71"}, {"logits": [4, 0, 1], "target": 1}, False),
        ({"loss": "3.91", "p": ".936 .017 .047"}, {"logits": [4, 0, 1], "target": 1}, False),
        ({"exp": "9.025 5.155 2.014", "sum": "15.9"}, PROBLEM, False),
        ({"exp": "9.025 5.155 2.014", "p": "0.56 0.34 0.10"}, PROBLEM, False),
        ({"p": "0.566 0.309 0.125"}, PROBLEM, False),
        ({"p": "0.268 0.731 0.001"}, {"logits": "1 2 -inf"}, False),
    ],
)
def test_rounding_excuses_only_what_it_can_produce(answers, problem, passes):
    assert softmax_cli.check(answers, **problem).passed == passes


def test_the_sum_must_go_with_the_exponentials(check):
    assert verdicts(check("exp=1 0.571 0.223", "sum=16.194")) == ["correct", "wrong"]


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


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("draw", [random_problem, random_network])
def test_the_whole_working_that_explain_prints_passes(cli, passes, draw, seed):
    problem = draw(seed)
    options = ["--digits", 2 + seed % 7, "--round-steps", *["--no-shift"][: seed % 2]]
    for more in (options, []):
        worked = cli("explain", "--gradients", "--json", *more, stdin=json.dumps(problem)).json
        assert passes(worked, problem)
    for stage in worked.keys() - {"layout"}:
        assert passes({stage: worked[stage]}, problem), stage


@pytest.mark.parametrize(
    ("answers", "problem", "wanted"),
    [
        # The bound on rounding that is not shown, and none on rounding that is.
        ({"loss": "2.996"}, {"logits": [0, 3], "target": 0}, ["rounding"]),
        ({"loss": "3.912"}, {"logits": [0, 4], "target": 0}, ["wrong"]),
        (
            {"p": "0.02 0.98", "loss": "3.912"},
            {"logits": [0, 4], "target": 0},
            ["correct", "rounding"],
        ),
        ({"exp": "1 0.0", "p": "1.0000 0.0000"}, {"logits": [4, 0]}, ["correct", "rounding"]),
        ({"p": "1.0000 0.0000"}, {"logits": [4, 0]}, ["wrong"]),
        ({"p": "1.0000 0.0000"}, {"logits": [6, 0]}, ["wrong"]),
        ({"p": "1.00 0.00 0.00"}, {"logits": [5.5, 0, 0]}, ["rounding"]),
        ({"p": "0.9 0.1"}, {"logits": [2.5, 0]}, ["wrong"]),
        ({"loss": "2.830"}, {"logits": [0, 2.7408], "target": 0}, ["wrong"]),
        ({"p": "0.12 0.88"}, {"logits": [0, 1.9485]}, ["correct"]),
        ({"p": "0.13 0.88"}, {"logits": [0, 1.9485]}, ["rounding"]),
        ({"p": "0.5 0.5"}, {"logits": "100000000000000000000 100000000000000000001"}, ["wrong"]),
        # One and a half last digits of slack, but none for an exact value or for whole numbers.
        ({"p[0]": "0.732"}, {"logits": [1, 0], "digits": 3}, ["rounding"]),
        ({"p[0]": "0.734"}, {"logits": [1, 0], "digits": 3}, ["wrong"]),
        ({"z": "1.01 0"}, {"x": [1], "W": [[1, 0]]}, ["wrong"]),
        ({"z": "1 0"}, {"x": [1], "W": [[1.0121, 0]]}, ["wrong"]),
        ({"z": "1.003 0"}, {"x": [1], "W": [[1.0016, 0]]}, ["rounding"]),
        ({"z": "1.000 0.500"}, {"x": [1], "W": [[1.0012, 0.5]], "digits": 3}, ["wrong"]),
        # It is never more than 0.005.
        ({"z": "1.02 0"}, {"x": [1], "W": [[1.0121, 0]]}, ["wrong"]),
        ({"p": "0.57 0.33 0.13"}, PROBLEM, ["wrong"]),
        ({"p": "1.01 0 -0.01"}, {"logits": [6, 0, 0]}, ["wrong"]),
        # Coarser rounding passes only where the question leaves the precision open.
        ({"loss": "1.238"}, {"logits": [1.3, -0.4, 2.1], "target": 0}, ["rounding"]),
        ({"loss": "1.238"}, {"logits": [1.3, -0.4, 2.1], "target": 0, "digits": 3}, ["wrong"]),
        (
            {"loss": "1.238"},
            {"logits": [1.3, -0.4, 2.1], "target": 0, "tolerance": 0.01},
            ["wrong"],
        ),
        (
            {"loss": "1.238"},
            {"logits": [1.3, -0.4, 2.1], "target": 0, "tolerance": 0.02},
            ["rounding"],
        ),
        # A wrong figure is carried forward, with any digits that it had in the calculator.
        ({"z": "2.2 1.87 0.7", "p": "0.5144 0.3709 0.1148"}, PROBLEM, ["wrong", "follow_through"]),
        ({"z": "2.2 1.87 0.7", "p": "0.557 0.318 0.124"}, PROBLEM, ["wrong", "correct"]),
        ({"z": "2.2 1.87 0.7", "p": "0.559 0.318 0.123"}, PROBLEM, ["wrong", "rounding"]),
        ({"z": "2.2 1.87 0.7", "p": "0.530 0.351 0.119"}, PROBLEM, ["wrong", "wrong"]),
        (
            {"p": "0 0 1", "loss": "0.000"},
            {"logits": [9, 0, -9], "target": 0},
            ["wrong", "correct"],
        ),
        # Any common shift.
        ({"shifted": "1.5 0.94 0"}, PROBLEM, ["correct"]),
        ({"shifted": "1.83 1.27 0.33"}, PROBLEM, ["correct"]),
        ({"exp": "6.234 3.561 1.391", "sum": "11.186"}, PROBLEM, ["correct", "correct"]),
        ({"exp": "6.234 3.561 1.391", "sum": "1.794"}, PROBLEM, ["correct", "wrong"]),
        ({"shifted": "0 -0.56 -1.5", "exp": "9.025 5.155 2.014"}, PROBLEM, ["correct", "correct"]),
        ({"exp": "7.44 2.73"}, {"logits": [2, 1]}, ["wrong"]),
        ({"sum": "11.186"}, PROBLEM, ["wrong"]),
        # The question's own precision.
        ({"p": "0.7 0.3"}, {"logits": [1, 0], "digits": 1}, ["correct"]),
        ({"p": "0.79 0.21"}, {"logits": [1.3, 0], "digits": 3}, ["wrong"]),
        ({"p": "0.7340 0.2660"}, {"logits": [1, 0], "digits": 2}, ["correct"]),
        ({"p[0]": "0.735"}, {"logits": [1.0198, 0], "digits": 2}, ["correct"]),
        ({"p[0]": "0.7"}, {"logits": [1.3, 0], "digits": 1}, ["wrong"]),
        # A framework's own output.
        ({"p": "8.4632e-04 9.9915e-01"}, {"logits": "tensor([-3.4620, 3.6118])"}, ["rounding"]),
        ({"p": "8.4652e-04 9.9915e-01"}, {"logits": "tensor([-3.4620, 3.6118])"}, ["wrong"]),
        ({"p": "1.0089e-43 2.7465e-43 1.0000e+00"}, {"logits": [1, 2, 100]}, ["rounding"]),
        ({"p": "tensor([0.5586, 0.3164, 0.1245], dtype=torch.bfloat16)"}, PROBLEM, ["rounding"]),
        ({"p": "0.5586 0.3164 0.1245"}, PROBLEM, ["wrong"]),
        ({"p": softmax(Z.astype(np.float16))}, PROBLEM, ["rounding"]),
    ],
)
def test_the_rule(answers, problem, wanted):
    assert verdicts(vars(softmax_cli.check(answers, **problem))) == wanted


@pytest.mark.parametrize("seed", range(20))
def test_float32_passes_at_every_stage(seed):
    rng = np.random.default_rng(seed)
    units = rng.choice([3, 30, 3000])
    x, weights = (rng.normal(size=shape).astype(np.float32) for shape in (units, (units, 4)))
    logits = x @ weights
    p = softmax(logits)
    errors = p - np.eye(4, dtype=np.float32)[0]
    for stage, values in {"z": logits, "p": p, "dz": errors, "dh": weights @ errors}.items():
        assert softmax_cli.check({stage: values}, x=x, W=weights, target=0).passed, stage


def test_points():
    ask = {"z": 0.5, "p[1]": 2, "loss": 3}
    answers = {"z": "0.2 0.14 -0.2", "p[1]": "0.361", "sum": "3.190"}
    result = softmax_cli.check(answers, **PROBLEM, target=1, ask=ask)
    assert result.score == 2
    assert result.max_score == 5.5
    assert result.stages["loss"]["verdict"] == "missing"
    assert softmax_cli.check(answers, **PROBLEM, target=1, ask=ask, carry_forward=0.25).score == 0.5


@pytest.mark.parametrize(
    ("ask", "earned"),
    [({"p": 2, "loss": 1}, 1), ({"z": 0, "p": 2, "loss": 1}, 1), ({"z": 4, "p": 2, "loss": 1}, 3)],
)
def test_a_slip_costs_once_and_at_least_once(ask, earned):
    answers = {"z": "0.20 0.14 -0.20", "p": "0.383 0.361 0.257", "loss": "1.020"}
    result = softmax_cli.check(answers, **PROBLEM, target=1, ask=ask)
    assert verdicts(vars(result)) == ["wrong", "follow_through", "follow_through"]
    assert result.score == earned


@pytest.mark.parametrize("vary", [None, ["W2"]])
def test_two_small_slips_follow_through_with_and_without_vary(vary):
    answers = {"z": "2.57 1.64 0.31", "p": "0.667 0.263 0.070"}
    result = softmax_cli.check(answers, **PROBLEM, digits=3, vary=vary)
    assert verdicts(vars(result)) == ["wrong", "follow_through"]


@pytest.mark.parametrize(
    ("p", "loss", "dz", "expected"),
    [
        ("0.29 0.05 0.65", "1.23", "-0.71 0.05 0.65", "wrong follow_through follow_through"),
        ("0.293 0.054 0.653", "1.23", "-0.71 0.05 0.65", "correct wrong follow_through"),
        ("0.29 0.05 0.65", "1.33", "-0.707 0.054 0.653", "wrong wrong correct"),
        ("0.29 0.05 0.65", "1.2", "-0.707 0.054 0.653", "wrong wrong correct"),
        ("0.3 0.1 0.7", "1.23", "-1 0 1", "wrong follow_through wrong"),
    ],
)
def test_too_few_digits_cost_once(p, loss, dz, expected):
    answers = {"p": p, "loss": loss, "dz": dz}
    result = softmax_cli.check(answers, logits=[1.3, -0.4, 2.1], target=0, digits=3)
    assert verdicts(vars(result)) == expected.split()


def test_what_is_right_so_far_and_what_is_still_to_answer(cli):
    ran = cli("check", ROOT / "samples" / "homework.json", "--answer", "loss=1.145")
    assert ran.status == 1
    assert (
        "Score: 1 of 4. Right so far: loss. Still to answer: logits and probabilities." in ran.words
    )


def test_a_whole_stage_answers_the_entry_that_is_asked():
    result = softmax_cli.check("0.557 0.318 0.9", **PROBLEM, ask={"p[1]": 2})
    assert result.passed
    assert result.score == 2
    assert result.max_score == 2


@pytest.mark.parametrize(
    ("answers", "earned"),
    [
        ({"hidden": "0 0", "grad_W2": "0 0 0; 0 0 0"}, 0),
        ({"hidden": "0 0", "z": "0 0.1 0.2"}, 0),
        ({"grad_b2": "0 0 0", "new_b2": "0 0.1 0.2"}, 0),
        ({"hidden": "0 0", "p": "0.301 0.332 0.367"}, 0),
        ({"hidden": "0 1", "p": "0.453 0.137 0.410"}, 1),
        ({"z": "1 1 1", "p": "0.333 0.333 0.333", "loss": "1.099", "prediction": "dog"}, 0),
        ({"z": "1 1 1", "dz": "0.333 0.333 -0.667", "db2": "0.333 0.333 -0.667"}, 0),
        ({"z": "1 1 1", "p": "0.5 0.3 0.2", "loss": "1.609"}, 1),
    ],
)
def test_follow_through_needs_work_in_it(answers, earned):
    problem = json.loads((ROOT / "samples" / "two-layers.json").read_text())
    assert softmax_cli.check(answers, **problem).score == earned


def test_a_wrong_entry_shows_what_would_have_passed(cli):
    options = ["check", "--logits", "1.3 -0.4 2.1", "--target", 0, "--answer", "loss=1.264"]
    stage = cli(*options, "--json").json["stages"]["loss"]
    assert stage["low"] <= 1.225 < 1.226 < stage["high"] < 1.24
    for format in ("table", "markdown"):
        assert f"{stage['low']} to {stage['high']}" in cli(*options, "--format", format).out
    assert not {"low", "high"} & cli(*options, "--json", "--hint").json["stages"]["loss"].keys()


def test_rounding_that_looks_like_a_mistake_gets_a_remark():
    problem = {"h": [1, 0.8], "W2": [[0.2, -0.8], [0.1, -0.6]], "b2": [0, -0.1], "target": 0}
    stage = softmax_cli.check({"loss": "0.19"}, **problem, tolerance=0.02).stages["loss"]
    assert stage["verdict"] == "rounding"
    assert "b2 is left out" in stage["remarks"][-1]


@pytest.mark.parametrize(
    ("answer", "passes"),
    [
        ("0.731 0.269 0 0", True),
        ("0.731 0 0.269 0", True),
        ("0.576 0.212 0.212 0", True),
        ("1 0 0 0", False),
    ],
)
def test_top_p_may_cut_inside_a_tie(answer, passes):
    assert softmax_cli.check(answer, logits=[2, 1, 1, 0], top_p=0.7).passed == passes


def test_python_results_give_the_commands_json(cli):
    options = ["--answer", "0.383 0.361 0.257", "--json"]
    assert (
        softmax_cli.check("0.383 0.361 0.257", **PROBLEM).to_dict()
        == cli("check", SAMPLE, *options).json
    )
    assert softmax_cli.explain(**PROBLEM).to_dict() == cli("explain", SAMPLE, "--json").json


def test_simulated_students(monkeypatch):
    """A small sample, with room for its noise. benchmarks/simulation has the real figures."""
    # These take half of the time, and have tests of their own: the printed ranges, and pairs.
    monkeypatch.setattr("softmax_cli.render.marking_data._answer", lambda *_: {})
    monkeypatch.setattr("softmax_cli.marking.diagnosis._two_at_once", lambda *_: {})
    marked = [mark(trial) for trial in trials(12, seed=0)]
    honest, _, wrong, far, _, first, false, *_ = (np.mean(each) for *_, each in figures(marked))
    assert honest > 0.97
    assert wrong < 0.07
    assert far < 0.03
    assert first > 0.85
    assert false < 0.05


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ({"exp": "0 0 0"}, ["wrong"]),
        ({"exp": "0.1 0 0", "p": "1 0 0"}, ["wrong", "follow_through"]),
        ({"exp": "0.001 0 0"}, ["wrong"]),
        ({"exp[0]": "1", "exp[1]": "2.718"}, ["correct", "wrong"]),
        ({"exp[0]": "7.389", "exp[1]": "2.718"}, ["correct", "correct"]),
    ],
)
def test_a_shift_is_one_for_the_stage_and_rounds_nothing_away(answers, expected):
    assert verdicts(vars(softmax_cli.check(answers, logits=[2, 1, 0]))) == expected


def test_entries_of_one_stage_do_not_follow_from_each_other():
    answers = {"p[0]": "0.383", "p[1]": "0.361"}
    assert verdicts(vars(softmax_cli.check(answers, **PROBLEM))) == ["wrong"] * 2


@pytest.mark.parametrize("precision", [{"digits": 1}, {"tolerance": 0.01}])
def test_the_old_weights_pass_where_the_question_asks_for_no_more(precision):
    problem = PROBLEM | {"target": 1, "learning_rate": 0.01} | precision
    assert softmax_cli.check({"new_W2": PROBLEM["W2"]}, **problem).passed


@pytest.mark.parametrize("rate", [0.1, 0.01])
def test_copying_the_old_weights_is_no_step(rate):
    result = softmax_cli.check({"new_W2": PROBLEM["W2"]}, **PROBLEM, target=1, learning_rate=rate)
    assert verdicts(vars(result)) == ["wrong"]
    assert result.mistakes[0]["id"] == "update_omitted"
    assert result.mistakes[0]["sure"] == (rate == 0.1)
    assert "judged at 3 decimals" in result.stages["new_W2"]["remarks"][0]


def test_a_jacobian_without_its_temperature():
    answers = {"p": "0.6225 0.3775", "jacobian": "0.2350 -0.2350; -0.2350 0.2350"}
    result = softmax_cli.check(answers, logits=[1, 0], temperature=2)
    assert result.mistakes[0]["id"] == "temperature_ignored"


def test_working_kept_to_four_decimals_passes():
    result = softmax_cli.check({"p": "0.6652475 0.2447445 0.0900080"}, logits=[2, 1, 0])
    assert result.passed
    assert "round exp to 4 decimals" in result.stages["probabilities"]["remarks"][0]


@pytest.mark.parametrize(
    ("logits", "off_by", "passes"),
    [
        ([2, 1, 0], 3e-7, True),
        ([2, 1, 0], 1e-6, False),
        # float32 loses 0.004 from logits this large, but no more than 0.001 is excused.
        ([100000.1, 100000.2], 5e-4, True),
        ([100000.1, 100000.2], 3e-3, False),
    ],
)
def test_a_programs_answer_may_be_off_only_by_its_noise(logits, off_by, passes):
    answer = f"{softmax(logits)[0] + off_by:.9f}"
    assert softmax_cli.check({"p[0]": answer}, logits=logits).passed == passes


def test_two_mistakes_that_fit_by_chance_are_not_named():
    """These were drawn at random. A wrong base and a sign slip together happen to give them."""
    assert softmax_cli.check({"p": "0.46 0.31 0.23"}, **PROBLEM).mistakes == []


@pytest.mark.parametrize(
    ("answers", "problem", "cause"),
    [
        ({"p[0]": "2/3"}, {"logits": [2, 1, 0]}, "exp_skipped"),
        (
            {"grad_W2[0,1]": "-0.545"},
            PROBLEM | {"target": 1, "let": {"loss": "ce + 0.01*sum(W2^2)"}},
            "penalty_omitted",
        ),
    ],
)
def test_coarse_rounding_excuses_no_known_mistake(answers, problem, cause):
    result = softmax_cli.check(answers, **problem)
    assert (result.passed, result.mistakes[0]["id"]) == (False, cause)


def test_nor_a_formula_with_no_rounded_figure_in_it():
    assert not softmax_cli.check({"p[0]": "2/3"}, logits=[2.01, 1, 0.01])
    assert softmax_cli.check({"p[0]": "66.7%"}, logits=[2.01, 1, 0.01])


def test_the_slip_is_placed_only_where_the_step_before_is_shown():
    def said(**answers):
        return softmax_cli.check(answers | {"z": "2.2 1.64 0.9137"}, **PROBLEM).feedback

    assert "this very step" in said(dot_products="0.2 0.14 -0.2")
    assert "this very step" not in said()
