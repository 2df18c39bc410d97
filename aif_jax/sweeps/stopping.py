"""Ending a process that was stopped by a signal."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Iterator
from typing import Any, NoReturn


def stop_on_signals() -> None:
    """Treat a request to terminate as Ctrl-C, so that workers and jobs are stopped too."""
    signal.signal(signal.SIGTERM, _interrupt)
    sys.unraisablehook = _send_again


def signal_of(interrupt: BaseException) -> int:
    return next(iter(interrupt.args), signal.SIGINT)


def _interrupt(signal_number: int, _: object) -> NoReturn:
    raise KeyboardInterrupt(signal_number)


def _send_again(lost: Any) -> None:
    """Python drops an interrupt that lands in a garbage collector's callback, and JAX has one."""
    if not isinstance(lost.exc_value, KeyboardInterrupt):
        return sys.__unraisablehook__(lost)
    threading.Timer(0.05, os.kill, (os.getpid(), signal_of(lost.exc_value))).start()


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
