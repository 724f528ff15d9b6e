"""Weights that vary with a state. The state is the potential of a neuron that feeds no other weight."""

import math
import re
from typing import Any, NamedTuple

import numpy as np

from hopnet.errors import InputError
from hopnet.inputs import Floats
from hopnet.network import MAX_MAGNITUDE, Network
from hopnet.units import counted

FORMS = {"identity": "u{}", "square": "u{}^2", "tanh": "tanh(u{})"}
"""How each function of a state is written. The kernels number them in this order."""
MAX_PRODUCTS = 64
WEIGHT_NAME = r"W([1-9]\d{0,5})_([1-9]\d{0,5})"
_TEXT = re.compile(rf"{WEIGHT_NAME} *\+= *([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?) +(\D+([1-9]\d{{0,5}})\S*)", re.I)


class Product(NamedTuple):
    """Adds `factor f(u[state])` to the weight from neuron `source` to neuron `into`. Neurons count from 0."""

    into: int
    source: int
    state: int
    factor: float
    f: str

    @property
    def form(self) -> int:
        """The place of `f` in `FORMS`."""
        return list(FORMS).index(self.f)

    def value(self, phi: Any) -> Any:
        """`f(phi)`."""
        return np.tanh(phi) if self.f == "tanh" else phi * phi if self.f == "square" else phi

    def slope(self, phi: Any) -> Any:
        """The derivative of `f`."""
        return 1 - np.tanh(phi) ** 2 if self.f == "tanh" else 2 * phi if self.f == "square" else 1.0

    def __str__(self) -> str:
        return f"W{self.into + 1}_{self.source + 1} += {self.factor!r} {FORMS[self.f].format(self.state + 1)}"


def read_products(given: Any) -> tuple[Product, ...]:
    """Products from a list of them or of their texts, or from one text with commas."""
    return tuple(map(_read, given if isinstance(given, list | tuple) else str(given).split(",")))


def _read(given: Any) -> Product:
    if isinstance(given, Product):
        return given
    if (found := _TEXT.fullmatch(str(given).strip())) and abs(factor := float(found[3])) <= MAX_MAGNITUDE:
        for f, form in FORMS.items():
            if form.format(found[5]) == found[4].lower():
                return Product(int(found[1]) - 1, int(found[2]) - 1, int(found[5]) - 1, factor, f)
    raise InputError(
        f"products: cannot read {str(given)[:60]!r}; write one as 'W1_2 += 0.5 u4', with u4, u4^2 or tanh(u4)"
    )


def check_products(products: tuple[Product, ...], network: Network, activation: str) -> None:
    """Refuse products that do not fit a network."""
    states = [product.state for product in products]
    if len(products) > MAX_PRODUCTS:
        raise InputError(f"{len(products):,} synapses with a state are more than the {MAX_PRODUCTS} that hopnet takes")
    if products and (type(network) is not Network or network.levels != "bipolar"):
        raise InputError("a synapse with a state needs plain weights and bipolar levels; give the matrix itself")
    for product in products:
        if max(product[:3]) >= network.size:
            raise InputError(f"{product}: the network has only {counted(network.size, 'neuron')}")
        shared = states.count(product.state) > 1 or product.into in states or product.source in states
        if shared or network.weights[:, product.state].any() or not network.weights[product.state].any():
            raise InputError(
                f"{product}: a state is a neuron that has a weight into it, and feeds nothing but its one product; "
                "hopnet.with_states, or the key stateful, adds such a neuron"
            )
        if not product.factor or not math.isfinite(product.factor):
            raise InputError(f"{product}: this adds nothing to the weight; leave it out")
        if product.f == "tanh" and activation != "tanh":
            raise InputError(f"{product}: the state's own sigmoid makes its tanh, so choose the tanh activation")


def added_fields(products: tuple[Product, ...], u: Floats, v: Floats) -> Floats:
    """What the products add to the fields, at the potentials `u` and the outputs `v`."""
    fields = np.zeros(np.shape(u))
    for each in products:
        fields[..., each.into] += each.factor * each.value(u[..., each.state]) * v[..., each.source]
    return fields


def added_slopes(products: tuple[Product, ...], u: Floats, v: Floats, slopes: Floats) -> Floats:
    """The derivative of `added_fields` by the potentials, where `slopes` is `dv/du`."""
    matrix = np.zeros((*u.shape, u.shape[-1]))
    for each in products:
        phi = u[..., each.state]
        matrix[..., each.into, each.source] += each.factor * each.value(phi) * slopes[..., each.source]
        matrix[..., each.into, each.state] += each.factor * each.slope(phi) * v[..., each.source]
    return matrix


def refuse_products(products: object, study: str) -> None:
    """Refuse any products for a `study` that would pass over them."""
    if products:
        raise InputError(
            f"{study} cannot follow a synapse with a state; use run or dynamics, or give that synapse a fixed weight"
        )
