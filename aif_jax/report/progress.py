"""Progress on standard error: a bar in a terminal, and an occasional plain line elsewhere."""

import datetime
import sys
import threading
import time

import rich.console
import rich.progress

from aif_jax.sweeps.progress import Progress

_SECONDS_BETWEEN_LINES = 30


def shown(wanted: bool | Progress = True) -> Progress:
    """Return the display that suits where standard error goes."""
    if isinstance(wanted, Progress):
        return wanted
    return (_Bar() if sys.stderr.isatty() else _Lines()) if wanted else Progress()


class _Lines(Progress):
    def __init__(self) -> None:
        self._lock = threading.Lock()

    def start(self, total: int, done: int, label: str, unit: str = "agent-steps") -> None:
        self._total, self._stored, self._added = total, done, 0
        self._began = self._printed = time.monotonic()
        stored = f", {done / total:.0%} of them already stored" if done else ""
        self.note(f"{label}: {total:,} {unit}{stored}.")

    def advance(self, agent_steps: int) -> None:
        with self._lock:
            self._added += agent_steps
            now, done = time.monotonic(), self._stored + self._added
            if self._added and now - self._printed >= _SECONDS_BETWEEN_LINES:
                left = round((self._total - done) * (now - self._began) / self._added)
                self.note(f"{done / self._total:.0%} done, {datetime.timedelta(seconds=left)} left")
                self._printed = now

    def note(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)


class _Bar(Progress):
    def __init__(self) -> None:
        self._console = rich.console.Console(stderr=True, markup=False, highlight=False)

    def start(self, total: int, done: int, label: str, unit: str = "agent-steps") -> None:
        self._bar = rich.progress.Progress(
            rich.progress.TextColumn("{task.description}", markup=False),
            rich.progress.BarColumn(),
            rich.progress.TaskProgressColumn(),
            rich.progress.TimeRemainingColumn(),
            rich.progress.TextColumn("left"),
            console=self._console,
            transient=True,
            refresh_per_second=4,
            speed_estimate_period=600,
        )
        self._task = self._bar.add_task(label, total=total, completed=done)
        self._bar.start()

    def advance(self, agent_steps: int) -> None:
        self._bar.advance(self._task, agent_steps)

    def stop(self) -> None:
        self._bar.stop()

    def note(self, text: str) -> None:
        self._console.print(text)
