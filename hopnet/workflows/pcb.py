"""The folder that `hopnet pcb` writes."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hopnet.designfile.design import Design, design_of
from hopnet.errors import InputError, NgspiceMissingError
from hopnet.export.lists import csv_text
from hopnet.export.packages import MOUNTINGS
from hopnet.export.pcb.capacitance import Strays, estimate_strays
from hopnet.export.pcb.fabrication import assembly_table, check_and_plot, draw, placement_table, zipped
from hopnet.export.pcb.floorplan import Layout
from hopnet.export.pcb.picture import picture
from hopnet.export.pcb.program import find_kicad
from hopnet.export.pcb.rules import BACK, FRONT, GROUND, WIDE_TRACK, track_amps
from hopnet.files.output import digest
from hopnet.hardware.board import Board, as_board
from hopnet.hardware.ratings import supply_amps
from hopnet.inputs import choice, positive
from hopnet.network import check_size
from hopnet.schema import DEFAULT_TIMEOUT
from hopnet.studies.compare import compare
from hopnet.studies.laid_out import Confirmation, confirm
from hopnet.units import counted
from hopnet.workflows.export import GERBERS, Draft, Export, draft_project, finish_project
from hopnet.workflows.folders import check_folder, write_folder

MAX_LAID_OUT_NEURONS = 80
LONGEST_SIDE = 500.0
"""The millimetres up to which most makers take a board."""
_PANEL_ADDED = "A front panel was added, which changes none of the network's parts. --no-panel leaves it off."
_OTHER_FILES = (GERBERS, "placement.csv", "assembly-bom.csv", "front.png", "back.png", "capacitance.csv")
_DECK = "laid-out.cir"


@dataclass(frozen=True)
class Pcb(Export):
    """What an export gives, and the layout's files and figures.

    `bare_board` is a checksum of the Gerbers and drills. `phase_margin`, in degrees, and `verdict` are those of the
    board with its copper's capacitance, or None without ngspice.
    """

    pcb: Path
    gerbers: Path
    placement: Path
    assembly_bom: Path
    front: Path
    back: Path
    capacitance: Path
    width_mm: float
    height_mm: float
    layers: int
    bare_board: str
    drc_warnings: tuple[str, ...]
    phase_margin: float | None
    verdict: str | None


def save_pcb(
    source: Board | Design,
    folder: str | Path,
    *,
    mounting: str = MOUNTINGS[0],
    layers: int | None = None,
    engine: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    force: bool = False,
) -> Pcb:
    """Write all that `save_project` does, a placed and routed board, and the files to order it with. It needs KiCad 9.

    KiCad checks the layout against its rules and the schematic, and ngspice runs the circuit with the capacitance of
    the copper. If either finds a fault, nothing is written.

    Parameters
    ----------
    source : Board or Design
        The circuit, of up to 80 neurons. A Design also gives its name and its cue. The board gets a front panel
        unless it was designed with `panel=False`, and pads for both signs if with `either_sign=True`.
    folder : str or Path
        Where the files go. It is made if need be.
    mounting : {"through-hole", "surface"}
        Which packages and footprints the parts get.
    layers : {2, 4}, optional
        The copper layers. By default two for up to 8 neurons, and otherwise four.
    engine : {"spice", "fast"}, optional
        For the test plan's typical figures, as in `save_project`.
    timeout : float
        The seconds after which a run of ngspice is stopped.
    force : bool
        Replace a file that hopnet did not write, or that was edited since.

    Returns
    -------
    Pcb
        What `save_project` gives; the paths `pcb`, `gerbers`, `placement`, `assembly_bom`, `front`, `back` and
        `capacitance`; `width_mm`, `height_mm` and `layers`; and what the checks found.

    Raises
    ------
    KicadError
        If KiCad 9 or its footprints are missing.
    LayoutError
        If the board cannot be routed, or fails a check.
    """
    design = source if isinstance(source, Design) else design_of(as_board(source, "save_pcb"))
    design.check_fixed("a layout")
    size = design.network.size
    check_size(
        size, MAX_LAID_OUT_NEURONS, "a layout", "hopnet export writes a schematic and a netlist to lay out by hand"
    )
    layers = None if layers is None else int(choice(str(layers), "number of layers", ("2", "4")))
    timeout = positive(timeout, "timeout")
    if design.circuit.get("panel") is None:
        added = (_PANEL_ADDED,) * bool(design.pinned and not design.pinned.has_panel)
        design = replace(design, circuit=design.circuit | {"panel": True}, board_notes=design.board_notes + added)
    if engine is not None:
        choice(engine, "engine", ("spice", "fast"))
    folder, draft = Path(folder), draft_project(design, mounting, "save_pcb")
    board, names = draft.assembly.board, (f"{draft.stem}.kicad_pcb", *_OTHER_FILES)
    if board.options.either_sign and board.options.synapses != "matrix":
        raise InputError(
            "pads for either sign need a resistor for each weight; use --synapses matrix, or leave them out"
        )
    kicad = find_kicad()
    check_folder(folder, draft.design, [*draft.names, *names, _DECK], force)

    drawn = draw(draft.assembly, kicad, draft.design.name, layers)
    layout, planes = drawn.layout, drawn.planes
    checked = check_and_plot(kicad, draft.project, draft.stem, drawn)
    copper = estimate_strays(layout)
    confirmed = _confirmed(draft, copper, timeout)
    notes = _notes(board, layout, checked.warnings, confirmed)
    design, files, done = finish_project(draft._replace(project=checked.project), folder, engine, timeout)

    silk = next(data for name, data in checked.plots.items() if name.endswith(".gto"))
    others = (
        zipped(checked.plots),
        placement_table(layout),
        assembly_table(draft.assembly),
        picture(layout, planes, FRONT, silk),
        picture(layout, planes, BACK),
        _capacitance_table(layout, copper),
    )
    deck = {_DECK: confirmed.run.deck.text} if confirmed else {}
    write_folder(folder, design, {**files, **dict(zip(_OTHER_FILES, others, strict=True)), **deck}, force)
    keys = "pcb", "gerbers", "placement", "assembly_bom", "front", "back", "capacitance"
    paths: dict[str, Any] = {key: folder / name for key, name in zip(keys, names, strict=True)}
    return Pcb(
        **vars(replace(done, notes=(*done.notes, *notes))) | paths,
        width_mm=layout.width,
        height_mm=layout.height,
        layers=layout.layers,
        bare_board=digest(b"".join(checked.plots.values())),
        drc_warnings=tuple(checked.warnings),
        phase_margin=confirmed.margin.degrees if confirmed else None,
        verdict=confirmed.run.verdict.headline if confirmed else None,
    )


def _confirmed(draft: Draft, copper: Strays, timeout: float) -> Confirmation | None:
    name = f"{draft.design.name}, as laid out"
    keywords = draft.design.run_keywords(ramp=None, noise=None, timeout=timeout, name=name)
    try:
        return confirm(draft.assembly.board, copper, lambda board: compare(board, **keywords), timeout)
    except NgspiceMissingError:
        return None


def _notes(board: Board, layout: Layout, warnings: list[str], confirmed: Confirmation | None) -> list[str]:
    notes = (
        [*confirmed.notes] if confirmed else ["Without ngspice, the board was not run with its copper's capacitance."]
    )
    if warnings:
        notes.append(f"KiCad's check gave {counted(len(warnings), 'warning')}. The first is {warnings[0]}.")
    if (side := max(layout.width, layout.height)) > LONGEST_SIDE:
        notes.append(
            f"The board is {side:.0f} mm long, which few makers take. --mounting surface, --synapses factored and "
            "--sigmoid rail each make a board smaller."
        )
    if (amps := supply_amps(board)) > track_amps(WIDE_TRACK):
        notes.append(
            f"The supply's {amps:.2g} A warms its {WIDE_TRACK} mm tracks by over 10 degrees; order 70 um copper."
        )
    return notes


def _capacitance_table(layout: Layout, copper: Strays) -> str:
    """The sensitive nets first."""
    sensitive = layout.classes.sensitive
    nets = sorted(copper.to_ground.keys() - {GROUND}, key=lambda net: (net not in sensitive, net))
    rows = [
        (net, "yes" if net in sensitive else "no", round(1e12 * copper.to_ground[net], 2), to_load)
        for net in nets
        for to_load in [round(1e12 * copper.to_load.get(net, 0), 3) if net in sensitive else ""]
    ]
    return csv_text(("Net", "Sensitive", "To ground, pF", "To LOAD, pF"), rows)
