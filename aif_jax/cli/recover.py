"""`aif-jax recover`."""

from aif_jax.cli import common, fit


def command(
    config: fit.FitConfig,
    out: common.Out,
    assignments: fit.Set = None,
    formats: common.Formats = None,
    as_json: common.Json = False,
) -> None:
    """Parameter recovery: fit simulated participants, to see what a design can identify."""
    from aif_jax.report.fitting import recover
    from aif_jax.sweeps import overrides

    found = recover(config, out, overrides.parse(assignments or ()), formats=formats or ())
    if as_json:
        result = {"parameters": fit.records(found.summary.reset_index())}
        return common.print_json(result | {"warnings": found.fit.warnings, "files": found.files})
    print(found.fit.method)
    words = {
        key: ["yes" if so else "no" for so in found.summary[key]]
        for key in ("expected", "recovered")
    }
    forms = {"parameter": "", "expected": "", "recovered": "", "r": ".3f", "scale": ""}
    fit.print_records(found.summary.assign(**words), forms | {"coverage": ".1%", "spread": ".2f"})
    fit.print_each("Warning", found.fit.warnings)
    common.print_files(found.files)
