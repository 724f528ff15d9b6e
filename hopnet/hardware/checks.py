"""The design checks. Each names the part, the figure and a remedy, and is one function in `_CHECKS`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from hopnet.hardware.array_checks import array_findings
from hopnet.hardware.compensation import TARGET_MARGIN, best_margin, estimated_margin
from hopnet.hardware.devices import OpAmp, Resistor, Switch
from hopnet.hardware.findings import Finding, finding, with_opamp
from hopnet.hardware.imitation import activation_findings
from hopnet.hardware.limits import (
    CAPACITOR_RANGE,
    LEAST_MARGIN,
    LOAD_FARADS,
    RESISTOR_RANGE,
    SIGNAL_SHARE,
    SWITCH_RATIO,
    TIME_SHARE,
)
from hopnet.hardware.loops import tiles_of
from hopnet.hardware.network_checks import gain_findings, pattern_findings, weight_findings
from hopnet.hardware.parts import Block
from hopnet.hardware.ratings import rating_findings
from hopnet.hardware.scope import amplifier_lags, out_of_range
from hopnet.hardware.synapses import input_stages
from hopnet.hardware.timing import least_farads, loop_gain, oscillates, rings, safe_tau, signal_volts, slew_seconds
from hopnet.inputs import Floats
from hopnet.units import readable

if TYPE_CHECKING:
    from hopnet.hardware.board import Board


def check(board: Board) -> tuple[Finding, ...]:
    """The checks that a board fails, each with the remedy that suggests itself."""
    if (array := board.array) and not array.stand_in:
        return *check(board.with_array(array.flawless())), *array_findings(board, array)
    return () if board.options.ideal else tuple(found for each in _CHECKS for found in each(board))


def _worst(figures: Floats | float, size: int) -> tuple[int, float]:
    """The index of the neuron with the largest figure, and that figure's size."""
    sizes = np.abs(np.broadcast_to(figures, (1, size))[0])
    return int(sizes.argmax()), float(sizes.max())


def _supply(board: Board) -> Iterator[Finding]:
    opamp, switch, volts = board.headroom.opamp, board.values.device("S#A", Switch), board.supplies
    total = volts["VCC"] - volts.get("VEE", 0.0)
    follows_rails = "U#C" in board.sigmoid.SATURATING
    needed = max(board.swing_volts * (not follows_rails), board.reference_volts)
    if not opamp.min_supply <= total <= opamp.max_supply:
        problem = f"it takes {opamp.min_supply:g} to {opamp.max_supply:g} V in all, and the supply is {total:g} V."
        yield finding("supply", board.reference_of("U#A"), problem)
    elif total > switch.max_supply or volts["VCC"] > switch.max_positive:
        problem = f"the {switch.name} takes at most {switch.max_positive:g} V, and {switch.max_supply:g} V in all."
        yield finding("supply", board.reference_of("S#A"), problem)
    elif needed > board.headroom.output:
        low, high = board.headroom.output_range
        problem = f"amplifiers reach only {low:.3g} to {high:.3g} V, and outputs and references need {needed:.3g} V."
        yield finding("supply", "VEE" if -low < high and "VEE" in volts else "VCC", problem)


def _working_range(board: Board) -> Iterator[Finding]:
    if fault := next(out_of_range(board), None):
        yield finding("working range", fault.reference, f"{fault.reason}.")


def _ranges(board: Board) -> Iterator[Finding]:
    room, scale = board.headroom, board.scale
    # One scale for all neurons suits only a board that has one already.
    alike = room.peak_volts > 0 and not np.ptp(scale.volts_per_unit)
    remedy = {"scale": 0.9 * room.peak_volts / float(scale.max_potential.max())} if alike else {}
    neuron, peak = _worst(scale.peak_volts, board.network.size)
    if peak > room.output:
        problem = f"the potential can reach {peak:.3g} V, but the output swings only {room.output:.3g} V."
        yield finding("swing", board.reference_of("U#A", neuron), problem, **remedy)
    senser, sensing = ("U#A", True) if board.topology.SENSES else ("U#B", board.values.fitted.get("RGF#", False))
    neuron, peak = _worst(scale.peak_volts * sensing, board.network.size)
    if peak > max(1.002 * room.input, 0.0):
        problem = f"its input can reach {peak:.3g} V, but its common-mode range ends at {room.input:.3g} V."
        yield finding("common-mode range", board.reference_of(senser, neuron), problem, **remedy)


def _relay_volts(board: Board) -> Iterator[tuple[str, float, float]]:
    """Each of the synapses' own amplifiers, with the most volts that the outputs can ask of it, and its load."""
    if relays := board.conductances.relays:
        volts = np.abs(relays.transfer).sum(axis=1) * board.swing_volts
        yield from zip(relays.roles, volts.tolist(), relays.loads[0].tolist(), strict=True)


