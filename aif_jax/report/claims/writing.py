"""`claims`: run experiments, and write their results, figures and report."""

import collections
import importlib.metadata
import json
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from aif_jax.analysis.claims import loading
from aif_jax.analysis.claims.study import Study
from aif_jax.errors import InputError
from aif_jax.report.claims.text import VERDICTS, Record
from aif_jax.report.output import checked_formats, replacing
from aif_jax.report.progress import shown
from aif_jax.sweeps.folder import Folder
from aif_jax.sweeps.progress import Progress

CLAIMS, SUPPLEMENTS, REPORT, FIGURES = "claims.json", "supplements.json", "report.html", "figures"


def claims(
    out: str | Path,
    experiments: str | Path | Sequence[str | Path] = (),
    overrides: Mapping[str, Any] | None = None,
    *,
    quick: bool = False,
    device: str = "auto",
    formats: Sequence[str] = ("png",),
    progress: bool | Progress = True,
) -> list[Record]:
    """Test claims, write the results into the folder `out`, and return an entry for each.

    `experiments` are ids or files; by default, all that ship. `overrides` are as for `--set`, and
    the other arguments are the options of `aif-jax claims`.
    """
    formats, changes = checked_formats(formats), dict(overrides or {})
    sources = [experiments] if isinstance(experiments, str | Path) else experiments
    studies = [loading.load(source, changes, quick) for source in sources or loading.shipped()]
    ids = [study.experiment.id for study in studies]
    for name, count in collections.Counter(map(str.casefold, ids)).items():
        if count > 1:
            raise InputError(f"two experiments have the id '{name}'. Give each its own `id`.")
    folder = _claimed(Path(out), ids, changes, quick)
    with folder.hold("claims"):
        run = {"quick": quick, "changes": changes}
        found = _examine(studies, folder.path, run, device, formats, shown(progress))
        records = [found[name] for name in ids]
        _write(records, folder.path)
    return records


def read(folder: Path) -> list[Record]:
    """Return the entries that a run left in a folder."""
    paths = [path for name in (CLAIMS, SUPPLEMENTS) if (path := folder / name).is_file()]
    return [record for path in paths for record in json.loads(path.read_text("utf-8"))]


def _claimed(path: Path, ids: Sequence[str], changes: Mapping[str, Any], quick: bool) -> Folder:
    """Take a folder. Only the same experiments may replace its results, and no quicker run."""
    folder = Folder(path)
    written = [CLAIMS, SUPPLEMENTS, *(f"{FIGURES}/{name}.*" for name in ids)]
    folder.claim_for(f"claims {sorted(ids)} {sorted(changes.items())}", written)
    if quick and not all(record["run"]["quick"] for record in read(path)):
        raise InputError(f"{path} holds a full run. Choose another folder for a quick one.")
    return folder


def _examine(
    studies: Sequence[Study],
    folder: Path,
    run: Record,
    device: str,
    formats: Sequence[str],
    progress: Progress,
) -> dict[str, Record]:
    # Imported late, so that bad input is refused before the plotting libraries load.
    from aif_jax.analysis.claims.lab import Lab
    from aif_jax.analysis.claims.records import record_of
    from aif_jax.analysis.claims.running import findings
    from aif_jax.batch.devices import describe
    from aif_jax.report.claims.figures import draw

    began, lab, records = time.monotonic(), Lab(studies, device), {}
    run = run | {name: importlib.metadata.version(name) for name in ("aif-jax", "jax")}
    run["device"] = describe(lab.devices)
    progress.note(
        f"Running {len(studies)} experiment{'s' * (len(studies) > 1)} on {run['device']}."
    )
    for finding in findings(studies, lab):
        name = finding.experiment.id
        is_drawn = draw(finding, folder / FIGURES / name, formats)
        figure = f"{FIGURES}/{name}.png" if is_drawn else None
        records[name] = record_of(finding) | {"figure": figure, "run": run}
        verdict, seconds = VERDICTS[records[name]["verdict"]], time.monotonic() - began
        progress.note(f"{len(records)} of {len(studies)}, {seconds:.0f} s: {name} is {verdict}")
    return records


def _write(records: Sequence[Record], folder: Path) -> None:
    from aif_jax.report.claims.page import html

    supplements = [record for record in records if record["config"]["supplement"]]
    data = {CLAIMS: [record for record in records if record not in supplements]}
    data |= {SUPPLEMENTS: supplements} if supplements else {}
    texts = {name: json.dumps(each, indent=1, default=str) for name, each in data.items()}
    for name, text in (texts | {REPORT: html(records, folder)}).items():
        with replacing(folder / name) as partial:
            partial.write_text(text, "utf-8")
