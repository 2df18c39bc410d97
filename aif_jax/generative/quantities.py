"""The names that a measure can read at each step. docs/models.md explains them."""

from aif_jax.generative.wiring import Wiring

OF_LEVELS = (
    "free_energy",
    "information_length",
    "policy_divergence",
    "expected_free_energy",
    "risk",
    "ambiguity",
    "novelty",
    "spread",
)
PREVIOUS = "previous."


def quantity_names(wiring: Wiring) -> list[str]:
    """Return every name but those of parameters, the clock and `previous.`."""
    names = ["impossible", "capped", *OF_LEVELS]
    names += [f"{quantity}.{level}" for quantity in OF_LEVELS for level in wiring.levels]
    labelled = [
        ("true", wiring.true_states),
        ("belief", wiring.states),
        ("prior", wiring.states),
        ("outcome", wiring.outcomes),
        ("action", wiring.actions),
        ("choice", wiring.actions),
    ]
    for quantity, axes in labelled:
        names += [f"{quantity}.{a.name}.{label}" for a in axes.values() for label in a.labels]
        if quantity in ("true", "outcome", "action"):
            names += [f"{quantity}.{name}" for name in axes]
    names += [f"{q}.{f}" for q in ("entropy", "prior_entropy", "update") for f in wiring.states]
    names += [f"accuracy.{factor}" for factor in wiring.states if factor in wiring.true_states]
    names += [
        f"gamma_{site.kind}.{site.name}"
        for site in wiring.nodes
        if site.kind in ("A", "B", "C", "G")
    ]
    return names + [f"gate.{modality}" for modality in wiring.outcomes]


def needs_true_states(name: str) -> bool:
    """Say whether a quantity reads the process's states."""
    return name.removeprefix(PREVIOUS).startswith(("true.", "accuracy."))
