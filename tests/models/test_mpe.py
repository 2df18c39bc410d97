import numpy as np
import pytest
from oracles import reference

import aif_jax as aif
from aif_jax.bench import numpy_mpe
from aif_jax.generative.expressions import evaluate

CELLS = reference("mpe_cells")
CORNER = {"gamma_A2": 4, "gamma_C": 0.125, "gamma_B": 0.125}
SETTINGS = [cell["params"] for cell in CELLS["cells"]] + [
    CORNER | {"gamma_A1": 0.05},
    CORNER | {"gamma_A3": 0},
]
AGENTS = 1024


@pytest.fixture(scope="module")
def cells():
    model = aif.models.mpe()
    names = set().union(*SETTINGS)
    params = {
        n: np.repeat([s.get(n, model.parameters[n].default) for s in SETTINGS], AGENTS)
        for n in names
    }
    found = aif.simulate(model, CELLS["steps"], burn_in=CELLS["burn_in"], params=params)
    return [found.isel(agent=slice(i * AGENTS, (i + 1) * AGENTS)) for i in range(len(SETTINGS))]


def regime(cell):
    means = {name: float(value) for name, value in cell.mean().items()}
    return next(
        r.name for r in aif.models.mpe().regimes if r.when is None or evaluate(r.when, means)
    )


@pytest.mark.parametrize("index", range(len(CELLS["cells"])))
def test_measures_agree_with_a_separate_implementation(cells, index):
    expected = CELLS["cells"][index]
    for name, mean in expected["mean"].items():
        found = cells[index][name].values
        error = np.hypot(found.std() / np.sqrt(AGENTS), expected["standard_error"][name])
        assert abs(found.mean() - mean) < 4 * error + 1e-4, name


def test_regimes_of_the_reference_cells(cells):
    assert list(map(regime, cells[:7])) == [
        "mpe_mode", "dull", "effortful", "conceptual", "distracted", "distracted", "mpe_absorption",
    ]  # fmt: skip


def test_a_blind_agent_and_one_without_a_third_level_are_not_mpe(cells):
    assert list(map(regime, cells[7:])) == ["blank", "dull"]


def test_the_terms_of_g_and_the_shares_of_actions_add_up(cells):
    cell = cells[4]
    for level in "12":
        parts = cell[f"risk_{level}"] + cell[f"ambiguity_{level}"]
        np.testing.assert_allclose(parts, cell[f"expected_free_energy_{level}"], rtol=1e-5)
    shares = sum(cell[f"share_{action}"] for action in ("let_be", "refocus", "open", "release"))
    np.testing.assert_allclose(shares, 1, rtol=1e-5)


def test_every_step_matches_the_numpy_version_given_the_same_draws():
    rng = np.random.default_rng(0)
    params = {name: rng.uniform(0.2, 3, 24) for name in ("gamma_A2", "gamma_C", "gamma_B")}
    found = aif.simulate(aif.models.mpe(), 60, params=params, trace=True)
    drawn = {f"action_{c}": found.action.sel(control=c).values for c in ("overt", "mental")}
    drawn |= {n: v.values for n, v in found.items() if v.attrs["role"] in ("state", "observation")}
    step = -1

    def choose(name, _):
        return drawn[name][:, min(step + name.startswith("state_"), 59)]

    mind = numpy_mpe.Mind(*params.values(), choose)
    for step in range(60):
        for name, expected in mind.step().items():
            np.testing.assert_allclose(found[name][:, step], expected, atol=5e-5, err_msg=name)

    distracted = drawn["state_attention"] == 1
    onsets = (distracted[:, 1:] & ~distracted[:, :-1]).sum(1)
    means = aif.simulate(aif.models.mpe(), 60, params=params)
    lengths = distracted.sum(1) / np.where(onsets, onsets, np.nan)
    np.testing.assert_allclose(means.distraction_length, lengths, rtol=1e-5)


def test_replay_asks_for_the_true_states_that_precisions_follow():
    with pytest.raises(aif.InputError, match="follows the true state of 'attention'"):
        aif.replay(aif.models.mpe(), [[0] * 5], [[0, 0]])
