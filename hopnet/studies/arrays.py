"""How recall, or a problem's answer, falls as one figure of a memristor array gets worse."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.ramp import Ramp
from hopnet.continuous.run import Run
from hopnet.engines.threads import stoppable_threads
from hopnet.errors import InputError
from hopnet.feedforward.as_network import ModelNetwork
from hopnet.hardware.board import Board, as_board
from hopnet.hardware.design import design, redesign
from hopnet.hardware.synapses.memristor.figures import MEMRISTORS, NUMERIC_FIGURES, Memristor
from hopnet.hardware.synapses.memristor.module import MAX_ARRAY_NEURONS, array_in
from hopnet.inputs import Floats, choice, whole
from hopnet.memory.patterns import as_patterns
from hopnet.memory.store import Memory, learn
from hopnet.problems.base import ProblemNetwork
from hopnet.progress import progress
from hopnet.studies.yields.study import Share, plan_trials
from hopnet.studies.yields.trials import Trials
from hopnet.units import counted, quantity, readable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_ARRAYS = 100_000
STUCK, NEURONS = "stuck", "neurons"
COMPENSATED, PLAIN, FLAWLESS = KINDS = ("compensated", "plain", "flawless")
USUAL_VALUES: dict[str, tuple[float, ...]] = {
    "levels": (64, 16, 8, 4, 3, 2),
    "error": (0, 0.02, 0.05, 0.1, 0.2, 0.4),
    STUCK: (0, 0.01, 0.03, 0.1, 0.2, 0.4),
    "wire_ohms": (0, 3, 10, 30, 100, 300),
    NEURONS: (16, 32, 64, 96, 128),
    "side": (8, 16, 32, 64, 128, 256),
    "age": (1, 1e2, 1e4, 1e6, 1e8),
    "read_volts": (0.4, 0.2, 0.1, 0.03, 0.01, 0.003),
}


class Point(NamedTuple):
    """What many arrays of one kind do.

    `share` of them succeed. `weight_error` is the mean over them of the weights' relative error, as a root mean square.
    `cost` is the mean number of wrong outputs, or for a problem the median cost, which is infinite if most are invalid.
    """

    share: Share
    weight_error: float
    cost: float

    def to_dict(self) -> dict[str, Any]:
        cost = self.cost if np.isfinite(self.cost) else None
        return self.share.to_dict() | {"weight_error": self.weight_error, "cost": cost}


class Curve(NamedTuple):
    """A point for each of the `values` of one figure: with the programming `compensated`, and `plain`.

    `flawless` is the same test with an array that has no flaw, which shows what the network itself fails at.
    """

    values: tuple[float, ...]
    compensated: tuple[Point, ...]
    plain: tuple[Point, ...]
    flawless: tuple[Point, ...]

    @property
    def series(self) -> dict[str, tuple[Point, ...]]:
        """The three kinds of points, by their names."""
        return {kind: getattr(self, kind) for kind in KINDS}


@dataclass(frozen=True, eq=False, repr=False)
class ArrayStudy:
    """How a network fares on ever worse arrays. `hopnet.array_study` makes one.

    Attributes
    ----------
    board : Board
        The circuit, whose array has the figures that are not varied.
    curves : dict
        A `Curve` for each figure that was varied, by its name.
    ideal_cost : float or None
        For a problem, the cost of the ideal equation's answer.
    """

    board: Board
    curves: dict[str, Curve]
    ideal_cost: float | None

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw every curve on `figure` or on a new one; or the first figure's share alone on the axes `ax`."""
        from hopnet.plots.arrays import VIEWS

        return VIEWS.draw(self, figure, ax)

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain data, for JSON."""
        curves = {
            name: {"values": list(curve.values)}
            | {kind: [point.to_dict() for point in points] for kind, points in curve.series.items()}
            for name, curve in self.curves.items()
        }
        figures = self.board.options.keys()["memristor"]
        return {"engine": "fast", "memristor": figures, "ideal_cost": self.ideal_cost, "curves": curves}

    def __repr__(self) -> str:
        return f"<ArrayStudy: {counted(self.board.network.size, 'neuron')} against {', '.join(self.curves)}>"


def array_study(
    board: Board,
    start: ArrayLike | None = None,
    *,
    vary: str | Iterable[str] | Mapping[str, Iterable[float | str] | None] | None = None,
    arrays: int = 40,
    u0: ArrayLike | None = None,
    v0: ArrayLike | None = None,
    damage: int | None = None,
    seed: int = 0,
    ramp: Ramp | None = None,
    noise: float | None = None,
) -> ArrayStudy:
    """Vary one figure of a memristor array at a time, and count the arrays that work, in the fast engine.

    Each point is a small `yield_study` of a board that is sized for those figures, with and without compensation.

    Parameters
    ----------
    board : Board
        One with `synapses="memristor"`.
    start, u0, v0 : array, optional
        The cue, or the starting potentials or outputs. A Memory needs none: its patterns are damaged and cued in turn.
    vary : str, list or dict, optional
        The figures of `Memristor` to vary, each with its values or with None for the usual ones. "stuck" is the share
        of all stuck cells. "neurons" puts random memories of other sizes, at the same load, in a Memory's place.
        By default "levels", "error", "stuck", "wire_ohms" and the size: "neurons", or else a tile's "side".
    arrays : int
        How many are drawn for each point.
    damage : int, optional
        The wrong bits in each of a Memory's cues. By default a tenth.
    seed : int
        Fixes the arrays, the other parts and the cues. Every point has the same draws.
    ramp : Ramp, optional
        Anneals every run, with ideal controls.
    noise : float, optional
        Adds noise to every run, as in `simulate`.

    Returns
    -------
    ArrayStudy

    Examples
    --------
    >>> import hopnet
    >>> board = hopnet.design(hopnet.store([[1, 1, 1, -1, -1, -1], [1, -1, 1, -1, 1, -1]]), synapses="memristor")
    >>> study = hopnet.array_study(board, vary={"stuck": [0, "100%"]}, arrays=10, damage=0)
    >>> [point.share.value for point in study.curves["stuck"].plain]
    [1.0, 0.0]
    """
    board, count = as_board(board, "array_study"), whole(arrays, "arrays", most=MAX_ARRAYS)
    if (figures := board.options.memristor) is None:
        raise InputError('array_study needs a board with a memristor array; design it with synapses="memristor"')
    if isinstance(board.network, ModelNetwork):
        raise InputError("an array study takes no samples; test a trained model's array with a yield study")
    run = Run.of(board.chnn, start, u0=u0, v0=v0, seed=seed, ramp=ramp, noise=noise)
    own, network = plan_trials(board, run, damage=damage, seed=seed)[0], board.network
    varied = dict(_varied(vary, board, figures))
    ideal = float(network.problem.costs(own.targets)[0]) if isinstance(network, ProblemNetwork) else None
    if ideal == np.inf:
        raise InputError("from this start the ideal equation gives no valid answer for arrays to match; try another")

    def trials_of(table: Memristor, size: int | None) -> Trials:
        if size is None or not isinstance(network, Memory):
            return replace(own, board=redesign(board, memristor=table))
        other = design(_random_like(network, size, seed), **board.options.arguments() | {"memristor": table})
        wrong = None if damage is None else round(damage * size / network.size)
        return plan_trials(other, Run.of(other.chnn, seed=seed, ramp=ramp, noise=noise), damage=wrong, seed=seed)[0]

    points: dict[tuple[str, str], list[Point]] = {(name, kind): [] for name in varied for kind in KINDS}
    places = [(name, value, kind) for name, values in varied.items() for value in values for kind in KINDS]
    with stoppable_threads() as threads, progress("arrays") as advance:
        point = cache(lambda table, size: _point(trials_of(table, size), count, threads))
        for done, (name, value, kind) in enumerate(places, 1):
            table = replace(_changed(figures, name, value), compensate=kind == COMPENSATED)
            size = int(value) if name == NEURONS else None
            points[name, kind].append(point(MEMRISTORS[FLAWLESS] if kind == FLAWLESS else table, size))
            advance(done / len(places))
    curves = {name: Curve(values, *(tuple(points[name, kind]) for kind in KINDS)) for name, values in varied.items()}
    return ArrayStudy(board, curves, ideal)


def value_text(name: str, value: float) -> str:
    """A value of the figure `name`, in short."""
    if name in ("error", STUCK, "stuck_off", "stuck_on"):
        return f"{100 * value:.3g}%"
    return "any" if name == "levels" and not value else readable(value) if "drift" not in name else f"{value:g}"


def _varied(vary: Any, board: Board, figures: Memristor) -> Iterator[tuple[str, tuple[float, ...]]]:
    """Each figure's name and values, checked before any long work."""
    is_memory = isinstance(board.network, Memory) and board.network.rule is not None
    if vary is None:
        vary = ("levels", "error", STUCK, "wire_ohms", NEURONS if is_memory else "side")
    wanted = vary if isinstance(vary, Mapping) else dict.fromkeys([vary] if isinstance(vary, str) else vary)
    if not wanted:
        raise InputError("vary names no figure; give one such as levels, or leave it out")
    for given, values in wanted.items():
        names = {name.replace("_", "-"): name for name in (*NUMERIC_FIGURES, STUCK, NEURONS)}
        name = names[choice(given, "figure to vary", names)]
        if name == NEURONS and not is_memory:
            raise InputError("only a memory with a storage rule can be given other numbers of neurons; vary the side")
        numbers = _usual(name, board, figures) if values is None else np.ravel(np.array(values, object)).tolist()
        if not numbers:
            raise InputError(f"there are no values of {name} to try; give some, as in --vary {name}=LOW,HIGH")
        yield name, tuple(dict.fromkeys(_checked(figures, name, value) for value in numbers))


