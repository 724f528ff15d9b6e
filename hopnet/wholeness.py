"""Refusing a network that is only part of a system, where the rest would change the result.

A design's `.network` holds its weights and thresholds. If the design has more, such as a synapse with a state, the
network's `left_out` names it, and a call that would pass over it refuses that network.
"""

from collections.abc import Collection

from hopnet.errors import InputError
from hopnet.network import Network

_WORDS = {
    "products": "synapses with a state",
    "model": "a trained model's inputs and gains",
    "inputs": "input signals",
    "input_weights": "input weights",
    "leaks": "a leak for each neuron",
    "capacitances": "a capacitance for each neuron",
    "gain_factors": "a gain for each neuron",
    "activation": "an activation of its own",
    "noise": "noise",
}
OF_DISCRETE = ("products", "model", "inputs")
"""What changes the fields, and so the discrete network too."""
OF_EQUATION = (*OF_DISCRETE, "leaks", "capacitances", "gain_factors", "activation")
OF_RUN = (*OF_EQUATION, "noise")
OF_BOARD = ("products", "input_weights", "leaks", "capacitances", "gain_factors", "activation")


def check_whole(network: object, user: str, matters: Collection[str], given: Collection[str] = ()) -> None:
    """Refuse a network that leaves out any of what `matters` to a `user`, unless the call has `given` that itself."""
    left_out = network.left_out if isinstance(network, Network) else ()
    if lost := [_WORDS[key] for key in left_out if key in matters and key not in given]:
        raise InputError(
            f"this network is only the fixed weights and thresholds of a system that also has {', and '.join(lost)}, "
            f"so {user} would take another system. For the whole, use the design's .integrate(), .compare() or "
            ".board, or the CHNN that it came from. For the weights without the rest, pass network.alone()"
        )
