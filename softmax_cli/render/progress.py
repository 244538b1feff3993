"""A progress bar on standard error, which appears only once a run proves long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from softmax_cli.text import counted

_PATIENCE_SECONDS = 0.5


@contextmanager
def progress_bar(
    noun: str, *, is_streaming: bool = False
) -> Iterator[Callable[[int, float | None], None]]:
    """Gives a function to call with how many are done and, where it is known, the share done."""
    # Results that stream to the same terminal show the progress, and would break the bar.
    is_wanted = sys.stderr.isatty() and not (is_streaming and sys.stdout.isatty())
    due = time.monotonic() + _PATIENCE_SECONDS
    bar: Any = None

    def update(done: int, share: float | None) -> None:
        nonlocal bar
        if bar is None and is_wanted and time.monotonic() > due:
            bar = _new_bar()
            bar.add_task(counted(done, noun), total=None if share is None else 1)
            stack.enter_context(bar)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=share, description=counted(done, noun))

    with ExitStack() as stack:
        yield update


def _new_bar() -> Any:
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