def _usual(name: str, board: Board, figures: Memristor) -> list[float]:
    """The usual values of a figure, without those that this array cannot have or that change nothing."""
    most = {"wire_ohms": figures.most_wire_ohms, "side": max(4 * board.network.size - 1, 8)}.get(name, np.inf)
    return [value for value in USUAL_VALUES.get(name, ()) if value <= most]


def _checked(figures: Memristor, name: str, value: float | str) -> float:
    if name not in (STUCK, NEURONS):
        return getattr(_changed(figures, name, value), name)
    number = quantity(value, name)
    if name == NEURONS:
        return whole(int(number) if number.is_integer() else number, name, 2, MAX_ARRAY_NEURONS)
    if not 0 <= number <= 1:
        raise InputError(f"stuck is {number:g}; give a share from 0 to 1, writing one per cent as 1%")
    return number


def _changed(figures: Memristor, name: str, value: Any) -> Memristor:
    """The figures with another value of one. Stuck cells keep their proportion of off to on, or else are half each."""
    if name == STUCK:
        total = figures.stuck_off + figures.stuck_on
        on = value * (figures.stuck_on / total if total else 0.5)
        return replace(figures, stuck_on=on, stuck_off=min(value - on, 1 - on))
    if name == NEURONS:
        return replace(figures, stuck_off_cells=(), stuck_on_cells=())
    return replace(figures, **{name: value})


