"""A problem run from many starts, in the engine that the caller names. The answers are the network's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from inspect import signature
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous import annealer, noisy_annealer, ode
from hopnet.continuous.chnn import CHNN, MAX_GAIN
from hopnet.continuous.noise import noise_seed
from hopnet.continuous.run import Run
from hopnet.continuous.transient import Solver, Transient
from hopnet.engines.threads import one_blas_thread
from hopnet.errors import InputError
from hopnet.inputs import Floats, Seed, choice, flag, positive, suggestion, whole
from hopnet.network import check_size
from hopnet.problems.base import MAX_EFFORT, Answer, Problem, Setup, plain
from hopnet.problems.identification import Identification
from hopnet.progress import progress
from hopnet.schema import DEFAULT_TIMEOUT
from hopnet.units import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from hopnet.hardware.board import Board

MOST_NEURONS = {"ode": 10_000, "fast": 1024, "spice": 256}
MAX_OUTPUTS = 20_000_000
"""The runs times the neurons."""
MAX_RUNS = 1_000_000
SPICE_RUNS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """The runs of a problem's network, of which `best` is the best answer. `hopnet.solve` makes one.

    Attributes
    ----------
    setup : Setup
        The problem, its network, the gain and any annealing.
    engine : {"ode", "fast", "spice"}
        What ran it.
    u0, outputs : array
        The starting potentials and the final outputs, a row for each run.
    solver : Solver
        The method, its tolerance and its precision.
    board : Board or None
        The circuit, if the engine ran one.
    transients : sequence of Transient
        The waveforms, for problems that keep them.
    """

    setup: Setup
    engine: str
    u0: Floats
    outputs: Floats
    solver: Solver
    board: "Board | None" = None
    transients: Sequence[Transient] = ()

    @property
    def problem(self) -> Problem:
        return self.setup.problem

    @cached_property
    def costs(self) -> Floats:
        """How bad each run's answer is: less is better, and an invalid one is infinite."""
        return self.problem.costs(self.outputs)

    @property
    def best_run(self) -> int:
        return int(self.costs.argmin())

    @cached_property
    def best(self) -> Any:
        """The answer of the best run, which is an invalid one if no run is valid."""
        return self.answer(self.best_run)

    def answer(self, run: int) -> Answer:
        """The answer that one `run`, counted from 0, ended in."""
        return self.problem.decode(self.outputs[whole(run, "run", -self.runs, self.runs - 1)])

    @property
    def runs(self) -> int:
        return len(self.outputs)

    @property
    def valid_runs(self) -> int:
        return int(np.isfinite(self.costs).sum()) if self.succeeded else 0

    @property
    def best_runs(self) -> int:
        """How many runs gave an answer as good as the best."""
        return int((self.problem.matches(self.outputs, self.outputs[self.best_run]) > 0).sum())

    @property
    def succeeded(self) -> bool:
        """Whether the best run gave a valid answer. That does not prove it the best there is."""
        return bool(self.best.valid)

    @property
    def verdict(self) -> str:
        """Whether the job succeeded, and with what, in one sentence."""
        if self.succeeded:
            return f"Succeeded: the network gives {self.best}."
        return f"Failed: {'the network' if self.runs == 1 else 'no run is valid, and the first'} gives {self.best}."

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader should know about the problem, and about any circuit that ran."""
        if self.board is None:
            return self.problem.notes
        return (*self.problem.notes, *self.board.notes, *([self.setup.ramp.caveat] if self.setup.ramp else []))

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw the best answer and the spread of the runs, on `figure` or on a new one.

        The axes `ax` get the best answer alone; of an identification, the first state's coefficients.
        """
        from hopnet.plots.problems import VIEWS

        return VIEWS.draw(self, figure, ax)

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain data: what `hopnet solve --json` prints."""
        return {"problem": self.problem.KIND, "engine": self.engine, **self.best.to_dict()} | {
            "succeeded": self.succeeded,
            "fault": self.best.fault,
            "runs": self.runs,
            "valid_runs": self.valid_runs,
            "valid_share": self.valid_runs / self.runs,
            "best_runs": self.best_runs,
            "costs": [plain(cost) if np.isfinite(cost) else None for cost in self.costs],
            "solver": self.solver._asdict(),
            "neurons": self.problem.size,
            "gain": self.setup.gain,
            "duration": self.setup.duration,
            "noisy": self.setup.noisy,
            "controls": self.setup.ramp.controls if self.setup.ramp else [],
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        return f"<Solution ({self.engine}): {self.best}; {self.valid_runs:,} of {counted(self.runs, 'run')} valid>"


def solve(
    problem: Problem,
    *,
    runs: int | None = None,
    engine: str = "ode",
    anneal: bool = True,
    noisy: bool | None = None,
    effort: float = 1.0,
    gain: float | None = None,
    seed: Seed = 0,
    timeout: float = DEFAULT_TIMEOUT,
    board: "Board | None" = None,
    **parts: Any,
) -> Solution:
    """Solve an optimisation problem by running its network from many random starts.

    Parameters
    ----------
    problem : Problem
        Such as a `TSP`, a `MaxCut` or a `QUBO`.
    runs : int, optional
        The number of starts. By default what suits the problem, and at most 10 in ngspice.
    engine : {"ode", "fast", "spice"}
        The ideal equation; or a circuit, in hopnet's own model or in ngspice.
    anneal : bool
        If false, nothing changes during a run, as on an exported board.
    noisy : bool, optional
        Whether to anneal with noise. By default the `ode` engine does where that helps, and circuits do not.
    effort : float
        Multiplies the duration of the annealing.
    gain : float, optional
        The final gain. By default the problem's choice.
    seed : int or Generator
        For the starts and the noise.
    timeout : float
        The seconds after which a run of ngspice is stopped.
    board : Board, optional
        A circuit for this problem's network that is sized already.
    **parts
        Options of `design`, for the two engines that run a circuit.

    Returns
    -------
    Solution
        Its `best` is the best answer found, which is not proved to be the best there is.

    Examples
    --------
    >>> import hopnet
    >>> hopnet.solve(hopnet.TSP([[0, 0], [2, 1], [0, 1], [2, 0]])).best.length
    6.0
    """
    if not isinstance(problem, Problem):
        raise InputError("solve needs a problem; make one with hopnet.TSP(points) or hopnet.load_problem(kind, file)")
    _check_names(parts)
    engine = choice(engine, "engine", MOST_NEURONS)
    check_size(problem.size, MOST_NEURONS[engine], f"solving in the {engine} engine", "use the ode engine")
    usual = min(problem.usual_runs, SPICE_RUNS) if engine == "spice" else problem.usual_runs
    runs = whole(usual if runs is None else runs, "runs", most=min(MAX_OUTPUTS // problem.size, MAX_RUNS))
    anneal, effort = flag(anneal, "anneal"), positive(effort, "effort", MAX_EFFORT)
    with one_blas_thread():
        noisy = anneal and engine == "ode" and problem.noise_helps(effort) if noisy is None else flag(noisy, "noisy")
        setup = problem.chosen_setup(anneal, noisy, effort)
    if gain is not None:
        setup = replace(setup, gain=positive(gain, "gain", MAX_GAIN))
    u0 = setup.starts(runs, seed)
    if engine != "ode":
        return _on_board(setup, engine, _batch(setup, u0, timeout), board, parts)
    if parts or board:
        raise InputError(
            f"the ode engine runs no circuit, so it has no {next(iter(parts), 'board')}; use fast or spice"
        )
    if isinstance(setup.dynamics, noisy_annealer.SparseDynamics) and setup.ramp:
        ends = noisy_annealer.anneal(setup.dynamics, u0, setup.ramp, setup.duration, setup.gain)
        return Solution(setup, engine, u0, ends, noisy_annealer.SOLVER)
    batch = _batch(setup, u0, timeout)
    if isinstance(setup.dynamics, annealer.Dynamics) and not setup.noisy:
        with one_blas_thread():
            return Solution(setup, engine, u0, annealer.anneal(setup.dynamics, batch, setup.gain), annealer.SOLVER)
    chnn, transients = CHNN(setup.network, setup.gain, setup.activation), []
    with progress("runs") as advance:
        for run in batch.each():
            transients.append(ode.solve(chnn, run, 1e-9))
            advance(len(transients) / runs)
    return Solution(
        setup, engine, u0, np.array([run.final for run in transients]), transients[0].solver, None, transients
    )


def _batch(setup: Setup, u0: Floats, timeout: float) -> Run:
    return Run(u0, setup.duration, setup.ramp, timeout, seed=noise_seed(u0) if setup.noisy else 0)


def identify(time: ArrayLike, states: ArrayLike, inputs: ArrayLike | None = None, **options: Any) -> Solution:
    """Estimate A and B of the linear system `dx/dt = A x + B u` from samples, with a Hopfield network.

    Parameters
    ----------
    time : array
        The time of each sample. A and B come out in its unit.
    states, inputs : array
        x and u, with a row for each time. A system may have no inputs.
    **options
        Further arguments of `Identification` and of `solve`.

    Returns
    -------
    Solution
        Its `best` holds the estimates.
    """
    own = {key: options.pop(key) for key in options.keys() & signature(Identification).parameters.keys()}
    return solve(Identification(time, states, inputs, **own), **options)


def _check_names(parts: Mapping[str, Any]) -> None:
    """Refuse an argument that neither `solve` nor `design` has."""
    if parts:
        from hopnet.hardware.design import design

        known = [*signature(solve).parameters, *signature(design).parameters]
        for name in parts.keys() - known:
            raise InputError(f"solve has no argument {name!r}. {suggestion(name, known)}See help(hopnet.solve)")


def _on_board(setup: Setup, name: str, batch: Run, board: "Board | None", parts: Mapping[str, Any]) -> Solution:
    from hopnet.engines.noise import room_for_noise
    from hopnet.engines.simulate import engine_for
    from hopnet.hardware.board import as_board
    from hopnet.hardware.design import design

    if board is None:
        room = room_for_noise(CHNN(setup.network), batch.loudest)
        options = {**setup.circuit, **parts, "gain": setup.gain, "max_u0": max(np.abs(batch.u0).max(), room)}
        board = design(setup.network, **options)
    elif parts or getattr(as_board(board, "solve").network, "problem", None) is not setup.problem:
        raise InputError("a board that is given must be designed for this problem's network, and takes no other option")
    engine, setup = engine_for(board, name), replace(setup, gain=board.options.gain)
    if setup.dynamics:
        return Solution(setup, name, batch.u0, engine.final_outputs(batch), engine.solver(), board)
    kept = engine.each(engine.waveforms, batch)
    return Solution(setup, name, batch.u0, np.array([run.final for run in kept]), engine.solver(), board, kept)
