"""A board, a cue and an analysis as a deck that plain ngspice runs."""

from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from hopnet.continuous.ode import solve
from hopnet.continuous.run import Run
from hopnet.engines.spice.analysis import settings, transient_card
from hopnet.engines.spice.annealing import annealed
from hopnet.engines.spice.array_cards import array_cards
from hopnet.engines.spice.cards import IDEAL_LOAD_VOLTS, Cards
from hopnet.engines.spice.folding import folded_inputs, worth_folding
from hopnet.engines.spice.gentle import POWER_UP_LOADINGS, POWER_UP_SECONDS, settings_for
from hopnet.engines.spice.heading import heading
from hopnet.engines.spice.input_sources import input_sources
from hopnet.engines.spice.noise_sources import noise_sources
from hopnet.engines.spice.portable import PortableCards, check_portable, portable_analysis
from hopnet.engines.spice.text import number
from hopnet.hardware.board import Board
from hopnet.hardware.devices import Source, Switch
from hopnet.hardware.parts import Part
from hopnet.hardware.strays import strays
from hopnet.inputs import Floats

if TYPE_CHECKING:
    from PySpice.Spice.Netlist import Circuit

# Times, in time constants. The operating point is found in LOAD, so the hold before the release can be short.
HOLD = 0.1
EDGE = 1e-6
SLOW_EDGE = 2e-3
AFTER_RAMP = 15.0
_EDITS = "hopnet.engines.spice.edits"
"""Loaded by name, so that PySpice loads only for those who ask for a circuit."""


@dataclass(frozen=True, eq=False)
class Deck:
    """An ngspice netlist with its analysis, and what is needed to read its results. `hopnet.netlist` makes one.

    Attributes
    ----------
    board : Board
        The circuit.
    run : Run
        The start, the length, the inputs and any annealing.
    release : float
        When LOAD ends and the neurons start to move, in seconds.
    text : str
        The netlist, which `str(deck)` also gives.
    edits : tuple of str
        How its circuit differs from the board, such as `"RLOAD added"`, if it comes from `with_circuit`.
    folded : bool
        Whether equivalent resistors stand for the attenuators, as when hopnet runs a board of more than 32 neurons.
        A deck from `hopnet.netlist` has every part.
    """

    board: Board
    run: Run
    release: float
    text: str = field(repr=False)
    edits: tuple[str, ...] = ()
    folded: bool = False

    @property
    def u0(self) -> Floats:
        """The potentials that the cue loads, in the network's units."""
        return self.run.u0

    @property
    def duration(self) -> float:
        """How long the analysis runs after the release, in time constants."""
        return self.run.longest

    @property
    def end(self) -> float:
        """When the analysis ends, in seconds."""
        return self.release + self.duration * self.board.options.tau

    @property
    def notes(self) -> tuple[str, ...]:
        """What the deck has that the built board lacks."""
        edited = f"The circuit was edited ({listed(self.edits)}). The board and its design file lack these edits."
        return (*self.run.notes, *[edited] * bool(self.edits))

    def circuit(self) -> "Circuit":
        """A new PySpice circuit with the deck's parts, subcircuits, models and sources, and without its analysis.

        Elements and nets have the deck's names, and values are floats in SI units.

        Examples
        --------
        >>> import hopnet
        >>> hopnet.netlist(hopnet.design([[0, 1], [1, 0]])).circuit().RW1_2.node_names
        ['vn2', 'bus1']
        """
        return resolve_name(f"{_EDITS}:open_circuit")(self)

    def with_circuit(self, circuit: "Circuit", *, pspice: bool = False) -> "Deck":
        """The same analysis of an edited circuit, for `simulate`, `compare`, `small_signal` and `noise`.

        Parameters
        ----------
        circuit : PySpice.Spice.Netlist.Circuit
            Usually from `circuit()`. The files that it includes are read now, and become part of the deck.
        pspice : bool
            Run it with PSpice's syntax, which some makers' models need.

        Returns
        -------
        Deck
            Its `edits` name what differs.

        Raises
        ------
        InputError
            For a card that is outside the grammar of makers' models, in the circuit or in a file that it includes.

        Examples
        --------
        >>> import hopnet
        >>> deck = hopnet.netlist(hopnet.design([[0, 1], [1, 0]]), [1, 1])
        >>> circuit = deck.circuit()
        >>> load = circuit.R("LOAD", "v1", 0, 2e3)
        >>> deck.with_circuit(circuit).edits
        ('RLOAD added',)
        """
        return resolve_name(f"{_EDITS}:edited_deck")(self, circuit, pspice)

    def __str__(self) -> str:
        return self.text


def listed(edits: tuple[str, ...]) -> str:
    """The first few edits, for a message."""
    return ", ".join(edits[:6]) + f" and {len(edits) - 6} more" * (len(edits) > 6)


def ideal_duration(board: Board, run: Run) -> float:
    """About how long the ideal equation takes to come to rest, in time constants."""
    if run.steady_from > run.longest:
        return run.longest
    return run.steady_from + AFTER_RAMP if run.ramp else float(solve(board.chnn, run).time[-1])


