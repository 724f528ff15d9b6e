"""Why a board departs from its equation, cause by cause, and what it draws from its supply."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from hopnet.continuous.ode import sample
from hopnet.continuous.transient import Transient
from hopnet.engines.simulate import engine_for
from hopnet.engines.spice.curves import Curves, measure_curves
from hopnet.engines.spice.deck import SLOW_EDGE, listed, write_deck
from hopnet.engines.spice.engine import run_deck
from hopnet.engines.threads import stoppable_threads
from hopnet.errors import InputError
from hopnet.hardware.board import Board
from hopnet.hardware.devices import Capacitor, Device, Diode, Npn, OpAmp, Switch
from hopnet.hardware.parts import NOT_SIMULATED, Block, Part, compensation_roles
from hopnet.hardware.sizing import build
from hopnet.inputs import Floats, kind_of
from hopnet.schema import DEFAULT_TIMEOUT
from hopnet.studies.compare import Comparison

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

ROUNDING, SHAPE, OFFSET, SPEED, RAILS, SWITCHES = CAUSES = (
    "rounding", "sigmoid shape", "offset and bias", "bandwidth and slew", "rails", "switches",
)  # fmt: skip
FASTER = 100.0
"""How much faster than the real one a flawless amplifier is."""
MAX_SPICE_BUDGET = 32
"""Above this many neurons the causes are run in the fast engine by default."""


@dataclass(frozen=True)
class Power:
    """What the supplies deliver: `watts` and `amps` (by source) at the end, and `joules` until the outputs settle."""

    watts: float
    amps: dict[str, float]
    joules: float | None


@dataclass(frozen=True, eq=False, repr=False)
class Budget:
    """A circuit's error, shared out among its causes. `hopnet.budget` makes one. Errors are in units of the outputs.

    Attributes
    ----------
    result : Comparison
        The run whose error it explains.
    engine : str
        The engine that ran the causes.
    causes : dict
        For each cause, the largest change of any output that it makes alone; the largest first. A memristor array
        adds "wires", "stuck cells", "levels", "programming error", "drift" and "read voltage".
    remainder : float
        What is left of the circuit's error after taking the causes' waveforms away.
    curves : Curves or None
        Each neuron's measured transfer curve. This and the next two need a circuit that ran in ngspice.
    curve_error : float or None
        The circuit's largest gap to the equation that has those curves in place of `g`.
    power : Power or None
        The watts, amps and joules that the supplies deliver.
    """

    result: Comparison
    engine: str
    causes: dict[str, float]
    remainder: float
    curves: Curves | None
    curve_error: float | None
    power: Power | None

    @property
    def settling_seconds(self) -> float | None:
        """How long the circuit took to settle, or None if it did not."""
        settling = self.result.circuit.settling_time
        return None if settling is None else settling * self.result.board.options.tau

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw the causes and the measured curves on `figure` or a new one; or the causes alone on the axes `ax`."""
        from hopnet.plots.budget import VIEWS

        return VIEWS.draw(self, figure, ax)

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain data, for JSON."""
        return {
            "engine": self.engine,
            "causes": self.causes,
            "remainder": self.remainder,
            "max_error_with_measured_curves": self.curve_error,
            "settling_seconds": self.settling_seconds,
            "supply_watts": self.power and self.power.watts,
            "supply_amps": self.power and self.power.amps,
            "recall_joules": self.power and self.power.joules,
        }

    def __repr__(self) -> str:
        causes = ", ".join(f"{cause} {size:.2g}" for cause, size in self.causes.items())
        return f"<Budget of {self.result.max_error:.2g}: {causes}, remainder {self.remainder:.2g}>"


def budget(result: Comparison, *, engine: str | None = None, timeout: float = DEFAULT_TIMEOUT) -> Budget:
    """Split a comparison's error by running its board with each cause switched on alone.

    With every cause off, a board has exact values and flawless amplifiers and switches, but still its real limiter.
    Its error is the sigmoid's shape, and each other cause is the change from there. An edited resistor or capacitor
    counts as rounding.

    Parameters
    ----------
    result : Comparison
        From `compare`, on a board of real parts or with a memristor array.
    engine : {"spice", "fast"}, optional
        For the causes' runs. By default ngspice, if the circuit ran there and has at most 32 neurons, or has a part
        that only ngspice can run.
    timeout : float
        The seconds after which each run of ngspice is stopped.

    Returns
    -------
    Budget

    Examples
    --------
    >>> import hopnet
    >>> board = hopnet.design([[0, 1], [0.6, 0]], series="E12", gain=1.5)
    >>> next(iter(hopnet.budget(hopnet.compare(board, [1, 1], engine="fast")).causes))
    'rounding'
    """
    if not isinstance(result, Comparison):
        raise InputError(
            f"budget needs a Comparison, and was given {kind_of(result)}; "
            "make one with hopnet.compare(board, start), or with a Design's compare()"
        )
    board, run, time = result.board, replace(result.deck.run, timeout=timeout, metered=False), result.circuit.time
    if board.options.ideal and not board.array:
        raise InputError("a board of ideal parts has no error to share out; design it with real ones")
    if edits := result.deck.edits:
        raise InputError(f"a budget rebuilds the board, so it cannot follow these edits: {listed(edits)}")
    in_spice = result.circuit.engine == "spice"
    chosen = engine or causes_engine(board, result.circuit.engine)
    sized = board.sized_for
    options = replace(board.options, series="exact", temperature=sized.temperature, supply=sized.supply)
    exact = build(board.chnn, options, board.scale.node_ohms)
    exact = exact.with_conditions(temperature=board.options.temperature)
    flaws = board.array.flaws() if board.array else {}
    causes = (*((SHAPE,) if board.options.ideal else CAUSES), *flaws)

    def outputs(cause: str) -> Floats:
        base = _with_array_flaw(board if cause == ROUNDING else exact, board, flaws.get(cause))
        variant = base if board.options.ideal else _with_only(cause, base, board)
        return _resampled(engine_for(variant, chosen).transient(run), time)

    with stoppable_threads() as threads:
        extras = _measurements(threads, result, timeout) if in_spice and not board.options.ideal else None
        runs = dict(zip(causes, threads.map(outputs, causes), strict=True))
        curves, curve_error, power = extras() if extras else (None, None, None)
    effects = {cause: runs[cause] - (result.ode.outputs if cause == SHAPE else runs[SHAPE]) for cause in causes}
    # The quickened amplifiers pass on spikes of the LOAD edge that the board's own are far too slow to show.
    after = time >= min(SLOW_EDGE, time[-1])
    sizes = sorted(
        ((cause, float(np.abs(effect[after]).max())) for cause, effect in effects.items()), key=lambda c: -c[1]
    )
    remainder = float(np.abs(result.error - sum(effects.values()))[after].max())
    return Budget(result, chosen, dict(sizes), remainder, curves, curve_error, power)


def causes_engine(board: Board, engine: str) -> str:
    """The engine that runs the causes by default, for a board that ran in `engine`."""
    return engine if board.network.size <= MAX_SPICE_BUDGET or board.beyond_equations else "fast"


def _measurements(
    threads: ThreadPoolExecutor, result: Comparison, timeout: float
) -> Callable[[], tuple[Curves, float, Power]]:
    drawn = threads.submit(supply_power, result.board, result.circuit, timeout)
    curves = threads.submit(measure_curves, result.board, timeout)
    return lambda: (curves.result(), error_with_curves(result, curves.result()), drawn.result())


def _with_array_flaw(base: Board, board: Board, flaw: tuple[Floats, Floats] | None) -> Board:
    """`base` with a flawless array, if it has one; or with just this `flaw` of the `board`'s, at its own scale."""
    if base.array is None:
        return base
    weights, steady = flaw or (0.0, 0.0)
    amps = base.amps_per_field / board.amps_per_field
    per_volt = amps[:, None] * board.scale.swing / base.scale.swing
    return base.with_array(base.array.flawless(weights * per_volt, steady * amps))


