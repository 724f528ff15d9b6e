"""The result of a continuous run, whichever engine made it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hopnet.continuous.chnn import CHNN
from hopnet.continuous.equilibria import is_near_equilibrium
from hopnet.continuous.fate import CHAOS, TORUS, Fate
from hopnet.continuous.modes import Modes, modes
from hopnet.continuous.motion import diverges
from hopnet.continuous.naming import fates_of, named, worth_following
from hopnet.continuous.noise import even_times
from hopnet.continuous.run import Run
from hopnet.inputs import Flags, Floats, Indices
from hopnet.units import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Each is a share of the distance from the middle to a level.
SETTLED = 1e-3
SETTLING_BAND = 0.01
UNDECIDED_BAND = 0.05
FIRM = 0.5
"""The least output that counts as having reached a level."""
EQUATION_NOISE, CIRCUIT_NOISE = 1e-10, 2e-6
"""A drift, in one time constant, that the solver cannot tell from none."""

SLOW = 0.05
"""A rate of decay so low that a bifurcation is near. A circuit's rates may differ from the equation's by as much."""
LONGEST_CREEP = 50
"""The time constants over which a drift is extrapolated, at most, so that a circuit's noise is not taken for one."""


class Solver(NamedTuple):
    """How a result was computed: the method, the relative error allowed in a step if it is controlled, and whether
    the arithmetic was in `"single"` or `"double"` precision.
    """

    method: str
    tolerance: float | None
    precision: str = "double"


