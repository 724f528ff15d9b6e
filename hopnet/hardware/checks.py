"""The design checks. Each names the part, the figure and a remedy, and is one function in `_CHECKS`."""

from collections.abc import Iterator

import numpy as np

from hopnet.continuous.start import cue_level
from hopnet.continuous.transient import UNDECIDED_BAND
from hopnet.discrete.rule import UpdateRule
from hopnet.hardware import inverter
from hopnet.hardware.board import Board, Finding
from hopnet.hardware.catalog import OPAMPS
from hopnet.hardware.devices import Resistor
from hopnet.hardware.series import SERIES
from hopnet.hardware.sizing import CAPACITOR_RANGE, SWITCH_RATIO, spare_amps
from hopnet.inputs import Floats
from hopnet.memory.holding import holding_gain, least_outputs
from hopnet.memory.store import Memory
from hopnet.units import readable

SIGNAL_SHARE = 0.03
"""The share of the cue's potential by which an offset, a bias current or dropped weights may shift a field."""
TIME_SHARE = 0.01
"""The share of tau that amplifier lag, or the switch's resistance, may add."""
SAFE_LAG_SHARE = 0.002
RESISTOR_RANGE = (1.0, 100e6)

_UNITS = {"tau": "s", "scale": "V"}


def check(board: Board) -> tuple[Finding, ...]:
    """The checks that a board fails."""
    return () if board.options.ideal else tuple(finding for each in _CHECKS for finding in each(board))


def _finding(name: str, part: str, problem: str, **remedy: float | str | bool) -> Finding:
    remedy = {key: float(f"{value:.2g}") if isinstance(value, float) else value for key, value in remedy.items()}
    words = []
    for key, value in remedy.items():
        text = readable(value) + _UNITS.get(key, "") if isinstance(value, float) else value
        words.append(f"--{key.replace('_', '-')}" + ("" if value is True else f" {text}"))
    return Finding(name, part, problem, remedy, f"Use {' '.join(words)}.")


def _worst(figures: Floats | float, size: int) -> tuple[int, float]:
    """The number of the neuron with the largest figure, and that figure's size."""
    sizes = np.abs(np.broadcast_to(figures, (1, size))[0])
    return int(sizes.argmax()) + 1, float(sizes.max())


def _ranges(board: Board) -> Iterator[Finding]:
    kit, scale, network = board.kit, board.scale, board.network
    neuron, _ = _worst(np.abs(board.conductances).sum(axis=1), network.size)
    peak = scale.max_potential * scale.volts_per_unit
    fitting = 0.9 * kit.peak_volts / scale.max_potential
    if peak > kit.output_room:
        problem = f"the potential can reach {peak:.3g} V, but the output swings only {kit.output_room:.3g} V."
        yield _finding("swing", f"U{neuron}A", problem, scale=fitting)
    senser = "U#A" if board.topology.SENSES else "U#B" if "RGF#" in board.values else None
    if senser and peak > 1.002 * kit.input_room:
        problem = f"its input can reach {peak:.3g} V, but its common-mode range ends at {kit.input_room:.3g} V."
        yield _finding("common-mode range", senser.replace("#", str(neuron)), problem, scale=fitting)


def _output_current(board: Board) -> Iterator[Finding]:
    kit, size = board.kit, board.network.size
    volts = np.append(np.full(size, board.scale.swing * board.network.half_span), kit.reference.volts)
    loads = [np.maximum(sign * board.conductances, 0).sum(axis=0) * volts for sign in (1, -1)]
    spare = np.array([spare_amps(kit, volts[0])] * size + [spare_amps(kit, volts[-1])])
    excess = np.array(loads) / spare
    inverted, column = np.unravel_index(excess.argmax(), excess.shape)
    if excess.max() > 0.8:  # the rest is for the amplifier's own feedback
        part = f"U{column + 1}{'CD'[inverted]}" if column < size else f"UR1{'AB'[inverted]}"
        problem = (
            f"its resistors draw {readable(loads[inverted][column], 'A')} at {volts[column]:.3g} V, where it can drive "
            f"{readable(spare[column], 'A')} in all."
        )
        yield _finding("output current", part, problem, impedance=_safe_impedance(board, 4 * excess.max()))


def _safe_impedance(board: Board, factor: float = 1.0) -> float:
    return max(float(factor * board.scale.node_ohms), SWITCH_RATIO * board.kit.switch.on_resistance)


