"""`aif-jax bench`."""

import dataclasses
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aif_jax.cli import common

if TYPE_CHECKING:
    from aif_jax.bench.suite import Row, Section


def command(
    sections: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SECTION]...",
            help="loops, mpe, inference, planning, features, fitting, single, first-call, memory, "
            "scaling, or all. By default loops and mpe, which take a few minutes.",
        ),
    ] = None,
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model", metavar="MODEL", help="Time a model file, or a shipped model. Repeatable."
        ),
    ] = None,
    draws: Annotated[
        list[int] | None,
        typer.Option(
            "--draw", metavar="SEED", min=0, help="Time a model of random shape. Repeatable."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Save bench.json and bench.png here.")
    ] = None,
    device: common.Device = "auto",
    formats: common.Formats = None,
    as_json: common.Json = False,
) -> None:
    """Measure speed on this machine, beside pymdp if it is installed."""
    if device == "cpu":
        os.environ["JAX_PLATFORMS"] = "cpu"  # for pymdp and for new processes too
    from aif_jax.batch import devices
    from aif_jax.bench import plot, suite
    from aif_jax.report.output import checked_formats, replacing
    from aif_jax.sweeps.folder import check_unused

    devices.select(device)
    chosen, formats = (
        _chosen(sections or [], models or [], draws or []),
        checked_formats(formats or ()),
    )
    if out:
        check_unused(out, ["bench.*"])
        out.mkdir(parents=True, exist_ok=True)
    machine = suite.machine()
    detail = "; ".join(f"{name} {value or 'not installed'}" for name, value in machine.items())
    print(detail, file=sys.stderr)
    found: dict[str, list[Row]] = {}
    for name, section in chosen.items():
        print(f"\n{section.title}", file=sys.stderr if as_json else sys.stdout, flush=True)
        found[name] = list(section.rows())
        if not as_json:
            _print_rows(found[name], suite.geometric_mean(found[name]))
    result = {
        "machine": machine,
        "sections": {n: [dataclasses.asdict(row) for row in rows] for n, rows in found.items()},
        "geometric_means": {name: suite.geometric_mean(rows) for name, rows in found.items()},
    }
    files = []
    if out:
        with replacing(out / "bench.json") as partial:
            partial.write_text(json.dumps(result, indent=1) + "\n", "utf-8")
        titled = {chosen[name].title: rows for name, rows in found.items()}
        files = [out / "bench.json", *plot.draw(titled, detail, out / "bench", formats)]
    if as_json:
        common.print_json(result | {"files": files})
    elif files:
        common.print_files(files)


def _chosen(names: list[str], models: list[str], draws: list[int]) -> "dict[str, Section]":
    from aif_jax.bench import loops, suite, workloads
    from aif_jax.sweeps.plan import named_model

    chosen = suite.choose(names or (() if models or draws else suite.DEFAULT))
    if models:
        own = [loops.own_model(named_model(model, Path())) for model in models]
        chosen["models"] = suite.Section("Your models", lambda: suite.measured(own))
    if draws:
        drawn = [loops.closed_loop(workloads.draw(seed)) for seed in draws]
        chosen["draws"] = suite.Section("Models of random shape", lambda: suite.measured(drawn))
    return chosen


def _print_rows(rows: "Sequence[Row]", mean: float | None) -> None:
    units = {row.unit for row in rows}
    columns = {
        rows[0].unit * (len(units) == 1): [
            row.name if row.size is None else f"{row.size:,} {row.name}" for row in rows
        ],
        "shape": [row.shape.replace(" × ", "×") for row in rows],
        "aif-jax": [_figure(row.ours) for row in rows],
        rows[0].baseline_name or "baseline": [_figure(row.baseline) for row in rows],
        "unit": [row.unit * (len(units) > 1) for row in rows],
        "ratio": [f"{row.ratio:.1f}×" if row.ratio else "" for row in rows],
        "agents": ["/".join(f"{n:,}" for n in (r.agents, r.baseline_agents) if n) for r in rows],
    }
    columns = {heading: cells for heading, cells in columns.items() if any(cells)}
    common.print_table(list(columns), zip(*columns.values(), strict=True))
    if mean:
        print(f"Geometric mean: {mean:.1f}×", flush=True)


def _figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.2e}".replace("e+0", "e").replace("e+", "e") if value >= 1e4 else f"{value:.4g}"
