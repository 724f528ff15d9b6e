"""The deck of a whole board, driven only through its connectors and jumpers, and what a meter reads on its pins."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.run import Run
from hopnet.continuous.transient import Transient
from hopnet.engines.spice.analysis import settings, transient_card
from hopnet.engines.spice.board_cards import BoardCards, has_card
from hopnet.engines.spice.deck import EDGE, Deck, assemble, circuit, ideal_duration, release_of
from hopnet.engines.spice.engine import run_vectors, transient_of
from hopnet.engines.spice.gentle import settings_for
from hopnet.engines.spice.retries import in_turn
from hopnet.engines.spice.text import comment, number
from hopnet.errors import InputError
from hopnet.hardware import headers, logic, panel
from hopnet.hardware.board import Board, as_board
from hopnet.hardware.parts import NOT_SIMULATED
from hopnet.hardware.power import INLETS
from hopnet.inputs import Floats
from hopnet.schema import DEFAULT_TIMEOUT
from hopnet.units import counted

LOAD_VOLTS = 3.3
JUMPER_OHMS = 0.02


@dataclass(frozen=True)
class Readings:
    """`volts` from GND by net, for the rails and every probe and test pin, and the `amps` that each supply gives."""

    volts: dict[str, float]
    amps: dict[str, float]


@dataclass(frozen=True, eq=False)
class BoardReadings:
    """A board's readings in `load`, those at `rest` when its run ends, and the `transient` between them."""

    load: Readings
    rest: Readings
    transient: Transient


def jumper_potentials(board: Board, jumpers: ArrayLike) -> Floats:
    """The potentials that jumpers should load: 1 is one on pins 1 and 2, -1 one on pins 2 and 3, and 0 is none."""
    if as_board(board, "the deck of a whole board").options.ideal:
        raise InputError("a board of ideal parts has no connectors or jumpers; design it with ideal=False")
    sides = np.ravel(jumpers)
    if len(sides) != board.network.size or not np.isin(sides, (-1, 0, 1)).all():
        raise InputError(f"jumpers needs 1, -1 or 0 for each of the {counted(board.network.size, 'neuron')}")
    return sides.astype(float) * board.scale.loaded_by(board.reference_volts)


def board_sections(board: Board, sides: Floats, dialect: type[BoardCards] = BoardCards) -> list[list[str]]:
    """The models and the cards of all that is soldered, and a jumper for each of the `sides` that is not zero."""
    cards = dialect(board)
    sources = {cards.place(part) for part in board.shared if not has_card(part)}
    sections = [[line for line in section if line not in sources] for section in circuit(board, cards)]
    for block in NOT_SIMULATED:
        if parts := [part for part in board.listed_parts if part.block == block and has_card(part)]:
            sections.append([f"* The board's {block}", *map(cards.place, parts)])
    setters = (part for part in board.listed_parts if part.role in (headers.CUE, panel.SWITCH))
    jumpers = [
        f"R{part.reference} {part.nets[1]} {part.nets[0 if side > 0 else 2]} {number(JUMPER_OHMS)}"
        for part, side in zip(setters, sides, strict=True)
        if side
    ]
    return [*sections, [f"* The cue's {'switches' if board.has_panel else 'jumpers'}", *jumpers]]


def _pins(board: Board) -> dict[str, str]:
    """Where each net that can be measured is read."""
    probed = (*board.nets("v"), *board.nets("u"), *board.test_nets)
    return {net: headers.probe_pin(net) for net in probed} | {rail: rail for rail in board.supply_nets.rails}


def saved(board: Board, nets: Iterable[str] = ()) -> list[str]:
    """The vectors that `readings_at` needs, and the volts on other `nets`."""
    wanted = dict.fromkeys((*_pins(board).values(), *nets))
    return [*(f"v({net})" for net in wanted), *(f"i({source.lower()})" for source in board.supplies)]


def readings_at(board: Board, vectors: dict[str, Floats], sample: int) -> Readings:
    """The readings at one sample of a run."""
    return Readings(
        {net: float(vectors[pin][sample]) for net, pin in _pins(board).items()},
        {source: abs(float(vectors[f"{source.lower()}#branch"][sample])) for source in board.supplies},
    )


def whole_board_deck(
    board: Board,
    jumpers: ArrayLike,
    duration: float | None = None,
    name: str = "network",
    timeout: float = DEFAULT_TIMEOUT,
) -> Deck:
    """The deck of every part on a board. Its supply is on JPWR1, and 3.3 V logic on JLOAD1 loads and releases it.

    `jumpers` has 1, -1 or 0 for each neuron: a jumper on pins 1 and 2 of its cue header, on pins 2 and 3, or none.
    On a front panel those are the switch's positions. `duration` is in time constants, and by default as long as the
    ideal equation takes to come to rest.
    """
    run = Run(jumper_potentials(board, jumpers), duration, timeout=timeout)
    length = ideal_duration(board, run) if duration is None else float(duration)
    tau = board.options.tau
    release = release_of(board)
    cue = "the SWC switches set" if board.has_panel else "jumpers on the JC headers"
    header = [
        f"hopnet: {name}, the whole board",
        f"{counted(board.network.size, 'neuron')}: {board.options}",
        f"Every soldered part, with a supply on JPWR1, logic on JLOAD1 and {cue}. SW1 is open.",
        "The probe pin of a net has its name with a p in front.",
        f"The release is at {number(release)}s. Run with: ngspice -b -r out.raw <this file>",
    ]
    falls = f"{number(release)} {LOAD_VOLTS} {number(release + EDGE * tau)} 0"
    bench = [
        "* The bench",
        *(f"{source} {INLETS[source.lower()]} 0 {number(volts)}" for source, volts in board.supplies.items()),
        f"VLOAD {logic.INPUT} 0 PWL(0 {LOAD_VOLTS} {falls})",
    ]
    if settings_for(board).power_up:
        high = logic.REGULATOR.volts if board.supply_nets.regulated else board.supplies["VCC"]
        bench += ["* Uncharged, the button's capacitor would hold LOAD", f".ic v(button)={high:g}"]
    analysis = [
        *settings(board, saved(board, ["sync"])),
        transient_card(board, release + length * tau),
        ".print tran v(v1)",
    ]
    text = assemble(list(map(comment, header)), *board_sections(board, run.u0), bench, analysis)
    return Deck(board, run.lasting(length), release, text)


def run_whole_board(
    board: Board,
    jumpers: ArrayLike,
    duration: float | None = None,
    name: str = "network",
    timeout: float = DEFAULT_TIMEOUT,
) -> tuple[Deck, dict[str, Floats]]:
    """`whole_board_deck`, with the solver settings that any maker's model needs, and its vectors from ngspice."""

    def attempt(tried: Board) -> tuple[Deck, dict[str, Floats]]:
        deck = whole_board_deck(tried, jumpers, duration, name, timeout)
        return deck, run_vectors(deck)

    return in_turn(as_board(board, "the deck of a whole board"), attempt)[1]


def measure_board(
    board: Board, jumpers: ArrayLike, duration: float | None = None, timeout: float = DEFAULT_TIMEOUT
) -> BoardReadings:
    """Run `whole_board_deck` in ngspice, and read every pin and supply in LOAD and at the end."""
    deck, vectors = run_whole_board(board, jumpers, duration, timeout=timeout)
    held = int(np.searchsorted(vectors["time"], deck.release)) - 1
    load, rest = (readings_at(board, vectors, sample) for sample in (held, -1))
    return BoardReadings(load, rest, transient_of(deck, vectors))
