"""Wording that commands and pages share: a state as a line of marks, and parts and equations in words."""

import re
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from hopnet.continuous.chnn import CHNN
from hopnet.hardware.devices import Capacitor, Npn, OpAmp, Reference, Resistor
from hopnet.hardware.parts import Block

if TYPE_CHECKING:
    from hopnet.hardware.board import Board

MAX_WRITTEN_NEURONS = 64
_SCATTERED = {
    Resistor: "resistor",
    Capacitor: "capacitor",
    OpAmp: "op-amp's offset",
    Npn: "transistor's offset",
    Reference: "reference's voltage",
}
_IN_AN_ARRAY = {
    r"RP(\d+)_(\d+)": r"memristor that adds to the weight from neuron \2 to neuron \1",
    r"RN(\d+)_(\d+)": r"memristor that takes from the weight from neuron \2 to neuron \1",
    r"VBL(\d+)": r"offset of the array's sense amplifier for neuron \1",
}


def state_text(state: np.ndarray, low: float) -> str:
    """A state as one character a neuron, with ? for an undecided one."""
    marks = "01" if low == 0 else "-+"
    text = "".join("?" if np.isnan(x) else marks[int(x == 1)] for x in state[:MAX_WRITTEN_NEURONS])
    return text + ("..." if len(state) > MAX_WRITTEN_NEURONS else "")


def scattered_part_text(board: "Board", reference: str) -> str:
    """What it is that varies from board to board under a `reference` of a yield study."""
    # A weight's reference holds its neuron's number, which spares listing the whole matrix.
    neurons = (int(number) - 1 for number in re.findall(r"\d+", reference) if 0 < int(number) <= board.network.size)
    parts = chain(board.listed_parts, *map(board.inputs, neurons))
    if (part := next((part for part in parts if part.reference == reference), None)) is None:
        found = (
            match.expand(words) for form, words in _IN_AN_ARRAY.items() if (match := re.fullmatch(form, reference))
        )
        return next(found, f"the board's {reference}")
    kind = _SCATTERED.get(type(part.device), "part")
    if part.purpose.startswith("W["):
        return re.sub(r"W\[(\d+),(\d+)\]", rf"{kind} for the weight from neuron \2 to neuron \1, \g<0>", part.purpose)
    if part.neuron is None:
        return f"{kind}, shared by all neurons: {part.purpose}"
    block = "'s sigmoid" * (part.block == Block.SIGMOID)
    return f"{kind} in neuron {part.neuron + 1}{block}: {part.purpose}"


def equation_text(chnn: CHNN, noisy: bool) -> str:
    """The equation in symbols, with the terms that this one has."""
    own = chnn.own_factors
    terms = f"\N{MINUS SIGN}{'leak ' * ('leaks' in own)}u + W v \N{MINUS SIGN} θ"
    terms += " + B s(t)" * bool(chnn.input_count) + " + noise" * noisy
    return "; ".join([f"{'capacitance ' * ('capacitances' in own)}τ du/dt = {terms}", *map(str, chnn.products)])


def array_lines(board: "Board") -> list[str]:
    """What a board's memristor array is, if it has one."""
    if (module := board.array) is None:
        return []
    size = board.network.size
    return [
        f"The weights are in an array of {size} by {2 * size} memristors, which is no part to buy: "
        f"{module.array.figures}. They lie {module.weight_error:.1%} from the network's (root mean square)."
    ]
