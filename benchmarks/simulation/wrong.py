"""Ways of going wrong. Most are changes to a working, and the rest spoil a typed number."""

import numpy as np

from .honest import near
from .working import NO_SHIFT, Working, normalized, sigmoid, softmax

FLOOR = 1e-7  # Keras holds probabilities above this.


def times(line, factor, where=...):
    """Multiply a line, or some of its entries."""

    def change(_, value):
        value = np.array(value, float)
        value[where] *= factor
        return value

    return {line: change}


def once(change):
    """A lapse of attention is not repeated in the pass after the step, as a misconception is."""
    [(line, lapse)] = change.items()
    return {line: lambda w, value: lapse(w, value) if w.first_pass else value}


def any_entry(rng, values):
    return tuple(rng.randrange(size) for size in np.shape(values))


def known(rng, problem):
    """The catalogue by id, in the order of the working. Some change nothing in a given problem."""
    if "Q" in problem:
        of_the_softmax = softmax_mistakes(rng, problem)
        del of_the_softmax["relu_on_logits"]
        return attention_mistakes(problem) | of_the_softmax
    return (
        layer_mistakes(rng, problem) | softmax_mistakes(rng, problem) | later_mistakes(rng, problem)
    )


def attention_mistakes(problem):
    def masked_late(w, _):
        return softmax(w.scores / w.root) * np.exp(w.added)

    mistakes = {
        "scale_omitted": {"root": lambda *_: 1},
        "scale_not_rooted": {"root": lambda _, root: root**2},
        "mask_omitted": {"added": lambda *_: 0},
    }
    if "mask" in problem:
        mistakes["mask_after_softmax"] = {"probabilities": masked_late}
    if len(problem["Q"]) > 1:
        mistakes["arguments_swapped"] = {"scores": lambda _, scores: scores.T}
    return mistakes


def layer_mistakes(rng, problem):
    if "W2" not in problem:
        return {}
    layer = rng.choice("12" if "W1" in problem else "2")
    terms, inputs = f"terms{layer}", "x" if layer == "1" else "hidden"
    entry = any_entry(rng, getattr(Working(problem), terms))
    rows, columns = np.shape(problem[f"W{layer}"])

    def without_input(w, _):
        gradient = w.grad_z1 if layer == "1" else w.grad_logits
        return np.ones_like(getattr(w, inputs)).T @ gradient

    mistakes = {
        "bias_omitted": times(terms, 0, np.s_[:, -1]),
        "bias_subtracted": times(terms, -1, np.s_[:, -1]),
        "sign_slip": once(times(terms, -1, entry)),
        "term_dropped": once(times(terms, 0, entry)),
        "input_omitted": {f"grad_W{layer}": without_input},
    }
    if rows == columns:
        mistakes["transposed_weights"] = {f"weights{layer}": lambda _, weights: weights.T}
    # A gradient of another shape cannot be taken from its weights.
    if rows == columns or "learning_rate" not in problem:
        mistakes["gradient_transposed"] = {f"grad_W{layer}": lambda _, gradient: gradient.T}
    if "W1" in problem:
        mistakes["activation_omitted"] = {"hidden": lambda w, _: w.z1}
        mistakes["derivative_omitted"] = {"slope": lambda _, slope: np.ones_like(slope)}
    return mistakes


def softmax_mistakes(rng, problem):
    samples, classes = Working(problem).logits.shape
    base, order = rng.choice([2, 10]), rng.sample(range(classes), classes)
    axis = rng.choice([0, None]) if samples > 1 else 0
    heat = problem.get("temperature", 1)
    twice_in_the_loss = {"losses": lambda w, _: -np.log(w.at_target(softmax(w.probabilities)))}
    return {
        "relu_on_logits": {"logits": lambda _, z: np.where(np.isinf(z), z, np.maximum(z, 0))},
        "mask_as_zero": {"logits": lambda _, z: np.where(np.isinf(z), 0, z)},
        "temperature_ignored": rng.choice(
            [times("temperature", 1 / heat), times("grad_logits", heat)]
        ),
        "temperature_multiplied": {"scaled": lambda w, _: w.logits * heat},
        "exp_skipped": NO_SHIFT | {"exp": lambda w, _: w.scaled},
        "wrong_exp_base": {"exp": lambda w, _: base**w.shifted},
        "negated_logits": NO_SHIFT | {"exp": lambda w, _: np.exp(-w.scaled)},
        "max_after_exp": NO_SHIFT | {"exp": lambda w, e: e - w.scaled.max(axis=1, keepdims=True)},
        "raw_denominator": NO_SHIFT | {"sum": lambda w, _: w.scaled.sum(axis=1, keepdims=True)},
        "not_normalized": {"probabilities": lambda w, _: w.exp},
        "sigmoid": {"probabilities": lambda w, _: sigmoid(w.scaled)},
        "wrong_axis": NO_SHIFT | {"probabilities": lambda w, _: w.exp / w.exp.sum(axis=axis)},
        "softmax_twice": rng.choice(
            [{"probabilities": lambda _, p: softmax(p)}, twice_in_the_loss]
        ),
        "log_softmax": {"probabilities": lambda _, p: np.log(p)},
        "classes_reordered": {"probabilities": lambda _, p: p[:, order]},
    }


