"""A problem worked line by line, as on paper. Arrays have a row for each sample."""

import numpy as np

PARAMETERS = ("W1", "b1", "W2", "b2")


def normalized(values):
    return values / values.sum(axis=-1, keepdims=True)


def softmax(values):
    return normalized(np.exp(values - values.max(axis=-1, keepdims=True)))


def sigmoid(values):
    return 1 / (1 + np.exp(-values))


def terms(inputs, weights, bias):
    """What each unit adds up, indexed by sample, term and unit. The last term is the bias."""
    return np.array([np.vstack([row[:, None] * weights, bias]) for row in inputs])


ACTIVATIONS = {"relu": lambda z: np.maximum(z, 0), "sigmoid": sigmoid, "tanh": np.tanh}
SLOPES = {
    "relu": np.sign,
    "sigmoid": lambda h: h * (1 - h),
    "tanh": lambda h: 1 - h**2,
}

# Read from the question or held in the head, and so never rounded.
UNWRITTEN = {
    "weights1": lambda w: w.W1,
    "weights2": lambda w: w.W2,
    "temperature": lambda w: 1,
    "shift": lambda w: 0,
    "targets": lambda w: [w.target],
    "y": lambda w: np.eye(w.logits.shape[1])[np.array(w.targets, int)],
    "rate": lambda w: w.learning_rate,
    "updated": lambda w: w.after_the_step(),
}
WRITTEN = {
    "terms1": lambda w: terms(w.x, w.weights1, w.b1),
    "z1": lambda w: w.terms1.sum(axis=1),
    "activated": lambda w: ACTIVATIONS[w.problem["activation"]](w.z1),
    "hidden": lambda w: w.activated,
    "terms2": lambda w: terms(w.hidden, w.weights2, w.b2),
    "dot_products": lambda w: w.terms2[:, :-1].sum(axis=1),
    "logits": lambda w: w.dot_products + w.terms2[:, -1],
    "scaled": lambda w: w.logits / w.temperature,
    "shifted": lambda w: w.scaled - w.shift,
    "exp": lambda w: np.exp(w.shifted),
    "sum": lambda w: w.exp.sum(axis=1, keepdims=True),
    "probabilities": lambda w: w.exp / w.sum,
    "losses": lambda w: -np.log(w.at_target(w.probabilities)),
    "loss": lambda w: w.losses.mean(),
    "grad_logits": lambda w: (w.probabilities - w.y) / w.temperature / len(w.y),
    "grad_b2": lambda w: w.grad_logits.sum(axis=0),
    "grad_W2": lambda w: w.hidden.T @ w.grad_logits,
    "grad_hidden": lambda w: w.grad_logits @ w.W2.T,
    "slope": lambda w: SLOPES[w.problem["activation"]](w.activated),
    "grad_z1": lambda w: w.grad_hidden * w.slope,
    "grad_b1": lambda w: w.grad_z1.sum(axis=0),
    "grad_W1": lambda w: w.x.T @ w.grad_z1,
    "new_W1": lambda w: w.W1 - w.rate * w.grad_W1,
    "new_b1": lambda w: w.b1 - w.rate * w.grad_b1,
    "new_W2": lambda w: w.W2 - w.rate * w.grad_W2,
    "new_b2": lambda w: w.b2 - w.rate * w.grad_b2,
    "new_logits": lambda w: w.updated.logits,
    "new_probabilities": lambda w: w.updated.probabilities,
    "new_loss": lambda w: w.updated.loss,
}
# In attention, the logits are the scaled scores with their mask.
ATTENTION = {
    "scores": lambda w: np.atleast_2d(w.Q) @ w.K.T,
    "root": lambda w: np.sqrt(w.K.shape[1]),
    "logits": lambda w: w.scores / w.root + w.added,
    "attention": lambda w: w.probabilities,
    "output": lambda w: w.probabilities @ w.V,
}
UNWRITTEN["added"] = lambda w: (
    np.triu(np.full_like(w.scores, -np.inf), 1) if "mask" in w.problem else 0
)
# A course's own formulas, each a sum whose terms are written down. FORMULAS has their texts.
OWN = {
    "lse": lambda w: np.log(w.sum) + w.shift,
    "squares": lambda w: (w.probabilities - w.y) ** 2,
    "brier": lambda w: w.squares.sum(),
    "payouts": lambda w: w.probabilities * w.problem["let"]["pay"],
    "expected": lambda w: w.payouts.sum(),
    "log_ratios": lambda w: np.log(w.problem["let"]["teacher"] / w.probabilities),
    "divergences": lambda w: w.problem["let"]["teacher"] * w.log_ratios,
    "distil": lambda w: 4 * w.divergences.sum(),
    "surprises": lambda w: -w.probabilities * np.log(w.probabilities),
    "entropy": lambda w: w.surprises.sum(),
}
FORMULAS = {
    "lse": "ln(sum(exp(z/T)))",
    "brier": "sum((p - y)^2)",
    "expected": "sum(p*pay)",
    "distil": "4*sum(teacher*ln(teacher/p))",
}
LINES = UNWRITTEN | WRITTEN | OWN
MAX_SHIFT = {"shift": lambda w, _: w.scaled.max(axis=1, keepdims=True)}
NO_SHIFT = {"shift": lambda w, _: 0}


def unrounded(line, value):
    return value


class Working:
    """Each line is an attribute, worked out when it is first needed.

    A change maps lines to functions of this working and the value that the line would have had.
    `write` takes a line's name and value, and gives the figure that later lines go on from.
    """

    def __init__(self, problem, changes=(), write=unrounded, first_pass=True):
        self.problem, self.changes, self.write = problem, changes, write
        self.first_pass = first_pass

    def __getattr__(self, line):
        given = line in self.problem
        lines = LINES | ATTENTION if "Q" in self.problem else LINES
        value = np.array(self.problem[line], float) if given else lines[line](self)
        if line in ("x", "hidden", "logits"):
            value = np.atleast_2d(value)
        for change in self.changes:
            if line in change:
                value = change[line](self, value)
        if line not in UNWRITTEN and not given:
            value = self.write(line, value)
        setattr(self, line, value)
        return value

    def at_target(self, values):
        return values[self.y == 1]

    def after_the_step(self):
        stepped = {name: getattr(self, f"new_{name}") for name in PARAMETERS}
        return Working(self.problem | stepped, self.changes, self.write, first_pass=False)
