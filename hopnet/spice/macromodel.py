"""An op-amp's datasheet figures as a SPICE model with one pole and one internal node."""

from hopnet.hardware.devices import OpAmp
from hopnet.spice.text import number

TRANSCONDUCTANCE = 1e-3


def macromodel(opamp: OpAmp, metered: bool) -> list[str]:
    """The body of a subcircuit with the pins inp, inn, vp, vn and out."""
    slew_volts = opamp.slew_rate * opamp.lag
    # min and max, because limit() changes its meaning with ngspice's compatibility mode.
    sensed = f"max(v(vn){opamp.input_low:+g}, min(v(vp){-opamp.input_high:+g}, v(inp)))"
    # The slew limit is lifted for the operating point. There it means nothing, and would leave Newton's method no slope.
    limit = f"(time>0 ? {slew_volts:.6g} : 1e3)"
    drive = f"max(-{limit}, min({limit}, {sensed}-v(inn){opamp.offset:+.6g}))"
    excess = f"max(0, v(pole,vp){opamp.output_high:+g}) + min(0, v(pole,vn){-opamp.output_low:+g})"
    lines = [
        "* Bias currents; then an input stage with its offset and common-mode range, whose current limit is the slew rate",
        f"IBP inp 0 {number(opamp.bias_current)}",
        f"IBN inn 0 {number(opamp.bias_current)}",
        f"BIN 0 pole I={TRANSCONDUCTANCE:g}*{drive}",
        "* Open-loop gain and the dominant pole, clamped at the rails so that it cannot wind up",
        f"RP pole 0 {number(opamp.open_loop_gain / TRANSCONDUCTANCE)}",
        f"CP pole 0 {TRANSCONDUCTANCE * opamp.lag:.6g}",
        f"BRAIL pole 0 I={excess}",
        "* The pole's voltage behind the output resistance, in Norton form",
        f"GO 0 out pole 0 {1 / opamp.output_resistance:.11g}",
        f"RO out 0 {number(opamp.output_resistance)}",
    ]
    if metered:
        lines += [
            "* The supplies deliver the quiescent and the output current",
            f"IQ vp vn {number(opamp.supply_current)}",
            f"BSOURCE vp 0 I=max(0, v(pole,out))/{opamp.output_resistance:g}",
            f"BSINK vn 0 I=min(0, v(pole,out))/{opamp.output_resistance:g}",
        ]
    return lines
