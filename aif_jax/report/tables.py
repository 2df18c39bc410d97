"""CSV files that a spreadsheet opens safely."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np
import polars as pl

from aif_jax.analysis.regimes import Rules
from aif_jax.analysis.thresholds import Curve
from aif_jax.report.output import replacing, spreadsheet_text
from aif_jax.sweeps.store import Store

if TYPE_CHECKING:
    import pandas as pd


def append_cells(
    file: IO[bytes], store: Store, rules: Rules, cells: slice, columns: Mapping[str, np.ndarray]
) -> None:
    """Add a chunk's rows to summary.csv."""
    design, labels = store.design, store.config.case_labels
    table: dict[str, object] = {"cell": np.arange(cells.start, cells.stop)}
    if labels:
        table["case"] = _texts(labels, design.position[cells] // (store.cells // len(labels)))
    table |= {name: values[cells] for name, values in design.values.items()}
    table |= {**columns, "regime": _texts(rules.names, columns["regime"])}
    rows = pl.DataFrame(table, nan_to_null=True)
    rows.write_csv(file, include_header=cells.start == 0, batch_size=256)


def _texts(texts: Sequence[str], indices: np.ndarray) -> pl.Series:
    return pl.Series([spreadsheet_text(text) for text in texts]).gather(indices)


def write_thresholds(curves: list[Curve], regimes: Sequence[str], path: Path) -> Path:
    shares = np.array([curve.shares for curve in curves])
    curve, point, regime = np.indices(shares.shape).reshape(3, -1)
    table = {
        "threshold": _texts([each.label for each in curves], curve),
        "value": np.array([each.values for each in curves], np.float32)[curve, point],
        "regime": _texts(regimes, regime),
        "share": shares.ravel().astype(np.float32),
    }
    with replacing(path) as partial:
        pl.DataFrame(table).write_csv(partial)
    return path


def write_table(table: "pd.DataFrame", path: Path) -> Path:
    """Save a small table."""
    safe = table.map(lambda value: spreadsheet_text(value) if isinstance(value, str) else value)
    with replacing(path) as partial:
        safe.to_csv(partial, index=False, float_format="%.6g")
    return path
