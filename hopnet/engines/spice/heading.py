"""The comments at the top of a deck, which say how its volts and names stand for the network."""

import textwrap

from hopnet.engines.spice.folding import NOTE
from hopnet.engines.spice.gentle import model_of
from hopnet.engines.spice.text import comment, number
from hopnet.hardware.board import Board
from hopnet.hardware.parts import NOT_SIMULATED
from hopnet.hardware.scale import by_neuron
from hopnet.hardware.synapses import driven, multipliers
from hopnet.units import counted


def input_scale(board: Board) -> str:
    """How the volts on the inputs stand for their values, in a sentence. It is empty if the board has none."""
    if not board.chnn.input_count:
        return ""
    volts = f"(V(in<k>) - {board.scale.ground:.7g} V)" if board.scale.ground else "V(in<k>)"
    return f"Input k: s = {volts} / {by_neuron(board.input_volts(), 'V', 7, 'input')}"


def naming(board: Board) -> list[str]:
    """How to find the resistors of a weight, and those of an input weight."""
    synapses = board.synapses
    return [synapses.own.NAMING, driven.NAMING] if isinstance(synapses, driven.Driven) else [synapses.NAMING]


def heading(board: Board, name: str, release: float, notes: tuple[str, ...], folded: bool) -> list[str]:
    """The comment lines, with the title first and the `notes` last. `release` is in seconds."""
    options, scale, network = board.options, board.scale, board.network
    potential = f"(V(u<i>) - {scale.ground:.7g} V)" if scale.ground else "V(u<i>)"
    blocks = {part.block for part in board.listed_parts}
    left_out = [block for block in NOT_SIMULATED if block in blocks]
    own_factors = (f"The factors in {name}: {by_neuron(each)}." for name, each in board.chnn.own_factors.items())
    untried = "This board has not been run with its maker's model, which may need gentler solver settings"
    remarks = [
        f"hopnet: {name}",
        f"{counted(network.size, network.levels + ' neuron')}: {options}",
        f"tau du/dt = -u + W v - theta{' + B s' * bool(board.chnn.input_count)}, with {options.activation} "
        f"at gain {options.gain:g} and tau = {number(options.tau)}s",
        f"Output of neuron i:    v = (V(v<i>) - zero) / swing, with zero = {scale.zero:.7g} V "
        f"and swing = {scale.swing:.7g} V",
        *textwrap.wrap(f"Potential of neuron i: u = {potential} / {by_neuron(scale.volts_per_unit, 'V', 7)}", 110),
        *textwrap.wrap(" ".join(own_factors), 110),
        *textwrap.wrap(input_scale(board), 110),
        *naming(board),
        *multipliers.naming(board.chnn.products),
        *(textwrap.wrap(NOTE, 110) if folded else []),
        *([f"Left out: the board's {', '.join(left_out)}"] if left_out else []),
        *([untried] if (model := model_of(board)) and not model.settings else []),
        f"The release is at {number(release)}s. Run with: ngspice -b -r out.raw <this file>",
        *(line for note in notes for line in textwrap.wrap(note, 110)),
    ]
    return list(map(comment, remarks))
