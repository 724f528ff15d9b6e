"""A comparison in sentences, for the terminal and the report alike."""

import numpy as np

from hopnet.studies.compare import Comparison, Ending
from hopnet.units import readable

MAX_WRITTEN_NEURONS = 64


def state_text(state: np.ndarray, low: float) -> str:
    """A state as one character a neuron, with ? for an undecided one."""
    marks = "01" if low == 0 else "-+"
    text = "".join("?" if np.isnan(x) else marks[int(x == 1)] for x in state[:MAX_WRITTEN_NEURONS])
    return text + ("..." if len(state) > MAX_WRITTEN_NEURONS else "")


def numbered(neurons: list[int]) -> str:
    """'neuron 3' or 'neurons 1, 2', from indices."""
    listed = ", ".join(str(i + 1) for i in neurons[:8]) + (", ..." if len(neurons) > 8 else "")
    return f"neuron{'s' * (len(neurons) > 1)} {listed}"


def _where(end: Ending) -> str:
    if end.outcome != "fixed point":
        return {"cycle": "ends on a cycle", "irregular": "keeps moving irregularly"}.get(end.outcome, "has not settled")
    if end.undecided:
        return f"rests with {numbered(end.undecided)} undecided"
    if end.pattern is not None:
        return f"recalls pattern {end.pattern}"
    return f"rests in a state that is {'a' if end.is_fixed_point else 'no'} fixed point of the discrete network"


def account(result: Comparison) -> list[str]:
    """What the circuit did, and how that differs from the equation and from the discrete network."""
    circuit, ode, discrete = result.endings.values()
    row, neuron = result.worst
    settling = ""
    if circuit.settling_time is not None:
        seconds = readable(circuit.settling_time * result.board.options.tau, "s")
        settling = f", settling in {circuit.settling_time:.3g} time constants ({seconds})"
    lines = [
        f"The circuit {_where(circuit)}{settling}.",
        f"It stays within {result.max_error:.2g} of the ideal equation; the largest gap is on neuron {neuron + 1}, "
        f"{result.circuit.time[row]:.3g} time constants after the release.",
    ]
    if result.sensitive:
        lines.append(
            "This run grazes a saddle or is chaotic: a change of one part in a million moves the equation's own "
            "solution, so the gap says little about the circuit."
        )
    if result.same_end("ode") and result.same_end("discrete"):
        return [*lines, "The equation and the discrete network end in the same state."]
    for name, end in (("equation", ode), ("discrete network", discrete)):
        differing = np.flatnonzero(np.nan_to_num(np.abs(end.state - circuit.state)) > 0).tolist()
        if result.same_end(end.engine):
            lines.append(f"The {name} ends in the same state.")
        elif end.outcome == circuit.outcome == "fixed point" and differing:
            lines.append(f"The {name} {_where(end)}, and differs from the circuit in {numbered(differing)}.")
        else:
            lines.append(f"The {name} {_where(end)}.")
    return lines
