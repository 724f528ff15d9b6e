"""Many runs as the kernel's arrays, and the calls that advance them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.many import layout as at
from hopnet.continuous.many.loading import kernel
from hopnet.continuous.many.method import EIGHTH_ORDER, FIFTH_ORDER
from hopnet.errors import HopnetError
from hopnet.inputs import Floats, Indices
from hopnet.units import counted

SHAPES = {"tanh": at.TANH, "linear-clip": at.CLIP, "linear": at.LINEAR}
"""The activations that the kernel computes itself. It reads any other from a table."""
LOW_ORDER_FROM = 1e-6
TANGENT_TOLERANCE = 1e-5
WORK_AT_ONCE = 3e8
"""The products in one call of the kernel, which Ctrl-C cannot interrupt: about a tenth of a second's worth."""
LOG_AT_ONCE = 2**21
_FEWEST_STEPS = 24
_SQUEEZED = np.linspace(-1, 1, at.CELLS + 1) * (1 - 1e-12)
NODES = at.KNEE * _SQUEEZED / (1 - np.abs(_SQUEEZED))
"""The arguments at which a curve is tabulated."""


@dataclass(frozen=True, eq=False)
class Terms:
    """The equations `dz/dt = rate (W g(z) + bias + drive s(t)) - leak z` of many runs.

    `rate`, `leak` and `bias` broadcast to a row for each run. Each column of `extras` is added, run by run, to the
    weight whose row and column are in `places`. `g` is a name in `SHAPES`; or values at `NODES`, in rows of which
    `curves` picks one for each run and neuron. `drive` is indexed by run, input and neuron, and each run's
    inputs begin at its `course` in `courses`, as `layout` describes. So it does the rows of `products`, whose
    `factors` have a row for each run.
    """

    weights: Floats
    rate: ArrayLike
    leak: ArrayLike
    bias: ArrayLike
    g: str | Floats
    curves: ArrayLike = 0
    places: Indices = field(default_factory=lambda: np.empty((0, 2), np.intp))
    extras: ArrayLike = 0.0
    drive: Floats | None = None
    courses: ArrayLike = ()
    course: ArrayLike = 0
    products: Indices = field(default_factory=lambda: np.empty((0, 4), np.intp))
    factors: ArrayLike = 0.0


@dataclass(frozen=True, eq=False)
class Log:
    """One run at the start of each step: the `time`, `z` and its rate of change, and since the run began, the `growth`
    of each tangent's logarithm and the integral of the Jacobian's trace.
    """

    time: Floats
    growth: Floats
    slope: Floats
    z: Floats
    trace: Floats

    def at(self, times: Floats, neurons: Indices | slice = slice(None)) -> Floats:
        """`z` at other times within the log, from the cubics that have the right slopes."""
        k = np.searchsorted(self.time[1:-1], times)
        step, z, slope = self.time[k + 1] - self.time[k], self.z.T[neurons], self.slope.T[neurons]
        x, first = (times - self.time[k]) / step, z.take(k, 1)
        rise, before, after = z.take(k + 1, 1) - first, step * slope.take(k, 1), step * slope.take(k + 1, 1)
        return (first + x * (before + x * (3 * rise - 2 * before - after + x * (before + after - 2 * rise)))).T


