"""The ideal continuous Hopfield equation."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from hopnet.activations import Activation, find_activation
from hopnet.continuous.products import Product, added_fields, added_slopes, check_products, read_products
from hopnet.errors import InputError
from hopnet.inputs import Floats, frozen, positive, positive_each, real_array, set_fields
from hopnet.network import MAX_MAGNITUDE, Network, as_network
from hopnet.units import counted
from hopnet.wholeness import OF_EQUATION, check_whole

DEFAULT_GAIN = 4.0
MAX_GAIN = 1e9
ALIKE = 8.0
"""Neurons whose largest potentials lie within this factor share a range: one cue level, and one scale on a board."""


@dataclass(frozen=True, eq=False, init=False)
class CHNN:
    """The equation of a continuous Hopfield neural network: `du/dt = -u + W v - theta`, with `v = g(gain u)`.

    Time is in time constants. For binary levels `v = (1 + g(gain u / 2)) / 2`, which makes tanh the logistic function
    of `gain u`. Methods take the potentials `u` of one state, or a row for each state.

    Parameters
    ----------
    network : Network or square matrix
        The weights and thresholds.
    gain : float
        The slope of the sigmoid.
    activation : str or Activation
        The function `g`: "tanh", "atan", "linear-clip" or "linear".
    leaks, capacitances, gains : array, optional
        A factor for each neuron, in `capacitances du/dt = -leaks u + W v - theta` and `v = g(gains gain u)`. All are 1
        by default.
    input_weights : array, optional
        `B`, with a row for each neuron and a column for each input. A run's `inputs`, `s(t)`, then add `B s(t)` to the
        fields. The methods here take the inputs as zero, and `holding` gives the equation at other values.
    max_inputs : float or array
        The largest size of all inputs, or of each, which the potentials' `ranges` allow for. By default 1.
    products : list of str, optional
        Weights that vary with a state, such as `"W1_2 += 0.5 tanh(u4)"`. `with_states` makes them. The sigmoid of a
        state's neuron has a slope of 1 at any gain.

    Examples
    --------
    >>> import hopnet
    >>> hopnet.CHNN([[0, 1], [1, 0]], gain=2).outputs(0.5).round(3).item()
    0.762
    """

    network: Network
    gain: float
    activation: Activation
    leaks: Floats
    capacitances: Floats
    gains: Floats
    input_weights: Floats
    max_inputs: Floats
    products: tuple[Product, ...]

    def __init__(
        self,
        network: Network,
        gain: float = DEFAULT_GAIN,
        activation: str | Activation = "tanh",
        *,
        leaks: ArrayLike | None = None,
        capacitances: ArrayLike | None = None,
        gains: ArrayLike | None = None,
        input_weights: ArrayLike | None = None,
        max_inputs: ArrayLike | None = None,
        products: Sequence[Product | str] | None = None,
    ) -> None:
        network = as_network(network, "the continuous equation")
        check_whole(network, "this equation", ["products"] * (products is None))
        ones = frozen(np.ones(network.size))
        factors = {"leaks": leaks, "capacitances": capacitances, "gains": gains}
        self._fill(
            network=network,
            gain=positive(gain, "gain", MAX_GAIN),
            activation=find_activation(activation),
            **{key: ones if each is None else positive_each(each, key, network.size) for key, each in factors.items()},
            **_checked_inputs(input_weights, max_inputs, network.size),
            products=read_products(() if products is None else products),
        )

    def _fill(self, **values: Any) -> None:
        """Set every field, with the gain factor that gives the sigmoid of each state a slope of 1."""
        if products := values["products"]:
            check_products(products, values["network"], values["activation"].name)
            gains = values["gains"].copy()
            gains[[product.state for product in products]] = 1 / values["gain"]
            values["gains"] = frozen(gains)
        set_fields(self, **values)

    @property
    def input_count(self) -> int:
        """The number of inputs."""
        return len(self.max_inputs)

    @property
    def keywords(self) -> dict[str, Any]:
        """The keywords that make this equation again from its network, its gain and its activation."""
        inputs = {"input_weights": self.input_weights, "max_inputs": self.max_inputs} if self.input_count else {}
        return {**self.own_factors, **inputs, **({"products": self.products} if self.products else {})}

    def holding(self, inputs: ArrayLike) -> "CHNN":
        """The equation with its `inputs` held at these values, which then are part of the thresholds."""
        network, added = self.network, self.input_weights @ np.ravel(inputs)
        held = Network(network.weights, network.thresholds - added, levels=network.levels)
        return CHNN(held, self.gain, self.activation, products=self.products, **self.own_factors)

    @cached_property
    def max_fields(self) -> Floats:
        """The largest field that the outputs and the inputs can give each neuron."""
        most = self.network.max_fields + np.abs(self.input_weights) @ self.max_inputs
        for each in self.products:
            most[each.into] += abs(each.factor) * each.value(most[each.state] / self.leaks[each.state])
        return frozen(most)

    @property
    def max_field(self) -> float:
        """The largest of those; 1 if all are zero."""
        return float(self.max_fields.max()) or 1.0

    @property
    def own_factors(self) -> dict[str, tuple[float, ...]]:
        """Those of `leaks`, `capacitances` and `gains` that are not all 1, as keywords."""
        factors = {"leaks": self.leaks, "capacitances": self.capacitances, "gains": self.gains}
        return {name: tuple(each.tolist()) for name, each in factors.items() if (each != 1).any()}

    def changed(self, *, gain: float | None = None, activation: str | Activation | None = None) -> Self:
        """The same neurons at another `gain`, or with another `activation`."""
        if gain is None and activation is None:
            return self
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        if gain is not None:
            values["gain"] = positive(gain, "gain", MAX_GAIN)
        if activation is not None:
            values["activation"] = find_activation(activation)
        other = object.__new__(type(self))  # a subclass's constructor takes other arguments
        other._fill(**values)
        return other

    @property
    def steepness(self) -> float:
        """The factor between `u` and the argument of `g`; the largest, where the neurons' gains differ."""
        return float(np.max(self.each_steepness))

    @cached_property
    def each_steepness(self) -> Floats | float:
        """That factor for each neuron, or one number where all have the same."""
        return self.gain * self.network.half_span * (self.gains if np.ptp(self.gains) else float(self.gains[0]))

    @cached_property
    def ranges(self) -> Floats:
        """For each neuron, the largest potential that it or a neuron of like size can reach."""
        own = self.max_fields / self.leaks
        ranges, left = np.ones_like(own), np.ones(len(own), bool)
        # A neuron with no inputs joins the smallest of those that have some.
        while top := own.max(where=left, initial=0.0):
            ranges[left], left = top, own < top / ALIKE
        return frozen(ranges)

    @property
    def signal_ranges(self) -> Floats:
        """The `ranges`, but no less than half the sigmoid's width, beside which a smaller potential does little."""
        return np.maximum(self.ranges, np.minimum(self.ranges.max(), 0.5 / self.each_steepness))

    @property
    def cue_levels(self) -> Floats:
        """For each neuron, the potential that a high entry of a cue loads."""
        return cue_level(self.ranges)

    def outputs(self, u: Floats) -> Floats:
        """The outputs v at the potentials `u`."""
        return self.network.middle + self.network.half_span * self.activation.value(self.each_steepness * u)

    def potentials(self, v: Floats) -> Floats:
        """The potentials u that give the outputs `v`, which lie strictly between the levels."""
        return self.activation.inverse((v - self.network.middle) / self.network.half_span) / self.each_steepness

    def slopes(self, u: Floats) -> Floats:
        """`dv/du` at the potentials `u`."""
        return self.network.half_span * self.each_steepness * self.activation.slope(self.each_steepness * u)

    def velocity(self, u: Floats) -> Floats:
        """`du/dt` at the potentials `u`."""
        field = self.network.field(v := self.outputs(u))
        if self.products:
            field += added_fields(self.products, u, v)
        return (field - self.leaks * u) / self.capacitances

    def jacobian(self, u: Floats) -> Floats:
        """`-I + W diag(dv/du)`, the derivative of `velocity`, at the potentials `u`."""
        loop = self.network.weights * self.slopes(u)[..., None, :] - np.diag(self.leaks)
        if self.products:
            loop += added_slopes(self.products, u, self.outputs(u), self.slopes(u))
        return loop / self.capacitances[:, None]

    def integral_term(self, u: Floats) -> Floats:
        """The part of the energy at `u` that vanishes at high gain: the summed integrals of `g^-1`, over the gain."""
        return self.activation.inverse_integral(self.each_steepness * u) @ (self.leaks / self.gains) / self.gain

    def energy(self, u: Floats) -> Floats:
        """The energy at the potentials `u`: the discrete network's at the outputs, plus `integral_term`."""
        return self.network.energy(self.outputs(u)) + self.integral_term(u)


