"""Every row is computed with the problem's settings, so one that has others is a bad row."""

from collections.abc import Callable
from functools import lru_cache

from softmax_cli.core.problem import Problem
from softmax_cli.errors import InputError
from softmax_cli.reading.classifier import read_layers
from softmax_cli.reading.fields import Fields, replaced
from softmax_cli.reading.json_text import parse_json
from softmax_cli.reading.keys import key_named
from softmax_cli.text import quoted

# As a CSV's headings these are settings too, where `b` or `weights` may name an input.
IN_ANY_ROW = ("temperature", "top_k", "top_p", "log_base")
_OF_THE_LAYERS = ("W1", "b1", "W2", "W", "b2", "b", "activation", "layout", "bias_in_weights")
SETTINGS = (*IN_ANY_ROW, *_OF_THE_LAYERS, "labels", "targets", "mask")


def settings_check(
    fields: Fields, problem: Problem
) -> Callable[[tuple[tuple[str, str], ...]], None]:
    @lru_cache(maxsize=64)
    def changes_a_result(key: str, text: str) -> bool:
        try:
            other = read_layers(replaced(fields, {key: parse_json(text)}))
        except InputError:
            return True
        return key == "targets" or _essence(other) != _essence(problem)

    def refuse(settings: tuple[tuple[str, str], ...]) -> None:
        for name, text in settings:
            if text != "null" and changes_a_result(key_named(name) or name, text):
                raise InputError(
                    f"the row has its own {quoted(name)}, but every row is worked with the "
                    "problem's settings. Give it there, or take it out of the row."
                )

    return refuse


def _essence(problem: Problem) -> list[object]:
    arrays = {key: values.tolist() for key, values in problem.arrays.items()}
    settings = [problem.activation, problem.bias_in_weights, problem.top_k, problem.log_base]
    return [arrays, *settings, problem.names.get("class")]
