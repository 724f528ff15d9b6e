"""A large board's attenuators as the plain resistors that they amount to, for the decks that hopnet runs itself.

Each weak line is one more row of a matrix that is already dense, and would make ngspice several times slower. The lines
meet only resistors, so the star-mesh transform keeps the currents into the buses exactly. What a source also sends
through a line to other sources is drawn to the signal ground instead, and the lines' stray capacitance is left out.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from hopnet.hardware.board import Board
from hopnet.hardware.devices import Resistor
from hopnet.hardware.parts import Part

MOST_UNFOLDED = 32
NOTE = (
    "For speed, this deck lacks the attenuators RK<i>. Their weights have the equivalent values, and not the fitted "
    "ones. hopnet netlist writes every part."
)


def worth_folding(board: Board) -> bool:
    """Whether a board has attenuators, and is so large that they slow ngspice down."""
    return board.network.size > MOST_UNFOLDED and bool(board.synapses.wires())


def folded_inputs(board: Board) -> tuple[list[list[Part]], list[Part]]:
    """Each neuron's input resistors without the weak lines, and for each source the load that the lines put on it."""
    lines, ground = set(board.synapses.wires()), board.supply_nets.ground
    loads: dict[str, float] = defaultdict(float)
    inputs = [_folded(board.inputs(i), lines, loads) for i in range(board.network.size)]
    purpose = "the load of the attenuators"
    return inputs, [
        Part(f"R{net.upper()}_WEAK", Resistor(1 / each), (net, ground), purpose) for net, each in loads.items()
    ]


def _folded(resistors: Iterable[Part], lines: set[str], loads: dict[str, float]) -> list[Part]:
    """One neuron's resistors without the `lines`. The siemens that this takes off each source are added to `loads`."""
    parts = list(resistors)
    siemens = {part.reference: 1 / part.device.ohms for part in parts if isinstance(part.device, Resistor)}
    for line in [net for net in dict.fromkeys(part.nets[0] for part in parts) if net in lines]:
        series, shunt = (part for part in parts if part.nets[0] == line)
        total = sum(siemens[part.reference] for part in parts if line in part.nets)
        share, bus = siemens[series.reference] / total, series.nets[1]
        for k, part in enumerate(parts):
            own = siemens.get(part.reference, 0.0)
            if part is shunt:
                parts[k] = replace(part, nets=(part.nets[1], bus), device=Resistor(1 / (share * own)))
            elif part.nets[1] == line:
                parts[k] = replace(part, nets=(part.nets[0], bus), device=Resistor(1 / (share * own)))
                loads[part.nets[0]] += own * (1 - share - own / total)
        parts.remove(series)
    return parts
