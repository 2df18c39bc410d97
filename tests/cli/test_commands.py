import json
import os
import subprocess
import sys

import pandas as pd
import pytest
from sweeps.support import GRID, TOY, saved, started, swept
from typer.testing import CliRunner

import aif_jax as aif
from aif_jax.cli import COMMANDS, app


def invoked(*arguments):
    return CliRunner().invoke(
        app, [str(argument) for argument in arguments], catch_exceptions=False
    )


def test_help_lists_every_command_without_importing_jax():
    command = [sys.executable, "-X", "importtime", "-m", "aif_jax", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"jax", "matplotlib", "xarray", "zarr"}
    assert all(name in done.stdout for name in COMMANDS)


def test_the_main_job_maps_five_regimes_and_caches_its_program(tmp_path):
    environment = {key: value for key, value in os.environ.items() if "CACHE" not in key}
    environment |= {"XDG_CACHE_HOME": str(tmp_path / "cache"), "HOME": str(tmp_path)}
    process = started("sweep", "mpe_regimes", "--out", "out", cwd=tmp_path, environment=environment)
    printed, errors = process.communicate()
    assert process.returncode == 0, errors
    assert ("19,660,800 agent-steps on" in printed, len(errors.splitlines())) == (True, 1)
    regimes = aif.open_results(tmp_path / "out")["regime"]
    assert regimes.sizes == {"gamma_A2": 16, "gamma_C": 16, "gamma_B": 6}
    found = set(regimes.values.ravel())
    assert found >= {"distracted", "dull", "effortful", "conceptual", "mpe_mode"}
    for name in ("results.zarr", "summary.csv", "regimes.png", "report.html"):
        assert (tmp_path / "out" / name).exists() and name in printed
    assert list(tmp_path.glob("**/aif-jax/compiled/*"))


@pytest.mark.parametrize("command", ["sweep", "run"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "agnets=3"], "Did you mean 'agents'?"),
        (["--set", "gamma_C=-1"], "params.gamma_C: -1 is out of range. Use 0 or more."),
        (["--set", "params.gama_A1=1"], "params.gama_A1: unknown parameter"),
        (["--set", "burn_in=400"], "burn_in: 400 leaves none of the 400 steps"),
        (["--format", "jpg"], "unknown format 'jpg'"),
    ],
)
def test_bad_input_gets_one_line_and_code_2_and_writes_nothing(tmp_path, command, options, message):
    result = invoked(command, "mpe_regimes", "--out", tmp_path / "out", *options)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--shard", "2/2"], "counts from 0"),
        (["--shard", "half"], "i/N"),
        (["--workers", "0"], "1 or more"),
        (["--no-wait"], "'cluster' section"),
        (["--set", "refine={}", "--shard", "0/2"], "Drop --shard"),
        (
            ["--set", "gamma_A2.points=1e6", "--set", "gamma_C.points=1e6"],
            "6,000,000,000,000 cells",
        ),
    ],
)
def test_sweep_options_that_cannot_work_are_refused_in_json_too(tmp_path, options, message):
    result = invoked("sweep", "mpe_regimes", "--out", tmp_path / "out", "--json", *options)
    assert (result.exit_code, message in json.loads(result.stdout)["error"]) == (2, True)
    assert not (tmp_path / "out").exists()


def test_a_sweep_too_long_for_float32_counts_is_refused(tmp_path):
    result = invoked("sweep", "volatile_bandit", "--out", tmp_path / "out", "--set", "steps=1e7")
    assert (result.exit_code, "counts could stop growing" in result.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


def test_asking_for_a_gpu_never_falls_back_to_the_cpu(tmp_path):
    result = invoked(
        "sweep", saved(tmp_path, GRID), "--out", tmp_path / "out", "--device", "gpu", "--json"
    )
    answer = json.loads(result.stdout)
    assert "no GPU" in answer["error"] if result.exit_code else "CPU" not in answer["device"]


def test_a_pipeline_can_read_every_command(tmp_path):
    config, out = saved(tmp_path, GRID), tmp_path / "out"

    def answer(*arguments):
        return json.loads(invoked(*arguments, "--json").stdout)

    assert answer("check", config)["agent_steps"] == 15 * 8 * 24
    assert answer("sweep", config, "--out", out, "--shard", "0/2")["complete"] is False
    assert answer("status", out)["cells_done"] == 8
    assert "8 of 15 cells and 2 of 4 chunks" in invoked("status", out).stdout
    assert answer("report", out)["shares"]["missing"] == pytest.approx(7 / 15)
    assert answer("sweep", config, "--out", out, "--shard", "1/2")["report"]["missing_cells"] == 0
    other = swept(tmp_path / "other", changes={"measures.radius": "9"}).folder
    compared = answer("compare", out, other, "--out", tmp_path / "differences.csv")
    assert compared["measures"]["radius"]["cells_higher"] == 15
    assert (pd.read_csv(tmp_path / "differences.csv")["heads"] == 0).all()
    assert invoked("compare", out, other, "--out", tmp_path / "differences.csv").exit_code == 2


def test_check_takes_a_model_file():
    printed = invoked("check", TOY).stdout
    assert all(word in printed for word in ("is valid", "toy", "Time", "Memory", "Disk"))


def test_a_folder_without_results_is_named(tmp_path):
    for command in ("status", "report"):
        result = invoked(command, tmp_path)
        assert (result.exit_code, "holds no results.zarr" in result.stderr) == (2, True)
    assert not list(tmp_path.iterdir())
