"""Design for yield: the board with the fewest and the loosest resistors that still recalls its patterns."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hopnet.continuous.run import Run
from hopnet.errors import HopnetError, InputError
from hopnet.hardware.board import Board
from hopnet.hardware.design import design
from hopnet.hardware.devices import Resistor
from hopnet.hardware.options import checked_option
from hopnet.hardware.parts import Block
from hopnet.hardware.synapses.factoring import factor
from hopnet.inputs import kind_of, positive
from hopnet.memory.patterns import Patterns, PatternsLike, as_patterns
from hopnet.memory.store import Memory, store
from hopnet.network import Network
from hopnet.progress import progress
from hopnet.studies.yields.batches import Runner
from hopnet.studies.yields.study import Share, Yield, plan_trials
from hopnet.studies.yields.trials import Tolerances
from hopnet.units import counted

USUAL, TIGHT = ("E96", 0.01), ("E192", 0.001)
LOOSER = (("E12", 0.1), ("E24", 0.05), ("E48", 0.02))
DRIVES = (2.0, 3.0, 6.0)
"""The gains tried, as multiples of the one at which the typical margin just spans the sigmoid."""
KEPT_SHARES = (0.25, 0.4, 0.6)
MAX_TARGET = 0.9999


@dataclass(frozen=True)
class Candidate:
    """One design that was tried, and its yield on as many boards as it took to decide."""

    rule: str
    resistors: int
    gain: float
    series: str
    tolerance: float
    share: Share
    synapses: str = "matrix"

    def __str__(self) -> str:
        kind = "" if self.synapses == "matrix" else f", {self.synapses}"
        return (
            f"the storage rule {self.rule}{kind}; {counted(self.resistors, 'weight resistor')} within "
            f"{100 * self.tolerance:g}% ({self.series}); gain {self.gain:g}"
        )


@dataclass(frozen=True, eq=False)
class Search:
    """The `best` candidate and its `board`, its yield `confirmed` on fresh draws, and all that were `tried`."""

    best: Candidate
    board: Board
    confirmed: Yield
    tried: tuple[Candidate, ...]
    pseudo_inverse_resistors: int


def design_for_yield(
    patterns: PatternsLike | Patterns | Memory,
    target: float = 0.99,
    *,
    damage: int | None = None,
    every_pattern: bool = False,
    tolerances: Tolerances | None = None,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    **circuit: Any,
) -> Search:
    """Search storage rules, sparsity, synapses, gain and tolerance for a board whose yield reaches `target`.

    Fewer resistors count first, then a looser tolerance; one below 1% is the last resort. A design is taken when the
    lower end of its 95% interval reaches the target, and its yield on fresh draws does too.

    Parameters
    ----------
    patterns : patterns or Memory
        As `store` takes them. A Memory's patterns are stored anew.
    target : float
        The share of boards that must work, up to 0.9999.
    damage, every_pattern, tolerances, seed, workers, scheduler
        As in `yield_study`. The search chooses the resistors' tolerance.
    **circuit
        Options of `design`, other than `gain` and `series`. Without `synapses`, the matrix and factors are both tried.

    Returns
    -------
    Search
        The `best` candidate and its `board`, its yield `confirmed` on fresh draws, and all that were `tried`.

    Raises
    ------
    HopnetError
        If no design reaches the target.
    """
    if positive(target, "the target yield") > MAX_TARGET:
        raise InputError(f"the target yield is {target:g}; give a share up to {MAX_TARGET:g}, such as 0.95 or 95%")
    if fixed := {"gain", "series"} & set(circuit):
        raise InputError(f"the search chooses the {fixed.pop()} itself; leave that option out")
    checked = _patterns_of(patterns)
    boards, runner = max(math.ceil(30 / (1 - target)), 512), Runner(workers, scheduler)
    tried: list[Candidate] = []

    if circuit.get("synapses") and checked_option("synapses", circuit["synapses"]) == "memristor":
        raise InputError(
            "the search saves resistors, and a memristor array's size is fixed; study it with hopnet array"
        )

    def study(board: Board, tolerance: float, count: int, seed: int) -> Yield:
        scatter = replace(tolerances or Tolerances(), resistor=tolerance)
        trials, names = plan_trials(
            board, Run.of(board.chnn), damage=damage, every_pattern=every_pattern, tolerances=scatter, seed=seed
        )
        return Yield(trials, runner.results(trials, count), runner, names)

    def attempt(rule: str, memory: Memory, synapses: str, grade: tuple[str, float]) -> Search | None:
        for drive in DRIVES:
            gain = float(f"{drive / np.median(memory.margins) / memory.half_span:.2g}")
            board = design(memory, gain=gain, series=grade[0], **circuit | {"synapses": synapses})
            for count in (max(boards // 24, 64), boards // 5, boards):
                share = study(board, grade[1], count, seed).share
                if share.value < target - math.sqrt(target * (1 - target) / count):
                    break
            tried.append(Candidate(rule, _resistors(board), gain, *grade, share, synapses))
            if (
                share.interval[0] >= target
                and (fresh := study(board, grade[1], boards, seed + 1)).share.value >= target
            ):
                return Search(tried[-1], board, fresh, (), 0)
        return None

    plans = _plans(checked, circuit.get("synapses") and checked_option("synapses", circuit["synapses"]))
    with progress("search") as advance:
        for grade in (USUAL, TIGHT):
            for k, plan in enumerate(plans):
                advance(k / len(plans))
                if found := attempt(*plan, grade):
                    looser = (attempt(*plan, each) for each in LOOSER if grade == USUAL)
                    reference = _resistors(design(store(checked), **circuit | {"synapses": "matrix"}))
                    found = next(filter(None, looser), found)
                    return replace(found, tried=tuple(tried), pseudo_inverse_resistors=reference)
    nearest = max(tried, key=lambda candidate: candidate.share.value, default=None)
    closest = f"; the nearest is {nearest}, at {nearest.share}" if nearest else ""
    raise HopnetError(
        f"no design reaches {target:.2%}{closest}. Lower the target or the damage, or store fewer patterns"
    )


def _patterns_of(given: PatternsLike | Patterns | Memory) -> Patterns:
    if isinstance(given, Patterns):
        return given
    if isinstance(given, Memory):
        return as_patterns(dict(zip(given.names, given.patterns, strict=True)), given.levels, given.shape)
    if isinstance(network := getattr(given, "network", given), Network):
        remedy = "pass its .network" if isinstance(network, Memory) else "for given weights, use hopnet.yield_study"
        raise InputError(f"design_for_yield needs patterns to store, and was given {kind_of(given)}; {remedy}")
    return as_patterns(given)


def _resistors(board: Board) -> int:
    """Those of the weights and thresholds, and those around any amplifiers that the synapses have."""
    around = (part for part in board.listed_parts if part.block == Block.SYNAPSES)
    return board.synapses.count(board.network) + sum(isinstance(part.device, Resistor) for part in around)


def _plans(patterns: Patterns, synapses: str | None) -> list[tuple[str, Memory, str]]:
    """Each rule's name and network with each kind of synapses that can build it, those with fewest resistors first."""
    plans, refusal = [], None
    for rule, memory in _memories(patterns):
        if synapses != "factored":
            plans.append((int(np.count_nonzero(memory.weights)), (rule, memory, synapses or "matrix")))
        if synapses in (None, "factored"):
            try:
                plans.append((factor(memory).resistors, (rule, memory, "factored")))
            except InputError as error:
                refusal = refusal or error
    if refusal and not plans:
        raise refusal
    return [plan for _, plan in sorted(plans, key=lambda entry: entry[0])]


def _memories(patterns: Patterns) -> Iterator[tuple[str, Memory]]:
    """Networks of many densities that hold every pattern."""
    found = {rule: store(patterns, rule) for rule in ("hebb", "storkey", "pseudo-inverse")}
    for rule in ("hebb", "pseudo-inverse"):
        bipolar = found[rule].with_levels("bipolar").weights
        for share in KEPT_SHARES:
            pruned = Network(np.where(np.abs(bipolar) >= np.quantile(np.abs(bipolar), 1 - share) - 1e-12, bipolar, 0.0))
            found[f"{rule}, largest {share:.0%}"] = Memory(pruned.with_levels(patterns.levels), patterns)
    for row_sum in np.unique(np.geomspace(1, max(patterns.high.shape[1] / 2.5, 1), 9).round(1)).tolist():
        with suppress(InputError):  # too large for the linear program, or impossible with a zero diagonal
            sparse = store(replace(patterns, levels="bipolar"), "margin", row_sum=row_sum)
            found[f"margin, row sum {row_sum:g}"] = Memory(
                sparse.with_levels(patterns.levels), patterns, "margin", sparse.settings
            )
    return ((name, memory) for name, memory in found.items() if memory.margins.min() > 0)