def _offsets(board: Board) -> Iterator[Finding]:
    opamp, scale, size = board.kit.opamp, board.scale, board.network.size
    signal = cue_level(board.network) * scale.volts_per_unit
    against = f"which is {{:.0%}} of the cue's {readable(signal, 'V')}."
    neuron, bias = _worst(opamp.bias_current / board.node.leak, size)
    if bias > SIGNAL_SHARE * signal:
        problem = f"its bias current shifts the potential by {readable(bias, 'V')}, {against.format(bias / signal)}"
        lower = scale.node_ohms * SIGNAL_SHARE / 10 * signal / bias
        if lower > 400 * board.kit.switch.on_resistance:
            yield _finding("bias current", f"U{neuron}A", problem, impedance=lower)
        else:
            yield _finding("bias current", f"U{neuron}A", problem, opamp="TL074", supply=OPAMPS["TL074"].supply)
    # The integrator's offset is amplified by its noise gain. The next stage's own adds to either topology's.
    neuron, offset = _worst(opamp.offset * (2 + board.node.windup / board.node.leak), size)
    if offset > SIGNAL_SHARE * signal:
        problem = f"offsets shift the potential by up to {readable(offset, 'V')}, {against.format(offset / signal)}"
        if board.options.scale is not None and scale.volts_per_unit * scale.max_potential < board.kit.peak_volts / 3:
            yield _finding("offset", f"U{neuron}A", problem, scale=0.6 * board.kit.peak_volts / scale.max_potential)
        else:
            yield _finding("offset", f"U{neuron}A", problem, opamp="OPA4277", supply=OPAMPS["OPA4277"].supply)


def _switch(board: Board) -> Iterator[Finding]:
    ohms = board.kit.switch.on_resistance
    neuron, share = _worst(ohms * (board.node.leak + board.node.windup), board.network.size)
    if share > TIME_SHARE:
        problem = f"its {ohms:g} ohm lengthen the time constant by {share:.0%}."
        yield _finding("switch resistance", f"S{neuron}A", problem, impedance=_safe_impedance(board))


def _values(board: Board) -> Iterator[Finding]:
    options, node_ohms = board.options, board.scale.node_ohms
    farads = options.tau / node_ohms
    if not CAPACITOR_RANGE[0] * 0.999 <= farads <= CAPACITOR_RANGE[1] * 1.001:
        limits = " to ".join(readable(limit, "F") for limit in CAPACITOR_RANGE)
        problem = f"it is {readable(farads, 'F')}, and stable capacitors that outweigh strays run from {limits}."
        stock = float(np.clip(farads, 2 * CAPACITOR_RANGE[0], CAPACITOR_RANGE[1] / 2))
        if 15e3 <= options.tau / stock <= 3e6:
            yield _finding("unbuyable value", "C1", problem, impedance=options.tau / stock)
        else:
            yield _finding("unbuyable value", "C1", problem, tau=stock * node_ohms)
    if options.series == "exact":
        return
    sizes = np.where(np.isfinite(board.input_ohms), np.abs(board.input_ohms), node_ohms)
    resistors = {board.input_reference(*map(int, np.unravel_index(sizes.argmax(), sizes.shape))): float(sizes.max())}
    resistors |= {p.reference: p.device.ohms for own in board.neurons for p in own if isinstance(p.device, Resistor)}
    for name, ohms in resistors.items():
        if not RESISTOR_RANGE[0] <= ohms <= RESISTOR_RANGE[1] * 1.001:
            problem = f"it is {readable(ohms, 'ohm')}, and stock resistors run from 1 ohm to 100 Mohm."
            if name.startswith(("RW", "RX", "RT")):
                yield _finding("unbuyable value", name, problem, max_ohms=RESISTOR_RANGE[1])
            elif name.startswith("RL"):
                yield _finding("unbuyable value", name, problem, impedance=node_ohms * RESISTOR_RANGE[1] / ohms / 2)
            else:
                yield _finding("unbuyable value", name, problem, gain=4 / board.network.reach)
            return


def _dropped(board: Board) -> Iterator[Finding]:
    network = board.network
    lost = np.where(board.conductances[:, :-1] == 0, network.weights, 0.0) * network.half_span
    neuron, shift = _worst(np.linalg.norm(lost, axis=1), network.size)
    if shift > SIGNAL_SHARE * cue_level(network):
        problem = f"the weights dropped as too small to build shift its field by about {shift:.2g}."
        if board.options.max_ohms < RESISTOR_RANGE[1]:
            yield _finding("dropped weights", f"neuron {neuron}", problem, max_ohms=RESISTOR_RANGE[1])
        else:
            yield _finding("dropped weights", f"neuron {neuron}", problem, impedance=board.scale.node_ohms / 5)