class Fleet:
    """Runs that start from the rows of `z`, each with some `tangents` and at its own `time`."""

    def __init__(
        self,
        terms: Terms,
        z: Floats,
        tolerance: float,
        *,
        tangents: int = 0,
        time: ArrayLike = 0.0,
        max_step: float = 3.0,
        at_rest: float = 0.0,
        single: bool = False,
    ) -> None:
        runs, size = z.shape
        self._kind: Any = np.float32 if single else np.float64
        self._size, self._tangents = size, tangents
        # Tangents are rescaled after each step, so they cannot use a slope that the last step left.
        self.method = method = FIFTH_ORDER if tolerance >= LOW_ORDER_FROM and not tangents else EIGHTH_ORDER
        inputs, extras = 0 if terms.drive is None else terms.drive.shape[1], len(terms.places)
        tabulated, added = not isinstance(terms.g, str), extras + 3 * len(terms.products)
        # A state is z, the tangents, and the trace's integral. The kernel takes its rows four at a time.
        rows = -(-((1 + tangents) * size + bool(tangents)) // 4) * 4
        lengths = [at.GROWTH + tangents, size, rows, size, size, size, size * tabulated, added, inputs * size]
        *starts, length = np.cumsum(lengths).tolist()
        self._plan = plan = np.zeros(at.PLAN_ENTRIES, np.int64)
        plan[at.SLOPE_AT :] = *starts, len(terms.products)
        plan[[at.SIZE, at.TANGENTS, at.EXTRAS, at.INPUTS, at.LENGTH]] = size, tangents, extras, inputs, length
        plan[[at.STAGES, at.ENDS_WITH_SLOPE]] = method.stages, method.ends_with_slope
        plan[at.LANES] = at.VECTOR_BYTES // np.dtype(self._kind).itemsize
        plan[at.SHAPE] = SHAPES[terms.g] if isinstance(terms.g, str) else at.TABLE
        self._records: Floats = np.zeros((runs, length), self._kind)
        self._room = length + 3 * size + at.ROWS_AT_ONCE + (1 + method.stages) * rows
        self.step_work = method.stages * (1 + tangents) * (size * (size + 30 + tangents) + extras)

        self.time = np.array(np.broadcast_to(time, runs), np.float64)
        self.steps = np.zeros(runs, np.int64)
        self.z[:], self._records[:, at.LAST_EXCESS] = z, 1.0
        if tangents:
            # Directions in general position, for an axis may lie in a subspace that the motion never leaves.
            directions = np.linalg.qr(np.random.default_rng(0).standard_normal((size, tangents)))[0]
            self._part(at.STATE_AT, (1 + tangents) * size)[:, size:] = directions.T.ravel()
        for place, values in ((at.RATE_AT, terms.rate), (at.LEAK_AT, terms.leak), (at.BIAS_AT, terms.bias)):
            self._part(place, size)[:] = values
        self._part(at.EXTRA_AT, extras)[:] = terms.extras
        self._part(at.EXTRA_AT, added)[:, extras::3] = terms.factors
        if tabulated:
            self._part(at.CURVE_AT, size)[:] = np.multiply(terms.curves, 4 * at.CELLS)
        if terms.drive is not None:
            self._part(at.DRIVE_AT, inputs * size)[:] = terms.drive.reshape(len(terms.drive), -1)
            self._records[:, at.COURSE] = terms.course

        padded = np.zeros((size + -size % at.ROWS_AT_ONCE, size), self._kind)
        padded[:size] = terms.weights
        settings = [tolerance, max(tolerance, TANGENT_TOLERANCE), tolerance**0.2, max_step, at_rest]
        self._constants = (
            np.append(settings, method.coefficients).astype(self._kind),
            padded.reshape(-1, at.ROWS_AT_ONCE, size).transpose(0, 2, 1).copy(),
            np.append(terms.places, terms.products).astype(np.int64),
            np.empty(0) if isinstance(terms.g, str) else _cubics(terms.g).astype(self._kind),
            np.ascontiguousarray(terms.courses, self._kind),
        )

    def _part(self, place: int, count: int) -> Floats:
        return self._records[:, self._plan[place] : self._plan[place] + count]

    @property
    def z(self) -> Floats:
        return self._part(at.STATE_AT, self._size)

    @property
    def slope(self) -> Floats:
        """`dz/dt`, once the runs have been advanced."""
        return self._part(at.SLOPE_AT, self._size)

    @property
    def speed(self) -> Floats:
        """The largest of each run's `|dz/dt| / (1 + |z|)`."""
        return self._records[:, at.SPEED]

    @property
    def growth(self) -> Floats:
        """For each run, how much the logarithm of each tangent has grown, and last the integral of the trace."""
        trace = self._part(at.STATE_AT, (1 + self._tangents) * self._size + 1)[:, -1]
        return np.column_stack([self._records[:, at.GROWTH : at.GROWTH + self._tangents], trace])

    @property
    def work(self) -> float:
        """About how many products the steps so far took."""
        return self.step_work * float(self.steps.sum())

    def advance(
        self, end: ArrayLike, logs: list[list[Log]] | None = None, most_steps: float = np.inf
    ) -> Iterator[float]:
        """Take each run to its time `end`, or to rest, and yield the share that is done now and then.

        Each run's list in `logs` gets its steps, in pieces. A run stops early once it has taken `most_steps` in all.
        """
        ends, began = np.broadcast_to(end, self.time.shape), self.time.copy()
        lanes, logged = int(self._plan[at.LANES]), 0
        if logs is not None:
            logged = int(self._plan[at.STATE_AT]) + (1 + self._tangents) * self._size + bool(self._tangents) - at.TIME
        steps = min(WORK_AT_ONCE / self.step_work, LOG_AT_ONCE / max(logged, 1))
        going, asked = np.arange(len(ends)), max(float((ends - began).sum()), 1e-300)
        while going.size:
            some, going = np.split(going, [max(int(steps / _FEWEST_STEPS), lanes)])
            # Times within a call may be in single precision, which counts a few thousand steps well.
            records = self._call(some, ends[some], int(np.clip(steps / max(len(some), lanes), 1, 4096)), logged, logs)
            arrived = records[:, at.TIME] >= records[:, at.END]
            self.time[some] = np.where(arrived, ends[some], self.time[some] + records[:, at.TIME])
            self.steps[some] += records[:, at.STEPS].astype(np.int64)
            left = ~arrived & ~(records[:, at.SPEED] < self._constants[0][at.AT_REST])
            if not (records[left, at.STEP] > at.LEAST_STEP).all():
                raise HopnetError(
                    f"the solver cannot step past {counted(self.time[some[left]].min(), 'time constant', '.3g')}, "
                    "where a run overflows or turns too sharply; lower the gain, or shorten the run"
                )
            going = np.append(some[left & (self.steps[some] < most_steps)], going)
            yield 1 - float((ends - self.time)[going].sum()) / asked

    def _call(self, some: Indices, ends: Floats, most: int, logged: int, logs: list[list[Log]] | None) -> Floats:
        """Advance `some` runs by at `most` so many steps, and give their records."""
        plan, in_a_row = self._plan, bool((np.diff(some) == 1).all())
        records = self._records[some[0] : some[-1] + 1] if in_a_row else self._records[some]
        records[:, at.ORIGIN], records[:, at.END] = self.time[some], ends - self.time[some]
        records[:, at.TIME] = records[:, at.STEPS] = 0
        plan[[at.RUNS, at.MOST_STEPS, at.LOGGED]] = len(some), most, logged
        lines = np.empty((len(some), most + 1, logged), self._kind)
        room = np.zeros((self._room + 1) * at.VECTOR_BYTES, np.uint8)
        aligned = room[-room.ctypes.data % at.VECTOR_BYTES :]
        lanes = aligned[: int(plan[at.LENGTH]) * at.VECTOR_BYTES].view(self._kind).reshape(-1, plan[at.LANES])
        lanes[:] = records[0, :, None]  # lanes with no run of their own idle on sound numbers
        lanes[at.END] = 0
        owners = np.append(np.full(plan[at.LANES], -1, np.int64), 0)
        arguments = (plan, *self._constants, records, lines, aligned, owners)
        kernel(8 * records.itemsize)(*(each.ctypes.data for each in arguments))
        if not in_a_row:
            self._records[some] = records
        if logs is not None:
            first, size = 1 + self._tangents, self._size
            for run, own, steps in zip(some, lines, records[:, at.STEPS].astype(int), strict=True):
                own = own[bool(logs[run]) : steps + 1]
                columns = np.split(own[:, 1 : first + 2 * size].copy("F"), [first - 1, first - 1 + size], axis=1)
                logs[run].append(Log(self.time[run] + own[:, 0], *columns, own[:, -1].copy()))  # type: ignore[call-arg]
        return records


def joined(pieces: list[Log]) -> Log:
    """A run's log in one piece."""
    return Log(*(np.concatenate(each) for each in zip(*(vars(piece).values() for piece in pieces), strict=True)))


def table_slopes(curves: Floats, z: Floats) -> Floats:
    """Each neuron's `dg/dz` as the kernel finds it, from one row of `curves` for all or a row for each."""
    squeeze = 1 / (at.KNEE + np.abs(z))
    place = (z * squeeze + 1) * at.CELLS / 2
    cells = place.astype(np.intp).clip(0, at.CELLS - 1)
    x, (_, b, c, d) = place - cells, _cubics(curves)[np.arange(len(z)) % len(curves), cells].T
    return (b + x * (2 * c + 3 * x * d)) * squeeze**2 * at.KNEE * at.CELLS / 2


def _cubics(values: Floats) -> Floats:
    """The four coefficients in each cell of each curve. The cubics meet with equal slopes."""
    # The axis is squeezed differently on either side of zero, so no slope is taken across it.
    count, values = len(values), np.stack([values[:, : at.CELLS // 2 + 1], values[:, at.CELLS // 2 :]], axis=1)
    values = values.reshape(2 * count, -1)
    slopes: Any = np.gradient(values, axis=1, edge_order=2)
    slopes[:, 2:-2] = (8 * (values[:, 3:-1] - values[:, 1:-3]) - values[:, 4:] + values[:, :-4]) / 12
    rise, before, after = np.diff(values, axis=1), slopes[:, :-1], slopes[:, 1:]
    cubics = np.stack([values[:, :-1], before, 3 * rise - 2 * before - after, before + after - 2 * rise], axis=-1)
    return cubics.reshape(count, at.CELLS, 4)