def _random_like(memory: Memory, size: int, seed: int) -> Memory:
    """Random patterns, as many for each neuron as the `memory` has, stored by its rule."""
    shape = max(round(len(memory.patterns) * size / memory.size), 1), size
    patterns = np.random.default_rng([seed, size]).choice([memory.low, 1.0], shape)
    return learn(as_patterns(patterns, memory.levels), memory.rule or "", memory.settings)


def _point(trials: Trials, count: int, threads: Executor) -> Point:
    network = trials.board.network
    step = min(max(2**17 // network.size**2, 1), 128)
    batches = (range(first, min(first + step, count)) for first in range(0, count, step))
    passed, errors, costs = np.hstack(list(threads.map(partial(_outcomes, trials), batches)))
    cost = np.median(costs) if isinstance(network, ProblemNetwork) else costs.mean()
    return Point(Share(int(passed.sum()), count), float(errors.mean()), float(cost))


def _outcomes(trials: Trials, numbers: range) -> Floats:
    """For each of some boards, in three rows: whether it passes, its weights' error, and its cost."""
    from hopnet.engines.fast.engine import Batch

    values, synapses = trials.drawn(numbers)
    patterns, u0 = map(np.array, zip(*map(trials.cues, numbers), strict=True))
    ends = Batch(trials.board, values, synapses.conductances(values)).settle(trials.run.starting_at(u0))
    network, outputs, array = trials.board.network, ends.outputs[:, 0], array_in(synapses)
    if isinstance(network, ProblemNetwork):
        costs = network.problem.costs(outputs)
    else:
        costs = ((outputs > network.middle) != (trials.targets[patterns[:, 0]] > network.middle)).sum(axis=1)
    passed = trials.margins(ends.outputs, ends.settled, patterns)[:, 0] > 0
    return np.array([passed, array.weight_error if array else np.zeros(len(costs)), costs], np.float64)