def later_mistakes(rng, problem):
    samples, classes = Working(problem).logits.shape
    offset, start = rng.randrange(1, classes), rng.choice([0, 1])
    combine = rng.choice([np.sum, np.mean])

    def binary(w, _):
        return -combine(np.log(np.where(w.y, w.probabilities, 1 - w.probabilities)), axis=1)

    swapped = [
        lambda w, _: -(w.logits * np.log(softmax(w.y))).sum(axis=1),
        lambda w, _: -(w.probabilities * np.log(np.maximum(w.y, FLOOR))).sum(axis=1),
    ]
    summed = [times("loss", samples), times("grad_logits", samples)]
    return {
        "wrong_target": {"y": lambda _, y: np.roll(y, offset, axis=1)},
        "logits_as_probabilities": {"losses": lambda w, _: -np.log(w.at_target(w.logits))},
        "log_omitted": {"losses": lambda w, _: start - w.at_target(w.probabilities)},
        "binary_cross_entropy": {"losses": binary},
        "all_classes_summed": {"losses": lambda w, _: -np.log(w.probabilities).sum(axis=1)},
        "arguments_swapped": {"losses": rng.choice(swapped)},
        "probability_clipped": {"losses": lambda _, losses: np.minimum(losses, -np.log(FLOOR))},
        "loss_over_classes": times("losses", 1 / classes),
        "wrong_log_base": times("losses", 1 / np.log(rng.choice([2, 10]))),
        "loss_sign": times("losses", -1),
        "wrong_reduction": rng.choice([*summed, summed[0] | summed[1]]),
        "gradient_sign": times("grad_logits", -1),
        "target_only": {"grad_logits": lambda w, gradient: gradient * w.y},
        "extra_derivative": {
            "grad_logits": lambda w, g: g * w.probabilities * (1 - w.probabilities)
        },
        "rate_omitted": {"rate": lambda *_: 1},
        "update_sign": times("rate", -1),
    }


def rounded_too_early(rng):
    line, places = rng.choice([("logits", 1), ("exp", 1), ("probabilities", 2)])
    return {line: lambda _, value: near(value, places)}


def unknown(rng, problem):
    """Misconceptions that the catalogue has no id for."""
    return {
        "bias added twice": times("terms2", 2, np.s_[:, -1]),
        "bias multiplied": {"logits": lambda w, z: w.dot_products * w.b2 if "b2" in problem else z},
        "signs dropped": {"logits": lambda _, z: abs(z)},
        "squares for exponentials": NO_SHIFT | {"exp": lambda w, _: w.scaled**2},
        "1 + z for e^z": NO_SHIFT | {"exp": lambda w, _: 1 + w.scaled},
        "e to the sum": NO_SHIFT
        | {"sum": lambda w, _: np.exp(w.scaled.sum(axis=1, keepdims=True))},
        "last class not summed": {"sum": lambda w, total: total - w.exp[:, -1:]},
        "own class not summed": {"probabilities": lambda w, _: w.exp / (w.sum - w.exp)},
        "squared error": {"losses": lambda w, _: ((w.probabilities - w.y) ** 2).sum(axis=1)},
        # The entropy for the loss, which the marker can tell only as another stage.
        "wrong_stage": {
            "losses": lambda w, _: -(w.probabilities * np.log(w.probabilities)).sum(axis=1)
        },
        "p + y": {"grad_logits": lambda w, _: w.probabilities + w.y},
    }


def slips(rng, problem):
    """Arithmetic that goes wrong in one place, and is carried on from."""
    logits = Working(problem).logits
    entry, sign = any_entry(rng, logits), rng.choice([-1, 1])
    error = np.zeros_like(logits)
    error[entry] = sign * round(rng.uniform(0.1, 2), rng.randint(1, 2))
    factor = rng.uniform(1.03, 1.6) ** sign
    return {
        "one logit": once({"logits": lambda _, z: z + error}),
        "one exponential": once(times("exp", factor, entry)),
        "the sum": once(times("sum", factor, entry[0])),
    }


def guesses(rng, problem):
    logits = Working(problem).logits
    drawn = np.reshape([rng.expovariate(1) for _ in logits.flat], logits.shape)
    guessed = {
        "uniform": normalized(np.ones_like(logits)),
        "one-hot": np.eye(logits.shape[1])[logits.argmax(axis=1)],
        "random": normalized(drawn),
    }
    return {name: {"probabilities": lambda *_, p=p: p} for name, p in guessed.items()}


def miscopied(rng, text):
    at = rng.choice([i for i, character in enumerate(text) if character.isdigit()])
    return text[:at] + rng.choice("0123456789".replace(text[at], "")) + text[at + 1 :]


def swapped(rng, text):
    at = rng.choice([i for i in range(len(text) - 1) if text[i : i + 2].isdigit()])
    return text[:at] + text[at + 1] + text[at] + text[at + 2 :]


def last_digit_off(rng, text):
    places = len(text.partition(".")[2])
    return f"{float(text) + rng.choice([-1, 1]) * rng.randint(2, 30) / 10**places:.{places}f}"


TYPOS = {"miscopied digit": miscopied, "swapped digits": swapped, "last digit off": last_digit_off}


def with_typo(rng, answers, typo):
    stage = rng.choice(list(answers))
    texts = np.array(answers[stage], object)
    entry = any_entry(rng, texts)
    texts[entry] = typo(rng, texts[entry])
    return answers | {stage: texts.tolist()}
