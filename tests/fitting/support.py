"""Small studies, and their likelihoods in plain NumPy."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from aif_jax.analysis.fitting import reading, study
from aif_jax.analysis.fitting.likelihood import Likelihood

# A cue is seen for certain, and a choice that matches it wins. The log odds of that choice are
# gamma_G × win, beside the habit's.
CUED = {
    "parameters": {"gamma_G": 1, "win": 1, "habit": {"default": 0.5, "min": 0, "max": 1}},
    "levels": {
        "task": {
            "factors": {
                "side": {"states": ["left", "right"], "B": "uniform"},
                "result": {
                    "states": ["won", "lost"],
                    "parents": "side",
                    "controls": "key",
                    "B": {
                        "key=left": {"left": "won", "right": "lost"},
                        "key=right": {"left": "lost", "right": "won"},
                    },
                },
            },
            "modalities": {
                "cue": {"outcomes": ["left", "right"], "parents": "side", "A": "identity"},
                "pay": {
                    "outcomes": ["won", "lost"],
                    "parents": "result",
                    "A": "identity",
                    "C": {"log": ["win", 0]},
                },
            },
            "controls": {"key": {"actions": ["left", "right"], "habit": ["1 - habit", "habit"]}},
            "gamma_G": "gamma_G",
        }
    },
}
LOGNORMAL = {"prior": "lognormal", "median": 1, "sigma": 0.6}


def cued(**changes):
    columns = {"cue": {"observation": "cue"}, "key": {"action": "key"}}
    fit = {"gamma_G": LOGNORMAL, "habit": {"prior": "beta", "a": 3, "b": 3}}
    return {"model": CUED, "fit": fit, "columns": columns} | changes


def cued_table(gammas, habits, trials, seed=0):
    rng, tables = np.random.default_rng(seed), []
    for number, (gamma, habit, count) in enumerate(np.broadcast(gammas, habits, trials)):
        cue = rng.integers(2, size=count)
        key = rng.random(count) < expit(logit(habit) + gamma * (2 * cue - 1))
        sides = np.array(["left", "right"])
        rows = {"trial": np.arange(1, count + 1), "cue": sides[cue], "key": sides[key * 1]}
        tables.append(pd.DataFrame({"participant": f"p{number}"} | rows))
    return pd.concat(tables, ignore_index=True)


def cued_log_likelihood(rows, gamma, habit):
    counts = rows.groupby(["cue", "key"]).size()
    sign = {"left": -1, "right": 1}
    return sum(
        count * np.log(expit(sign[key] * (logit(habit) + gamma * sign[cue])))
        for (cue, key), count in counts.items()
    )


def likelihood_of(config, table, changes=None):
    checked = study.load(config, changes)
    return Likelihood(checked.main, reading.read(table, checked))


def tempered(p, gamma):
    return expit(gamma * logit(p))


def enumerated(rows, gamma_C, press_habit, gamma_A2, gamma_B, habit, given=()):
    """Sum the go/no-go model's probability over every path of attention, feeling and mental action.

    A column that `rows` has picks out the paths that agree with it. Its probability counts, unless
    it is among `given`.
    """
    weight, focused, go, feels = np.ones(1), np.array([True]), np.array([0.7]), np.ones(1)
    inner = tempered(0.75, gamma_A2)

    def branch(name, first, chance, row, *carried):
        value = np.repeat([True, False], len(chance))
        share = np.concatenate([chance, 1 - chance])
        if name in row:
            share = (value == (row[name] == first)) * (1 if name in given else share)
        kept = share > 0
        return value[kept], share[kept], *(np.tile(array, 2)[kept] for array in carried)

    def bayes(prior, likelihood):
        return expit(logit(prior) + logit(likelihood))

    def returning(belief, rate):
        return belief * 0.95 + (1 - belief) * rate

    def cost(belief):
        seen = belief * inner + (1 - belief) * (1 - inner)
        return seen * np.log(seen) + (1 - seen) * (np.log(1 - seen) + 2)

    records = rows.to_dict("records")
    for row, after in zip(records, [*records[1:], {}], strict=True):
        chance = np.where(focused, inner, 1 - inner)
        felt, share, weight, focused, go, feels = branch(
            "felt", "focused", chance, row, weight, focused, go, feels
        )
        feels = bayes(feels, np.where(felt, inner, 1 - inner))
        sight = tempered(0.95, np.where(focused, 2, 0.25))
        go = bayes(go, sight if row["stimulus"] == "go" else 1 - sight)
        press = expit(logit(press_habit) + 4 * gamma_C * (2 * go - 1))
        weight = weight * share * {"press": press, "withhold": 1 - press}.get(row["response"], 1)
        if row["probe"]:
            cuts = np.array([-np.inf, 0.25, 0.5, 0.75, np.inf])[int(row["probe"]) - 1 :]
            weight = weight * (expit((cuts[1] - feels) / 0.1) - expit((cuts[0] - feels) / 0.1))
        urge = cost(returning(feels, 0.02)) - cost(returning(feels, 0.3))
        refocus, share, weight, focused, go, feels = branch(
            "mental", "refocus", expit(logit(habit) + urge), row, weight, focused, go, feels
        )
        rate, weight = np.where(refocus, 0.3, 0.02), weight * share
        go = go * tempered(0.85, gamma_B) + (1 - go) * tempered(0.4, gamma_B)
        focused, share, weight, go, feels = branch(
            "attention",
            "focused",
            returning(focused, rate),
            after,
            weight,
            go,
            returning(feels, rate),
        )
        weight = weight * share
    return np.log(weight.sum())


POINT = {"gamma_C": 0.6, "press_habit": 0.7, "gamma_A2": 1.8, "gamma_B": 1.4, "habit": 0.35}
SESSION = pd.DataFrame(
    {
        "participant": "a",
        "trial": range(1, 8),
        "stimulus": ["go", "go", "no_go", "no_go", "go", "no_go", "go"],
        "response": ["press", "withhold", "press", "", "press", "withhold", "press"],
        "probe": ["", "", "3", "", "1", "", "4"],
    }
)
