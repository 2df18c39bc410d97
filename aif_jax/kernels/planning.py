"""Expected free energy and the choice of a policy (Sandved-Smith 2024, equation 1).

G(π) = Σ_τ Σ_m w [ o_τ · (ln o_τ - ln softmax(γC C)) + H[Ā] · s_τ ]      risk + ambiguity

Policies lie along batch axes, so these read as the equations for one policy.
"""

from collections.abc import Sequence

from jaxtyping import Array, Float

from aif_jax.kernels.arrays import average, total
from aif_jax.kernels.information import Distribution, PerAgent, safe_log, softmax
from aif_jax.kernels.perception import Belief
from aif_jax.kernels.tempering import Categorical


def risk(outcomes: Distribution, log_preferences: Distribution) -> PerAgent:
    """Return KL[predicted outcomes ‖ preferred outcomes]."""
    return total(outcomes * (safe_log(outcomes) - log_preferences))


def outcome_entropy(likelihood: Categorical) -> Float[Array, "*parents"]:
    """Return H[Ā]: how uncertain the outcome is in each state."""
    return -total(likelihood.probabilities * likelihood.log)


def ambiguity(entropies: Float[Array, "*parents"], states: Sequence[Belief]) -> PerAgent:
    """Return H[Ā] · s."""
    return average(entropies, states)


def policy_posterior(
    log_habit: Float[Array, "policy *#batch"],
    expected_free_energy: Float[Array, "policy *#batch"],
    gamma: PerAgent,
) -> Categorical:
    """Return π = softmax(ln E - γG G)."""
    probabilities, log, _ = softmax(log_habit - gamma[None] * expected_free_energy)
    return Categorical(probabilities, log)
