"""Every key of a problem, declared once: its spellings, how it is read, its flag and its help."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from softmax_cli.core.problem import End, LogBase, Reduction
from softmax_cli.ops.activation import ACTIVATIONS
from softmax_cli.reading import settings
from softmax_cli.text import folded, listed

# An array is fitted to the others by its shape. A number is worked with, and so is kept among the
# arrays, while a setting is a field of the Problem. Any other key is read where it is used.
Kind: TypeAlias = Literal["array", "number", "setting", "other"]

# The groups, which are also the headings of the help.
PROBLEM = "The problem"
WHOLE = "A hidden layer, several samples, a step"
CONVENTIONS = "Your course's conventions"
SAMPLING = "A language model's sampling"
ATTENTION = "Attention"
QUESTION = "The question"


class Key(NamedTuple):
    name: str
    kind: Kind
    # Its flags as the help lists them, and then what it calls their value. It may have none.
    usage: str = ""
    help: str = ""
    spellings: tuple[str, ...] = ()
    # For a number or a setting.
    read: Callable[[Any], Any] | None = None
    # Whether, in lines of text, its value may be a JSON list of names.
    may_be_json: bool = False
    # Whether several numbers could be its value, as they can be an array's.
    may_be_several: Callable[[str], bool] = lambda numbers: False

    @property
    def flags(self) -> list[str]:
        return [word for word in self.usage.split() if word.startswith("-")]


GROUPS = {
    PROBLEM: [
        Key("hidden", "array", "--hidden NUMBERS", "The hidden activations.", ("h", "activations")),
        Key("W2", "array", "--w2 ROWS", 'The weights, as in "1 2; 3 4".', ("weights",)),
        Key("b2", "array", "--b2 NUMBERS", "The biases. Left out: 0.", ("bias", "biases")),
        Key("logits", "array", "--logits NUMBERS", "Start from the logits, with no layer.", ("z",)),
        Key(
            "probabilities",
            "array",
            "--probabilities NUMBERS",
            "Start from the probabilities.",
            ("p",),
        ),
        Key(
            "labels",
            "other",
            "--labels NAMES",
            "Class names, as in cat,dog,bird.",
            ("id2label",),
            may_be_several=bool,
        ),
        Key(
            "target",
            "other",
            "--target CLASS",
            "The true class, which adds the loss.",
            may_be_several=settings.are_shares,
        ),
    ],
    WHOLE: [
        Key("x", "array", "--x NUMBERS", "The inputs, a row for each sample.", ("input", "inputs")),
        Key("W", "array", "--w ROWS", "The same as --w2, for a single layer."),
        Key("b", "array", "--b NUMBERS", "The same as --b2."),
        Key("W1", "array", "--w1 ROWS", "A hidden layer's weights."),
        Key("b1", "array", "--b1 NUMBERS", "Its biases."),
        Key(
            "activation",
            "setting",
            "--activation NAME",
            f"{listed(ACTIVATIONS, 'or')}.",
            read=settings.one_of(ACTIVATIONS),
        ),
        Key(
            "targets",
            "other",
            "--targets CLASSES",
            "The true class of each sample.",
            may_be_several=bool,
        ),
        Key(
            "learning_rate",
            "number",
            "--lr RATE",
            "Take one step of gradient descent.",
            ("lr",),
            settings.above_zero("0.1"),
        ),
    ],
    CONVENTIONS: [
        Key(
            "layout",
            "setting",
            "--layout HxC|CxH",
            "CxH: a row for each class, as in Wx.",
            read=settings.layout,
        ),
        Key(
            "bias_in_weights",
            "setting",
            "--bias-in-weights first|last",
            "Which weight is the bias.",
            read=settings.one_of(get_args(End)),
        ),
        Key(
            "by_column",
            "setting",
            "--by-column",
            "Samples are columns, not rows.",
            read=settings.switch,
        ),
        Key(
            "count_from",
            "setting",
            "--count-from 0|1",
            "The first index. Left out: 0.",
            read=lambda value: settings.read_integer(value, 0, 1),
        ),
        Key("no_shift", "setting", "--no-shift", "Leave out the max shift.", read=settings.switch),
        Key(
            "reduction",
            "setting",
            "--reduction mean|sum",
            "How losses combine. Left out: mean.",
            read=settings.one_of(get_args(Reduction)),
        ),
        Key(
            "log_base",
            "setting",
            "--log-base e|2|10",
            "The unit of the loss. Left out: e.",
            read=settings.one_of(get_args(LogBase)),
        ),
        Key(
            "let",
            "other",
            "--let NAME=FORMULA",
            'Your own formula, as in "m = sum(p*z)".',
            may_be_several=bool,
        ),
    ],
    SAMPLING: [
        Key(
            "temperature",
            "number",
            "-T --temperature T",
            "Divide the logits by T.",
            read=settings.temperature,
            may_be_several=bool,
        ),
        Key("top_k", "setting", "--top-k K", "Keep the K likeliest classes.", read=settings.count),
        Key(
            "top_p",
            "number",
            "--top-p P",
            "Keep the fewest whose share reaches P.",
            read=settings.top_p,
        ),
    ],
    ATTENTION: [
        Key("Q", "array", "--q ROWS", "The queries, a row for each token."),
        Key("K", "array", "--k ROWS", "The keys."),
        Key("V", "array", "--v ROWS", "The values."),
        Key("WQ", "array", "--wq ROWS", "With --x: Q = x · WQ. I is the identity."),
        Key("WK", "array", "--wk ROWS", "The same for K."),
        Key("WV", "array", "--wv ROWS", "The same for V."),
        Key("scores", "array", "--scores ROWS", "Start from the scores, with no Q and K."),
        Key(
            "divide_by",
            "number",
            "--divide-by D",
            "Left out: √d, or 1 from scores.",
            read=settings.above_zero("8 or sqrt(2)"),
        ),
        Key(
            "mask",
            "other",
            "--mask ROWS",
            "causal, or numbers to add; -inf blocks.",
            may_be_several=bool,
        ),
    ],
    QUESTION: [
        Key(
            "digits",
            "setting",
            "--digits N",
            "The decimals to show, or to mark to.",
            read=settings.digits,
        ),
        Key(
            "tolerance",
            "setting",
            "--tolerance D",
            "Pass what is within D of the true value.",
            read=settings.tolerance,
        ),
        Key(
            "ask",
            "other",
            "--ask NAME[=POINTS]",
            "What is asked for, as in loss or p[0].",
            may_be_json=True,
        ),
        Key("title", "setting", read=settings.free_text),
        Key("description", "setting", read=settings.free_text),
        Key("carry_forward", "setting", read=settings.share),
        Key("answers", "other"),
    ],
}
# These say how a problem is set for a class. Only classroom/ reads them.
_FOR_A_CLASS = [
    Key("questions", "other"),
    Key("columns", "other"),
    Key("vary", "other", may_be_json=True),
    Key("fair", "other", read=settings.switch),
]
CLASS_KEYS = {key.name for key in _FOR_A_CLASS}
KEYS = {key.name: key for group in [*GROUPS.values(), _FOR_A_CLASS] for key in group}
SPELLINGS = {each: key.name for key in KEYS.values() for each in (key.name, *key.spellings)}
_FOLDED_SPELLINGS = {folded(spelling): name for spelling, name in SPELLINGS.items()}


ALL_ARRAYS = tuple(key.name for key in KEYS.values() if key.kind == "array")
ATTENTION_ARRAYS = tuple(key.name for key in GROUPS[ATTENTION] if key.kind == "array")
# In the order in which they are worked.
ARRAYS = ("x", "W1", "b1", "hidden", "W2", "W", "b2", "b", "logits", "probabilities")
OF_ANY_QUESTION = tuple(key.name for key in GROUPS[QUESTION])
# A person's own letters, which the working then uses too. Without W1, x is one as well.
OWN_LETTERS = {"W": "W2", "b": "b2", "x": "hidden"}
# Other words that people use for a key. They get a suggestion, and are never taken for it.
SYNONYMS = {
    synonym: name
    for name, synonyms in {
        "digits": "precision decimals places round dp",
        "target": "y label class true_class true_label correct truth",
        "labels": "classes names tokens",
        "temperature": "T tau",
        "learning_rate": "eta η alpha α rate step_size",
        "divide_by": "scale d_k",
        "probabilities": "probs prob",
        "Q": "query queries",
        "K": "key keys",
        "V": "value values",
    }.items()
    for synonym in synonyms.split()
}


_FOLDED_SYNONYMS = {folded(synonym): name for synonym, name in SYNONYMS.items()}


def key_named(spelling: str) -> str | None:
    return _FOLDED_SPELLINGS.get(folded(spelling))


def key_meant_by(word: str) -> str | None:
    """By one of its spellings, or by a synonym."""
    return key_named(word) or _FOLDED_SYNONYMS.get(folded(word))
