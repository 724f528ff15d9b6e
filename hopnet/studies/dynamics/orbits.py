"""The orbit diagram: the peaks of a neuron's lasting motion, and the largest exponent, against one parameter."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.chnn import CHNN
from hopnet.continuous.drive import Drive, Inputs
from hopnet.continuous.fate import CHAOS, TORUS, Fate, fates
from hopnet.continuous.many.systems import System
from hopnet.continuous.naming import OUTCOMES, fates_of, named
from hopnet.continuous.run import Run
from hopnet.continuous.special import SpecialPoint, special_points
from hopnet.continuous.transient import Transient
from hopnet.engines.simulate import engine_for
from hopnet.engines.threads import one_blas_thread, stoppable_threads
from hopnet.errors import InputError
from hopnet.hardware.board import Board
from hopnet.inputs import Floats, Seed, generator, whole
from hopnet.network import Network
from hopnet.progress import progress
from hopnet.schema import DEFAULT_TIMEOUT
from hopnet.studies.dynamics.measure import MOST_SEARCHED, NO_EQUILIBRIA, subject
from hopnet.studies.dynamics.traces import Trace
from hopnet.studies.dynamics.varying import Parameter, parameter, value_list
from hopnet.units import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WORK = 1e9
MAX_RUNS, MAX_STARTS = 40_000, 64
BOARDS = {"fast": 60, "spice": 12}
"""At how many of the values a board is run by default."""
CIRCUIT_PACES, SHOWN_PACES = 600, 1000
MOST_PEAKS = 200
SAME_PEAK, SAME_ATTRACTOR = 2e-3, 0.1
"""As shares of a neuron's extent: how near two peaks count as one, and two attractors."""


@dataclass(frozen=True, eq=False)
class Orbit:
    """Where one start ends at one value.

    Attributes
    ----------
    value : float
        The parameter.
    start : int
        Which start, counted from 0.
    kind : str
        As in `Transient.motion`.
    period : float or None
        That of a cycle, in time constants.
    exponent : float or None
        The largest Lyapunov exponent. None for a circuit that no equation fits.
    peaks : array
        The watched neuron's local maxima; each once for a cycle, and at rest its one potential.
    low, high : array
        Each neuron's least and largest potential.
    """

    value: float
    start: int
    kind: str
    period: float | None
    exponent: float | None
    peaks: Floats
    low: Floats
    high: Floats

    def differs_from(self, other: "Orbit") -> bool:
        """Whether two orbits are plainly on different attractors."""
        size = np.maximum(self.high - self.low, other.high - other.low).max()
        gap = np.abs([self.low - other.low, self.high - other.high]).max()
        settled = "unsettled" not in (self.kind, other.kind)
        return settled and bool(self.kind != other.kind or gap > SAME_ATTRACTOR * size + 1e-4)


