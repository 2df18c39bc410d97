"""The variables in a trace of a model."""

import json

from aif_jax.engine.program import Variable
from aif_jax.generative.tables import Axis
from aif_jax.generative.wiring import Site, Wiring


def trace_variables(wiring: Wiring, true_states: list[str]) -> dict[str, Variable]:
    """Name each true state, outcome, belief, policy posterior, action, precision and count."""
    found: dict[str, Variable] = {}

    def add(
        name: str, source: str, role: str, site: Site, axes: dict | None = None, **attrs: object
    ) -> None:
        level = wiring.nodes[site].level if site in wiring.nodes else None
        attrs |= {"role": role, "subject": site.name} | ({"level": level} if level else {})
        found[name] = Variable(source, axes or {}, attrs)

    for name in true_states:
        axis = wiring.true_states[name]
        add(f"state_{name}", f"true.{name}", "state", Site("B", name), labels=list(axis.labels))
    for name, axis in wiring.outcomes.items():
        add(
            f"observation_{name}",
            f"outcome.{name}",
            "observation",
            Site("A", name),
            labels=list(axis.labels),
        )
    for name, axis in wiring.states.items():
        add(
            f"belief_{name}",
            f"belief.{name}",
            "belief",
            Site("B", name),
            {f"states_{name}": _labels(axis)},
        )
    for level, policies in wiring.policies.items():
        suffix = f"_{level}" if len(wiring.levels) > 1 else ""
        if wiring.levels[level].controls:
            axes = {f"policy{suffix}": range(policies.count)}
            add(f"policy_posterior{suffix}", f"policy.{level}", "policy", Site("G", level), axes)
            add(f"G{suffix}", f"G.{level}", "policy", Site("G", level), axes)
    if wiring.actions:
        labels = json.dumps([axis.labels for axis in wiring.actions.values()])
        controls = {"control": _labels(Axis("control", tuple(wiring.actions)))}
        found["action"] = Variable("action", controls, {"role": "action", "labels": labels})
    for site, node in wiring.nodes.items():
        symbol = "gate" if site.kind == "gate" else f"gamma_{site.kind}"
        stated = node.link or node.precision.inferred or node.precision.value != 1
        if stated and site.kind in ("A", "B", "C", "G", "gate"):
            add(f"{symbol}_{site.name}", f"{symbol}.{site.name}", "precision", site)
        if node.learning:
            axes = _count_axes(wiring, site)
            add(counts_name(site), f"counts.{site.kind}.{site.name}", "counts", site, axes)
    return found


def counts_name(site: Site) -> str:
    return f"counts_{site.kind}_{site.name}"


def _count_axes(wiring: Wiring, site: Site) -> dict[str, list | range]:
    node = wiring.nodes[site]
    if site.kind == "E":
        suffix = f"_{site.name}" if len(wiring.levels) > 1 else ""
        return {f"policy{suffix}": range(wiring.policies[site.name].count)}
    assert node.table is not None
    child = {"A": "outcomes", "B": "next_states", "D": "states"}[site.kind]
    kinds = [child] + ["states"] * len(node.parents) + ["actions"] * len(node.controls)
    return {
        f"{kind}_{axis.name}": _labels(axis)
        for kind, axis in zip(kinds, node.table.axes, strict=True)
    }


def _labels(axis: Axis) -> list | range:
    """Return names, or plain positions where the labels are only numbers."""
    numbered = axis.labels == tuple(map(str, range(len(axis))))
    return range(len(axis)) if numbered else list(axis.labels)
