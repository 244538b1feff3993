"""A person's own formula as it was read: a tree of names, numbers and operations."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple, TypeAlias

from softmax_cli.errors import Advice, InputError
from softmax_cli.maths.arithmetic import Array
from softmax_cli.maths.variable import Axis
from softmax_cli.text import printable

_ENTRY_BY_ENTRY = ("ln", "log", "log2", "log10", "exp", "sqrt", "abs", "tanh", "sigmoid")
FUNCTION_NAMES = (*_ENTRY_BY_ENTRY, "softmax", "sum", "mean", "max")
# An error shows this many characters on each side of the place.
_AROUND = 36

Expression: TypeAlias = "Constant | Reference | Operation"


class Constant(NamedTuple):
    value: Decimal


class Reference(NamedTuple):
    name: str
    # Where it starts in the formula's text.
    column: int
    # What stands in square brackets after it, as typed.
    typed_index: str | None = None


class Operation(NamedTuple):
    # One of + - * / ^, or a function's name. A minus may have one operand.
    name: str
    operands: tuple[Expression, ...]
    column: int


class Definition(NamedTuple):
    name: str
    text: str
    # A list or a bare number is given, and is not worked out.
    value: "Expression | Array"
    # Reads an index as an answer's is read.
    read_index: Callable[[Axis, str], int]

    # Whether its list has a number for each sample, and not for each class.
    is_by_sample: bool = False

    def calls(self, function: str) -> bool:
        return _calls(self.value, function)

    def error(self, fault: str, column: int | None = None, fix: Advice | None = None) -> InputError:
        return formula_error(self.name, self.text, fault, column, fix)


def formula_error(
    name: str, text: str, fault: str, column: int | None = None, fix: Advice | None = None
) -> InputError:
    error = InputError(f"let {name}: {fault}", fix or "")
    if column is not None:
        before = printable(text[max(column - _AROUND, 0) : column])
        after = printable(text[column : column + _AROUND])
        error.excerpt = f"\n  {before}{after}\n  {' ' * len(before)}^"
    return error


def references_in(value: "Expression | Array") -> Iterator[Reference]:
    if isinstance(value, Reference):
        yield value
    elif isinstance(value, Operation):
        for operand in value.operands:
            yield from references_in(operand)


def _calls(value: "Expression | Array", function: str) -> bool:
    if not isinstance(value, Operation):
        return False
    return value.name == function or any(_calls(each, function) for each in value.operands)
