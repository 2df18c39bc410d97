"""`aif-jax distinguish`."""

from aif_jax.cli import common, fit


def command(
    config: fit.FitConfig,
    out: common.Out,
    assignments: fit.Set = None,
    formats: common.Formats = None,
    as_json: common.Json = False,
) -> None:
    """Model recovery: see whether a design can tell a config's models apart."""
    from aif_jax.report.fitting import recover_models
    from aif_jax.sweeps import overrides

    found = recover_models(config, out, overrides.parse(assignments or ()), formats=formats or ())
    shares = found.confusion.to_dict("index")
    if as_json:
        return common.print_json({"confusion": shares, "files": found.files})
    print("The share of participants for whom each model has the most evidence:")
    common.print_table(
        ("Simulated from", *found.confusion.columns),
        ((str(name), *(f"{share:.0%}" for share in row.values())) for name, row in shares.items()),
    )
    common.print_files(found.files)