def _with_only(cause: str, base: Board, board: Board) -> Board:
    """`base` with the `board`'s own supplies, amplifiers and switches, and every flaw but `cause` taken out."""
    # Amplifiers are sped up together with every capacitance in their loops, which keeps those as stable as they were.
    speed = 1.0 if cause == SPEED else FASTER
    small = {
        role
        for part in base.simulated_parts
        if isinstance(part.device, OpAmp)
        for role in compensation_roles(part.role)
    }
    fitted = {(part.role, part.neuron): part.device for part in board.simulated_parts}

    @cache
    def with_one_flaw(device: OpAmp | Switch, saturating: bool) -> Device:
        if isinstance(device, Switch):
            return device if cause == SWITCHES else _flawless_switch(device, board, cause)
        flawless: dict[str, dict[str, Any]] = {
            OFFSET: {"offset": 0.0, "bias_current": 0.0},
            SPEED: {
                "gain_bandwidth": FASTER * device.gain_bandwidth,
                "slew_rate": FASTER * device.slew_rate,
                "input_capacitance": device.input_capacitance / FASTER,
            },
            RAILS: dict.fromkeys(("output_high", "output_low", "input_high", "input_low"), -100.0),
        }
        kept = (cause, RAILS) if saturating else (cause,)
        figures = {name: value for key, each in flawless.items() if key not in kept for name, value in each.items()}
        return replace(device, model=None, **figures)

    def change(part: Part) -> Device:
        device = fitted.get((part.role, part.neuron), part.device)
        if isinstance(device, OpAmp | Switch) and part.block not in NOT_SIMULATED:
            return with_one_flaw(device, part.role in board.sigmoid.SATURATING)
        in_loop = part.role in small or part.block == Block.SIGMOID
        if isinstance(part.device, Npn | Diode) or (in_loop and isinstance(part.device, Capacitor)):
            return _quickened(part.device, speed)
        return device if part.block == Block.SUPPLIES else part.device

    variant = replace(base, stray_factor=board.stray_factor / speed).with_devices(change)
    # The sizing allowed for the strays beside each timing capacitor, so what was taken out there goes into it.
    lost = base.node.stray - variant.node.stray
    return variant.with_devices(
        lambda part: (
            replace(part.device, farads=part.device.farads + lost)
            if lost and part.role == "C#" and isinstance(part.device, Capacitor)
            else part.device
        )
    )