def _overlaps(board: Board) -> Iterator[Finding]:
    role, volts, _ = max(_relay_volts(board), key=lambda relay: relay[1], default=("", 0.0, 0.0))
    if role and volts > board.headroom.output:
        problem = f"its overlap can reach {volts:.3g} V, but its output swings only {board.headroom.output:.3g} V."
        yield finding("overlap swing", board.reference_of(role), problem)


def _output_current(board: Board) -> Iterator[Finding]:
    given, swing = board.conductances, board.swing_volts
    drivers: dict[str, tuple[float, Floats | float]] = {
        **{role: (volts, load) for role, volts, load in _relay_volts(board)},
        "U#C": (swing, given.output_load),
        "UR1A": (board.reference_volts, given.on_references[0]),
        "U#D": (swing, given.inverse_load),
        "UR1B": (board.reference_volts, given.on_references[1]),
        **{role: (board.scale.input_volts, load) for role, load in input_stages.loads(given.feeds).items()},
    }
    worst = 0.8  # the rest is for the amplifier's own feedback
    found = []
    for role, (volts, load) in drivers.items():
        (neuron, amps), spare = _worst(volts * load, board.network.size), board.headroom.spare_amps(volts)
        if spare > 0 and amps / spare > worst:
            worst = amps / spare
            problem = (
                f"its resistors draw {readable(amps, 'A')} at {volts:.3g} V, where it can drive "
                f"{readable(spare, 'A')} in all."
            )
            impedance = _safe_impedance(board, 4 * worst)
            found.append(finding("output current", board.reference_of(role, neuron), problem, impedance=impedance))
    yield from found[-1:]


def _switch_ohms(board: Board) -> float:
    return board.values.device("S#A", Switch).on_resistance


def _safe_impedance(board: Board, factor: float = 1.0) -> float:
    return max(factor * float(board.scale.node_ohms.min()), SWITCH_RATIO * _switch_ohms(board))


def _offsets(board: Board) -> Iterator[Finding]:
    opamp, scale, size = board.values.device("U#A", OpAmp), board.scale, board.network.size
    signals = signal_volts(board)

    def shift(neuron: int, share: float) -> str:
        signal = float(signals[neuron])
        return f"{readable(share * signal, 'V')}, which is {share:.0%} of the cue's {readable(signal, 'V')}."

    leakage = board.values.device("S#A", Switch).leakage_at(board.options.temperature)
    neuron, bias = _worst((opamp.bias_current + leakage) / board.node.leak / signals, size)
    if bias > SIGNAL_SHARE:
        current = "the switch's leakage" if leakage > abs(opamp.bias_current) else "its bias current"
        problem = f"{current} shifts the potential by {shift(neuron, bias)}"
        lower = float(scale.node_ohms[neuron]) * SIGNAL_SHARE / 10 / bias
        lowered = lower > 400 * _switch_ohms(board) or leakage > abs(opamp.bias_current)
        remedy = {"impedance": lower} if lowered else with_opamp("TL074")
        yield finding("bias current", board.reference_of("U#A", neuron), problem, **remedy)
    # The integrator's offset is amplified by its noise gain. The next stage's own adds to either topology's.
    following = np.abs(board.values.figures.get("U#B", board.options.opamp.offset))
    volts = np.abs(board.values["U#A"]) * (1 + board.node.windup / board.node.leak) + following
    if relays := board.conductances.relays:  # they are many, and their signs differ
        volts = volts + np.linalg.norm(relays.onward.T * relays.amplifier.offset, axis=1) / board.node.leak
    neuron, offset = _worst(volts / signals, size)
    if offset > SIGNAL_SHARE:
        problem = f"offsets shift the potential by up to {shift(neuron, offset)}"
        remedy = with_opamp("OPA4277")
        if board.options.scale is not None and scale.peak_volts.max() < board.headroom.peak_volts / 3:
            remedy = {"scale": 0.6 * board.headroom.peak_volts / float(scale.max_potential.max())}
        yield finding("offset", board.reference_of("U#A", neuron), problem, **remedy)


def _switch(board: Board) -> Iterator[Finding]:
    ohms = _switch_ohms(board)
    neuron, share = _worst(ohms * (board.node.leak + board.node.windup), board.network.size)
    if share > TIME_SHARE:
        problem = f"its {ohms:g} ohm lengthen the time constant by {share:.0%}."
        yield finding("switch resistance", board.reference_of("S#A", neuron), problem, impedance=_safe_impedance(board))


def _for_capacitor(board: Board, neuron: int, wanted: float) -> dict[str, float]:
    """The remedy that turns a neuron's timing capacitor into the `wanted` one. An edited one has none."""
    tau, node_ohms = board.options.tau, float(board.scale.node_ohms[neuron])
    own = tau * float(board.chnn.capacitances[neuron] / board.chnn.leaks[neuron])
    if not np.isclose((board.values["C#"][0, neuron] + board.node.stray) * node_ohms / own, 1):
        return {}
    if max(15e3, 400 * _switch_ohms(board)) <= own / wanted <= 3e6:
        return {"impedance": own / wanted}
    return {"tau": wanted * node_ohms * tau / own}


