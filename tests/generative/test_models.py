"""Model files: what they mean, and how their faults are reported."""

import json
import pickle
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import one_level

import aif_jax as aif
from aif_jax.generative.tables import Axis, Table

CLEAN = """\
name: café
parameters:
  noise: {default: 1e-3, min: 0, max: 1}
levels:
  low:
    factors:
      météo:
        states: [sun, rain]
        controls: act
        B:
          wait: flip(0.1, 0.3)
          dance: rain
    modalities:
      sky:
        outcomes: [blue, grey]
        A: channel(1 - noise)
        C: {log: {blue: 2}}
    controls:
      act: {actions: [wait, dance]}
    horizon: 2
  high:
    factors:
      focus: {states: [on, off]}
links:
  - factor: focus
    sets: gamma_A
    of: sky
    gains: [2, 0.5]
measures:
  sunny: true.météo.sun
"""


@pytest.fixture
def load(tmp_path):
    def from_text(content, name="model.yaml"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return aif.models.load(tmp_path / name)

    return from_text


def table(model, kind, name):
    return model.wiring().of_kind(kind)[name].table.build(model.resolve({}))[..., 0]


def test_a_file_means_these_arrays(load):
    model = load(CLEAN)
    np.testing.assert_allclose(table(model, "A", "sky"), [[0.999, 0.001], [0.001, 0.999]])
    np.testing.assert_allclose(table(model, "C", "sky"), [2, 0])
    moves = np.moveaxis(table(model, "B", "météo"), -1, 0)
    np.testing.assert_allclose(moves, [[[0.9, 0.3], [0.1, 0.7]], [[0, 0], [1, 1]]])
    assert model.wiring().states["focus"].labels == ("on", "off")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "  \n\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("1e-3", "0.001"),
        CLEAN.replace("1e-3", "1E-03"),
        CLEAN.replace("météo", "me\u0301te\u0301o"),
        f"---\n# a comment\n{CLEAN}...",
    ],
    ids=["crlf", "blanks", "bom", "utf-16", "decimal", "exponent", "decomposed accents", "markers"],
)
def test_a_file_as_people_save_it_is_the_same_model(load, content):
    found, clean = load(content), load(CLEAN)
    assert (found.levels, found.parameters) == (clean.levels, clean.parameters)
    assert found.reads == clean.reads


def test_a_model_survives_json_and_pickle(load):
    model = load(CLEAN)
    assert aif.models.from_description(json.loads(json.dumps(aif.models.describe(model)))) == model
    assert pickle.loads(pickle.dumps(model)) == model != model.with_defaults(noise=0.1)


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("outcomes:", "outcome:", 15, "Did you mean 'outcomes'"),
        ("[sun, rain]", "[sun, sun]", 8, "'sun' is listed twice"),
        ("[sun, rain]", "[sun, light rain]", 8, "'light rain' is not a name"),
        ("controls: act", "controls: akt", 9, "Did you mean 'act'"),
        ("dance: rain", "danse: rain", 12, "Did you mean 'dance'"),
        ("dance: rain", "dance: snow", 12, "unknown table 'snow'"),
        ("          dance: rain\n", "", 10, "nothing is given for act=dance"),
        ("dance: rain", "dance: [0.2, 0.3, 0.5]", 12, "has shape (3,)"),
        ("dance: rain", "dance: [[1, 1], [0]]", 12, "ragged"),
        ("dance: rain", "dance: [yes, 0]", 10, "unknown name 'yes'"),
        ("dance: rain", "dance: [true, 0]", 12, "not True"),
        ("dance: rain", "dance:", 12, "is empty"),
        ("dance: rain", "dance: [0.5, 0.6]", 12, "(météo=sun, act=dance) sums to 1.1"),
        ("flip(0.1, 0.3)", "flip(1.1, 0.3)", 11, "is -0.1"),
        ("1 - noise", "1 - nose", 16, "Did you mean 'noise'"),
        ("1 - noise", "1 + noise", 16, "That is with noise = 0.001"),
        ("{log: {blue: 2}}", "[2, 0]", 17, "say what these are"),
        ("blue: 2", "bleu: 2", 17, "Did you mean 'blue'"),
        ("default: 1e-3", "default: 2", 3, "Use 1 or less"),
        ("default: 1e-3", "default: noise", 2, "defaults follow each other"),
        ("horizon: 2", "horizon: 1.5", 20, "not a whole number"),
        ("horizon: 2", "horizon: noise", 20, "structural: true"),
        ("horizon: 2", "horizon: 30", 20, "policies"),
        ("horizon: 2", "policies: [[wait], [sing]]", 20, "unknown action of act 'sing'"),
        ("focus: {", "météo: {", 23, "another level has this name"),
        ("{states: [on, off]}", "{states: 3000}", 23, "the limit is 4,194,304"),
        ("[2, 0.5]", "[2]", 28, "one gain for each of on, off"),
        ("[2, 0.5]", "[2, -1]", 28, "-1 is out of range"),
        ("of: sky", "of: météo", 27, "unknown owner of gamma_A"),
        ("sets: gamma_A", "sets: gamma_a", 26, "Did you mean 'gamma_A'"),
        ("météo.sun", "météo.snow", 30, "unknown name"),
        ("sunny:", "noise:", 30, "cannot have this name"),
    ],
    ids=range(32),
)
def test_a_fault_gives_its_file_line_and_cause(load, old, new, line, message):
    with pytest.raises(aif.InputError, match=rf"model\.yaml:{line}: .*{re.escape(message)}"):
        load(CLEAN.replace(old, new))


