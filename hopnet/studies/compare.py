"""One board and one cue through three engines: the circuit, the ideal equation and the discrete network."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.chnn import CHNN
from hopnet.continuous.drive import Inputs
from hopnet.continuous.entrainment import departure
from hopnet.continuous.ode import sample
from hopnet.continuous.ramp import Ramp
from hopnet.continuous.run import MAX_DURATION, Run
from hopnet.continuous.sensitivity import SENSITIVE, is_sensitive
from hopnet.continuous.start import cue_of
from hopnet.continuous.transient import Transient
from hopnet.discrete.recall import Recall, recall
from hopnet.engines.simulate import CIRCUIT_ENGINES, deck_transient, engine_for
from hopnet.engines.spice.deck import Deck, write_deck
from hopnet.hardware.board import Board, as_board
from hopnet.inputs import Floats, Seed
from hopnet.schema import DEFAULT_TIMEOUT
from hopnet.studies.dynamics.traces import Likeness
from hopnet.studies.endings import Ending, ending
from hopnet.studies.verdict import Verdict, judge

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

CHAOTIC_NEURONS, CHAOTIC_LENGTHS = 8, 10
"""A chaotic board of up to so many neurons runs so many times as long as usual, to show the whole of its attractor."""
CHAOTIC_STEEPNESS = 40.0
"""A steeper sigmoid would make that run take minutes."""


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """A circuit's run beside the ideal equation's and the discrete network's. `hopnet.compare` makes one.

    `max_error` is the largest gap between circuit and equation, and `verdict` says whether the circuit did its job.

    Attributes
    ----------
    deck : Deck
        The netlist of the run, with its board.
    circuit : Transient
        The circuit's run.
    ode : Transient
        The ideal equation's, at the same times.
    discrete : Recall
        The discrete network's, from the same cue, with any inputs held where they end.
    seed : int
        The seed that drew the discrete network's order, if that was a number.
    """

    deck: Deck
    circuit: Transient
    ode: Transient
    discrete: Recall
    seed: int = 0

    @property
    def board(self) -> Board:
        return self.deck.board

    @cached_property
    def error(self) -> Floats:
        """The circuit's outputs less the equation's, with a row for each of `circuit.time`."""
        return self.circuit.outputs - self.ode.outputs

    @property
    def max_error(self) -> float:
        """The largest gap between circuit and equation, over all neurons and all times after the release."""
        return float(self.error_by_neuron.max())

    @property
    def worst(self) -> tuple[int, int]:
        """The row and the neuron of the largest error."""
        return divmod(int(np.abs(self.error).argmax()), self.error.shape[1])

    @property
    def error_by_time(self) -> Floats:
        return np.abs(self.error).max(axis=1)

    @property
    def error_by_neuron(self) -> Floats:
        return np.abs(self.error).max(axis=0)

    @cached_property
    def departure(self) -> float:
        """The circuit's largest gap to the equation, if it may be a quarter of a time constant early or late."""
        return departure(self.circuit.time, self.circuit.outputs, self.ode.time, self.ode.outputs)

    @cached_property
    def endings(self) -> dict[str, Ending]:
        """Each engine's end, by the engine's name."""
        return {run.engine: ending(run) for run in (self.circuit, self.ode, self.discrete)}

    def same_end(self, engine: str) -> bool:
        """Whether the circuit and another `engine`, "ode" or "discrete", rest in one state with no neuron undecided."""
        ours, theirs = self.endings[self.circuit.engine], self.endings[engine]
        return ours.at_rest and theirs.at_rest and np.array_equal(ours.state, theirs.state)

    @cached_property
    def sensitive(self) -> bool:
        """Whether the equation itself is so sensitive here, near a saddle or in chaos, that no circuit could follow."""
        return self.max_error >= SENSITIVE / 10 and is_sensitive(self.ode)

    @cached_property
    def likeness(self) -> Likeness | None:
        """Where both keep moving: how long they stay together, and how their extents and distributions differ."""
        moving = all(run.outcome in ("cycle", "irregular") for run in (self.circuit, self.ode))
        return Likeness.of(self.circuit, self.ode) if moving else None

    @cached_property
    def verdict(self) -> Verdict:
        """Whether the circuit did its job, and why."""
        return judge(self)

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw the overlaid transients, the error and the energy, on `figure` or on a new one.

        The axes `ax` get the transients alone.
        """
        from hopnet.plots.comparison import VIEWS

        return VIEWS.draw(self, figure, ax)

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain data: what `hopnet run --json` prints."""
        row, neuron = self.worst

        def each(attribute: str) -> dict[str, Any]:
            return {name: getattr(end, attribute) for name, end in self.endings.items()}

        return {
            **self.verdict.to_dict(),
            "max_error": self.max_error,
            "departure": self.departure if self.deck.run.driven or self.deck.run.noisy else None,
            "noise": self.deck.run.noise,
            "max_error_time": float(self.circuit.time[row]),
            "max_error_neuron": neuron,
            "error_by_neuron": self.error_by_neuron.tolist(),
            "sensitive": self.sensitive,
            "edits": list(self.deck.edits),
            "duration": float(self.circuit.time[-1]),
            "solver": {run.engine: run.solver._asdict() for run in (self.circuit, self.ode)},
            "tau": self.board.options.tau,
            "u0": self.deck.u0.tolist(),
            "final": {name: end.outputs.tolist() for name, end in self.endings.items()},
            "state": {name: [None if np.isnan(x) else x for x in s.tolist()] for name, s in each("state").items()},
            "undecided": each("undecided"),
            "outcome": each("outcome"),
            "motion": each("motion"),
            "largest_exponent": each("exponent"),
            "likeness": self.likeness and self.likeness.to_dict(self.circuit.engine),
            "settling_time": each("settling_time"),
            "period": each("period"),
            "energy": each("energy"),
            "is_discrete_fixed_point": each("is_fixed_point"),
            "pattern": each("pattern"),
            "answer": {name: answer and answer.to_dict() for name, answer in each("answer").items()},
            "same_end_state": {engine: self.same_end(engine) for engine in ("ode", "discrete")},
            "checks": [asdict(finding) for finding in self.board.findings],
            "dropped_weights": self.board.dropped.tolist(),
        }

    def __repr__(self) -> str:
        return f"<Comparison: {self.circuit.engine} within {self.max_error:.2g} of the ODE, {self.circuit.outcome}>"


