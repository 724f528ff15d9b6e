"""A user's own sigmoid from a SPICE file: its subcircuit found, its pins sorted out, and its curve measured."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hopnet.activations import Activation, find_activation
from hopnet.engines.spice.cards import MODULE_PINS, maker_cards, wrapper
from hopnet.engines.spice.deck import assemble
from hopnet.engines.spice.engine import Vectors, run_text
from hopnet.engines.spice.makers.cards import Definition, ModelFile, read_model_file
from hopnet.engines.spice.makers.diagnosis import PSPICE_ONLY
from hopnet.engines.spice.makers.load import pin_role, subcircuit_of
from hopnet.errors import InputError, SpiceError
from hopnet.hardware.devices import Module, Subcircuit
from hopnet.hardware.options import checked_option
from hopnet.hardware.sigmoids.own import LOAD_OHMS, SOURCE_OHMS
from hopnet.hardware.supply import Supply, parse_supply
from hopnet.inputs import Floats, choice, flag

POINTS = 1200
SECONDS = 30.0
REVERSAL, HYSTERESIS = 2e-3, 0.01
"""The shares of its range by which a curve may turn back, and by which its two directions may differ."""
TOLERANCE = 2e-5
LEAST_SWING = 1e-3
PROBE_HERTZ = 1.0


def load_sigmoid(
    path: str | Path,
    *,
    subcircuit: str | None = None,
    pins: str | Sequence[str] | None = None,
    supply: str | float | Supply | None = None,
    temperature: float | str = 27.0,
    encoding: str | None = None,
) -> Module:
    """Read a sigmoid from a SPICE subcircuit, and measure its curve in ngspice.

    The file is held to the grammar of makers' models. The curve may rise or fall, and lie anywhere between the rails.

    Parameters
    ----------
    path : str or Path
        The file.
    subcircuit : str, optional
        Which subcircuit of the file. By default the one that no other places.
    pins : str or sequence of str, optional
        The role of each pin in order, from `in`, `out`, `v+`, `v-`, `gnd` and `nc`. By default their names tell.
    supply : str or float, optional
        The board's, in volts: `"+-15"`, which is the default, is a split one, and 5 a single one.
    temperature : float or str
        The board's, in degrees Celsius.
    encoding : str, optional
        Of the file. By default it is detected.

    Returns
    -------
    Module
        For the `sigmoid` option of `design`. Its `activation` is the measured curve, scaled to run from -1 to 1 with a
        steepest slope of 1.

    Raises
    ------
    InputError
        If the file is outside the grammar, or the curve is flat, jumps or has hysteresis.

    Examples
    --------
    >>> import hopnet
    >>> from pathlib import Path
    >>> lines = [".subckt soft in out", "B1 out 0 V=5*tanh(v(in))", ".ends"]
    >>> _ = Path("soft.lib").write_text("\\n".join(lines))
    >>> round(hopnet.load_sigmoid("soft.lib").swing, 2)
    5.0
    """
    rails, celsius = parse_supply("+-15" if supply is None else supply), checked_option("temperature", temperature)
    model = _model(Path(path), subcircuit, pins, encoding)
    failures = []
    for pspice in [True] if any(map(PSPICE_ONLY.search, model.cards)) else [False, True]:
        try:
            return _Bench(replace(model, pspice=pspice), rails, celsius).measured()
        except SpiceError as error:
            if error.deck_path:
                error.deck_path.unlink()
            failures.append(str(error).rpartition("\nThe deck ")[0])
        except InputError as error:
            raise InputError(f"{path}: on {rails}, {error}") from None
    raise InputError(f"{path}: {model.subcircuit} cannot be swept on {rails}; check its pins and cards. {failures[0]}")


def pinned_sigmoid(path: Path, facts: Mapping[str, Any], encoding: str | None) -> Module:
    """The module that `Module.facts` describes. This needs no ngspice."""
    model = _model(path, facts["sigmoid_subcircuit"], facts["sigmoid_pins"], encoding)
    figures = {name: float(facts[name]) for name in Module.FIGURES}
    if not (np.isfinite(list(figures.values())).all() and figures["width"] and figures["swing"] > 0):
        raise InputError("its sigmoid's figures are not those of a curve")
    model = replace(model, pspice=flag(facts["pspice"], "pspice"))
    return Module(model, find_activation(facts["activation"]), str(facts["supply"]), **figures)


def _model(path: Path, name: str | None, pins: str | Sequence[str] | None, encoding: str | None) -> Subcircuit:
    file = read_model_file(path, encoding)
    chosen = _chosen(file, name)
    model = subcircuit_of(path, file, chosen)
    words = chosen.pins if pins is None else re.split(r"[,\s]+", pins.strip()) if isinstance(pins, str) else pins
    roles = ["in" if re.fullmatch(r"v?in(put)?|vi", word.strip().lower()) else pin_role(word) for word in words]
    if pins is None and roles == [None, None]:
        roles = ["in", "out"]
    known = set(roles) <= {"in", "out", "vp", "vn", "0", "spare"}
    if not (known and len(roles) == len(chosen.pins) and roles.count("in") == roles.count("out") == 1):
        raise InputError(
            f"{path}: {chosen.name} has the pins {' '.join(chosen.pins)}. Give the role of each in that order, from "
            "in, out, v+, v-, gnd and nc, as in --sigmoid-pins=in,out,v+,v-"
        )
    return replace(model, pins=tuple(f"spare{k}" if role == "spare" else str(role) for k, role in enumerate(roles)))


def _chosen(file: ModelFile, name: str | None) -> Definition:
    definitions = file.definitions
    if name is not None:
        return definitions[choice(name, "subcircuit", [each.name for each in definitions.values()]).lower()]
    inner = file.needed_by(*definitions)
    outer = [each for key, each in definitions.items() if key not in inner] or list(definitions.values())[:1]
    if len(outer) > 1:
        listed = ", ".join(each.name for each in outer[:30])
        raise InputError(f"{file.path} holds several subcircuits: {listed}. Choose one with --sigmoid-subcircuit")
    return outer[0]


class _Sweep(NamedTuple):
    """Rising volts on the input, the output's at each, and the output's on the way back."""

    inputs: Floats
    outputs: Floats
    returning: Floats

    def working(self) -> tuple[slice, slice, int]:
        """About the steepest place: the rows until the curve turns back, those in which it moves, and its sign."""
        slopes = np.diff(self.outputs) / np.diff(self.inputs)
        k = int(np.abs(slopes).argmax())
        sign = 1 if slopes[k] > 0 else -1

        def reach(outwards: Floats) -> tuple[int, int]:
            """How many rows of a rising half come before it turns back, and before its highest."""
            highest = np.maximum.accumulate(outwards)
            turned = highest - outwards > REVERSAL * 2 * np.maximum(highest - outwards[0], LEAST_SWING)
            count = int(turned.argmax()) if turned.any() else len(outwards)
            return count, int(outwards[:count].argmax()) + 1

        above, below = reach(sign * self.outputs[k:]), reach(-sign * self.outputs[k::-1])
        return slice(k + 1 - below[0], k + above[0]), slice(k + 1 - below[1], k + above[1]), sign


class _Bench:
    """Copies of a subcircuit on a supply, each loaded as on a board. Volts count from the supply's common."""

    def __init__(self, model: Subcircuit, supply: Supply, celsius: float) -> None:
        self._model, self._supply, self._celsius = model, supply, celsius
        self._low, self._high = supply.volts - supply.total, supply.volts
        self._ground = (self._low + self._high) / 2

    def measured(self) -> Module:
        name, centre, width = self._model.subcircuit, self._ground, self._supply.total
        for _ in range(3):  # each sweep is densest where the last found the curve to rise
            sweep = self._sweep(centre, width)
            if np.ptp(sweep.outputs) < 2 * LEAST_SWING:
                raise InputError(f"the output of {name} stays at {sweep.outputs[0]:.3g} V; check the order of its pins")
            usable, moving, sign = sweep.working()
            x, y = sweep.inputs[moving], np.maximum.accumulate(sign * sweep.outputs[moving])
            low, centre, high = np.interp(y[0] + np.ptp(y) * np.array([0.12, 0.5, 0.88]), y, x).tolist()
            width = (high - low) / 2
        if np.abs(sweep.outputs - sweep.returning)[usable].max() > HYSTERESIS * np.ptp(y):
            raise InputError(f"{name} has hysteresis near {centre:.3g} V, and so no single curve; take that out")
        if np.diff(y).max() > 0.1 * np.ptp(y) or width < 1e-5:
            raise InputError(f"{name} jumps near {centre:.3g} V; give it a finite gain")
        swing, middle = float(np.ptp(y)) / 2, sign * float(y[0] + y[-1]) / 2
        width = swing / float((np.diff(y) / np.diff(x)).max())
        # The neuron's curve has the module's own shape. One that falls is turned upside down, by the output stage.
        x, y = (x - centre) / width, (y - (y[0] + y[-1]) / 2) / swing
        lag, pull = self._at_centre(centre)
        lowest, highest = sweep.inputs[usable][[0, -1]].tolist()
        return Module(
            self._model,
            Activation.from_table(x, y.clip(-1, 1), name, tolerance=TOLERANCE),
            str(self._supply),
            self._celsius,
            centre,
            sign * width,
            middle,
            swing,
            self._ground,
            pull,
            lag,
            lowest,
            highest,
        )

    def _sweep(self, centre: float, width: float) -> _Sweep:
        """From rail to rail: evenly across the `width` about `centre`, and ever faster beyond it."""
        first, last = np.arcsinh((np.array([self._low, self._high]) - centre) / width).tolist()
        lines = ["VPLACE place 0 0"]
        for k, share in enumerate(("v(place)", "(1-v(place))")):
            lines += [f"B{k} in{k} 0 V={centre:.12g}+{width:.12g}*sinh({first:.12g}+{last - first:.12g}*{share})"]
            lines += self._copy(k)
        vectors = self._run([*lines, f".dc VPLACE 0 {1 + 0.5 / POINTS:.12g} {1 / POINTS:.15g}"], POINTS + 1)
        return _Sweep(vectors["in0"], vectors["out0"], vectors["out1"][::-1])

    def _at_centre(self, centre: float) -> tuple[float, float]:
        """The lag in seconds, and the share of a change in the far end of its load that the output follows."""
        lines = [f"V0 in0 0 dc {centre:.12g} ac 1", *self._copy(0), f"V1 in1 0 {centre:.12g}", *self._copy(1, "ac 1")]
        vectors = self._run([*lines, f".ac lin 1 {PROBE_HERTZ:g} {PROBE_HERTZ:g}"], 1)
        gain = complex(vectors["out0"][0])
        lag = -gain.imag / gain.real / (2 * np.pi * PROBE_HERTZ) if gain.real else 0.0
        return max(0.0, lag), float(np.clip(vectors["out1"][0].real, 0, 1))

    def _copy(self, k: int, signal: str = "") -> list[str]:
        return [
            f"RSOURCE{k} in{k} pin{k} {SOURCE_OHMS:g}",
            f"X{k} pin{k} out{k} vcc vee hopnet_module",
            f"RLOAD{k} out{k} ground{k} {LOAD_OHMS:g}",
            f"VGROUND{k} ground{k} 0 dc {self._ground:g} {signal}",
        ]

    def _run(self, lines: list[str], count: int) -> Vectors:
        def fault(vectors: Vectors, _: list[str]) -> str | None:
            whole = all(
                len(vectors.get(net, ())) == count and np.isfinite(vectors[net]).all() for net in ("out0", "out1")
            )
            return None if whole else "it gave no whole curve"

        powered = [f"VCC vcc 0 {self._high:g}", f"VEE vee 0 {self._low:g}"]
        settings = [".options reltol=1e-6 vntol=1e-8 itl1=500 itl2=200", f".temp {self._celsius:g}"]
        definitions = maker_cards(self._model), wrapper(self._model, "hopnet_module", MODULE_PINS)
        return run_text(
            assemble(["* hopnet: a sigmoid's curve"], *definitions, powered, settings, lines), SECONDS, fault
        )
