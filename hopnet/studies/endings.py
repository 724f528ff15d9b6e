"""Where a run ended, in the same terms and the same words for every engine."""

from dataclasses import dataclass

import numpy as np

from hopnet.continuous.naming import OUTCOMES
from hopnet.continuous.transient import UNDECIDED_BAND, Transient
from hopnet.discrete.recall import Recall
from hopnet.discrete.rule import UpdateRule
from hopnet.inputs import Floats
from hopnet.memory.store import Memory
from hopnet.problems.base import Answer, ProblemNetwork
from hopnet.units import counted, plural


@dataclass(frozen=True, eq=False)
class Ending:
    """Where one engine ended. `state` holds the nearest levels, with NaN for an undecided neuron.

    As text it completes "the circuit ...".
    """

    engine: str
    outputs: Floats
    state: Floats
    outcome: str
    motion: str
    """The outcome, or for an irregular one "chaos" or "torus" if that is known."""
    exponent: float | None
    """The largest Lyapunov exponent of a cycle or of irregular motion, to about 0.02."""
    settling_time: float | None
    period: float | None
    """That of a cycle: in time constants, or in states for the discrete network."""
    energy: float
    shortfall: float | None
    """How far the outputs end from their corner, if that is more than a tenth of the way from the middle."""
    weak: list[int]
    """The indices of the neurons that end nearer to the middle than to a level."""
    is_fixed_point: bool
    """Whether the run came to rest in a state that is a fixed point of the discrete network."""
    pattern: str | None
    """The stored pattern whose signs it came to rest with."""
    stray: str | None
    """For a memory at rest in no stored pattern: `"inverse of A"` or `"spurious"`."""
    answer: Answer | None
    """What the outputs stand for, if the network is a problem's."""

    @property
    def at_rest(self) -> bool:
        return self.outcome == "fixed point"

    @property
    def undecided(self) -> list[int]:
        """The indices of the undecided neurons."""
        return np.flatnonzero(np.isnan(self.state)).tolist()

    def __str__(self) -> str:
        if self.answer is not None:
            return f"gives {self.answer}" + ("" if self.at_rest else f", but {self._motion}")
        if not self.at_rest:
            return self._motion
        if self.undecided:
            return f"rests with {numbered(self.undecided)} undecided"
        if self.weak:
            leaning = "" if self.pattern is None else f"only leans to pattern {self.pattern}, and "
            return f"{leaning}rests with {numbered(self.weak)} far from a level ({values(self.outputs, self.weak)})"
        if self.pattern is not None:
            short = f", with outputs up to {self.shortfall:.2g} short of their levels" if self.shortfall else ""
            return f"recalls pattern {self.pattern}{short}"
        if self.stray == "spurious":
            return "rests in a spurious state, which is no stored pattern"
        if self.stray is not None:
            return f"rests in the {self.stray.replace(' of ', ' of pattern ', 1)}"
        if self.engine == "discrete":
            return "rests in a fixed point"
        at = f"{self.shortfall:.2g} short of" if self.shortfall else "at"
        return f"rests {at} a corner that is {'a' if self.is_fixed_point else 'no'} fixed point of the discrete network"

    @property
    def _motion(self) -> str:
        if self.outcome == "cycle" and self.period and self.engine == "discrete":
            return f"ends on a cycle with a period of {counted(self.period, 'state')}"
        if self.outcome == "cycle" and self.period:
            return f"ends on a cycle with a period of {counted(self.period, 'time constant', '.4g')}"
        if self.motion == "chaos":
            return f"is chaotic, with a largest Lyapunov exponent of about {self.exponent:.2g}"
        if self.motion == "torus":
            return "moves on a torus, with frequencies that never come back into step"
        words = {"irregular": "is still moving irregularly at the end", "diverges": "grows without bound"}
        words["driven"] = "is still moving with its inputs at the end"
        words["noisy"] = "is still moving with its noise at the end"
        return words.get(self.outcome, "has not settled")


