"""A board's parts as the kernel's parameters, and runs of one board or of many."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hopnet.continuous.ode import MAX_DURATION, SETTLE_CAP
from hopnet.continuous.ramp import Ramp, dither_pattern
from hopnet.continuous.transient import SETTLED, Transient
from hopnet.errors import HopnetError, InputError
from hopnet.fast import kernel
from hopnet.hardware import inverter
from hopnet.hardware.board import Board
from hopnet.hardware.common import references
from hopnet.hardware.equations import Values
from hopnet.inputs import Flags, Floats, positive
from hopnet.progress import progress

MAX_STORED_VALUES = 100_000_000
_PLACES = np.append(np.arange(kernel.TABLE_STEPS), kernel.TABLE_STEPS - 0.3) / kernel.TABLE_STEPS
_TABLE_INPUTS = kernel.TABLE_KNEE * _PLACES / (1 - _PLACES)


@dataclass(frozen=True, eq=False)
class Ends:
    """Where many runs ended: their outputs in the network's units, whether they had settled, and how long they ran."""

    outputs: Floats
    settled: Flags
    time: Floats


class Batch:
    """Specimens of one design. Each has its own `values` and signed input `conductances`; by default the board's."""

    def __init__(self, board: Board, values: Values | None = None, conductances: Floats | None = None) -> None:
        if board.kit.opamp.model is not None:
            raise InputError(
                "the fast engine cannot run a maker's op-amp model; use the spice engine, or a built-in op-amp"
            )
        self.board = board
        values = board.values if values is None else values
        conductances = board.conductances[None] if conductances is None else conductances
        scale, tau, sign = board.scale, board.options.tau, board.topology.SIGN
        self._ground = np.atleast_2d(values.ground_shift)[:, None]
        self._swing = scale.swing * board.network.half_span
        self._matrices, thresholds = np.ascontiguousarray(conductances[..., :-1]), conductances[..., -1]

        sizes = np.abs(self._matrices)
        on_outputs = (sizes.sum(axis=1) + self._matrices.sum(axis=1)) / 2
        self._node = node = board.topology.equations(values, sizes.sum(axis=2) + np.abs(thresholds))
        limiter = board.sigmoid.equations(values, on_outputs + values.conductance("RI#"))
        inverting = inverter.equations(values, sizes.sum(axis=1) - on_outputs)
        steady = np.abs(thresholds) * np.where(thresholds > 0, *references(values))

        rate = tau / node.capacitance
        field = rate / scale.node_ohms * scale.volts_per_unit
        rows = [sign * rate, rate * node.leak, rate * node.windup, rate * (sign * steady + node.current)]
        rows += [limiter.scale, limiter.shift, field / scale.swing, field]
        for stage in (node.amplifier, limiter.front, limiter.back, inverting):
            rows += [stage.gain, stage.offset, stage.lag / tau, stage.slew * tau, stage.low, stage.high]
        self._parameters = np.empty((len(conductances), len(rows), board.network.size))
        for k, row in enumerate(rows):
            self._parameters[:, k] = row
        tables = limiter.shape(_TABLE_INPUTS[None])
        self._tables = np.array(np.broadcast_to(tables, (len(conductances), tables.shape[1])), order="C")

    def _settings(self, max_step: float, bend: float, ramp: Ramp | None) -> Floats:
        ramp = ramp or Ramp(1e-9)
        # At low gain the potentials never cross the sigmoid's width, and their own range is the measure.
        width = self.board.scale.volts_per_unit * min(1 / self.board.chnn.steepness, self.board.network.reach)
        return np.array([width, self._swing, max_step, bend, *ramp.knots.T.flat])

    def _specimen(self, number: int, u0: Floats, ramp: Ramp | None) -> tuple[Floats, Floats, Floats]:
        """What the kernel needs of one specimen, with the dither that belongs to the start `u0`."""
        parameters = self._parameters[number]
        if ramp:
            parameters = parameters.copy()
            parameters[kernel.DITHER] *= dither_pattern(u0)
        return parameters, self._matrices[number], self._tables[number]

    def _starts(self, u0: Floats) -> Floats:
        """The capacitor voltages that LOAD gives, by specimen, cue and neuron."""
        node = self._node
        figures = (node.cue_gain, node.cue_offset, node.cue_windup, node.amplifier.low, node.amplifier.high)
        gain, offset, windup, low, high = (np.atleast_2d(each)[:, None] for each in figures)
        asked = gain * self.board.cue_volts(u0) + offset
        starts = windup * asked + (1 - windup) * np.clip(asked, low, high)
        return np.array(np.broadcast_to(starts, (len(self._matrices), *starts.shape[1:])), order="C")

    def _outputs(self, volts: Floats) -> Floats:
        return self.board.network.middle + (volts + self._ground) / self.board.scale.swing

    def settle(self, u0: Floats, duration: float | None = None, ramp: Ramp | None = None) -> Ends:
        """Run each specimen from each cue until it rests, or for `duration`. `u0` has a row for each cue, or is indexed
        by specimen and cue. So are the results. This releases the interpreter's lock, so threads run it in parallel.
        """
        starts, settings = self._starts(u0), self._settings(0.5, 0.01, ramp)
        volts, ends = np.empty_like(starts), np.empty((*starts.shape[:2], 2))
        cap = duration or SETTLE_CAP + (ramp.duration if ramp else 0.0)
        for k, cues in enumerate(np.broadcast_to(u0, starts.shape)):
            for cue, start in enumerate(starts[k]):
                ends[k, cue] = kernel.settle(*self._specimen(k, cues[cue], ramp), settings, start, cap, volts[k, cue])
        return Ends(self._outputs(volts), ends[..., 1] < SETTLED, ends[..., 0])

    def transient(self, u0: Floats, duration: float | None = None, ramp: Ramp | None = None) -> Transient:
        """The first specimen's waveforms from one cue, for `duration` or until it rests."""
        if duration is None:
            duration = float(self.settle(u0[None], ramp=ramp).time[0, 0]) + 2
        end, size = positive(duration, "duration", MAX_DURATION), len(u0)
        pieces, stored = [], 0
        with progress("fast") as advance:
            for piece in self._pieces(u0, end, self._settings(0.1, 0.001, ramp), ramp):
                pieces.append(piece)
                advance(piece[-1, 0] / end)
                if (stored := stored + piece.size) > MAX_STORED_VALUES:
                    raise HopnetError(f"the run is too long to hold past {piece[-1, 0]:.3g} time constants; shorten it")
        time, potentials, volts = np.split(np.concatenate(pieces), [1, 1 + size], axis=1)
        return Transient(
            "fast", self.board.chnn, time[:, 0], potentials / self.board.scale.volts_per_unit, self._outputs(volts)[0]
        )

    def glimpses(self, u0: Floats, duration: float, ramp: Ramp | None = None) -> Iterator[tuple[float, Floats]]:
        """The time and the first specimen's outputs now and then, and last at `duration`. No waveform is kept."""
        for piece in self._pieces(u0, duration, self._settings(0.5, 0.01, ramp), ramp):
            yield float(piece[-1, 0]), self._outputs(piece[-1, 1 + len(u0) :])[0, 0]

    def _pieces(self, u0: Floats, end: float, settings: Floats, ramp: Ramp | None) -> Iterator[Floats]:
        """A run in pieces short enough for Ctrl-C. Each row holds a time, the potentials and the outputs, in volts."""
        specimen, size = (*self._specimen(0, u0, ramp), settings), len(u0)
        state, clock = kernel.load(*specimen, self._starts(u0[None])[0, 0]), np.array([0.0, 1e-3])
        yield np.concatenate([[0.0], state[kernel.POTENTIAL], state[kernel.OUTPUT]])[None]
        while clock[0] < end:
            record = np.empty((2**16 // size, 1 + 2 * size))
            yield record[: kernel.advance(*specimen, state, clock, end, len(record), record)]
