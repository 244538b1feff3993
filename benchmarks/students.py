"""Made-up students, in plain Python. Nothing here comes from the product."""

import math
import struct
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal


def random_problem(rng, classes):
    """Numbers of one or two decimals, with a temperature or a mask now and then."""
    units, places = rng.randint(2, 5), rng.choice([1, 2])

    def numbers(count, low, high):
        return [round(rng.uniform(low, high), places) for _ in range(count)]

    problem = {
        "hidden": numbers(units, 0, 2),
        "W2": [numbers(classes, -1, 1) for _ in range(units)],
        "b2": numbers(classes, -1, 1),
    }
    if rng.random() < 0.15:
        problem["temperature"] = rng.choice([0.5, 2, 3])
    if classes > 2 and rng.random() < 0.1:
        problem["b2"][rng.randrange(classes)] = -math.inf
    return problem


def written(value, places, mode=ROUND_HALF_UP):
    if not math.isfinite(value):
        return str(value)
    return str(Decimal(f"{value:.12f}").quantize(Decimal(10) ** -places, mode))


def to_places(places, mode=ROUND_HALF_UP):
    return lambda value: float(written(value, places, mode))


def to_float32(value):
    return struct.unpack("f", struct.pack("f", value))[0]


def terms_of(problem):
    """For each class, its products and then its bias."""
    return [
        [*(h * row[j] for h, row in zip(problem["hidden"], problem["W2"], strict=True)), bias]
        for j, bias in enumerate(problem["b2"])
    ]


def normalized(values):
    return [value / sum(values) for value in values]


def softmax(scores):
    return normalized([math.exp(score - max(scores)) for score in scores])


def on_paper(problem, shift, product=float, logit=float, exp=float, total=float):
    """Each argument is how the figures of that stage are written down."""
    logits = [logit(sum(map(product, terms))) for terms in terms_of(problem)]
    scores = [logit(z / problem.get("temperature", 1)) for z in logits]
    exps = [exp(math.exp(score - shift * max(scores))) for score in scores]
    return logits, exps, [value / total(sum(exps)) for value in exps]


def honest(rng, problem, places):
    """Right work, rounded in one of the ways that people round."""
    shift, near, cut = rng.random() < 0.4, to_places(places), to_places(places, ROUND_DOWN)

    def significant(value):
        return float(f"{value:.{places + 1}g}")

    habits = {
        "exact": {},
        "cuts the answer": {},
        "rounds everything": {"product": near, "logit": near, "exp": near},
        "rounds each stage": {"logit": near, "exp": near},
        "rounds the logits": {"logit": near},
        "rounds the exponentials": {"exp": near},
        "keeps one digit more": {"logit": to_places(places + 1), "exp": to_places(places + 1)},
        "keeps one digit fewer": {"exp": to_places(max(places - 1, 2))},
        "keeps significant digits": {"exp": significant, "total": significant},
        "cuts each stage": {"logit": cut, "exp": cut},
        "float32": dict.fromkeys(["product", "logit", "exp", "total"], to_float32),
        "mixes two routes": {"logit": near, "exp": near},
        "makes the total 1": {},
    }
    habit = rng.choice(list(habits))
    logits, exps, p = on_paper(problem, shift, **habits[habit])
    if habit == "mixes two routes":
        p = [rng.choice(pair) for pair in zip(p, on_paper(problem, shift)[2], strict=True)]
    if habit == "makes the total 1":
        p = list(map(near, p))
        p[p.index(max(p))] += 1 - sum(p)
    mode = ROUND_DOWN if habit.startswith("cuts") else ROUND_HALF_UP
    stages = {"probabilities": p}
    if rng.random() < 0.3 and habit != "keeps significant digits":
        stages |= {"logits": logits} | ({} if "fewer" in habit else {"exp": exps})
    return habit, {name: [written(v, places, mode) for v in row] for name, row in stages.items()}


def mistakes(rng, problem):
    """For each mistake that can be made in this problem, the probabilities that it gives."""
    hidden, weights, bias = problem["hidden"], problem["W2"], problem["b2"]
    heat, terms = problem.get("temperature", 1), terms_of(problem)
    dots, logits = [sum(row[:-1]) for row in terms], [sum(row) for row in terms]
    z = [value / heat for value in logits]
    exps, p = [math.exp(value) for value in z], softmax(z)

    def finished(wrong_logits):
        return softmax([value / heat for value in wrong_logits])

    def slipped(factor):
        rows = [list(row) for row in terms]
        row = rng.choice([row for row in rows if math.isfinite(row[-1])])
        row[rng.randrange(len(row))] *= factor
        return finished(map(sum, rows))

    base = rng.choice([2, 10])
    ways = {
        "bias_omitted": lambda: finished(dots),
        "bias_subtracted": lambda: finished(d - b for d, b in zip(dots, bias, strict=True)),
        "relu_on_logits": lambda: finished(max(value, 0) for value in logits),
        "sign_slip": lambda: slipped(-1),
        "term_dropped": lambda: slipped(0),
        "exp_skipped": lambda: normalized(z),
        "raw_denominator": lambda: [value / sum(z) for value in exps],
        "not_normalized": lambda: exps,
        "max_after_exp": lambda: normalized([value - max(z) for value in exps]),
        "negated_logits": lambda: softmax([-value for value in z]),
        "wrong_exp_base": lambda: normalized([base**value for value in z]),
        "sigmoid": lambda: [value / (1 + value) for value in exps],
        "softmax_twice": lambda: softmax(p),
        "log_softmax": lambda: [math.log(value) for value in p],
        "wrong_axis": lambda: [1.0] * len(p),
        "classes_reordered": lambda: rng.sample(p, len(p)),
        "temperature_ignored": lambda: softmax(logits),
        "temperature_multiplied": lambda: softmax([value * heat for value in logits]),
    }
    if len(hidden) == len(bias):
        turned = problem | {"W2": list(zip(*weights, strict=True))}
        ways["transposed_weights"] = lambda: finished(map(sum, terms_of(turned)))
    if -math.inf in bias:
        # With a mask, most of the others give NaN, or the same as this one.
        ways = {"mask_as_zero": lambda: finished(max(v, 0) if math.isinf(v) else v for v in logits)}
    for name, way in ways.items():
        try:
            answer = way()
        except ZeroDivisionError:
            continue
        if max(map(abs, answer)) < 1e6 and moves(answer, p):
            yield name, answer


def guesses(rng, problem):
    """Wrong answers that no known mistake is behind."""
    heat = problem.get("temperature", 1)
    logits = [sum(row) for row in terms_of(problem)]
    p = softmax([value / heat for value in logits])
    logits[rng.randrange(len(logits))] += rng.uniform(-2, 2)
    answers = {
        "random": normalized([rng.expovariate(1) for _ in p]),
        "one logit off": softmax([value / heat for value in logits]),
    }
    return {kind: answer for kind, answer in answers.items() if moves(answer, p)}


def moves(answer, truth):
    return max(abs(a - b) for a, b in zip(answer, truth, strict=True)) >= 0.02
