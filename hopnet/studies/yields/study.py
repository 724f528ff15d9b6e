"""The share of boards that work when their parts scatter."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.drive import Inputs
from hopnet.continuous.ode import solve
from hopnet.continuous.products import refuse_products
from hopnet.continuous.ramp import Ramp
from hopnet.continuous.run import Run
from hopnet.engines.spice.deck import Deck, write_deck
from hopnet.engines.threads import stoppable_threads
from hopnet.errors import InputError
from hopnet.feedforward.as_network import ModelNetwork
from hopnet.hardware.board import Board, as_board
from hopnet.inputs import whole
from hopnet.memory.store import Memory
from hopnet.schema import DEFAULT_TIMEOUT
from hopnet.studies.trained.samples import SampleSet
from hopnet.studies.yields.batches import Runner
from hopnet.studies.yields.keeping import MotionTrials
from hopnet.studies.yields.scoring import ScoringTrials
from hopnet.studies.yields.tracking import TrackingTrials
from hopnet.studies.yields.trials import Tolerances, Trials
from hopnet.units import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_BOARDS = 100_000_000
TOLERANCE_STEPS = (0.001, 0.01, 0.02, 0.05, 0.1, 0.2)
BLAME_BOARDS = 1000


@dataclass(frozen=True)
class Share:
    """`passed` of `boards`."""

    passed: int
    boards: int

    @classmethod
    def of(cls, results: np.ndarray) -> "Share":
        return cls(int(results["passed"].sum()), len(results))

    @property
    def value(self) -> float:
        return self.passed / self.boards

    @property
    def interval(self) -> tuple[float, float]:
        """The exact (Clopper-Pearson) 95% confidence interval."""
        from scipy.special import betaincinv

        failed = self.boards - self.passed
        low = betaincinv(self.passed, failed + 1, 0.025) if self.passed else 0.0
        return float(low), float(betaincinv(self.passed + 1, failed, 0.975) if failed else 1.0)

    def to_dict(self) -> dict[str, Any]:
        return {"yield": self.value, "interval": list(self.interval), "boards": self.boards}

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.value:.2%} of {counted(self.boards, 'board')} (95% interval {low:.2%} to {high:.2%})"


@dataclass(frozen=True, eq=False, repr=False)
class Yield:
    """The result of a Monte Carlo yield study, whose `share` is the yield. `hopnet.yield_study` makes one.

    Attributes
    ----------
    trials : Trials
        The nominal board, the tolerances, the seed and the test that each board must pass.
    results : structured array
        A record for each board, by its number: `passed`, `pattern`, `margin`, `time` (in time constants), and in
        `recalled` a packed bit for each of its cues.
    runner : Runner
        Where further studies of the same boards run.
    names : tuple of str
        The names of the patterns that were tested.
    """

    trials: Trials
    results: np.ndarray
    runner: Runner
    names: tuple[str, ...]

    @property
    def share(self) -> Share:
        return Share.of(self.results)

    @property
    def spread(self) -> dict[str, Any] | None:
        """For a trained model, the boards' `figure` (accuracy, agreement or largest error) from the least to the most.

        `results["score"]` has each board's own.
        """
        return self.trials.spread(self.results)

    @property
    def by_pattern(self) -> dict[str, Share]:
        """For each pattern, the share that recall it of the boards that were tested on it."""
        shares = {}
        for k, name in enumerate(self.names):
            if self.trials.every_pattern:
                recalled = self.results["recalled"][:, k // 8] & (0x80 >> k % 8)
                shares[name] = Share(int(np.count_nonzero(recalled)), len(recalled))
            elif len(own := self.results[self.results["pattern"] == k]):
                shares[name] = Share.of(own)
        return shares

    def _varied(self, label: str, boards: int | None, **changes: Any) -> Share:
        count = boards or min(len(self.results), max(len(self.results) // 10, 50), 500)
        return Share.of(self.runner.results(replace(self.trials, **changes), count, label))

    def against_tolerance(self, shares: Iterable[float] | None = None, boards: int | None = None) -> dict[float, Share]:
        """The yield at each of the resistor tolerances `shares` (0.01 is 1%), from the same draws scaled.

        Each is found from `boards` boards; by default fewer than the study had. By default the `shares` run from 0.1%
        to 20%, and include the study's own, with its own result.
        """
        scatter = self.trials.tolerances
        return {
            x: self.share
            if x == scatter.resistor and boards is None
            else self._varied(f"tolerance {x:.1%}", boards, tolerances=replace(scatter, resistor=x))
            for x in (sorted({*TOLERANCE_STEPS, scatter.resistor or 0.0}) if shares is None else shares)
        }

    def against_damage(self, counts: Iterable[int] | None = None, boards: int | None = None) -> dict[int, Share]:
        """The yield over all stored patterns for each of the `counts` of wrong cue bits, from `boards` boards each.

        Empty unless the network is a Memory.
        """
        memory = self.trials.board.network
        if not isinstance(memory, Memory) or self.trials.run.inputs:
            return {}
        counts = sorted({round(memory.size * x) for x in np.linspace(0, 0.4, 6)}) if counts is None else counts
        return {k: self._varied(f"{k} wrong", boards, targets=memory.patterns, damage=k) for k in counts}

    def critical_parts(self, most: int = 10) -> dict[str, float]:
        """The parts that matter most, with how far each lies from nominal on failing boards, in standard deviations.

        Where few fail, those with the least margin count too. Up to `most` are listed, if they stand out from chance.
        """
        failed, count = int((~self.results["passed"]).sum()), len(self.results)
        # Of a design that mostly fails, the boards that pass say more, with the opposite sign.
        sign = 1 if 2 * failed <= count else -1
        taken = min(
            max(min(failed, count - failed), count // 20),
            BLAME_BOARDS,
            2**25 // self.trials.board.synapses.deviate_count,
        )
        if taken < 5:
            return {}
        order = np.argsort(sign * self.results["margin"], kind="stable")[: max(taken, min(failed, count - failed))]
        deviates = self.trials.deviates(np.sort(order)[:taken].tolist())
        chance = (math.sqrt(2 * math.log(sum(group[0].size for group in deviates.values()))) + 0.7) / math.sqrt(taken)
        found = {}
        for group, values in deviates.items():
            shifts = sign * values.mean(axis=0)
            for place in np.flatnonzero(np.abs(shifts) > chance).tolist():
                if name := self.trials.part_name(group, place):
                    found[name] = float(shifts[place])
        return dict(sorted(found.items(), key=lambda entry: -abs(entry[1]))[:most])

    def netlist(self, number: int) -> Deck:
        """The deck of the drawn board with this `number`, with the cue on which it did worst."""
        return board_netlist(self.trials, number)

    def marginal_boards(self, count: int) -> list[int]:
        """The `count` boards whose margins are nearest to zero, the nearest first. Of equals, the slowest leads."""
        return self._by_margin[:count].tolist()

    def boards_to_confirm(self, count: int) -> list[int]:
        """The `count` most marginal boards.

        Where those all pass, or all fail, the last gives way to the nearest that does not, so that both verdicts get a
        second opinion.
        """
        picks, passed = self.marginal_boards(count), self.results["passed"][self._by_margin]
        other = int(np.argmax(passed != passed[0]))
        if other >= count > 1:
            picks[-1] = int(self._by_margin[other])
        return picks

    @cached_property
    def _by_margin(self) -> np.ndarray:
        return np.lexsort((-self.results["time"], np.abs(self.results["margin"])))

    def confirm(self, numbers: Iterable[int], timeout: float = DEFAULT_TIMEOUT) -> dict[int, bool]:
        """Whether each of the boards with these `numbers` passes in ngspice, which gets `timeout` seconds a run."""

        def passes(number: int) -> bool:
            return self.trials.passes_in_ngspice(number, float(self.results["time"][number]) + 2, timeout)

        numbers = list(numbers)
        with stoppable_threads() as threads:
            return dict(zip(numbers, threads.map(passes, numbers), strict=True))

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw the yield by pattern, by cue damage and by resistor tolerance, on `figure` or on a new one.

        The axes `ax` get the last alone. This runs the smaller studies that the curves need.
        """
        from hopnet.plots.yields import VIEWS

        return VIEWS.draw(self, figure, ax)

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain data, for JSON."""
        return self.share.to_dict() | {
            "engine": "fast",
            "seed": self.trials.seed,
            "damage": self.trials.damage,
            "motion": self.trials.kind if isinstance(self.trials, MotionTrials) else None,
            "tolerances": asdict(self.trials.tolerances),
            "by_pattern": {name: share.to_dict() for name, share in self.by_pattern.items()},
            "spread": self.spread,
            "first_failures": np.flatnonzero(~self.results["passed"])[:100].tolist(),
        }

    def __repr__(self) -> str:
        return f"<Yield: {self.share}>"


def board_netlist(trials: Trials, number: int) -> Deck:
    """The deck of one drawn board, with the cue on which it does worst."""
    patterns, cues = trials.cues(whole(number, "a board's number", least=0))
    (result,) = trials.results(range(number, number + 1))
    u0, duration = cues[patterns.index(result["pattern"])], trials.run.duration or float(result["time"]) + 2
    return write_deck(
        trials.specimen(number), replace(trials.run, u0=u0, duration=duration), f"board {number}", every_part=True
    )


def plan_trials(
    board: Board,
    run: Run,
    *,
    damage: int | None = None,
    every_pattern: bool = False,
    tolerances: Tolerances | None = None,
    seed: int = 0,
    samples: ArrayLike | None = None,
    targets: ArrayLike | None = None,
) -> tuple[Trials, tuple[str, ...]]:
    """The trials that the arguments of `yield_study` describe, and the names of their targets."""
    network, scatter, seed = board.network, (tolerances or Tolerances()).resolved(board), whole(seed, "seed", least=0)
    damaged = damage is not None or every_pattern
    if samples is not None:
        if damaged or run.inputs:
            raise InputError(
                "with samples, a board's inputs are those samples; leave out other inputs and damaged cues"
            )
        return ScoringTrials.of(SampleSet.of(board, samples, targets, "yield_study"), scatter, seed), ()
    if isinstance(network, ModelNetwork) and not run.inputs:
        raise InputError("a trained model's boards are tested on samples; give samples and targets, or --samples FILE")
    if run.inputs and damaged:
        raise InputError("with inputs a board is held to the equation, and not to patterns; leave out the damaged cues")
    if run.driven:
        return TrackingTrials.of(board, scatter, seed, run), ()
    run = run.lasting(None)  # every board runs until it rests
    if isinstance(network, Memory) and not run.inputs and (damaged or not run.cued):
        wrong = round(network.size / 10) if damage is None else whole(damage, "damage", 0, network.size)
        return Trials(board, scatter, seed, network.patterns, run, wrong, every_pattern), network.names
    if damaged:
        raise InputError("damaged cues need stored patterns; give a design file with patterns, or a cue with --start")
    if isinstance(network, Memory) and not run.inputs:
        k = int(((network.patterns - network.middle) @ run.u0).argmax())
        return Trials(board, scatter, seed, network.patterns[[k]], run), (network.names[k],)
    ideal = solve(board.chnn, run)
    if moving := MotionTrials.of(board, scatter, seed, ideal):
        return moving, ()
    if not ideal.settled or ideal.on_saddle.any():
        raise InputError("from this start the ideal equation reaches no stable state for boards to match; try another")
    return Trials(board, scatter, seed, ideal.final[None], run), ()


def yield_study(
    board: Board,
    start: ArrayLike | None = None,
    *,
    boards: int = 1000,
    u0: ArrayLike | None = None,
    v0: ArrayLike | None = None,
    damage: int | None = None,
    every_pattern: bool = False,
    tolerances: Tolerances | None = None,
    seed: int = 0,
    ramp: Ramp | None = None,
    inputs: "Inputs | None" = None,
    duration: float | None = None,
    samples: ArrayLike | None = None,
    targets: ArrayLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    checkpoint: str | Path | None = None,
) -> Yield:
    """Find the share of built boards that work: a Monte Carlo study of part tolerances, in the fast engine.

    A Memory's board passes when it recalls the stored pattern nearest to the cue. A problem's board passes when its
    answer is as good as the ideal equation's, and any other when it ends where that does. With inputs that vary,
    it passes when it follows the equation throughout. Where the equation cycles by itself or is chaotic, it passes
    when it keeps that kind of motion.

    Parameters
    ----------
    board : Board
        The nominal circuit.
    start : array, optional
        The cue: a level for each neuron, from low to high, with the middle for "unknown". It is scaled into starting
        potentials, so a cue of 0.8 does not start an output at 0.8.
    u0 : array, optional
        The starting potentials themselves, in place of a cue.
    v0 : array, optional
        The starting outputs themselves, in place of a cue.
    boards : int
        How many boards are drawn.
    damage : int, optional
        Each board of a Memory gets one of the patterns as its cue, with this many bits wrong. That is also done when no
        cue is given, with a tenth of the bits.
    every_pattern : bool
        Test each board on all the patterns.
    tolerances : Tolerances, optional
        How the parts scatter. By default as the board's resistor series and op-amp do.
    seed : int
        With a board's number, it fixes that board's parts and cues.
    inputs : signals, optional
        `s(t)`, for a board with `input_weights`: for each input a number, a `Sine`, a `Pulse` or a `Tabulated`; or a
        table with the time first.
    duration : float, optional
        In time constants, for inputs that vary. Without those, every board runs until it rests.
    samples, targets : array, optional
        For a trained model's board, `X` and any `y` as `infer` takes them. A board passes if it loses at most one point
        of accuracy, or stays within 5% of a regressor's range. The result's `spread` has the boards' figures.
    ramp : Ramp, optional
        Anneals every run, with ideal controls.
    workers : int, optional
        The number of local threads. Neither this nor the next two change the results.
    scheduler : str, optional
        The address of a Dask cluster to run on.
    checkpoint : str or Path, optional
        A folder from which an interrupted study resumes.

    Returns
    -------
    Yield
        Its `share` has the yield and its 95% confidence interval.

    Examples
    --------
    >>> import hopnet
    >>> board = hopnet.design(hopnet.store([[1, 1, 1, -1, -1, -1], [1, -1, 1, -1, 1, -1]]))
    >>> hopnet.yield_study(board, boards=50, damage=0).share.value
    1.0
    """
    board, count = as_board(board, "yield_study"), whole(boards, "boards", most=MAX_BOARDS)
    refuse_products(board.options.products, "a yield study")
    run = Run.of(board.chnn, start, u0=u0, v0=v0, seed=seed, ramp=ramp, inputs=inputs, duration=duration)
    trials, names = plan_trials(
        board,
        run,
        damage=damage,
        every_pattern=every_pattern,
        tolerances=tolerances,
        seed=seed,
        samples=samples,
        targets=targets,
    )
    runner = Runner(workers, scheduler, None if checkpoint is None else Path(checkpoint))
    return Yield(trials, runner.results(trials, count), runner, names)
