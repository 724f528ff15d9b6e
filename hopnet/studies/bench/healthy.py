"""How far healthy boards' waveforms lie from the simulation, alone and once a neuron's inputs are known.

Everything is in the network's units, with a row for each time and a column for each neuron.
"""

from dataclasses import dataclass

import numpy as np

from hopnet.continuous.run import Run
from hopnet.continuous.transient import Transient
from hopnet.errors import InputError
from hopnet.hardware.board import Board
from hopnet.inputs import Flags, Floats
from hopnet.studies.bench.spread import INSTANT, Spread, U, V, limits, margin, with_built_in_models

MOST_BOARDS, FEWEST_BOARDS = 100, 24
MOST_NEURONS, MOST_SAMPLES = 256, 24_000_000
"""The largest board of which others are drawn, and the most samples of their outputs that are kept."""
PROBE_GAIN_ERROR, PROBE_OFFSET = 0.02, 0.01
"""Each channel's own errors: a share of the reading, and a share of an output's swing."""
LOOKS = 5
"""About how many independent readings a channel's trace amounts to."""
ASSUMED_ERROR = 0.05
"""The gap, as a share of a pin's range, that is taken for healthy where no boards are drawn."""
_WIDTHS = np.sinh(np.linspace(-3, 3, 41))
"""Where a sigmoid is sampled, in its own widths."""


def at(time: Floats, known: Floats, traces: Floats) -> Floats:
    """Traces that are known at some times, at any others. They stand still before the first and after the last."""
    return np.column_stack([np.interp(time, known, trace) for trace in traces.T])


def passed_on(board: Board, time: Floats, moved: Floats) -> Floats:
    """How the potentials move when the outputs have `moved`, from the release on. `time` has even steps."""
    drive, shift = moved @ board.implemented.weights.T, np.zeros_like(moved)
    share = -np.expm1(time[0] - time[1])
    for k in np.flatnonzero(time > 0):
        shift[..., k, :] = (1 - share) * shift[..., k - 1, :] + share * (drive[..., k, :] + drive[..., k - 1, :]) / 2
    return shift


