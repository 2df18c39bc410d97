"""Features together, at levels above the first."""

import jax
import numpy as np
import pytest
from oracles import one_level

import aif_jax as aif
from aif_jax.bench.workloads import standard


def test_an_upper_level_learns_all_four_tables_beneath_a_link():
    data = one_level({"s": {"states": 2}}, {"o": {"outcomes": 2, "A": "channel(0.8)"}})
    learns = {"confidence": 1}
    data["levels"]["above"] = {
        "factors": {
            "focus": {"states": 2, "controls": "mental", "B": "flip(0.4, 0.4)"}
            | {"learn_B": learns, "learn_D": learns}
        },
        "modalities": {
            "felt": {"outcomes": 2, "A": "channel(0.99)", "learn_A": {"confidence": 999}}
        },
        "controls": {"mental": {"actions": 2}},
        "learn_E": learns,
    }
    link = {
        "factor": "focus",
        "sets": "gamma_A",
        "of": "o",
        "gains": [2, 0.5],
        "message": "evidence",
    }
    process = {"factors": {"focus": {"B": "flip(0.1, 0.3)", "D": [0.2, 0.8]}}}
    model = aif.Model(**data, links=[link], process=process, trial_length=10)
    found = aif.simulate(model, 3000, 16).mean("agent")
    gained = found[list(prior := aif.prior_counts(model))] - prior
    totals = [
        gained[f"counts_{name}"].sum() for name in ("A_felt", "B_focus", "D_focus", "E_above")
    ]
    np.testing.assert_allclose(totals, [3000, 2700, 300, 3000], rtol=1e-3)
    moves = found.counts_B_focus.sum("actions_mental").values
    np.testing.assert_allclose(moves / moves.sum(0), [[0.9, 0.3], [0.1, 0.7]], atol=0.02)
    assert found.counts_D_focus[0] / 301 == pytest.approx(0.2, abs=0.02)


def test_inferred_policy_precision_is_unbiased_for_an_agent_that_acts_by_it():
    factor = {"states": 2, "controls": "u", "B": {"u=0": [0.9, 0.1], "u=1": [0.1, 0.9]}}
    modality = {"outcomes": 2, "A": "channel(0.9)", "C": {"log": [0.5, 0]}}
    level = {"gamma_G": {"value": 1, "inferred": True, "memory": 1}}
    data = one_level({"s": factor}, {"o": modality}, {"u": {"actions": 2}}, level)
    model = aif.Model(**data, measures={"rate": "1 / gamma_G.agent", "gamma": "gamma_G.agent"})
    found = aif.simulate(model, 400, 64)
    assert found.rate.mean() == pytest.approx(1, abs=0.02)
    assert found.gamma.std() > 1e-3


@pytest.mark.parametrize("name", ["tiny", "tmaze", "grid", "factored"])
def test_features_that_are_off_add_nothing_to_a_workloads_state(name):
    engine = aif.Engine(standard()[name].model())
    noise = np.zeros((engine.draws, 1), np.float32)
    state = jax.eval_shape(lambda: engine.start(engine.prepare({}), noise))
    assert len(jax.tree.leaves(state)) == len(state.world) + len(state.priors)
