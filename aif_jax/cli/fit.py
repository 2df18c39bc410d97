"""`aif-jax fit`."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aif_jax.cli import common

if TYPE_CHECKING:
    from aif_jax.analysis.fitting.fits import Fit

FitConfig = Annotated[
    str,
    typer.Argument(
        metavar="CONFIG", help="A YAML file, or a shipped one: go_no_go_probes, volatile_bandit."
    ),
]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Such as design.trials=300. Repeatable."),
]


def command(
    config: FitConfig,
    data: Annotated[
        str,
        typer.Argument(
            metavar="DATA",
            help="A CSV or TSV with a row per trial, or the example go_no_go_probes_simulated.",
        ),
    ],
    out: common.Out,
    assignments: Set = None,
    formats: common.Formats = None,
    as_json: common.Json = False,
) -> None:
    """Estimate each participant's parameters from responses and thought probes."""
    from aif_jax.report.fitting import fit
    from aif_jax.sweeps import overrides

    found = fit(config, data, out, overrides.parse(assignments or ()), formats=formats or ())
    if not as_json:
        return _print_fit(found)
    tables = {name: records(getattr(found, name)) for name in ("estimates", "evidence")}
    tables["comparison"] = records(found.comparison.reset_index())
    common.print_json(tables | {key: getattr(found, key) for key in ("notes", "warnings", "files")})


def _print_fit(found: "Fit") -> None:
    print_each("Note", found.notes)
    for name, own in found.models.items():
        print(f"\n{name}: " * (len(found.models) > 1) + own.method)
        estimates = own.posterior["estimate"].quantile([0, 0.5, 1], "participant").T.values
        widths = (own.posterior["high"] - own.posterior["low"]).median("participant").values
        rows = zip(own.posterior["parameter"].values, estimates, widths, strict=True)
        common.print_table(
            ("Parameter", "Lowest", "Median estimate", "Highest", "Median interval width"),
            ((parameter, *(f"{v:.3g}" for v in (*some, width))) for parameter, some, width in rows),
        )
    if len(found.models) > 1:
        print()
        forms = {"model": "", "log_bayes_factor": ".1f", "best_for": ",", "frequency": ".2f"}
        print_records(found.comparison, forms | {"exceedance": ".3f"})
    print_each("Warning", found.warnings)
    common.print_files(found.files)


def records(table: Any) -> list[dict[str, Any]]:
    return table.to_dict("records")


def print_records(table: Any, forms: Mapping[str, str]) -> None:
    """Print these columns of a data frame or its index, each in its own format."""
    common.print_table(
        [name.replace("_", " ").capitalize() if name[1:] else name for name in forms],
        (
            [format(row[n], form) for n, form in forms.items()]
            for row in records(table.reset_index())
        ),
    )


def print_each(kind: str, texts: Iterable[str]) -> None:
    for text in texts:
        print(f"{kind}: {text}")
