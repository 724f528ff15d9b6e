"""An op-amp's datasheet figures as a SPICE model with one pole."""

from hopnet.hardware.devices import OpAmp
from hopnet.spice.text import number

TRANSCONDUCTANCE = 1e-3
OPERATING_POINT_GAIN = 3e4
"""ngspice orders its matrix at the operating point. A higher gain there forces pivots that fill the matrix in."""


def macromodel(opamp: OpAmp, metered: bool) -> list[str]:
    """The body of a subcircuit with the pins inp, inn, vp, vn and out."""
    slew_volts = opamp.slew_rate * opamp.lag
    # min and max, because limit() changes its meaning with ngspice's compatibility mode.
    sensed = f"max(v(vn){opamp.input_low:+g}, min(v(vp){-opamp.input_high:+g}, v(inp)))"
    running = f"max({-slew_volts:.6g}, min({slew_volts:.6g}, {sensed}-v(inn){opamp.offset:+.6g}))"
    # For the operating point the input stage is linear, since its limits would leave Newton's method no slope to
    # follow.
    resting = f"{min(1, OPERATING_POINT_GAIN / opamp.open_loop_gain):.6g}*(v(inp,inn){opamp.offset:+.6g})"
    excess = f"max(0, v(pole,vp){opamp.output_high:+g}) + min(0, v(pole,vn){-opamp.output_low:+g})"
    lines = [
        "* Bias currents; then an input stage with its offset and common-mode range, whose current limit is "
        "the slew rate",
        f"IBP inp 0 {number(opamp.bias_current)}",
        f"IBN inn 0 {number(opamp.bias_current)}",
        f"BIN 0 drive I={TRANSCONDUCTANCE:g}*(time>0 ? {running} : {resting})",
        # Without a node of its own the drive could reverse, unseen by ngspice's convergence test, while the pole is
        # clamped.
        f"RD drive 0 {number(1 / TRANSCONDUCTANCE)}",
        f"GD 0 pole drive 0 {TRANSCONDUCTANCE:g}",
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