def test_a_file_extends_another(load):
    base = load(CLEAN, "base.yaml")
    changes = """\
extends: base.yaml
parameters: {noise: 0.2}
levels:
  low:
    factors:
      météo: {B: {dance: sun, otherwise: identity}}
links:
  gamma_A.sky: null
  gamma_B.météo: {factor: focus, gains: [1, 3]}
measures: {sunny: null}
"""
    model = load(changes)
    assert (model.parameters["noise"].default, model.parameters["noise"].max) == (0.2, 1)
    np.testing.assert_allclose(table(model, "B", "météo")[..., 0], np.eye(2))
    assert model.levels["low"].modalities == base.levels["low"].modalities
    assert [(link.sets, link.of) for link in model.links] == [("gamma_B", ("météo",))]
    assert "sunny" not in model.measures
    for old, new, message in [
        ("[1, 3]", "[1]", r":9: links\.gamma_B\.météo\.gains: give one gain"),
        ("gamma_A.sky", "gamma_A.ski", ":8: .*Did you mean 'gamma_A.sky'"),
        ("sunny", "suny", ":10: .*Did you mean 'sunny'"),
        ("base.yaml", "model.yaml", ":1: .*leads back to this file"),
        ("base.yaml", "mpee", ":1: .*Did you mean 'mpe'"),
    ]:
        with pytest.raises(aif.InputError, match=message):
            load(changes.replace(old, new))


@given(st.lists(st.integers(1, 3), min_size=2, max_size=4), st.randoms())
def test_a_table_by_labels_in_any_order_equals_its_array(shape, random):
    axes = [Axis(f"x{i}", tuple(f"x{i}_{j}" for j in range(n))) for i, n in enumerate(shape)]
    array = np.arange(np.prod(shape), dtype=float).reshape(shape)

    def by_labels(part, conditions):
        if not conditions:
            return dict(zip(axes[0].labels, part.tolist(), strict=True))
        chosen = random.randrange(len(conditions))
        others = conditions[:chosen] + conditions[chosen + 1 :]
        labels = enumerate(conditions[chosen].labels)
        return {label: by_labels(part.take(i, 1 + chosen), others) for i, label in labels}

    np.testing.assert_array_equal(Table(by_labels(array, axes[1:]), axes, (), "log").numbers, array)


def test_a_swept_value_is_checked_in_every_table_and_at_every_turn_of_a_schedule():
    factor = {"states": 2, "D": ["p", "1 - p"]}
    model = aif.Model(**one_level({"s": factor}, {}, parameters={"p": 0.5}))
    with pytest.raises(aif.InputError, match=r"is -0\.5; .* with p = 1\.5"):
        model.check({"p": [0.2, 1.5]})
    with pytest.raises(aif.InputError, match=r"with p = 2"):
        model.with_schedules({"p": {"at": [0, 500], "values": [0.5, 2]}})


def test_a_search_too_large_for_memory_is_refused():
    level = {"horizon": 8, "sophisticated": {}}
    factor, modality = {"states": 4, "controls": "u"}, {"outcomes": 8, "A": "uniform"}
    with pytest.raises(aif.InputError, match=r"horizon: one agent's step needs about \S+ GiB"):
        aif.Model(**one_level({"s": factor}, {"o": modality}, {"u": {"actions": 4}}, level))
