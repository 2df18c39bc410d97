"""report.html: one file that needs no network."""

import base64
import html
import importlib.resources
import json
import os
import string
import urllib.parse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from aif_jax.analysis.summary import DOUBTFUL_BELOW, Summary
from aif_jax.report import maps, style
from aif_jax.report.output import replacing
from aif_jax.report.panels import Panels, round_values
from aif_jax.report.view import Axis, View, sizes_of, thinned
from aif_jax.sweeps.store import Store

_MOST_NUMBERS = 3_000_000
_MOST_POINTS = 4096


def view_for(store: Store) -> View:
    """Return as much of the sweep as a browser handles with ease."""
    sizes = sizes_of(store)
    sizes |= {"sample": min(sizes["sample"], _MOST_POINTS)} if "sample" in sizes else {}
    columns = 2 * len(store.measures) + 3 * len(store.outline.regimes) + 8
    return View(store, thinned(sizes, _MOST_NUMBERS // columns))


def write(view: View, panels: Panels, summary: Summary, notes: list[str], path: Path) -> Path:
    """Write the page. Every piece of the user's text reaches it as JSON, and is shown as text."""
    assets = importlib.resources.files("aif_jax.report")
    plotly = importlib.resources.files("plotly") / "package_data/plotly.min.js"
    # Relative, so that the page tells nothing of its author's disk, and its folder can move.
    to_store = Path(os.path.relpath(view.store.folder.resolve(), path.parent.resolve()))
    data = _data(view, summary) | {
        "folder": urllib.parse.quote(f"{to_store.as_posix()}/"),
        "notes": notes,
        "x": panels.x.name,
        "y": panels.y and panels.y.name,
    }
    text = string.Template((assets / "page.html").read_text("utf-8")).substitute(
        title=html.escape(maps.title_of(view.store)),
        css=(assets / "page.css").read_text("utf-8"),
        plotly=plotly.read_text("utf-8"),
        data=json.dumps(data, allow_nan=False).replace("<", "\\u003c"),
        script=(assets / "page.js").read_text("utf-8"),
    )
    with replacing(path) as partial:
        partial.write_text(text, "utf-8")
    return path


def _data(view: View, summary: Summary) -> dict[str, Any]:
    store, rules = view.store, summary.rules
    shares, intervals = summary.shares(), summary.share_intervals()
    versions = store.header.versions
    regimes = [
        {
            "name": name,
            "colour": colour,
            "rule": str(rules.conditions.get(name, "otherwise" if code < rules.invalid else "")),
            "share": shares[name],
            "interval": intervals[name],
        }
        for code, (name, colour) in enumerate(
            zip(rules.names, style.regime_colours(rules.names), strict=True)
        )
    ]
    thinning = f" This page shows {view.cells.size:,} places; summary.csv has them all."
    return {
        "detail": f"{store.cells:,} cells; {maps.describe(store)}." + thinning * view.is_thinned,
        "footer": f"Model {store.outline.name}, seed {store.config.seed}, {store.header.device}, "
        f"aif-jax {versions['aif-jax']}, jax {versions['jax']}.",
        "dims": dict(zip(view.dims, view.cells.shape, strict=True)),
        "axes": [_axis(axis) for axis in view.axes],
        "measures": {
            name: {"unit": m.unit, "about": m.about} for name, m in store.outline.measures.items()
        },
        "regimes": regimes,
        "hasRules": bool(rules.regimes),
        "doubtfulBelow": DOUBTFUL_BELOW,
        "columns": _encoded(
            view.columns | {"simulated": view.simulated, "cell": view.cells}, "<f4"
        ),
        "parameters": _encoded({n: v[view.cells] for n, v in store.design.values.items()}, "<f8"),
    }


def _axis(axis: Axis) -> dict[str, Any]:
    rounded = [] if axis.ticks else round_values(axis.values.min(), axis.values.max(), axis.log)
    return vars(axis) | {"values": axis.values.tolist(), "round": list(map(float, rounded))}


def _encoded(columns: Mapping[str, np.ndarray], dtype: str) -> dict[str, str]:
    return {
        name: base64.b64encode(v.astype(dtype).tobytes()).decode() for name, v in columns.items()
    }
