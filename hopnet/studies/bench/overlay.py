"""Captures laid over the simulation, and the neuron that departs from it first."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.drive import Inputs
from hopnet.continuous.products import refuse_products
from hopnet.errors import InputError
from hopnet.hardware.board import Board, as_board
from hopnet.inputs import Floats, Seed, kind_of, positive
from hopnet.schema import DEFAULT_TIMEOUT
from hopnet.studies.bench.captures import LOAD, Capture, fitted_release, load_edge, mapped
from hopnet.studies.bench.healthy import Healthy, at, passed_on
from hopnet.studies.bench.spread import U, V
from hopnet.studies.compare import Comparison, compare
from hopnet.units import counted, quantity

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

BIN = 0.04
"""Samples are averaged over this many time constants, which takes most of the noise out."""
BEFORE, LONGEST = 1.0, 20.0
SIGMAS = 5.0
JITTER, MOST_JITTER = 0.02, 0.5
"""How far a release may be off, in time constants: when it is known, and when it is fitted to traces that are flat."""
DEFAULT_WITHIN = 0.02


@dataclass(frozen=True, eq=False)
class Channel:
    """One net of one capture, on the overlay's `time`, with NaN outside the capture.

    `measured` and `simulated` are outputs or potentials in the network's units, and healthy boards stay from `low` to
    `high`. `error` is the largest gap from the simulation. `excess` is how far the channel lies from what a healthy
    neuron would make of its inputs, at each time, with 1 for as far as is allowed. `departure` is when it first
    passes that, or leaves the healthy boards.
    """

    capture: str
    net: str
    measured: Floats
    simulated: Floats
    low: Floats
    high: Floats
    excess: Floats
    error: float
    departure: float | None

    @property
    def neuron(self) -> int:
        return int(self.net[1:]) - 1


@dataclass(frozen=True)
class Release:
    """When the run starts on one capture's own clock. It is `found_by` "LOAD", by "fit", or "given"."""

    capture: str
    nets: tuple[str, ...]
    seconds: float
    found_by: str


