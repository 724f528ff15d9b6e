"""The folder that `hopnet run` writes."""

import json
from dataclasses import asdict, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from hopnet.continuous.run import Run
from hopnet.designfile.design import Design, design_of
from hopnet.engines.simulate import engine_for
from hopnet.engines.spice.margins import PhaseMargin, phase_margins
from hopnet.engines.spice.pool import keeping_pace, meanwhile
from hopnet.engines.spice.raw import raw_text
from hopnet.errors import SpiceError
from hopnet.hardware.board import Board
from hopnet.hardware.savings import savings
from hopnet.inputs import instance
from hopnet.report.run import report_html, stamp, traces_csv
from hopnet.studies.budget import Budget, budget, causes_engine
from hopnet.studies.compare import Comparison
from hopnet.studies.remedies import advice
from hopnet.studies.trained.inference import Inference
from hopnet.workflows.folders import write_folder
from hopnet.workflows.inference import save_inference

FILES = ("circuit.cir", "traces.csv", "traces.raw", "result.json", "report.html")
MAX_SAVED_TIMES = 50_000
OPERATING_POINT_SECONDS = 10.0
SLOW_IMPORTS = (
    "scipy.integrate",
    "scipy.interpolate",
    "matplotlib.backends.backend_svg",
    "hopnet.plots.comparison",
    "hopnet.report.page",
)
"""What is needed only once ngspice has finished."""


def run_design(
    design: Design, engine: str, with_budget: bool | None, timeout: float
) -> tuple[Comparison, Budget | None]:
    """A design's comparison and its error budget. By default there is a budget if the board comes to rest."""
    board = design.board
    flawed = bool(board.array) or not board.options.ideal
    restful = board.network.symmetric and not (design.noise or design.inputs or board.chnn.products)
    likely = flawed and (restful if with_budget is None else with_budget)
    with meanwhile(lambda: _load_ahead(board, likely)):
        metered = likely and engine == "spice" and not board.options.ideal
        result = design.compare(engine=engine, timeout=timeout, metered=metered)
    wanted = flawed and (result.circuit.settled if with_budget is None else with_budget)
    return result, budget(result, timeout=timeout) if wanted else None


def _load_ahead(board: Board, for_budget: bool) -> None:
    for module in SLOW_IMPORTS:
        import_module(module)
    _ = board.findings  # the board keeps them
    if for_budget and causes_engine(board, "spice") == "fast" and not board.has_makers_model:
        engine_for(board, "fast").waveforms(Run.of(board.chnn, duration=0.01))


def save_run(
    result: Comparison | Inference,
    folder: str | Path,
    *,
    design: Design | None = None,
    budget: Budget | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Write a run's deck, traces, figures and report, and the design file that repeats it.

    Parameters
    ----------
    result : Comparison or Inference
        From `compare` or `infer`.
    folder : str or Path
        Where the files go. It is made if need be.
    design : Design, optional
        The design that was run, for its name and its notes. By default one is made from the board.
    budget : Budget, optional
        An error budget to include.
    force : bool
        Replace a file that hopnet did not write, or that was edited since.

    Returns
    -------
    dict
        The figures that result.json holds.

    Examples
    --------
    >>> import hopnet
    >>> result = hopnet.compare(hopnet.design([[0, 1], [1, 0]]), [1, 0.5])
    >>> hopnet.save_run(result, "results")["max_error"] == result.max_error
    True
    """
    if isinstance(result, Inference):
        return save_inference(result, Path(folder), design, force)
    instance(result, Comparison, "save_run", "make one with hopnet.compare")
    asked = result.deck.run
    design = design or design_of(
        result.board,
        u0=asked.u0,
        duration=asked.longest,
        seed=result.seed,
        inputs=asked.inputs,
        noise=asked.noise or None,
        ramp=asked.ramp,
    )
    design = design.resolved(result.board)
    margins, remarks = _margins(result)
    mending = advice(result, budget)
    remarks += (mending.text,) if mending else ()
    notes = (*design.file_notes, *design.board_notes, *result.verdict.notes, *remarks, *savings(result.board))
    verdict = replace(result.verdict, notes=tuple(dict.fromkeys(notes)))
    figures = stamp(design) | result.to_dict() | verdict.to_dict()
    figures["budget"] = budget and budget.to_dict()
    figures["remedy"] = (mending and mending.remedy) or None
    figures["count"] = None if result.board.options.ideal else asdict(result.board.count)
    figures["phase_margins"] = [asdict(margin) for margin in margins]
    run, ode = (each.thinned(MAX_SAVED_TIMES) for each in (result.circuit, result.ode))
    contents = (
        result.deck.text,
        traces_csv(replace(result, circuit=run, ode=ode)),
        raw_text(result.deck, run),
        json.dumps(figures, indent=1) + "\n",
        report_html(result, verdict, design, budget, margins),
    )
    write_folder(Path(folder), design, dict(zip(FILES, contents, strict=True)), force)
    return figures


def _margins(result: Comparison) -> tuple[tuple[PhaseMargin, ...], tuple[str, ...]]:
    """The phase margins of a board that ran in ngspice, or a note of why its maker's model gives none."""
    board, timeout = result.board, result.deck.run.timeout
    if result.circuit.engine != "spice" or result.deck.edits:  # the margins are those of the board's own loops
        return (), ()
    if not board.has_makers_model:
        return phase_margins(board, timeout=timeout), ()
    try:
        with keeping_pace(OPERATING_POINT_SECONDS):
            return phase_margins(board, timeout=timeout), ()
    except SpiceError as error:
        if error.deck_path:
            error.deck_path.unlink()
        cause = (
            "ngspice cannot solve the amplifiers' loops with this maker's model, so their phase margins are not given."
        )
        return (), (f"{cause} The design checks estimate them from the model's measured figures.",)