def loading_seconds(board: Board) -> float:
    """At most the time constant with which a cue is loaded."""
    return float((board.values["RSET#"] * board.values["C#"]).max())


def release_of(board: Board) -> float:
    """When LOAD ends, in seconds."""
    if settings_for(board).power_up:
        return max(POWER_UP_LOADINGS * loading_seconds(board), POWER_UP_SECONDS)
    return HOLD * board.options.tau


def write_deck(
    board: Board,
    run: Run,
    name: str = "network",
    *,
    portable: bool = False,
    notes: bool = True,
    every_part: bool = False,
) -> Deck:
    """The deck of a run, as `netlist` describes it. With `notes` the design checks run, and stand at its top.

    Without `every_part`, a large board's attenuators are folded. A deck that is written for the user needs it.
    """
    potentials = run.u0
    cues = [
        Part(f"VCUE{i + 1}", Source(volts), (f"cue{i + 1}", board.supply_nets.ground), f"u0 = {potentials[i]:.6g}")
        for i, volts in enumerate(board.cue_volts(potentials).tolist())
    ]
    duration = float(ideal_duration(board, run) if run.duration is None else run.duration)
    run, release = run.lasting(duration), release_of(board)
    if portable:
        check_portable(board, run)
    cards = cards_of(board, run.metered, PortableCards if portable else Cards)
    control = [
        "* LOAD (high) holds every neuron at its cue; RUN (low) lets go",
        _load_signal(board, release),
        *map(cards.place, cues),
        *input_sources(board, run, release),
        *noise_sources(board, run, release),
    ]
    end = release + duration * board.options.tau
    meters = [f"i({source})" for source in supplies(board)] + [f"v({net})" for net in board.test_nets]
    analysis = [
        *settings(board, meters if run.metered else []),
        transient_card(board, end, run.inputs.course(duration).speed if run.inputs else 0.0, run.noisy),
        "* Without -r, batch mode needs something to print",
        ".print tran v(v1)",
    ]
    if portable:
        analysis = portable_analysis(board, number(end))
    wired, controls = annealed(board, run, release)
    control += controls
    folded = not every_part and worth_folding(board)
    text = assemble(
        heading(board, name, release, board.notes if notes else (), folded),
        *circuit(wired, cards, folded),
        control,
        analysis,
    )
    return Deck(board, run, release, text, folded=folded)


def _load_signal(board: Board, release: float) -> str:
    switch = board.values.device("S#A", Switch)
    high = switch.logic_high(board.supplies.get("VCC", IDEAL_LOAD_VOLTS))
    corners = [(-EDGE, high), (EDGE, 0.0)]
    if settings_for(board).gentle:
        corners = [(-SLOW_EDGE, high), (SLOW_EDGE, 0.0)]
    elif switch.charge:
        # The same charge arrives on a slow edge, without a spike that would cost many steps. Only the turn is sharp.
        # At a high impedance the edge is shorter, or the cue's resistors would drain the charge as it comes.
        turn, slow = switch.threshold * high, max(SLOW_EDGE * min(1, 1e5 / board.scale.node_ohms.max()), 10 * EDGE)
        corners = [(-slow, high), (-EDGE, 1.001 * turn), (EDGE, 0.999 * turn), (slow, 0.0)]
    points = " ".join(f"{number(release + time * board.options.tau)} {volts:g}" for time, volts in corners)
    return f"VLOAD load 0 PWL(0 {high:g} {points})"


def cards_of(board: Board, metered: bool = False, dialect: type[Cards] = Cards) -> Cards:
    return dialect(board.simulated_parts, board.options.temperature, metered)


def supplies(board: Board) -> list[str]:
    """The names of the sources that power the board, in lower case."""
    return [part.reference.lower() for part in board.shared if isinstance(part.device, Source)]


def circuit(board: Board, cards: Cards, folded: bool = False) -> list[list[str]]:
    """The sections that describe a board: all but its cue, its LOAD signal and an analysis."""
    inputs, loads = folded_inputs(board) if folded else (map(board.inputs, range(board.network.size)), [])
    lines = [] if folded else board.synapses.wires()
    wiring = [cards.place(part) for part in strays(board.simulated_parts, board.values.wiring, lines)]
    return [
        *cards.models(),
        ["* Supplies and references", *map(cards.place, board.shared)],
        *(
            [f"* Neuron {i}", *map(cards.place, resistors), *map(cards.place, own)]
            for i, (resistors, own) in enumerate(zip(inputs, board.neurons, strict=True), 1)
        ),
        *([["* What the attenuators draw from their sources", *map(cards.place, loads)]] if loads else []),
        *array_cards(board),
        *([["* The wiring's stray capacitance, which is an estimate", *wiring]] if wiring else []),
    ]


def assemble(*sections: list[str]) -> str:
    """A deck from its sections, the first of which starts with the title."""
    return "\n\n".join(map("\n".join, sections)) + "\n.end\n"
