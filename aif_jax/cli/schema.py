"""`aif-jax schema`."""

import json


def command() -> None:
    """Print the JSON Schema of model files, for an editor: aif-jax schema > model.schema.json"""
    from aif_jax.generative.schema import model_schema

    print(json.dumps(model_schema(), indent=1))
