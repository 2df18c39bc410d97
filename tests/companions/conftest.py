import functools
import json
from pathlib import Path

import pytest

import aif_jax as aif


@pytest.fixture(scope="session")
def reference():
    folder = Path(__file__).parents[1] / "reference"
    return functools.cache(lambda name: json.loads((folder / f"{name}.json").read_text("utf-8")))


@pytest.fixture(scope="session")
def reproduced(tmp_path_factory):
    """Run each paper once, and check that it wrote what it lists."""

    @functools.cache
    def run(paper, agents):
        folder = tmp_path_factory.mktemp(paper)
        done = aif.reproduce(paper, folder, agents=agents)
        assert sorted(done.files) == sorted(folder.glob(f"{paper}_*"))
        assert any(path.suffix == ".png" for path in done.files)
        return done.tables

    return run