def _checked_inputs(weights: ArrayLike | None, most: ArrayLike | None, size: int) -> dict[str, Floats]:
    if weights is None:
        if most is not None:
            raise InputError("max_inputs is for a network with inputs; give input_weights too, or leave it out")
        return {"input_weights": np.zeros((size, 0)), "max_inputs": np.zeros(0)}
    matrix = real_array(weights, "input_weights")
    if matrix.ndim == 1:
        matrix = matrix[None] if size == 1 else matrix[:, None]
    if matrix.ndim != 2 or len(matrix) != size or not matrix.size:
        remedy = "transpose it" if matrix.shape[1:] == (size,) else "give each input a column"
        raise InputError(
            f"input_weights is {' x '.join(map(str, matrix.shape))}, "
            f"and needs a row for each of the {counted(size, 'neuron')}; {remedy}"
        )
    count, limits = matrix.shape[1], real_array(1.0 if most is None else most, "max_inputs")
    if limits.size not in (1, count):
        raise InputError(f"max_inputs has {limits.size} values; give one for all {count} inputs, or one for each")
    limits = positive_each(limits, "max_inputs", count)
    if float(np.abs(matrix).max()) * float(limits.max()) > MAX_MAGNITUDE:
        raise InputError(f"input weights above {MAX_MAGNITUDE:g} overflow; scale them down")
    return {"input_weights": matrix, "max_inputs": limits}


def cue_level(ranges: Floats) -> Floats:
    """The potential that a cue's high entries load into neurons whose potentials have these `ranges`."""
    # 0.5 suits weights of the usual size. The bounds keep a cue from sinking into a board's offsets when the weights
    # are large, and from outweighing the network when they are small.
    return np.clip(0.5, 0.05 * ranges, 0.5 * ranges)


def as_chnn(
    network: Network | CHNN,
    gain: float | None = None,
    activation: str | Activation | None = None,
    given: Collection[str] = (),
) -> CHNN:
    """The equation of a network, or an equation itself, with the gain and the activation that are given.

    `given` names what else the caller adds to it, of what a network may leave out.
    """
    check_whole(network, "this call", OF_EQUATION, [*given, *["activation"] * (activation is not None)])
    chnn = getattr(network, "chnn", network)  # a Board or a run stands for its own equation
    return (chnn if isinstance(chnn, CHNN) else CHNN(network)).changed(gain=gain, activation=activation)  # type: ignore[arg-type]
