"""A matched NPN long-tailed pair, whose collector currents differ by `I tanh(v / 2 V_T)`."""

from hopnet.hardware.devices import GENERAL_NPN, MATCHED_NPN, SIGNAL_DIODE, THERMAL_VOLTAGE, Source
from hopnet.hardware.kit import GROUND, REFERENCE_VOLTS, Kit, Part

IMITATES = "tanh"
TAIL_BIAS_VOLTS = -2.5
SHARED = (Part("VBIAS", Source(TAIL_BIAS_VOLTS), ("bias", GROUND), "base of every tail transistor"),)

COLLECTOR_OHMS = 47e3
DIVIDER_OHMS = 15e3
# Past this ratio the divider's source resistance lets base current bend the curve, so an amplifier comes first.
MAX_DIVIDER_RATIO = 0.2


def swing(kit: Kit) -> float:
    return _tail(kit)[1] * MATCHED_NPN.alpha * kit.series.nearest(COLLECTOR_OHMS)


def parts(kit: Kit, width: float, buffered: bool) -> list[Part]:
    ratio = 2 * THERMAL_VOLTAGE / width
    if buffered and ratio <= MAX_DIVIDER_RATIO:
        return _divider(kit, "u#", ratio) + _pair(kit)
    amplifier, gain = _preamplifier(kit, ratio / MAX_DIVIDER_RATIO)
    return amplifier + _divider(kit, "pre#", ratio / gain) + _pair(kit)


def _tail(kit: Kit) -> tuple[float, float]:
    """The tail's emitter resistor, and the current that it then draws from the pair."""
    wanted = REFERENCE_VOLTS / (MATCHED_NPN.alpha * kit.series.nearest(COLLECTOR_OHMS))
    drop = REFERENCE_VOLTS + TAIL_BIAS_VOLTS - GENERAL_NPN.base_emitter_voltage(wanted)
    ohms = kit.series.nearest(GENERAL_NPN.alpha * drop / wanted)
    return ohms, GENERAL_NPN.alpha * drop / ohms


def _preamplifier(kit: Kit, least_gain: float) -> tuple[list[Part], float]:
    if least_gain <= 1:
        return [kit.amplifier("U#B", "u#", "pre#", "pre#", "buffer")], 1.0
    feedback = kit.series.nearest(100e3)
    lower = kit.series.nearest(feedback / (max(least_gain, 2.0) - 1))
    amplifier = [
        kit.amplifier("U#B", "u#", "gain#", "pre#", "preamplifier"),
        kit.resistor("RGF#", feedback, "pre#", "gain#", "preamplifier feedback"),
        kit.resistor("RG#", lower, "gain#", GROUND, "preamplifier gain"),
    ]
    return amplifier, 1 + feedback / lower


def _divider(kit: Kit, source: str, ratio: float) -> list[Part]:
    """The divider that gives an ideal pair `ratio` of the voltage on `source`, with its clamp."""
    uppers = kit.series.around(max(DIVIDER_OHMS, 100 / ratio), 1.4)
    # Base and emitter currents drop some of the drive in the resistances that they cross, which flattens the curve.
    # The drop follows tanh and not its argument, so making up 80% of it at the origin leaves the least error overall.
    base_ohms = uppers * ratio + MATCHED_NPN.base_resistance
    drop = _tail(kit)[1] * (base_ohms / (1 + MATCHED_NPN.current_gain) + MATCHED_NPN.emitter_resistance)
    ratios = ratio * (1 + 0.8 * drop / (2 * THERMAL_VOLTAGE))
    lowers = uppers * ratios / (1 - ratios)
    k = kit.series.best(lowers)
    return [
        kit.resistor("RDIV#", uppers[k], source, "base#", "divider, upper"),
        kit.resistor("RSH#", lowers[k], "base#", GROUND, "divider, lower"),
        kit.resistor("RBAL#", uppers[k] * ratios[k], "bal#", GROUND, "balances the base currents"),
        Part("DP#", SIGNAL_DIODE, ("base#", GROUND), "protects the base"),
        Part("DN#", SIGNAL_DIODE, (GROUND, "base#"), "protects the base"),
    ]


def _pair(kit: Kit) -> list[Part]:
    # The tail is a current sink: with a plain resistor the current would rise with the driven base, by up to 4%.
    # The amplifier holds both collectors at one voltage and turns the difference of their currents into v#.
    return [
        Part("Q#A", MATCHED_NPN, ("ca#", "base#", "tail#"), "pair, driven side"),
        Part("Q#B", MATCHED_NPN, ("cb#", "bal#", "tail#"), "pair, grounded side"),
        Part("QT#", GENERAL_NPN, ("tail#", "bias", "sink#"), "tail current sink"),
        kit.resistor("RE#", _tail(kit)[0], "sink#", "refn", "sets the tail current"),
        kit.resistor("RCA#", COLLECTOR_OHMS, "vcc", "ca#", "collector load"),
        kit.resistor("RCB#", COLLECTOR_OHMS, "vcc", "cb#", "collector load"),
        kit.amplifier("U#C", "cb#", "ca#", "v#", "difference amplifier"),
        kit.resistor("RFA#", COLLECTOR_OHMS, "ca#", "v#", "sets the swing"),
        kit.resistor("RFB#", COLLECTOR_OHMS, "cb#", GROUND, "matches RFA"),
    ]
