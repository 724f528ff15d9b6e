"""`run` and `netlist`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from hopnet.cli import options
from hopnet.cli.trained import run_samples
from hopnet.units import counted


@click.command()
@options.design
@options.engine
@click.option(
    "--budget/--no-budget",
    "with_budget",
    default=None,
    help="Split the error by cause.  [default: for a real board that comes to rest]",
)
@options.timeout
@options.output("DIR", "The folder for the results.  [default: NAME-run]")
@options.as_json
def run(
    source: str,
    output: Path | None,
    force: bool,
    as_json: bool,
    engine: str,
    with_budget: bool | None,
    timeout: float,
    **keys: Any,
) -> None:
    """Design a board, simulate it, and compare it with the mathematics.

    SOURCE is a file of weights, a design file, or a gallery name such as letters. It may also be a model that
    train saved; its board then takes each of --samples in turn, by default in the fast engine if they are many.
    """
    from hopnet.engines.spice.pool import warm_up

    if engine == "spice":
        warm_up()
    from hopnet.designfile.load import load
    from hopnet.feedforward.as_network import ModelNetwork
    from hopnet.report.run import budget_lines
    from hopnet.report.wording import array_lines, state_text
    from hopnet.workflows.folders import check_folder
    from hopnet.workflows.run import FILES, run_design, save_run

    design = load(source, **keys)
    board, folder = design.board, output or options.folder_name(design.name, "run")
    if isinstance(design.network, ModelNetwork) and not design.inputs:
        return run_samples(design, folder, engine, timeout, force, as_json)
    check_folder(folder, design.resolved(board), FILES, force)
    result, shares = run_design(design, engine, with_budget, timeout)
    figures = save_run(result, folder, design=design, budget=shares, force=force)
    lines = [
        result.verdict.headline,
        *result.verdict.details,
        f"{design.name}: {counted(board.network.size, 'neuron')} at gain {board.options.gain:g}; {board.options}",
        "Where each ends, with neuron 1 first (ode is the ideal equation):",
        *(
            f"  {name:9}{state_text(end.state, board.network.low)}" + "  (still moving)" * (not end.at_rest)
            for name, end in result.endings.items()
        ),
        *([] if board.options.ideal else [f"The board has {board.count}."]),
        *array_lines(board),
        *(budget_lines(shares) if shares else ()),
        f"Report: {folder / 'report.html'}",
    ]
    return options.answer(as_json, figures, lines, figures["notes"])


@click.command()
@options.design
@click.option("--portable", is_flag=True, help="Use only the elements that every SPICE has, with simpler op-amps.")
@click.option("--full-array", is_flag=True, help="Write every cell and wire of a memristor array.")
@options.output("FILE", "Where to write the deck.  [default: standard output]")
@options.as_json
def netlist(
    source: str, output: Path | None, force: bool, as_json: bool, portable: bool, full_array: bool, **keys: Any
) -> None:
    """Write the SPICE deck alone. This needs no ngspice.

    Run the deck with: ngspice -b -r out.raw FILE
    """
    from hopnet.designfile.load import load
    from hopnet.files.output import write_file

    design = load(source, **keys)
    deck = design.netlist(portable=portable, full_array=full_array)
    board = deck.board
    figures = {
        "outputs": board.nets("v"),
        "zero": board.scale.zero,
        "swing": board.scale.swing,
        "release": deck.release,
        "tau": board.options.tau,
        "duration": deck.duration,
        "u0": deck.u0.tolist(),
        "weights": board.network.weights.tolist(),
        "thresholds": board.network.thresholds.tolist(),
        "checks": [asdict(finding) for finding in board.findings],
        "notes": list(design.notes),
    }
    if output is None:
        options.answer(as_json, figures | {"deck": deck.text}, deck.text.splitlines(), design.notes)
    else:
        write_file(output, deck.text, force)
        options.answer(as_json, figures, [f"Wrote {output}"], design.notes)


COMMANDS = (run, netlist)
