"""Writing one thing while the next is being made."""

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any


@contextlib.contextmanager
def one_behind() -> Iterator[Callable[..., None]]:
    """Give `later(function, *arguments)`, which runs a call on another thread.

    Each call first waits for the one before, so results cannot pile up and errors surface.
    """
    running: list[Future[Any]] = []

    def finish() -> None:
        if running:
            running.pop().result()

    def later(function: Callable[..., Any], *arguments: Any) -> None:
        finish()
        running.append(thread.submit(function, *arguments))

    with ThreadPoolExecutor(1) as thread:
        yield later
        finish()
