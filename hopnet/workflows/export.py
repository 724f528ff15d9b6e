"""The folder that `hopnet export` writes."""

import re
import unicodedata
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.run import Run
from hopnet.designfile.design import Design, design_of
from hopnet.engines.spice.deck import Deck, write_deck
from hopnet.engines.spice.heading import input_scale, naming
from hopnet.engines.spice.netlist import tried
from hopnet.engines.spice.whole_board import run_whole_board, whole_board_deck
from hopnet.errors import InputError
from hopnet.export.assembly import Assembly
from hopnet.export.kicad import Project
from hopnet.export.lists import bill_of_materials, weight_table
from hopnet.export.packages import MOUNTINGS
from hopnet.export.scaling import SCALING, scaling_table
from hopnet.feedforward.as_network import ModelNetwork
from hopnet.files.output import as_bytes
from hopnet.hardware.board import Board, as_board
from hopnet.hardware.devices import Module
from hopnet.hardware.series import PRECISE_SERIES
from hopnet.hardware.synapses import multipliers
from hopnet.inputs import choice
from hopnet.network import check_size
from hopnet.report.bringup import limits_table, plan_table
from hopnet.report.page import page
from hopnet.schema import DEFAULT_TIMEOUT
from hopnet.studies.bench.bringup import bring_up
from hopnet.units import counted, readable
from hopnet.workflows.array_export import ArrayExport, save_array
from hopnet.workflows.folders import check_folder, write_folder

MAX_EXPORTED_NEURONS = 256
GERBERS = "gerbers.zip"
NO_PLAN = "The test plan cannot follow a synapse with a state, so this export has no bring-up sheet and no limits."
_OTHER_FILES = ("bom.csv", "weights.csv", "bring-up.html", "limits.csv", "test-plan.csv", "circuit.cir", "board.cir")


@dataclass(frozen=True)
class Export:
    """The paths of the main files, the counts of parts, the engine behind the bring-up sheet, and what to know."""

    schematic: Path
    netlist: Path
    bom: Path
    weights: Path
    bring_up: Path | None
    limits: Path | None
    test_plan: Path | None
    parts: int
    packages: int
    values: int
    engine: str | None
    notes: tuple[str, ...]


def save_project(
    source: Board | Design,
    folder: str | Path,
    *,
    mounting: str = MOUNTINGS[0],
    engine: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    force: bool = False,
) -> Export | ArrayExport:
    """Write a KiCad project, its netlist and bill of materials, the table of weights, the decks and a test plan.

    Parameters
    ----------
    source : Board or Design
        The circuit, of up to 256 neurons. A Design also gives its name and its cue.
    folder : str or Path
        Where the files go. It is made if need be.
    mounting : {"through-hole", "surface"}
        Which packages and footprints the parts get.
    engine : {"spice", "fast"}, optional
        For the test plan's typical figures. By default ngspice, if it is there, up to 64 neurons.
    timeout : float
        The seconds after which a run of ngspice is stopped.
    force : bool
        Replace a file that hopnet did not write, or that was edited since.

    Returns
    -------
    Export
        The paths `schematic`, `netlist`, `bom`, `weights` and `bring_up`, and the numbers of `parts`, `packages` and
        distinct `values`. `limits` is the table of the plan's limits at rest, and `test_plan` that of all its readings.
        A board with a synapse that has a state gets no test plan, and those three paths are None.
        A memristor array is no part to buy. Its folder has no project and no test plan, and the result has the paths
        `conductances`, `weights`, `deck` and `full_deck`.
    """
    design = source if isinstance(source, Design) else design_of(as_board(source, "save_project"))
    if array := design.board.array:
        return save_array(design, array, Path(folder), force)
    folder, draft = Path(folder), draft_project(design, mounting, "save_project")
    check_folder(folder, draft.design, draft.names, force)
    netlist = folder / f"{draft.stem}.net"
    if (
        (folder / GERBERS).is_file()
        and netlist.is_file()
        and netlist.read_bytes() != as_bytes(draft.project[netlist.name])
    ):
        raise InputError(
            f"{folder / GERBERS} is the layout of other parts, and would not fit this export; choose another folder, "
            "or lay the board out again with hopnet pcb"
        )
    design, files, done = finish_project(draft, folder, engine, timeout)
    write_folder(folder, design, files, force)
    return done


class Draft(NamedTuple):
    """The part of an export that needs no simulation. `project` has KiCad's files, whose names begin with `stem`."""

    design: Design
    assembly: Assembly
    stem: str
    project: dict[str, str]
    notes: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        """Those of all the files that the finished export has."""
        return [*self.project, *_OTHER_FILES]


def draft_project(source: Board | Design, mounting: str, caller: str) -> Draft:
    """Draw a design's KiCad project. `caller` names the public function, for messages."""
    design = source if isinstance(source, Design) else design_of(as_board(source, caller))
    check_size(design.network.size, MAX_EXPORTED_NEURONS, "an export", "the deck from hopnet netlist lists every part")
    if design.board.array:
        raise InputError(
            "a memristor array is no part to buy or to place, so this board has no layout; hopnet export writes the "
            "conductances to program, and --synapses matrix gives a board of resistors"
        )
    if isinstance(module := design.board.options.sigmoid, Module):
        raise InputError(
            f"the sigmoid {module} is a SPICE subcircuit, which has no parts to order or to place; write its deck with "
            "hopnet netlist, or leave out --sigmoid-model"
        )
    design, remarks = buyable(design)
    board = design.board
    design = design.resolved(board)
    assembly = Assembly(board, choice(mounting, "mounting", MOUNTINGS) == "surface")
    letters = unicodedata.normalize("NFKD", design.name).encode("ascii", "ignore").decode()
    stem = re.sub(r"[^A-Za-z0-9_]+", "-", letters)[:40].strip("-") or "network"
    notes = (*remarks, *design.notes, *assembly.notes)
    on_sheet = [note for note in notes if note not in design.file_notes + design.board_notes]
    project = Project(assembly, stem, design.name, [*_instructions(board), *on_sheet]).files()
    if isinstance(board.network, ModelNetwork):
        project[SCALING] = scaling_table(board, board.network)
    return Draft(design, assembly, stem, project, notes)


