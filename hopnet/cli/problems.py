"""`solve`, `identify` and `converter`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hopnet.cli import drawing, options
from hopnet.units import counted

if TYPE_CHECKING:
    from hopnet.studies.problems.solving import Solution

_engine = click.option(
    "--engine",
    default="ode",
    metavar="ode|fast|spice",
    help="The ideal equation, or a board in the fast engine or ngspice.  [default: ode]",
)
_gain = click.option("--gain", type=float, help="The final gain.  [default: the problem's own]")
_layout = click.option(
    "--layout", metavar="matrix|list", help="Whether FILE is a matrix or a list of entries, if it could be either."
)
_anneal = click.option(
    "--anneal/--no-anneal", default=None, help="Raise the gain during each run. An exported board cannot."
)
_shared = options.group(
    _engine,
    _gain,
    options.parts,
    options.timeout,
    options.reading,
    drawing.plot,
    options.output("FILE", "A design file (.toml) of the best run, for run, netlist, export and yield."),
    options.as_json,
)
_restarts = options.group(
    click.option(
        "--runs", type=int, help="How many runs from random starts.  [default: the problem's own; at most 10 in spice]"
    ),
    _anneal,
    click.option("--noisy/--no-noisy", default=None, help="Anneal with noise.  [default: in ode, where that helps]"),
    click.option("--effort", type=float, help="Multiplies the annealing's duration.  [default: 1]"),
    options.seed,
)
_SETTINGS = (
    *("preset", "layout", "maximise", "mirror", "number", "target", "bits"),
    *("inputs", "states", "between", "precondition"),
)


@click.group()
def solve() -> None:
    """Solve an optimisation problem on its network. The answers are the network's own, with no repair.

    FILE holds the instance, or is a design file or a gallery name. Runs are annealed unless a design says otherwise.
    """


def _solved(kind: str, file: str, plot: Path | None, output: Path | None, force: bool, **keys: Any) -> "Solution":
    """Read, solve and save."""
    from hopnet.designfile.save import check_design_target, design_text
    from hopnet.designfile.solutions import check_design_size, find_problem, solve_arguments, solved_design
    from hopnet.files.output import write_file
    from hopnet.studies.problems.solving import solve

    given = {key: value for key, value in keys.items() if value is not None}
    settings = {key: given.pop(key) for key in _SETTINGS if key in given}
    problem, stored = find_problem(kind, file, settings, given.pop("decimal", None), given.pop("encoding", None))
    if output is not None:
        check_design_size(problem)
    given, arguments = solve_arguments(stored, given)
    drawing.check(plot, force)  # only now are all the inputs known, which no output may replace
    if output is not None:
        check_design_target(output, force)
    solution = solve(problem, **arguments)
    design = output and solved_design(solution, output.stem, given)
    drawing.draw(plot, force, solution.plot)
    if output and design:
        write_file(output, design_text(design, output.parent), force)
    return solution


def _heading(file: str, solution: "Solution") -> str:
    board = f" ({solution.board.options})" if solution.board else ""
    how = f"the {solution.engine} engine{board}, {'' if solution.setup.ramp else 'not '}annealed"
    how += " with noise" * solution.setup.noisy
    return f"{Path(file).name}: {solution.problem}, on {counted(solution.problem.size, 'neuron')} in {how}"


def _written(keys: dict[str, Any]) -> list[str]:
    return [f"Wrote {keys[key]}" for key in ("plot", "output") if keys.get(key)]


def _add(kind: str, text: str, *own: Callable[[Any], Any], argument: str = "FILE") -> None:
    @solve.command(kind, help=text)
    @options.group(click.argument("file", metavar=argument), *own, _restarts, _shared)
    def command(file: str, as_json: bool, **keys: Any) -> None:
        found = _solved(kind, file, **keys)
        valid = f"A valid answer came from {found.valid_runs:,} of {counted(found.runs, 'run')}"
        best = f", and this one from {found.best_runs:,}" if found.valid_runs else ""
        lines = [found.verdict, *[f"{valid}{best}."] * (found.runs > 1), _heading(file, found)]
        options.answer(as_json, found.to_dict(), lines + _written(keys), found.notes)


_add(
    "tsp",
    "The shortest tour. FILE is a TSPLIB file, coordinates or a matrix of distances.",
    click.option("--preset", metavar="default|classic", help="classic is Hopfield and Tank's energy and constants."),
)
_add("maxcut", "The largest cut. FILE lists edges, 'i j' or 'i j weight', or is a matrix.", _layout)
_add(
    "qubo",
    "The least x.Q.x over 0 and 1. FILE is the matrix Q, or lists its entries, 'i j value'.",
    _layout,
    click.option(
        "--maximise/--minimise",
        "--maximize/--minimize",
        "maximise",
        default=None,
        help="Which extreme to seek.  [default: minimise; for an OR-Library file, maximise]",
    ),
    click.option(
        "--mirror/--no-mirror",
        default=None,
        help="FILE is one triangle of a symmetric Q.  [default: if 'n m' heads it]",
    ),
    click.option("--number", type=int, help="Which problem of an OR-Library file, from 1."),
)
_add("ising", "The least energy over -1 and 1. FILE is as for qubo, with the fields on the diagonal.", _layout)
_add(
    "subset-sum",
    "The subset whose sum is nearest a target. FILE is a row or a column of numbers.",
    click.option("--target", type=float, help="The sum to reach.  [default: the file's line 'target 42']"),
)
_add(
    "converter",
    "The binary code nearest to SIGNAL. For the whole curve, see hopnet converter.",
    click.option("--bits", type=int, help="The converter's resolution.  [default: 4]"),
    argument="SIGNAL",
)


@click.command()
@click.argument("file")
@click.option(
    "--inputs", metavar="NAMES|N", help="The inputs' columns, or how many come last.  [default: u, u1, u2, ...]"
)
@click.option("--states", metavar="NAMES", help="The states' columns.  [default: all the others]")
@click.option("--between", metavar="held|linear", help="The inputs between samples.  [default: held if they jump]")
@click.option("--precondition/--no-precondition", default=None, help="Scale up weakly excited directions first.")
@_shared
def identify(file: str, as_json: bool, **keys: Any) -> None:
    """Estimate A and B of dx/dt = A x + B u on a network.

    FILE is a table of time, states and inputs; or a design file, or a gallery name.
    """
    found = _solved("identify", file, **keys)
    best, notes = found.best, list(found.notes)
    if not best.valid:
        notes.append(
            "The estimate is far from least squares. Signals that nearly move together magnify the errors of the "
            "parts; record with a richer input, or use finer parts, the rail sigmoid or the ode engine."
        )
    lines = [found.verdict, _heading(file, found)]
    for name, matrix in (("A", best.A), ("B", best.B)):
        rows = ["".join(f"{value:13.6g}" for value in row) for row in matrix if row.size]
        lines += [("   " if k else f"{name} =") + row for k, row in enumerate(rows)]
    lines.append(f"They leave {100 * best.residual:.2g}% of dx/dt unexplained, by RMS.")
    options.answer(as_json, found.to_dict() | {"notes": notes}, lines + _written(keys), notes)


@click.command()
@click.option("--bits", type=int, default=4, show_default=True, help="The converter's resolution.")
@click.option("--points", type=int, help="Signals across the range.  [default: 4 for each code]")
@click.option("--runs", type=int, default=4, show_default=True, help="Random starts for each signal.")
@options.group(_anneal, options.seed, _engine, _gain, options.parts, options.timeout, drawing.plot, options.as_json)
@drawing.force
def converter(plot: Path | None, force: bool, as_json: bool, **keys: Any) -> None:
    """Measure the transfer curve of Tank and Hopfield's converter, with its false minima."""
    from hopnet.designfile.design import design_arguments
    from hopnet.studies.problems.conversion import conversion_curve

    arguments = design_arguments({key: value for key, value in keys.items() if value is not None})
    drawing.check(plot, force)
    curve = conversion_curve(**arguments)
    drawing.draw(plot, force, curve.plot)
    lines = [
        f"{counted(curve.bits, 'bit')} at {counted(len(curve.signals), 'signal')}, in the {curve.engine} engine",
        f"{curve.false.sum():,} of {counted(curve.false.size, 'run')} ended in a false minimum.",
    ]
    if undecided := curve.undecided.sum():
        lines.append(f"{counted(undecided, 'run')} gave no code, because a bit stayed undecided.")
    options.answer(as_json, curve.to_dict(), lines + _written({"plot": plot}), curve.notes)


COMMANDS = (solve, identify, converter)
