"""The `spice` engine: a board's transient from real ngspice. It raises `SpiceError` if ngspice stops early."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np

from hopnet.continuous.run import Run
from hopnet.continuous.transient import Solver, Transient
from hopnet.engines.protocol import Engine
from hopnet.engines.spice.analysis import KLU_OPTIONS, SPARSE_OPTIONS, solver_of
from hopnet.engines.spice.cards import PSPICE_NOTE
from hopnet.engines.spice.deck import Deck, ideal_duration, write_deck
from hopnet.engines.spice.pool import WorkerLostError, borrow, warm_up
from hopnet.engines.spice.retries import in_turn, start_fault
from hopnet.errors import SpiceError
from hopnet.hardware.board import Board
from hopnet.inputs import Floats, positive
from hopnet.progress import progress

_FATAL = re.compile(r"abort|timestep too small|cannot recover|interrupted", re.IGNORECASE)

Vectors: TypeAlias = dict[str, Floats]


class _UnfinishedError(Exception):
    """Raised while a worker is borrowed, so that the worker is not used again."""


class SpiceEngine(Engine):
    NAME, MAX_NEURONS, FOR_LARGER = "spice", 256, "use the fast engine (--engine fast)"

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        warm_up()

    def solver(self) -> Solver:
        return solver_of(self.board)

    def expected_duration(self, run: Run) -> float:
        return ideal_duration(self.board, run)

    def waveforms(self, run: Run) -> Transient:
        # The board keeps the solver settings that a maker's model turns out to need.
        self.board, transient = in_turn(self.board, lambda board: run_deck(write_deck(board, run, notes=False)))
        return transient


def run_deck(deck: Deck) -> Transient:
    """Run a deck, and give its waveforms from the release on, in the network's units."""
    return transient_of(deck, run_vectors(deck))


def run_vectors(deck: Deck) -> Vectors:
    """Run a deck, and give what it saves, in volts and seconds."""
    return run_text(deck.text, deck.run.timeout, lambda vectors, log: _fault(deck, vectors, log))


def run_text(text: str, timeout: float, fault: Callable[[Vectors, list[str]], str | None]) -> Vectors:
    """The vectors of a deck's analysis, unless `fault` finds a reason in them or in the log why they are no result."""
    timeout = positive(timeout, "timeout")
    try:
        with borrow() as worker, progress("ngspice") as advance:
            vectors, log = worker.run(text, PSPICE_NOTE in text, timeout, advance)
            if reason := fault(vectors, log):
                raise _UnfinishedError(
                    reason + "".join(f"\n  ngspice: {line}" for line in list(dict.fromkeys(log))[-8:])
                )
            return vectors
    except WorkerLostError as error:
        raise _failure(text, str(error), []) from None
    except _UnfinishedError as error:
        for options in (KLU_OPTIONS, SPARSE_OPTIONS):  # both are fast, and now and then too inexact
            if options in text:
                return run_text(text.replace(options, "* (left out)"), timeout, fault)
        raise _failure(text, str(error), log) from None


def unfinished(vectors: Vectors, log: list[str], end: float, nets: list[str]) -> str | None:
    """Why a transient is no result, if it is none.

    ngspice returns partial data from an aborted run without complaint.
    """
    if not len(vectors.get("time", ())):
        return "it produced no transient"
    if vectors["time"][-1] < end * (1 - 1e-9) or any(map(_FATAL.search, log)):
        return f"it stopped at {vectors['time'][-1]:.6g} s of {end:.6g} s"
    for net in nets:
        if net not in vectors or not np.isfinite(vectors[net]).all():
            return f"it gave no finite waveform for {net}"
    return None


def transient_of(deck: Deck, vectors: Vectors) -> Transient:
    """A deck's waveforms from the release on, in the network's units."""
    board, scale = deck.board, deck.board.scale
    seconds = vectors["time"]
    after = np.flatnonzero((seconds > deck.release) & (np.diff(seconds, prepend=-1.0) > 0))
    rows = np.append(after[0] - 1, after)  # the last sample in LOAD is the state at time zero

    def volts(stem: str) -> Floats:
        return np.column_stack([vectors[net] for net in board.nets(stem)])[rows]

    time = np.append(0.0, (seconds[after] - deck.release) / board.options.tau)
    time[-1] = deck.duration
    outputs = (volts("v") - scale.zero) / scale.swing
    potentials = (volts("u") - scale.ground) / scale.volts_per_unit
    branches = {source: f"{source}#branch" for source in map(str.lower, board.supplies) if deck.run.metered}
    amps = {source: np.abs(vectors[name][rows]) for source, name in branches.items() if name in vectors}
    return Transient("spice", board.chnn, time, potentials, outputs, deck.run, solver_of(board), amps).evened()


def _fault(deck: Deck, vectors: Vectors, log: list[str]) -> str | None:
    board = deck.board
    if reason := unfinished(vectors, log, deck.end, board.nets("v") + board.nets("u")):
        return reason
    # Where it finds no operating point, ngspice starts from a short transient instead, and calls that a success.
    if any("transient op" in line.lower() for line in log):
        held = vectors["time"] < deck.release
        drift = np.array([np.ptp(vectors[net][held]) for net in board.nets("u")])
        if (drift > 1e-3 * board.scale.volts_per_unit * board.chnn.signal_ranges).any():
            return "it found no operating point, so the cue was not loaded"
    return start_fault(deck, vectors)


def _failure(text: str, reason: str, log: list[str]) -> SpiceError:
    try:
        with tempfile.NamedTemporaryFile("wb", prefix="hopnet-failed-", suffix=".cir", delete=False) as kept:
            kept.write(text.encode())
        path, where = Path(kept.name), f"is kept at {kept.name}"
    except OSError as error:
        path, where = None, f"could not be kept: {error.strerror}"
    return SpiceError(f"ngspice did not finish: {reason}\nThe deck {where}", path, "\n".join(log))