@dataclass(frozen=True, eq=False)
class Healthy:
    """What a probe shows of healthy boards in one run.

    Attributes
    ----------
    low, high : array (2, times, neurons)
        The limits of the gap from the simulation, on the pins U and V.
    leeway : array (2, times, neurons)
        How far a potential lies from where the captured outputs would put it: as a probe on U shows it, and in truth.
    grid, curves : array (points,), array (points, neurons)
        Some potentials, and each neuron's output there.
    errors : array (samples, points)
        How far healthy sigmoids, as a probe shows them, lie from those curves.
    cue_errors : array (neurons,)
        The standard deviation of each potential in LOAD.
    sigmas : float
        The standard deviations that a limit allows.
    """

    low: Floats
    high: Floats
    leeway: Floats
    grid: Floats
    curves: Floats
    errors: Floats
    cue_errors: Floats
    sigmas: float

    @classmethod
    def of(cls, board: Board, run: Run, time: Floats, captured: Flags) -> "Healthy":
        """Draw boards and make the `run` with each. `captured` says when some channel shows each neuron."""
        network, ranges = board.network, board.chnn.signal_ranges
        most = np.minimum(board.scale.max_potential, 2 * ranges + np.abs(run.u0).max())
        grid = np.unique(np.append(_WIDTHS / board.chnn.steepness, [-most, most]).clip(-most.max(), most.max()))
        levels = grid[:, None].clip(-most, most)
        if board.beyond_equations or network.size > MOST_NEURONS:
            spans = np.array(np.broadcast_arrays(ranges, network.half_span))[:, None]
            band = np.broadcast_to(ASSUMED_ERROR * spans, (2, len(time), network.size))
            errors = np.outer([-1, 1], np.full(len(grid), band[V, 0, 0]))
            return cls(-band, band, band * [[[1]], [[0]]], grid, board.chnn.outputs(levels), errors, band[U, 0], 1.0)
        from hopnet.engines.fast.engine import Batch

        model, room = with_built_in_models(board), MOST_SAMPLES // (network.size * len(time))
        if room < FEWEST_BOARDS:
            longest = time[-1] * MOST_SAMPLES / (FEWEST_BOARDS * network.size * len(time)) - 2
            raise InputError(
                f"{time[-1]:.0f} time constants of {network.size} neurons are too many to compare with healthy boards; "
                f"give a --duration of at most {longest:.0f}"
            )
        spread = Spread(model, int(np.clip(min(3000 // network.size, room), FEWEST_BOARDS, MOST_BOARDS)))
        typical, readings = Batch(model), LOOKS * int(captured.any(axis=0).sum())

        def sampled(each: Transient) -> Floats:
            return np.array([at(time, each.time, traces) for traces in (each.potentials, each.outputs)])

        own, drawn = sampled(typical.transient(run)), np.array(spread.each_run(run, sampled))
        gaps = _probed(spread, drawn) - own
        shift = passed_on(model, time, gaps[:, V] * captured)
        unexplained = np.stack([gaps[:, U], drawn[:, U] - own[U]], axis=1) - shift[:, None]
        leeway = margin(readings, 2 * spread.count) * np.sqrt(np.square(unexplained).mean(axis=0))

        held = typical.settle(Run(levels, INSTANT))
        curves = np.column_stack(
            [np.interp(grid, *pair) for pair in zip(held.potentials[0].T, held.outputs[0].T, strict=True)]
        )
        swept = spread.held(levels)
        errors = _probed(spread, swept)[:, V] - np.array([_through(grid, curves, each) for each in swept[:, U]])
        errors = np.moveaxis(errors, -1, 1).reshape(-1, len(grid))
        cue_errors, sigmas = drawn[:, U, 0].std(axis=0), margin(readings, len(errors))
        return cls(*limits(gaps, readings), leeway, grid, curves, errors, cue_errors, sigmas)

    def outputs(self, neuron: int, potentials: Floats) -> Floats:
        """Those of a typical neuron."""
        return np.interp(potentials, self.grid, self.curves[:, neuron])

    def output_limits(
        self, neuron: int, potentials: Floats, start: float, gap_in_load: float | None
    ) -> tuple[Floats, Floats]:
        """The limits of a healthy neuron's output, where the captured outputs would put it at these `potentials`.

        The gap that its channel shows in LOAD, at the potential `start`, tells much of its sigmoid's and its probe's
        errors, and so narrows the limits.
        """
        errors, bias = self.errors, np.zeros(len(self.grid))
        variance = np.square(errors).mean(axis=0)
        if gap_in_load is not None:
            there = errors @ at(np.array([start]), self.grid, np.eye(len(self.grid)))[0]
            blur = np.ptp(self.outputs(neuron, start + self.cue_errors[neuron] * np.array([-1, 1]))) / 2
            total, shared = np.square(there).mean() + blur**2 + 1e-6, there @ errors / len(errors)
            most = self.sigmas * np.sqrt(total)
            bias, variance = shared / total * np.clip(gap_in_load, -most, most), variance - shared**2 / total
        middle, reach = self.curves[:, neuron] + bias, self.sigmas * np.sqrt(variance.clip(0))
        centre, own = np.interp(potentials, self.grid, middle), np.interp(potentials, self.grid, reach)
        below, above = (np.interp(potentials + sign * self.leeway[V, :, neuron], self.grid, middle) for sign in (-1, 1))
        return centre - np.hypot(centre - below, own), centre + np.hypot(above - centre, own)


def _through(grid: Floats, curves: Floats, potentials: Floats) -> Floats:
    return np.column_stack([np.interp(u, grid, curve) for u, curve in zip(potentials.T, curves.T, strict=True)])


def _probed(spread: Spread, pins: Floats) -> Floats:
    """What a channel for each shows of `pins`, which are by board, pin, time and neuron."""
    scale, shape = spread.board.scale, (2, 1, pins.shape[-1])
    per_volt = 1 / np.array(np.broadcast_arrays(scale.volts_per_unit, scale.swing))[:, None]
    from_ground = pins + per_volt * np.array([scale.ground, scale.zero])[:, None, None]
    offset = PROBE_OFFSET * spread.board.swing_volts * per_volt
    return (
        pins + PROBE_GAIN_ERROR * from_ground * spread.errors("gain", *shape) + offset * spread.errors("zero", *shape)
    )
