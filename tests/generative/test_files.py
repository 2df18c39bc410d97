import pickle

import pytest

from aif_jax.errors import InputError
from aif_jax.generative import files
from aif_jax.generative.description import Description

CLEAN = "name: m\nparameters:\n  rate: {default: 1e-3, min: 0}\nmeasures: {focus: rate}\n"


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "model.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [CLEAN, CLEAN.encode("utf-8-sig"), CLEAN.encode("utf-16"), CLEAN.replace("\n", "\r\n\r\n")],
)
def test_files_as_editors_save_them_read_the_same(saved, content):
    assert files.load(saved(content), Description).parameters["rate"].default == 0.001


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("default", "defualt"), r":3: parameters.rate.defualt: .* mean 'default'"),
        (CLEAN.replace("min: 0", "min: true"), r":3: parameters.rate.min: expected a valid number"),
        (CLEAN.replace("1e-3", ".inf"), r":3: parameters.rate.default: expected a finite"),
        (CLEAN + "regimes:\n- name: a\n  when: focsu < 1", r":7: regimes.0.when: .* mean 'focus'"),
        (CLEAN + "regimes:\n- when: focus < 1", r":6: regimes.0: the key 'name' is missing"),
        (CLEAN + "name: again", r":5: .*duplicate key"),
        (CLEAN.replace("  rate", "\trate"), r":3: .*spaces, not tabs"),
        ("name: caf\xe9".encode("latin-1"), "Save it as UTF-8"),
        ("# nothing\n", "is empty"),
        ("- a\n- b", "expected keys with values"),
        ("a: &a [*a]", "refers to itself"),
        ("a: !!python/object:os.PathLike {}", "not valid YAML"),
        (CLEAN.replace("1e-3", "0,001"), r":3: 0,001 is ambiguous"),
        (CLEAN + "a: [0,25, 1]", r":5: 0,25 is ambiguous"),
        (CLEAN.replace("min: 0", "min: '0'"), r":3: .* Remove the quotes"),
        (CLEAN.replace("min: 0", "min: 1/8"), r":3: .* as a decimal"),
        (CLEAN.replace("name: ", "name:\xa0"), r":2: .* no-break space"),
        (CLEAN.replace("name: ", "name:"), r":2: .* space after each key's colon"),
        ("#" * (files.MAX_BYTES + 1), "larger than 1 MiB"),
    ],
    ids=range(19),
)
def test_a_fault_is_named_with_its_file_and_line(saved, content, message):
    with pytest.raises(
        InputError, match="model.yaml" + ("" if message[0] == ":" else ".*") + message
    ):
        files.load(saved(content), Description)


def test_commas_without_spaces_still_separate_numbers(saved):
    read = files.read_yaml(saved("a: [[1,0], [0,25,1], [0.5,1, 2]]"))
    assert read == {"a": [[1, 0], [0, 25, 1], [0.5, 1, 2]]}


def test_aliases_are_counted_without_being_expanded(saved):
    lines = ["a0: &a0 [1, 1]", *(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]" for i in range(60))]
    with pytest.raises(InputError, match="aliases expand"):
        files.read_yaml(saved("\n".join(lines)))
    assert files.read_yaml(saved("\n".join(lines[:2])))["a1"] == [[1, 1], [1, 1]]


def test_errors_survive_the_trip_between_processes(tmp_path):
    with pytest.raises(InputError, match="No such file") as caught:
        files.read_yaml(tmp_path / "absent.yaml")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
