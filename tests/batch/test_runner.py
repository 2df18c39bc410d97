import os
import subprocess
import sys
import types

import jax
import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from oracles import one_level

import aif_jax as aif
from aif_jax.batch import compiler, runner, tiles
from aif_jax.bench.workloads import random_tables, spread_precisions

MODEL = random_tables("", [3], [2], [4], [[0]], 2).model()


def measured(index, params, **options):
    return runner.measure(MODEL, params, index, seed=3, steps=40, tile=16, **options).means


def test_threads_and_neighbours_change_no_bit():
    params, index = spread_precisions(100), np.arange(100)
    whole = measured(index, params, threads=1)
    some = np.array([97, 5, 40])
    apart = measured(some, {name: value[some] for name, value in params.items()})
    for name, value in measured(index, params, threads=3).items():
        np.testing.assert_array_equal(value, whole[name])
        np.testing.assert_array_equal(apart[name], whole[name][some])
    assert len(np.unique(whole["free_energy"])) == 100


def test_means_are_those_of_the_trace_after_burn_in():
    options = {"steps": 600, "agents": 3, "burn_in": 40, "params": {"gamma_C": [0.5, 1, 4]}}
    trace = aif.simulate(MODEL, trace=True, **options)
    means, halves = aif.simulate(MODEL, **options), aif.simulate(MODEL, windows=2, **options)
    assert trace.time[0] == 40
    for name in ("free_energy", "expected_free_energy"):
        np.testing.assert_allclose(means[name], trace[name].mean("time"), rtol=1e-5)
        np.testing.assert_allclose(halves[name], trace[name].coarsen(time=280).mean(), rtol=1e-5)


def test_a_long_mean_does_not_drift():
    flat = one_level({"s": {"states": 2}}, {"o": {"outcomes": 3, "A": "uniform"}})
    found = aif.simulate(aif.Model(**flat), steps=10**6)
    np.testing.assert_allclose(found.free_energy, np.log(3), rtol=5e-6)


def test_new_values_steps_and_seeds_compile_nothing(caplog):
    def compilations(**options):
        caplog.clear()
        with jax.log_compiles():
            aif.simulate(MODEL, **options)
        return sum("Compiling" in record.getMessage() for record in caplog.records)

    assert compilations(steps=5, agents=60, params={"gamma_G": 2}) == 1
    assert compilations(steps=9, agents=59, seed=4, burn_in=2, params={"gamma_G": 0.5}) == 0


def test_float64_when_the_user_turns_it_on():
    single = aif.simulate(MODEL, 30, 4)
    with jax.enable_x64(True):
        double = aif.simulate(MODEL, 30, 4)
    assert (single.free_energy.dtype, double.free_energy.dtype) == (np.float32, np.float64)
    xr.testing.assert_allclose(single, double, rtol=1e-5)


def test_replay_of_a_block_of_agents_matches_their_simulation():
    params = spread_precisions(70)
    run = aif.simulate(MODEL, 12, params=params, trace=True)
    seen = run.observation_0.to_numpy()[..., None].copy()
    again = aif.replay(MODEL, seen, run.action.to_numpy(), params=params)
    np.testing.assert_allclose(again.policy_posterior, run.policy_posterior, atol=1e-5)
    seen[33, 7] = 4
    with pytest.raises(aif.InputError, match=r"observations.33.*step 7 .* is 4"):
        aif.replay(MODEL, seen, run.action.to_numpy())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"steps": 10, "burn_in": 10}, "burn_in"),
        ({"steps": 2.5}, "whole number"),
        ({"params": {"gama_A": 1}}, "gamma_A"),
        ({"params": {"gamma_A": -1}}, "gamma_A"),
        ({"params": {"gamma_A": np.nan}}, "gamma_A"),
        ({"agents": 3, "params": {"gamma_A": [1, 2]}}, "each of the 3 agents"),
        ({"agents": 10**7, "steps": 10**5, "trace": True}, "GiB"),
        ({"trace": ["belief"]}, "belief_0"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises(aif.InputError, match=message):
        aif.simulate(MODEL, **options)


@pytest.mark.skipif(jax.default_backend() != "cpu", reason="needs a machine without a GPU")
def test_asking_for_a_missing_gpu_fails():
    with pytest.raises(aif.InputError, match="no GPU"):
        aif.simulate(MODEL, device="gpu")


@given(st.integers(1, 2**27), st.integers(1, 10**8), st.integers(1, 8), st.integers(32, 37))
def test_a_tile_fits_each_gpus_memory(floats, agents, count, log_bytes):
    gpu = types.SimpleNamespace(platform="gpu", memory_stats=lambda: {"bytes_limit": 2**log_bytes})
    each, rest = divmod(tiles.width_for(floats, agents, [gpu] * count), count)
    assert rest == 0
    assert 1 <= each < 2 * -(-agents // count)
    assert 4 * floats * each <= 2**log_bytes / 8


def test_xla_still_has_the_options_that_the_kernels_are_tuned_for():
    options = compiler.CPU_OPTIONS
    assert compiler.known(*options.items(), ("xla_no_such_option", True)) == options


SHARDED = """
import functools, re, jax, numpy as np, aif_jax as aif
from aif_jax.batch import loops, runner, tiles
from aif_jax.bench.workloads import random_tables, spread_precisions

model = random_tables("", [40], [3], [5], [[0]], 2).model()
params, devices = spread_precisions(150), jax.devices()
split = aif.simulate(model, 5, params=params)
assert "4 devices" in split.device, split.device
alone = runner.measure(model, params, np.arange(150), seed=0, steps=5, devices=devices[:1])
np.testing.assert_allclose(split.free_energy, alone.means["free_energy"], rtol=1e-4)

run = aif.jit(functools.partial(loops.sums, aif.Engine(model), ("expected_free_energy",)))
def check(agents):
    edges = np.array([0, 2], np.int32)
    assert not re.search(" all-| collective-", run.lower(agents, edges).compile().as_text())
    sums = run(agents, edges)[0]
    assert [shard.data.shape[-1] for shard in sums.addressable_shards] == [16] * 4
    return {"sums": sums}
tiles.collect(check, {}, 64, 0, width=64, devices=devices)
"""


def test_several_devices_share_the_agents_and_exchange_nothing():
    flags = {"XLA_FLAGS": "--xla_force_host_platform_device_count=4", "JAX_PLATFORMS": "cpu"}
    subprocess.run([sys.executable, "-c", SHARDED], env=os.environ | flags, check=True)


def test_importing_loads_no_jax_and_using_changes_no_setting():
    code = """
import sys, aif_jax as aif
assert "jax" not in sys.modules
import jax
before = dict(jax.config.values)
for name in aif.__all__:
    getattr(aif, name)
assert before == {name: jax.config.values[name] for name in before}
"""
    subprocess.run([sys.executable, "-c", code], check=True)
