"""What lasting motion a network has, in the equation and on its board."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous import fate as kinds
from hopnet.continuous.chnn import CHNN, as_chnn
from hopnet.continuous.drive import Inputs
from hopnet.continuous.equilibria import Equilibrium, equilibria
from hopnet.continuous.fate import Fate, fates
from hopnet.continuous.lyapunov import Spectrum, spectrum
from hopnet.continuous.many.systems import System
from hopnet.continuous.naming import OUTCOMES, fates_of, named
from hopnet.continuous.ode import sample
from hopnet.continuous.run import MAX_DURATION, Run
from hopnet.continuous.transient import Transient
from hopnet.engines.simulate import ENGINES, engine_for
from hopnet.engines.threads import one_blas_thread
from hopnet.errors import HopnetError, InputError
from hopnet.hardware.board import Board
from hopnet.hardware.synapses import multipliers
from hopnet.inputs import Floats, Seed, choice, whole
from hopnet.network import Network, check_size
from hopnet.progress import progress
from hopnet.schema import DEFAULT_TIMEOUT
from hopnet.studies.dynamics.traces import Likeness, Trace
from hopnet.units import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WORK = 1e10
CHAOTIC_STAGE = 6
"""Chaos must last through a stage of 4,096 paces, which few chaotic transients do."""
ALL_EXPONENTS, SOME_EXPONENTS = 32, 8
"""Up to the first number of neurons every exponent is found, and for more only the second number of them."""
MOST_SEARCHED = 6
"""The neurons up to which the equilibria are listed too."""
COMPARED_PACES = 300
NO_EQUILIBRIA = "The search for equilibria cannot follow a synapse with a state, so none are listed."


@dataclass(frozen=True, eq=False)
class Motion:
    """The lasting motion in one engine.

    Attributes
    ----------
    outcome : str
        As in `Transient.outcome`.
    kind : str
        The same, with `"torus"`, `"chaos"` or `"hyperchaos"` in place of `"irregular"`.
    period : float or None
        That of a cycle, in time constants.
    spectrum : Spectrum or None
        The Lyapunov exponents. None for a circuit that no equation of this form fits.
    trace : Trace
        The potentials on the attractor.
    """

    outcome: str
    kind: str
    period: float | None
    spectrum: Spectrum | None
    trace: Trace


@dataclass(frozen=True, eq=False, repr=False)
class Dynamics:
    """The lasting motion of an equation, and of its board. `hopnet.dynamics` makes one.

    Attributes
    ----------
    chnn : CHNN
        The equation.
    run : Run
        The start, the inputs, and the length of the circuit's run.
    motions : dict of Motion
        By the engine's name, with `"ode"` first.
    likeness : Likeness or None
        How near the circuit's motion is to the equation's, if there is a circuit and both keep moving.
    board : Board or None
        The board that was given.
    notes : tuple of str
        What a reader should know.
    """

    chnn: CHNN
    run: Run
    motions: dict[str, Motion]
    likeness: Likeness | None
    board: Board | None
    notes: tuple[str, ...]

    @property
    def has_circuit(self) -> bool:
        return len(self.motions) > 1

    @cached_property
    def neurons(self) -> list[int]:
        """The three that move most, counted from 0, which the portraits show."""
        return self.motions["ode"].trace.liveliest(self.chnn.each_steepness, 3)

    @cached_property
    def equilibria(self) -> list[Equilibrium]:
        """Those of a small network whose inputs, if it has any, come to stand still, and whose weights are fixed."""
        inputs = self.run.inputs
        if self.chnn.network.size > MOST_SEARCHED or self.chnn.products or (inputs and inputs.periods):
            return []
        return equilibria(self.chnn.holding(inputs.at(inputs.steady_from + 1)) if inputs else self.chnn)

    @property
    def beat(self) -> float | None:
        """The time between the points of the section of a driven run."""
        inputs = self.run.inputs
        return inputs.period or max(inputs.periods, default=None) if inputs else None

    @property
    def section_level(self) -> float:
        """The section of an undriven run is where the last of `neurons` rises through this, about its mean."""
        u = self.motions["ode"].trace.potentials[:, self.neurons[-1]]
        return round(float(u.mean()), int(np.ceil(-np.log10(np.ptp(u) / 10 or 1.0)))) + 0.0

    def section(self, engine: str = "ode") -> Floats:
        """The Poincare section of one `engine`'s motion: a row for each point, with its time and the potentials."""
        motion = self.motions[choice(engine, "engine", self.motions)]
        trace, beat = motion.trace, self.beat
        if motion.outcome == "fixed point":
            times = trace.time[:0]
        elif beat:
            times = beat * np.arange(np.ceil(trace.time[0] / beat), trace.time[-1] / beat)
        else:
            times = trace.crossings(self.neurons[-1], self.section_level)
        return np.column_stack([times, trace.at(times)])

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw the portraits, the section, the power spectrum and the exponents, on `figure` or on a new one.

        The axes `ax` get one portrait alone.
        """
        from hopnet.plots.dynamics import VIEWS

        return VIEWS.draw(self, figure, ax)

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain data: what `hopnet dynamics --json` prints."""

        def each(name: str) -> dict[str, Any]:
            owners = {key: one if hasattr(one, name) else one.spectrum for key, one in self.motions.items()}
            return {key: owner and np.asarray(getattr(owner, name)).tolist() for key, owner in owners.items()}

        names = ("outcome", "period", "exponents", "dimension", "mean_trace")
        return {
            **{name: each(name) for name in names},
            "motion": each("kind"),
            "exponent_errors": each("errors"),
            "averaged_over": each("length"),
            "extents": {key: motion.trace.extents.tolist() for key, motion in self.motions.items()}
            | ({"ode": self.likeness.ode_extents.tolist()} if self.likeness else {}),
            "likeness": self.likeness and self.likeness.to_dict(list(self.motions)[-1]),
            "duration": self.run.duration,
            "u0": self.run.u0.tolist(),
            "equilibria": [point.to_dict() for point in self.equilibria],
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        return f"<Dynamics: {', '.join(f'{motion.kind} ({engine})' for engine, motion in self.motions.items())}>"


@one_blas_thread()
def dynamics(
    network: Board | CHNN | Network,
    start: ArrayLike | None = None,
    *,
    u0: ArrayLike | None = None,
    v0: ArrayLike | None = None,
    inputs: "Inputs | None" = None,
    gain: float | None = None,
    engine: str | None = None,
    duration: float | None = None,
    exponents: int | None = None,
    seed: Seed = 0,
    timeout: float = DEFAULT_TIMEOUT,
) -> Dynamics:
    """Measure the motion that a start ends in: its Lyapunov exponents, dimension, period, portraits and section.

    The equation is followed until its exponents are precise. A circuit's exponents are those of an equation that is
    fitted to its waveforms.

    Parameters
    ----------
    network : Board, CHNN, Network or square matrix
        Of up to 256 neurons. A board is measured beside its equation.
    start, u0, v0 : array, optional
        A cue, the starting potentials or the starting outputs, as in `integrate`.
    inputs : signals, optional
        `s(t)`, as in `integrate`.
    gain : float, optional
        The slope of the sigmoid, where no board is given. By default the equation's own, or else 4.
    engine : {"spice", "fast", "ode"}, optional
        What runs a board; by default ngspice. With "ode" only the equation is measured.
    duration : float, optional
        The time constants for which the circuit runs. By default as long as its motion needs.
    exponents : int, optional
        How many to find. By default all of them up to 32 neurons, and above that the 8 largest.
    seed : int or Generator
        For the small random start that is taken when none is given.
    timeout : float
        The seconds after which a run of ngspice is stopped.

    Returns
    -------
    Dynamics

    Examples
    --------
    >>> import hopnet
    >>> weights = [[-1.4, 1.2, -7], [1.1, 0, 2.8], [0.8, -2, 4]]
    >>> motion = hopnet.dynamics(weights, u0=[0, 0.1, 0], gain=1).motions["ode"]
    >>> motion.kind, round(motion.spectrum.dimension, 1)
    ('chaos', 2.2)
    """
    chnn, board, engine = subject(network, gain, engine, "spice")
    size = chnn.network.size
    count = size if size <= ALL_EXPONENTS else SOME_EXPONENTS
    count = count if exponents is None else whole(exponents, "exponents", most=min(size, 2 * ALL_EXPONENTS))
    run = Run.of(chnn, start, u0=u0, v0=v0, seed=seed, inputs=inputs, duration=duration, timeout=timeout)
    runner = board and engine != "ode" and engine_for(board, engine)
    with progress("motion") as advance:
        systems = [System.of(chnn, run.inputs)]
        (fate,) = fates(systems, run.u0[None], work=WORK, chaotic_stage=CHAOTIC_STAGE, advance=advance)
    if np.isnan(fate.exponent):
        raise HopnetError("the equation takes too many steps before its inputs become regular; shorten them")
    if fate.barely_followed:
        raise HopnetError(
            f"the equation is too stiff to follow past {counted(fate.log.time[-1], 'time constant', '.2g')}; "
            "lower the gain, or make the neurons' time constants more alike"
        )
    ideal = _motion(OUTCOMES[fate.kind], fate.period, fate, count, Trace.of_fate(fate))
    motions, likeness, notes = {"ode": ideal}, None, _doubts("equation", ideal)
    notes += [NO_EQUILIBRIA] * bool(chnn.products)
    if runner:
        run = run.lasting(duration or circuit_length(fate, ideal.spectrum))
        circuit = runner.transient(run)
        motions[engine] = own = _circuit_motion(circuit, count)
        notes += _doubts("circuit", own)
        if "fixed point" not in (ideal.outcome, own.outcome):
            early = circuit.time[circuit.time <= COMPARED_PACES * fate.system.pace]
            beside = sample(chnn, run, early, 1e-9)
            likeness = Likeness.of(circuit, beside, ideal.trace)
            if likeness.together is None and len(early) < len(circuit.time):
                likeness = Likeness.of(circuit, sample(chnn, run, circuit.time, 1e-9), ideal.trace)
        notes += multipliers.CAVEATS[:1] if chnn.products and board and not board.options.ideal else ()
    return Dynamics(chnn, run if runner else replace(run, duration=None), motions, likeness, board, tuple(notes))


def subject(
    network: Board | CHNN | Network, gain: float | None, engine: str | None, usual: str
) -> tuple[CHNN, Board | None, str]:
    """The equation that a study is of, its board if it has one, and the engine: by default the `usual` for a board."""
    board = network if isinstance(network, Board) else None
    engine = choice(engine or (usual if board else "ode"), "engine", ENGINES)
    if board and gain is not None:
        raise InputError("a board has its own gain; make another with hopnet.redesign(board, gain=...)")
    if engine != "ode" and not board:
        raise InputError(f"the {engine} engine runs a board; make one with hopnet.design, or leave the engine out")
    chnn = as_chnn(network, gain)  # type: ignore[arg-type]
    check_size(chnn.network.size, kinds.MAX_NEURONS, "a study of lasting motion")
    if not chnn.activation.bounded:
        raise InputError("a linear network has no attractor but its equilibrium; choose a saturating activation")
    return chnn, board, engine


def circuit_length(fate: Fate, found: Spectrum | None = None) -> float:
    """The time constants that a circuit needs to reach an attractor like the equation's, and to show all of it."""
    system = fate.system
    if fate.kind == kinds.CHAOS:
        length = float(np.clip(80 / fate.exponent, 800 * system.pace, 2000 * system.pace))
    else:
        decays = -found.exponents[found.signs < 0] if found else np.empty(0)
        approach = float(np.clip(15 / min(decays, default=0.05 / system.pace), 50 * system.pace, 1000 * system.pace))
        length = approach + 15 * (fate.period or 0.0)
    length *= min(1.0, max(16 / system.size, 0.25))  # a large network's many neurons stand in for a long run
    regular = system.inputs.regular_from if system.inputs else 0.0
    return min(float(f"{regular + max(length, kinds.first_stage(system)):.2g}"), MAX_DURATION)


def _circuit_motion(circuit: Transient, count: int) -> Motion:
    fate = next(fates_of([circuit], WORK, chaotic_stage=CHAOTIC_STAGE))
    outcome, period = ("fixed point", None) if circuit.settled else named(circuit, fate)
    # Exponents are given only if the fitted equation does what the circuit was seen to do.
    agrees = fate and outcome in (OUTCOMES[fate.kind], "unsettled", "driven")
    return _motion(outcome, period, fate if agrees else None, count, Trace.of_run(circuit, period))


def _motion(outcome: str, period: float | None, fate: Fate | None, count: int, trace: Trace) -> Motion:
    found = spectrum(fate, count) if fate and not fate.barely_followed else None
    kind = fate.kind if fate and outcome == "irregular" else outcome
    if found and kind == kinds.CHAOS and (found.signs > 0).sum() > 1:
        kind = "hyperchaos"
    return Motion(outcome, kind, period, found, trace)


def _doubts(who: str, motion: Motion) -> list[str]:
    found = motion.spectrum
    if found is None:
        return [
            "No equation of the network's form does what the circuit does, so its exponents are not given. An "
            "amplifier may be too slow, or the board may be at a bifurcation; try a longer time constant."
        ]
    if motion.outcome == "unsettled":
        return [f"The {who} had not reached its lasting motion when the run ended; it may be near a bifurcation."]
    if motion.outcome == "fixed point" and found.signs[0] > 0:
        return [f"The {who} balances on an unstable equilibrium; start a little way from it."]
    if motion.kind.endswith("chaos") and found.errors[0] > 0.1 * found.exponents[0]:
        return [f"Runs of the {who} disagree on the largest exponent, so its chaos may be a very long transient."]
    return []
