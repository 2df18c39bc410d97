"""report.html in Chromium, with the network off."""

import contextlib
import json
import shlex
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from sweeps.support import GRID, swept
from typer.testing import CliRunner

import aif_jax as aif
from aif_jax.cli import app

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on PATH")

HOSTILE = "</script><script>window.hacked=1</script><img src=x onerror=window.hacked=1> =1+1"
RULES = [{"name": "<b>in</b>", "when": "radius < 0.5"}, {"name": "out"}]
CASES = [{"label": "<i>calm</i>", "noise": 0}, {"label": "noisy", "noise": 1}]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    config = GRID | {"title": HOSTILE, "regimes": RULES, "cases": CASES}
    return swept(tmp_path_factory.mktemp("page") / "it's $here", config, report=True).folder


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, timeout=0)


@contextlib.contextmanager
def opened(browser, folder):
    """Open a report, and check afterwards that it raised nothing and fetched nothing."""
    with browser.new_context(
        offline=True, permissions=["clipboard-read", "clipboard-write"]
    ) as context:
        page, faults, address = context.new_page(), [], (folder / "report.html").as_uri()
        page.set_default_timeout(240_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
        page.goto(address)
        page.wait_for_selector("body[data-ready]")
        yield page
        assert faults == []


def plotted(page, key):
    return page.evaluate(f"document.getElementById('plot').data[0].{key}")


def point_at(page, across, up):
    box = page.locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"], steps=3)


def test_axes_measure_and_sliders_choose_what_is_plotted(browser, folder):
    means = aif.summarise(folder)["radius"]
    with opened(browser, folder) as page:
        page.select_option("#measure", "radius")
        page.locator("input[name=case]").fill("1")
        assert plotted(page, "z") == means.sel(case="noisy").T.values.ravel().tolist()
        page.select_option("#y", "case")
        page.locator("input[name=y]").fill("2")
        assert plotted(page, "z") == means.sel(y=0.6).values.ravel().tolist()
        page.select_option("#y", "")
        assert plotted(page, "y") == means.sel(case="noisy", y=0.6).values.tolist()


def test_hovering_gives_errors_and_the_copied_command_runs_that_cell(browser, folder, tmp_path):
    assert folder.parent.name not in (folder / "report.html").read_text("utf-8")
    folder = shutil.copytree(folder, tmp_path / "it's 100% $moved")
    cell = aif.summarise(folder).sel(case="noisy", x=0.75, y=0.6)
    with opened(browser, folder) as page:
        page.select_option("#measure", "radius")
        page.locator("input[name=case]").fill("1")
        point_at(page, 0.7, 0.85)
        shown = f"radius: {cell['radius'].item():.4g} ± {cell['radius_se'].item():.2g}"
        expect(page.locator(".hoverlayer")).to_contain_text(shown, timeout=240_000)
        page.mouse.down()
        page.mouse.up()
        page.click("#copy")
        page.wait_for_selector("#copy:text('Copied')")
        command = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    assert command[:3] == ["aif-jax", "run", str(folder)]
    result = CliRunner().invoke(app, [*command[1:], "--json", "--set", "agents=1"])
    assert json.loads(result.stdout)["params"] == {"noise": 1, "x": 0.75, "y": 0.6}


def test_markup_in_titles_and_labels_stays_text(browser, folder):
    with opened(browser, folder) as page:
        page.select_option("#y", "case")
        point_at(page, 0.1, 0.2)
        expect(page.locator(".hoverlayer")).to_contain_text("<b>in</b>", timeout=240_000)
        assert page.title() == page.inner_text("h1") == HOSTILE
        assert "<i>calm</i>" in page.locator(".ytick").all_text_contents()
        assert "<b>in</b>" in page.inner_text("#regimes")
        assert page.evaluate("window.hacked") is None
        assert page.locator("img, b, i").count() == 0


def test_an_unfinished_sample_is_a_scatter_with_its_gaps_marked(browser, tmp_path):
    sample = {"points": 16, "ranges": {name: {"from": 0, "to": 1} for name in "xy"}}
    swept(tmp_path, GRID | {"sweep": None, "sample": sample}, shard=(0, 2))
    aif.write_report(tmp_path)
    with opened(browser, tmp_path) as page:
        assert plotted(page, "x") == aif.open_results(tmp_path)["x"].values.tolist()
        assert "missing" in page.inner_text("#marks")
        assert "8 of 16 cells" in page.inner_text("#notes")
