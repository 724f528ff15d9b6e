"""Whether a run did its job. The terminal, the JSON and the page all present this one verdict."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from hopnet.continuous.entrainment import CLOSE, SLACK
from hopnet.continuous.limit import obstacles
from hopnet.memory.store import Memory
from hopnet.problems.base import ProblemNetwork
from hopnet.studies.endings import Ending, causes, nearest_patterns, numbered, values
from hopnet.studies.noisy import meaning, quenched
from hopnet.studies.saturation import saturation_notes
from hopnet.units import counted, readable

if TYPE_CHECKING:
    from hopnet.studies.compare import Comparison

SAME_PERIOD = 0.05
SAME_EXTENT, LEAST_TURNS = 0.1, 20
"""Chaos matches if each neuron's extent is within this share, in a run of so many turns."""
SENSITIVITY = (
    "This run grazes a saddle or is chaotic: a change of one part in a million moves the equation's own solution, so "
    "the gap says little about the circuit."
)
PARTING = (
    "The circuit and the equation went different ways. Noise carries runs over the ridges between basins, where a "
    "small error of the parts can do that. To judge the board, run it without noise."
)
MORE = "hopnet dynamics gives all the exponents, with their uncertainty."
_WORDS = {True: "Succeeded", False: "Failed", None: "Inconclusive"}


@dataclass(frozen=True)
class Verdict:
    """What came of a run.

    Attributes
    ----------
    job
        `"recall"` the stored pattern nearest to the cue, `"solve"` a problem as well as the equation does, or, for any
        other network, `"follow"` the equation to the same end. A run with inputs that vary must `"track"` it all the
        way, and so must any other network whose noise never stops. A trained model's board must `"infer"` what the
        model does. Chaos cannot be followed, and the circuit must `"match"` its kind and its extents.
    success
        Whether the circuit did that job. None if the run cannot tell: it is too short, or the equation is sensitive.
    headline, details
        The same in one sentence, and the sentences that explain it.
    notes
        What else a reader should know, such as failed design checks and controls that the built board lacks.
    """

    job: str
    success: bool | None
    headline: str
    details: tuple[str, ...]
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls, job: str, success: bool | None, fact: str, details: tuple[str, ...], notes: tuple[str, ...]
    ) -> "Verdict":
        """The verdict on a `job`, with its `success`, `details` and `notes`. The `fact` completes "the circuit ..."."""
        return cls(job, success, f"{_WORDS[success]}: the circuit {fact}.", details, notes)

    def to_dict(self) -> dict[str, Any]:
        """The keys `verdict` and `notes` of a result."""
        facts = {"job": self.job, "success": self.success, "headline": self.headline, "details": list(self.details)}
        return {"verdict": facts, "notes": list(self.notes)}

    def __str__(self) -> str:
        return "\n".join((self.headline, *self.details))


def judge(result: "Comparison") -> Verdict:
    """The verdict on a comparison."""
    network = result.board.network
    circuit = result.endings[result.circuit.engine]
    notes = (*result.board.notes, *result.deck.notes, *_left_out(result))
    notes += saturation_notes(result.board, result.ode)
    chaotic = result.ode.outcome == "irregular" and not isinstance(network, Memory | ProblemNetwork)
    if result.circuit.still_noisy and not result.deck.run.driven:
        job, (success, fact) = _shaken(result)
        notes = (*(network.problem.notes if isinstance(network, ProblemNetwork) else ()), *notes)
    elif chaotic and circuit.outcome not in ("unsettled", "driven"):
        job, (success, fact) = "match", _matched(result, circuit)
    elif result.deck.run.driven:
        job, (success, fact) = "track", _tracked(result, circuit)
    elif result.deck.run.inputs:  # they take a memory or a problem away from its own answers
        job, (success, fact) = "follow", _followed(result, circuit)
    elif isinstance(network, Memory):
        job, (success, fact) = "recall", _recalled(result, network, circuit)
    elif isinstance(network, ProblemNetwork):
        job, (success, fact) = "solve", _solved(result.endings["ode"], network, circuit)
        notes = (*network.problem.notes, *notes)
    else:
        job, (success, fact) = "follow", _followed(result, circuit)
    parted = result.deck.run.noisy and success is False and job != "recall" and _sound(result, circuit, job)
    # The ideal equation finds the basin, and must not make up for a circuit that went its own way.
    parted |= bool(success) and job != "track" and result.circuit.still_noisy and _ends_apart(result)
    success = None if parted else success
    sensitive = result.sensitive and not result.ode.on_saddle.any()  # a saddle has its own sentence
    details = [*meaning(result.deck.run, result.circuit.time[-1]), *_timing(result, circuit), _gap(result)]
    details += [*[PARTING] * parted, *[SENSITIVITY] * sensitive]
    if result.likeness and job == "match":
        details = [*result.likeness.sentences(), *_timing(result, circuit) * (success is None), MORE]
    elif result.likeness and job == "follow":
        details = [*details, *result.likeness.sentences()]
    return Verdict.of(job, success, fact, (*details, *_others(result)), notes)


