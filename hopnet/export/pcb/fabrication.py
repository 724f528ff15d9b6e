"""KiCad's check of a layout, and the files from which a board is made and assembled."""

import csv
import io
import json
import re
import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from hopnet.errors import LayoutError
from hopnet.export.assembly import Assembly
from hopnet.export.lists import bill_of_materials, csv_text
from hopnet.export.pcb.board_file import board_text, copper_layers, read_links, with_rules
from hopnet.export.pcb.floorplan import MOUNTING_HOLE, Layout, lay_out
from hopnet.export.pcb.footprints import Box
from hopnet.export.pcb.planes import Plane, pour
from hopnet.export.pcb.program import Kicad
from hopnet.export.pcb.silkscreen import Lettering, letter
from hopnet.export.syntax import library_row
from hopnet.progress import progress
from hopnet.units import counted

MOST_IN_A_ROW = 200
"""The references in one row of an assembly house's bill of materials."""
_OTHER_LAYERS = ("F.Mask", "B.Mask", "F.SilkS", "B.SilkS", "F.Paste", "Edge.Cuts")
_STAMPS = re.compile(rb"^.*TF\.(CreationDate|ProjectId).*\n| date \d{4}-[^*\r\n]*", re.MULTILINE)


class Checked(NamedTuple):
    """A `project` with its board file; the `plots`, Gerbers and drills, by name; and KiCad's `warnings`."""

    project: dict[str, str]
    plots: dict[str, bytes]
    warnings: list[str]


class Drawn(NamedTuple):
    """A layout with all that is added to it last."""

    layout: Layout
    planes: list[Plane]
    lettering: Lettering
    title: str


def draw(assembly: Assembly, kicad: Kicad, name: str, layers: int | None = None) -> Drawn:
    """Place and route a board, fill its planes and letter it. One for either sign does not bear the design's name."""
    board, layout = assembly.board, lay_out(assembly, kicad.footprints, layers)
    either_sign = board.options.either_sign
    supply = str(board.options.supply).replace("+-", "\N{PLUS-MINUS SIGN}")
    titles = [counted(board.network.size, "neuron") if either_sign else name[:40], f"hopnet, {supply}"]
    return Drawn(layout, pour(layout), letter(layout, titles, name_crossings=not either_sign), titles[0])


def check_and_plot(kicad: Kicad, project: Mapping[str, str], stem: str, drawn: Drawn) -> Checked:
    """Add the board to a project, have KiCad check it against the schematic, and plot it.

    Raises LayoutError, and plots nothing, if KiCad finds an error, an open connection or a difference.
    """
    project, board = dict(project), f"{stem}.kicad_pcb"
    project[f"{stem}.kicad_pro"] = with_rules(project[f"{stem}.kicad_pro"])
    holes = library_row(library := MOUNTING_HOLE.partition(":")[0], f"${{KICAD9_FOOTPRINT_DIR}}/{library}.pretty")
    project["fp-lib-table"] = project["fp-lib-table"].removesuffix(")\n") + holes + ")\n"
    with tempfile.TemporaryDirectory(prefix="hopnet-") as scratch, progress("KiCad's check") as advance:
        folder = Path(scratch)
        for name, text in project.items():
            (folder / name).write_bytes(text.encode(errors="replace"))
        kicad.run(folder, "sch", "export", "netlist", "--format", "kicadxml", "-o", "nets.xml", f"{stem}.kicad_sch")
        project[board] = board_text(*drawn, read_links(folder / "nets.xml"))
        (folder / board).write_bytes(project[board].encode(errors="replace"))
        advance(0.2)
        kicad.run(
            folder, "pcb", "drc", "--schematic-parity", "--severity-all", "--format", "json", "-o", "drc.json", board
        )
        warnings = _judged(json.loads((folder / "drc.json").read_bytes()), folder, board)
        advance(0.7)
        layers = ",".join([*copper_layers(drawn.layout.layers).values(), *_OTHER_LAYERS])
        plain = "--no-x2", "--no-netlist", "--use-drill-file-origin"
        kicad.run(folder, "pcb", "export", "gerbers", *plain, "--layers", layers, "-o", "plots/", board)
        advance(0.85)
        kicad.run(
            folder, "pcb", "export", "drill", "--drill-origin", "plot", "--excellon-separate-th", "-o", "plots/", board
        )
        plots = {
            f"board{path.name.removeprefix(stem)}": _STAMPS.sub(b"", path.read_bytes())
            for path in sorted((folder / "plots").iterdir())
            if path.suffix != ".gbrjob"
        }
    return Checked(project, plots, warnings)


def _judged(report: dict[str, Any], folder: Path, board: str) -> list[str]:
    """The warnings of a report that has nothing worse."""

    def sentence(entry: dict[str, Any]) -> str:
        return f"{entry['description']}: {', '.join(item['description'] for item in entry['items'])}"

    errors = [entry for entry in report["violations"] if entry["severity"] == "error"]
    if errors := errors + report["unconnected_items"] + report["schematic_parity"]:
        kept = Path(tempfile.mkdtemp(prefix="hopnet-failed-"))
        shutil.copytree(folder, kept, dirs_exist_ok=True, ignore=shutil.ignore_patterns("settings"))
        raise LayoutError(
            f"the layout fails KiCad's check in {counted(len(errors), 'place')}, so nothing was written. "
            f"The first is {sentence(errors[0])}. To mend it by hand, open {kept / board}; drc.json there lists all"
        )
    return [sentence(entry) for entry in report["violations"]]


def zipped(files: Mapping[str, bytes]) -> bytes:
    """An archive that depends only on the files' names and contents."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def placement_table(layout: Layout) -> str:
    """The middle of each fitted part, in millimetres from the board's lower left corner, and its angle in KiCad."""
    rows = []
    for part in layout.art.parts:
        if part.piece.nets and part.piece.fitted:
            pins = Box.around(Box.at(*pad.box.centre) for pad, _ in part.pads())
            x, y = (part.x, part.y) if part.piece.footprint.surface else pins.centre
            rows.append((part.piece.reference, round(x, 4), round(layout.height - y, 4), "Top", 90 * part.turns))
    return csv_text(("Designator", "Mid X", "Mid Y", "Layer", "Rotation"), sorted(rows))


def assembly_table(assembly: Assembly) -> str:
    """The soldered rows of the bill of materials, under the heads that assembly houses look for."""
    rows = []
    for row in csv.DictReader(io.StringIO(bill_of_materials(assembly))):
        references = row["References"].replace(",", " ").split()
        comment = " ".join(row[head] for head in ("Value", "Tolerance", "Least rating", "Dielectric"))
        for first in range(0, len(references), MOST_IN_A_ROW):
            some = references[first : first + MOST_IN_A_ROW]
            rows.append((comment, ",".join(some), row["Footprint"].partition(":")[2], len(some), row["Part number"]))
    return csv_text(("Comment", "Designator", "Footprint", "Quantity", "Manufacturer Part Number"), rows)
