"""`pcb`."""

from pathlib import Path
from typing import Any

import click

from hopnet.cli import bench, options
from hopnet.units import counted


@click.command()
@bench.exporting
@click.option("--layers", type=int, metavar="2|4", help="Copper layers.  [default: 2 up to 8 neurons, otherwise 4]")
@options.output("DIR", "The folder for the project.  [default: NAME-pcb]")
@options.as_json
def pcb(source: str, output: Path | None, as_json: bool, **keys: Any) -> None:
    """Write what export does, a placed and routed board, and the files to order it with. This needs KiCad 9."""
    from hopnet.designfile.load import load
    from hopnet.workflows.pcb import save_pcb

    own = {key: keys.pop(key) for key in ("mounting", "layers", "engine", "timeout", "force")}
    design = load(source, **keys)
    done = save_pcb(design, output or options.folder_name(design.name, "pcb"), **own)
    figures, lines = bench.export_answer(design.name, done)
    lines += [
        f"Layout: {done.pcb}",
        f"  {done.width_mm:.1f} by {done.height_mm:.1f} mm on {counted(done.layers, 'layer')}; "
        f"the bare board's checksum is {done.bare_board}",
        "  KiCad finds no error, no open connection and no difference from the schematic.",
        *([f"  With its copper's capacitance, in ngspice: {done.verdict}"] if done.verdict else []),
        *([f"  The least phase margin is then {done.phase_margin:.0f} degrees."] if done.phase_margin else []),
        f"Pictures: {done.front}, {done.back}",
        f"To upload: {done.gerbers}, and for assembly {done.assembly_bom} and {done.placement}",
    ]
    options.answer(as_json, figures, lines, done.notes)


COMMANDS = (pcb,)
