"""An attention problem: from Q, K and V, from x and its projections, or from scores."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from softmax_cli import limits
from softmax_cli.core.problem import Layout, Problem
from softmax_cli.errors import Advice, InputError, about, setting
from softmax_cli.maths.arithmetic import Array, floats
from softmax_cli.reading.arrays import refuse_unusable
from softmax_cli.reading.axis_names import KnownNames, matching
from softmax_cli.reading.classes import read_tokens
from softmax_cli.reading.fields import Fields, optional, read_numbers, read_settings
from softmax_cli.reading.fitting import fitted, refuse_if_one_list, refuse_miscounted
from softmax_cli.reading.keys import ATTENTION_ARRAYS, OF_ANY_QUESTION
from softmax_cli.reading.readings import Reading, shape_of
from softmax_cli.text import counted, listed

# Each way to start: the keys that it needs, and those that it may have.
_STARTS = [(("scores",), ("V",)), (("x", "WQ", "WK"), ("WV", "layout")), (("Q", "K"), ("V",))]
_IN_ANY_START = ("divide_by", "mask", "labels", "no_shift", "count_from", "let", *OF_ANY_QUESTION)
_HOW_TO_START = "Give Q and K, or x with WQ and WK, or the scores."
_EITHER_BLOCKS = (
    "can be read two ways, since frameworks disagree on which one blocks. "
    "Write -inf to block and 0 to allow, or the word causal."
)


def is_attention(fields: Fields) -> bool:
    """x with a scale or a mask, and no weights, is self-attention that lacks its projections."""
    lacks_projections = "x" in fields and fields.keys() <= {"x", *_IN_ANY_START}
    if lacks_projections and fields.keys() & {"divide_by", "mask"}:
        identities = (setting(key, "I") for key in ("WQ", "WK", "WV"))
        advice = Advice("Where Q, K and V are all x itself, add {} {} {}.", *identities)
        raise InputError("attention on x needs its projections.", advice)
    return any(key in fields for key in ATTENTION_ARRAYS)


def read_attention(fields: Fields, sample: int | None) -> Problem:
    _refuse_mixed_keys(fields, sample)
    labels, settings = optional(fields, "labels", read_tokens), read_settings(fields)
    numbers, is_causal = read_numbers(fields), optional(fields, "mask", _is_causal) or False

    identities = [key for key in ("WQ", "WK", "WV") if _is_the_identity(fields.get(key))]
    fields = {key: value for key, value in fields.items() if key not in identities}

    def fit(readings: dict[str, Reading]) -> Problem:
        if identities:
            _refuse_too_wide(readings["x"])
            identity = np.eye(readings["x"].as_rows().array.shape[1], dtype=int)
            readings = readings | dict.fromkeys(identities, Reading(identity))
        tokens = _Tokens(readings, KnownNames({"key": labels} if labels else {}))
        arrays = tokens.projections(settings.get("layout")) if "x" in readings else tokens.given()
        refuse_miscounted(labels, tokens.keys, "key")
        with about("mask"):
            arrays |= {"mask": tokens.mask()} if "mask" in readings else {}
            if is_causal and tokens.queries != tokens.keys:
                raise InputError(
                    f"causal needs as many queries as keys, and there are {tokens.queries:,} and "
                    f"{tokens.keys:,}. Give the mask as numbers, with -inf to block."
                )
        _refuse_blocked_rows(arrays, is_causal)
        names = tokens.known.by_noun
        if tokens.queries == tokens.keys and "key" in names:
            names.setdefault("query", names["key"])
        problem = Problem(
            arrays | numbers, "attention", is_causal=is_causal, names=names, **settings
        )
        return problem.with_precision_for(tokens.products(arrays))

    return fitted(fields, ("x", *ATTENTION_ARRAYS, *([] if is_causal else ["mask"])), {}, fit)


def _refuse_mixed_keys(fields: Fields, sample: int | None) -> None:
    needed, allowed = next((s for s in _STARTS if fields.keys() & {*s[0]} - {"x"}), _STARTS[-1])
    strays = [key for key in fields if key not in (*needed, *allowed, *_IN_ANY_START)]
    if others := [key for key in strays if key in ("x", *ATTENTION_ARRAYS)]:
        raise InputError(f"{listed(others)} cannot be given with {listed(needed)}. {_HOW_TO_START}")
    if strays := strays + ([] if sample is None else ["sample"]):
        raise InputError(f"{strays[0]} does not apply to this attention problem. Leave it out.")
    if missing := [key for key in needed if key not in fields]:
        raise InputError(f"attention needs {listed(missing)} too. {_HOW_TO_START}")


def _refuse_too_wide(x: Reading) -> None:
    if x.as_rows().array.shape[1] > limits.ATTENTION_TOKENS:
        raise InputError("x is too wide for an identity of its size. Give it as Q and K instead.")


def _is_the_identity(value: Any) -> bool:
    return isinstance(value, str) and value.strip() == "I"


def _is_causal(mask: Any) -> bool:
    if not isinstance(mask, Path) and re.search(r"(?i)\b(true|false)\b", str(mask)):
        raise InputError(f"true and false {_EITHER_BLOCKS}")
    return isinstance(mask, str) and mask.strip().lower() == "causal"


class _Tokens:
    """One reading of each array. Reading the start sets how many queries and keys there are."""

    queries: int
    keys: int

    def __init__(self, readings: dict[str, Reading], known: KnownNames) -> None:
        self._readings, self.known = readings, known

    def projections(self, layout: Layout | None) -> dict[str, Array]:
        x = self._readings["x"].as_rows()
        self._count(len(x.array), len(x.array))
        arrays = {"x": self._lined_up("x", x, "key", "input", may_be_one=True)}
        for name, columns in (("WQ", "dimension"), ("WK", "dimension"), ("WV", "")):
            if name in self._readings:
                weights = self._weights(name, x.array.shape[1], layout)
                arrays[name] = self._lined_up(name, weights, "input", columns)
        if arrays["WQ"].shape != arrays["WK"].shape:
            raise self._misfit("WQ", "WK", "Queries and keys must be equally wide.")
        return arrays

    def given(self) -> dict[str, Array]:
        arrays = self._scores() if "scores" in self._readings else self._queries_and_keys()
        if "V" in self._readings:
            V = self._as_column_if("V", self.keys > 1)
            if len(V.array) != self.keys:
                raise self._misfit([*arrays][-1], "V", "V needs a row for each key.")
            arrays["V"] = self._lined_up("V", V, "key", "")
        return arrays

    def mask(self) -> Array:
        given = self._readings["mask"]
        M = given.as_rows()
        if M.array.shape not in ((1, self.keys), (self.queries, self.keys)):
            raise InputError(
                f"it is {shape_of(M.array)}, and the scores are {self.queries:,}×{self.keys:,}. "
                "Give a number for each score, or one for each key."
            )
        values = self.known.line_up(M, self._noun_of_rows(M), "key")
        refuse_unusable(values, masks="key")
        if np.isin(floats(values), (0, 1)).all() and values.any():
            raise InputError(f"ones and zeros {_EITHER_BLOCKS}")
        return values

    def products(self, arrays: dict[str, Array]) -> int:
        widths = [each.shape[1] for name, each in arrays.items() if name[-1] in "KV"]
        weights = sum(each.size for name, each in arrays.items() if name[0] == "W")
        return self.queries * (self.keys * max(sum(widths), 1) + weights)

    def _weights(self, name: str, inputs: int, layout: Layout | None) -> Reading:
        """With a row for each input."""
        given = self._readings[name]
        W = given.turned(inputs > 1 if given.array.ndim < 2 else layout == "CxH")
        if len(W.array) != inputs:
            line, other = ("column", "HxC") if layout == "CxH" else ("row", "CxH")
            error = self._misfit("x", name, f"{name} needs a {line} for each column of x.")
            if inputs in W.array.shape:
                advice = Advice("If it runs the other way, add {}.", setting("layout", other))
                error.sentences += (advice,)
            raise error
        if given.is_from_pytorch and not layout and 1 < inputs == W.array.shape[1]:
            fix = "Add {} for x · W, or {} for a PyTorch Linear's weight."
            raise InputError(
                f"{name}: it is square, and from PyTorch or a .npy file, so it could run either "
                "way.",
                Advice(fix, setting("layout", "HxC"), setting("layout", "CxH")),
            )
        return W

    def _scores(self) -> dict[str, Array]:
        scores = self._readings["scores"].as_rows()
        scores = scores.turned(scores.array.shape[1] == 1)
        self._count(*scores.array.shape)
        # The keys' names come first, so that the queries' can be matched with them.
        self.known.order(scores.columns, "key")
        rows = self._noun_of_rows(scores)
        return {"scores": self._lined_up("scores", scores, rows, "key", may_be_one=True)}

    def _queries_and_keys(self) -> dict[str, Array]:
        Q = self._readings["Q"].as_rows()
        K = self._as_column_if("K", Q.array.size == 1)
        width = K.array.shape[1]
        # One query is often written as a column.
        Q = Q.turned(Q.array.shape == (width, 1))
        if Q.array.shape[1] != width:
            raise self._misfit("Q", "K", "Each needs a row for each token, of the same width.")
        self._count(len(Q.array), len(K.array))
        keys, rows = self._lined_up("K", K, "key", "dimension"), self._noun_of_rows(Q)
        queries = self._lined_up("Q", Q, rows, "dimension", may_be_one=len(Q.array) == width)
        return {"Q": queries, "K": keys}

    def _as_column_if(self, name: str, is_wanted: bool) -> Reading:
        """A flat list has no rows to go by, so it may be a number for each token."""
        reading = self._readings[name]
        return reading.turned(is_wanted and reading.array.ndim < 2)

    def _noun_of_rows(self, reading: Reading) -> str:
        """Queries that have the keys' names take the keys' order, which a mask relies on."""
        are_keys = reading.rows and matching(reading.rows, self.known.by_noun.get("key", ()))
        return "key" if are_keys else "query"

    def _count(self, queries: int, keys: int) -> None:
        self.queries, self.keys = queries, keys
        arrays = {name: each.array for name, each in self._readings.items()}
        projected = [
            keys * W.size // arrays["x"].shape[-1] for name, W in arrays.items() if "W" in name
        ]
        most = limits.ATTENTION_TOKENS
        if max(queries * keys, *projected, *(each.size for each in arrays.values())) > most**2:
            raise InputError(
                f"this is too much work, with {counted(queries, 'query')} and "
                f"{counted(keys, 'key')}. No matrix may have more entries than {most:,}×{most:,}."
            )

    def _lined_up(
        self, name: str, reading: Reading, rows: str, columns: str, *, may_be_one: bool = False
    ) -> Array:
        with about(name):
            if may_be_one:
                refuse_if_one_list(reading, "tokens")
            refuse_unusable(reading.array, masks="key" if name == "scores" else "")
            known = self.known.by_noun.get(rows)
            is_miscounted = known and len(known) != len(reading.rows)
            reading = reading._replace(rows=()) if is_miscounted else reading
            return self.known.line_up(reading, rows, columns)

    def _misfit(self, one: str, other: str, need: str) -> InputError:
        first, second = (shape_of(self._readings[name].as_rows().array) for name in (one, other))
        return InputError(f"{one} is {first} and {other} is {second}. {need}")


def _refuse_blocked_rows(arrays: dict[str, Array], is_causal: bool) -> None:
    """Scores and a mask may each block only some keys, and all of them between the two."""
    if "scores" in arrays:
        mask = arrays.get("mask", np.zeros(1))
        blocked = np.isinf(floats(arrays["scores"])) | np.isinf(floats(mask))
        blocked |= is_causal and np.triu(np.ones_like(blocked), 1)
        if blocked.all(axis=-1).any():
            raise InputError(
                "mask: it blocks every key that the scores leave a query. Leave one open."
            )
