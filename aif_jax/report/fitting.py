"""`fit`, `recover` and `recover_models`, with their tables and figures."""

import dataclasses
import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from aif_jax.analysis.fitting import fits, reading, recovery, study
from aif_jax.analysis.fitting.layout import Data
from aif_jax.report import fit_figures
from aif_jax.report.output import checked_formats, replacing
from aif_jax.report.progress import shown
from aif_jax.report.tables import write_table
from aif_jax.sweeps import layout
from aif_jax.sweeps.folder import Folder

_WRITTEN = (
    *("estimates.*", "evidence.*", "draws.csv", "predictive.*", "comparison.csv", "fit.json"),
    *("recovery.*", "confusion.*", "simulated_data.csv"),
)


def fit(
    config: study.Source,
    data: reading.Table,
    out: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    formats: Sequence[str] = ("png",),
    progress: bool = True,
) -> fits.Fit:
    """Estimate each participant's parameters, with intervals, evidence and predictive checks.

    Args:
        config: A YAML file, a shipped config's name, or the same keys as a dictionary.
        data: A long table: a CSV or TSV file, or a data frame.
        out: A folder for tables and figures. If None, nothing is written.
        overrides: Keys of the config to change, such as {"fit.habit.a": 3}.
        formats: "pdf" and "svg" save figures so too.
        progress: Whether to show progress on standard error.
    """
    formats, checked = checked_formats(formats), study.load(config, overrides)
    table = reading.read(data, checked)
    folder = _claimed(out, "fit", checked, _fingerprint(table))
    found = fits.fit(checked, table, shown(progress))
    if folder is None:
        return found
    draws = {
        n: own.posterior["draws"].to_series().unstack(sort=False) for n, own in found.models.items()
    }
    tables = {
        "estimates": found.estimates,
        "evidence": found.evidence,
        "predictive": found.predictive,
        "draws": pd.concat(draws, names=["model"]).reset_index(),
    }
    if checked.config.alternatives:
        tables["comparison"] = found.comparison.reset_index()
    facts = {"notes": found.notes, "warnings": found.warnings}
    facts["methods"] = {name: own.method for name, own in found.models.items()}
    with folder.lock("report"):
        files = _write(folder.path, tables, checked, facts)
        files += fit_figures.of_fit(found, checked, folder.path, formats)
    return dataclasses.replace(found, files=files)


def recover(
    config: study.Source,
    out: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    formats: Sequence[str] = ("png",),
    progress: bool = True,
) -> recovery.Recovery:
    """Simulate the config's `design` with parameters from the priors, and fit them back."""
    formats, checked = checked_formats(formats), study.load(config, overrides)
    folder = _claimed(out, "recover", checked)
    found = recovery.recover(checked, shown(progress))
    if folder is None:
        return found
    tables = {"recovery": found.summary.reset_index(), "estimates": found.estimates}
    facts = {"method": found.fit.method, "warnings": found.fit.warnings}
    with folder.lock("report"):
        files = _write(folder.path, tables | {"simulated_data": found.data}, checked, facts)
        files += fit_figures.recovery(found, checked, folder.path / "recovery", formats)
    return dataclasses.replace(found, files=files)


def recover_models(
    config: study.Source,
    out: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    formats: Sequence[str] = ("png",),
    progress: bool = True,
) -> recovery.ModelRecovery:
    """Simulate the config's `design` from each of its models, and see which has most evidence."""
    formats, checked = checked_formats(formats), study.load(config, overrides)
    folder = _claimed(out, "distinguish", checked)
    found = recovery.recover_models(checked, shown(progress))
    if folder is None:
        return found
    tables = {
        "confusion": pd.DataFrame({"share": found.confusion.stack()}).reset_index(),
        "evidence": pd.DataFrame({"log_evidence": found.evidence.stack()}).reset_index(),
    }
    with folder.lock("report"):
        files = _write(folder.path, tables, checked, {})
        files += fit_figures.confusion(found, checked, folder.path / "confusion", formats)
    return dataclasses.replace(found, files=files)


def _fingerprint(data: Data) -> str:
    digest = hashlib.sha256(json.dumps(data.participants).encode())
    for codes in data.codes.values():
        digest.update(codes.tobytes())
    return digest.hexdigest()


def _claimed(out: str | Path | None, job: str, checked: study.Study, *inputs: str) -> Folder | None:
    """Only the same job on the same inputs may write over a folder's results."""
    if out is None:
        return None
    folder = Folder(out)
    folder.claim_for(json.dumps([job, checked.as_data(), *inputs]), _WRITTEN)
    return folder


def _write(
    folder: Path, tables: Mapping[str, pd.DataFrame], checked: study.Study, facts: dict[str, Any]
) -> list[Path]:
    files = [write_table(table, folder / f"{name}.csv") for name, table in tables.items()]
    record = facts | checked.as_data() | {"versions": layout.versions()}
    with replacing(folder / "fit.json") as partial:
        partial.write_text(json.dumps(record, indent=1), "utf-8")
    return [*files, folder / "fit.json"]
