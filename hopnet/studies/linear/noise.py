"""A running board's noise, beside the least that its resistors would give through the linearised equation."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.equilibria import Equilibrium
from hopnet.engines.spice.deck import Deck
from hopnet.errors import InputError
from hopnet.hardware.board import Board
from hopnet.hardware.devices import BOLTZMANN, ZERO_CELSIUS, IdealOpAmp, OpAmp
from hopnet.inputs import Floats, Seed
from hopnet.schema import DEFAULT_TIMEOUT
from hopnet.studies.linear.point import Band, OperatingPoint, band_of, board_of, chosen_equilibrium, running_at

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

DECADES = 3


@dataclass(frozen=True, eq=False, repr=False)
class Noise:
    """The noise of one neuron of a running board. `hopnet.noise` makes one.

    Attributes
    ----------
    point : OperatingPoint
        The equilibrium: `point.ideal` is the equation's, and `point.potentials` and `point.outputs` the circuit's.
    neuron : int
        The neuron's index.
    hertz : array
        The frequencies.
    density : dict of array
        The circuit's noise on the neuron's `"output"` and on its `"potential"`, in volts for each root hertz.
    floor : dict of array
        The same from the linearised equation, driven only by the thermal noise of the resistors on each bus.
    """

    point: OperatingPoint
    neuron: int
    hertz: Floats
    density: dict[str, Floats]
    floor: dict[str, Floats]

    @property
    def rms_volts(self) -> dict[str, float]:
        """`density` over the whole band."""
        return self._totals(self.density)

    @property
    def floor_rms_volts(self) -> dict[str, float]:
        """`floor` over the whole band."""
        return self._totals(self.floor)

    @property
    def rms(self) -> dict[str, float]:
        """`rms_volts` in the network's units."""
        board = self.point.deck.board
        return {name: volts / _units(board, self.neuron)[name] for name, volts in self.rms_volts.items()}

    def _totals(self, densities: dict[str, Floats]) -> dict[str, float]:
        steps = np.log(self.hertz)
        return {name: float(np.sqrt(np.trapezoid(each**2 * self.hertz, steps))) for name, each in densities.items()}

    @property
    def notes(self) -> tuple[str, ...]:
        """Failed design checks, edits, and op-amps whose noise hopnet does not know."""
        devices = (part.device for part in self.point.deck.board.simulated_parts)
        opamps = {device for device in devices if isinstance(device, OpAmp) and not isinstance(device, IdealOpAmp)}
        unknown = {
            f"The {opamp.name}'s noise is that of its maker's model, and many models leave it out."
            if opamp.model
            else f"The {opamp.name} has no voltage_noise among its figures, so that is left out."
            for opamp in opamps
            if opamp.model or not opamp.voltage_noise
        }
        return (*self.point.notes, *sorted(unknown))

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw the densities against frequency on the axes `ax`, on `figure`, or on a new figure."""
        from hopnet.plots.linear import NOISE_VIEWS

        return NOISE_VIEWS.draw(self, figure, ax)

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain data."""
        return {
            "equilibrium": self.point.to_dict(),
            "neuron": self.neuron + 1,
            "hertz": self.hertz.tolist(),
            "density": {name: each.tolist() for name, each in self.density.items()},
            "floor": {name: each.tolist() for name, each in self.floor.items()},
            "rms_volts": self.rms_volts,
            "floor_rms_volts": self.floor_rms_volts,
            "rms": self.rms,
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        band = f"{self.hertz[0]:.3g} to {self.hertz[-1]:.3g} Hz"
        return f"<Noise: {self.rms_volts['output']:.3g} V rms on v{self.neuron + 1}, from {band}>"


def _units(board: Board, neuron: int) -> dict[str, float]:
    """The volts for a unit of a neuron's output, and of its potential."""
    potential = np.broadcast_to(board.scale.volts_per_unit, board.network.size)[neuron]
    return {"output": board.scale.swing, "potential": float(potential)}


def _floor(point: OperatingPoint, amps: Floats, neuron: int, hertz: Floats) -> dict[str, Floats]:
    board = point.deck.board
    siemens = np.ravel(board.conductances.bus_load + 1 / board.values["RL#"])
    fields = np.sqrt(4 * BOLTZMANN * (board.options.temperature + ZERO_CELSIUS) * siemens) / amps
    rows = np.linalg.solve(point.inverse_responses(hertz).mT, np.eye(len(amps))[neuron])
    potential, units = np.linalg.norm(rows * fields, axis=1), _units(board, neuron)
    slope = board.chnn.slopes(point.ideal.potentials)[neuron]
    return {"output": potential * slope * units["output"], "potential": potential * units["potential"]}


def noise(
    board: Board | Deck,
    start: ArrayLike | None = None,
    *,
    u0: ArrayLike | None = None,
    v0: ArrayLike | None = None,
    at: Equilibrium | ArrayLike | None = None,
    neuron: int = 0,
    hertz: Band | None = None,
    seed: Seed = 0,
    timeout: float = DEFAULT_TIMEOUT,
) -> Noise:
    """Measure one neuron's noise at a stable equilibrium of a running board, by noise analyses in ngspice.

    Resistors, junctions and op-amps count. The supplies, the references and the switches are quiet.

    Parameters
    ----------
    board : Board or Deck
        From `design`; or a deck, which may have been edited.
    start, u0, v0, at, seed, timeout
        As for `small_signal`.
    neuron : int
        The index of the neuron whose output and potential are measured.
    hertz : pair of float or str, optional
        The lowest and the highest frequency. By default three decades either side of `1 / (2 pi tau)`.

    Returns
    -------
    Noise

    Examples
    --------
    >>> import hopnet
    >>> result = hopnet.noise(hopnet.design([[0, 1], [1, 0]]), [1, 1])
    >>> result.rms_volts["potential"] > result.floor_rms_volts["potential"]
    True
    """
    band = band_of(hertz, board_of(board, "noise", neuron), DECADES)
    ideal = chosen_equilibrium(board, at, seed, start=start, u0=u0, v0=v0)
    if not ideal.stable:
        raise InputError(f"this equilibrium is not stable ({ideal.kind}), so its noise grows; choose a stable one")
    running, point = running_at(board, ideal, timeout)
    (frequencies, output), (_, potential) = (running.noise(f"{stem}{neuron + 1}", *band) for stem in "vu")
    floor = _floor(point, running.amps, neuron, frequencies)
    return Noise(point, neuron, frequencies, {"output": output, "potential": potential}, floor)
