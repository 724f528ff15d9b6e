"""The motion that a run ends in, found by following its equation until that is certain.

The answer belongs to the attractor, so it is the same from wherever along the run the search begins.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.many.fleet import Log, joined
from hopnet.continuous.many.systems import System, launch
from hopnet.continuous.motion import PROBES, REPEATS, WATCHED_NEURONS
from hopnet.inputs import Floats, Indices

REST, CYCLE, TORUS, CHAOS, DRIVEN, UNKNOWN = "rest", "cycle", "torus", "chaos", "driven", "unknown"
FIRST_STAGE, STAGES = 64, 8
"""The search goes in stages, each twice as long as the last. The first lasts this many of the system's paces."""
CHAOTIC_STAGE = 4
"""The first stage, counted from 0, that can show chaos. Before it, many runs that end on a cycle still look chaotic."""
CHAOTIC_GROWTH = 10.0
"""The growth of a tangent's logarithm, in one stage, that no change of speed along a regular orbit explains."""
CLOSES, SAME_TURN = 1e-3, 4e-3
"""As shares of its extent: how closely a cycle repeats through a stage, and how near two turns count as one."""
MOST_TURNS, LEAST_REPEATS = 64, 3
AT_REST = 1e-6
MAX_NEURONS = 256
RUNS_AT_ONCE = 32
MOST_LOGGED, MOST_STEPS = 2e7, 1.5e6


@dataclass(frozen=True, eq=False)
class Fate:
    """A `kind` of lasting motion, its `period` if it has one, and its largest Lyapunov `exponent`.

    `log` is the last stage that was followed. `DRIVEN` is a stable response to inputs that never repeat together, and
    `UNKNOWN` is motion that was still changing when the search ended.
    """

    kind: str
    period: float | None
    exponent: float
    system: System = field(repr=False)
    log: Log = field(repr=False)
    exhausted: bool = False
    """Whether the search ended for want of work allowed, and not of stages."""

    @property
    def barely_followed(self) -> bool:
        """Whether the work allowed ran out within the first stage, as it does for a very stiff equation."""
        return bool(self.exhausted and self.log.time[-1] < first_stage(self.system))

    def distance(self, potentials: Floats) -> float:
        """How far a state is from a cycle, as a share of the cycle's extent."""
        orbit = self.log.at(self.log.time[-1] - np.linspace(0, self.period or 0.0, 10 * PROBES))
        chords, offsets = np.diff(orbit, axis=0), self.system.steepness * potentials - orbit[:-1]
        along = ((offsets * chords).sum(axis=1) / (np.square(chords).sum(axis=1) + 1e-300)).clip(0, 1)
        return float(np.abs(offsets - along[:, None] * chords).max(axis=1).min() / np.ptp(orbit, axis=0).max())


def first_stage(system: System) -> float:
    inputs = system.inputs
    return max(FIRST_STAGE * system.pace, 8 * (inputs.period or max(inputs.periods, default=0.0)) if inputs else 0.0)


