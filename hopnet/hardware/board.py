"""A board: real parts with values and nets, and what follows from them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

import numpy as np

from hopnet.continuous.chnn import CHNN
from hopnet.continuous.drive import Drive
from hopnet.errors import InputError
from hopnet.hardware import common, inverter
from hopnet.hardware.checks import check
from hopnet.hardware.count import PartCount, count_parts
from hopnet.hardware.devices import Device, OpAmp, Reference, Resistor, Source
from hopnet.hardware.editing import edited
from hopnet.hardware.equations import Node, PartValues
from hopnet.hardware.findings import Finding, tried
from hopnet.hardware.limits import Headroom
from hopnet.hardware.options import Conditions, Options, checked_option
from hopnet.hardware.parts import Block, Part
from hopnet.hardware.scale import Scale
from hopnet.hardware.scope import Fault, out_of_range, unmodelled
from hopnet.hardware.sigmoids import Sigmoid, sigmoid_of
from hopnet.hardware.strays import Wiring
from hopnet.hardware.supply import Supply, SupplyNets, find_supply
from hopnet.hardware.synapses import multipliers
from hopnet.hardware.synapses.memristor.module import Memristive, array_in, with_array
from hopnet.hardware.synapses.protocol import Conductances, Synapses
from hopnet.hardware.topologies import TOPOLOGIES, Topology
from hopnet.inputs import Floats, Indices, kind_of, place, suggestion
from hopnet.network import Network
from hopnet.units import counted


@dataclass(frozen=True, eq=False, repr=False)
class Board:
    """An immutable circuit, with every part that its builder fits. `hopnet.design` makes one.

    Its fields are plain data. Decks, engines, checks and exports read them, and size nothing again.

    Attributes
    ----------
    network : Network
        The network that was asked for, before any rounding.
    options : Options
        The choices behind the board, with the temperature and the supply at which it now runs.
    scale : Scale
        How its volts stand for the network's numbers.
    synapses : Synapses
        The resistors of the weights and thresholds, which are kept in arrays.
    listed_parts : tuple of Part
        All other parts. `parts()` gives both kinds.
    sized_for : Conditions
        The temperature and the supply for which the parts were chosen.
    stray_factor : float
        Multiplies the estimated stray capacitance of the wiring. Design files do not keep it.
    redesign : function or None
        `hopnet.redesign`, with which the `findings` try their remedies. Without it they are untried.

    Examples
    --------
    >>> import hopnet
    >>> board = hopnet.design([[0, 1], [1, 0]])
    >>> board.part("RW1_2").nets
    ('vn2', 'bus1')
    >>> board.findings
    ()
    """

    network: Network
    options: Options
    scale: Scale
    synapses: Synapses
    listed_parts: tuple[Part, ...]
    sized_for: Conditions
    stray_factor: float = 1.0
    redesign: Callable[..., "Board"] | None = None

    def parts(self) -> Iterator[Part]:
        """Every part on the board, and the sources that power it.

        Yields
        ------
        Part
            The shared parts, then each neuron's, then those that only the deck of the whole board has.
        """
        yield from self.shared
        for neuron, own in enumerate(self.neurons):
            yield from self.inputs(neuron)
            yield from own
        yield from (part for part in self.listed_parts if not part.simulated)

    def part(self, reference: str) -> Part:
        """The part with a `reference` such as `"RW1_2"` or `"U1A"`, in any letter case.

        A section that lodges in a neighbour's package is also found by its usual name, if nothing else has that.

        Raises
        ------
        InputError
            If the board has no such part.
        """
        wanted = str(reference).strip().upper()
        for part in chain(self.listed_parts, *map(self.inputs, range(self.network.size))):
            if part.reference.upper() == wanted:
                return part
        if moved := next((part for part in self.listed_parts if part.usual_reference == wanted), None):
            return moved
        close = suggestion(wanted, (part.reference for part in islice(self.parts(), 5000)))
        raise InputError(f"the board has no part {reference!r}. {close}board.parts() lists them")

    def with_value(self, reference: str, value: float | str) -> "Board":
        """Change the value of one part. Nothing is sized again.

        Parameters
        ----------
        reference : str
            The part, such as `"RW1_2"`, `"C1"` or `"VEE"`.
        value : float or str
            Ohms for a resistor, farads for a capacitor, volts for a source or a reference, and the offset in volts for
            an op-amp or a transistor. Text may have a prefix and a unit, as in `"4k7"` or `"22 nF"`.

        Returns
        -------
        Board
            A new board. Every engine, `implemented` and `findings` follow the change.

        Examples
        --------
        >>> import hopnet
        >>> hopnet.design([[0, 1], [1, 0]]).with_value("C1", "22n").part("C1").device.farads
        2.2e-08
        """
        part = self.part(reference)
        device = edited(part.reference, part.device, value)
        if isinstance(device, Resistor) and part not in self.listed_parts:
            return replace(self, synapses=self.synapses.with_ohms(part, device.ohms))
        return self.with_devices(lambda each: device if each is part else each.device)

    def with_conditions(
        self, *, temperature: float | str | None = None, supply: str | float | Supply | None = None
    ) -> "Board":
        """Run the same parts at another temperature or from another supply. `hopnet.redesign` sizes parts for them.

        Parameters
        ----------
        temperature : float or str, optional
            In degrees Celsius, from -55 to 125.
        supply : str or float, optional
            In volts: `"+-12"` for a board with a split supply, or `"4.5"` for one with a single supply.

        Returns
        -------
        Board
            A new board, in which only the sources `VCC` and `VEE` may differ. A single supply's signal ground moves
            with it, and so do `scale.ground` and `scale.zero`.

        Examples
        --------
        >>> import hopnet
        >>> board = hopnet.design([[0, 1], [1, 0]])
        >>> list(board.with_conditions(temperature=60).parts()) == list(board.parts())
        True
        >>> board.with_conditions(supply="+-14").supplies
        {'VCC': 14.0, 'VEE': -14.0}
        """
        options = self.options
        if temperature is not None:
            options = replace(options, temperature=checked_option("temperature", temperature))
        if supply is None:
            return replace(self, options=options)
        new = find_supply(supply, options.opamp)
        if new.split != options.supply.split and not options.ideal:
            raise InputError(
                f"this board is wired for a supply such as {options.supply}, and cannot run from {new}; "
                "size a new one with hopnet.redesign(board, supply=...)"
            )
        if options.products and not options.ideal:
            multipliers.check_supply(new)
        sources = {"VCC": Source(new.volts), "VEE": Source(-new.volts)}
        board = replace(self, options=replace(options, supply=new))
        return board.with_devices(lambda part: sources.get(part.role, part.device))

    def with_devices(self, change: Callable[[Part], Device]) -> "Board":
        """A new board in which each of the `listed_parts` has the device that the function `change` gives for it."""
        parts = tuple(
            part if (device := change(part)) is part.device else replace(part, device=device)
            for part in self.listed_parts
        )
        board, scale = replace(self, listed_parts=parts), self.scale
        if not scale.ground or board.supplies == self.supplies:
            return board
        shift = scale.ground * (board.supplies["VCC"] / self.supplies["VCC"] - 1)
        return replace(board, scale=replace(scale, ground=scale.ground + shift, zero=scale.zero + shift))

    @property
    def array(self) -> Memristive | None:
        """The memristor array that holds the weights, if one does."""
        return array_in(self.synapses)

    def with_array(self, array: Memristive) -> "Board":
        """A new board with another `array` in place of its own."""
        return replace(self, synapses=with_array(self.synapses, array))

    @cached_property
    def count(self) -> PartCount:
        """How many `parts` to solder, `packages` among them, and distinct resistor and capacitor `values`."""
        return count_parts(self)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """The design checks that the board fails, with its present parts and conditions."""
        return tuple(tried(self, check, self.redesign)) if self.redesign else check(self)

    @cached_property
    def implemented(self) -> Network:
        """The network that the resistors really implement, after rounding, dropping and any edit."""
        network, given = self.network, self.conductances
        weights = given.weights * np.where(given.weights < 0, inverter.gain(self.values), 1.0)
        weights = weights if given.direct is None else weights + given.direct
        positive, negative = common.nominal_references(self.values)
        weights = weights * self.field_per_amp[:, None] * self.swing_volts
        thresholds = -given.thresholds * self.field_per_amp * np.where(given.thresholds > 0, positive, -negative)
        return Network(weights + 0.0, thresholds + 0.0).with_levels(network.levels)

    @cached_property
    def dropped(self) -> Indices:
        """The row and column, from 0, of each weight that is too small to matter, and has no resistor."""
        given = self.conductances
        absent = given.weights == 0 if given.direct is None else (given.weights == 0) & (given.direct == 0)
        return np.argwhere(absent & (self.network.weights != 0) & (self.array is None))

    @property
    def notes(self) -> tuple[str, ...]:
        """What a builder should know, as sentences: every finding, and the weights left out."""
        notes = [str(finding) for finding in self.findings]
        if self.options.products:
            notes += multipliers.CAVEATS[self.options.ideal :]
        fed = self.chnn.input_weights
        unfed = np.argwhere((fed != 0) & (self.implemented_inputs == 0))
        if count := len(self.dropped) + len(unfed):
            listed = [f"{name}[{i},{j}]" for name, own in (("W", self.dropped), ("B", unfed)) for i, j in own[:6] + 1]
            names = ", ".join(listed[:6]) + (", ..." if count > 6 else "")
            largest = np.abs(np.append(self.network.weights[tuple(self.dropped.T)], fed[tuple(unfed.T)])).max()
            notes.append(
                f"Weights that do less than an op-amp's offset got no resistor: {names} ({count} in all, up to "
                f"{largest:.2g})."
            )
        return tuple(notes)

    @cached_property
    def chnn(self) -> CHNN:
        """The ideal equation that the board is meant to follow."""
        return self.options.equation(self.network)

    @property
    def amps_per_field(self) -> Floats:
        """The current into each neuron's bus that adds 1 to its field, by design."""
        return self.topology.SIGN * self.scale.volts_per_unit / (self.scale.node_ohms * self.chnn.leaks)

    @property
    def field_per_amp(self) -> Floats:
        """What an ampere into each neuron's bus adds to its field, with the leak resistors that are really fitted."""
        return self.topology.SIGN * self.chnn.leaks / self.node.leak[0] / self.scale.volts_per_unit

    @property
    def swing_volts(self) -> float:
        """The volts from the middle of an output's range to either level."""
        return self.scale.swing * self.network.half_span

    @property
    def topology(self) -> Topology:
        """The kind of stage that sums and integrates each neuron's inputs."""
        return TOPOLOGIES[self.options.topology]

    @property
    def sigmoid(self) -> Sigmoid:
        """The kind of limiter that turns each potential into an output."""
        return sigmoid_of(self.options)

    @cached_property
    def simulated_parts(self) -> tuple[Part, ...]:
        """The `listed_parts` that engines run: all but the power input, logic, cue switches, headers and the like."""
        return tuple(part for part in self.listed_parts if part.simulated)

    @cached_property
    def shared(self) -> tuple[Part, ...]:
        """The `simulated_parts` that serve all neurons, such as the supplies and references."""
        return tuple(part for part in self.simulated_parts if part.neuron is None)

    @cached_property
    def neurons(self) -> tuple[tuple[Part, ...], ...]:
        """The `simulated_parts` of each neuron."""
        owned: list[list[Part]] = [[] for _ in range(self.network.size)]
        for part in self.simulated_parts:
            if part.neuron is not None:
                owned[part.neuron].append(part)
        return tuple(map(tuple, owned))

    def inputs(self, neuron: int) -> Iterator[Part]:
        """The resistors of the weights, the threshold and the input weights of the neuron at index `neuron`."""
        yield from self.synapses.resistors(self.network, neuron)

    def reference_of(self, role: str, neuron: int = 0) -> str:
        """The reference of the part with a `role` in a `neuron`, counted from 0, or else of the first with it."""
        parts = chain(self.neurons[neuron], self.simulated_parts)
        return next((part.reference for part in parts if part.role == role), f"neuron {neuron + 1}")

    def nets(self, stem: str) -> list[str]:
        """Every neuron's net with one `stem`: `"v"` for outputs, `"u"` for potentials, `"cue"` for cues."""
        return [f"{stem}{i + 1}" for i in range(self.network.size)]

    @property
    def test_nets(self) -> list[str]:
        """The shared nets that are worth measuring on a new board."""
        return common.test_nets(self.shared)

    @cached_property
    def supply_nets(self) -> SupplyNets:
        """The nets of the rails, of the logic's supply and of the signal ground."""
        return SupplyNets(all(part.block != Block.GROUND for part in self.shared), "DLOG1" in self.support)

    @cached_property
    def support(self) -> dict[str, Part]:
        """The parts of the power input and of the LOAD logic, by role. A board of ideal parts has none."""
        return {part.role: part for part in self.listed_parts if part.block in (Block.POWER, Block.LOGIC)}

    @cached_property
    def has_panel(self) -> bool:
        """Whether it has a front panel: an LED and a cue switch for each neuron."""
        return any(part.block == Block.PANEL for part in self.listed_parts)

    @property
    def logic_volts(self) -> float:
        """The supply of the LOAD logic, which is the high level on the switches' controls. It needs real parts."""
        regulator = self.support.get("DLOG1")
        most = regulator.device.volts if regulator and isinstance(regulator.device, Reference) else np.inf
        return min(most, self.supplies["VCC"])

    @property
    def supplies(self) -> dict[str, float]:
        """The volts of each source that powers the board, by its reference. A board of ideal parts has none."""
        sources = (part for part in self.shared if part.block == Block.SUPPLIES)
        return {part.reference: part.device.volts for part in sources if isinstance(part.device, Source)}

    @property
    def reference_volts(self) -> float:
        """The voltage of the reference, from the signal ground."""
        return common.nominal_references(self.values)[0]

    @cached_property
    def headroom(self) -> Headroom:
        """The volts that the stages' op-amps can drive and sense on the present supply."""
        low, high = (float(np.ravel(rail + self.values.ground)[0]) - self.scale.ground for rail in self.values.rails)
        return Headroom(self.values.device("U#A", OpAmp), (low, high))

    @cached_property
    def has_makers_model(self) -> bool:
        """Whether any op-amp is a maker's SPICE model, which only ngspice can run."""
        return any(isinstance(part.device, OpAmp) and part.device.model for part in self.simulated_parts)

    @cached_property
    def values(self) -> PartValues:
        """The values of the `simulated_parts`, as the blocks' equations read them."""
        wiring = Wiring.of(self.network.size, 0.0 if self.options.ideal else self.stray_factor)
        return replace(PartValues.of(self.simulated_parts, self.options.temperature, self.network.size), wiring=wiring)

    @cached_property
    def conductances(self) -> Conductances:
        """The synapses' effective conductances, in siemens."""
        return multipliers.loaded(self.synapses.conductances(self.values), self.values, self.options.products or ())

    @cached_property
    def node(self) -> Node:
        """The equation of each neuron's stage."""
        return self.topology.equations(self.values, self.conductances.bus_load)

    @cached_property
    def beyond_equations(self) -> Fault | None:
        """The first part, if any, that the blocks' equations do not describe, and why. Only ngspice can run that."""
        return next(chain(unmodelled(self), out_of_range(self)), None)

    def cue_volts(self, u0: Floats) -> Floats:
        """The voltages on the cue inputs, from the signal ground, that load the potentials `u0`.

        Raises
        ------
        InputError
            If a potential lies beyond `scale.max_potential`.
        """
        if (beyond := np.abs(u0) > self.scale.max_potential * (1 + 1e-9)).any():
            raise InputError(
                f"u0: {place(beyond)} is {u0[beyond][0]:g}, but this board holds that potential only up to "
                f"{self.scale.max_potential[np.nonzero(beyond)[-1][0]]:.4g}; design it with "
                f"max_u0={np.abs(u0[beyond]).max():g}, or give --resize"
            )
        return u0 * self.scale.cue_volts_per_unit + 0.0

    def input_volts(self, inputs: Drive | None = None) -> Floats:
        """For each input, the volts on its header, from the signal ground, that stand for a value of 1.

        Raises
        ------
        InputError
            If one of the signals `inputs` goes beyond what the board was sized for.
        """
        most = self.chnn.max_inputs
        if inputs and not self.options.ideal and (beyond := inputs.peaks > most * (1 + 1e-9)).any():
            k = int(beyond.argmax())
            raise InputError(
                f"input {k + 1} reaches {inputs.peaks[k]:g}, but this board takes it only up to {most[k]:g}; design it "
                f"with max_inputs={inputs.peaks.max():g}, or give --resize"
            )
        return self.scale.input_volts / most

    @cached_property
    def implemented_inputs(self) -> Floats:
        """The input weights `B` that the parts really implement, after rounding, dropping and any edit."""
        if (feeds := self.conductances.feeds) is None:
            return self.chnn.input_weights
        return feeds.transfer[0] * self.field_per_amp[:, None] * self.input_volts() + 0.0

    def __repr__(self) -> str:
        return f"<Board: {counted(self.network.size, 'neuron')} at gain {self.options.gain:g}, {self.options}>"


def as_board(value: object, user: str) -> Board:
    """A Board as it is. Anything else is refused with the way to get one. `user` names the caller, for messages."""
    if isinstance(value, Board):
        return value
    remedy = "size one with hopnet.design(network)"
    if hasattr(type(value), "board"):
        remedy = "pass its .board" + ", with its .start or .u0 as the cue" * hasattr(value, "start")
    raise InputError(f"{user} needs a Board, and was given {kind_of(value)}; {remedy}")