@dataclass(frozen=True, eq=False, repr=False)
class Overlay:
    """Captures of a built board, laid over its simulation. `hopnet.overlay` makes one.

    Attributes
    ----------
    result : Comparison
        The simulated circuit and the ideal equation.
    time : array
        In time constants from the release.
    channels : tuple of Channel
        Each captured net, with its measured and simulated trace, its largest error, and when it departs.
    releases : tuple of Release
        When the run starts in each capture, in seconds, and how that was found.
    """

    result: Comparison
    time: Floats
    channels: tuple[Channel, ...]
    releases: tuple[Release, ...]

    @property
    def departures(self) -> list[Channel]:
        """The channels that leave the simulation, earliest first."""
        return sorted((c for c in self.channels if c.departure is not None), key=lambda c: (c.departure, -c.error))

    @property
    def suspect(self) -> Channel | None:
        """The channel that first departs by more than its inputs explain; failing that, the first to depart at all."""
        if not self.faulty:
            return next(iter(self.departures), None)
        excess = np.array([each.excess for each in self.departures])
        moment = np.argmax((excess >= max(1.0, excess.max() / 3)).any(axis=0))
        return self.departures[int(np.argmax(excess[:, moment]))]

    @property
    def faulty(self) -> bool:
        """Whether some neuron is off by itself. If none is, departures are small errors that the run amplifies."""
        return any(each.excess.max() > 1 for each in self.channels)

    @property
    def uncaptured(self) -> list[int]:
        """The indices of the neurons that no channel shows."""
        return sorted(set(range(self.result.board.network.size)) - {each.neuron for each in self.channels})

    def to_dict(self) -> dict[str, Any]:
        """The figures, as plain data. `neuron` counts from 1, as on the board."""
        return {
            "engine": self.result.circuit.engine,
            "neuron": self.suspect and self.suspect.neuron + 1,
            "faulty": self.faulty,
            "channels": [
                {"capture": c.capture, "net": c.net, "max_error": c.error, "departure": c.departure}
                for c in self.channels
            ],
            "releases": list(map(asdict, self.releases)),
        }

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw each channel over the circuit's simulation and the equation, on `figure` or on a new one.

        The axes `ax` get the channel that departs first, or else the one with the largest error.
        """
        from hopnet.plots.overlay import VIEWS

        return VIEWS.draw(self, figure, ax)

    def __repr__(self) -> str:
        verdict = f"neuron {self.suspect.neuron + 1} departs first" if self.suspect else "none departs"
        return f"<Overlay: {counted(len(self.channels), 'channel')}, {verdict}>"


def overlay(
    board: Board,
    captures: Capture | Sequence[Capture],
    start: ArrayLike | None = None,
    *,
    u0: ArrayLike | None = None,
    v0: ArrayLike | None = None,
    channels: Sequence[str | Sequence[str | int]] = (),
    release: float | str | None = None,
    within: float = DEFAULT_WITHIN,
    inputs: "Inputs | None" = None,
    duration: float | None = None,
    engine: str = "spice",
    seed: Seed = 0,
    timeout: float = DEFAULT_TIMEOUT,
) -> Overlay:
    """Simulate the board from the cue that the captures were taken with, and lay them over that run.

    Parameters
    ----------
    board : Board
        The board that was built.
    captures : Capture or sequence of Capture
        From `read_capture`.
    start : array, optional
        The cue: a level for each neuron, from low to high, with the middle for "unknown". It is scaled into starting
        potentials, so a cue of 0.8 does not start an output at 0.8.
    u0 : array, optional
        The starting potentials themselves, in place of a cue.
    v0 : array, optional
        The starting outputs themselves, in place of a cue.
    channels : sequence
        For each capture, what its channels are: `"1,2,u2,load"`, with `-` for one that is not used.
    release : float or str, optional
        The time of the release in every capture, in seconds. By default LOAD's falling edge, or else it is fitted.
    within : float
        The gap that is never a departure, as a share of the output swing or of the largest potential. A larger one is
        none either if boards within their tolerances show it.
    inputs : signals, optional
        Those that were on the board's inputs, with their times counted from the release.
    duration : float, optional
        In time constants. By default until the run settles, and at most 50.
    engine : {"spice", "fast"}
        ngspice, or hopnet's own quicker model of the same parts.
    seed : int or Generator
        For the small random start that is taken when none is given.
    timeout : float
        The seconds after which a run of ngspice is stopped.

    Returns
    -------
    Overlay
        Its `suspect` is the channel that departs first, if any does.
    """
    board, within = as_board(board, "overlay"), positive(within, "within")
    refuse_products(board.options.products, "an overlay")
    given = None if release is None else quantity(release, "release", "s")
    captures = captures if isinstance(captures, Sequence) else [captures]
    if odd := [each for each in captures if not isinstance(each, Capture)]:
        raise InputError(f"overlay needs captures, and was given {kind_of(odd[0])}; open files with read_capture")
    named = mapped(captures, [channels] if isinstance(channels, str) else channels, board.network.size)
    if not named:
        raise InputError("there is no capture to lay over the simulation; give at least one")
    result = compare(
        board, start, u0=u0, v0=v0, inputs=inputs, duration=duration, engine=engine, seed=seed, timeout=timeout
    )
    run = result.circuit
    time = np.arange(-BEFORE + BIN / 2, max(run.time[-1], LONGEST * run.settled), BIN)
    traces, releases = [], []
    for capture in named:
        how = "given" if given is not None else "LOAD" if LOAD in capture.channels else "fit"
        seconds, some = _traces(result, capture, load_edge(capture) if how == "LOAD" else given, time)
        traces += some
        releases.append(Release(capture.name, capture.channels, seconds, how))
    last = max(int(np.flatnonzero(np.isfinite(each.gap))[-1]) for each in traces) + 1
    traces = [each._replace(values=each.values[:last], gap=each.gap[:last]) for each in traces]
    found = _judged(result, time[:last], traces, within)
    return Overlay(result, time[:last], tuple(found), tuple(releases))


class _Trace(NamedTuple):
    """A channel's `values` and `gap` from the simulation on the overlay's times, its `noise` and its clock's error."""

    capture: str
    net: str
    values: Floats
    gap: Floats
    noise: float
    jitter: float

    @property
    def place(self) -> tuple[int, int]:
        """Its pin and its neuron's index."""
        return V if self.net[0] == "v" else U, int(self.net[1:]) - 1


