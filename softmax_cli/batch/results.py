"""Samples through the core, many at once, to their lines of JSON."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np

from softmax_cli.batch.sample import Sample, Wanted
from softmax_cli.core.arithmetic import Array, floats
from softmax_cli.core.careful import CAREFUL
from softmax_cli.core.problem import Problem
from softmax_cli.core.solution import too_large
from softmax_cli.core.working import Working
from softmax_cli.errors import InputError, about
from softmax_cli.reading.classes import Classes
from softmax_cli.reading.problem import refuse_unusable
from softmax_cli.reading.text.json_text import parse_json
from softmax_cli.render.data import strict
from softmax_cli.text import counted

# Chunks shrink as the layer widens, so that one stage of one chunk holds about this many numbers.
_CHUNK_NUMBERS = 1 << 17
_encode_lines = msgspec.json.Encoder().encode_lines


class _Line(msgspec.Struct, omit_defaults=True, gc=False, kw_only=True):
    line: int | None = None
    id: msgspec.Raw | None = None
    probabilities: list[float] | None = None
    prediction: int | None = None
    label: msgspec.Raw | None = None
    loss: float | str | None = None
    error: str | None = None


class Results:
    """`problem` has the layer and the settings. `target` is for the rows that have none."""

    def __init__(self, problem: Problem, target: Any = None) -> None:
        self._problem = problem
        self._target = target
        layer, labels = problem.layer, problem.labels
        if layer:
            self.wanted = Wanted("hidden", len(layer.weights), None)
        else:
            self.wanted = Wanted("logits", len(labels) if labels else None, labels)
        self._labels = [msgspec.Raw(json.dumps(label).encode()) for label in labels or ()]
        self._named_target = lru_cache(maxsize=2048)(self._read_target)
        self.rows = self.failures = 0
        if target is not None and self.wanted.width:
            self._read_target(None, problem.classes if layer else self.wanted.width)

    def lines(self, samples: list[Sample]) -> Iterator[bytes]:
        step = max(1, _CHUNK_NUMBERS // max(self._problem.classes, 16))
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
                worked |= zip([sample.line for sample in group], self._worked(group), strict=True)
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
        name, width, _ = self.wanted
        needs = "W2 takes" if self._problem.layer else "the labels name"
        return f"{name}: it has {counted(size, 'number')}, but {needs} {width:,}."

    def _worked(self, samples: list[Sample]) -> list[_Line]:
        """A sample that turns out to be bad is given its error."""
        inputs = np.frombuffer(b"".join([s.numbers for s in samples])).reshape(len(samples), -1)
        problem = replace(self._problem, inputs=inputs)
        if self._target is not None or any(sample.target for sample in samples):
            problem = replace(problem, target=self._targets(samples, problem.classes))
        w = Working(problem, CAREFUL)
        predictions = w["prediction"][:, 0].tolist()
        lines = [
            _Line(probabilities=probabilities, prediction=prediction)
            for probabilities, prediction in zip(
                w["probabilities"].tolist(), predictions, strict=True
            )
        ]
        if self._labels:
            for line, prediction in zip(lines, predictions, strict=True):
                line.label = self._labels[prediction]
        if problem.target is not None:
            losses = strict(floats(w["loss"])[:, 0])
            for row in np.flatnonzero(problem.target.any(axis=-1)).tolist():
                lines[row].loss = losses[row]
        for stage, rows in _faults(w):
            for row in np.flatnonzero(rows).tolist():
                samples[row].error = samples[row].error or self._fault(inputs[row], stage)
        return lines

    def _targets(self, samples: list[Sample], classes: int) -> Array:
        """One row of shares for each sample, all 0 where it has no target."""
        targets = np.zeros((len(samples), classes))
        for shares, sample in zip(targets, samples, strict=True):
            if sample.target is None and self._target is None:
                continue
            # Only a label or an index is worth keeping: shares seldom repeat, and are large.
            is_name = len(sample.target or b"") < 64
            try:
                named = (self._named_target if is_name else self._read_target)(
                    sample.target, classes
                )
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
            return Classes(classes, self._problem.labels).target(value)

    def _fault(self, inputs: Array, stage: str) -> str:
        try:
            with about(self.wanted.name):
                refuse_unusable(inputs, masks=self.wanted.name == "logits")
        except InputError as error:
            return str(error)
        return str(too_large(stage))


def _faults(w: Working) -> Iterator[tuple[str, Array]]:
    """The rows in which a stage is NaN, or is infinite with no mask to account for it."""
    problem = w.problem
    masked = problem.masked
    overflowed = ~(np.isfinite(w["logits"]) | (masked & (w["logits"] == -np.inf)))
    yield "logits", overflowed.any(axis=-1) | masked.all(axis=-1)
    if problem.target is not None:
        target_is_masked = (masked & (problem.target != 0)).any(axis=-1)
        yield "loss", ~np.isfinite(w["loss"][:, 0]) & ~target_is_masked
