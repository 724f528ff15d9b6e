"""The folders that `hopnet dynamics` and `hopnet orbits` write."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from hopnet.designfile.design import Design, design_of
from hopnet.hardware.design import design as size_board
from hopnet.inputs import instance
from hopnet.plots import dynamics as views
from hopnet.plots.style import render
from hopnet.report import dynamics as told
from hopnet.report.page import page
from hopnet.report.run import stamp
from hopnet.studies.dynamics.measure import Dynamics
from hopnet.studies.dynamics.orbits import Orbits
from hopnet.workflows.folders import write_folder

_STEMS = ("portraits", "section", "power", "exponents")
DYNAMICS_FILES = (*(f"{stem}.{kind}" for stem in _STEMS for kind in ("pdf", "csv")), "dynamics.json", "dynamics.html")
ORBITS_FILES = ("orbits.pdf", "orbits.csv", "motions.csv", "orbits.json", "orbits.html")
COLUMN_INCHES, PAGE_INCHES = 3.4, 7.0
PAPER: Any = {"font.size": 8, "pdf.fonttype": 42}
"""Journals ask for small type, in fonts that are embedded as TrueType."""


def save_dynamics(
    result: Dynamics, folder: str | Path, *, design: Design | None = None, force: bool = False
) -> dict[str, Any]:
    """Write the portraits, the section, the power spectrum and the exponents, each as a PDF and a CSV, and a report.

    Parameters
    ----------
    result : Dynamics
        From `dynamics`.
    folder : str or Path
        Where the files go. It is made if need be.
    design : Design, optional
        The design that was measured, for its name and its notes. By default one is made from the result.
    force : bool
        Replace a file that hopnet did not write, or that was edited since.

    Returns
    -------
    dict
        The figures that dynamics.json holds.

    Examples
    --------
    >>> import hopnet
    >>> hopnet.save_dynamics(hopnet.dynamics([[1, 3], [-3, 1]]), "spiral")["outcome"]
    {'ode': 'cycle'}
    """
    instance(result, Dynamics, "save_dynamics", "make one with hopnet.dynamics")
    board = result.board or size_board(result.chnn, ideal=True)
    design = (design or design_of(board, u0=result.run.u0, inputs=result.run.inputs)).resolved(board)
    rows = 3 if len(result.neurons) == 3 else 1
    files: dict[str, str | bytes] = {
        "portraits.pdf": _pdf(
            lambda figure: views.all_portraits(result, figure), COLUMN_INCHES * len(result.motions), 2.6 * rows
        ),
        "section.pdf": _pdf(lambda figure: views.section(result, figure.subplots())),
        "power.pdf": _pdf(lambda figure: views.power(result, figure.subplots())),
        "exponents.pdf": _pdf(lambda figure: views.exponents(result, figure.subplots())),
        **told.motion_tables(result, views.DRAWN_SAMPLES),
    }
    caption = (
        "The lasting motion, with the start left out. A cross marks an unstable equilibrium, and a dot a stable one."
    )
    caption = "A dot marks the state of rest." if views.all_rest(result) else caption
    tables = {
        "Lyapunov exponents": told.exponent_rows(result),
        "Equilibria": told.equilibrium_rows(result),
    }
    return _save("dynamics", result, folder, design, force, files, told.motion_lines(result), caption, tables)


def save_orbits(
    result: Orbits, folder: str | Path, *, design: Design | None = None, force: bool = False
) -> dict[str, Any]:
    """Write an orbit diagram as a PDF, its points and its exponents as CSV, and a report.

    Parameters
    ----------
    result : Orbits
        From `orbits`.
    folder : str or Path
        Where the files go. It is made if need be.
    design : Design, optional
        The design that was varied, for its name and its notes. By default one is made from the result.
    force : bool
        Replace a file that hopnet did not write, or that was edited since.

    Returns
    -------
    dict
        The figures that orbits.json holds.

    Examples
    --------
    >>> import hopnet
    >>> hopnet.save_orbits(hopnet.orbits([[1, 3], [-3, 1]], "gain", [0.5, 2]), "spiral-orbits")["motion"]
    [['fixed point'], ['cycle']]
    """
    instance(result, Orbits, "save_orbits", "make one with hopnet.orbits")
    board = result.board or size_board(result.chnn, ideal=True)
    design = (design or design_of(board, u0=result.u0[0], inputs=result.inputs)).resolved(board)
    files: dict[str, str | bytes] = {"orbits.pdf": _pdf(result.plot, PAGE_INCHES, 5.0), **told.orbit_tables(result)}
    caption = (
        "Above: the peaks of one neuron's potential in the lasting motion, or its value at rest. Below: the largest "
        "Lyapunov exponent, which is positive for chaos, zero for a cycle and negative at rest."
    )
    tables = {"Kinds of motion, from the first start": told.stretch_rows(result, 100)}
    return _save("orbits", result, folder, design, force, files, told.orbit_lines(result), caption, tables)


def _pdf(draw: Callable[[Figure], object], width: float = COLUMN_INCHES, height: float = 2.8) -> bytes:
    with rc_context(PAPER):
        draw(figure := Figure((width, height), layout="constrained"))
        return render(figure, "pdf")


def _save(
    command: str,
    result: Dynamics | Orbits,
    folder: str | Path,
    design: Design,
    force: bool,
    files: dict[str, str | bytes],
    lines: list[str],
    caption: str,
    tables: dict[str, list[list[str]]],
) -> dict[str, Any]:
    about_board = design.notes if result.has_circuit else design.file_notes
    notes = [
        note
        for note in dict.fromkeys([*about_board, *result.notes])
        if not (design.ramp and note == design.ramp.caveat)
    ]
    notes += ["This design anneals. These runs hold their gain, as the exported board does."] * bool(design.ramp)
    figures = stamp(design) | result.to_dict() | {"notes": notes}
    overview = result.plot(Figure((11, 7.6), layout="constrained"))
    shown = {"lines": lines, "caption": caption, "tables": tables, "notes": notes, "files": sorted(files)}
    board = design.board if result.has_circuit else None
    html = page(
        "dynamics.html",
        board=board,
        command=command,
        design=design,
        overview=overview,
        version=figures["hopnet"],
        **shown,
    )
    write_folder(
        Path(folder),
        design,
        files | {f"{command}.json": json.dumps(figures, indent=1) + "\n", f"{command}.html": html},
        force,
    )
    return figures
