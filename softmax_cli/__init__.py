"""A step-by-step calculator for a neural network's output layer.

`explain`, `check` and `InputError` are public. Everything else in the package is private.
"""

from typing import TYPE_CHECKING, Any

from softmax_cli.errors import InputError

if TYPE_CHECKING:
    from softmax_cli.api import check, explain

__all__ = ["InputError", "check", "explain"]
__version__ = "0.6.0"


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line imports only what it needs.
    if name in ("check", "explain"):
        from softmax_cli import api

        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