def ending(run: Transient | Recall) -> Ending:
    """The end of any engine's run."""
    period: float | None
    if isinstance(run, Recall):
        network, outputs, settling, energy = run.rule.network, run.state, None, run.rule.network.energy(run.state)
        period, weak = int(run.period) if run.period > 1 else None, []
    else:
        network, outputs, settling, energy = run.chnn.network, run.final, run.settling_time, run.energy[-1]
        period, weak = run.period, np.flatnonzero(run.weak).tolist()
    decided = run.outcome == "fixed point" and not np.isnan(run.state).any()
    pattern = stray = None
    half = network.half_span
    if decided and isinstance(network, Memory):
        pattern = network.identify(run.state)
        stray = network.describe(run.state) if pattern is None else None
    return Ending(
        engine=run.engine,
        outputs=outputs,
        state=run.state,
        outcome=str(run.outcome),
        motion=str(run.outcome) if isinstance(run, Recall) else run.motion,
        exponent=None if isinstance(run, Recall) else _exponent(run),
        settling_time=settling,
        period=period,
        energy=float(energy),
        shortfall=gap if (gap := float(np.abs(np.abs(outputs - network.middle) - half).max())) > 0.1 * half else None,
        weak=weak,
        is_fixed_point=decided
        and UpdateRule(network if isinstance(run, Recall) else run.held.network).is_fixed_point(run.state),
        pattern=pattern,
        stray=stray,
        answer=network.problem.decode(outputs) if isinstance(network, ProblemNetwork) else None,
    )


def _exponent(run: Transient) -> float | None:
    fate = run.fate if run.outcome in ("cycle", "irregular") else None
    return fate.exponent if fate and OUTCOMES[fate.kind] == run.outcome else None


def nearest_patterns(memory: Memory, leaning: Floats) -> tuple[str, ...]:
    """The names of the stored patterns that are nearest to a cue, given as potentials or as outputs less the middle."""
    overlaps = np.sign(memory.patterns - memory.middle) @ leaning
    nearest = overlaps >= overlaps.max() - 1e-9 * np.abs(leaning).sum()
    return tuple(name for name, near in zip(memory.names, nearest, strict=True) if near)


def numbered(neurons: list[int]) -> str:
    """'neuron 3' or 'neurons 1, 2 and 4', from indices."""
    names = [str(i + 1) for i in neurons[:8]]
    if len(neurons) > 8:
        names.append(f"{len(neurons) - 8:,} more")
    listed = f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)
    return f"{plural('neuron', len(neurons))} {listed}"


def values(outputs: Floats, neurons: list[int]) -> str:
    """'v = 0.5, -0.2', for some neurons."""
    listed = ", ".join(f"{value:g}" for value in outputs[neurons[:4]].round(2) + 0.0)
    return f"v = {listed}{', ...' * (len(neurons) > 4)}"


def causes(ode: Transient, circuit: Transient | None, found: dict[str, list[int]]) -> list[str]:
    """Why the equation rests short of a corner, and what the circuit makes of that. `found` is from `obstacles`."""
    lines = []
    for cause, neurons in found.items():
        who, each = numbered(neurons), "it" if len(neurons) == 1 else "each"
        if cause == "negative diagonal":
            lines.append(
                f"On {who} a negative self-weight outweighs the other inputs, so {each} rests between the levels "
                f"however high the gain (at this one, {values(ode.final, neurons)}). A discrete neuron cannot rest "
                "there, and would flip at every update."
            )
        elif cause == "zero field":
            lines.append(
                f"The inputs of {who} cancel. With a zero field there is nothing to amplify, so {each} stays between "
                f"the levels however high the gain (at this one, {values(ode.final, neurons)}); a discrete neuron "
                "follows its tie rule."
            )
        elif cause == "short sigmoid":
            lines.append(
                f"The activation's curve ends short of a level, so no gain takes {who} all the way there "
                f"({values(ode.final, neurons)})."
            )
        elif cause == "saddle":
            lines.append(
                f"The start lies on the edge of a basin, so the equation balances {who} on a saddle: an "
                "unstable state, which the least disturbance would leave."
            )
        elif ode.weak[neurons].any() or not ending(ode).is_fixed_point:
            lines.append(f"At a gain of {ode.chnn.gain:g} the sigmoid is too shallow to drive {who} to a level.")
        if circuit is not None and circuit.settled and cause in ("zero field", "saddle"):
            moved = np.abs(circuit.final - ode.final)[neurons].max() > UNDECIDED_BAND * ode.chnn.network.half_span
            if moved:
                lines.append(
                    f"In the circuit, amplified offsets and rounding decide ({values(circuit.final, neurons)})."
                )
    return lines
