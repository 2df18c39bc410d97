import json
from pathlib import Path

import jsonschema
import pytest
from typer.testing import CliRunner

import aif_jax as aif
from aif_jax.cli import app
from aif_jax.generative.files import read_yaml
from aif_jax.generative.schema import model_schema

ROOT = Path(__file__).parents[2]
VALIDATOR = jsonschema.Draft202012Validator(model_schema())


def test_the_published_schema_is_current():
    published = json.loads((ROOT / "docs" / "model.schema.json").read_bytes())
    printed = json.loads(CliRunner().invoke(app, ["schema"]).stdout)
    assert published == printed, "run: aif-jax schema > docs/model.schema.json"
    VALIDATOR.check_schema(published)


def test_every_shipped_model_of_levels_meets_it():
    names = [name for name in aif.models.names() if isinstance(aif.models.builtin(name), aif.Model)]
    assert {"mpe", "mpe_inferred", "t_maze"} <= set(names)
    for name in names:
        written = read_yaml(ROOT / "aif_jax" / "models" / f"{name}.yaml")
        VALIDATOR.validate(json.loads(json.dumps(written)))


@pytest.mark.parametrize(
    "data",
    [
        {"name": "no levels"},
        {"levels": {"a": {"factors": {"s": {"states": 2, "gama_B": 1}}}}},
        {"levels": {"a": {"factors": {"s": {"states": 2}}, "inference": "fast"}}},
        {"extends": "mpe", "levels": {"mind": {"horizn": 2}}},
        {"extends": "mpe", "links": {"gamma_A.sense": {"message": "shout"}}},
    ],
)
def test_it_marks_slips(data):
    assert not VALIDATOR.is_valid(data)
