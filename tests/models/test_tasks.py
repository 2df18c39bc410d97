"""Each built-in task behaves as its theory says that it must."""

import itertools

import numpy as np
import pytest

import aif_jax as aif
from aif_jax.sweeps import plan


def means(name, steps, burn_in=0, agents=32, **grid):
    cells = np.repeat(list(itertools.product(*grid.values())), agents, axis=0)
    params = dict(zip(grid, cells.T, strict=True))
    data = aif.simulate(aif.models.builtin(name), steps, burn_in=burn_in, params=params)
    assert data.impossible_observations.sum() == 0
    by_agent = data[[name for name, v in data.items() if v.dims == ("agent",)]]
    return by_agent.to_dataframe().groupby(list(grid)).mean()


@pytest.mark.parametrize(
    "name", ["t_maze", "oddball", "go_no_go", "volatile_bandit", "grid_world", "mpe_inferred"]
)
def test_each_has_a_shipped_sweep(name):
    assert plan.load(name, ()).model.name == name


def test_the_t_maze_cue_is_read_only_when_it_pays():
    found = means("t_maze", 120, cue_validity=[0.5, 0.98], loss=[-4, -1])
    assert found.cue_first[0.98, -4] > 0.95
    assert found.wins[0.98, -4] == pytest.approx(0.98 * 0.95 + 0.02 * 0.05, abs=0.03)
    assert found.wins[0.5, -4] + found.losses[0.5, -4] < 0.05
    assert found.gambles[0.5, -1] > 0.95
    assert found.wins[0.5, -1] == pytest.approx(0.5, abs=0.05)


def test_the_oddball_response_is_the_surprise_at_the_learned_rate():
    found = means(
        "oddball", 2000, 1000, deviant_rate=[0.1, 0.5], gamma_A=[0.25, 1], audibility=[1, 0.98]
    )
    for rate in (0.1, 0.5):
        clear = found.loc[rate, 1, 1]
        # Forgetting 0.01 keeps 100 counts, beside one prior count for each tone.
        expected = (100 * rate + 1) / 102
        assert clear.expected_rate == pytest.approx(expected, abs=0.01)
        assert clear.deviant_response == pytest.approx(-np.log(expected), abs=0.06)
    assert found.deviant_response[0.1, 0.25, 0.98] < found.deviant_response[0.1, 1, 0.98] / 3


def test_go_no_go_errors_follow_habit_until_they_cost():
    found = means("go_no_go", 800, press_habit=[0.5, 0.9], gamma_C=[0, 8])
    for habit in (0.5, 0.9):
        assert found.commission_errors[habit, 0] == pytest.approx(habit, abs=0.03)
        assert found.omission_errors[habit, 0] == pytest.approx(1 - habit, abs=0.03)
        # What is left are the signals that were misread.
        assert found.correct[habit, 8] == pytest.approx(0.95, abs=0.01)
    assert found.effort[0.9, 0] < 1e-4 < found.effort[0.9, 8]


def test_the_bandits_best_forgetting_rises_with_volatility():
    found = means("volatile_bandit", 2000, volatility=[0.002, 0.1], forgetting=[0, 0.03, 0.3, 1])
    assert found.better_arm[0.002].idxmax() == 0.03
    assert found.better_arm[0.1].idxmax() == 0.3
    assert found.better_arm[0.1, 0] == pytest.approx(0.5, abs=0.03)


def test_the_grid_worlds_goal_pulls_within_the_horizon():
    found = means("grid_world", 120, agents=16, horizon=[1, 3])
    assert found.arrived[3] > 2 * found.arrived[1]
    assert found.in_pit.max() < 0.01


def test_inferred_mpe_precisions_follow_the_world():
    model = aif.models.builtin("mpe_inferred")
    wiring = model.wiring()
    inferred = {site: node for site, node in wiring.nodes.items() if node.precision.inferred}
    assert sorted(site.kind for site in inferred) == list("ABCG")
    assert {(n.level, n.link.message) for n in inferred.values()} == {("perception", "charge")}
    found = means("mpe_inferred", 400, 100, world_gamma_B=[0.25, 1, 2], gamma_A1=[2])
    assert np.isfinite(found.values).all()
    assert found.inferred_gamma_B.is_monotonic_increasing
    assert found.inferred_gamma_B[2, 2] > 2 * found.inferred_gamma_B[0.25, 2]
