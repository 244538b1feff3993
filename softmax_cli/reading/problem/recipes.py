"""What people look for as an option, a key or a stage, and can have as a formula."""

from softmax_cli.errors import Advice, setting

_LOG_SUM_EXP = ("lse = ln(sum(exp(z)))",)
_PENALTY = ("loss = ce + 0.01*sum(W2^2)",)
_WEIGHTS = ("cw = [1, 2, 1]", "loss = sum(cw[target]*losses)/sum(cw[target])")

# By folded name.
RECIPES = {
    "logsumexp": _LOG_SUM_EXP,
    "lse": _LOG_SUM_EXP,
    "labelsmoothing": ("loss = 0.9*ce - 0.1*mean(mean(ln(p)))",),
    "classweights": _WEIGHTS,
    "weight": _WEIGHTS,
    "l2": _PENALTY,
    "weightdecay": _PENALTY,
}


def how_to_write(recipe: str) -> Advice:
    return Advice("Write it as a formula, as in {}.", setting("let", *RECIPES[recipe]))
