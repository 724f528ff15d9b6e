"""A comparison in sentences, for the terminal and the report alike."""

import numpy as np

from hopnet.continuous.limit import obstacles
from hopnet.continuous.transient import UNDECIDED_BAND, Transient
from hopnet.studies.compare import Comparison, Ending, ending
from hopnet.units import readable

MAX_WRITTEN_NEURONS = 64
_MOTIONS = {"cycle": "ends on a cycle", "irregular": "keeps moving irregularly", "diverges": "grows without bound"}


def state_text(state: np.ndarray, low: float) -> str:
    """A state as one character a neuron, with ? for an undecided one."""
    marks = "01" if low == 0 else "-+"
    text = "".join("?" if np.isnan(x) else marks[int(x == 1)] for x in state[:MAX_WRITTEN_NEURONS])
    return text + ("..." if len(state) > MAX_WRITTEN_NEURONS else "")


def numbered(neurons: list[int]) -> str:
    """'neuron 3' or 'neurons 1, 2', from indices."""
    listed = ", ".join(str(i + 1) for i in neurons[:8]) + (", ..." if len(neurons) > 8 else "")
    return f"neuron{'s' * (len(neurons) > 1)} {listed}"


def where(end: Ending) -> str:
    if end.answer is not None:
        return f"gives {end.answer}" + ("" if end.outcome == "fixed point" else ", but has not settled")
    if end.outcome != "fixed point":
        return _MOTIONS.get(end.outcome, "has not settled")
    if end.undecided:
        return f"rests with {numbered(end.undecided)} undecided"
    if end.pattern is not None:
        return f"recalls pattern {end.pattern}"
    return f"rests in a state that is {'a' if end.is_fixed_point else 'no'} fixed point of the discrete network"


def causes(ode: Transient, circuit: Transient | None, found: dict[str, list[int]]) -> list[str]:
    """Why the equation rests short of a corner, and what the circuit makes of that. `found` is from `obstacles`."""
    lines = []
    for cause, neurons in found.items():
        who, each = numbered(neurons), "it" if len(neurons) == 1 else "each"
        if cause == "negative diagonal":
            lines.append(
                f"On {who} a negative self-weight outweighs the other inputs, so {each} rests between the levels "
                f"however high the gain (here {_outputs(ode, neurons)}). A discrete neuron cannot rest there, and "
                "would flip at every update."
            )
        elif cause == "zero field":
            lines.append(
                f"The inputs of {who} cancel. With a zero field there is nothing to amplify, so {each} stays between "
                f"the levels however high the gain (here {_outputs(ode, neurons)}); a discrete neuron follows its tie "
                "rule."
            )
        elif cause == "saddle":
            lines.append(
                f"The start lies on the edge of a basin, so the equation balances {who} on a saddle: an "
                "unstable state, which the least disturbance would leave."
            )
        elif ode.undecided[neurons].any() or not ending(ode).is_fixed_point:
            lines.append(f"At a gain of {ode.chnn.gain:g} the sigmoid is too shallow to drive {who} to a level.")
        if circuit is not None and circuit.settled and cause in ("zero field", "saddle"):
            moved = np.abs(circuit.final - ode.final)[neurons].max() > UNDECIDED_BAND * ode.chnn.network.half_span
            if moved:
                lines.append(f"In the circuit, amplified offsets and rounding decide ({_outputs(circuit, neurons)}).")
    return lines


def _outputs(run: Transient, neurons: list[int]) -> str:
    listed = ", ".join(f"{value:g}" for value in run.final[neurons[:4]].round(2) + 0.0)
    return f"v = {listed}{', ...' * (len(neurons) > 4)}"


def account(result: Comparison) -> list[str]:
    """What the circuit did, and how that differs from the equation and from the discrete network."""
    circuit, ode, discrete = result.endings.values()
    row, neuron = result.worst
    settling = ""
    if circuit.settling_time is not None:
        seconds = readable(circuit.settling_time * result.board.options.tau, "s")
        settling = f", settling in {circuit.settling_time:.3g} time constants ({seconds})"
    lines = [
        f"The circuit {where(circuit)}{settling}.",
        f"It stays within {result.max_error:.2g} of the ideal equation; the largest gap is on neuron {neuron + 1}, "
        f"{result.circuit.time[row]:.3g} time constants after the release.",
    ]
    if result.sensitive:
        lines.append(
            "This run grazes a saddle or is chaotic: a change of one part in a million moves the equation's own "
            "solution, so the gap says little about the circuit."
        )
    if ode.answer is not None:  # a problem's neurons need not reach the corners
        return [*lines, f"The equation {where(ode)}."]
    reasons = causes(result.ode, result.circuit, obstacles(result.ode))
    if result.same_end("ode") and result.same_end("discrete"):
        return [*lines, "The equation and the discrete network end in the same state.", *reasons]
    for name, end in (("equation", ode), ("discrete network", discrete)):
        differing = np.flatnonzero(np.nan_to_num(np.abs(end.state - circuit.state)) > 0).tolist()
        if result.same_end(end.engine):
            lines.append(f"The {name} ends in the same state.")
        elif end.outcome == circuit.outcome == "fixed point" and differing:
            lines.append(f"The {name} {where(end)}, and differs from the circuit in {numbered(differing)}.")
        else:
            lines.append(f"The {name} {where(end)}.")
    return lines + reasons