def _strays(board: Board) -> Iterator[Finding]:
    node, least = board.node, least_farads(board)
    neuron, lack = _worst(least / board.values["C#"], board.network.size)
    if lack > 1:
        problem = (
            f"it is only {readable(least[neuron] / lack, 'F')}, so at the release the switches' charge moves the "
            f"potential by {readable(float(np.abs(node.kick).max()), 'V')}, against a cue of "
            f"{readable(signal_volts(board)[neuron], 'V')}"
        )
        problem += f", and {readable(node.joining, 'F')} of strays share its charge." if node.joining else "."
        remedy = _for_capacitor(board, neuron, 3 * float(least[neuron]))
        yield finding("strays", board.reference_of("C#", neuron), problem, **remedy)


def _margins(board: Board) -> Iterator[Finding]:
    loops = [(tile, amplifier) for tile, amplifiers in tiles_of(board) for amplifier in amplifiers]
    tile, amplifier = min(loops, key=lambda loop: estimated_margin(*loop))
    if (margin := estimated_margin(tile, amplifier)) < LEAST_MARGIN:
        problem = (
            f"with up to {readable(LOAD_FARADS, 'F')} on its output its phase margin is about {margin:.0f} degrees, "
            f"and below {LEAST_MARGIN:g} it rings or oscillates."
        )
        mendable = best_margin(tile, amplifier) >= TARGET_MARGIN
        remedy = {} if mendable else with_opamp("TL074")
        yield finding("phase margin", amplifier.reference, problem, **remedy)


def _values(board: Board) -> Iterator[Finding]:
    options, node_ohms, capacitors = board.options, float(board.scale.node_ohms.max()), board.values["C#"][0]
    if (outside := (capacitors < CAPACITOR_RANGE[0] * 0.999) | (capacitors > CAPACITOR_RANGE[1] * 1.001)).any():
        farads, neuron = float(capacitors[outside][0]), int(outside.argmax())
        limits = " to ".join(readable(limit, "F") for limit in CAPACITOR_RANGE)
        problem = f"it is {readable(farads, 'F')}, and stable capacitors run from {limits}."
        stock = float(
            np.clip(farads, max(2 * CAPACITOR_RANGE[0], 3 * least_farads(board)[neuron]), CAPACITOR_RANGE[1] / 2)
        )
        yield finding(
            "unbuyable value", board.reference_of("C#", neuron), problem, **_for_capacitor(board, neuron, stock)
        )
    if options.series == "exact":
        return
    least, most = RESISTOR_RANGE
    unbuyable = [
        (part, part.device.ohms)
        for part in (*board.synapses.extremes(board.network), *board.simulated_parts)
        if isinstance(part.device, Resistor) and not least <= part.device.ohms <= most * 1.001
    ]
    if not unbuyable:
        return
    part, ohms = max(unbuyable, key=lambda entry: entry[1] if entry[0].block == Block.SYNAPSES else 0)
    problem = f"it is {readable(ohms, 'ohm')}, and stock resistors run from 1 ohm to 100 Mohm."
    remedy: dict[str, float] = {}
    if part.block == Block.SYNAPSES:
        remedy = {"max_ohms": most} if most < ohms <= 1.2 * options.max_ohms else {}
    elif part.role == "RL#":
        remedy = {"impedance": node_ohms * most / ohms / 2} if ohms > most else {}
    elif part.neuron is not None:
        remedy = {"gain": 4 / board.network.max_field}
    yield finding("unbuyable value", part.reference, problem, **remedy)


def _speed(board: Board) -> Iterator[Finding]:
    lags, tau = amplifier_lags(board), float((board.values["C#"] * board.scale.node_ohms).min())
    slowest, total = board.reference_of(max(lags, key=lambda role: lags[role])), sum(lags.values())
    if oscillates(board, lags, tau):
        problem = (
            f"with {readable(total, 's')} of amplifier lag, inhibition at a loop gain of {loop_gain(board):.3g} can "
            "oscillate for ever."
        )
        yield finding("oscillation", slowest, problem, tau=safe_tau(board))
    elif rings(board, lags):
        problem = (
            f"with {readable(total, 's')} of amplifier lag, the circuit oscillates about a state in which the equation "
            "rests."
        )
        yield finding("oscillation", slowest, problem, tau=safe_tau(board))
    if total > TIME_SHARE * tau or slew_seconds(board) > 10 * TIME_SHARE * tau:
        problem = (
            f"the amplifiers lag by {readable(total, 's')} and take {readable(slew_seconds(board), 's')} to slew, "
            f"against a time constant of {readable(tau, 's')}."
        )
        yield finding("amplifier lag", slowest, problem, tau=safe_tau(board))


_CHECKS = (
    _supply,
    _working_range,
    _ranges,
    _overlaps,
    _output_current,
    _offsets,
    _switch,
    _strays,
    _margins,
    _values,
    weight_findings,
    _speed,
    pattern_findings,
    gain_findings,
    rating_findings,
    activation_findings,
)
