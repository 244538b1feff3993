"""Answers as students write them."""

import pytest
from support import PROBLEM

import softmax_cli

NAMED = PROBLEM | {"labels": ["cat", "dog", "bird"], "target": "dog"}


@pytest.fixture
def typed(cli, saved):
    def run(*answers, problem=NAMED):
        options = [part for answer in answers for part in ("--answer", answer)]
        return cli("check", saved("p.json", problem), *options, "--json")

    return run


@pytest.mark.parametrize(
    "answer",
    [
        "bird: 0.12, cat: 0.56 and dog: 0.32",
        "dog=31.8%, bird=12.4%, cat=55.7%",
        "p = {'dog': 0.318, 'cat': 0.557, 'bird': 0.124}",
        "p=dog: 0.318; cat: 0.557; bird: 0.124",
        "P(dog) ≈ 0.571/1.794 ≈ 0.318, P(cat) ≈ 1/1.794 ≈ 0.557, P(bird) ≈ 0.124",
        "dog cat bird: 0.318 0.557 0.124",
        "approx. 0.557, 0.318, 0.124 (3 d.p.)",
        "about 0.56 0.32 and 0.12, to 2 decimal places.",
        "p ≈ [0.557, 0.318, 0.124].",
        "y_hat=0,557 0,318 0,124",
        "0,557, 0,318, 0,124",
        "1/1.794 = 0.557, 0.571/1.794 = 0.318, 0.223/1.794 = 0.124",
        "p=softmax(2.2, 1.64, 0.7) = 0.557, 0.318, 0.124",
        "p=[1, 0.571, 0.223] / 1.794 = [0.557, 0.318, 0.124]",
        "1/1.794 0.571/1.794 0.223/1.794",
        "L=1.145 nats",
        "loss=≈1,145",
        "loss=-ln(0.318) ≈ 1.146 (rounded to 3 dp)",
        "loss=-ln(0.318)",
        "loss=ln(e^2.2 + e^1.64 + e^0.7) - 1.64 = 1.145",
        "loss=ln(1 + e**0.56 + e**-0.94)",
        r"loss=-\ln\left(\frac{e^{1.64}}{e^{2.2} + e^{1.64} + e^{0.7}}\right)",
        "z: 2.2 1.64 0.7",
        "z=2.2 1.64 0.7, loss=1.145",
        "z[2]=0.7, z[0]=2.2",
        "P(dog)=0.318",
        "p[1]=0.318",
        "dz=0.557 -0.682 and 0.124",
        "dL/db2=0.557 -0.682 0.124",
        "dW[0,dog]=-0.545",
        "dh=-0.254 0.973 -0.365",
        "prediction=class 0",
        "prediction=Cat.",
        "prediction=The network predicts cat",
        "prediction=Class 0 (cat)",
        "prediction=The most likely class is 0.",
        "prediction=It is a cat",
        "dog 0.318, cat 0.557, bird 0.124",
        "0.318 (dog), 0.557 (cat), 0.124 (bird)",
        "31.8% dog, 55.7% cat and 12.4% bird",
        "0.318 for dog, 0.557 for cat, and 0.124 for bird.",
        "p=The probability of dog is 0.318, of cat 0.557 and of bird 0.124",
        "p=0.318, 0.557, 0.124 for dog, cat and bird respectively",
        "Class 1 (dog): 0.318, Class 0 (cat): 0.557, Class 2 (bird): 0.124",
        "p=P(dog)=0.318, P(cat)=0.557, P(bird)=0.124",
        "p=1) 0.557\n2) 0.318\n3) 0.124",
        "p=1. 0.557\n2. 0.318\n3. 0.124",
        "p[dog]=0.318 (31.8%)",
        "p[dog]=P(dog) is about 0.318",
        "loss=The cross-entropy loss is about 1.145.",
        "loss=-LN(0.318)",
    ],
)
def test_right_answers_as_typed(typed, answer):
    assert typed(answer).status == 0


