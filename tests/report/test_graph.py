import itertools

import pytest
from typer.testing import CliRunner

import aif_jax as aif
from aif_jax.cli import app
from aif_jax.report.graph import lay_out


def test_the_graph_of_figure_2_has_four_inferred_precisions_that_report_upward():
    graph = lay_out(aif.models.builtin("mpe_inferred").wiring())
    pairs = {
        role: {
            (graph.shapes[a.start].text, graph.shapes[a.end].text)
            for a in graph.arrows
            if a.role == role and 0 in (graph.shapes[a.start].level, graph.shapes[a.end].level)
        }
        for role in ("link", "message")
    }
    expected = {("attention", "γA"), ("expectation", "γB"), ("stance", "γC"), ("mood", "γG")}
    assert pairs == {"link": expected, "message": {pair[::-1] for pair in expected}}
    marked = {shape.text for shape in graph.shapes.values() if shape.marked}
    assert marked == {"γA", "γB", "γC", "γG", "mood"}
    for first, second in itertools.combinations(graph.shapes.values(), 2):
        assert max(abs(first.x - second.x), abs(first.y - second.y)) > 0.27


def test_check_prints_the_model_and_draws_it(tmp_path):
    model, picture = tmp_path / "coin.yaml", tmp_path / "graph.svg"
    model.write_text(
        "name: $5 <coin>\nlevels:\n  mind:\n    factors: {side: {states: 2}}\n"
        "    modalities: {seen: {outcomes: 2, A: channel(0.9)}}\n"
    )
    result = CliRunner().invoke(app, ["check", str(model), "--graph", str(picture)])
    assert result.exit_code == 0
    assert "outcome  seen (2) <- side" in result.stdout
    assert all(text in picture.read_text() for text in (">seen<", ">$5 &lt;coin&gt;<"))


def test_what_cannot_be_drawn_is_refused(tmp_path):
    with pytest.raises(aif.InputError, match="End its name with"):
        aif.draw_model(aif.models.mpe(), tmp_path / "model.yaml")
    with pytest.raises(aif.InputError, match="made of levels"):
        aif.draw_model(aif.models.builtin("hoss"), tmp_path / "hoss.png")
    assert not list(tmp_path.iterdir())
