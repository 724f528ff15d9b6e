"""From a network and its options to a board: the scale, the impedance level and every value."""

import numpy as np

from hopnet.continuous.chnn import CHNN
from hopnet.continuous.start import cue_level
from hopnet.errors import InputError
from hopnet.hardware import common, inverter
from hopnet.hardware.board import Board, Scale
from hopnet.hardware.calibration import calibrated
from hopnet.hardware.catalog import IDEAL_OPAMP
from hopnet.hardware.equations import Values
from hopnet.hardware.kit import SHARED_AMPS, Kit
from hopnet.hardware.options import Options
from hopnet.hardware.series import Series
from hopnet.hardware.sigmoids import SIGMOIDS, Sigmoid, ideal
from hopnet.hardware.supply import Supply
from hopnet.hardware.topologies import TOPOLOGIES
from hopnet.inputs import Floats, frozen

COMMON_OHMS = 10e6
"""The largest resistor that every supplier stocks."""
USUAL_NODE_OHMS = 100e3
SWITCH_RATIO = 2500.0
CAPACITOR_RANGE = (47e-12, 10e-6)
NEGLIGIBLE = 1e-10
"""A weight below this share of the largest field is rounding noise, and gets no resistor on any board."""


def build(chnn: CHNN, options: Options) -> Board:
    """The board, not yet checked."""
    network, kit = chnn.network, _kit(chnn, options)
    stage = TOPOLOGIES[options.topology]
    sigmoid: Sigmoid = ideal if options.ideal else SIGMOIDS[options.sigmoid]
    max_potential = max(network.reach, options.max_u0)

    # The circuit is always bipolar. Binary outputs are the same volts read against another zero.
    bipolar = network.with_levels("bipolar")
    wanted = np.column_stack([bipolar.weights, -bipolar.thresholds])
    wanted[np.abs(wanted) < NEGLIGIBLE * network.reach] = 0.0

    def drive(swing: float) -> Floats:
        return wanted / np.append(np.full(network.size, swing), kit.reference.volts)

    def most_volts_per_unit(swing: float) -> float:
        # The margin leaves the busiest passive node some leak, however its inputs round.
        busiest = max(np.abs(drive(swing)).sum(axis=1).max(), 1e-3 * max_potential / swing)
        return stage.MAX_GAIN / (1.01 * kit.series.worst_ratio * busiest)

    too_steep = InputError(
        f"a gain of {chnn.gain:g} on fields of up to {max_potential:.3g} needs a steeper sigmoid than the "
        f"{kit.opamp.name} can make; lower the gain, scale the weights down, or choose ideal parts"
    )
    if not kit.ideal and chnn.steepness * max_potential > 10 * kit.opamp.open_loop_gain:
        raise too_steep
    # The sigmoid is built first, and the scale follows from the width that it really has. So its rounding costs
    # no accuracy, only the margin left here.
    shared, swing = common.parts(kit), kit.swing
    margin = kit.series.worst_ratio
    for _ in range(12):
        aim = options.scale or min(kit.peak_volts / max_potential, most_volts_per_unit(swing) / 1.05) / margin
        limiter, fit = calibrated(kit, sigmoid, shared, aim / chnn.steepness, aim * max_potential)
        swing, volts_per_unit = fit.swing, float(fit.width * chnn.steepness)
        fits = options.scale or volts_per_unit * max_potential <= kit.peak_volts * 1.001
        if fits and volts_per_unit <= most_volts_per_unit(swing):
            break
        margin *= 1.03
    else:
        if not options.scale:
            raise too_steep
        most = min(most_volts_per_unit(swing), kit.peak_volts / max_potential)
        raise InputError(
            f"the {options.topology} board cannot have {volts_per_unit:.3g} V for a unit of potential here; "
            f"choose a scale below {most:.2g}"
        )

    ratios = np.abs(drive(swing)) * volts_per_unit
    farads = _capacitor(kit, options, ratios, swing)
    ohms, leaks = stage.resistors(kit, options.tau / farads, ratios)
    input_ohms = kit.series.nearest_pairs(ohms, kit.max_ohms) if kit.two_resistors else ohms[None]
    input_ohms[:, stage.SIGN * wanted < 0] *= -1

    # A cue input tied to one of the references loads the usual cue, so a jumper is enough to set it.
    cue_gain = max(cue_level(network), options.max_u0) * volts_per_unit / kit.reference.volts
    cue_ohms = max(47e3, 10e3 / cue_gain, 2 * network.size * kit.reference.volts / SHARED_AMPS)
    stages = {leak: stage.parts(kit, leak, farads, cue_ohms, cue_gain) for leak in set(leaks.tolist())}
    own, inverting = [part for part in limiter if "#" in part.role], inverter.parts(kit)
    inverted = (np.isfinite(ohms) & (input_ohms[0] < 0)).any(axis=0)
    neurons = tuple(
        tuple(part.numbered(i) for part in stages[leak] + own + (inverting if inverted[i] else []))
        for i, leak in enumerate(leaks.tolist())
    )
    loading = stage.equations(Values.of(kit, stages[leaks[0]]), np.zeros(1))
    scale = Scale(
        zero=kit.ground_volts - swing * network.middle / network.half_span,
        swing=swing / network.half_span,
        ground=kit.ground_volts,
        volts_per_unit=volts_per_unit,
        cue_volts_per_unit=volts_per_unit / float(loading.cue_gain.item()),
        max_potential=np.inf if options.ideal else max_potential,
        node_ohms=options.tau / farads,
    )
    shared += [part for part in limiter if "#" not in part.role]
    return Board(chnn, options, kit, scale, frozen(input_ohms), neurons, tuple(shared))


