"""The manual: its examples run, its links lead somewhere, and its references are whole."""

import inspect
import re
import shlex
from pathlib import Path

import jax
import numpy as np
import pytest
from typer.testing import CliRunner

import aif_jax as aif
from aif_jax.cli import app
from aif_jax.generative import description, parts
from aif_jax.generative.quantities import quantity_names

DOCS = Path(__file__).parents[1] / "docs"
NUMBER = r"-?\d+\.?\d*(?:e-?\d+)?"
WITH_EXAMPLES = ["../README", "tutorial", "models", "pymdp", "smoothing", "reduction"]
WITH_EXAMPLES += ["mental-action", "hoss", "amortised", "glossary"]


def page(name):
    return (DOCS / f"{name}.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", WITH_EXAMPLES)
@pytest.mark.usefixtures("_as_in_a_users_session")
def test_a_pages_examples_run_and_print_what_it_shows(name, capsys):
    names, printed, compared = {}, "", 0
    for language, text in re.findall(r"```(\w+)\n(.*?)```", page(name), re.DOTALL):
        if language == "yaml" and (file := re.match(r"# (\S+\.yaml)\n", text)):
            Path(file[1]).write_text(text, encoding="utf-8")
        elif language == "bash":
            result = CliRunner().invoke(app, shlex.split(text)[1:])
            assert result.exit_code == 0, result.output
        elif language == "python":
            exec(text, names)
            printed = capsys.readouterr().out
        elif language == "text":
            found, shown = (np.array(re.findall(NUMBER, t), float) for t in (printed, text))
            # Another machine may round, and so draw, a little differently.
            np.testing.assert_allclose(found, shown, rtol=0.05, atol=0.025, err_msg=printed)
            compared += 1
    assert compared


@pytest.fixture
def _as_in_a_users_session(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with jax.numpy_rank_promotion("allow"):
        yield


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings}


def test_every_link_leads_somewhere():
    broken = []
    for path in [*DOCS.glob("*.md"), *DOCS.parent.glob("*.md")]:
        for link in re.findall(r'(?:\]\(|src=")([^)":]+)[)"]', path.read_text(encoding="utf-8")):
            file, _, anchor = link.partition("#")
            target = path.parent / file if file else path
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{path.name}: {link}")
    assert broken == []


def test_the_reference_has_every_key_and_quantity():
    records = [
        record
        for module in (parts, description)
        for record in vars(module).values()
        if inspect.isclass(record) and issubclass(record, description.Record)
    ]
    keys = {key for record in (*records, aif.Model) for key in record.model_fields}
    quantities = {name.partition(".")[0] for name in quantity_names(aif.models.mpe().wiring())}
    assert {"action_precision", "accuracy"} <= keys | quantities
    assert [n for n in keys | quantities if not re.search(rf"`{n}\b", page("models"))] == []


def public_names(module, prefix=""):
    for name in module.__all__:
        value = getattr(module, name)
        if inspect.ismodule(value):
            yield from public_names(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def test_the_api_reference_has_every_public_name_and_no_other():
    rows = dict(re.findall(r"^\| `([\w.]+)(\([^`]*\))?`", page("api"), re.MULTILINE))
    public = dict(public_names(aif))
    assert sorted(rows) == sorted(public)
    for name, value in public.items():
        assert inspect.getdoc(value), f"{name} has no docstring"
        if inspect.isfunction(value):
            shown = re.findall(r"(?:\(|, )\**(\w+)", rows[name])
            assert shown == list(inspect.signature(value).parameters)[: len(shown)], name
