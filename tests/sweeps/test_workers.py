"""Sweeps across processes, and what survives when those are killed."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from sweeps.support import (
    ENVIRONMENT,
    GRID,
    assert_same_bits,
    finished_chunks,
    saved,
    started,
    swept,
    until,
)

import aif_jax as aif
from aif_jax.sweeps.progress import Progress

# Long enough that a signal sent after one chunk lands well before the last.
SLOW = GRID | {"sweep": GRID["sweep"] | {"y": [0, 0.1, 0.2, 0.3, 0.4, 0.5]}, "chunk_cells": 1}
SLOW |= {"steps": 20_000}
CLUSTER = {"executor": "local", "jobs": 2, "gpus": 0, "cpus": 1}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return swept(tmp_path_factory.mktemp("unbroken"), SLOW).folder


@pytest.fixture(autouse=True)
def shared_compilation(monkeypatch):
    for name in ("JAX_COMPILATION_CACHE_DIR", "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"):
        monkeypatch.setenv(name, ENVIRONMENT.get(name, "0"))


def sweeping(tmp_path, *options, config=SLOW):
    """Start a sweep, and return once it has finished one more chunk."""
    out = tmp_path / "out"
    before = len(finished_chunks(out))
    process = started("sweep", saved(tmp_path, config), "--out", out, "--no-report", *options)
    until(lambda: len(finished_chunks(out)) > before or process.poll() is not None)
    return process


def test_a_sweep_resumes_to_the_same_bits_after_each_kind_of_kill(unbroken, tmp_path):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job's is to ignore it
    for sent, code in ((signal.SIGKILL, -9), (signal.SIGTERM, 143), (signal.SIGINT, 130)):
        process = sweeping(tmp_path)
        kept = finished_chunks(tmp_path / "out")
        process.send_signal(sent)
        assert "Traceback" not in process.communicate()[1]
        assert process.returncode == code
    assert not aif.status(tmp_path / "out").complete
    swept(tmp_path / "out", SLOW)
    assert kept.items() < finished_chunks(tmp_path / "out").items()
    assert_same_bits(unbroken, tmp_path / "out")


def test_a_sweep_that_is_stopped_while_it_compiles_gives_the_signals_code(tmp_path):
    logging = {"JAX_ENABLE_COMPILATION_CACHE": "false", "JAX_LOG_COMPILES": "true"}
    process = started("sweep", "mpe_regimes", "--out", tmp_path, environment=ENVIRONMENT | logging)
    next(line for line in process.stderr if "MLIR module conversion jit(sums)" in line)
    time.sleep(0.2)
    process.terminate()
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 143


def test_a_signal_that_lands_in_a_garbage_collectors_callback_is_not_lost():
    script = """
import gc, signal, time
from aif_jax.sweeps.stopping import stop_on_signals
stop_on_signals()
gc.disable()
gc.callbacks.append(lambda phase, _: phase == "stop" and signal.raise_signal(signal.SIGTERM))
try:
    gc.collect()
    gc.callbacks.clear()
    time.sleep(20)
except KeyboardInterrupt as interrupt:
    print(*interrupt.args)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("15\n", "")


def test_three_workers_give_the_same_bits_and_report_all_their_progress(unbroken, tmp_path):
    class Counting(Progress):
        def advance(self, agent_steps):
            seen.append(agent_steps)

    seen = []
    outcome = swept(tmp_path, SLOW, workers=3, progress=Counting())
    assert sum(seen) == outcome.agent_steps_simulated
    assert_same_bits(unbroken, tmp_path)


def test_a_dead_worker_is_named_and_the_other_finishes(unbroken, tmp_path):
    process = sweeping(tmp_path, "--workers", 2, "--json")
    psutil.Process(process.pid).children()[0].kill()
    printed, errors = process.communicate()
    assert (process.returncode, "Traceback" in errors) == (1, False)
    assert "killed by signal 9" in json.loads(printed)["error"]
    status = aif.status(tmp_path / "out")
    assert (len(status.failed), 15 <= status.chunks_done < 30) == (1, True)
    swept(tmp_path / "out", SLOW)
    assert_same_bits(unbroken, tmp_path / "out")


def test_workers_end_with_their_parent(tmp_path):
    process = sweeping(tmp_path, "--workers", 2, config=SLOW | {"steps": 200_000})
    with pytest.raises(aif.InputError, match="another command"):
        swept(tmp_path / "out", SLOW | {"steps": 200_000})
    process.kill()
    process.communicate()
    until(lambda: not aif.status(tmp_path / "out").working)
    assert not aif.status(tmp_path / "out").complete


def test_shards_started_together_fill_one_folder(unbroken, tmp_path):
    command = ["sweep", saved(tmp_path, SLOW), "--out", tmp_path / "out", "--no-report"]
    shards = [started(*command, "--shard", f"{index}/2") for index in range(2)]
    assert [(shard.communicate(), shard.returncode)[1] for shard in shards] == [0, 0]
    assert_same_bits(unbroken, tmp_path / "out")


def test_a_job_array_requeues_a_job_that_is_preempted(unbroken, tmp_path):
    process = sweeping(tmp_path, config=SLOW | {"cluster": CLUSTER})
    jobs = [
        job for controller in psutil.Process(process.pid).children() for job in tasks(controller)
    ]
    for job in jobs:
        os.kill(job.pid, signal.SIGUSR2)  # how SLURM warns of pre-emption
    errors = process.communicate()[1]
    assert process.returncode == 0, errors
    logs = "".join(log.read_text() for log in (tmp_path / "out/.aif-jax/cluster").glob("*.out"))
    assert "Requeued job" in logs
    assert_same_bits(unbroken, tmp_path / "out")


def tasks(controller):
    return [child for child in controller.children(recursive=True) if not child.children()]


def test_slurm_is_asked_for_an_array_with_one_gpu_a_job(tmp_path, monkeypatch):
    sbatch = f'cp "$1" {tmp_path}/script; echo Submitted batch job 7'
    for name, script in {"sbatch": sbatch, "srun": "false", "squeue": "echo 7"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    cluster = {"jobs": 3, "partition": "gpu", "options": {"qos": "low"}}
    assert not swept(tmp_path / "out", GRID | {"cluster": cluster}, wait=False).complete
    asked = (tmp_path / "script").read_text().replace("#SBATCH --", "").splitlines()
    expected = {"array=0-2%3", "gpus-per-node=1", "partition=gpu", "qos=low", "requeue", "time=240"}
    assert expected <= set(asked)
    assert aif.status(tmp_path / "out").working == ["SLURM job 7"]
    with pytest.raises(aif.InputError, match="scancel 7"):
        swept(tmp_path / "out", GRID | {"cluster": cluster}, wait=False)
    with pytest.raises(aif.InputError, match="Drop --device"):
        swept(tmp_path / "other", GRID | {"cluster": cluster}, device="cpu")
    (tmp_path / "squeue").write_text("#!/bin/sh\n")
    here = swept(tmp_path / "out").device
    assert aif.status(tmp_path / "out").device == here
