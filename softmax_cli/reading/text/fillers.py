"""The words that may stand around numbers, and are passed over. Any other word is refused."""

_GRAMMAR = """an the this that these those it its it's my our their we is are was were be will
    would so then thus hence therefore which of for as to with in on at by get gets got give gives
    giving have has find found come comes out equal equals"""
_HEDGES = "about approx approximately around roughly rounded respectively exactly"
_SUBJECTS = """answer answers result results value values final total vector matrix network model
    layer hidden activation activations input inputs output outputs weight weights bias biases
    logit logits score scores softmax probability probabilities prob probs distribution exponentials
    sum loss losses cross-entropy cross entropy mean average gradient gradients new updated
    class classes label index predict predicts predicted prediction most likely likeliest
    attention perplexity kl divergence hinge ratio"""

FILLERS = frozenset(f"{_GRAMMAR} {_HEDGES} {_SUBJECTS}".split())
# These are as often the names of numbers, so they are fillers only within a sentence.
SHORT_FILLERS = frozenset({"a", "i"})
