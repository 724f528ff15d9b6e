"""`dynamics` and `orbits`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hopnet.cli import options
from hopnet.errors import InputError
from hopnet.schema import F

if TYPE_CHECKING:
    from hopnet.designfile.design import Design


def _engine(usual: str) -> Callable[[F], F]:
    text = "What runs the circuit; ode runs none."
    return click.option("--engine", default=usual, metavar="spice|fast|ode", show_default=True, help=text)


def _run_keywords(design: "Design", keys: dict[str, Any]) -> dict[str, Any]:
    """A design's own duration is for `run`. These commands choose theirs, unless the option gives one."""
    keywords = design.run_keywords(duration=keys["duration"])
    if keywords.pop("noise", None):
        raise InputError("lasting motion is measured without noise; give --noise 0, or use hopnet run")
    del keywords["ramp"]
    return keywords


@click.command()
@options.design
@_engine("spice")
@click.option(
    "--exponents", type=int, help="How many Lyapunov exponents to find.  [default: all, up to 32 neurons; else 8]"
)
@options.timeout
@options.output("DIR", "The folder for the results.  [default: NAME-dynamics]")
@options.as_json
def dynamics(
    source: str,
    engine: str,
    exponents: int | None,
    timeout: float,
    output: Path | None,
    force: bool,
    as_json: bool,
    **keys: Any,
) -> None:
    """Measure oscillation and chaos, in the equation and on the board.

    Gives the Lyapunov exponents, the dimension, the period or the power spectrum, phase portraits and a Poincare
    section. The circuit runs for as long as its motion needs, unless --duration is given. Try: hopnet dynamics chaos
    """
    from hopnet.designfile.load import load
    from hopnet.report.columns import aligned
    from hopnet.report.dynamics import equilibrium_rows, exponent_rows, motion_lines
    from hopnet.studies.dynamics import measure
    from hopnet.workflows.dynamics import DYNAMICS_FILES, save_dynamics
    from hopnet.workflows.folders import check_folder

    design = load(source, **keys)
    board, folder = design.board, output or options.folder_name(design.name, "dynamics")
    check_folder(folder, design.resolved(board), DYNAMICS_FILES, force)
    result = measure.dynamics(board, engine=engine, exponents=exponents, timeout=timeout, **_run_keywords(design, keys))
    figures = save_dynamics(result, folder, design=design, force=force)
    tables = [
        line for rows in (exponent_rows(result), equilibrium_rows(result)) if rows for line in ("", *aligned(rows))
    ]
    lines = [*motion_lines(result), *tables, "", f"Report: {folder / 'dynamics.html'}"]
    options.answer(as_json, figures, lines, figures["notes"])


@click.command()
@options.source
@click.option(
    "--vary",
    required=True,
    metavar="NAME",
    help="What to vary: W3_1 (the weight from neuron 1 to 3), theta2, gain, amplitude1, or a part such as RW3_1.",
)
@click.option("--values", required=True, metavar="LIST", help="1,2,10, or LOW:HIGH:COUNT in equal steps.")
@click.option(
    "--starts",
    default=1,
    show_default=True,
    help="How many starts at each value: the design's, its mirror image, then random ones.",
)
@click.option("--neuron", default=1, show_default=True, help="The neuron whose peaks are drawn, counted from 1.")
@_engine("fast")
@click.option("--boards", type=int, help="At how many of the values a board is run too.  [default: 60; in ngspice 12]")
@options.group(options.network, options.cue, options.gain, options.parts, options.resize, options.timeout)
@options.output("DIR", "The folder for the results.  [default: NAME-orbits]")
@options.as_json
def orbits(
    source: str, vary: str, values: str, neuron: int, output: Path | None, force: bool, as_json: bool, **keys: Any
) -> None:
    """Draw the orbit diagram and the largest exponent against one parameter.

    The board's points lie over the equation's. Try: hopnet orbits chaos --vary W3_1 --values 0.6:1:400
    """
    from hopnet.designfile.load import load
    from hopnet.inputs import whole
    from hopnet.report.columns import aligned
    from hopnet.report.dynamics import orbit_lines, stretch_rows
    from hopnet.studies.dynamics import orbits as study
    from hopnet.workflows.dynamics import ORBITS_FILES, save_orbits
    from hopnet.workflows.folders import check_folder

    own = {name: keys.pop(name) for name in ("starts", "engine", "boards", "timeout")}
    design = load(source, **keys)
    board, folder = design.board, output or options.folder_name(design.name, "orbits")
    check_folder(folder, design.resolved(board), ORBITS_FILES, force)
    index = whole(neuron, "--neuron", most=board.network.size) - 1
    result = study.orbits(board, vary, values, neuron=index, **own, **_run_keywords(design, keys))
    figures = save_orbits(result, folder, design=design, force=force)
    lines = [*aligned(stretch_rows(result)), "", *orbit_lines(result), f"Report: {folder / 'orbits.html'}"]
    options.answer(as_json, figures, lines, figures["notes"])


COMMANDS = (dynamics, orbits)
