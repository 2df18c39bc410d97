"""`aif-jax status`."""

from aif_jax.cli import common

_MOST_LISTED = 20


def command(folder: common.FolderArgument, as_json: common.Json = False) -> None:
    """Show a sweep's progress, and any chunks that failed or are damaged."""
    from aif_jax.sweeps.status import status

    found = status(folder)
    if as_json:
        return common.print_json(found)
    state = "complete" if found.complete else "running" if found.working else "unfinished"
    print(
        f"{found.folder}: {state}, {found.agent_steps_done / found.agent_steps:.0%} simulated on "
        f"{found.device}.\n{found.cells_done:,} of {found.cells:,} cells and "
        f"{found.chunks_done:,} of {found.chunks:,} chunks are done."
    )
    if found.working:
        print(f"Working now: {', '.join(found.working)}.")
    faults = [f"Chunk {chunk} failed: {reason}" for chunk, reason in found.failed.items()]
    faults += [f"Chunk {chunk} is damaged." for chunk in found.damaged]
    for fault in faults[:_MOST_LISTED]:
        print(fault)
    if faults[_MOST_LISTED:]:
        print(f"There are {len(faults) - _MOST_LISTED} more; --json lists them all.")
    if state == "unfinished":
        print("Run the sweep's command again to resume.")
