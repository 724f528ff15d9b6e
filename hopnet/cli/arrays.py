"""`array`."""

import json
from pathlib import Path
from typing import Any

import click

from hopnet.cli import options

_FILES = ("array.svg", "array.csv", "array.json")


@click.command()
@options.design
@click.option(
    "--vary",
    multiple=True,
    metavar="FIGURE[=LIST]",
    help="A figure to vary, such as levels or error=1%,5%,20%. Give it once for each."
    "  [default: levels, error, stuck, wire-ohms, and neurons or side]",
)
@click.option(
    "--arrays", type=int, default=40, show_default=True, help="How many random arrays to simulate for each value."
)
@click.option("--damage", type=int, help="Cue the stored patterns in turn, each with this many bits wrong.")
@options.output("DIR", "The folder for the results.  [default: NAME-array-study]")
@options.as_json
def array(
    source: str,
    vary: tuple[str, ...],
    arrays: int,
    damage: int | None,
    output: Path | None,
    force: bool,
    as_json: bool,
    **keys: Any,
) -> None:
    """Show how recall, or a problem's answer, falls as a memristor array gets worse.

    Each figure is varied alone, with and without compensation. --synapses memristor is implied.
    """
    from hopnet.designfile.load import load
    from hopnet.plots.style import render
    from hopnet.report.arrays import study_lines, study_table
    from hopnet.studies.arrays import array_study
    from hopnet.workflows.folders import check_folder, write_folder

    keys["synapses"] = keys["synapses"] or "memristor"
    design = load(source, **keys)
    design.check_undriven("an array study")
    board, folder = design.board, output or options.folder_name(design.name, "array-study")
    check_folder(folder, design.resolved(board), _FILES, force)
    run = {key: value for key, value in design.run_keywords().items() if key not in ("inputs", "duration")}
    varied = {name: values.split(",") if values else None for name, _, values in (each.partition("=") for each in vary)}
    study = array_study(board, vary=varied or None, arrays=arrays, damage=damage, **run)
    figures = study.to_dict() | {"plot": str(folder / _FILES[0]), "notes": list(design.notes)}
    texts: list[str | bytes] = [render(study.plot(), "svg"), study_table(study), json.dumps(figures, indent=1)]
    write_folder(folder, design.resolved(board), dict(zip(_FILES, texts, strict=True)), force)
    options.answer(as_json, figures, [*study_lines(study), f"Plot: {folder / _FILES[0]}"], design.notes)


COMMANDS = (array,)
