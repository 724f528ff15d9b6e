"""From a cue to the potentials `u0` at which a continuous run starts."""

import numpy as np
from numpy.typing import ArrayLike

from hopnet.errors import InputError
from hopnet.inputs import Floats, Seed, generator, real_vector
from hopnet.network import Network


def cue_level(network: Network) -> float:
    """The potential that a cue's high entries load."""
    # 0.5 suits weights of the usual size. The bounds keep a cue from sinking into a board's offsets when the weights
    # are large, and from outweighing the network when they are small.
    return float(np.clip(0.5, 0.05 * network.reach, 0.5 * network.reach))


def starting_potentials(network: Network, start: ArrayLike | None, u0: ArrayLike | None, seed: Seed) -> Floats:
    """`u0` as given; or the cue `start`, in outputs, as moderate potentials of the same signs; or small random ones."""
    if start is not None and u0 is not None:
        raise InputError("give start (outputs) or u0 (potentials), not both")
    if u0 is not None:
        return real_vector(u0, "u0", network.size)
    level = cue_level(network)
    if start is None:
        return level * generator(seed).uniform(-0.2, 0.2, network.size)
    cue = real_vector(start, "start", network.size)
    network.check_outputs(cue, "start")
    return level * (cue - network.middle) / network.half_span


def cue_of(network: Network, potentials: Floats) -> Floats:
    """A cue with the signs of these potentials, for the discrete network."""
    # Half a level has the same sign, and keeps a cue of only high and unknown entries from looking like a binary one.
    return network.middle + network.half_span / 2 * np.sign(potentials)
