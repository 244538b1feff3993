"""Students who work a course's own loss: rightly, with the plain p - y, or without a factor."""

import random

import numpy as np

from .students import Trial
from .working import softmax

GROUP = "an own loss"


def focal(z, y, W, h, teacher):
    p = softmax(z)
    t = p[y == 1].item()

    def stages(two):
        g = (two * (1 - t) * np.log(t) - (1 - t) ** 2 / t) * t * (y - p)
        return {"loss": -((1 - t) ** 2) * np.log(t), "grad_logits": g, "grad_W2": h.T @ g}

    return {"let": {"loss": "-(1 - p[target])^2 * ln(p[target])"}}, stages(2), stages(1)


def smoothing(z, y, W, h, teacher):
    p, soft = softmax(z), 0.9 * y + 0.1 / y.size
    let = {"soft": f"0.9*y + 0.1/{y.size}", "loss": "-sum(soft*ln(p))"}
    right = {"loss": -(soft * np.log(p)).sum(), "grad_logits": p - soft}
    return {"let": let}, right | {"grad_W2": h.T @ (p - soft)}, None


def penalty(z, y, W, h, teacher):
    p = softmax(z)

    def stages(two):
        loss = -np.log(p[y == 1].item()) + 0.1 * (W**2).sum()
        return {"loss": loss, "grad_W2": h.T @ (p - y) + 0.1 * two * W}

    return {"let": {"loss": "ce + 0.1*sum(W2^2)"}}, stages(2), stages(1)


def distillation(z, y, W, h, teacher):
    p, soft = softmax(z / 3), softmax(teacher / 3)
    let = {"teacher": teacher[0].tolist(), "soft": "softmax(teacher/T)"}
    let["loss"] = "T^2*sum(soft*ln(soft/p))"

    def stages(square):
        g = square * (p - soft) / 3
        return {"loss": square * (soft * np.log(soft / p)).sum(), "grad_logits": g}

    return {"let": let, "temperature": 3}, stages(9), stages(1)


def trials(count, seed=1):
    rng = random.Random(f"{GROUP} {seed}")

    def numbers(rows, columns, size):
        return np.round(
            [[rng.uniform(-size, size) for _ in range(columns)] for _ in range(rows)], 1
        )

    for _ in range(count):
        classes, units, digits = rng.randint(3, 5), rng.randint(2, 3), rng.randint(3, 4)
        h, W, y = numbers(1, units, 2), numbers(units, classes, 1), np.eye(classes)[:1]
        make = rng.choice([focal, smoothing, penalty, distillation])
        keys, right, without_a_factor = make(h @ W, y, W, h, numbers(1, classes, 3))
        problem = {"hidden": h[0].tolist(), "W2": W.tolist(), "target": 0} | keys
        T = keys.get("temperature", 1)
        p = softmax(h @ W / T)
        plain = {"loss": -np.log(p[0, 0]), "grad_logits": (p - y) / T, "grad_W2": h.T @ (p - y) / T}
        students = {"calculator": right, "own_loss_ignored": plain}
        students |= {"factor_omitted": without_a_factor} if without_a_factor else {}
        for way, stages in students.items():
            stage = rng.choice(list(right))
            gap = np.abs(stages[stage] - right[stage]).max()
            if make is penalty and (way, stage) == ("own_loss_ignored", "grad_W2"):
                way = "penalty_omitted"
            if way == "calculator" or gap > 10**-digits:
                answers = {stage: np.char.mod(f"%.{digits}f", stages[stage]).tolist()}
                kind, nearness = (
                    "honest" if way == "calculator" else "known",
                    (gap < 0.02, gap > 0.01),
                )
                yield Trial(
                    problem, answers, GROUP, kind, (way,), digits, classes, *nearness, False
                )