def fates(
    systems: Sequence[System],
    potentials: Floats,
    time: ArrayLike = 0.0,
    *,
    work: float,
    chaotic_stage: int = CHAOTIC_STAGE,
    advance: Callable[[float], None] = lambda _: None,
) -> Iterator[Fate]:
    """The fate of each system, from its row of `potentials` at its `time`. Each may take about `work` products."""
    times = np.broadcast_to(time, len(systems))
    count = int(np.clip(256 // systems[0].size, 8, RUNS_AT_ONCE))
    for first in range(0, len(systems), count):
        some = slice(first, first + count)
        search = _Search(systems[some], potentials[some], times[some], work)
        for stage in range(STAGES):
            for _ in search.follow(stage, stage >= chaotic_stage):
                advance((first + len(search.found)) / len(systems))
        yield from (search.found[k] for k in range(len(search.found)))


class _Search:
    def __init__(self, systems: Sequence[System], potentials: Floats, time: Floats, work: float) -> None:
        self._systems, self._lengths = systems, np.array([first_stage(each) for each in systems])
        self.found: dict[int, Fate] = {}
        self._regular = np.maximum(time, [each.inputs.regular_from if each.inputs else 0.0 for each in systems])
        z = potentials * np.array([each.steepness for each in systems])
        horizon = float((self._regular + self._lengths * 2**STAGES).max())
        self._fleet = launch(systems, z, horizon, time, tangents=1)
        self._most_steps = min(work / self._fleet.step_work, MOST_LOGGED / z.size, MOST_STEPS)

    def follow(self, stage: int, may_be_chaotic: bool) -> Iterator[float]:
        """Take the runs that are still in doubt through one stage, and judge them."""
        fleet, doubtful = self._fleet, [k for k in range(len(self._systems)) if k not in self.found]
        if not doubtful:
            return
        if not stage:
            yield from fleet.advance(self._regular, most_steps=self._most_steps / 2)
        ends, logs = fleet.time.copy(), [list[Log]() for _ in self._systems]
        ends[doubtful] += self._lengths[doubtful] * 2**stage
        yield from fleet.advance(ends, logs, self._most_steps)
        for k in doubtful:
            # The next stage would take as many steps as all before it, and a stump of it would tell less than this one.
            spent = bool(fleet.steps[k] > 0.6 * self._most_steps)
            last = spent or stage == STAGES - 1
            if fleet.time[k] <= self._regular[k]:
                self.found[k] = Fate(UNKNOWN, None, np.nan, self._systems[k], joined(logs[k]), spent)
                continue
            log, system = joined(logs[k]), self._systems[k]
            kind, period, exponent = _judged(system, log, may_be_chaotic or last, last and not spent)
            if last or kind != UNKNOWN:
                self.found[k] = Fate(kind, period, exponent, system, log, spent)


def _judged(system: System, log: Log, may_be_chaotic: bool, last: bool) -> tuple[str, float | None, float]:
    """The kind of motion in one stage, its period, and the largest exponent."""
    span, growth = float(log.time[-1] - log.time[0]), float(log.growth[-1, 0] - log.growth[0, 0])
    moved = np.ptp(log.z[np.searchsorted(log.time, log.time[0] + 0.75 * span) - 1 :], axis=0)
    # Only a run that stands quite still rests where a disturbance would grow.
    if (moved < (AT_REST if growth < 0 else 1e-13) * (1 + np.abs(log.z[-1]))).all():
        return REST, None, float(system.rates(log.z[-1])[0])
    if cycle := _cycle(system, log, CLOSES):
        return CYCLE, *cycle
    if growth > CHAOTIC_GROWTH and may_be_chaotic and _is_steady(log, 0.5):
        return CHAOS, None, growth / span
    if system.forced and system.inputs and system.inputs.period is None and growth < -CHAOTIC_GROWTH:
        return DRIVEN, None, growth / span
    if last and _is_steady(log, REPEATS):
        if cycle := _cycle(system, log, REPEATS):  # so near a bifurcation that it closes very slowly
            return CYCLE, *cycle
        if growth > -CHAOTIC_GROWTH:
            return TORUS, None, growth / span
    return UNKNOWN, None, growth / span


def _is_steady(log: Log, within: float) -> bool:
    """Whether the motion has the same size, `within` that share, in both halves of a stage."""
    halves = np.split(log.at(np.linspace(log.time[0], log.time[-1], 20 * PROBES), _watched(log)), 2)
    earlier, later = (np.sqrt(half.var(axis=0).sum()) for half in halves)
    return bool(abs(later - earlier) < within * max(earlier, later))


def _watched(log: Log) -> Indices | slice:
    return np.argsort(-np.ptp(log.z, axis=0))[:WATCHED_NEURONS] if log.z.shape[1] > WATCHED_NEURONS else slice(None)


def _cycle(system: System, log: Log, closes: float) -> tuple[float, float] | None:
    """The period and the largest exponent, if the second half of a stage is a stable cycle."""
    neurons, end = _watched(log), log.time[-1]
    span = (end - log.time[0]) / 2
    if log.growth[-1, 0] - log.growth[np.searchsorted(log.time, end - span), 0] > CHAOTIC_GROWTH:
        return None
    extent = np.ptp(log.z[np.searchsorted(log.time, end - span) :, neurons], axis=0).max()
    if system.forced and system.inputs:
        if (beat := system.inputs.period) is None:
            return None
        lags = beat * np.arange(1, int(span / beat) + 1)
    else:
        lags = _returns(log, neurons, span)

    def repeats(lag: float, over: float, within: float) -> bool:
        probes = end - np.linspace(0, over, PROBES)
        return bool(np.abs(log.at(probes, neurons) - log.at(probes - lag, neurons)).max() < within * extent)

    near = lags[np.abs(log.at(end - lags, neurons) - log.z[-1, neurons]).max(axis=1) < max(closes, SAME_TURN) * extent]
    # Among very many turns, even a torus comes back near to its start by chance.
    for lag in near[near <= lags[:MOST_TURNS].max(initial=0.0)]:
        # The earliest pass at this phase shows any slow drift, and gives the period to many digits.
        turns = np.round(near / lag)
        whole = near[np.abs(near / lag - turns) < 0.02]
        longest, count = whole[-1], np.round(whole[-1] / lag)
        unbroken = len(whole) >= max(count, LEAST_REPEATS) and longest > span - 2.02 * lag
        if not unbroken or not repeats(lag, lag, max(closes, SAME_TURN)):
            continue
        if not any(repeats(each, lag, closes) for each in whole[-2:]):
            return None
        growth = log.growth[-1, 0] - np.interp(end - longest, log.time, log.growth[:, 0])
        # Chaos passes close by unstable cycles, on which a tangent goes on growing. On a cycle that no input paces, a
        # tangent that still shrinks has yet to turn along the path.
        lasting = growth < 0.2 + 100 * closes and (system.forced or growth * system.pace > -2 * closes * longest)
        return (float(longest / count), float(growth / longest)) if lasting else None
    return None


def _returns(log: Log, neurons: Indices | slice, span: float) -> Floats:
    """How long before the end each pass came, latest first, through the plane that lies across the path at its end."""
    last, across, time = log.z[-1, neurons], log.slope[-1, neurons], log.time
    ahead = (log.z[:, neurons] - last) @ across
    k = np.flatnonzero((ahead[:-2] < 0) & (ahead[1:-1] >= 0) & (time[:-2] >= time[-1] - span))[::-1]
    moments, slopes = time[k], (ahead[k + 1] - ahead[k]) / (time[k + 1] - time[k])
    for _ in range(3):
        moments = (moments - (log.at(moments, neurons) - last) @ across / slopes).clip(time[k], time[k + 1])
    return time[-1] - moments
