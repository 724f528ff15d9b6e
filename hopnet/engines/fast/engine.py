"""A board's parts as the kernel's parameters, and runs of one board or of many."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hopnet.continuous.drive import Course
from hopnet.continuous.noise import NoisePath
from hopnet.continuous.ramp import Ramp, dither_pattern
from hopnet.continuous.run import Run
from hopnet.continuous.transient import SETTLED, Solver, Transient
from hopnet.engines.fast import kernel
from hopnet.engines.noise import noise_on
from hopnet.engines.protocol import Engine
from hopnet.errors import HopnetError, InputError
from hopnet.hardware import inverter
from hopnet.hardware.board import Board
from hopnet.hardware.common import references, with_loaded_references
from hopnet.hardware.design import MAX_BOARD_NEURONS
from hopnet.hardware.equations import Amplifier, Limiter, PartValues
from hopnet.hardware.synapses import multipliers
from hopnet.hardware.synapses.protocol import Conductances
from hopnet.inputs import Flags, Floats, Indices
from hopnet.progress import progress
from hopnet.units import counted

MAX_STORED_VALUES = 100_000_000
SOLVER = Solver("Bogacki-Shampine, with exact amplifier lags", kernel.TOLERANCE)
_TABLES_AT_ONCE = 8
"""Few enough for the arithmetic to stay in the processor's cache."""
_PLACES = np.append(np.arange(kernel.TABLE_STEPS), kernel.TABLE_STEPS - 0.3) / kernel.TABLE_STEPS
_TABLE_INPUTS = kernel.TABLE_KNEE * _PLACES / (1 - _PLACES)


@dataclass(frozen=True, eq=False)
class Ends:
    """Where many runs ended: their state in the network's units, whether they had settled, and how long they ran."""

    potentials: Floats
    outputs: Floats
    settled: Flags
    time: Floats


def _alike(limiter: Limiter, size: int) -> Indices:
    """A number for each neuron of one board, which those whose sigmoids have one shape share."""
    columns = np.column_stack([np.zeros(size), *(np.broadcast_to(trait, (1, size))[0] for trait in limiter.traits)])
    if (columns == columns[0]).all():
        return np.zeros(size, np.intp)
    return np.unique(columns, axis=0, return_inverse=True)[1].ravel()


def _tables(limiter: Limiter, groups: Indices, count: int) -> Floats:
    """For each of `count` boards, two rows for each group of neurons. Within a group the parts' scatter is averaged."""
    tables = np.empty((count, 2 * (groups.max() + 1), len(_TABLE_INPUTS)))
    for group in range(groups.max() + 1):
        traits = [
            np.broadcast_to(trait, (count, len(groups)))[:, groups == group].mean(axis=1, keepdims=True)
            for trait in limiter.traits
        ]
        for first in range(0, count, _TABLES_AT_ONCE):
            some = slice(first, first + _TABLES_AT_ONCE)
            own = [trait[some] for trait in traits]
            tables[some, 2 * group] = rising = limiter.shape(_TABLE_INPUTS[None], *own)
            tables[some, 2 * group + 1] = -rising if limiter.odd else limiter.shape(-_TABLE_INPUTS[None], *own)
    return tables


def _amplifier_rows(stage: Amplifier, tau: float) -> list[Floats | float]:
    return [stage.gain, stage.offset, stage.lag / tau, stage.slew * tau, stage.low, stage.high]