@dataclass(frozen=True, eq=False, repr=False)
class Transient:
    """One run of a continuous network, from any engine. `hopnet.integrate` and `hopnet.simulate` make one.

    `final` holds the last outputs, `outcome` says how the run ended, and `settling_time` when.

    Attributes
    ----------
    engine : {"ode", "fast", "spice"}
        What computed it.
    chnn : CHNN
        The equation that the engine was asked to follow.
    time : array
        In time constants from the release.
    potentials, outputs : array
        `u` and `v` in the network's own units, with a row for each time and a column for each neuron.
    run : Run
        The start, the length, the inputs and any annealing that were asked for.
    solver : Solver
        The method, its tolerance and its precision.
    supply_amps : dict
        The current from each supply at each time, by the name of its source. Only a metered run in ngspice has any.

    Examples
    --------
    >>> import hopnet
    >>> run = hopnet.integrate([[0, 1], [1, 0]], [1, 0.5])
    >>> run.outcome, run.state
    ('fixed point', array([1., 1.]))
    >>> figure = run.plot()
    """

    engine: str
    chnn: CHNN
    time: Floats
    potentials: Floats
    outputs: Floats
    run: Run
    solver: Solver
    supply_amps: dict[str, Floats] = field(default_factory=dict)

    @property
    def final(self) -> Floats:
        """The outputs at the end."""
        return self.outputs[-1]

    @cached_property
    def inputs(self) -> Floats:
        """`s`, with a row for each time and a column for each input."""
        return self.run.inputs.at(self.time) if self.run.inputs else np.zeros((len(self.time), self.chnn.input_count))

    @cached_property
    def stateful_weights(self) -> Floats:
        """The weight of each synapse with a state, with a row for each time and a column for each synapse."""
        weights = np.empty((len(self.time), len(self.chnn.products)))
        for k, each in enumerate(self.chnn.products):
            varying = each.factor * each.value(self.potentials[:, each.state])
            weights[:, k] = self.chnn.network.weights[each.into, each.source] + varying
        return weights

    @cached_property
    def held(self) -> CHNN:
        """The equation with the inputs held where they end. A run that comes to rest does so at its equilibria."""
        return self.chnn.holding(self.run.inputs.at(self.time[-1])) if self.run.inputs else self.chnn

    @cached_property
    def quadratic_term(self) -> Floats:
        """The part of the energy that the discrete network shares, at each time. Inputs add `-v.B s`."""
        energy = self.chnn.network.energy(self.outputs)
        if self.run.inputs is None:
            return energy
        return energy - np.sum(self.outputs @ self.chnn.input_weights * self.inputs, axis=1)

    @cached_property
    def integral_term(self) -> Floats:
        """The part of the energy that vanishes at high gain, at each time."""
        return self.chnn.integral_term(self.potentials)

    @cached_property
    def energy(self) -> Floats:
        """The CHNN's energy at each time. It never rises in an ideal run with symmetric weights.

        Inputs count as thresholds, at their value of the moment. So the energy can rise while an input moves.
        """
        return self.quadratic_term + self.integral_term

    @property
    def _last_time_constant(self) -> int:
        """The row at which the last time constant begins."""
        return max(int(np.searchsorted(self.time, self.time[-1] - 1, side="right")) - 1, 0)

    @cached_property
    def remaining_motion(self) -> float:
        """How far any output moved in the last time constant, or will move as its potential goes on relaxing.

        The second part catches a saturated neuron whose output is still, but whose potential is on its way across.
        """
        first = self._last_time_constant
        moved = np.abs(self.outputs[first:] - self.final).max()
        last = self.potentials[-1]
        destination = last + (last - self.potentials[first]) / np.expm1(min(self.time[-1] - self.time[first], 50))
        to_come = np.abs(self.chnn.outputs(destination) - self.chnn.outputs(last)).max()
        return float(max(moved, to_come)) / self.chnn.network.half_span

    @cached_property
    def settled(self) -> bool:
        """Whether the run has reached an equilibrium, to within about 0.2% of the outputs' swing.

        Slow motion is not enough: near a bifurcation or a saddle, outputs that hardly move still have far to go.
        """
        if self.time[-1] < self.run.steady_from or self.remaining_motion >= SETTLED or self._creep >= SETTLING_BAND:
            return False
        exact, half_span = self.engine == "ode", self.chnn.network.half_span
        noise = EQUATION_NOISE if exact else CIRCUIT_NOISE
        if self._modes.escape > noise * half_span:  # it is leaving a saddle
            return False
        if exact and self._modes.decay < SLOW:
            return bool(is_near_equilibrium(self.held, self.potentials[-1:], SETTLED)[0])
        # A drift that decays at a given rate has `drift / rate` left to go.
        rate, seen = self._modes.decay - (0 if exact else SLOW), min(self.time[-1], 1.0)
        return bool(self.remaining_motion / seen < max(2 * SETTLED * rate, noise))

    @cached_property
    def _modes(self) -> Modes:
        return modes(self.chnn, self.potentials[-1], self.final - self.outputs[self._last_time_constant])

    @cached_property
    def _creep(self) -> float:
        """How far the outputs have yet to go if they keep slowing as they are. Near a bifurcation that is far."""
        rows = np.searchsorted(self.time, self.time[-1] - np.array([2, 1, 0]), side="right").clip(1) - 1
        spans = np.diff(self.time[rows])
        if not spans.all():
            return 0.0
        earlier, later = np.abs(np.diff(self.outputs[rows], axis=0)).max(axis=1) / spans
        slowing = 1 - later / earlier if later < earlier else 0.0
        return float(later / max(slowing, 1 / LONGEST_CREEP)) / self.chnn.network.half_span

    @property
    def still_driven(self) -> bool:
        """Whether an input varies up to the end of the run, so that the run cannot rest."""
        return self.run.inputs is not None and self.time[-1] <= self.run.inputs.steady_from

    @property
    def still_noisy(self) -> bool:
        """Whether noise goes on to the end of the run, so that `final` is a snapshot of random motion."""
        return bool(self.time[-1] < self.run.noisy_until)

    @property
    def must_rest(self) -> bool:
        """Whether the energy rules out lasting motion. It does in the equation, but not where amplifiers lag."""
        return self.engine == "ode" and self.chnn.network.symmetric

    @cached_property
    def fate(self) -> Fate | None:
        """The lasting motion that the run comes to, with its `kind` and its largest Lyapunov `exponent`.

        None if the run rests, has not swung to and fro, or cannot be followed further.
        """
        return next(fates_of([self])) if not self.settled and worth_following(self) else None

    @cached_property
    def _ending(self) -> tuple[str, float | None]:
        if self.settled:
            return "fixed point", None
        if diverges(self.chnn, self.time, self.potentials):
            return "diverges", None
        return ("noisy", None) if self.still_noisy else named(self, self.fate)

    @property
    def period(self) -> float | None:
        """The period of the cycle on which the run ends, in time constants; None if it ends on none."""
        return self._ending[1]

    @property
    def outcome(self) -> str:
        """`"fixed point"`, `"cycle"`, `"irregular"`, `"diverges"`, or `"unsettled"` if the run is too short to tell.

        Irregular motion neither repeats nor dies away: it is chaos or a torus. The run's equation is followed far past
        its end to tell, so the word does not depend on where the run was cut.

        While an input varies, a cycle is a response that repeats with it, and one that is neither is `"driven"`.
        A run that ends while it has noise is `"noisy"`.
        """
        return self._ending[0]

    @property
    def motion(self) -> str:
        """The `outcome`, with `"chaos"` or `"torus"` in place of `"irregular"` where the exponents tell which."""
        if self.outcome == "irregular" and self.fate and self.fate.kind in (CHAOS, TORUS):
            return self.fate.kind
        return self.outcome

    @property
    def settling_time(self) -> float | None:
        """The time after which every output stays within 1% of its end value; None if the run did not settle."""
        if not self.settled:
            return None
        excess = np.abs(self.outputs - self.final).max(axis=1) - SETTLING_BAND * self.chnn.network.half_span
        outside = np.flatnonzero(excess > 0)
        if not outside.size:
            return 0.0
        k = outside[-1]
        return float(np.interp(0, excess[[k + 1, k]], self.time[[k + 1, k]]))

    @cached_property
    def on_saddle(self) -> Flags:
        """The neurons that take part in a growing mode of the state at which the run came to rest."""
        return self._modes.growing if self.settled else np.zeros(self.chnn.network.size, dtype=bool)

    @property
    def undecided(self) -> Flags:
        """The neurons whose end sign means nothing: on a saddle, or within 5% of the middle."""
        return self.on_saddle | self._at_middle

    @property
    def _at_middle(self) -> Flags:
        return np.abs(self.final - self.chnn.network.middle) < UNDECIDED_BAND * self.chnn.network.half_span

    @property
    def weak(self) -> Flags:
        """The neurons whose outputs end nearer to the middle than to a level."""
        return np.abs(self.final - self.chnn.network.middle) < FIRM * self.chnn.network.half_span

    @property
    def corner(self) -> Floats:
        """The level nearest to each end output, however little it leans that way."""
        return np.where(self.final > self.chnn.network.middle, 1.0, self.chnn.network.low)

    @property
    def corner_distance(self) -> float:
        """How far the end output that is farthest from a level is from it."""
        return float(np.abs(self.final - self.corner).max())

    @property
    def corner_energy(self) -> float | None:
        """The discrete energy of `corner`; None if it depends on which way an output at the middle leans."""
        network, torn = self.held.network, self._at_middle
        coupled = np.triu(network.weights + network.weights.T, 1)[np.ix_(torn, torn)].any()
        pushed = np.abs(network.field(np.where(torn, network.middle, self.corner))) > network.field_noise
        return None if coupled or pushed[torn].any() else float(network.energy(self.corner))

    @property
    def energy_gap(self) -> float | None:
        """The energy at the end, less `corner_energy`."""
        return None if (corner := self.corner_energy) is None else float(self.energy[-1]) - corner

    @property
    def state(self) -> Floats:
        """`corner`, with NaN for an undecided neuron."""
        return np.where(self.undecided, np.nan, self.corner)

    def thinned(self, most: int) -> "Transient":
        """The run at no more than `most` of its times, the first and the last among them."""
        return self._at_rows(np.linspace(0, len(self.time) - 1, min(most, len(self.time))).round().astype(int))

    def evened(self) -> "Transient":
        """If its noise lasts, the run at those of its times that are nearest to even ones. Otherwise, itself."""
        if not self.run.noise:
            return self
        places = np.interp(even_times(self.chnn, self.time[-1]), self.time, np.arange(len(self.time)))
        return self._at_rows(np.unique(places.round().astype(int)))

    def _at_rows(self, rows: Indices) -> "Transient":
        time, potentials, outputs = self.time[rows], self.potentials[rows], self.outputs[rows]
        amps = {source: each[rows] for source, each in self.supply_amps.items()}
        return replace(self, time=time, potentials=potentials, outputs=outputs, supply_amps=amps)

    def __repr__(self) -> str:
        ending = f"settled after {self.settling_time:.3g}" if self.settled else self.outcome
        size = counted(len(self.final), "neuron")
        return f"<Transient ({self.engine}): {size}, {counted(self.time[-1], 'time constant', 'g')}, {ending}>"

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw each neuron's output against time on the axes `ax`, on `figure`, or on a new figure.

        Of more than 32 neurons, those that move most are drawn.
        """
        from hopnet.plots.continuous import TRANSIENT_VIEWS

        return TRANSIENT_VIEWS.draw(self, figure, ax)
