"""A deck for other simulators, in the elements that every SPICE has: R, C, V, I, E, F, G, D, Q and S."""

import math
import textwrap

from hopnet.continuous.run import Run
from hopnet.engines.spice.cards import OPAMP_PINS, Cards, subcircuit
from hopnet.engines.spice.macromodel import input_capacitors
from hopnet.engines.spice.text import number
from hopnet.errors import InputError
from hopnet.hardware.board import Board
from hopnet.hardware.devices import Module, OpAmp, Switch

STEP = 0.01
"""In time constants. Simulators differ in their step control, so the step is short throughout."""
TRANSCONDUCTANCE = 1e-6
CLAMP_IDEALITY, CLAMP_SATURATION, THERMAL_VOLTS = 0.2, 1e-15, 0.026


class PortableCards(Cards):
    def _remarked(self, card: str, remark: str) -> str:
        return card  # simulators disagree on the mark of a comment within a line

    def _opamp(self, opamp: OpAmp, name: str) -> list[str]:
        return subcircuit(name, OPAMP_PINS, self._macromodel(opamp))

    def _in_ac(self, switch: Switch) -> list[str]:
        return [
            "* ngspice opens both sides in an .ac or .noise analysis. For those, use the deck that is not portable."
        ]

    def _macromodel(self, opamp: OpAmp) -> list[str]:
        # The clamps' drop at one volt of overdrive, which is taken off their sources.
        drop = CLAMP_IDEALITY * THERMAL_VOLTS * math.log(TRANSCONDUCTANCE / CLAMP_SATURATION)
        return [
            "* Bias, offset, gain, two poles, rails and output resistance. No slew, current or common-mode limit.",
            f"IBP inp 0 {number(opamp.bias_current)}",
            f"IBN inn 0 {number(opamp.bias_current)}",
            *input_capacitors(opamp),
            f"VOS plus inp {number(opamp.offset)}",
            f"GIN 0 pole plus inn {TRANSCONDUCTANCE:g}",
            f"RP pole 0 {opamp.open_loop_gain / TRANSCONDUCTANCE:.6g}",
            f"CP pole 0 {TRANSCONDUCTANCE * opamp.lag:.6g}",
            f"VHIGH vp high {opamp.output_high + drop:.6g}",
            f"VLOW low vn {opamp.output_low + drop:.6g}",
            "DHIGH pole high clamp",
            "DLOW low pole clamp",
            f".model clamp d is={CLAMP_SATURATION:g} n={CLAMP_IDEALITY:g}",
            f"G2 0 second pole 0 {TRANSCONDUCTANCE:g}",
            f"R2 second 0 {1 / TRANSCONDUCTANCE:g}",
            f"C2 second 0 {TRANSCONDUCTANCE * opamp.second_lag:.6g}",
            "EO drive 0 second 0 1",
            f"RO drive out {number(opamp.output_resistance)}",
        ]


def check_portable(board: Board, run: Run) -> None:
    reasons = {
        "the ideal sigmoid is a behavioural source; leave out --ideal, or give --real": board.options.ideal,
        "a maker's model is in its own simulator's syntax; leave out --opamp-model": board.has_makers_model,
        "your own sigmoid is in ngspice's syntax; leave out --sigmoid-model": isinstance(board.options.sigmoid, Module),
        "a multiplier is a behavioural source; leave out the synapses with a state": board.options.products,
        "the controls of a ramp are behavioural sources; leave out the ramp": run.ramp,
        "noise comes from behavioural sources; leave out --noise": run.noisy,
        "not every SPICE gives a sine a phase; leave that out, or tabulate the input": run.inputs
        and any(signal.wave[2] for signal in run.inputs.signals),
    }
    for reason, holds in reasons.items():
        if holds:
            raise InputError(f"this board has no portable deck: {reason}")


def portable_analysis(board: Board, end: str) -> list[str]:
    step = number(STEP * board.options.tau)
    printed = textwrap.wrap(" ".join(f"v({net})" for net in board.nets("v")), 100)
    return [
        f".options reltol=1e-5 temp={board.options.temperature:g}",
        ".print tran " + "\n+ ".join(printed),
        f".tran {step} {end} 0 {step}",
    ]
