"""Local worker processes. Run as a module, this is the worker.

They are plain subprocesses, so a script that starts them needs no `__main__` guard.
"""

import dataclasses
import json
import os
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import IO

from aif_jax.sweeps import work
from aif_jax.sweeps.errors import SweepError
from aif_jax.sweeps.progress import Progress
from aif_jax.sweeps.store import Store


def run(store: Store, jobs: list[work.Job], progress: Progress) -> None:
    """Run each job in its own process. If one dies, the others still finish."""
    # Several processes may share one GPU, and JAX would give most of it to the first.
    environment = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"} | os.environ
    processes: list[subprocess.Popen[str]] = []
    with ThreadPoolExecutor(len(jobs)) as listeners:
        try:
            listening = []
            for job in jobs:
                log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
                command = [sys.executable, "-P", "-m", __name__]
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
                processes.append(subprocess.Popen(command, **pipes, text=True, env=environment))
                listening.append(listeners.submit(_listen, processes[-1], job, log, progress))
            reasons = [listener.result() for listener in listening]
        finally:
            for process in processes:
                process.kill()
    work.raise_for_jobs(store, [(job, why) for job, why in zip(jobs, reasons, strict=True) if why])


def _listen(
    process: subprocess.Popen[str], job: work.Job, log: IO[str], progress: Progress
) -> str | None:
    """Hand a worker its job and pass its progress on. Return why it failed, if it did."""
    assert process.stdin and process.stdout
    with log, process:
        print(json.dumps(dataclasses.asdict(job)), file=process.stdin, flush=True)
        for line in process.stdout:
            if line.strip().isdecimal():
                progress.advance(int(line))
        code = process.wait()
        if code < 0:
            return f"its worker process was killed by signal {-code}"
        log.seek(0)
        last_words = log.read().strip().rpartition("\n")[2]
    return f"{last_words or f'its worker process ended with code {code}'}" if code else None


def _serve() -> None:
    job = work.Job(**json.loads(sys.stdin.readline()))

    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)  # returns when the parent's end closes, however it dies
        os._exit(1)

    def advance(agent_steps: int) -> None:
        os.write(sys.stdout.fileno(), b"%d\n" % agent_steps)  # whole lines, from any thread

    threading.Thread(target=end_with_parent, daemon=True).start()
    try:
        job(advance)
    except SweepError as error:
        sys.exit(error.args[0])


if __name__ == "__main__":
    _serve()
