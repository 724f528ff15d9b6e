"""Where equilibria are born or change their stability as a parameter moves: fold, pitchfork and Hopf points."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from hopnet.continuous.chnn import CHNN
from hopnet.continuous.equilibria import SPIRALS, Equilibrium, equilibria, newton
from hopnet.inputs import Floats

Family: TypeAlias = Callable[[float], CHNN]
"""The equation at each value of the parameter."""

LARGEST_MOVE = 0.06
"""How far an output may move in one step. A longer move may be a jump to another branch."""
HALVINGS = 24
SEARCHES, STEPS_BETWEEN = 7, 6
ON_THE_AXIS = 0.02
"""An eigenvalue that is farther from the imaginary axis has jumped across it, at a corner of the activation."""
VANISHES = 0.01


@dataclass(frozen=True, eq=False)
class SpecialPoint:
    """A bifurcation of an equilibrium.

    Attributes
    ----------
    kind : {"fold", "pitchfork", "transcritical", "Hopf", "border collision"}
        The last happens where a neuron reaches a corner of its activation.
    value : float
        The parameter there.
    equilibrium : Equilibrium
        The state.
    period : float or None
        That of the cycle that is born at a Hopf point, in time constants.
    """

    kind: str
    value: float
    equilibrium: Equilibrium
    period: float | None = None

    def to_dict(self) -> dict[str, Any]:
        outputs = self.equilibrium.outputs.tolist()
        return {"kind": self.kind, "value": self.value, "outputs": outputs, "period": self.period}

    def __str__(self) -> str:
        outputs = ", ".join(f"{each:g}" for each in self.equilibrium.outputs[:6].round(3) + 0.0)
        period = f", with a period of {self.period:.4g}" if self.period else ""
        return (
            f"{self.kind} at {self.value:.6g}, v = ({outputs}{', ...' * (len(self.equilibrium.outputs) > 6)}){period}"
        )


def special_points(family: Family, low: float, high: float) -> tuple[SpecialPoint, ...]:
    """Those on the branches of all the equilibria that a search finds at a few values from `low` to `high`."""
    found = []
    for left, right in pairwise(np.linspace(low, high, SEARCHES).tolist()):
        values = np.linspace(left, right, STEPS_BETWEEN + 1).tolist()
        for way in (values, values[::-1]):
            for point in equilibria(family(way[0])):
                found += list(met_along(family, point, way))
    return distinct(found)


def met_along(family: Family, point: Equilibrium, values: Sequence[float]) -> Iterator[SpecialPoint]:
    """The special points that an equilibrium at the first of some `values` meets on its way through the others."""
    for here, target in pairwise(values):
        pending, finest = [target], abs(target - here) / 2**HALVINGS
        while pending:
            chnn = family(pending[-1])
            u, converged = newton(chnn, point.potentials[None], iterations=12)
            step = Equilibrium(chnn, u[0])
            allowed = LARGEST_MOVE * max(chnn.network.half_span, np.abs(point.outputs - chnn.network.middle).max())
            close = converged[0] and np.abs(step.outputs - point.outputs).max() < allowed
            if not close or step.growing_modes != point.growing_modes:
                if abs(pending[-1] - here) > finest:
                    pending.append((here + pending[-1]) / 2)
                    continue
                yield _classified(family, point, here, values[0] - values[-1])
                if not close:
                    return
            point, here = step, pending.pop()


def distinct(points: Iterable[SpecialPoint]) -> tuple[SpecialPoint, ...]:
    """Each point once, by rising value, although several branches may have led to it."""
    kept: list[SpecialPoint] = []
    for point in sorted(points, key=lambda each: np.abs(each.equilibrium.eigenvalues.real).min()):
        if not any(
            (other.kind == "Hopf") == (point.kind == "Hopf")
            and abs(other.value - point.value) <= 1e-3 * max(abs(point.value), 0.01)
            and np.abs(other.equilibrium.outputs - point.equilibrium.outputs).max() < 0.03
            for other in kept
        ):
            kept.append(point)
    return tuple(sorted(kept, key=lambda point: (round(point.value, 6), point.equilibrium.outputs.round(3).tolist())))


def _classified(family: Family, point: Equilibrium, value: float, span: float) -> SpecialPoint:
    """`span` points from `value` towards values that the family is known to take."""
    chnn, u = point.chnn, point.potentials
    critical = point.eigenvalues[np.abs(point.eigenvalues.real).argmin()]
    if abs(critical.real) > ON_THE_AXIS:
        return SpecialPoint("border collision", value, point)
    if abs(critical.imag) > SPIRALS:
        return SpecialPoint("Hopf", value, point, float(2 * np.pi / abs(critical.imag)))
    lefts, _, rights = np.linalg.svd(chnn.jacobian(u))

    def along_the_null_vector(change: Floats, least: float) -> bool:
        return bool(abs(lefts[:, -1] @ change) > VANISHES * max(float(np.linalg.norm(change)), least))

    # At a fold the parameter pushes the state along the null vector. Otherwise two branches cross.
    nudge, reach = 1e-6 * span, 0.01 * rights[-1] / np.abs(chnn.each_steepness * rights[-1]).max()
    nudged = family(value + nudge)
    push, push_aside = ((nudged.velocity(at) - chnn.velocity(at)) / nudge for at in (u, u + 100 * reach))
    if along_the_null_vector(push, float(np.linalg.norm(push_aside))):
        return SpecialPoint("fold", value, point)
    bend = (chnn.velocity(u + reach) + chnn.velocity(u - reach) - 2 * chnn.velocity(u)) / 0.01**2
    bent = along_the_null_vector(bend, 10 * float(np.linalg.norm(100 * reach * chnn.leaks / chnn.capacitances)))
    return SpecialPoint("transcritical" if bent else "pitchfork", value, point)
