"""Planning the test of a newly built board: which cues to set, which pins to read, and each reading's limits."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hopnet.continuous.run import Run
from hopnet.continuous.transient import SETTLED, Transient
from hopnet.engines.simulate import CIRCUIT_ENGINES, engine_for
from hopnet.engines.spice.whole_board import measure_board
from hopnet.engines.threads import stoppable_threads
from hopnet.errors import InputError, NgspiceMissingError
from hopnet.hardware.board import Board
from hopnet.inputs import Floats, choice
from hopnet.progress import progress
from hopnet.studies.bench import cycles
from hopnet.studies.bench.coverage import Coverage, Selection, resistors_of
from hopnet.studies.bench.cues import (
    OWN,
    SAME_STATE,
    Cue,
    disagreement,
    jumpers_of,
    named_cues,
    steady_cues,
    typical_rests,
    usable,
)
from hopnet.studies.bench.inputs import input_steps
from hopnet.studies.bench.plan import BringUp, Reading, Readings, Step
from hopnet.studies.bench.spread import (
    ENGINE_ERROR,
    INSTANT,
    METER_ERROR,
    SUPPLY_ERROR,
    Spread,
    U,
    V,
    limits,
    loaded_by,
    pin_volts,
    with_built_in_models,
)

MAX_DEFAULT_SPICE_NEURONS = 64
MOST_STEPS, MOST_POTENTIALS = 6, 750
"""A plan has at most so many cues at rest, and fewer if that would take more readings of U than this."""
MOST_BOARDS, FEWEST_BOARDS, CYCLING_BOARDS = 1000, 200, 100


class _Typical(NamedTuple):
    """A board's run with typical parts: its pins' volts in LOAD and at the end, and what only ngspice gives."""

    run: Transient
    load: Floats
    end: Floats
    shared: dict[str, float]
    amps: dict[str, float]


def bring_up(board: Board, run: Run, engine: str | None = None) -> BringUp:
    """Plan the test of a board whose design starts with `run`.

    The `engine` runs the typical board. By default it is ngspice, where that is installed and quick enough.
    """
    if board.array:
        raise InputError("the test plan looks for wrong resistors, and cannot test a memristor array's cells")
    if engine is None:
        if board.network.size <= MAX_DEFAULT_SPICE_NEURONS or board.has_makers_model or board.beyond_equations:
            with suppress(NgspiceMissingError):
                return bring_up(board, run, "spice")
        return bring_up(board, run, "fast")
    # A board that the engine refuses, or a missing ngspice, should be known before the boards are drawn.
    engine_for(board, choice(engine, "engine", CIRCUIT_ENGINES))
    if board.beyond_equations:
        return _without_limits(board, run)
    return _Planner(board, run, engine).plan()


def _typical(board: Board, cue: Cue, duration: float | None, engine: str, timeout: float) -> _Typical:
    if engine == "fast":
        run = engine_for(board, engine).transient(Run(loaded_by(board, cue.jumpers), duration))
        load, end = pin_volts(board, run.potentials[[0, -1]], run.outputs[[0, -1]])
        return _Typical(run, load, end, {}, {})
    found = measure_board(board, cue.jumpers, duration, timeout)
    load, end = (
        np.array([[at.volts[net] for net in nets] for nets in _nets(board)]) for at in (found.load, found.rest)
    )
    return _Typical(
        found.transient, load, end, {net: found.load.volts[net] for net in board.test_nets}, found.load.amps
    )


def _nets(board: Board) -> list[list[str]]:
    return [board.nets("u"), board.nets("v")]


def _is_still(run: Transient) -> bool:
    return run.remaining_motion < SETTLED


def _without_limits(board: Board, run: Run) -> BringUp:
    cues = named_cues(board, run)
    found = [_typical(board, cue, 50.0, "spice", run.timeout) for cue in cues]

    def readings(volts: Floats) -> Readings:
        return {
            net: Reading(net, value) for net, value in zip(np.ravel(_nets(board)).tolist(), volts.flat, strict=True)
        }

    steps = tuple(
        Step(cue, each.run, readings(each.load), readings(each.end) if _is_still(each.run) else {})
        for cue, each in zip(cues, found, strict=True)
    )
    shared = {net: Reading(net, volts) for net, volts in found[0].shared.items()}
    reference, reason = board.beyond_equations or ("", "")
    caution = (
        f"The test plan has typical voltages and no limits, since the fast engine cannot follow {reference}: {reason}."
    )
    return BringUp("spice", 0, steps, shared, found[0].amps, [], [], (caution,))


class _Planner:
    """Limits come from drawn boards in the fast engine. They are widened by however far the typical board, in the
    chosen engine, lies from the fast engine's.
    """

    def __init__(self, board: Board, run: Run, engine: str) -> None:
        self.board, self.run, self.engine = board, run, engine
        self.model, size = with_built_in_models(board), board.network.size
        self.spread = Spread(self.model, int(np.clip(40_000 // size, FEWEST_BOARDS, MOST_BOARDS)))
        self.swing = board.swing_volts
        rails = (1 + SUPPLY_ERROR + METER_ERROR) * np.array([0.0, *board.supplies.values()])
        self.rails = float(rails.min()), float(rails.max())
        self.nets = np.array(_nets(board))
        self.count, self.agreed = 0, True

    def plan(self) -> BringUp:
        found, size = steady_cues(self.model, self.run), self.board.network.size
        coverage = Coverage(self.model, found.volts, found.deviations)
        needed = sum(cue.name == OWN or cue.name.startswith("Pattern") for cue in found.cues)
        best = coverage.best_states(needed, min(MOST_STEPS, MOST_POTENTIALS // size))
        cues, samples, typicals, shifts, restless = self._at_rest([found.cues[k] for k in best])
        steps, hidden, self.count = [], coverage.inputs != 0, 2 * size
        if cues:
            chosen = Coverage(self.model, np.median(samples, axis=0), samples.std(axis=0)).best_readings(samples)
            hidden = chosen.hidden
            self.count = size * (1 + len(cues)) + int(chosen.outputs.sum() + (chosen.bases >= 0).sum())
            volts = samples, np.array([each.end for each in typicals]), shifts
            steps = [Step(cue, typicals[k].run, {}, *self._step(k, chosen, volts)) for k, cue in enumerate(cues)]
        moving = found.moving or restless or (None if steps else named_cues(self.board, self.run)[0])
        # Motion that never repeats gives no limits, and takes ngspice minutes on a large board.
        if moving and (not steps or _typical(self.model, moving, cycles.DURATION, "fast", self.run.timeout).run.period):
            typicals.append(_typical(self.board, moving, cycles.DURATION, self.engine, self.run.timeout))
            spread = replace(self.spread, count=min(CYCLING_BOARDS, self.spread.count // 8))
            cycle = cycles.cycle_of(spread, typicals[-1].run, self.count)
            if cycle or not steps:
                steps.append(Step(moving, typicals[-1].run, cycle=cycle))
        steps[0] = replace(steps[0], load=self._in_load(steps[0], typicals[0]))
        shared, amps, cautions = self._shared(typicals[0]), typicals[0].amps, tuple(self._cautions(steps))
        fed, unread = input_steps(self.spread, steps[0].cue if steps[0].rest else None)
        blind = [*resistors_of(self.board, hidden), *unread], self._saturating(steps)
        return BringUp(self.engine, self.spread.count, tuple(steps), shared, amps, *blind, cautions, tuple(fed))

    def _step(self, k: int, chosen: Selection, volts: tuple[Floats, ...]) -> tuple[Readings, Readings]:
        """A step's readings at rest and its changes, from the drawn volts, the typical ones and the shifts."""
        wanted = np.array([np.ones_like(chosen.outputs[k]), chosen.outputs[k]])
        rest = self._readings(self.nets[wanted], *(each[..., k, wanted] for each in volts), possible=self.rails)
        neurons = np.flatnonzero(chosen.bases[k] >= 0)
        bases = chosen.bases[k, neurons]
        differences = (each[..., k, U, neurons] - each[..., bases, U, neurons] for each in volts)
        changes = self._readings(self.nets[U, neurons], *differences).values()
        return rest, {each.net: each._replace(base=base) for each, base in zip(changes, bases.tolist(), strict=True)}

    def _saturating(self, steps: list[Step]) -> list[int]:
        """The neurons whose limits on U reach the end of their amplifier's range in every state of rest."""
        amplifier, ground = self.model.node.amplifier, self.board.scale.ground
        bands = np.array([[step.rest[net][2:4] for net in self.nets[U]] for step in steps if step.rest]) - ground
        if not len(bands):
            return []
        return np.flatnonzero(((bands[..., 0] < amplifier.low) | (bands[..., 1] > amplifier.high)).all(axis=0)).tolist()

    def _at_rest(self, cues: list[Cue]) -> tuple[list[Cue], Floats, list[_Typical], Floats, Cue | None]:
        """The cues on which the drawn boards and the typical one agree; the drawn boards' readings; the typical runs;
        how far those end from the fast engine's; and a cue from which only the typical board keeps moving, if any.
        """
        if not cues:
            return [], np.empty(0), [], np.empty(0), None
        rests, own = self.spread.rests(jumpers_of(cues)), typical_rests(self.model, cues)
        doubts = disagreement(self.model, rests)
        kept, self.agreed = np.flatnonzero(usable(doubts)).tolist(), bool(doubts.min() <= 1)
        typicals: dict[int, _Typical] = {}
        with stoppable_threads() as threads, progress("bring-up") as advance:
            runs = threads.map(lambda k: self._rested(cues[k], float(own.time[k]) + 3), kept)
            for k, typical in zip(kept, runs, strict=True):
                typicals[k] = typical
                advance(len(typicals) / len(kept))
        restless = next((cues[k] for k in kept if not _is_still(typicals[k].run)), None)
        lowest, highest = rests.volts[:, :, V].min(axis=0), rests.volts[:, :, V].max(axis=0)
        kept = [
            k
            for k, each in typicals.items()
            if _is_still(each.run)
            and np.maximum(lowest[k] - each.end[V], each.end[V] - highest[k]).max() < SAME_STATE * self.swing
        ]
        shifts = np.array([typicals[k].end - own.volts[k] for k in kept])
        samples = self.spread.metered(rests.volts[:, kept])
        return [cues[k] for k in kept], samples, [typicals[k] for k in kept], shifts, restless

    def _rested(self, cue: Cue, expected: float) -> _Typical:
        """The typical run, for the `expected` time or, if it is still moving then, for long enough to show a cycle."""
        first = _typical(self.board, cue, expected, self.engine, self.run.timeout)
        return (
            first if _is_still(first.run) else _typical(self.board, cue, cycles.DURATION, self.engine, self.run.timeout)
        )

    def _in_load(self, step: Step, typical: _Typical) -> Readings:
        """The potentials test each cue's path. The outputs are read too if the board never rests to show them."""
        pins = slice(U, U + 1 if step.rest else V + 1)
        held = self.spread.metered(self.spread.rests(step.cue.jumpers[None], INSTANT).volts[:, 0, pins])
        shifts = typical.load[pins] - typical_rests(self.model, [step.cue], INSTANT).volts[0, pins]
        return self._readings(
            self.nets[pins].ravel(), held.reshape(len(held), -1), typical.load[pins].ravel(), shifts.ravel()
        )

    def _shared(self, typical: _Typical) -> Readings:
        drawn = self.spread.shared_volts()
        samples = self.spread.metered(np.column_stack(list(drawn.values())))
        middles = np.median(samples, axis=0)
        volts = np.array([typical.shared.get(net, middle) for net, middle in zip(drawn, middles, strict=True)])
        limited = self._readings(np.array(list(drawn)), samples, volts, volts - middles)
        return {net: Reading(net, value) for net, value in typical.shared.items()} | limited

    def _readings(
        self,
        nets: np.ndarray,
        samples: Floats,
        typical: Floats,
        shifts: Floats,
        *,
        possible: tuple[float, float] = (-np.inf, np.inf),
    ) -> Readings:
        """Readings whose limits lie within what is `possible`, and are rounded outward to a millivolt."""
        low, high = limits(samples, self.count)
        low, high = low + shifts.clip(max=0), high + shifts.clip(min=0)
        # A reading that differs from state to state has no tails: it lies between those states.
        extent = np.ptp(samples, axis=0)
        low = np.where(extent > self.swing, np.maximum(low, samples.min(axis=0) - 0.05 * extent), low)
        high = np.where(extent > self.swing, np.minimum(high, samples.max(axis=0) + 0.05 * extent), high)
        low = np.minimum(low.clip(*possible), typical) - ENGINE_ERROR * self.swing
        high = np.maximum(high.clip(*possible), typical) + ENGINE_ERROR * self.swing
        return {
            net: Reading.within(net, value, least, most)
            for net, value, least, most in zip(nets.tolist(), typical.tolist(), low, high, strict=True)
        }

    def _cautions(self, steps: list[Step]) -> Iterator[str]:
        if self.board.has_makers_model:
            yield (
                "The maker's model gave the typical voltages. The limits are those of the built-in model with its "
                "figures, widened by the gap between the two."
            )
        if not any(step.rest for step in steps):
            yield "Healthy boards come to no common state of rest, so the test plan has no readings at rest."
        elif not self.agreed:
            yield "Healthy boards rest in different states from every cue, so the limits catch only gross faults."