def _flawless_switch(switch: Switch, board: Board, cause: str) -> Switch:
    """The switch without its flaws, but with as much resistance as ngspice needs.

    At the release a passive board's bus empties its strays through the switch, and ngspice gives up if that takes less
    than a few billionths of a time constant. The strays are that large only while `cause` is the amplifiers' speed.
    """
    ohms = 0.05
    if cause == SPEED and board.node.joining and (farads := board.values.wiring.line):
        ohms = max(ohms, 5e-9 * board.options.tau / farads)
    return replace(switch, on_resistance=ohms, charge=0.0, leakage=0.0, common_capacitance=0.0, side_capacitance=0.0)


def _quickened(device: Npn | Diode | Capacitor, factor: float) -> Device:
    """The device with its capacitances and its transit time divided by `factor`."""
    names = (name for name in vars(device) if name.endswith(("capacitance", "farads", "time")))
    return replace(device, **{name: getattr(device, name) / factor for name in names})


def _resampled(run: Transient, time: Floats) -> Floats:
    from scipy.interpolate import Akima1DInterpolator

    return Akima1DInterpolator(run.time, run.outputs, method="makima", extrapolate=True)(time)


def error_with_curves(result: Comparison, curves: Curves) -> float:
    """The circuit's largest gap to the equation in which each neuron has its measured curve in place of `g`."""
    ideal = sample(result.board.chnn, result.deck.run, result.circuit.time, 1e-6, curves)
    return float(np.abs(result.circuit.outputs - ideal.outputs).max())


def supply_power(board: Board, transient: Transient, timeout: float) -> Power:
    """What the supplies deliver during a transient of ngspice's. One that was not metered is run again."""
    metered = transient
    if not transient.supply_amps:
        metered = run_deck(write_deck(board, replace(transient.run, metered=True, timeout=timeout), notes=False))
    # Spare amplifiers are in no deck, but draw their current all the same.
    spares = (part.device for part in board.listed_parts if part.block == Block.SPARE)
    spare = sum(device.supply_current for device in spares if isinstance(device, OpAmp))
    volts = {source.lower(): abs(level) for source, level in board.supplies.items()}
    drawn = {source: amps + spare for source, amps in metered.supply_amps.items()}
    watts = np.sum([volts[source] * amps for source, amps in drawn.items()], axis=0)
    joules = None
    if transient.settling_time is not None:
        time = np.linspace(0, transient.settling_time, 200)
        joules = float(np.trapezoid(np.interp(time, metered.time, watts), time)) * board.options.tau
    return Power(float(watts[-1]), {source: float(amps[-1]) for source, amps in drawn.items()}, joules)