def compare(
    board: Board | Deck,
    start: ArrayLike | None = None,
    *,
    u0: ArrayLike | None = None,
    v0: ArrayLike | None = None,
    duration: float | None = None,
    seed: Seed = 0,
    timeout: float = DEFAULT_TIMEOUT,
    engine: str = "spice",
    name: str = "network",
    ramp: Ramp | None = None,
    inputs: "Inputs | None" = None,
    noise: float | None = None,
    metered: bool = False,
) -> Comparison:
    """Run a board, the ideal equation and the discrete network from the same cue, and compare them.

    Parameters
    ----------
    board : Board or Deck
        From `design`. A deck, which may have been edited with `with_circuit`, brings its own start and duration.
    start : array, optional
        The cue: a level for each neuron, from low to high, with the middle for "unknown". It is scaled into starting
        potentials, so a cue of 0.8 does not start an output at 0.8.
    u0 : array, optional
        The starting potentials themselves, in place of a cue.
    v0 : array, optional
        The starting outputs themselves, in place of a cue.
    duration : float, optional
        In time constants. By default until the run settles, and at most 50; or 500 for a small chaotic network.
    seed : int or Generator
        For the discrete network's update order, and for the small random start that is taken when none is given.
    timeout : float
        The seconds after which a run of ngspice is stopped.
    engine : {"spice", "fast"}
        ngspice, or hopnet's own quicker model of the same parts.
    name : str
        The deck's title.
    noise : float, optional
        Adds white noise of this sigma to each neuron's field, for the whole run. `seed` draws it.
    inputs : signals, optional
        `s(t)`, for a board with `input_weights`: for each input a number, a `Sine`, a `Pulse` or a `Tabulated`; or a
        table with the time first.
    ramp : Ramp, optional
        Anneals the run: the gain, the self-feedback and the dither change with time.
    metered : bool
        Also record the supply currents in ngspice, which takes about a sixth longer. `budget` then needs no second
        run to find the power.

    Returns
    -------
    Comparison

    Raises
    ------
    SpiceError
        If ngspice stops before the end time.

    Examples
    --------
    >>> import hopnet
    >>> result = hopnet.compare(hopnet.design([[0, 1], [1, 0]]), [1, 0.5])
    >>> result.max_error < 0.02, result.same_end("discrete")
    (True, True)
    """
    given: dict[str, Any] = {"start": start, "u0": u0, "v0": v0, "duration": duration}
    given |= {"ramp": ramp, "inputs": inputs, "noise": noise} | ({"metered": True} if metered else {})
    if isinstance(board, Deck):
        deck, circuit = board, deck_transient(board, engine, CIRCUIT_ENGINES, timeout, **given)
    else:
        run = Run.of(as_board(board, "compare").chnn, seed=seed, timeout=timeout, **given)
        runner = engine_for(board, engine)
        circuit = runner.transient(run)
        if duration is None and _is_cheap(circuit.chnn) and circuit.motion in ("chaos", "torus"):
            circuit = runner.transient(run.lasting(min(run.longest * CHAOTIC_LENGTHS, MAX_DURATION)))
        deck = write_deck(runner.board, circuit.run, name)
    network = circuit.held.network.alone()
    discrete = recall(network, cue_of(network, deck.u0), seed=seed)
    ode = sample(deck.board.chnn, circuit.run, circuit.time)
    seed = deck.run.seed if deck.run.noisy else seed
    return Comparison(deck, circuit, ode, discrete, seed if isinstance(seed, int) else 0)


def _is_cheap(chnn: CHNN) -> bool:
    return chnn.network.size <= CHAOTIC_NEURONS and (chnn.each_steepness * chnn.ranges).max() <= CHAOTIC_STEEPNESS
