"""The sample, random problems, and an oracle that shares no code with the product."""

import json
from pathlib import Path

import mpmath
import numpy as np

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "samples" / "sample.json"
PROBLEM = json.loads(SAMPLE.read_text())

mpmath.mp.dps = 120


def random_problem(seed):
    rng = np.random.default_rng(seed)
    units, classes, places = rng.integers(1, 6), rng.integers(2, 6), rng.integers(1, 4)
    weights = rng.normal(0, rng.choice([0.5, 2]), (units, classes)).round(places)
    layout = str(rng.choice(["HxC", "CxH"]))
    soft = rng.multinomial(10, np.ones(classes) / classes) / 10
    return {
        "hidden": rng.normal(size=units).round(places).tolist(),
        "W2": (weights if layout == "HxC" else weights.T).tolist(),
        "b2": rng.normal(size=classes).round(places).tolist(),
        "layout": layout,
        "temperature": float(rng.choice([1, 1, 0.3, 2])),
        "target": soft.tolist() if seed % 3 == 0 else int(rng.integers(classes)),
        "log_base": str(rng.choice(["e", "e", "2", "10"])),
    }


def exact(values):
    return np.frompyfunc(lambda value: mpmath.mpf(str(value)), 1, 1)(np.array(values, object))


def oracle(problem):
    """The forward stages and the loss in mpmath, at 120 digits."""
    weights = exact(problem["W2"])
    dots = exact(problem["hidden"]) @ (weights if problem["layout"] == "HxC" else weights.T)
    logits = dots + exact(problem["b2"])
    scaled = logits / exact(problem["temperature"])
    exps = np.array([mpmath.exp(score) for score in scaled - max(scaled)])
    p = exps / sum(exps)
    logs = np.array([mpmath.log(value) for value in p])
    target = problem["target"]
    shares = exact(target if isinstance(target, list) else np.eye(len(p))[target])
    unit = 1 if problem["log_base"] == "e" else mpmath.log(int(problem["log_base"]))
    return {
        "dot_products": dots,
        "logits": logits,
        "shifted": scaled - max(scaled),
        "exp": exps,
        "sum": sum(exps),
        "probabilities": p,
        "log_probabilities": logs,
        "loss": -sum(shares * logs) / unit,
    }
