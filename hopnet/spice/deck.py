"""A board, a cue and an analysis as a deck that plain ngspice runs."""

import textwrap
from dataclasses import dataclass, field

from numpy.typing import ArrayLike

from hopnet.continuous.ode import MAX_DURATION, solve
from hopnet.continuous.start import starting_potentials
from hopnet.hardware.board import Board
from hopnet.hardware.devices import CELSIUS, Source
from hopnet.hardware.kit import GROUND, LOGIC_VOLTS, Part
from hopnet.inputs import Floats, Seed, positive
from hopnet.spice.cards import card, model, number

# Times, in time constants. The operating point is found in LOAD, so the hold before the release can be short.
HOLD = 0.1
EDGE = 1e-6
MAX_STEP = 0.02

IDEAL_OPTIONS = "reltol=1e-8 trtol=1 pivrel=1e-8"
REAL_OPTIONS = "reltol=1e-5 trtol=1 pivrel=1e-8"


@dataclass(frozen=True, eq=False)
class Deck:
    """A deck's `text`, with what is needed to read its results. `release` is in seconds, `duration` in time constants."""

    board: Board
    u0: Floats = field(repr=False)
    release: float
    duration: float
    text: str = field(repr=False)

    @property
    def end(self) -> float:
        """When the analysis ends, in seconds."""
        return self.release + self.duration * self.board.options.tau

    def __str__(self) -> str:
        return self.text


def netlist(
    board: Board,
    start: ArrayLike | None = None,
    *,
    u0: ArrayLike | None = None,
    duration: float | None = None,
    seed: Seed = 0,
    name: str = "network",
) -> Deck:
    """The deck that loads the cue `start` (or the potentials `u0`), releases it and runs. This needs no ngspice.

    `duration` is in time constants. Without it the run is as long as the ideal equation takes to come to rest.
    """
    potentials = starting_potentials(board.network, start, u0, seed)
    cues = [
        Part(f"VCUE{i + 1}", Source(volts), (f"cue{i + 1}", GROUND), f"u0 = {potentials[i]:.6g}")
        for i, volts in enumerate(board.cue_volts(potentials).tolist())
    ]
    if duration is None:
        duration = float(solve(board.chnn, potentials).time[-1])
    duration = positive(duration, "duration", MAX_DURATION)
    tau = board.options.tau
    release = HOLD * tau

    devices = dict.fromkeys(part.device for neuron in board.neurons for part in neuron)
    sections = [
        _header(board, name, release),
        *filter(None, map(model, devices)),
        ["* Supplies and references", *map(card, board.shared)],
        [
            "* LOAD (high) holds every neuron at its cue; RUN (low) lets go",
            f"VLOAD load 0 PWL(0 {LOGIC_VOLTS:g} {number(release - EDGE * tau)} {LOGIC_VOLTS:g} "
            f"{number(release + EDGE * tau)} 0)",
            *map(card, cues),
        ],
        *(
            [f"* Neuron {i + 1}", *map(card, board.inputs(i)), *map(card, parts)]
            for i, parts in enumerate(board.neurons)
        ),
        _analysis(board, release + duration * tau),
    ]
    return Deck(board, potentials, release, duration, "\n\n".join(map("\n".join, sections)) + "\n")


def _header(board: Board, name: str, release: float) -> list[str]:
    options, scale, network = board.options, board.scale, board.network
    remarks = [
        f"{network.size} {network.levels} neurons; {options}",
        f"tau du/dt = -u + W v - theta, with {options.activation} at gain {options.gain:g} "
        f"and tau = {number(options.tau)}s",
        f"Output of neuron i:    v = (V(v<i>) - zero) / swing, with zero = {scale.zero:.7g} V "
        f"and swing = {scale.swing:.7g} V",
        f"Potential of neuron i: u = V(u<i>) / {scale.volts_per_unit:.7g} V",
        "RW<i>_<j> carries neuron j to neuron i, from v<j> or from its inverse vn<j>",
        f"The release is at {number(release)}s. Run with: ngspice -b -r out.raw <this file>",
        *(line for note in board.notes for line in textwrap.wrap(note, 110)),
    ]
    return [f"* hopnet: {_comment(name)}", *(f"* {remark}" for remark in remarks)]


def _comment(text: str) -> str:
    """A user's text on one line, with none of the characters that ngspice acts on even in a title."""
    return "".join(c if c.isalnum() or c in " .,-_()+':" else " " for c in text)[:200].strip()


def _analysis(board: Board, end: float) -> list[str]:
    step = number(MAX_STEP * board.options.tau)
    saved = " ".join(f"v({net})" for net in board.nets("v") + board.nets("u"))
    return [
        "* Tight tolerances put short steps where neurons switch. A low pivrel keeps the matrix sparse.",
        f".options {IDEAL_OPTIONS if board.options.ideal else REAL_OPTIONS}",
        f".temp {CELSIUS:g}",
        *(f".save {line}" for line in textwrap.wrap(saved, 110)),
        f".tran {step} {number(end)} 0 {step}",
        "* Without -r, batch mode needs something to print",
        ".print tran v(v1)",
        ".end",
    ]
