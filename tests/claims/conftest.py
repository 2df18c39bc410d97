import json

import pytest

# A coin that is seen as it falls, so every measure has a closed form.
COIN = {
    "parameters": {
        "p": {"default": 0.5, "min": 0, "max": 1},
        "lift": {"default": 0, "min": 0, "max": 1},
        "works": {"default": 1},
        "x": {"default": 1},
        "y": {"default": 1},
        "chance": {"default": "p + (1 - p) * lift * works", "min": 0, "max": 1},
    },
    "levels": {
        "world": {
            "factors": {"coin": {"states": ["heads", "tails"], "B": "flip(1 - chance, chance)"}},
            "modalities": {"seen": {"outcomes": ["heads", "tails"], "A": "identity"}},
            "horizon": 0,
        }
    },
    "measures": {"heads": "true.coin.heads", "bowl": "log(x / 3) ** 2 + (y - 0.2) ** 2"},
    "regimes": [{"name": "lucky", "when": "heads > 0.6"}, {"name": "plain"}],
}


@pytest.fixture
def experiment(tmp_path):
    """Write an experiment on the coin, with some keys changed, and return its path."""

    def write(name="coin", **changes):
        data = {
            "claim": "Lifting gives more heads.",
            "model": COIN,
            "agents": 256,
            "steps": 101,
            "burn_in": 1,
            "conditions": {"base": {}, "lifted": {"lift": 0.4}},
            "tests": [
                {
                    "says": "More heads",
                    "effect": "lifted.heads - base.heads",
                    "at_least": 0.05,
                    "role": "central",
                }
            ],
            "control": {"cut": "Lifting does nothing.", "params": {"works": 0}},
            "robustness": {"contexts": {}, "variant": None, "perturb": ["p"], "perturbations": 16},
        }
        robustness = data["robustness"] | changes.pop("robustness", {})
        path = tmp_path / f"{name}.yaml"
        path.write_text(json.dumps(data | changes | {"robustness": robustness}, indent=1))
        return path

    return write
