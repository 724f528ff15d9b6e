"""A sweep of a design, in sentences and as a table."""

from collections.abc import Sequence

import numpy as np

from hopnet.continuous.transient import Transient
from hopnet.discrete.recall import Recall
from hopnet.report.columns import aligned
from hopnet.studies.endings import causes, ending
from hopnet.studies.gain.sweep import GainPoint, Sweep
from hopnet.studies.verdict import SENSITIVITY
from hopnet.units import readable

MARKEDLY = 10
"""The ratio from which a difference is worth a sentence."""
MAX_LEVEL_ERROR = 0.15
_COLUMNS = {
    "corner_distance": "distance",
    "energy_gap": "energy gap",
    "settling_time": "settles in",
    "is_discrete_fixed_point": "discrete fixed point",
    "same_end_state": "same as discrete",
    "outcome": "outcome",
}
_KEY = (
    "distance: from the end to the nearest corner, a state with every output fully high or low.",
    "energy gap: between the energy at the end and the discrete network's at that corner.",
)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "-" if value is None else f"{value:.3g}" if isinstance(value, float) else str(value)


def table(result: Sweep) -> list[str]:
    """A line for each gain and engine."""
    rows = [["gain", "engine", *_COLUMNS.values(), "error"]]
    for k, point in enumerate(result.points):
        for engine, figures in result.figures.items():
            gain, error = (f"{point.gain:g}", "") if engine == "ode" else ("", _cell(point.max_error))
            cells = {key: _cell(figures[key][k]) for key in _COLUMNS}
            cells["outcome"] += f" of period {figures['period'][k]:.3g}" if figures["period"][k] else ""
            rows.append([gain, engine, *cells.values(), error + " (sensitive)" * bool(error and point.sensitive)])
    if result.engine == "ode":
        return [*aligned([row[:-1] for row in rows]), *_KEY]
    return [
        *aligned(rows),
        *_KEY,
        "error: the largest gap between the circuit's outputs and the equation's, at any time.",
    ]


def sweep_account(result: Sweep) -> list[str]:
    """The gain that the network needs, and the gain that its circuit bears."""
    lines, goal = [str(result.critical)], f"within {result.within:g} of a corner"
    for engine in result.engines:
        subject, least = "The equation" if engine == "ode" else "The circuit", result.least_gain(engine)
        if least is None:
            lines.append(f"{subject} rests {goal} at none of these gains.")
        elif engine == "ode" and result.threshold_gain is not None:
            lines.append(f"{subject} needs a gain of {result.threshold_gain:.4g} to rest {goal}.")
        else:
            lines.append(f"{subject} first rests {goal} at gain {least:g}, of those listed.")
    last = result.points[-1]
    lines += causes(last.ode, last.circuit, last.obstacles)
    if sensitive := [f"{point.gain:g}" for point in result.points if point.sensitive]:
        lines.append(f"At gain {', '.join(sensitive)}: {SENSITIVITY[0].lower()}{SENSITIVITY[1:]}")
    return lines + _real_limit(result)


def _real_limit(result: Sweep) -> list[str]:
    """What more gain costs a circuit of real parts."""
    lines = []
    ran = [(point.max_error, point) for point in result.points if point.max_error and not point.sensitive]
    if ran and (board := ran[-1][1].board) and not board.options.ideal:
        (least, best), (error, last) = min(ran, key=lambda pair: pair[0]), ran[-1]
        if error > MARKEDLY * least and not last.ode.on_saddle.any():
            lines.append(
                f"Gain magnifies the circuit's flaws: its largest error over time grows from {least:.2g} at gain "
                f"{best.gain:g} to {error:.2g} at gain {last.gain:g}."
            )
        floor = last.runs[result.engine].corner_distance
        if not last.departure and last.ode.settled and MARKEDLY * last.ode.corner_distance < floor < MAX_LEVEL_ERROR:
            lines.append(
                f"At gain {last.gain:g} it is still {floor:.2g} from its corner, where the equation has arrived: the "
                "levels of its limiters are off by that much, which more gain does not mend."
            )
    if broken := result.breakdown:
        return lines + _trouble(broken, f"From gain {broken.gain:g} more gain is worse: the circuit")
    flagged = next((point.board for point in result.points if point.board and point.board.findings), None)
    if flagged:
        lines += [
            f"The board first fails a design check at gain {flagged.options.gain:g}.",
            *map(str, flagged.findings),
        ]
    return lines


def _trouble(point: GainPoint, subject: str) -> list[str]:
    """How a circuit fails, and the design checks that tell why."""
    if point.failure or point.board is None:
        return [f"{subject} cannot be built or run: {point.failure}"]
    board = point.board
    lines = [f"{subject} {point.departure}, with a time constant of {readable(board.options.tau, 's')}."]
    if board.findings or board.options.ideal:
        return lines + [str(finding) for finding in board.findings]
    return [*lines, "It passes every design check; at this gain small offsets and lags are enough."]


def order_account(ode: Transient, runs: Sequence[tuple[int, Recall]]) -> list[str]:
    """Whether discrete `runs`, each with the neuron that it updates first, end where the equation does."""
    agree = [first for first, run in runs if run.period == 1 and np.array_equal(run.state, ode.state)]
    if len(agree) == len(runs):
        return ["The discrete run from this start ends at the same corner."] * bool(runs)
    if not agree:
        return [
            "The discrete run ends elsewhere: it sees only the signs of the start, and updates one neuron at a time."
        ]
    other = next(first for first, _ in runs if first not in agree)
    return [
        f"The discrete run ends at the same corner if neuron {agree[0] + 1} updates first, and elsewhere if "
        f"neuron {other + 1} does: update order decides."
    ]


def frame_account(result: Sweep, point: GainPoint, discrete_runs: Sequence[tuple[int, Recall]] = ()) -> list[str]:
    """What happens at one gain. `discrete_runs` are a lesson's."""
    ode, critical = point.ode, result.critical.gain
    lines = []
    if critical is not None and abs(point.gain / critical - 1) < 1e-3:
        lines.append("This is the critical gain: the middle state barely attracts, and runs near it are very slow.")
    elif critical is not None and point.gain < critical:
        lines.append("Below the critical gain the leak wins, and the middle state is stable.")
    end = ending(ode)
    if ode.settled and not end.undecided and not end.weak:
        at = f"{ode.corner_distance:.2g} from" if ode.corner_distance > 1e-6 else "at"
        stray = "a spurious corner" if end.stray == "spurious" else end.stray and f"the {end.stray}"
        corner = stray or ("a corner" if end.pattern is None else f"pattern {end.pattern}")
        kind = "a" if end.is_fixed_point else "no"
        lines.append(f"The equation rests {at} {corner}, which is {kind} fixed point of the discrete network.")
        if end.is_fixed_point:
            lines += order_account(ode, discrete_runs)
    else:
        lines.append(f"The equation {end}.")
    lines += causes(ode, point.circuit, {key: value for key, value in point.obstacles.items() if key != "low gain"})
    if point.sensitive and not ode.on_saddle.any():
        lines.append(SENSITIVITY)
    if point.failure or point.departure:
        lines += _trouble(point, "The circuit")
    return lines
