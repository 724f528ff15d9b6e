"""Between designs and solving: the problem that a source names, and the design that repeats a solution's best run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from hopnet.continuous.noise import noise_seed
from hopnet.designfile.design import Design, design_arguments
from hopnet.designfile.load import is_design, load
from hopnet.designfile.pinning import changed_options, under_conditions
from hopnet.designfile.ramps import own_ramp
from hopnet.errors import InputError
from hopnet.files.notes import tell
from hopnet.hardware.design import MAX_BOARD_NEURONS
from hopnet.network import check_size
from hopnet.problems.base import Problem, ProblemNetwork
from hopnet.readers.problems.load import READERS, load_problem, make_problem
from hopnet.readers.tables.cells import Notation
from hopnet.readers.tables.reader import Reader
from hopnet.schema import CIRCUIT_KEYS, MODEL_FILES, MODEL_KEYS
from hopnet.studies.problems.solving import Solution


def find_problem(
    kind: str, source: str, settings: Mapping[str, Any], decimal: str | None = None, encoding: str | None = None
) -> tuple[Problem, dict[str, Any]]:
    """The problem in a file or a design, with the arguments of `solve` that a design gives, its pinned `board` too.

    A problem that has no kind of file takes its signal as the source itself.
    """
    if kind not in READERS and not source.lower().endswith(".toml") and source != kind:
        if (signal := Notation().number(source)) is None:
            raise InputError(f"{source!r} is no number; give the signal, such as 11.3, or a design file")
        return make_problem(kind, {"signal": signal, **settings}, Reader()), {}
    if not is_design(source):
        return load_problem(kind, source, decimal=decimal, encoding=encoding, **settings), {}
    design = load(source, decimal=decimal, encoding=encoding)
    if not isinstance(design.network, ProblemNetwork) or kind != design.network.problem.KIND:
        raise InputError(f'{source} is no design with problem = "{kind}"; give one that is, or a file of data')
    design.check_quiet("solve, which has --noisy for annealing with noise,")
    if own_ramp(design):
        raise InputError(f"solve anneals in its own way, and {source} has a ramp; delete that key, or use hopnet run")
    problem = design.network.problem
    stored = design.circuit | {"anneal": design.ramp is not None, "effort": design.effort, "seed": design.seed}
    stored["noisy"] = bool(design.ramp and design.ramp.noisy)
    if settings:
        problem = make_problem(kind, problem.instance() | dict(settings), Reader())
        del stored["gain"]
    elif design.pinned:
        stored["board"] = design.board
    return problem, stored


def solve_arguments(stored: dict[str, Any], given: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A design's `stored` keys under those that the caller has `given`; and the arguments of `solve` that they make."""
    stored, parts = dict(stored), CIRCUIT_KEYS + MODEL_KEYS
    if given.get("noisy"):
        given = {"anneal": True} | given
    if given.get("anneal", stored.get("anneal")) != stored.get("anneal"):
        stored.pop("noisy", None)
    board = stored.pop("board", None)
    same_run = all(given.get(key, stored.get(key)) == stored.get(key) for key in ("anneal", "noisy"))
    if not same_run:
        stored.pop("gain", None)  # it suits the other way of running
    if given["engine"].casefold() == "ode":
        stored, board = {key: value for key, value in stored.items() if key == "gain" or key not in parts}, None
    keys = stored | given
    if board and same_run and not changed_options(board.options, keys) and not given.keys() & set(MODEL_KEYS):
        pinned = {"board": under_conditions(board, keys)}
        return keys, {key: value for key, value in keys.items() if key not in parts} | pinned
    if board:
        tell("This is a new board, and not the one that the design pins: an option changed.")
    return keys, design_arguments(keys)


def check_design_size(problem: Problem) -> None:
    check_size(problem.size, MAX_BOARD_NEURONS, "a design", "leave out -o")


def solved_design(solution: Solution, name: str, arguments: Mapping[str, Any]) -> Design:
    """The design that starts where the best run did. `arguments` are those that the solution was made with.

    No other solver can retrace a run of the noisy annealer, so its design starts where that run ended.
    """
    setup, circuit = solution.setup, {key: arguments[key] for key in CIRCUIT_KEYS + MODEL_KEYS if key in arguments}
    circuit |= {key: str(Path(circuit[key]).expanduser().absolute()) for key in MODEL_FILES if key in circuit}
    if setup.noisy and solution.board is None:
        steady, end = solution.problem.setup(anneal=False), solution.outputs[solution.best_run]
        tell("No other engine can retrace a run with noise, so the design starts from the answer and is not annealed.")
        return Design(
            steady.network,
            name,
            f"{solution.problem}. The start is where annealing with noise ended, with {solution.best}.",
            start=np.where(end > steady.network.middle, 1.0, steady.network.low),
            circuit={**steady.circuit, "gain": setup.gain},
        )
    design = Design(
        setup.network,
        name,
        f"{solution.problem}. In the {solution.engine} engine this start gave {solution.best}.",
        u0=solution.u0[solution.best_run],
        circuit={**setup.circuit, **circuit, "gain": setup.gain},
        seed=noise_seed(solution.u0) + solution.best_run if setup.noisy else 0,
        ramp=setup.ramp,
        effort=arguments.get("effort", 1.0),
    )
    return design.resolved(solution.board) if solution.board else design
