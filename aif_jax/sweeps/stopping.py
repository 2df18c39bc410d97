"""Ending a process that was stopped by a signal."""

import contextlib
import os
import sys
from collections.abc import Iterator


@contextlib.contextmanager
def exiting_at_once() -> Iterator[None]:
    """Skip the interpreter's teardown if the block exits with a failing code.

    JAX leaves an interrupted compilation running on another thread, where teardown crashes it.
    The crash would hide the exit code, by which a scheduler knows to requeue.
    """
    try:
        yield
    except SystemExit as leaving:
        if not (isinstance(leaving.code, int) and leaving.code):
            raise
        with contextlib.suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(leaving.code)
