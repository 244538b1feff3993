"""What people look for as an option, a key or a stage, and can have as a formula."""

_PENALTY = "loss = ce + 0.01*sum(W2^2)"
_WEIGHTS = 'cw = [1, 2, 1]" --let "loss = sum(cw[target]*losses)/sum(cw[target])'

# By folded name.
RECIPES = {
    "logsumexp": "lse = ln(sum(exp(z)))",
    "lse": "lse = ln(sum(exp(z)))",
    "labelsmoothing": "loss = 0.9*ce - 0.1*mean(mean(ln(p)))",
    "classweights": _WEIGHTS,
    "weight": _WEIGHTS,
    "l2": _PENALTY,
    "weightdecay": _PENALTY,
}


def how_to_write(recipe: str) -> str:
    return f'Write it as a formula, as in --let "{RECIPES[recipe]}".'
