"""From a command's words and flags to its problem."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from softmax_cli.cli.words import Flags, source_of
from softmax_cli.core.problem import Problem
from softmax_cli.errors import InputError
from softmax_cli.reading import files
from softmax_cli.reading.fields import replaced
from softmax_cli.reading.keys import CLASS_KEYS

if TYPE_CHECKING:
    from softmax_cli.cli.homework import Questions

_HOW_TO_START = """there is no problem to work on. Give numbers, flags or a file, as in:
  softmax-cli explain 2 1 0.1
  softmax-cli explain --hidden "1 2" --w2 "0.1 0.4; 0.6 -0.9" --b2 "0 1"
  softmax-cli check problem.json 0.66 0.24 0.10"""


def load(
    words: Sequence[str], flags: Flags, question: int | None = None, student: str | None = None
) -> "Problem | Questions":
    """With no file and no numbers, the problem must be on standard input."""
    if not (words or flags.has_numbers or files.is_piped()):
        raise InputError(_HOW_TO_START)
    source = source_of(words if words or flags.has_numbers else [files.STANDARD_INPUT], flags)
    if question is None and student is None and CLASS_KEYS.isdisjoint(source.written):
        return source.flags.read(replaced(source.written, source.flags.values))
    from softmax_cli.cli.homework import load_for_a_class

    return load_for_a_class(source, question, student)
