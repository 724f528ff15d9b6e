"""The ideal controls that carry out a ramp in a deck. No board has them as parts."""

import math
from dataclasses import replace

from hopnet.continuous.ramp import Ramp
from hopnet.hardware.board import Board
from hopnet.hardware.kit import Part
from hopnet.spice.text import number


def annealed(board: Board, ramp: Ramp, release: float) -> tuple[Board, list[str]]:
    """The board as it is wired for the ramp, and the cards of the controls."""
    scale, ground = board.scale, board.kit.ground
    end = release + ramp.duration * board.options.tau
    lines = [
        f"* Annealing, with ideal controls: {', and '.join(ramp.controls)}",
        f"VRAMP ramp 0 PWL(0 1 {number(release)} 1 {number(end)} 0)",
    ]
    numbers = range(1, board.network.size + 1)
    if ramp.feedback:
        siemens = board.topology.SIGN * ramp.feedback * scale.volts_per_unit / scale.swing / scale.node_ohms
        lines += [f"BSELF{i} {ground} bus{i} I={siemens:.9g}*v(ramp)*v(v{i},{ground})" for i in numbers]
    if ramp.gain_share == 1:
        return board, lines
    rate = math.log(ramp.gain_share)
    lines += [f"BGAIN{i} scaled{i} {ground} V=exp({rate:.9g}*v(ramp))*v(u{i},{ground})" for i in numbers]

    def rewired(part: Part, i: int) -> Part:
        nets = tuple(f"scaled{i}" if net == f"u{i}" else net for net in part.nets)
        return replace(part, nets=nets) if part.role in board.sigmoid.LAYOUT else part

    neurons = tuple(tuple(rewired(part, i) for part in own) for i, own in zip(numbers, board.neurons, strict=True))
    return replace(board, neurons=neurons), lines
