"""A sweep's folder: whose it is, who is working in it, and what has failed."""

import contextlib
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

import filelock

from aif_jax.errors import InputError
from aif_jax.sweeps import store

_RESULTS = (
    *(store.NAME, "summary.csv", "thresholds.*", "sensitivity.*", "report.html", "measures"),
    *("regimes.png", "regimes.pdf", "regimes.svg", "traces.zarr", "timeline*"),
)
"""Patterns of what sweeps and runs write."""


def check_unused(folder: Path, patterns: Iterable[str] = ()) -> None:
    """Refuse a folder that holds a sweep's or a run's files, or any that match `patterns`."""
    for path in (folder, *folder.parents):
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file. Give a folder for the results.")
    for pattern in (*_RESULTS, *patterns):
        for path in folder.glob(pattern):
            raise InputError(f"{folder} holds other results ({path.name}). Choose another folder.")


class Folder:
    """The locks, staging area and failure notes under a folder's .aif-jax/.

    The system releases a lock when its holder dies, so a kill leaves none behind.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.private = self.path / ".aif-jax"
        self._staged, self._replaced = self.private / "staged", self.private / "replaced"

    def claim_for(self, purpose: str, patterns: Iterable[str] = ()) -> None:
        """Take the folder for one purpose. It may be written again only for that same one.

        `patterns` are globs of what the caller writes.
        """
        marker = self.private / "purpose.txt"
        is_ours = marker.is_file() and marker.read_text("utf-8") == purpose
        if not is_ours or (self.path / store.NAME).exists():
            check_unused(self.path, patterns)
            self.private.mkdir(parents=True, exist_ok=True)
            marker.write_text(purpose, "utf-8")

    def lock(self, name: str) -> filelock.BaseFileLock:
        self.private.mkdir(parents=True, exist_ok=True)
        return filelock.FileLock(self.private / f"{name}.lock")

    def hold(self, name: str) -> contextlib.AbstractContextManager[object]:
        """Take a worker's place now, until the context ends. No one extends a store in use."""
        try:
            return self.lock(f"work-{name}").acquire(timeout=1)  # `workers` takes it for an instant
        except filelock.Timeout:
            raise self.busy() from None

    def workers(self) -> list[str]:
        """Return the names of the places that are held now."""
        held = []
        for path in sorted(self.private.glob("work-*.lock")):
            try:
                with filelock.FileLock(path, blocking=False):
                    pass
            except filelock.Timeout:
                held.append(path.stem.removeprefix("work-"))
            except OSError:  # the folder is read-only to this user
                continue
        return held

    def busy(self) -> InputError:
        return InputError(
            f"another command is working in {self.path}. Wait for it to end, or stop it. "
            f"'aif-jax status {self.path}' shows its progress."
        )

    @contextlib.contextmanager
    def staging(self) -> Iterator[Path]:
        """Give a path to build a store at, which then takes the place of the folder's own."""
        target = self.path / store.NAME
        try:
            yield self._staged
            with self.lock("report"):
                if target.exists():
                    target.rename(self._replaced)
                self._staged.rename(target)
        finally:
            self.recover()

    def recover(self) -> None:
        """Undo a replacement that was cut short, and clear away what it left."""
        if self._replaced.exists() and not (self.path / store.NAME).exists():
            self._replaced.rename(self.path / store.NAME)
        for path in (self._staged, self._replaced):
            shutil.rmtree(path, ignore_errors=True)

    def note_failure(self, chunk: int, reason: str) -> None:
        with contextlib.suppress(OSError):  # the reason may be a full disk
            (self.private / f"failed-{chunk}.txt").write_text(reason, encoding="utf-8")

    def clear_failure(self, chunk: int) -> None:
        (self.private / f"failed-{chunk}.txt").unlink(missing_ok=True)

    def failures(self) -> dict[int, str]:
        return {
            int(path.stem.removeprefix("failed-")): path.read_text(encoding="utf-8") or "unknown"
            for path in self.private.glob("failed-*.txt")
        }
