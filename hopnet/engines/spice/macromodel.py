"""An op-amp's datasheet figures as a SPICE model with two poles."""

from hopnet.engines.spice.text import number
from hopnet.hardware.devices import BOLTZMANN, ZERO_CELSIUS, OpAmp

TRANSCONDUCTANCE = 1e-3
OPERATING_POINT_GAIN = 3e4
"""ngspice orders its matrix at the operating point. A higher gain there forces pivots that fill the matrix in."""
OPEN_OHMS = 1e18
"""For a resistor that is there only for AC and noise analyses."""


def input_capacitors(opamp: OpAmp) -> list[str]:
    """The cards of the capacitance from each input to ground."""
    return [f"C{pin.upper()} {pin} 0 {number(opamp.input_capacitance)}" for pin in ("inp", "inn")]


def flicker_model(opamp: OpAmp, name: str) -> str:
    """The model of the resistor that makes the 1/f noise. With `af=0` that does not depend on its current."""
    return f".model {name} r kf={(TRANSCONDUCTANCE * opamp.voltage_noise) ** 2 * opamp.noise_corner:.6g} af=0"


def _noisy(ohms: float, amps: float, celsius: float) -> str:
    """The setting that heats a resistor until its noise current has the density `amps`. Its resistance stays."""
    return f"dtemp={amps**2 * ohms / (4 * BOLTZMANN) - celsius - ZERO_CELSIUS:.6g}" if amps else "noisy=0"


def macromodel(opamp: OpAmp, metered: bool, celsius: float, flicker: str) -> list[str]:
    """The body of a subcircuit with the pins inp, inn, vp, vn and out. `flicker` names its `flicker_model`."""
    slew_volts, offset = opamp.slew_rate * opamp.lag, f"{opamp.offset:+.6g}"
    # min and max, because limit() changes its meaning with ngspice's compatibility mode.
    sensed = f"max(v(vn){opamp.input_low:+g}, min(v(vp){-opamp.input_high:+g}, v(inp)))"
    limited = f"max({-slew_volts:.6g}, min({slew_volts:.6g}, {sensed}-v(inn){offset}))"
    excess = f"max(0, v(pole,vp){opamp.output_high:+g}) + min(0, v(pole,vn){-opamp.output_low:+g})"
    drop = f"{opamp.current_limit * opamp.output_resistance:.6g}"
    excess += f" + max(0, v(pole,out)-{drop}) + min(0, v(pole,out)+{drop})"
    running, resting = (TRANSCONDUCTANCE / min(opamp.open_loop_gain, most) for most in (1e12, OPERATING_POINT_GAIN))
    drive_ohms = 1 / TRANSCONDUCTANCE
    white = _noisy(drive_ohms, TRANSCONDUCTANCE * opamp.voltage_noise, celsius)
    lines = [
        "* Bias currents; then an input stage with offset, common-mode range, and a limit that sets the slew rate.",
        "* The limits are lifted for the operating point, where they would leave Newton's method no slope to follow.",
        f"IBP inp 0 {number(opamp.bias_current)}",
        f"IBN inn 0 {number(opamp.bias_current)}",
        *input_capacitors(opamp),
        f"BIN 0 drive I={TRANSCONDUCTANCE:g}*(time>0 ? {limited} : v(inp,inn){offset})",
        # Without a node of its own the drive could reverse, unseen by the convergence test, while the pole is clamped.
        f"RD drive 0 {number(drive_ohms)} {flicker} {white}",
        f"CD drive 0 {TRANSCONDUCTANCE * opamp.second_lag:.6g}",
        f"GD 0 pole drive 0 {TRANSCONDUCTANCE:g}",
        "* CD makes the second pole. The dominant pole and the open-loop gain follow, clamped at the rails and at the",
        "* current limit so that the pole cannot wind up.",
        f"CP pole 0 {TRANSCONDUCTANCE * opamp.lag:.6g}",
        f"BP pole 0 I=(time>0 ? {running / 2:.6g} : {resting / 2:.6g})*(v(pole,vp)+v(pole,vn)) + {excess}",
        "* The pole's voltage behind the output resistance, in Norton form",
        f"GO 0 out pole 0 {1 / opamp.output_resistance:.11g}",
        f"RO out 0 {number(opamp.output_resistance)} noisy=0",
        "* For .ac and .noise: RD is hot enough to make the voltage noise, RNP and RNN make the current noise, and",
        "* RGAIN gives back the gain that the operating point lacks.",
    ]
    if opamp.current_noise:
        hot = _noisy(OPEN_OHMS, opamp.current_noise, celsius)
        lines += [f"RNP inp 0 {OPEN_OHMS:g} {hot}", f"RNN inn 0 {OPEN_OHMS:g} {hot}"]
    if running < resting:
        lines += [f"RGAIN pole 0 {OPEN_OHMS:g} ac={1 / (running - resting):.6g} noisy=0"]
    if metered:
        lines += [
            "* The supplies deliver the quiescent and the output current. GSINK takes all of the latter from vn, and",
            "* BSOURCE moves it to vp while it is positive.",
            f"IQ vp vn {number(opamp.supply_current)}",
            f"GSINK vn 0 pole out {1 / opamp.output_resistance:.11g}",
            f"BSOURCE vp vn I={1 / opamp.output_resistance:.11g}*uramp(v(pole,out))",
        ]
    return lines
