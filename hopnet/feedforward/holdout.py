"""Samples kept back from training."""

import numpy as np

from hopnet.errors import InputError
from hopnet.inputs import Flags, Seed, generator
from hopnet.units import counted


def held_out(targets: np.ndarray, share: float, by_class: bool, seed: Seed) -> Flags:
    """Which samples to keep back. `by_class` takes the share of each class, and leaves one of each to learn from."""
    if not 0 < share < 1:
        raise InputError(f"the share held out must lie between 0 and 1, as in 0.25 or 25%, not {share:g}")
    groups = np.unique(targets, axis=0, return_inverse=True)[1].ravel() if by_class else np.zeros(len(targets), int)
    order = np.lexsort([generator(seed).random(len(groups)), groups])
    # Along the samples, sorted by group, one is taken each time that the running share passes a whole number.
    taken = np.diff(np.floor(share * np.arange(len(order) + 1) + 0.5)) > 0
    firsts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    taken[firsts[np.logical_and.reduceat(taken, firsts)]] = False
    if not taken.any():
        raise InputError(
            f"{share:.0%} of {counted(len(order), 'sample')} leaves none to hold out; give more, or hold none out"
        )
    return taken[order.argsort()]