def _left_out(result: "Comparison") -> list[str]:
    """What the board's design has, and this run does not."""
    run, left_out = result.deck.run, result.board.network.left_out
    lacks = {"input signals": "inputs" in left_out and not run.inputs, "noise": "noise" in left_out and not run.noisy}
    lost = " and ".join(name for name, lacking in lacks.items() if lacking)
    return [f"This run is without the {lost} of the board's design; the design's .compare() has all."] * bool(lost)


def equation_fails(result: "Comparison") -> bool:
    """Whether the equation itself recalls the wrong pattern or gives no acceptable answer, as the circuit is judged."""
    network = result.board.network
    ode = quenched(result.ode) if result.ode.still_noisy else result.endings["ode"]
    if result.verdict.job == "recall" and isinstance(network, Memory):
        return _recalled(result, network, ode)[0] is False
    return result.verdict.job == "solve" and not (ode.answer and ode.answer.acceptable)


def _shaken(result: "Comparison") -> tuple[str, tuple[bool | None, str]]:
    """The job and how it went, for a run that ends while it has noise."""
    network, circuit = result.board.network, quenched(result.circuit)
    leads = "ends in a noisy state from which the network "
    if isinstance(network, Memory) and not result.deck.run.inputs:
        job, (success, fact) = "recall", _recalled(result, network, circuit)
    elif isinstance(network, ProblemNetwork) and not result.deck.run.inputs:
        job, (success, fact) = "solve", _solved(quenched(result.ode), network, circuit)
    elif result.departure <= CLOSE * network.half_span:
        return "track", (True, f"follows the equation throughout, under the same noise, and {leads}{circuit}")
    else:
        return "track", (False, f"leaves the noisy equation's path by {result.departure:.2g}, and {leads}{circuit}")
    return job, (success, leads + fact)


def _ends_apart(result: "Comparison") -> bool:
    gaps = np.abs(result.circuit.potentials[-1] - result.ode.potentials[-1])
    return bool((gaps > CLOSE * result.board.chnn.signal_ranges).any())


def _sound(result: "Comparison", circuit: Ending, job: str) -> bool:
    """Whether a circuit that differs from a noisy equation has, all the same, an end that a good one could have."""
    end = quenched(result.circuit) if result.circuit.still_noisy else circuit
    return job == "track" or (end.at_rest and (end.answer is None or end.answer.acceptable))


def _recalled(result: "Comparison", memory: Memory, circuit: Ending) -> tuple[bool | None, str]:
    if not circuit.at_rest:
        return None if circuit.outcome == "unsettled" else False, f"recalls nothing, and {circuit}"
    wanted = nearest_patterns(memory, result.deck.u0) if result.deck.run.cued else memory.names
    if circuit.pattern in wanted:
        return not circuit.weak, str(circuit)
    if not result.deck.run.cued:
        return False, f"{circuit}. It had no cue, and started from a random state"
    return False, f"{circuit}. The cue is nearest to pattern {' or '.join(wanted[:3])}"


def _solved(ode: Ending, network: ProblemNetwork, circuit: Ending) -> tuple[bool | None, str]:
    if not circuit.at_rest or not (circuit.answer and circuit.answer.acceptable):
        return None if circuit.outcome == "unsettled" else False, str(circuit)
    if network.problem.matches(circuit.outputs[None], ode.outputs)[0] > 0:
        return True, f"{circuit}, which is at least as good as the equation's answer"
    return False, f"{circuit}, which is worse than the equation's answer"