def finish_project(
    draft: Draft, folder: Path, engine: str | None, timeout: float
) -> tuple[Design, dict[str, str], Export]:
    """Plan the board's test. Give the design as it is to be saved, every file's text, and the paths in `folder`."""
    design, assembly, stem, project, notes = draft
    board = assembly.board
    run = Run.of(board.chnn, **design.run_keywords(ramp=None, noise=None, timeout=timeout))
    board = tried(board, run)
    design = design.resolved(board)
    if board.options.products:
        return design, *_without_plan(draft, board, run, folder)
    plan = bring_up(board, replace(run, inputs=None), engine)
    notes += plan.cautions
    sheet = page(
        "bring-up.html",
        design=design,
        board=board,
        plan=plan,
        notes=notes,
        version=version("hopnet"),
    )
    deck = write_deck(board, run, design.name, every_part=True)
    tables = bill_of_materials(assembly), weight_table(board), sheet, limits_table(plan), plan_table(plan)
    first = plan.steps[0]
    whole = _whole_deck(board, first.cue.jumpers, first.run.time[-1], design.name, timeout)
    others = (*tables, deck.text, whole.text)
    files = project | dict(zip(_OTHER_FILES, others, strict=True))
    paths = (folder / name for name in (f"{stem}.kicad_sch", f"{stem}.net", *_OTHER_FILES[:5]))
    schematic, nets, bom, weights, bring_up_sheet, limits, test_plan = paths
    counts = board.count.parts, board.count.packages, board.count.values
    done = Export(schematic, nets, bom, weights, bring_up_sheet, limits, test_plan, *counts, plan.engine, notes)
    return design, files, done


def _whole_deck(board: Board, jumpers: ArrayLike, duration: float, name: str, timeout: float) -> Deck:
    """The deck of every soldered part. With a maker's model it is run first, to find solver settings that work."""
    test = board, jumpers, duration, name, timeout
    return run_whole_board(*test)[0] if board.has_makers_model else whole_board_deck(*test)


def _without_plan(draft: Draft, board: Board, run: Run, folder: Path) -> tuple[dict[str, str], Export]:
    deck, name = write_deck(board, run, draft.design.name, every_part=True), draft.design.name
    whole = _whole_deck(board, np.sign(run.u0), deck.duration, name, run.timeout)
    files = {"bom.csv": bill_of_materials(draft.assembly), "weights.csv": weight_table(board)}
    schematic, nets, bom, weights = (folder / each for each in (f"{draft.stem}.kicad_sch", f"{draft.stem}.net", *files))
    counts = board.count.parts, board.count.packages, board.count.values
    done = Export(schematic, nets, bom, weights, None, None, None, *counts, None, (*draft.notes, NO_PLAN))
    return draft.project | files | {"circuit.cir": deck.text, "board.cir": whole.text}, done


def buyable(design: Design) -> tuple[Design, list[str]]:
    """The design in parts that exist, and a sentence for each change that this took."""
    options, changes, remarks = design.board.options, dict[str, object](), []
    if options.ideal:
        changes["ideal"] = False
        remarks.append("Ideal parts cannot be bought, so this is the same design in real ones.")
    if options.series == "exact":
        changes["series"] = PRECISE_SERIES
        nearer = "" if options.two_resistors else " --two-resistors brings its weights nearer."
        remarks.append(
            f"Exact values cannot be bought, so the board was sized again in {PRECISE_SERIES}, without any edits. "
            f"The decks, the test plan and design.toml are those of this board.{nearer}"
        )
    return replace(design, circuit=design.circuit | changes) if changes else design, remarks


def _instructions(board: Board) -> list[str]:
    options, scale = board.options, board.scale
    volts = f"(V(v<i>) {'-' if scale.zero > 0 else '+'} {abs(scale.zero):.4g} V)" if scale.zero else "V(v<i>)"
    cue = "a jumper on each JC header: pins 1 and 2 load +, and pins 2 and 3 load -"
    if board.has_panel:
        cue = "each SWC switch: towards pin 1 loads +, the other end -, and the middle 0"
    return [
        f"{counted(board.network.size, 'neuron')} at gain {options.gain:g}, "
        f"with a time constant of {readable(options.tau, 's')}: "
        f"{options}.",
        f"Each neuron's potential u follows tau du/dt = -u + W v - theta, and its output is v = g(gain u), where g is "
        f"{options.activation}. The bill has {board.count}.",
        f"Output of neuron i: {volts} / {scale.swing:.4g} V. {naming(board)[0]}.",
        *[f"{input_scale(board)}, on pin 2 of JIN<k>. {naming(board)[-1]}."] * bool(board.chnn.input_count),
        f"Set the cue with {cue}. Press SW1, or drive LOAD on JLOAD1 high, to load it, and let go to run.",
        *([f"{board.network.reading} {SCALING} has the volts."] if isinstance(board.network, ModelNetwork) else []),
        "The voltages on these sheets count from GND. They are calculated for nominal parts, and were not measured. "
        + (NO_PLAN if options.products else "bring-up.html gives the readings to take, and their limits."),
        *(f"{line}." for line in multipliers.naming(board.chnn.products)),
        "The board has no annealing controls.",
    ]