def _traces(result: Comparison, capture: Capture, release: float | None, time: Floats) -> tuple[float, list[_Trace]]:
    board, run, scale = result.board, result.circuit, result.board.scale
    columns = [k for k, net in enumerate(capture.channels) if net != LOAD]
    nets, tau = [capture.channels[k] for k in columns], board.options.tau
    is_output, neurons = np.array([net[0] == "v" for net in nets]), [int(net[1:]) - 1 for net in nets]
    volts = capture.volts[:, columns]
    traces = np.where(
        is_output, (volts - scale.zero) / scale.swing, (volts - scale.ground) / scale.volts_per_unit[neurons]
    )
    simulated = np.where(is_output, run.outputs[:, neurons], run.potentials[:, neurons])
    spans = np.where(is_output, board.network.half_span, board.chnn.signal_ranges[neurons])
    # Second differences leave little of a smooth trace, and six times the variance of its noise.
    noise = 1.4826 * np.median(np.abs(np.diff(traces, 2, axis=0)), axis=0) / np.sqrt(6)
    jitter = JITTER
    if release is None:
        expected = partial(at, known=run.time, traces=simulated)
        release = tau * fitted_release(capture.seconds / tau, traces, expected, noise, spans)
        # A fit is off by the time in which the quickest trace moves as far as healthy boards differ.
        quickest = (np.abs(np.diff(expected(np.arange(0, 2, BIN)), axis=0)) / spans).max() / BIN
        jitter = float(np.clip(0.03 / max(quickest, 1e-9), JITTER, MOST_JITTER))
    moments = (capture.seconds - release) / tau
    inside = np.flatnonzero((moments >= -BEFORE) & (moments < time[-1] + BIN / 2))
    if (moments[inside] > 0).sum() < 4:
        raise InputError(
            f"{capture.name} runs from {capture.seconds[0]:.3g} to {capture.seconds[-1]:.3g} s, with almost no sample "
            f"in the run that starts at {release:.3g} s and has a time constant of {tau:.3g} s; check --release, --tau "
            "and the unit of its times"
        )
    bins, members, counts = np.unique((moments[inside] + BEFORE) // BIN, return_inverse=True, return_counts=True)
    centres = -BEFORE + (bins + 0.5) * BIN
    gaps, found = traces[inside] - at(moments[inside], run.time, simulated), []
    covered = (time > centres[0] - BIN / 2) & (time < centres[-1] + BIN / 2)
    for k, net in enumerate(nets):
        # Between sparse samples, the simulation plus the gap would show motion that the capture does not have.
        values, gap = (
            np.where(covered, np.interp(time, centres, np.bincount(members, each) / counts), np.nan)
            for each in (traces[inside, k], gaps[:, k])
        )
        found.append(_Trace(capture.name, net, values, gap, float(noise[k] / np.sqrt(np.median(counts))), jitter))
    return release, found


def _judged(result: Comparison, time: Floats, traces: list[_Trace], within: float) -> Iterator[Channel]:
    """Hold each trace to healthy boards, and to what a healthy neuron would make of the other traces.

    A fault in one neuron soon moves the others, and at high gain by more than itself. So the measured gaps are fed
    through each neuron's weights and time constant, and only what they do not explain counts against it.
    """
    board, run, network = result.board, result.circuit, result.board.network
    simulated = np.array([at(time, run.time, each) for each in (run.potentials, run.outputs)])
    captured = np.zeros_like(simulated[V], bool)
    for each in traces:
        captured[:, each.place[1]] |= np.isfinite(each.gap)
    healthy = Healthy.of(board, run.run.lasting(min(run.time[-1], max(time[-1], BIN))), time, captured)
    moved = np.zeros_like(simulated[V])
    for each in sorted(traces, key=lambda trace: trace.net):  # an output itself counts before its potential
        pin, i = each.place
        known = np.isfinite(each.gap)
        u, gap = simulated[U, :, i], np.interp(time, time[known], each.gap[known])
        moved[:, i] = gap if pin == V else healthy.outputs(i, u + gap) - healthy.outputs(i, u)
    driven = simulated[U] + passed_on(board, time, moved)

    for each in traces:
        pin, i = each.place
        expected, leeway = simulated[pin, :, i], healthy.leeway[pin, :, i]
        measured, bounds = expected + each.gap, (driven[:, i] - leeway, driven[:, i] + leeway)
        if pin == V:
            held = each.gap[(time < -BIN - each.jitter) & np.isfinite(each.gap)]
            gap_in_load = float(np.median(held)) if len(held) > 4 else None
            least, most = healthy.output_limits(i, driven[:, i], simulated[U, 0, i], gap_in_load)
            lag = expected - healthy.outputs(i, simulated[U, :, i])
            bounds = least + lag, most + lag
        floor = within * (network.half_span if pin == V else result.board.chnn.signal_ranges[i])
        low, high = expected + healthy.low[pin, :, i], expected + healthy.high[pin, :, i]
        excess, outside = (_excess(time, each, measured, pair, floor) for pair in (bounds, (low, high)))
        beyond = np.flatnonzero(np.maximum(excess, outside) > 1)
        departure = round(float(time[beyond[0]]), 6) if beyond.size else None
        error = float(np.nanmax(np.abs(each.gap)))
        yield Channel(each.capture, each.net, each.values, expected, low, high, excess, error, departure)


def _excess(time: Floats, trace: _Trace, measured: Floats, band: tuple[Floats, Floats], floor: float) -> Floats:
    """How far `measured` lies from the middle of a band, run a little early or late, with 1 for the band's edge.

    The band is at least `floor` to either side, and then wider by the noise. A gap must last for two bins, which a
    spike does not.
    """
    middle, reach = (
        np.array([np.interp(time + sign * trace.jitter, time, each) for sign in (-1, 0, 1)])
        for each in ((band[0] + band[1]) / 2, (band[1] - band[0]) / 2)
    )
    gap = np.nan_to_num(np.maximum(measured - middle.max(axis=0), middle.min(axis=0) - measured)).clip(0)
    excess = gap / np.hypot(np.maximum(reach.max(axis=0), floor), SIGMAS * trace.noise)
    return np.minimum(excess, np.append(excess[1:], 0))
