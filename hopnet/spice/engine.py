"""The `spice` engine: a board's transient from real ngspice. A run that did not finish is never a result."""

import re
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.ode import SETTLE_CAP
from hopnet.continuous.transient import Transient
from hopnet.errors import SpiceError
from hopnet.hardware.board import Board
from hopnet.inputs import Floats, Seed, positive
from hopnet.network import check_size
from hopnet.progress import progress
from hopnet.spice.deck import Deck, netlist
from hopnet.spice.pool import WorkerLostError, borrow, warm_up

MAX_SPICE_NEURONS = 256
DEFAULT_TIMEOUT = 600.0
_FATAL = re.compile(r"abort|timestep too small|cannot recover|interrupted", re.IGNORECASE)


def simulate(
    board: Board,
    start: ArrayLike | None = None,
    *,
    u0: ArrayLike | None = None,
    duration: float | None = None,
    seed: Seed = 0,
    timeout: float = DEFAULT_TIMEOUT,
) -> Transient:
    """Run a board in ngspice from the cue `start`, or from the potentials `u0`.

    `duration` is in time constants. Without it the run lasts until the circuit has settled, or 50 time constants.
    ngspice is stopped after `timeout` seconds.
    """
    return run_board(board, start, u0, duration, seed, timeout)[1]


def run_board(
    board: Board,
    start: ArrayLike | None,
    u0: ArrayLike | None,
    duration: float | None,
    seed: Seed,
    timeout: float,
    name: str = "network",
) -> tuple[Deck, Transient]:
    """`simulate`, with the deck that gave the result."""
    check_size(board.network.size, MAX_SPICE_NEURONS, "the spice engine", "hopnet.integrate solves the ideal equation")
    warm_up()
    deck = netlist(board, start, u0=u0, duration=duration, seed=seed, name=name)
    transient = run_deck(deck, timeout)
    # The circuit can outlast the equation: it may oscillate, or leave a saddle on which the equation stays.
    if duration is None and deck.duration < SETTLE_CAP and (not transient.settled or transient.on_saddle.any()):
        deck = netlist(board, u0=deck.u0, duration=SETTLE_CAP, name=name)
        transient = run_deck(deck, timeout)
    return deck, transient


def run_deck(deck: Deck, timeout: float = DEFAULT_TIMEOUT) -> Transient:
    """Run a deck, and give its waveforms from the release on, in the network's units."""
    timeout = positive(timeout, "timeout")
    board, scale = deck.board, deck.board.scale
    with borrow() as worker, progress("ngspice") as advance:
        try:
            vectors, log = worker.run(deck.text, timeout, advance)
        except WorkerLostError as error:
            raise _failure(deck, str(error), []) from None
        if reason := _fault(deck, vectors, log):
            raise _failure(deck, reason, log)
    seconds = vectors["time"]
    after = np.flatnonzero((seconds > deck.release) & (np.diff(seconds, prepend=-1.0) > 0))

    def volts(stem: str) -> Floats:
        samples = np.column_stack([vectors[net] for net in board.nets(stem)])
        return samples[np.append(after[0] - 1, after)]  # the last sample in LOAD is the state at time zero

    time = np.append(0.0, (seconds[after] - deck.release) / board.options.tau)
    time[-1] = deck.duration
    outputs = (volts("v") - scale.zero) / scale.swing
    return Transient("spice", board.chnn, time, (volts("u") - scale.ground) / scale.volts_per_unit, outputs)


def _fault(deck: Deck, vectors: dict[str, Floats], log: list[str]) -> str | None:
    """Why a run is no result, if it is none. ngspice returns partial data from an aborted run without complaint."""
    said = "".join(f"\n  ngspice: {line}" for line in list(dict.fromkeys(log))[-8:])
    if not len(vectors.get("time", ())):
        return f"it produced no transient{said}"
    if vectors["time"][-1] < deck.end * (1 - 1e-9) or any(map(_FATAL.search, log)):
        return f"it stopped at {vectors['time'][-1]:.6g} s of {deck.end:.6g} s{said}"
    for net in deck.board.nets("v") + deck.board.nets("u"):
        if net not in vectors or not np.isfinite(vectors[net]).all():
            return f"it gave no finite waveform for {net}{said}"
    # Where it finds no operating point, ngspice starts from a short transient instead, and calls that a success.
    if any("transient op" in line.lower() for line in log):
        held = vectors["time"] < deck.release
        drift = max(np.ptp(vectors[net][held]) for net in deck.board.nets("u"))
        if drift > 1e-4 * deck.board.scale.volts_per_unit * deck.board.network.reach:
            return f"it found no operating point, so the cue was not loaded{said}"
    return None


def _failure(deck: Deck, reason: str, log: list[str]) -> SpiceError:
    with tempfile.NamedTemporaryFile("wb", prefix="hopnet-failed-", suffix=".cir", delete=False) as kept:
        kept.write(deck.text.encode())
    message = f"ngspice did not finish: {reason}\nThe deck is kept at {kept.name}"
    return SpiceError(message, Path(kept.name), "\n".join(log))
