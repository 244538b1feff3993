"""Which columns of a sheet hold which answers."""

import re
from collections import defaultdict
from collections.abc import Mapping
from difflib import get_close_matches

from softmax_cli.core.problem import Problem
from softmax_cli.core.steps import MATRICES, SINGLE_NUMBERS, STAGES, lacking
from softmax_cli.errors import InputError, did_you_mean
from softmax_cli.reading.answers import STAGE_SPELLINGS, require_stage
from softmax_cli.reading.text.json_text import folded
from softmax_cli.text import listed, quoted

_STAGES = {folded(spelling): stage for spelling, stage in STAGE_SPELLINGS.items()}
_ONE_CLASS = re.compile(rf"({'|'.join(sorted(_STAGES, key=len, reverse=True))})[\[(]?(.+?)[\])]?")


def meaning_of(heading: str, problem: Problem) -> tuple[str, str | None] | None:
    """The stage that a heading names and, for probabilities_0 and the like, the class."""
    name = folded(heading)
    if name in _STAGES:
        return _STAGES[name], None
    found = _ONE_CLASS.fullmatch(name)
    if not found or _STAGES[found[1]] in (*SINGLE_NUMBERS, *MATRICES):
        return None
    is_label = len(found[1]) > 1 and found[2] in map(folded, problem.labels or ())
    return (_STAGES[found[1]], found[2]) if found[2].isdecimal() or is_label else None


def answer_columns(
    header: list[str], problem: Problem, mapped: Mapping[str, str]
) -> dict[str, list[int]]:
    named = [(name, _column_of(heading, header)) for name, heading in mapped.items()]
    parts: dict[str, dict[str | None, int]] = defaultdict(dict)
    for name, column in named or [(heading, n) for n, heading in enumerate(header)]:
        if not (meaning := meaning_of(name, problem)):
            if mapped:
                hint = did_you_mean(name, STAGES) or f" Use {listed(STAGES, 'or')}."
                raise InputError(f"--column: {quoted(name)} is not a stage.{hint}")
            continue
        stage, part = meaning
        require_stage(problem, stage)
        if part in parts[stage] or (parts[stage] and None in (part, *parts[stage])):
            raise InputError(f"two columns hold {stage}. Keep one, or choose with --column.")
        parts[stage][part] = column
    for heading in header:
        if not mapped and not meaning_of(heading, problem):
            _refuse_near_miss(heading, [stage for stage in STAGES if stage not in parts])
    if not parts:
        usable = [stage for stage in STAGES if not lacking(problem, stage)]
        raise InputError(
            f"no column is named for a stage. Use {listed(usable, 'or')}, "
            'or map a header of your own: --column "probabilities=Question 1".'
        )
    return {stage: _in_order(stage, parts[stage], problem) for stage in STAGES if stage in parts}


def _column_of(heading: str, header: list[str]) -> int:
    columns = [n for n, other in enumerate(header) if folded(other) == folded(heading)]
    if len(columns) > 1:
        raise InputError(f"two columns are headed {quoted(heading)}. Rename one.")
    if not columns:
        hint = did_you_mean(heading, header) or f" It has {listed([*map(quoted, header)])}."
        raise InputError(f"no column is headed {quoted(heading)}.{hint}")
    return columns[0]


def _refuse_near_miss(heading: str, untaken: list[str]) -> None:
    """An answer column with a misspelt or longer name must not be carried through unmarked."""
    name = re.sub(r"(?i)\bprobs?\b", "probabilities", heading[:200])
    # Short names such as sum are in too many other words.
    stages = {folded(stage): stage for stage in untaken if len(stage) > 5}
    near = [other for other in stages if other in folded(name)]
    near += get_close_matches(folded(name), stages, n=1, cutoff=0.83)
    if near:
        raise InputError(
            f"the header {quoted(heading)} is nearly {stages[near[0]]}. Rename it, or name each "
            "answer column with --column STAGE=HEADER."
        )


def _in_order(stage: str, parts: dict[str | None, int], problem: Problem) -> list[int]:
    if None in parts:
        return [parts[None]]
    count = len(problem.inputs) if stage == "grad_hidden" else problem.classes
    labels = [] if stage == "grad_hidden" else [folded(name) for name in problem.labels or ()]
    for names in (labels, *([str(n + first) for n in range(count)] for first in (0, 1))):
        if len(names) == len(parts) and set(names) == set(parts):
            return [parts[name] for name in names]
    raise InputError(
        f"the columns for {stage} are incomplete. Give {stage}_0 to {stage}_{count - 1}, "
        f"or {stage}_1 to {stage}_{count}."
    )
