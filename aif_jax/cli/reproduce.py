"""`aif-jax reproduce`."""

from typing import Annotated, Any

import typer

from aif_jax.cli import common


def command(
    paper: Annotated[
        str,
        typer.Argument(metavar="PAPER", help="mental_action, open_questions, hoss or amortised."),
    ],
    out: common.Out,
    agents: Annotated[
        int | None, typer.Option(metavar="N", help="In each condition. Each paper has a default.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Fixes all random numbers.")] = 0,
    formats: common.Formats = None,
    as_json: common.Json = False,
) -> None:
    """Draw a companion paper's figures, with statistics over many agents.

    mental_action is Sandved-Smith et al. (2021), and open_questions asks what it leaves open. hoss
    is Fleming (2020). amortised is an agent whose networks learn on the free energy.
    """
    from aif_jax.report.papers.reproduction import reproduce

    done = reproduce(paper, out, agents=agents, seed=seed, formats=formats or ())
    tables = {name: done.tables[name].to_dict("records") for name in done.headlines}
    if as_json:
        return common.print_json({"agents": done.agents, "tables": tables, "files": done.files})
    print(f"{done.agents:,} agents in each condition. The CSV files hold the standard errors.")
    for name, rows in tables.items():
        shown = [str(column) for column in rows[0] if not str(column).endswith("_se")]
        print(f"\n{name}")
        headings = [column.replace("_", " ") for column in shown]
        common.print_table(headings, ([_text(row[column]) for column in shown] for row in rows))
    print()
    common.print_files(done.files)


def _text(value: Any) -> str:
    return f"{value:z.4f}" if isinstance(value, float) else str(value)