class Batch:
    """Copies of one board, each with its own `values` and `conductances`. By default, the board itself."""

    def __init__(
        self, board: Board, values: PartValues | None = None, conductances: Conductances | None = None
    ) -> None:
        if board.has_makers_model:
            raise InputError(
                "the fast engine cannot run a maker's op-amp model; use the spice engine, or a built-in op-amp"
            )
        if fault := board.beyond_equations:
            raise InputError(f"the fast engine cannot follow {fault.reference}: {fault.reason}; use the spice engine")
        self.board = board
        nominal, values = values is None, board.values if values is None else values
        given = board.conductances if conductances is None else conductances
        scale, tau, sign, size = board.scale, board.options.tau, board.topology.SIGN, board.network.size
        count = len(values.celsius)
        self._ground = np.atleast_2d(values.ground - scale.ground)[:, None]
        self._swing = board.swing_volts
        matrices, relays = given.weights, given.relays
        if relays:
            matrices = np.concatenate([matrices, relays.inputs, relays.spread], axis=-2)
        elif given.direct is not None:
            matrices = np.concatenate(np.broadcast_arrays(matrices, given.direct), axis=-2)
        self._matrices = np.ascontiguousarray(matrices).reshape(-1, *matrices.shape[-2:])

        values = with_loaded_references(values, board.sigmoid, given.on_references)
        self._node = node = board.topology.equations(values, given.bus_load)
        limiter = board.sigmoid.equations(values, given.output_load + values.conductance("RI#"))
        inverting = inverter.equations(values, given.inverse_load)
        steady = np.abs(given.thresholds) * np.where(given.thresholds > 0, *references(values)) + given.steady
        groups = _alike(limiter if nominal else board.sigmoid.equations(board.values, 0.0), size)

        rate = tau / node.capacitance
        field = rate * sign * board.amps_per_field
        rows = [sign * rate, rate * node.leak, rate * node.windup, rate * (sign * steady + node.current)]
        rows += [limiter.scale, limiter.shift, field / scale.swing, field, 2 * groups, node.joining / (node.leak * tau)]
        for stage in (node.amplifier, limiter.front, limiter.back, inverting):
            rows += _amplifier_rows(stage, tau)
        if board.options.products:
            products = np.zeros((kernel.LIMIT + 1 - kernel.INTO, size))
            for each, *figures in multipliers.transfers(board):
                products[:, each.state] = each.into, each.source, each.form, *figures
            rows += list(products)
        fed = size + (len(relays.roles) if relays else 0)
        self._parameters = np.zeros((count, len(rows), fed + board.chnn.input_count * bool(given.feeds)))
        first = kernel.AMPLIFIERS + kernel.AMPLIFIER_ROWS * (kernel.OUTPUT - kernel.POTENTIAL)
        for k, row in enumerate(rows):
            self._parameters[:, k, :size] = row
        if relays:
            self._parameters[:, kernel.LINK, size:fed] = relays.links
            for k, row in enumerate(_amplifier_rows(relays.amplifier, tau), first):
                self._parameters[:, k, size:fed] = row
        self._feeds = None
        if feeds := given.feeds:
            self._feeds = np.ascontiguousarray(feeds.weights).reshape(-1, *feeds.weights.shape[-2:])
            for k, row in enumerate(_amplifier_rows(feeds.first, tau) + _amplifier_rows(feeds.second, tau), first):
                self._parameters[:, k, fed:] = row
        self._tables = _tables(limiter, groups, count)

    def _course(self, run: Run) -> Course | None:
        """The volts on the inputs, if the board has any."""
        if self._feeds is None:
            return None
        if run.inputs is None:
            return Course(np.zeros(1), np.zeros((1, self._feeds.shape[2])), np.zeros((3, self._feeds.shape[2])))
        (times, values, waves), volts = run.inputs.course(run.longest), self.board.input_volts(run.inputs)
        return Course(times, values * volts, np.vstack([waves[0] * volts, waves[1:]]))

    def _drive(self, copy: int, course: Course | None) -> kernel.Driving:
        return None if course is None or self._feeds is None else (*course, self._feeds[copy])

    def _noise(self, copy: int, path: NoisePath | None) -> kernel.Noise:
        if path is None:
            return None
        return path.spacing, path.values * self._parameters[copy, kernel.DITHER, : path.values.shape[1]]

    def _settings(self, max_step: float, bend: float, run: Run) -> Floats:
        ramp = run.ramp or Ramp(1e-9)
        # At low gain the potentials never cross the sigmoid's width, and their own range is the measure.
        chnn = self.board.chnn
        width = (self.board.scale.volts_per_unit * np.minimum(1 / chnn.each_steepness, chnn.signal_ranges)).min()
        if run.inputs and run.inputs.periods:  # a longer step could miss a sine altogether
            max_step *= min(1.0, min(run.inputs.periods) / 4)
        return np.array([width, self._swing, max_step, bend, *ramp.knots.T.flat])

    def _specimen(self, number: int, u0: Floats, run: Run) -> tuple[Floats, Floats, Floats]:
        """What the kernel needs of one specimen, with the dither that belongs to the start `u0`."""
        parameters = self._parameters[number]
        if run.ramp:
            parameters = parameters.copy()
            parameters[kernel.DITHER, : len(u0)] *= dither_pattern(u0)
        return parameters, self._matrices[number], self._tables[number]

    def _starts(self, u0: Floats) -> Floats:
        """The capacitor voltages that LOAD and the switches' charge give, by specimen, cue and neuron."""
        node = self._node
        figures = (node.cue_gain, node.cue_offset, node.cue_windup, node.amplifier.low, node.amplifier.high, node.kick)
        gain, offset, windup, low, high, kick = (np.atleast_2d(each)[:, None] for each in figures)
        asked = gain * self.board.cue_volts(u0) + offset
        starts = windup * asked + (1 - windup) * np.clip(asked, low, high) + kick
        return np.array(np.broadcast_to(starts, (len(self._matrices), *starts.shape[1:])), order="C")

    def _outputs(self, volts: Floats) -> Floats:
        return self.board.network.middle + (volts + self._ground) / self.board.scale.swing

    def settle(self, runs: Run) -> Ends:
        """Run each copy from each cue until it rests, or to the end of the run.

        `runs.u0` has a row for each cue, or is indexed by copy and cue. So are the results. This releases the
        interpreter's lock, so threads run it in parallel.
        """
        starts, settings, course = self._starts(runs.u0), self._settings(0.5, 0.01, runs), self._course(runs)
        ends, cap = np.empty((*starts.shape[:2], 2)), float(runs.longest)
        volts, path = np.empty((*ends.shape, starts.shape[2])), noise_on(self.board, runs)
        for k, cues in enumerate(np.broadcast_to(runs.u0, starts.shape)):
            for cue, start in enumerate(starts[k]):
                specimen = (*self._specimen(k, cues[cue], runs), settings, self._drive(k, course))
                ends[k, cue] = kernel.settle(*specimen, self._noise(k, path), start, cap, volts[k, cue])
        potentials = (volts[:, :, 0] + self._ground) / self.board.scale.volts_per_unit
        return Ends(potentials, self._outputs(volts[:, :, 1]), ends[..., 1] < SETTLED, ends[..., 0])

    def at_rest(self, signals: Floats, depth: int) -> tuple[Floats, Floats]:
        """The potentials and outputs, by copy and row of `signals`, of a board of `depth` layers that has no loops."""
        size, volts = self.board.network.size, np.ascontiguousarray(signals * self.board.input_volts())
        run, found = Run(np.zeros(size)), np.empty((len(self._matrices), len(signals), 2, size))
        course = Course(np.arange(float(len(signals))), volts, np.zeros((3, signals.shape[1])))
        for k, own in enumerate(found):
            specimen = (*self._specimen(k, run.u0, run), self._settings(0.5, 0.01, run), self._drive(k, course))
            kernel.rest(*specimen, depth, own)
        return (found[:, :, 0] + self._ground) / self.board.scale.volts_per_unit, self._outputs(found[:, :, 1])

    def transient(self, run: Run, copy: int = 0) -> Transient:
        """The waveforms of one copy."""
        pieces, stored = [], 0
        with progress("fast") as advance:
            for piece in self._pieces(run, self._settings(0.1, 0.001, run), copy):
                pieces.append(piece)
                advance(piece[-1, 0] / run.longest)
                if (stored := stored + piece.size) > MAX_STORED_VALUES:
                    raise HopnetError(
                        f"the run is too long to hold past {counted(piece[-1, 0], 'time constant', '.3g')}; shorten it"
                    )
        time, potentials, volts = np.split(np.concatenate(pieces), [1, 1 + len(run.u0)], axis=1)
        ground, scale = self._ground[copy % len(self._ground)], self.board.scale
        outputs = self.board.network.middle + (volts + ground) / scale.swing
        potentials = (potentials + ground) / scale.volts_per_unit
        return Transient("fast", self.board.chnn, time[:, 0], potentials, outputs, run, SOLVER).evened()

    def sampled_outputs(self, run: Run) -> Iterator[tuple[float, Floats]]:
        """The time and the first copy's outputs now and then, and last at the run's end. No waveform is kept."""
        for piece in self._pieces(run, self._settings(0.5, 0.01, run)):
            yield float(piece[-1, 0]), self._outputs(piece[-1, 1 + len(run.u0) :])[0, 0]

    def _pieces(self, run: Run, settings: Floats, copy: int = 0) -> Iterator[Floats]:
        """A run in pieces short enough for Ctrl-C. Each row holds a time, the potentials and the outputs, in volts."""
        u0, end = run.u0, float(run.longest)
        specimen, size = (*self._specimen(copy, u0, run), settings, self._drive(copy, self._course(run))), len(u0)
        state, clock = kernel.load(*specimen, self._starts(u0[None])[copy, 0]), np.array([0.0, 1e-3])
        path = noise_on(self.board, run)
        noise = self._noise(copy, path.halved() if path and run.noise else path)  # so that steps end at even times
        yield np.concatenate([[0.0], state[kernel.POTENTIAL, :size], state[kernel.OUTPUT, :size]])[None]
        while clock[0] < end:
            record = np.empty((2**16 // size, 1 + 2 * size))
            yield record[: kernel.advance(*specimen, noise, state, clock, end, len(record), record)]


class FastEngine(Engine):
    NAME, MAX_NEURONS, FOR_LARGER = "fast", MAX_BOARD_NEURONS, "use the ode engine"

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self._batch = Batch(board)

    def solver(self) -> Solver:
        return SOLVER

    def expected_duration(self, run: Run) -> float:
        if run.steady_from > run.longest:
            return run.longest
        return float(self._batch.settle(run.starting_at(run.u0[None])).time[0, 0]) + 2

    def waveforms(self, run: Run) -> Transient:
        return self._batch.transient(run)

    def final_outputs(self, runs: Run) -> Floats:
        ends = np.empty_like(runs.u0)
        with progress("fast") as advance:
            for k, run in enumerate(runs.each()):
                for time, outputs in self._batch.sampled_outputs(run):
                    ends[k] = outputs
                    advance((k + time / runs.longest) / len(ends))
        return ends
