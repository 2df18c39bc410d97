"""A sweep as a job array, through submitit."""

import importlib.util
import re
import shutil
import subprocess
import time
from collections.abc import Mapping
from typing import Any

from aif_jax.errors import InputError
from aif_jax.sweeps import work
from aif_jax.sweeps.config import Cluster
from aif_jax.sweeps.folder import Folder
from aif_jax.sweeps.progress import Progress
from aif_jax.sweeps.store import Store

_ARRAY = "array.txt"
_TIMEOUTS_ALLOWED = 100
"""Each pass through the queue keeps its chunks, so a job may outlast its time limit often."""


def check_available(cluster: Cluster) -> None:
    if importlib.util.find_spec("submitit") is None:
        raise InputError("submitit is not installed. Install aif-jax[cluster].", ("cluster",))
    for program in ("sbatch", "srun", "squeue") if cluster.executor == "slurm" else ():
        if shutil.which(program) is None:
            problem = f"there is no {program} on this machine. To run here, add --set cluster=null."
            raise InputError(problem, ("cluster",))


def submit(store: Store, cluster: Cluster, jobs: list[work.Job]) -> list[Any]:
    """Queue the jobs, and return submitit's handles on them."""
    import submitit

    executor = submitit.AutoExecutor(
        Folder(store.folder).private.resolve() / "cluster",
        cluster=cluster.executor,
        slurm_max_num_timeout=_TIMEOUTS_ALLOWED,
        local_max_num_timeout=_TIMEOUTS_ALLOWED,
    )
    executor.update_parameters(
        name="aif-jax",
        timeout_min=cluster.minutes,
        gpus_per_node=cluster.gpus or None,
        cpus_per_task=cluster.cpus,
        slurm_mem=f"{round(cluster.memory_gb * 1024)}M",
        slurm_partition=cluster.partition,
        slurm_account=cluster.account,
        slurm_array_parallelism=len(jobs),
        slurm_signal_delay_s=min(90, 15 * cluster.minutes),
        slurm_additional_parameters={"requeue": True} | cluster.options,
    )
    try:
        handles = executor.submit_array(jobs)
    except submitit.core.utils.FailedJobError as error:  # pyright: ignore[reportAttributeAccessIssue]
        reason = " ".join(str(error).split())
        raise InputError(f"the scheduler refused the jobs: {reason}.", ("cluster",)) from None
    if cluster.executor == "slurm":
        (Folder(store.folder).private / _ARRAY).write_text(_array_of(handles), "utf-8")
    return handles


def queued(folder: Folder) -> str | None:
    """Return the number of the folder's last SLURM array, if any of it waits or runs."""
    record = folder.private / _ARRAY
    if not record.is_file() or shutil.which("squeue") is None:
        return None
    array = record.read_text("utf-8")
    return array if array in (_arrays_in_queue() or ()) else None


def _array_of(handles: list[Any]) -> str:
    return handles[0].job_id.partition("_")[0]


def _arrays_in_queue() -> list[str] | None:
    """Return None if SLURM does not answer. submitit would ask sacct, which some clusters lack."""
    command = ["squeue", "--me", "--all", "-h", "-o", "%F"]
    queue = subprocess.run(command, capture_output=True, text=True)
    return None if queue.returncode else queue.stdout.split()


def wait(
    store: Store,
    jobs: list[work.Job],
    handles: list[Any],
    lacking: Mapping[int, int],
    progress: Progress,
) -> None:
    """Follow the jobs to their end. `lacking` gives each chunk's agent-steps to do."""
    left, began = list(lacking), time.monotonic()
    try:
        while True:
            ended = _have_ended(handles, store.config.cluster)
            before, left = left, work.unfinished(store, left)
            progress.advance(sum(lacking[chunk] for chunk in set(before) - set(left)))
            if ended:
                break
            time.sleep(min(30, 0.5 + (time.monotonic() - began) / 50))
    except BaseException:
        for handle in handles:
            handle.cancel(check=False)
        raise
    failed = [
        (job, _last_words(handle))
        for job, handle in zip(jobs, handles, strict=True)
        if set(job.chunks) & set(left)
    ]
    work.raise_for_jobs(store, failed)


def _have_ended(handles: list[Any], cluster: Cluster | None) -> bool:
    if cluster is None or cluster.executor == "local":
        return all(handle.done() for handle in handles)
    arrays = _arrays_in_queue()
    return arrays is not None and _array_of(handles) not in arrays


def _last_words(handle: Any) -> str:
    lines = (handle.stderr() or "").splitlines()
    faults = (
        re.match(r"(?:\w+\.)*(\w+Error: .*|slurmstepd\S*: error: .*)", line) for line in lines
    )
    causes = [fault[1] for fault in faults if fault]
    return f"{causes[-1].rstrip('.') if causes else 'it ended early'} (see {handle.paths.stderr})"