@dataclass(frozen=True, eq=False, repr=False)
class Orbits:
    """An orbit diagram. `hopnet.orbits` makes one.

    Attributes
    ----------
    chnn, inputs, board
        The equation, its inputs and its board, as they were given.
    parameter : Parameter
        What was varied, with its `name`.
    values : array
        In rising order.
    neuron : int
        The one whose peaks are shown, counted from 0.
    u0 : array
        The starting potentials, a row for each start.
    points : dict of tuple of Orbit
        By the engine's name, with `"ode"` first; and within that by value, and then by start.
    notes : tuple of str
        What a reader should know.
    """

    chnn: CHNN
    inputs: Drive | None
    board: Board | None
    parameter: Parameter
    values: Floats
    neuron: int
    u0: Floats
    points: dict[str, tuple[Orbit, ...]]
    notes: tuple[str, ...]

    @property
    def has_circuit(self) -> bool:
        return len(self.points) > 1

    def by_value(self, engine: str = "ode") -> list[tuple[Orbit, ...]]:
        """One `engine`'s orbits from all the starts, for each value at which it ran."""
        points, count = self.points[engine], len(self.u0)
        return [points[k : k + count] for k in range(0, len(points), count)]

    @property
    def largest_exponent(self) -> Floats:
        """The equation's at each value, over all starts."""
        return np.array([_largest(group) for group in self.by_value()], float)

    @property
    def coexisting(self) -> Floats:
        """The values at which the equation's starts end on more than one attractor."""
        return self.values[[any(map(group[0].differs_from, group[1:])) for group in self.by_value()]]

    @cached_property
    def special_points(self) -> tuple[SpecialPoint, ...]:
        """The fold, pitchfork and Hopf points of the equilibria, for up to 6 neurons with no inputs, states or part."""
        own, (low, high) = self.parameter, self.values[[0, -1]].tolist()
        if self.u0.shape[1] > MOST_SEARCHED or own.inputs(low) or own.is_part or low == high or self.chnn.products:
            return ()
        return special_points(own.equation, low, high)

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw the diagram above the largest exponent, on `figure` or on a new one. The axes `ax` get the diagram."""
        from hopnet.plots.orbits import VIEWS

        return VIEWS.draw(self, figure, ax)

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain data: what `hopnet orbits --json` prints."""

        def figures(engine: str) -> dict[str, Any]:
            groups = self.by_value(engine)
            names = {"motion": "kind", "period": "period", "exponent": "exponent"}
            return {
                "values": [group[0].value for group in groups],
                "largest_exponent": [_largest(group) for group in groups],
                **{key: [[getattr(each, name) for each in group] for group in groups] for key, name in names.items()},
            }

        circuit = next(({"engine": engine} | figures(engine) for engine in self.points if engine != "ode"), None)
        return {
            "vary": self.parameter.name,
            "neuron": self.neuron + 1,
            "u0": self.u0.tolist(),
            **figures("ode"),
            "coexisting": self.coexisting.tolist(),
            "special_points": [point.to_dict() for point in self.special_points],
            "circuit": circuit,
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        return (
            f"<Orbits: {counted(len(self.values), 'value')} of {self.parameter.name}, in {' and '.join(self.points)}>"
        )


def _largest(group: tuple[Orbit, ...]) -> float | None:
    return max((each.exponent for each in group if each.exponent is not None), default=None)


@one_blas_thread()
def orbits(
    network: Board | CHNN | Network,
    vary: str,
    values: ArrayLike,
    start: ArrayLike | None = None,
    *,
    u0: ArrayLike | None = None,
    v0: ArrayLike | None = None,
    starts: int = 1,
    inputs: "Inputs | None" = None,
    gain: float | None = None,
    neuron: int = 0,
    engine: str | None = None,
    boards: int | None = None,
    duration: float | None = None,
    seed: Seed = 0,
    timeout: float = DEFAULT_TIMEOUT,
) -> Orbits:
    """Make the orbit diagram, and find the largest Lyapunov exponent, against one parameter.

    Parameters
    ----------
    network : Board, CHNN, Network or square matrix
        Of up to 256 neurons. A board's points are added to the equation's.
    vary : str
        A weight such as `"W3_1"`, a threshold such as `"theta2"`, `"gain"`, an input's `"amplitude1"`, or a board's
        part such as `"RW3_1"` or `"C2"`. For a weight, a threshold or the gain, each value gets a newly sized board.
    values : array or str
        Up to 10,000. As text, `"LOW:HIGH:COUNT"` gives equal steps.
    start, u0, v0 : array, optional
        A cue, the starting potentials or the starting outputs, as in `integrate`. `u0` may have a row for each start.
    starts : int
        How many starts there are at least. The first one's mirror image is added, and then random ones.
    inputs : signals, optional
        `s(t)`, as in `integrate`.
    gain : float, optional
        The slope of the sigmoid, where no board is given. By default the equation's own, or else 4.
    neuron : int
        The one whose peaks are shown, counted from 0.
    engine : {"fast", "spice", "ode"}, optional
        What runs the boards; by default the fast engine. With "ode" none is run.
    boards : int, optional
        At how many of the values a board is run. By default 60 in the fast engine and 12 in ngspice.
    duration : float, optional
        The time constants for which each board runs. By default 600.
    seed : int or Generator
        For the random starts.
    timeout : float
        The seconds after which a run of ngspice is stopped.

    Returns
    -------
    Orbits

    Examples
    --------
    >>> import hopnet
    >>> weights = [[-1.4, 1.2, -7], [1.1, 0, 2.8], [0.8, -2, 4]]
    >>> found = hopnet.orbits(weights, "W3_1", [0.8, 0.9], u0=[0, 0.1, 0], gain=1)
    >>> [orbit.kind for orbit in found.points["ode"]]
    ['chaos', 'cycle']
    """
    chnn, board, engine = subject(network, gain, engine, "fast")
    listed, neuron = value_list(values), whole(neuron, "neuron", 0, chnn.network.size - 1)
    rows: Any = u0 if np.ndim(np.array(u0, object)) == 2 else [u0]
    runs = [Run.of(chnn, start, u0=row, v0=v0, seed=seed, inputs=inputs, duration=duration) for row in rows]
    origins = _starts(chnn, [run.u0 for run in runs], whole(starts, "starts", most=MAX_STARTS), seed)
    if len(listed) * len(origins) > MAX_RUNS:
        raise InputError(
            f"{len(listed):,} values from {len(origins)} starts are more than {MAX_RUNS:,} runs; use fewer"
        )
    own = parameter(vary, listed, chnn, runs[0].inputs, board)
    count = 0 if engine == "ode" else BOARDS[engine] if boards is None else whole(boards, "boards")
    chosen = listed[np.unique(np.linspace(0, len(listed) - 1, min(count, len(listed))).round().astype(int))].tolist()
    for value in chosen[:1] + chosen[-1:]:  # a board that cannot be built or run is refused before any long work
        engine_for(own.board(value), engine)

    systems = [System.of(own.equation(value), own.inputs(value)) for value in listed.tolist()]
    cases = [(value, k) for value in listed.tolist() for k in range(len(origins))]
    with progress("orbits") as advance:
        each = [system for system in systems for _ in origins]
        found = fates(each, np.tile(origins, (len(listed), 1)), work=WORK, advance=advance)
        points = {"ode": tuple(_ideal_orbit(*case, fate, neuron) for case, fate in zip(cases, found, strict=True))}
    if chosen:
        length = duration or min(CIRCUIT_PACES * max(system.pace for system in systems), 5000)
        points[engine] = _circuit_orbits(own, chosen, Run(origins, length, timeout=timeout), engine, neuron)
    notes = [NO_EQUILIBRIA] * bool(chnn.products)
    if own.is_part and len(systems) > 1 and _alike(systems[0], systems[-1]):
        notes.append(f"{own.name} sets no weight, threshold or time constant, so the equation is the same throughout.")
    if unsettled := sum(orbit.kind == "unsettled" for orbit in points["ode"]):
        notes.append(f"{unsettled} of the equation's runs were still changing when they ended, as near a bifurcation.")
    return Orbits(chnn, runs[0].inputs, board, own, listed, neuron, origins, points, tuple(notes))


def _alike(first: System, second: System) -> bool:
    def numbers(system: System) -> Floats:
        return np.concatenate([system.weights.ravel(), system.bias, system.leak, [p.factor for p in system.products]])

    return bool(np.allclose(numbers(first), numbers(second), 1e-4))


def _starts(chnn: CHNN, given: list[Floats], count: int, seed: Seed) -> Floats:
    reach = np.minimum(chnn.ranges, 2 / chnn.each_steepness + chnn.cue_levels)
    drawn = reach * generator(seed).uniform(-1, 1, (count, chnn.network.size))
    return np.array([*given, *[-given[0]] * bool(given[0].any()), *drawn])[: max(count, len(given))]


def _ideal_orbit(value: float, start: int, fate: Fate, neuron: int) -> Orbit:
    trace = Trace.of_fate(fate, 1.1 * fate.period if fate.period else SHOWN_PACES * fate.system.pace)
    return _orbit(value, start, OUTCOMES[fate.kind], fate.period, fate, trace, neuron)


def _orbit(
    value: float, start: int, outcome: str, period: float | None, fate: Fate | None, trace: Trace, neuron: int
) -> Orbit:
    u, peaks = trace.potentials[-1 if outcome == "fixed point" else 0 :], trace.peaks(neuron)[-MOST_PEAKS:]
    if outcome == "fixed point" or not len(peaks):
        peaks = u[-1:, neuron].copy()
    elif period:
        peaks = np.sort(peaks)
        peaks = peaks[np.diff(peaks, prepend=-np.inf) > SAME_PEAK * trace.extents[neuron]]
    kind = fate.kind if fate and outcome == "irregular" and fate.kind in (CHAOS, TORUS) else outcome
    fits = fate and np.isfinite(fate.exponent) and outcome in (OUTCOMES[fate.kind], "unsettled", "driven")
    return Orbit(value, start, kind, period, fate.exponent if fate and fits else None, peaks, u.min(0), u.max(0))


def _circuit_orbits(own: Parameter, values: list[float], runs: Run, engine: str, neuron: int) -> tuple[Orbit, ...]:
    """The boards are run a few at a time, so that their waveforms need not all be held."""

    def transients(value: float) -> list[Transient]:
        runner = engine_for(own.board(value), engine)
        return [
            runner.transient(Run(u0, runs.duration, None, runs.timeout, inputs=own.inputs(value))) for u0 in runs.u0
        ]

    found, count = [], len(runs.u0)
    at_once = max(8 // count, 1)
    with progress("boards") as advance, stoppable_threads() as threads:
        for first in range(0, len(values), at_once):
            some = values[first : first + at_once]
            done = [run for group in threads.map(transients, some) for run in group]
            for k, (run, fate) in enumerate(zip(done, fates_of(done, WORK), strict=True)):
                outcome, period = ("fixed point", None) if run.settled else named(run, fate)
                found.append(
                    _orbit(some[k // count], k % count, outcome, period, fate, Trace.of_run(run, period), neuron)
                )
            advance((first + at_once) / len(values))
    return tuple(found)
