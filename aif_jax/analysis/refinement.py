"""Adaptive refinement: simulate only the cells of a grid that lie on a border between regimes."""

import numpy as np

from aif_jax.analysis.regimes import Rules
from aif_jax.analysis.summary import cell_regimes
from aif_jax.sweeps import designs
from aif_jax.sweeps.config import Range
from aif_jax.sweeps.session import Session
from aif_jax.sweeps.store import Store

_ROUNDS_PER_LEVEL = 3
_FINEST_ROUNDS = 24


def refine(session: Session, levels: int) -> None:
    """Follow the borders on ever finer lattices, until every cell beside one is simulated.

    Each round depends only on the stored cells and the round's number, so it resumes exactly.
    """
    strides = [2**level for level in range(levels - 1, 0, -1) for _ in range(_ROUNDS_PER_LEVEL)]
    strides += [1] * _FINEST_ROUNDS
    begun = session.store.header.refinement_round
    if begun < 0:
        return
    settled = None
    for number, stride in enumerate(strides[begun:], begun + 1):
        if stride == settled:
            continue
        wanted = border_places(session.store, stride)
        if len(wanted):
            session.add_cells(wanted, number)
            session.fill(f"Refining {len(wanted):,} cells")
        else:
            settled = stride
    header = session.store.header.model_copy(update={"refinement_round": -1})
    session.store = session.store.write_header(header)


def border_places(store: Store, stride: int) -> designs.Indices:
    """Return the unsimulated places of a lattice whose nearest cell and a neighbour's disagree."""
    design, rules = store.design, Rules(store.outline.regimes)
    codes = np.concatenate([cell_regimes(store, block, rules) for block in store.blocks(())])
    mesh = designs.lattice(store.config, stride)
    regimes = codes[design.owners[mesh]]
    border = np.zeros(regimes.shape, bool)
    for dimension, axis in enumerate(store.config.sweep.values()):
        if isinstance(axis, Range):
            along, marked = (np.moveaxis(array, dimension, 0) for array in (regimes, border))
            differ = along[1:] != along[:-1]
            marked[1:] |= differ
            marked[:-1] |= differ
    places = np.asarray(np.ravel_multi_index(mesh, design.owners.shape))
    return np.setdiff1d(places[border], design.position)
