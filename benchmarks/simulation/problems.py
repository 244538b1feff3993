"""Problems of the kinds that courses set, with the keys that `softmax_cli.check` takes."""

import math

import numpy as np

from .working import FORMULAS, Working

STYLES = {"integer": 4, "tenths": 4, "hundredths": 4, "confident": 3, "temperature": 3, "mask": 1}
LARGEST_EXPONENT = 13  # Nobody sets e^14 and above as a sum to do on paper.


def numbers(rng, shape, low, high, places):
    """Adding 0 turns -0.0 into 0.0."""
    values = [round(rng.uniform(low, high), places or None) + 0 for _ in range(np.prod(shape))]
    return np.reshape(values, shape).tolist()


def layer(rng, number, inputs, outputs, places):
    reach = 1 if places else 2.4
    return {
        f"W{number}": numbers(rng, (inputs, outputs), -reach, reach, places),
        f"b{number}": numbers(rng, outputs, -reach, reach, places),
    }


def one_layer(rng, classes):
    [style] = rng.choices(list(STYLES), STYLES.values())
    places = {"integer": 0, "tenths": 1, "hundredths": 2}.get(style, rng.randint(0, 2))
    target, other = rng.sample(range(classes), 2)
    problem = {"target": target}
    if style == "confident":
        # The wide gap takes a probability below the 1e-7 at which frameworks clip.
        half_gap = rng.choice([2.5, 3, 4, 10])
        problem["logits"] = numbers(rng, classes, -half_gap - 1, -half_gap + 1, places)
        winner = rng.choice([target, other])
        [problem["logits"][winner]] = numbers(rng, 1, half_gap - 1, half_gap + 1, places)
    elif style == "mask" or rng.random() < 0.3:
        problem["logits"] = numbers(rng, classes, -3, 4, places)
    else:
        units = rng.randint(2, 5)
        problem["hidden"] = numbers(rng, units, 0, 2 if places else 3, places)
        problem |= layer(rng, 2, units, classes, places)
    if style == "mask" and classes > 2:
        problem["logits"][other] = -math.inf
    if style == "temperature":
        problem["temperature"] = rng.choice([0.5, 0.7, 1.5, 2, 3, 5])
    return problem if fits_on_paper(problem) else one_layer(rng, classes)


def batch(rng, classes):
    """Several samples through one layer."""
    inputs, samples, places = rng.randint(2, 4), rng.randint(2, 4), rng.choice([0, 1, 1, 2])
    problem = {"hidden": numbers(rng, (samples, inputs), -1, 2, places)}
    problem["targets"] = [rng.randrange(classes) for _ in range(samples)]
    problem |= layer(rng, 2, inputs, classes, places)
    return problem if fits_on_paper(problem) else batch(rng, classes)


def two_layers(rng, classes):
    inputs, units, places = rng.randint(2, 3), rng.randint(2, 4), rng.choice([0, 1, 1, 2])
    samples = rng.choice([1, 1, 1, 2, 3])
    x = numbers(rng, (samples, inputs), -1, 2, places)
    targets = [rng.randrange(classes) for _ in x]
    problem = {"x": x, "targets": targets} if samples > 1 else {"x": x[0], "target": targets[0]}
    problem |= layer(rng, 1, inputs, units, places) | layer(rng, 2, units, classes, places)
    problem["activation"] = rng.choice(["relu", "relu", "sigmoid", "tanh"])
    problem["learning_rate"] = rng.choice([0.01, 0.1, 0.1, 0.5])
    return problem if fits_on_paper(problem) else two_layers(rng, classes)


def attention(rng, keys):
    """One query or several, and sometimes a causal mask."""
    width, places, queries = rng.randint(2, 4), rng.choice([0, 1, 1, 2]), rng.choice([1, keys])
    shapes = {"Q": (queries, width), "K": (keys, width), "V": (keys, rng.randint(2, 3))}
    problem = {name: numbers(rng, shape, -1, 2, places) for name, shape in shapes.items()}
    problem |= {"mask": "causal"} if queries > 1 and rng.random() < 0.5 else {}
    return problem if fits_on_paper(problem) else attention(rng, keys)


def with_formulas(rng, classes):
    problem = one_layer(rng, classes)
    if np.isinf(Working(problem).logits).any():
        return with_formulas(rng, classes)
    cuts = [0, *sorted(rng.sample(range(1, 20), classes - 1)), 20]
    lists = {"pay": numbers(rng, classes, -5, 10, 0), "teacher": (np.diff(cuts) / 20).tolist()}
    return problem | {"let": lists | FORMULAS}


def fits_on_paper(problem):
    exponents = Working(problem).scaled
    return np.abs(exponents[np.isfinite(exponents)]).max() <= LARGEST_EXPONENT


def questions(problem):
    """The sets of stages that may be asked for, each with a weight for how often it is."""
    if "let" in problem:
        own = [*FORMULAS, "entropy"]
        return {(*shown, stage): 1 for stage in own for shown in ((), ("probabilities",))}
    if "Q" in problem:
        main = ("scores", *([] if "mask" in problem else ["scaled"]), "attention", "output")
        return {(stage,): 1 for stage in main} | {("attention",): 4, ("output",): 4, main: 3}
    main, rare = ["exp", "sum", "probabilities", "loss", "grad_logits"], ["shifted"]
    if "temperature" in problem:
        main = ["scaled", *main]
    if "W2" in problem:
        main = ["logits", *main, "grad_W2"]
        rare += ["dot_products", "grad_hidden"]
    if "W1" in problem:
        main = ["z1", "hidden", *main, "grad_z1", "grad_W1", "new_W1", "new_W2"]
        rare += ["grad_b1", "grad_b2", "new_b1", "new_b2", "new_probabilities", "new_loss"]
    if "targets" in problem:
        main.insert(main.index("loss"), "losses")
    alone = {(stage,): 1 for stage in main + rare} | {("probabilities",): 6, ("loss",): 4}
    return alone | {tuple(main): sum(alone.values()) / 3}