def _lags(board: Board) -> dict[str, float]:
    """Each amplifier's lag in seconds."""
    limiter = board.sigmoid.equations(board.values, 0.0)
    stages = {"U1A": board.node.amplifier, "U1B": limiter.front, "U1C": limiter.back}
    stages["U1D"] = inverter.equations(board.values, 0.0)
    return {part: float(np.max(stage.lag)) for part, stage in stages.items()}


def _loop_gain(board: Board) -> float:
    """The gain around the most inhibitory mode, with every neuron at its steepest."""
    weights = board.network.weights
    return float(board.chnn.slopes(np.zeros(1))[0] * -np.linalg.eigvalsh((weights + weights.T) / 2)[0])


def _oscillates(board: Board, tau: float, margin: float = 1.0) -> bool:
    """Whether negative feedback through tau and the lags still has gain where its phase has turned half a circle."""
    # Only a stage that does not invert takes its inhibition through the inverter.
    constants = np.array(
        [tau, *(lag for part, lag in _lags(board).items() if part != "U1D" or board.topology.SIGN > 0)]
    )
    radians = np.geomspace(1 / constants.max(), 1e12, 600)[:, None]
    turned = np.arctan(radians * constants).sum(axis=1) >= np.pi
    if not turned.any():
        return False
    limit = np.hypot(1, radians[turned.argmax()] * constants).prod() / margin
    return board.chnn.steepness * board.network.reach > limit and _loop_gain(board) > limit


def _slew_seconds(board: Board) -> float:
    return board.scale.swing * board.network.half_span / board.kit.opamp.slew_rate


def safe_tau(board: Board) -> float:
    """The shortest round time constant against which the amplifiers' lag hardly shows, and cannot start oscillation."""
    needed = max(sum(_lags(board).values()) / SAFE_LAG_SHARE, _slew_seconds(board) / (5 * TIME_SHARE))
    rounds = np.outer(10.0 ** np.arange(-9, 3), [1, 2, 5]).ravel()
    return next((float(f"{tau:g}") for tau in rounds[rounds >= needed] if not _oscillates(board, tau, 2.0)), 1e3)


def _speed(board: Board) -> Iterator[Finding]:
    lags, tau = _lags(board), board.options.tau
    slowest, total = max(lags, key=lambda part: lags[part]), sum(lags.values())
    if _oscillates(board, tau):
        problem = (
            f"with {readable(total, 's')} of amplifier lag, inhibition at a loop gain of {_loop_gain(board):.3g} can "
            "oscillate for ever."
        )
        yield _finding("oscillation", slowest, problem, tau=safe_tau(board))
    if total > TIME_SHARE * tau or _slew_seconds(board) > 10 * TIME_SHARE * tau:
        problem = (
            f"the amplifiers lag by {readable(total, 's')} and take {readable(_slew_seconds(board), 's')} to slew, "
            f"against a time constant of {readable(tau, 's')}."
        )
        yield _finding("amplifier lag", slowest, problem, tau=safe_tau(board))


def _patterns(board: Board) -> Iterator[Finding]:
    memory, options = board.network, board.options
    if not isinstance(memory, Memory):
        return
    # A field of exactly zero holds nothing in a circuit, whatever the rounding.
    turned = UpdateRule(board.implemented).unstable(memory.patterns) & (memory.margins > 0)[:, None]
    if turned.any():
        pattern, neuron = np.argwhere(turned)[0]
        problem = (
            f"rounded to {options.series}, its weights no longer hold pattern {memory.names[pattern]}, whose margin is "
            f"{memory.margins[pattern]:.2g}."
        )
        finer = max(SERIES.index(options.series) + options.two_resistors, SERIES.index("E96"))
        yield _finding(
            "pattern lost", f"neuron {neuron + 1}", problem, series=SERIES[min(finer, 4)], two_resistors=True
        )


def _gain(board: Board) -> Iterator[Finding]:
    memory, options = board.network, board.options
    if not isinstance(memory, Memory):
        return
    names, outputs = least_outputs(memory, options.gain, options.activation)
    if (outputs < UNDECIDED_BAND).any() and (gain := holding_gain(memory, options.activation, options.gain)):
        problem = f"at a gain of {options.gain:g} even the ideal equation leaves it, when cued with the pattern itself."
        yield _finding("low gain", f"pattern {names[int(outputs.argmin())]}", problem, gain=gain)


_CHECKS = (_ranges, _output_current, _offsets, _switch, _values, _dropped, _speed, _patterns, _gain)
