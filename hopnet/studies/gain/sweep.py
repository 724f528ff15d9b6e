"""One network and one cue across gains: how the outputs near their corners, and where a circuit stops following."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.chnn import CHNN, as_chnn
from hopnet.continuous.critical import CriticalGain, critical_gain
from hopnet.continuous.entrainment import CLOSE
from hopnet.continuous.equilibria import MAX_ANALYSED_NEURONS
from hopnet.continuous.limit import obstacles
from hopnet.continuous.ode import sample, solve
from hopnet.continuous.products import refuse_products
from hopnet.continuous.run import Run
from hopnet.continuous.sensitivity import is_sensitive
from hopnet.continuous.start import cue_of, starting_potentials
from hopnet.continuous.transient import Transient
from hopnet.discrete.recall import Recall, recall
from hopnet.engines.simulate import ENGINES, engine_for
from hopnet.engines.threads import cores, stoppable_threads
from hopnet.errors import InputError, NgspiceMissingError, SpiceError
from hopnet.hardware.board import Board
from hopnet.hardware.design import DEFAULT_TAU, design, ideal_activation
from hopnet.hardware.options import checked_options, factor_options
from hopnet.inputs import Floats, Seed, choice, positive
from hopnet.network import Network, as_network, check_size
from hopnet.progress import progress
from hopnet.schema import DEFAULT_TIMEOUT, OWN_FACTORS
from hopnet.studies.endings import ending
from hopnet.studies.gain.gains import gain_list
from hopnet.units import counted
from hopnet.wholeness import OF_EQUATION, check_whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_THREADS = 8
GAIN_PRECISION = 2e-5


@dataclass(frozen=True, eq=False)
class GainPoint:
    """The runs at one gain. `failure` says why a circuit that was asked for could not be built or run."""

    ode: Transient
    board: Board | None = None
    circuit: Transient | None = None
    failure: str | None = None

    @property
    def gain(self) -> float:
        return self.ode.chnn.gain

    @property
    def runs(self) -> dict[str, Transient]:
        """The runs by the names of their engines."""
        return {run.engine: run for run in (self.ode, self.circuit) if run is not None}

    @cached_property
    def obstacles(self) -> dict[str, list[int]]:
        """What keeps the equation's outputs from a corner."""
        return obstacles(self.ode)

    @cached_property
    def _ode_beside_circuit(self) -> Transient:
        return sample(self.ode.chnn, self.ode.run, (self.circuit or self.ode).time)

    @property
    def max_error(self) -> float | None:
        """The largest gap between circuit and equation, over all neurons and times."""
        if self.circuit is None:
            return None
        return float(np.abs(self.circuit.outputs - self._ode_beside_circuit.outputs).max())

    @cached_property
    def sensitive(self) -> bool:
        """Whether the circuit departs from an equation that is too sensitive for any circuit to follow."""
        return (self.max_error or 0) > CLOSE * self.ode.chnn.network.half_span and is_sensitive(
            self._ode_beside_circuit
        )

    @property
    def departure(self) -> str | None:
        """How the circuit fails to come to rest where the equation does. Leaving a sensitive run is no failure."""
        if self.circuit is None or not self.ode.settled:
            return None
        if self.circuit.outcome in ("cycle", "irregular"):
            return "oscillates"
        if self.ode.on_saddle.any() or self.sensitive:
            return None
        if not self.circuit.settled:
            return "does not settle"
        wrong = (self.circuit.corner != self.ode.corner) & ~self.ode.undecided
        return "ends in another state" if wrong.any() else None


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    """Runs from one cue at many gains. `hopnet.sweep` makes one; `figures` lists its measures along `gains`.

    Attributes
    ----------
    points : tuple of GainPoint
        The runs and the board at each gain, in rising order.
    engine : str
        What ran the circuits; "ode" if there are none.
    discrete : Recall
        The discrete network's run from the same cue.
    within : float
        The distance from a level that counts as having reached it.
    run_at : callable
        Gives the Run for the equation at any gain. Given outputs need other potentials at each.
    notes : tuple of str
        What could not be built or run, and why.
    """

    points: tuple[GainPoint, ...]
    engine: str
    discrete: Recall
    within: float
    run_at: Callable[[CHNN], Run]
    notes: tuple[str, ...] = ()

    @property
    def network(self) -> Network:
        return self.discrete.rule.network

    @property
    def gains(self) -> Floats:
        return np.array([point.gain for point in self.points])

    @property
    def engines(self) -> list[str]:
        return list(dict.fromkeys(["ode", self.engine]))

    @cached_property
    def critical(self) -> CriticalGain:
        return critical_gain(self.points[0].ode.chnn)

    @cached_property
    def figures(self) -> dict[str, dict[str, list[Any]]]:
        """For each engine and each figure, a list along `gains`, with None where there is no value."""
        tables = {}
        for engine in self.engines:
            rows = [self._figures(point.runs[engine]) if engine in point.runs else {} for point in self.points]
            tables[engine] = {key: [row.get(key) for row in rows] for key in self._figures(self.points[0].ode)}
        return tables

    def same_end(self, run: Transient) -> bool:
        """Whether a `run` rests where the discrete network does from the same cue, with no neuron undecided."""
        return run.settled and bool(self.discrete.period == 1) and np.array_equal(run.state, self.discrete.state)

    def _figures(self, run: Transient) -> dict[str, Any]:
        return {
            "final": run.final.tolist(),
            "outcome": run.outcome,
            "corner_distance": run.corner_distance,
            "energy": float(run.energy[-1]),
            "quadratic_term": float(run.quadratic_term[-1]),
            "integral_term": float(run.integral_term[-1]),
            "corner_energy": run.corner_energy,
            "energy_gap": run.energy_gap,
            "settling_time": run.settling_time,
            "period": run.period,
            "is_discrete_fixed_point": ending(run).is_fixed_point,
            "same_end_state": self.same_end(run),
        }

    def _close(self, run: Transient | None) -> bool:
        return run is not None and run.settled and run.corner_distance <= self.within and not run.on_saddle.any()

    def least_gain(self, engine: str = "ode") -> float | None:
        """The least of `gains` at which an `engine` ends stable, with every output `within` that much of a level."""
        engine = choice(engine, "engine of this sweep", self.engines)
        return next((point.gain for point in self.points if self._close(point.runs.get(engine))), None)

    @cached_property
    def threshold_gain(self) -> float | None:
        """The equation's least gain, bisected to four digits; None unless two of `gains` bracket it."""
        high, first = self.least_gain(), self.points[0].ode
        if high is None or high == self.points[0].gain:
            return None
        low = float(self.gains[self.gains < high][-1])
        while high > low * (1 + GAIN_PRECISION):
            gain = float(np.sqrt(low * high))
            chnn = first.chnn.changed(gain=gain)
            run = solve(chnn, self.run_at(chnn))
            low, high = (low, gain) if self._close(run) else (gain, high)
        return high

    @property
    def breakdown(self) -> GainPoint | None:
        """The point from which on the circuit fails at every gain, although it works at the gain below."""
        failing = [bool(point.failure or point.departure) for point in self.points]
        return self.points[len(failing) - failing[::-1].index(False)] if failing[-1] and not all(failing) else None

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw four measures against gain, on `figure` or on a new one.

        The axes `ax` get the first alone: the distance to the nearest corner. The others are the energy gap, the
        settling time and the circuit's error.
        """
        from hopnet.plots.gain import VIEWS

        return VIEWS.draw(self, figure, ax)

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain data: what `hopnet sweep --json` prints."""
        boards, discrete = [point.board for point in self.points], ending(self.discrete)
        return {
            "critical_gain": self.critical.gain,
            "critical_gain_reason": self.critical.reason,
            "gains": self.gains.tolist(),
            "engine": self.engine,
            "tau": next((board.options.tau for board in boards if board), None),
            "u0": self.points[0].ode.potentials[0].tolist(),
            "within": self.within,
            "least_gain": {engine: self.least_gain(engine) for engine in self.engines},
            "threshold_gain": self.threshold_gain,
            "breakdown_gain": self.breakdown and self.breakdown.gain,
            **self.figures,
            "discrete": {"final": self.discrete.state.tolist(), "outcome": discrete.outcome, "period": discrete.period},
            "max_error": [point.max_error for point in self.points],
            "sensitive": [point.sensitive for point in self.points],
            "obstacles": [point.obstacles for point in self.points],
            "findings": [list(map(str, board.findings)) if board else [] for board in boards],
            "failures": [point.failure for point in self.points],
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        gains = f"{counted(len(self.points), 'gain')} from {self.gains[0]:g} to {self.gains[-1]:g}"
        return f"<Sweep ({' and '.join(self.engines)}): {gains}>"


def sweep(
    network: Network | CHNN,
    gains: ArrayLike | None = None,
    start: ArrayLike | None = None,
    *,
    u0: ArrayLike | None = None,
    v0: ArrayLike | None = None,
    duration: float | None = None,
    within: float = 0.05,
    engine: str | None = None,
    seed: Seed = 0,
    timeout: float = DEFAULT_TIMEOUT,
    **circuit: Any,
) -> Sweep:
    """Run the ideal equation and a board from one cue, at each of many gains.

    Parameters
    ----------
    network : Network or CHNN
        The weights and thresholds, or an equation with its activation.
    gains : array or str, optional
        Numbers, or text such as `"1,2,10"` or `"1:1000:13"`. By default round ones that span the critical gain.
    start : array, optional
        The cue: a level for each neuron, from low to high, with the middle for "unknown". It is scaled into starting
        potentials, so a cue of 0.8 does not start an output at 0.8.
    u0 : array, optional
        The starting potentials themselves, in place of a cue.
    v0 : array, optional
        The starting outputs themselves, in place of a cue.
    duration : float, optional
        In time constants. By default until the run settles, and at most 50.
    within : float
        The distance from a level that counts as having reached it.
    engine : {"spice", "fast", "ode"}, optional
        For the boards; "ode" runs none. By default ngspice. Where that cannot be, the equation runs alone and the
        `notes` say so.
    seed : int or Generator
        For the discrete network's update order, and for the small random start that is taken when none is given.
    timeout : float
        The seconds after which a run of ngspice is stopped.
    **circuit
        Options of `design`. Every board has the same `tau`, 1 ms by default, so that the op-amps' lag shows.

    Returns
    -------
    Sweep

    Examples
    --------
    >>> import hopnet
    >>> hopnet.sweep([[0, 1], [1, 0]], [0.5, 1.5, 4], [1, 0.5], engine="ode").least_gain()
    4.0
    """
    if "gain" in circuit:
        raise InputError("a sweep sets the gain itself; list the gains in gains")
    network = network if isinstance(network, CHNN) else as_network(network, "sweep")
    check_whole(network, "sweep", OF_EQUATION, circuit)
    own = isinstance(network, CHNN) and not circuit.get("activation")
    chnn = as_chnn(network, None, None if own else ideal_activation(circuit), circuit)
    refuse_products(chnn.products or circuit.get("products"), "a sweep")
    given = checked_options(circuit)  # a misspelt option is an error even where it is unused
    if factors := {own: given[name] for name, own in OWN_FACTORS.items() if given[name]}:
        keywords: dict[str, Any] = chnn.own_factors | factors
        chnn = CHNN(chnn.network, chnn.gain, chnn.activation, **keywords)
    network, wanted = chnn.network.alone(), choice(engine or "spice", "engine", ENGINES)
    check_size(network.size, MAX_ANALYSED_NEURONS, "a sweep")
    within = positive(within, "within", network.half_span)
    models = [chnn.changed(gain=gain) for gain in gain_list(gains, chnn)]
    first = Run.of(models[0], start, u0=u0, v0=v0, seed=seed, duration=duration, timeout=timeout)
    potentials, run_at = first.u0, partial(_run_at, first, v0)
    discrete = recall(network, cue_of(network, potentials), seed=seed)
    quickest = float((chnn.leaks / chnn.capacitances).max())
    circuit |= {"activation": chnn.activation, "tau": given["tau"] or DEFAULT_TAU * quickest}
    circuit |= factor_options(chnn)
    circuit.setdefault("max_u0", 0.0 if u0 is None and v0 is None else float(np.abs(potentials).max()))

    def result(engine: str, *notes: str) -> Sweep:
        points = tuple(_points(models, run_at, engine, circuit))
        failures = (f"No circuit at gain {point.gain:g}: {point.failure}" for point in points if point.failure)
        return Sweep(points, engine, discrete, within, run_at, (*notes, *failures))

    if wanted != "ode" and not chnn.activation.bounded:
        reason = "no board has a linear activation"
        if engine is not None:
            raise InputError(f"{reason}; choose the engine ode")
        return result("ode", f"Only the ideal equation was run: {reason}.")
    try:
        return result(wanted)
    except NgspiceMissingError as error:
        if engine is not None:
            raise
        return result("ode", f"Only the ideal equation was run; the engine fast needs no ngspice. {error}")


def _run_at(first: Run, v0: ArrayLike | None, chnn: CHNN) -> Run:
    return first if v0 is None else first.starting_at(starting_potentials(chnn, None, None, v0, 0))


def _points(
    models: list[CHNN], run_at: Callable[[CHNN], Run], engine: str, circuit: dict[str, Any]
) -> Iterator[GainPoint]:
    def at(chnn: CHNN) -> tuple[GainPoint, Exception | None]:
        point = GainPoint(solve(chnn, run := run_at(chnn)))
        if engine == "ode":
            return point, None
        try:
            board = design(chnn.network.alone(), gain=chnn.gain, **circuit)
            point = replace(point, board=board)
            return replace(point, circuit=engine_for(board, engine).transient(run)), None
        except (InputError, SpiceError) as error:
            return replace(point, failure=str(error)), error

    errors = []
    # Each thread waits on an ngspice of its own. The other engines need none, and Ctrl-C reaches them directly.
    with stoppable_threads(min(cores(), MAX_THREADS)) as threads, progress("sweep") as advance:
        for point, error in threads.map(at, models) if engine == "spice" else map(at, models):
            errors.append(error)
            advance(len(errors) / len(models))
            yield point
    # A failure at some gains is the limit that a sweep is there to find. One at every gain is the caller's to mend.
    if errors[0] is not None and all(errors):
        raise errors[0]
