"""Samples through the core, many at once, to their lines of JSON."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import msgspec
import numpy as np

from softmax_cli.batch.sample import RowFormat, Sample, settings_check
from softmax_cli.core.evaluation import Evaluation, too_large
from softmax_cli.core.graph import Graph
from softmax_cli.errors import InputError, about
from softmax_cli.maths.arithmetic import Array, calculating, floats
from softmax_cli.networks import graph_of
from softmax_cli.networks.classifier import STARTS
from softmax_cli.reading.arrays import refuse_unusable
from softmax_cli.reading.axis_names import KnownNames
from softmax_cli.reading.classes import Classes
from softmax_cli.reading.classifier import read_layers
from softmax_cli.reading.fields import Fields
from softmax_cli.reading.json_text import parse_json
from softmax_cli.render.data import strict
from softmax_cli.text import counted

# Chunks shrink as the layer widens, so that one stage of one chunk holds about this many numbers.
_CHUNK_NUMBERS = 1 << 17
_encode_lines = msgspec.json.Encoder().encode_lines


class _Line(msgspec.Struct, omit_defaults=True, gc=False, kw_only=True):
    line: int | None = None
    id: msgspec.Raw | None = None
    probabilities: list[float] | None = None
    filtered: list[float] | None = None
    prediction: int | None = None
    label: msgspec.Raw | None = None
    loss: float | str | None = None
    error: str | None = None


class Results:
    """`fields` has the layer and the settings. `target` is for the rows that have none."""

    def __init__(self, fields: Fields, target: Any = None) -> None:
        self._problem = problem = read_layers(fields)
        self._target = target
        start = next(key for key in STARTS if key in problem.arrays)
        self._classes = problem.arrays.get("W2", problem.arrays[start]).shape[1]
        self._first_layer = next((key for key in ("W1", "W2") if key in problem.arrays), None)
        width = self._classes or None
        if self._first_layer:
            width = len(problem.arrays[self._first_layer]) - bool(problem.bias_in_weights)
        known, check = KnownNames(problem.names), settings_check(fields, problem)
        self.wanted = RowFormat(start, width, STARTS[start], known, check)
        self._named_target = lru_cache(maxsize=2048)(self._read_target)
        self._graph = lru_cache(maxsize=32)(self._graph_for)
        self.rows = self.failures = 0
        self.has_single_logits = False
        if target is not None and self._classes:
            self._read_target(None, self._classes)

    @cached_property
    def _labels(self) -> list[msgspec.Raw]:
        """By the time that they are needed, a header may have named the classes."""
        labels = self.wanted.known.by_noun.get("class", ())
        return [msgspec.Raw(json.dumps(label).encode()) for label in labels]

    def lines(self, samples: list[Sample]) -> Iterator[bytes]:
        step = max(1, _CHUNK_NUMBERS // max(self._classes, 16))
        for start in range(0, len(samples), step):
            yield self._chunk(samples[start : start + step])

    def _chunk(self, samples: list[Sample]) -> bytes:
        by_size: dict[int, list[Sample]] = defaultdict(list)
        for sample in samples:
            by_size[0 if sample.error else len(sample.numbers) // 8].append(sample)
        by_size.pop(0, None)
        worked: dict[int, _Line] = {}
        for size, group in by_size.items():
            if self.wanted.width in (None, size):
                numbers = [sample.line for sample in group]
                worked |= zip(numbers, self._evaluated(group), strict=True)
            else:
                for sample in group:
                    sample.error = self._wrong_length(size)
        lines = []
        for sample in samples:
            if sample.error:
                self.failures += 1
                line = _Line(line=sample.line, error=sample.error)
            else:
                line = worked[sample.line]
            if sample.id is not None:
                line.id = msgspec.Raw(sample.id)
            lines.append(line)
        self.rows += len(lines)
        return _encode_lines(lines)

    def _wrong_length(self, size: int) -> str:
        name, width, *_ = self.wanted
        needs = f"{self._first_layer} takes" if self._first_layer else "the labels name"
        return f"{name}: it has {counted(size, 'number')}, but {needs} {width:,}."

    @calculating()
    def _evaluated(self, samples: list[Sample]) -> list[_Line]:
        """A sample that turns out to be bad is given its error."""
        inputs = np.frombuffer(b"".join([s.numbers for s in samples])).reshape(len(samples), -1)
        arrays, classes = {self.wanted.name: inputs}, self._classes or inputs.shape[1]
        self.has_single_logits |= classes == 1
        if self._target is not None or any(sample.target for sample in samples):
            arrays["target"] = self._targets(samples, classes)
        w = Evaluation(self._graph(*((key, each.shape) for key, each in arrays.items())), arrays)
        predictions = w["prediction"].tolist()
        pairs = zip(w["probabilities"].tolist(), predictions, strict=True)
        lines = [_Line(probabilities=row, prediction=prediction) for row, prediction in pairs]
        if len(self._labels) == classes:
            for line, prediction in zip(lines, predictions, strict=True):
                line.label = self._labels[prediction]
        if "filtered" in w.graph:
            for line, filtered in zip(lines, w["filtered"].tolist(), strict=True):
                line.filtered = filtered
        loss = next((name for name in ("losses", "loss") if name in w.graph), None)
        if loss:
            losses = strict(floats(w[loss]))
            for row in np.flatnonzero(arrays["target"].any(axis=-1)).tolist():
                lines[row].loss = losses[row]
        for stage, rows in _faults(w, loss):
            for row in np.flatnonzero(rows).tolist():
                samples[row].error = samples[row].error or self._fault(inputs[row], stage)
        return lines

    def _graph_for(self, *shapes: tuple[str, tuple[int, ...]]) -> Graph:
        """Most blocks have as many rows as an earlier one, and only their numbers differ."""
        blanks = {key: np.broadcast_to(0.0, shape) for key, shape in shapes}
        return graph_of(replace(self._problem, arrays={**self._problem.arrays, **blanks}, names={}))

    def _targets(self, samples: list[Sample], classes: int) -> Array:
        """One row of shares for each sample, all 0 where it has no target."""
        targets = np.zeros((len(samples), classes))
        for shares, sample in zip(targets, samples, strict=True):
            if sample.target is None and self._target is None:
                continue
            # Only a label or an index is worth keeping: shares seldom repeat, and are large.
            is_name = len(sample.target or b"") < 64
            try:
                read_target = self._named_target if is_name else self._read_target
                named = read_target(sample.target, classes)
            except InputError as error:
                sample.error = str(error)
                continue
            if isinstance(named, int):
                shares[named] = 1
            else:
                shares[:] = named
        return targets

    def _read_target(self, text: bytes | None, classes: int) -> int | Array:
        with about("target"):
            value = self._target if text is None else parse_json(text.decode(errors="replace"))
            return Classes(classes, self.wanted.known).target(value)

    def _fault(self, inputs: Array, stage: str) -> str:
        try:
            with about(self.wanted.name):
                refuse_unusable(inputs, masks=self.wanted.masks)
        except InputError as error:
            return str(error)
        return str(too_large(stage))


def _faults(w: Evaluation, loss: str | None) -> Iterator[tuple[str, Array | np.bool_]]:
    """The rows in which a stage is NaN, or is infinite with no mask to account for it."""
    masks = [w[name] for name in ("b2", "logits") if name in w.problem.arrays]
    is_masked = np.isneginf(masks[0] if masks else np.zeros(1))
    yield "logits", ~np.isfinite(w["probabilities"]).all(axis=-1)
    for name in ("x", "hidden", "z1", "logits"):
        if name in w.graph:
            is_usable = np.isfinite(w[name]) | (is_masked if name == "logits" else False)
            yield name, ~is_usable.all(axis=-1)
    if loss:
        yield "loss", ~np.isfinite(w[loss]) & ~(is_masked & (w["target"] != 0)).any(axis=-1)
