"""The letter that stands for each stage in a formula."""

from softmax_cli.core.blocks.descent import old
from softmax_cli.core.plan import Plan
from softmax_cli.core.stage import Stage
from softmax_cli.document.blocks import Symbol

_LETTERS = {
    "hidden": "h",
    "dot_products": "d",
    "logits": "z",
    "scaled": "t",
    "shifted": "s",
    "exp": "u",
    "probabilities": "p",
    "filtered": "q",
    "jacobian": "J",
    "target": "y",
    "losses": "L",
    "loss": "L",
    "grad_logits": "g",
    "grad_z1": "g1",
}
# The layer's number goes up top where an index will need the place below.
_TEX = {"W1": "W_1", "W2": "W_2", "b1": "b_1", "b2": "b_2", "z1": "z^{(1)}", "g1": "g^{(1)}"}


def symbol(plan: Plan, stage: Stage) -> Symbol:
    if stage.is_a("with_one"):
        return symbol(plan, plan[stage.needs[0]])
    if stage.phase in ("update", "after") and not stage.is_given:
        before = symbol(plan, plan[old(stage.name)])
        return Symbol(f"new {before.plain}", rf"\text{{new }} {before.tex}")
    if stage.is_a("dot") and plan.after(stage.name).is_a("copy") and stage.name in _LETTERS:
        return symbol(plan, plan.after(stage.name))
    return letter(plan, stage.name)


def letter(plan: Plan, name: str) -> Symbol:
    """In the person's own letters, where they used others."""
    plain = plan.problem.called.get(name) or _LETTERS.get(name, name)
    in_words = rf"\text{{{plain.replace('_', ' ')}}}"
    return Symbol(plain, _TEX.get(plain, plain if len(plain) == 1 else in_words))


def partial(of: Symbol) -> Symbol:
    return Symbol(f"∂L/∂{of.plain}", rf"\frac{{\partial L}}{{\partial {of.tex}}}")


def inline_partial(of: Symbol) -> Symbol:
    """As the name of a line, under a formula that has said what it is the gradient of."""
    return Symbol(of.plain, rf"\partial L / \partial {of.tex}")


def indexed(name: Symbol, *index: int | str) -> Symbol:
    """h[i] or W2[i,j]. TeX sets a lone index below, unless the name has one there."""
    inside = ",".join(map(str, index))
    if len(index) > 1 or "_" in name.tex:
        return Symbol(f"{name.plain}[{inside}]", f"{name.tex}[{inside}]")
    below = inside if inside.isalpha() else f"{{{inside}}}"
    return Symbol(f"{name.plain}[{inside}]", f"{name.tex}_{below}")


def formula(plain: str, tex: str = "", /, **symbols: Symbol) -> Symbol:
    """Templates with <name> for each symbol. Left out, the TeX is the plain text's."""
    tex = tex or plain.replace("×", r"\times")
    for name, each in symbols.items():
        plain, tex = plain.replace(f"<{name}>", each.plain), tex.replace(f"<{name}>", each.tex)
    return Symbol(plain, tex)
