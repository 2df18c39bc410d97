"""`aif-jax run`."""

from aif_jax.cli import common


def command(
    config: common.ConfigArgument,
    out: common.Out,
    assignments: common.Set = None,
    device: common.Device = "auto",
    formats: common.Formats = None,
    as_json: common.Json = False,
) -> None:
    """Trace a few agents of one cell, and draw their time lines.

    Pick the cell with --set. What is still swept takes its middle value. CONFIG may also be a
    sweep's folder.
    """
    from aif_jax.report.tracing import run
    from aif_jax.sweeps import overrides

    done = run(
        config, out, overrides.parse(assignments or ()), device=device, formats=formats or ()
    )
    if as_json:
        return common.print_json({key: v for key, v in vars(done).items() if key != "traces"})
    sizes = done.traces.sizes
    cell = ", ".join(f"{name}={value:g}" for name, value in done.params.items()) or "the defaults"
    print(
        f"Traced {sizes['agent']} agent(s) for {sizes['time']:,} steps on {done.device}, at {cell}."
    )
    common.print_table(("Measure", "Mean"), ((name, f"{v:.4g}") for name, v in done.means.items()))
    if done.means.get("impossible_observations", 0) > 0:
        print("Agents met observations that their model rules out. See impossible_observations.")
    common.print_files(done.files)
