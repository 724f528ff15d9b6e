"""The products of synapses with a state: for each a multiplier, which feeds a bus through a resistor.

The state's integrator is a neuron like any other. A square takes a second multiplier, and tanh that neuron's sigmoid.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from hopnet.continuous.products import Product
from hopnet.errors import InputError
from hopnet.hardware.devices import Multiplier, Resistor
from hopnet.hardware.equations import Assumption, PartValues
from hopnet.hardware.parts import Block, Part
from hopnet.hardware.picker import PartPicker
from hopnet.hardware.supply import Supply
from hopnet.hardware.synapses.protocol import Conductances
from hopnet.inputs import Floats

if TYPE_CHECKING:
    from hopnet.hardware.board import Board
    from hopnet.hardware.options import Options

AD633 = Multiplier("AD633", 10.0, 1e6, input_gap=5.0, output_gap=4.0, least_rail=8.0, most_rail=18.0, package="ad633")
IDEAL = Multiplier("ideal", 10.0)
LEAST_OHMS = 2e3
SLOWEST = 2e-3
"""The share of the time constant up to which a multiplier's lag may be passed over."""
CAVEATS = (
    "The AD633 is simulated without its offsets and its nonlinearity, which together may reach 2% of its 10 V.",
    "The discrete network and the energy leave out the part of a weight that varies.",
)
"""The first is for real parts only."""


def roles(number: int) -> tuple[str, str]:
    """Those of the one or two resistors in parallel that carry the product with a `number`, counted from 1."""
    return f"RMUL{number}", f"RMULX{number}"


def naming(products: tuple[Product, ...]) -> list[str]:
    """Each product, with the parts that carry it."""
    return [f"{product}, through UMUL{k} and {roles(k)[0]}" for k, product in enumerate(products, 1)]


def check_supply(supply: Supply) -> None:
    if not (supply.split and AD633.least_rail <= supply.volts <= AD633.most_rail):
        raise InputError(
            f"a synapse with a state is built with an AD633, which needs +-{AD633.least_rail:g} to "
            f"+-{AD633.most_rail:g} V, and the supply is {supply}; give --supply=+-15 and an op-amp that takes it"
        )


def most_volts(options: Options) -> float:
    """The largest output or potential that a board's multipliers take. Options that cannot have any are refused."""
    if not options.products:
        return np.inf
    if options.topology != "integrator" or options.synapses != "matrix":
        raise InputError("a synapse with a state needs the integrator topology and matrix synapses; choose those")
    if options.ideal:
        return np.inf
    check_supply(options.supply)
    return AD633.input_range(options.supply.volts)


def _state_net(product: Product) -> str:
    return f"{'v' if product.f == 'tanh' else 'u'}{product.state + 1}"


def parts(
    picker: PartPicker, products: tuple[Product, ...], amps_per_field: Floats, volts_per_unit: Floats, swing: float
) -> Iterator[Part]:
    """The multipliers and their resistors. `amps_per_field` is the current into each bus that adds 1 to its field."""
    device, ground = IDEAL if picker.ideal else AD633, picker.ground
    rails = () if picker.ideal else (picker.nets.positive, picker.nets.negative)
    for k, product in enumerate(products, 1):
        name, net = f"W{product.into + 1}_{product.source + 1}", _state_net(product)
        volts = swing if product.f == "tanh" else float(volts_per_unit[product.state])
        if product.f == "square":
            nets = (net, ground, net, ground, ground, f"square{k}", *rails)
            yield Part(f"USQ{k}", device, nets, f"squares the state of {name}", block=Block.SYNAPSES)
            net, volts = f"square{k}", volts**2 / device.unit_volts
        siemens = product.factor * float(amps_per_field[product.into]) * device.unit_volts / (volts * swing)
        across = (net, ground) if siemens > 0 else (ground, net)
        nets = (*across, f"v{product.source + 1}", ground, ground, f"product{k}", *rails)
        yield Part(f"UMUL{k}", device, nets, f"multiplies by the state of {name}", block=Block.SYNAPSES)
        for role, ohms in zip(roles(k), picker.input_resistors(np.array([1 / abs(siemens)])), strict=False):
            if np.isfinite(ohms[0]):
                nets, purpose = (f"product{k}", f"bus{product.into + 1}"), f"the part of {name} that varies"
                yield Part(role, Resistor(float(ohms[0])), nets, purpose, block=Block.SYNAPSES)


def siemens_of(values: PartValues, number: int) -> float:
    """The conductance from one product to its bus."""
    return float(np.sum([values.conductance(role) for role in roles(number) if role in values]))


def loaded(given: Conductances, values: PartValues, products: tuple[Product, ...]) -> Conductances:
    """The conductances, with the load of the products' resistors on the buses."""
    if not products:
        return given
    load = np.array(given.bus_load)
    for k, product in enumerate(products, 1):
        load[..., product.into] += siemens_of(values, k)
    return replace(given, bus_load=load)


def transfers(board: Board) -> Iterator[tuple[Product, float, float, float]]:
    """Each product, with the signed siemens to its bus, its multiplier's `unit_volts`, and the limit of its output."""
    values = board.values
    for k, product in enumerate(board.chnn.products, 1):
        device, upright = values.device(f"UMUL{k}", Multiplier), values.part(f"UMUL{k}").nets[0] != "0"
        limit = min(map(abs, board.supplies.values()), default=np.inf) - device.output_gap
        yield product, siemens_of(values, k) * (1 if upright else -1), device.unit_volts, limit


def implemented(board: Board) -> Iterator[Product]:
    """The products with the factors that the parts really implement, after rounding and any edit."""
    scale = board.scale
    for product, siemens, unit, _ in transfers(board):
        volts = scale.swing if product.f == "tanh" else scale.volts_per_unit[product.state]
        volts = volts**2 / unit if product.f == "square" else volts
        per_amp = board.field_per_amp[product.into]
        yield product._replace(factor=float(siemens * volts * scale.swing / unit * per_amp))


def assumptions(board: Board) -> Iterator[Assumption]:
    """That each real multiplier works within its ranges, and is quick enough to count as instant."""
    if board.options.ideal or not board.options.products:
        return
    values, scale, rails = board.values, board.scale, np.abs(list(board.supplies.values()))
    for k, product in enumerate(board.chnn.products, 1):
        role, device = f"UMUL{k}", values.device(f"UMUL{k}", Multiplier)
        powered = device.least_rail <= rails.min() and rails.max() <= device.most_rail
        yield Assumption(role, bool(powered), f"it needs +-{device.least_rail:g} to +-{device.most_rail:g} V")
        peak = max(scale.swing, 0.0 if product.f == "tanh" else float(scale.peak_volts[product.state]))
        fits = peak <= 1.02 * device.input_range(float(rails.min()))
        yield Assumption(role, fits, f"its inputs can reach {peak:.3g} V, which is beyond its range on this supply")
        yield Assumption(role, device.lag <= SLOWEST * board.options.tau, "it is too slow for this time constant")
        yield Assumption(roles(k)[0], siemens_of(values, k) * LEAST_OHMS <= 1, "it is too heavy a load for the AD633")