@pytest.mark.parametrize(
    "answer",
    [
        "dog: 0.557, cat: 0.318, bird: 0.124",
        "P(dog) = 1/1.794 = 0.557, P(cat) = 0.571/1.794 = 0.318, P(bird) = 0.124",
        "loss=-ln(0.318) = 1.2",
        "loss=ln(1 + e**2)",
        "loss=-ln(0.325)",
        "P(cat)=0.318",
        "dog 0.557, cat 0.318, bird 0.124",
        "0.557 (dog), 0.318 (cat), 0.124 (bird)",
        "loss=1.145 bits",
        "loss=in bits: 1.145",
    ],
)
def test_wrong_answers_as_typed(typed, answer):
    assert typed(answer).status == 1


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("cat: 0.557, bird: 0.318, fish: 0.124", "the same names"),
        ("P(fish)=0.1", "fish"),
        ("dogs: 0.557, cats: 0.318, birds: 0.124", "dogs"),
        ("prediction=not cat", '"not"'),
        ("prediction=cat or dog", "no class"),
        ("loss=minus 1.145", '"minus"'),
        ("loss=negative 1.145", "not a number"),
        ("p[dog]=cat: 0.318", "another class"),
        ("p[dog]=0.318 (55.7%)", "not alike"),
        ("p[dog]=0.318 bits", "not measured"),
        ("0.557 dog 0.318 cat bird 0.124", "not a number"),
        ("grad_W2[1]=0.1", "grad_W2[unit,class]"),
        ("grad_W2[7,0]=0.1", "no unit 7"),
        ("loss=1.145 or 2", "not a number"),
        ("z1=1 2", "hidden layer"),
        ("new_W2=1", "--lr"),
        ("losses=1", "several samples"),
        ("filtered=1 0 0", "--top-k"),
    ],
)
def test_unreadable_answers(typed, answer, cause):
    assert typed(answer).refused(cause)


def test_entries_are_indexed_as_the_matrix_came_in():
    problem = {"x": [1, 2], "W": [[1, 0], [0, 0], [0, 0]], "layout": "CxH", "target": 0}
    marking = softmax_cli.check({"dW[2,1]": "0.424"}, **problem)
    assert marking.passed
    assert list(marking.stages) == ["grad_W2[2,1]"]


def test_samples_in_columns_are_answered_in_columns():
    problem = {"logits": [[0, 0, 1], [0, 2, 0]], "by_column": True, "targets": "0 1 0"}
    answers = {"p": "0.5 0.119 0.731; 0.5 0.881 0.269", "losses[1]": "0.127", "prediction": "0 1 0"}
    assert softmax_cli.check(answers, **problem).passed


def test_an_unnamed_answer_is_what_is_left_after_the_cut(typed):
    assert list(
        typed("0 0.269 0.731", problem={"logits": [1, 2, 3], "top_k": 2}).json["stages"]
    ) == ["filtered"]


def test_a_formula_may_go_past_a_double_on_the_way():
    assert softmax_cli.check("e^1010/(e^1010 + e^1009), 1/(1 + e)", logits=[1010, 1009]).passed


def test_an_answer_may_be_boxed_but_not_denied(cli):
    problem = ["check", "--logits", "2 1 0.1", "--target", "1", "--answer"]
    assert cli(*problem, r"loss=\boxed{1.417}").status == 0
    assert cli(*problem, r"loss=\approx 1.417\text{ nats}").status == 0
    assert cli(*problem, "loss=L != 1.417").status == 2


CUT = {"logits": [1.3, -0.3, 1.7, 0.1], "labels": ["mat", "sofa", "roof", "moon"], "top_k": 2}
CAUSAL = {"scores": [[1, 2], [0, 1]], "mask": "causal", "labels": ["a", "b"]}
DEAD = {"x": [1, 2], "W1": "-1 -1; 0 -1", "activation": "relu", "W2": "1 2; 0 1", "target": 0}