def _kit(chnn: CHNN, options: Options) -> Kit:
    exact = options.ideal or options.series == "exact"
    return Kit(
        size=chnn.network.size,
        opamp=IDEAL_OPAMP if options.ideal else options.opamp,
        supply=Supply(15.0, split=True) if options.ideal else options.supply,
        series=Series("exact" if exact else options.series),
        activation=chnn.activation,
        celsius=options.temperature,
        two_resistors=options.two_resistors and not exact,
        max_ohms=np.inf if exact else options.max_ohms,
    )


def spare_amps(kit: Kit, volts: float) -> float:
    """The current that an op-amp can drive while its output stands at `volts`."""
    return min(kit.opamp.output_current, (kit.output_room - volts) / max(kit.opamp.output_resistance, 1e-9))


def _capacitor(kit: Kit, options: Options, ratios: Floats, swing: float) -> float:
    """A stock (E12) capacitor. It sets the impedance of the whole board, since each input is `tau / (C ratio)` ohms."""
    node_ohms = options.impedance
    if node_ohms is None:
        loads = ratios.sum(axis=0)
        spares_outputs = max(
            volts * load / min(0.3 * spare_amps(kit, volts), SHARED_AMPS)
            for volts, load in ((swing, loads[:-1].max()), (kit.reference.volts, loads[-1]))
        )
        # In LOAD every input returns its current through the signal ground, which may be a buffer.
        spares_ground = 0.0 if kit.supply.split else swing * loads.sum() / SHARED_AMPS
        keeps_weights_common = COMMON_OHMS * ratios.min(initial=1.0, where=ratios > 0) / 1.25
        hides_bias = 1e-3 * kit.peak_volts / max(abs(kit.opamp.bias_current), 1e-15)
        hides_switch = min(SWITCH_RATIO * kit.switch.on_resistance, hides_bias)
        node_ohms = max(min(keeps_weights_common, USUAL_NODE_OHMS, hides_bias), hides_switch, 15e3)
        if not kit.ideal:
            stock = np.clip(options.tau / node_ohms, 1.3 * CAPACITOR_RANGE[0], CAPACITOR_RANGE[1] / 1.3)
            node_ohms = float(np.clip(options.tau / stock, node_ohms / 10, 30 * node_ohms))
        node_ohms = max(node_ohms, spares_outputs, spares_ground)
    candidates = Series("E12").around(options.tau / node_ohms, 1.25)
    return float(candidates[kit.series.best(options.tau / candidates)])
