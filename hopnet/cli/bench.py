"""`export` and `overlay`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hopnet.cli import drawing, options
from hopnet.schema import RUN_KEYS

if TYPE_CHECKING:
    from hopnet.workflows.export import Export

exporting = options.group(
    options.design,
    click.option(
        "--mounting",
        default="through-hole",
        metavar="through-hole|surface",
        help="The kind of package for the parts.  [default: through-hole]",
    ),
    click.option(
        "--engine", metavar="spice|fast", help="What simulates the bring-up sheet.  [default: spice, up to 64 neurons]"
    ),
    options.timeout,
)


def export_answer(name: str, done: "Export") -> tuple[dict[str, Any], list[str]]:
    """The figures and the lines that tell of an export."""
    from hopnet.hardware.count import PartCount

    figures = {key: str(value) if isinstance(value, Path) else value for key, value in asdict(done).items()}
    lines = [
        f"{name}: {PartCount(done.parts, done.packages, done.values)}",
        f"Schematic: {done.schematic}",
        f"Bill of materials: {done.bom}",
    ]
    if done.bring_up:
        lines += [
            f"Bring-up sheet, from the {done.engine} engine: {done.bring_up}",
            f"Its voltage limits, for scripts: {done.limits}",
        ]
    return figures, lines


@click.command()
@exporting
@options.output("DIR", "The folder for the project.  [default: NAME-kicad]")
@options.as_json
def export(
    source: str,
    output: Path | None,
    force: bool,
    as_json: bool,
    mounting: str,
    engine: str | None,
    timeout: float,
    **keys: Any,
) -> None:
    """Write a KiCad project, a bill of materials and a bring-up sheet. This needs no KiCad."""
    from hopnet.designfile.load import load
    from hopnet.workflows.array_export import ArrayExport
    from hopnet.workflows.export import save_project

    design = load(source, **keys)
    folder = output or options.folder_name(design.name, "array" if design.board.array else "kicad")
    done = save_project(design, folder, mounting=mounting, engine=engine, timeout=timeout, force=force)
    figures, lines = (done.to_dict(), done.lines) if isinstance(done, ArrayExport) else export_answer(design.name, done)
    options.answer(as_json, figures, lines, done.notes)


@click.command()
@options.design
@click.argument("captures", nargs=-1, required=True, metavar="CAPTURE...")
@click.option(
    "--channels",
    multiple=True,
    metavar="LIST",
    help="What a capture's channels are, such as 1,2,u2,load, with - for an unused one. Give it once for each capture."
    "  [default: the file's names, or else the outputs in order]",
)
@click.option("--release", metavar="T", help="When the run starts in the captures.  [default: LOAD's edge, or fitted]")
@click.option(
    "--within",
    type=float,
    default=0.02,
    show_default=True,
    help="An output this near to the simulation always counts as following it.",
)
@options.engine
@options.timeout
@options.output("FILE", "The picture, as .png, .svg or .pdf.  [default: NAME-overlay.png]")
@options.as_json
def overlay(
    source: str,
    captures: tuple[str, ...],
    channels: tuple[str, ...],
    release: str | None,
    within: float,
    engine: str,
    timeout: float,
    output: Path | None,
    force: bool,
    as_json: bool,
    **keys: Any,
) -> None:
    """Lay oscilloscope captures over the simulation, and name the neuron that departs first.

    A CAPTURE is an oscilloscope's CSV, or a raw file of LTspice or ngspice. Give the cue that the board had.
    Choose the step of a stepped run as run.raw:2.
    """
    from hopnet.designfile.load import load
    from hopnet.readers.captures.scopes import read_capture
    from hopnet.report.overlay import overlay_lines
    from hopnet.studies.bench.overlay import overlay

    design = load(source, **keys)
    design.check_quiet("an overlay")
    path = output or options.folder_name(design.name, "overlay.png")
    measured = [read_capture(capture, keys["decimal"], keys["encoding"]) for capture in captures]
    drawing.check(path, force)
    result = overlay(
        design.board,
        measured,
        channels=channels,
        release=release,
        within=within,
        engine=engine,
        timeout=timeout,
        **{key: getattr(design, key) for key in RUN_KEYS if key not in ("noise", "ramp")},
    )
    drawing.draw(path, force, result.plot)
    options.answer(as_json, result.to_dict() | {"plot": str(path)}, [*overlay_lines(result), f"Picture: {path}"])


COMMANDS = (export, overlay)