@pytest.mark.parametrize(
    ("answers", "problem", "passes"),
    [
        ({"filtered": "roof: 0.599, mat: 0.401"}, CUT, True),
        ({"filtered": {"roof": 0.599, "mat": 0.401}}, CUT, True),
        ({"filtered": "P(roof) = 0.599 and P(mat) = 0.401"}, CUT, True),
        ({"filtered": "roof and mat: 0.599 0.401"}, CUT, True),
        ({"filtered": "class 0: 0.401, class 2: 0.599"}, CUT | {"labels": None}, True),
        ({"filtered": "roof: 1"}, CUT | {"top_k": 1}, True),
        ({"filtered": "roof: 0.599, sofa: 0.401"}, CUT, False),
        ({"attention": "1; 0.269 0.731"}, CAUSAL, True),
        ({"attention": "1\n0.269 0.731"}, CAUSAL, True),
        ({"attention": [[1], [0.269, 0.731]]}, CAUSAL, True),
        ({"attention": "a: 1, b: [0.269, 0.731]"}, CAUSAL, True),
        ({"attention": "0.269; 0.269 0.731"}, CAUSAL, False),
        ({"grad_W1": "0"}, DEAD, True),
        ({"grad_b1": 0}, DEAD, True),
        ({"grad_b2": "0"}, DEAD, False),
        ({"masked": "1 -10000; 0 1", "shifted": "0 -3.4e38; -1 0"}, CAUSAL, True),
        ({"masked": "1 -inf; 0 1"}, CAUSAL | {"mask": "0 -1e9; 0 0"}, True),
        ({"masked": "1 -9999; 0 1"}, CAUSAL, False),
        ({"shifted": "0 -30000"}, {"logits": [0, -20000]}, False),
    ],
)
def test_what_goes_without_saying(answers, problem, passes):
    assert softmax_cli.check(answers, **problem).passed == passes


@pytest.mark.parametrize(
    ("answers", "problem"),
    [
        ({"p": "roof: 0.599, mat: 0.401"}, CUT),
        ({"filtered": "0.599 0.401"}, CUT),
        ({"attention": "1; 0.269 0.731"}, CAUSAL | {"mask": None}),
        ({"attention": "1 0; 0.269"}, CAUSAL),
        ({"hidden": "0"}, DEAD),
    ],
)
def test_nothing_else_is_filled_in(answers, problem):
    with pytest.raises(softmax_cli.InputError):
        softmax_cli.check(answers, **problem)


@pytest.mark.parametrize(
    "answer",
    ["negative: 1.145", "Neg loss: 1.145", "less than: 1.145", "half of L = 1.145", ",145"],
)
def test_what_may_change_the_meaning_is_never_passed_over(typed, answer):
    assert typed(f"loss={answer}").refused("loss: ")


@pytest.mark.parametrize(
    "answer",
    ["loss=-ln p = 1.145", "loss=negative log likelihood: 1.145", "p=u / sum = 0.557 0.318 0.124"],
)
def test_working_in_letters_before_the_result(typed, answer):
    assert typed(answer).status == 0


@pytest.mark.parametrize(
    "answer",
    [
        "prediction=not spam,negative",
        "p[0,not spam]=0.731",
        "p=not spam\tnegative\n.73\t.27\n.27\t.73",
    ],
)
def test_a_labels_own_words_deny_nothing(typed, answer):
    problem = {"logits": [[2, 1], [0, 1]], "labels": ["not spam", "negative"]}
    assert typed(answer, problem=problem).status == 0


@pytest.mark.parametrize(
    ("answer", "problem", "advice"),
    [
        ("1.145", NAMED, 'front: "loss=…".'),
        ("1.794", PROBLEM, 'front: "sum=…".'),
        ("dog", NAMED, 'front: "prediction=…".'),
        ("0.318", NAMED | {"ask": ["p[dog]"]}, 'front: "probabilities[dog]=…".'),
        ("0.5 0.5", NAMED, "2 numbers for 3 classes"),
    ],
)
def test_an_answer_that_fits_only_another_stage_is_told_its_name(typed, answer, problem, advice):
    assert typed(answer, problem=problem).refused(advice)
