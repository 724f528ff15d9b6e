"""A synapse with a state, as papers on memristive Hopfield networks write it, and the equation that has some."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

import numpy as np

from hopnet.activations import Activation
from hopnet.continuous.chnn import CHNN, as_chnn
from hopnet.continuous.products import FORMS, WEIGHT_NAME, Product
from hopnet.errors import InputError
from hopnet.inputs import choice
from hopnet.network import Network, check_size
from hopnet.units import counted


@dataclass(frozen=True)
class StatefulSynapse:
    """A weight `W_ij = k (a + b f(phi))`, whose state follows `tau dphi/dt = c v_j - d phi`.

    Attributes
    ----------
    weight : str
        Which weight it replaces: `"W3_1"` is the one from neuron 1 to neuron 3.
    k, a, b, c, d : float
        The constants. `d` is positive, and none but `a` is zero.
    f : {"identity", "square", "tanh"}
        The function of the state.

    Examples
    --------
    >>> import hopnet
    >>> hopnet.StatefulSynapse("W3_1", a=0.8, b=0.1, f="square").d
    1.0
    """

    weight: str
    k: float = 1.0
    a: float = 0.0
    b: float = 1.0
    c: float = 1.0
    d: float = 1.0
    f: str = "identity"

    def __post_init__(self) -> None:
        if not re.fullmatch(WEIGHT_NAME, str(self.weight), re.I):
            raise InputError(f"stateful: {self.weight!r} names no weight; write W3_1 for the one from neuron 1 to 3")
        for name in "kabcd":
            value = getattr(self, name)
            if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
                raise InputError(f"stateful {self.weight}: {name} must be a number, not {value!r}")
        if self.d <= 0:
            raise InputError(
                f"stateful {self.weight}: d is {self.d:g}, and without a leak the state has no bound that a board "
                "could hold; give a positive d"
            )
        if not (self.k and self.b and self.c):
            raise InputError(f"stateful {self.weight}: with k, b or c at zero the weight is fixed; give it as a weight")
        object.__setattr__(self, "f", choice(self.f, "function of the state", FORMS))

    @property
    def place(self) -> tuple[int, int]:
        """The weight's row and column, from 0."""
        into, source = self.weight[1:].split("_")
        return int(into) - 1, int(source) - 1


def _synapse(given: Any) -> StatefulSynapse:
    if isinstance(given, StatefulSynapse):
        return given
    names = [each.name for each in fields(StatefulSynapse)]
    if not isinstance(given, Mapping) or "weight" not in given or not given.keys() <= set(names):
        raise InputError(
            f'stateful: each synapse is a table such as {{ weight = "W3_1", a = 0.8, b = 0.1 }}, with some of the keys '
            f"{', '.join(names)}; not {str(given)[:60]}"
        )
    return StatefulSynapse(**given)


def with_states(
    network: Network | CHNN,
    synapses: StatefulSynapse | Sequence[StatefulSynapse | Mapping[str, Any]],
    *,
    gain: float | None = None,
    activation: str | Activation | None = None,
) -> CHNN:
    """The equation of a network in which some weights are synapses with a state.

    Each state `phi` becomes the potential of one more neuron, after the network's own. So starts and results have a
    further entry for each synapse, in the order given.

    Parameters
    ----------
    network : Network, CHNN or square matrix
        With bipolar levels. Its own value of each such weight is replaced.
    synapses : StatefulSynapse or a list of them
        Up to 64. A table of a synapse's keywords will do.
    gain : float, optional
        The slope of the sigmoid. By default the equation's own, or else 4.
    activation : str or Activation, optional
        The function `g`. A synapse whose `f` is tanh needs tanh.

    Returns
    -------
    CHNN
        For `integrate`, `dynamics` and `design`.

    Examples
    --------
    >>> import hopnet
    >>> chnn = hopnet.with_states([[0, 1], [1, 0]], hopnet.StatefulSynapse("W1_2", a=1, b=0.5))
    >>> chnn.network.size, str(chnn.products[0])
    (3, 'W1_2 += 0.5 u3')
    """
    chnn = as_chnn(network, gain, activation)
    listed = [_synapse(each) for each in (synapses if isinstance(synapses, list | tuple) else [synapses])]
    size, count = chnn.network.size, len(listed)
    check_size(size + count)
    weights, products = np.pad(chnn.network.weights, (0, count)), list(chnn.products)
    for state, synapse in enumerate(listed, size):
        if max(place := synapse.place) >= size:
            raise InputError(f"stateful {synapse.weight}: the network has only {counted(size, 'neuron')}")
        if any(product[:2] == place for product in products):
            raise InputError(f"stateful {synapse.weight} is given twice; keep one")
        weights[place], weights[state, place[1]] = synapse.k * synapse.a, synapse.c
        products.append(Product(*place, state, float(synapse.k * synapse.b), synapse.f))
    keywords: dict[str, Any] = {
        "leaks": np.append(chnn.leaks, [synapse.d for synapse in listed]),
        "capacitances": np.append(chnn.capacitances, np.ones(count)),
        "gains": np.append(chnn.gains, np.ones(count)),
    }
    if chnn.input_count:
        keywords |= {"input_weights": np.pad(chnn.input_weights, ((0, count), (0, 0))), "max_inputs": chnn.max_inputs}
    grown = Network(weights, np.pad(chnn.network.thresholds, (0, count)), levels=chnn.network.levels)
    return CHNN(
        grown.lacking(("products",) * bool(products)), chnn.gain, chnn.activation, products=products, **keywords
    )
