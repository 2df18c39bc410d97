"""A sweep as a job array, through submitit."""

import importlib.util
import shutil
import time
from collections.abc import Mapping
from typing import Any

from aif_jax.errors import InputError
from aif_jax.sweeps import work
from aif_jax.sweeps.config import Cluster
from aif_jax.sweeps.errors import SweepError
from aif_jax.sweeps.folder import Folder
from aif_jax.sweeps.progress import Progress
from aif_jax.sweeps.store import Store

_TIMEOUTS_ALLOWED = 100
"""Each pass through the queue keeps its chunks, so a job may outlast its time limit often."""


def check_available(cluster: Cluster) -> None:
    if importlib.util.find_spec("submitit") is None:
        raise InputError("submitit is not installed. Install aif-jax[cluster].", ("cluster",))
    if cluster.executor == "slurm" and shutil.which("sbatch") is None:
        problem = "there is no sbatch on this machine. To run here, add --set cluster=null."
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
        local_signal_delay_s=min(90, 15 * cluster.minutes),
        slurm_additional_parameters={"requeue": True} | cluster.options,
    )
    try:
        return executor.submit_array(jobs)
    except submitit.core.utils.FailedJobError as error:  # pyright: ignore[reportAttributeAccessIssue]
        raise SweepError(f"the scheduler refused the jobs: {str(error).strip()}") from None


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
        while left:
            ended = all(handle.done() for handle in handles)
            before, left = left, work.unfinished(store, left)
            progress.advance(sum(lacking[chunk] for chunk in set(before) - set(left)))
            if ended:
                break
            time.sleep(min(30, 0.2 + (time.monotonic() - began) / 50))
    except BaseException:
        for handle in handles:
            handle.cancel(check=False)
        raise
    failed = [
        work.job_failure(store, job, f"job {handle.job_id} ended early; see {handle.paths.stderr}")
        for job, handle in zip(jobs, handles, strict=True)
        if set(job.chunks) & set(left)
    ]
    if failed:
        raise SweepError("; ".join(failed))