def _followed(result: "Comparison", circuit: Ending) -> tuple[bool | None, str]:
    ode, close = result.endings["ode"], CLOSE * result.board.network.half_span
    if ode.outcome in ("unsettled", "irregular") or circuit.outcome == "unsettled":
        same = circuit.outcome == ode.outcome
        return None, f"{circuit}, " + ("and the same holds for the equation" if same else f"and the equation {ode}")
    if circuit.at_rest and ode.at_rest:
        turned = np.flatnonzero(np.abs(circuit.state - ode.state) > 0).tolist()
        apart = np.flatnonzero(np.abs(circuit.outputs - ode.outputs) > close).tolist()
        if not turned and not apart:
            return True, f"ends where the equation does: it {circuit}"
        if turned:
            fact = f"ends in another state than the equation, with {numbered(turned)} reversed"
        else:
            gaps = f"{values(circuit.outputs, apart)} against {values(ode.outputs, apart)}"
            fact = f"ends away from the equation on {numbered(apart)} ({gaps})"
    elif circuit.period and ode.period and abs(circuit.period / ode.period - 1) < SAME_PERIOD:
        return True, f"{circuit}, against the equation's {ode.period:.4g}"
    else:
        fact = f"{circuit}, but the equation {ode}"
    return None if result.sensitive else False, fact


def _matched(result: "Comparison", circuit: Ending) -> tuple[bool | None, str]:
    ode, likeness = result.endings["ode"], result.likeness
    if likeness is None or circuit.outcome != ode.outcome or {circuit.motion, ode.motion} == {"chaos", "torus"}:
        # Without exponents, motion that looks irregular may be a long transient.
        return None if ode.exponent is None else False, f"{circuit}, but the equation {ode}"
    fact = f"{circuit}, and its extents are within {likeness.extent_gap:.1%} of the equation's"
    turn = likeness.mean_periods[1]
    long_enough = turn is not None and result.circuit.time[-1] >= LEAST_TURNS * turn
    return True if long_enough and likeness.extent_gap < SAME_EXTENT else None, fact


def _tracked(result: "Comparison", circuit: Ending) -> tuple[bool | None, str]:
    if result.departure <= CLOSE * result.board.network.half_span:
        return True, f"follows the driven equation throughout, and {circuit}"
    fact = f"leaves the path of the driven equation by {result.departure:.2g}, and {circuit}"
    return None if result.sensitive else False, fact


def _timing(result: "Comparison", circuit: Ending) -> list[str]:
    if circuit.settling_time == 0:
        return ["Its outputs stay within 1% of where they start."]
    if circuit.settling_time is not None:
        seconds = readable(circuit.settling_time * result.board.options.tau, "s")
        return [f"It settles in {counted(circuit.settling_time, 'time constant', '.3g')} ({seconds})."]
    advice = (
        f"The run lasted {counted(result.circuit.time[-1], 'time constant', 'g')}; a longer --duration may tell more."
    )
    return [advice] * (
        circuit.outcome != "cycle" and not result.circuit.still_driven and not result.circuit.still_noisy
    )


def _gap(result: "Comparison") -> str:
    row, neuron = result.worst
    place = f"on neuron {neuron + 1}, {counted(result.circuit.time[row], 'time constant', '.3g')} after the release"
    if result.max_error <= CLOSE * result.board.network.half_span:
        return f"It stays within {result.max_error:.2g} of the ideal equation; the largest gap is {place}."
    span = 2 * result.board.network.half_span
    gap = f"It departs from the ideal equation by up to {result.max_error:.2g} in a range of {span:g}, {place}."
    if result.deck.run.driven:
        gap += f" If it may be {SLACK:g} time constants early or late, the gap is {result.departure:.2g}."
    return gap


def _others(result: "Comparison") -> list[str]:
    """Where the equation and the discrete network end, and why the equation stops short of a corner."""
    circuit, ode, discrete = result.endings.values()
    if result.ode.still_noisy and not result.deck.run.driven:
        return [f"From where the equation ends under the same noise, the network {quenched(result.ode)}."]
    varying = result.deck.run.driven or result.board.chnn.products
    if ode.answer is not None or ode.outcome == "irregular" or varying:  # these seek no corner
        return [f"The equation {ode}."]
    reasons = causes(result.ode, result.circuit, obstacles(result.ode))
    same = "with the same signs" if circuit.shortfall else "in the same state"
    if result.same_end("ode") and result.same_end("discrete"):
        return [f"The equation and the discrete network end {same}.", *reasons]
    lines = []
    for name, end in (("equation", ode), ("discrete network", discrete)):
        differing = np.flatnonzero(np.abs(end.state - circuit.state) > 0).tolist()
        if result.same_end(end.engine):
            lines.append(f"The {name} ends {same}.")
        elif end.at_rest and circuit.at_rest and differing:
            lines.append(f"The {name} {end}, and differs from the circuit in {numbered(differing)}.")
        else:
            lines.append(f"The {name} {end}.")
    return lines + reasons
