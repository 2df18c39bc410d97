import json
from html.parser import HTMLParser

import pytest
from typer.testing import CliRunner

import aif_jax as aif
from aif_jax.cli import app

HOSTILE = "<script>alert(1)</script> ![x](http://example.invalid/x.png) a|b *c* $x$"
FIGURE = [
    {"show": ["heads", "lucky"]},
    {"show": "heads", "across": {"p": [0.2, 0.8]}, "title": HOSTILE},
    {"show": "regime", "of": "base", "across": {"p": [0.1, 0.5], "lift": [0, 0.9]}},
]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.addresses += [value for key, value in attrs if key in ("src", "href")]

    def handle_data(self, data):
        self.text.append(data)


def claims(*arguments):
    return CliRunner().invoke(app, ["claims", *map(str, arguments)])


def test_files_hold_the_verdict_and_keep_text_as_text(experiment, tmp_path):
    out = tmp_path / "out"
    result = claims(experiment(claim=HOSTILE, figure=FIGURE), "--out", out, "--format", "svg")
    assert result.exit_code == 0, result.output
    (record,) = json.loads((out / "claims.json").read_text("utf-8"))
    assert (record["id"], record["verdict"]) == ("coin", "supported")
    assert record["interval"][0] < record["effect"] < record["interval"][1]
    assert record["panels"][1][0]["mean"] == pytest.approx([0.2, 0.8], abs=0.02)
    assert record["panels"][2][0]["mean"] == [["plain", "lucky"], ["plain", "lucky"]]
    assert (out / "figures/coin.svg").is_file()
    page = Page(out / "report.html")
    assert HOSTILE in page.text and "script" not in page.tags
    assert [address[:10] for address in page.addresses] == ["#coin", "data:image"]


def test_report_states_what_fails_and_what_was_changed(experiment, tmp_path):
    (record,) = aif.claims(tmp_path / "out", experiment(), {"p": 0.95}, quick=True, progress=False)
    text = "".join(Page(tmp_path / "out/report.html").text)
    assert record["verdict"] == "not_supported"
    assert "go against the paper" in text and "“More heads” fails" in text
    assert "A quick run" in text and "p = 0.95" in text


def test_an_undefined_effect_is_null_and_supports_nothing(experiment, tmp_path):
    test = {"says": "", "effect": "0 / (base.heads - base.heads)", "at_most": 1, "role": "central"}
    result = claims(experiment(tests=[test]), "--out", tmp_path / "out", "--json")
    (record,) = json.loads(result.stdout)["claims"]
    assert (record["effect"], record["verdict"]) == (None, "not_supported")


def test_results_are_replaced_only_by_the_same_experiments(experiment, tmp_path):
    out, path = tmp_path / "out", experiment()
    assert claims(path, "--out", out, "--quick").exit_code == 0
    assert claims(path, "--out", out).exit_code == 0
    full = (out / "claims.json").read_bytes()
    for arguments in ([path, "--quick"], [path, "--set", "p=0.1"], [experiment("other")]):
        result = claims(*arguments, "--out", out)
        assert result.exit_code == 2 and "another folder" in result.output
    assert (out / "claims.json").read_bytes() == full
    assert claims(path, "--out", out).exit_code == 0
    assert (out / "claims.json").read_bytes() == full


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["blis"], "Did you mean 'bliss'"),
        (["missing.yaml"], "cannot read it"),
        (["bliss", "bliss"], "two experiments"),
        (["equanimity", "--set", "gamma_C=2"], "conditions.low.gamma_C"),
        (["bliss", "--set", "tests.9.at_least=1"], "count from 0"),
        (["bliss", "--set", "habbit=1"], "Did you mean 'habit'"),
    ],
)
def test_bad_input_leaves_no_folder(arguments, message, tmp_path):
    result = claims(*arguments, "--out", tmp_path / "out")
    assert result.exit_code == 2 and message in result.output
    assert not (tmp_path / "out").exists()


def test_a_shown_config_is_one_that_loads(tmp_path):
    from aif_jax.analysis.claims import loading

    (tmp_path / "bliss.yaml").write_text(claims("bliss", "--show").stdout, "utf-8")
    assert loading.load(tmp_path / "bliss.yaml").experiment == loading.load("bliss").experiment
    assert len(claims("--show").stdout.splitlines()) == len(loading.shipped())
