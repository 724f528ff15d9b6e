"""How ngspice is to solve a board: the tolerances, the matrix solver and the longest step, in time constants."""

import textwrap

from hopnet.continuous.noise import noise_times
from hopnet.continuous.transient import Solver
from hopnet.engines.spice.gentle import MAX_STEP, power_up_lines, settings_for
from hopnet.engines.spice.text import number
from hopnet.hardware.board import Board
from hopnet.hardware.limits import LARGE

IDEAL_MAX_STEP = 0.02
REAL_MAX_STEP = 0.2
IDEAL_MAX_TURN, REAL_MAX_TURN = 0.01, 0.1
"""The radians that a sine may turn in one step."""
NOISE_STEP = 0.1
"""The longest step, as a share of the noise's spacing."""

SPARSE_OPTIONS = ".options pivrel=1e-9"
KLU_OPTIONS = ".options klu rshunt=1e12"


def solver_of(board: Board) -> Solver:
    """How ngspice integrates a board's deck."""
    chosen = settings_for(board)
    return Solver(f"ngspice, {chosen.method}", 1e-8 if board.options.ideal else chosen.reltol)


def transient_card(board: Board, end: float, speed: float = 0.0, noisy: bool = False) -> str:
    """The analysis, up to `end` seconds, with steps that suit a sine of `speed` radians in a time constant.

    With noise they suit its lines too.
    """
    chosen = settings_for(board)
    step = IDEAL_MAX_STEP if board.options.ideal else MAX_STEP if chosen.gentle else REAL_MAX_STEP
    if speed:
        step = min(step, (IDEAL_MAX_TURN if board.options.ideal else REAL_MAX_TURN) / speed)
    if noisy:
        step = min(step, NOISE_STEP * noise_times(board.chnn, 1e-9)[1])
    return chosen.transient(number(step * board.options.tau), number(end))


def settings(board: Board, also_saved: list[str]) -> list[str]:
    """The lines that every analysis of a board starts with."""
    products = [f"product{k + 1}" for k in range(len(board.chnn.products))]
    saved = " ".join([f"v({net})" for net in board.nets("v") + board.nets("u") + products] + also_saved)
    # An error in time shows in the outputs in proportion to the gain. A smaller abstol would sink into rounding noise.
    trtol = min(max(0.2 / (board.chnn.steepness * board.chnn.max_field), 0.002), 0.03)
    # Charges below chgtol are followed less closely. That spares the steps that strays and junctions would ask for.
    least_charge = min(3e-10, 0.03 * float(board.values["C#"].min()))
    tolerances = f"reltol=1e-4 abstol=1e-10 trtol={trtol:.1g} chgtol={least_charge:.1g}"
    if board.options.ideal:
        # Relative to a charge near zero, no step across the release is short enough. chgtol is the charge at 0.1 V.
        charge = 0.1 * float(board.values["C#"].min())
        # On a cycle, which needs asymmetric weights, errors of phase add up. Noise grows with the number of inputs.
        tight = f"abstol={1e-11 * max(2, 0.6 * board.network.size):.1g} trtol=0.01"
        steps = "abstol=2e-11 trtol=0.3" if board.network.symmetric else tight
        tolerances = f"reltol=1e-8 {steps} chgtol={charge:.1g}"
    sparse = ["* The default pivots would fill the matrix in.", SPARSE_OPTIONS]
    # Around a buffered signal ground KLU finds no operating point, and ideal parts gain nothing from it.
    if board.supply_nets.split and not board.options.ideal:
        sparse += [
            "* KLU needs the shunts to find the operating point. An ngspice without it ignores klu.",
            KLU_OPTIONS,
        ]
    chosen = settings_for(board)
    return [
        "* The maker's model needs these loose tolerances, and so every step is short."
        if chosen.gentle
        else "* These tolerances put short steps where neurons switch, and long ones elsewhere.",
        f".options {chosen.tolerances(tolerances)}",
        *power_up_lines(board),
        *(sparse if board.network.size > LARGE else []),
        f".temp {board.options.temperature:g}",
        *(f".save {line}" for line in textwrap.wrap(saved, 110)),
    ]
