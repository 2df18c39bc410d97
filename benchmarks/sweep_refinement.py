"""Compare a refined sweep of the MPE model with the dense grid that it stands for."""

import argparse
import tempfile

import numpy as np

import aif_jax as aif


def borders(regimes: np.ndarray) -> np.ndarray:
    """Flag each pair of neighbours, along the two refined axes, whose regimes differ."""
    across, up = regimes[1:] != regimes[:-1], regimes[:, 1:] != regimes[:, :-1]
    return np.concatenate([across.ravel(), up.ravel()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=65, help="along each of the two ranges")
    parser.add_argument("--levels", type=int, default=3)
    parser.add_argument("--config", default="mpe_regimes")
    options = parser.parse_args()
    grid = {"gamma_A2.points": options.points, "gamma_C.points": options.points}
    runs, maps = [], []
    for changes in (grid, grid | {"refine.levels": options.levels}):
        with tempfile.TemporaryDirectory() as out:
            runs.append(aif.sweep(options.config, out, changes, report=False, progress=False))
            maps.append(aif.open_results(out, measures=[])["regime"].values)
    dense, refined = runs
    true, found = map(borders, maps)
    share = refined.agent_steps_simulated / dense.agent_steps_simulated
    print(f"Dense: {dense.agent_steps_simulated:,} agent-steps in {dense.seconds:.1f} s")
    print(f"Refined: {share:.1%} of those, in {refined.seconds:.1f} s")
    print(f"Border edges found: {(true & found).sum():,} of {true.sum():,}")
    print(f"False border edges: {(found & ~true).sum():,}")
    print(f"Cells in another regime: {(maps[0] != maps[1]).sum():,} of {maps[0].size:,}")


if __name__ == "__main__":
    main()
