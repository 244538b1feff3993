"""Every equation of the classifier and of attention: forward, loss, backward and update.

Subscripts are as in einsum: n is the sample, i the input and j the class. A function builds a
formula, from which the values, the printed lines and the marks all come.
"""

from softmax_cli.core.stage import Stage
from softmax_cli.maths import formula
from softmax_cli.maths.formula import Delta, Formula, exp, largest, ln, maximum, step, total, weigh

# Forward


def products(h: Stage, W: Stage) -> Formula:
    """product[i,j] = h[i] × W[i,j]"""
    return h["ni"] * W["ij"]


def dot_products(h: Stage, W: Stage) -> Formula:
    """d = h · W"""
    return total("i", products(h, W))


def bias_add(d: Stage, b: Stage) -> Formula:
    """z = d + b"""
    return d["nj"] + b["j"]


def relu(z: Formula) -> Formula:
    """h = max(0, z)"""
    return maximum(0, z)


def sigmoid(z: Formula) -> Formula:
    """h = 1 / (1 + e^−z)"""
    return 1 / (1 + exp(-z))


def tanh(z: Formula) -> Formula:
    """h = tanh(z)"""
    return formula.tanh(z)


def scale(z: Stage, divisor: Formula) -> Formula:
    """t = z / T at a temperature, and scaled = score / √d in attention"""
    return z["nj"] / divisor


def row_max(z: Stage) -> Formula:
    """max = max(z)"""
    return largest("j", z["nj"])


def max_shift(z: Stage, z_max: Formula) -> Formula:
    """s = z − max(z)"""
    return z["nj"] - z_max


def exponentials(s: Stage) -> Formula:
    """u = e^s"""
    return exp(s["nj"])


def denominator(u: Stage) -> Formula:
    """sum = Σ u"""
    return total("j", u["nj"])


def normalize(u: Stage, u_sum: Formula) -> Formula:
    """p = u / Σ u"""
    return u["nj"] / u_sum


def prediction(z: Stage) -> Formula:
    """prediction = argmax(z)"""
    return formula.argmax(z["nj"])


# Loss


def log_probabilities(p: Stage) -> Formula:
    """log_p = ln(p)"""
    return ln(p["nj"])


def cross_entropy(y: Stage, log_p: Formula) -> Formula:
    """L[n] = −Σ y × ln(p), where a y of 0 leaves its term out"""
    return -total("j", weigh(y["nj"], log_p))


def mean_loss(losses: Stage, N: Stage) -> Formula:
    """L = (Σ L[n]) / N, where N is 1 for a summed loss"""
    return total("n", losses["n"]) / N[""]


# Backward. g is the gradient of the loss in a step's output.


def softmax_jacobian(p: Stage) -> Formula:
    """∂p[i]/∂z[j] = p[i] × (δ[i,j] − p[j])"""
    return p["ni"] * (Delta("ij", p.axes[1]) - p["nj"])


def cross_entropy_backward(p: Stage, y: Stage, *, y_sums_to_one: bool = True) -> Formula:
    """∂L/∂z = p × Σ y − y, which is p − y"""
    return (p["nj"] if y_sums_to_one else p["nj"] * total("j", y["nj"])) - y["nj"]


def scale_backward(g: Formula, divisor: Formula) -> Formula:
    """∂L/∂z = g / T, and the same for the N of a mean and the ln 2 of bits"""
    return g / divisor


def bias_backward(g: Stage) -> Formula:
    """∂L/∂b[j] = Σ g[n,j]"""
    return total("n", g["nj"])


def weights_backward(h: Stage, g: Stage) -> Formula:
    """∂L/∂W[i,j] = Σ h[n,i] × g[n,j]"""
    return total("n", h["ni"] * g["nj"])


def inputs_backward(W: Formula, g: Stage) -> Formula:
    """∂L/∂h[i] = Σ W[i,j] × g[j]"""
    return total("j", W * g["nj"])


def activation_backward(g: Stage, derivative: Stage) -> Formula:
    """∂L/∂z = g × ∂h/∂z"""
    return g["nj"] * derivative["nj"]


def relu_derivative(z: Formula, h: Formula) -> Formula:
    """∂h/∂z = 1 where z is above 0, and 0 elsewhere"""
    return step(z)


def sigmoid_derivative(z: Formula, h: Formula) -> Formula:
    """∂h/∂z = h × (1 − h)"""
    return h * (1 - h)


def tanh_derivative(z: Formula, h: Formula) -> Formula:
    """∂h/∂z = 1 − h²"""
    return 1 - h * h


# Update


def gradient_descent(W: Stage, gradient: Stage, rate: Stage) -> Formula:
    """new W = W − rate × ∂L/∂W, and the same for a bias"""
    return W[W.subscripts] - rate[""] * gradient[W.subscripts]


# Attention. n is the query, and the softmax is the one above.


def attention_scores(Q: Stage, K: Stage) -> Formula:
    """score = Q · Kᵀ"""
    return total("i", Q["ni"] * K["ji"])


def attention_mask(scores: Stage, M: Stage) -> Formula:
    """masked = scaled + M"""
    return scores["nj"] + M[M.subscripts]


def attention_output(A: Stage, V: Stage) -> Formula:
    """output = A · V"""
    return dot_products(A, V)
