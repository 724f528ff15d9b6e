"""ngspice's linear analyses of a running board, about one of its equilibria.

A network has many operating points, and Newton's method alone finds whichever it meets first. So the wanted state is
loaded as a cue, and every node of that circuit gives a first guess to the circuit in RUN. That also reaches a saddle.
"""

import re
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hopnet.engines.spice.analysis import transient_card
from hopnet.engines.spice.cards import PSPICE_NOTE
from hopnet.engines.spice.deck import Deck, assemble
from hopnet.engines.spice.engine import Vectors, run_text, unfinished
from hopnet.engines.spice.sections import sections_of
from hopnet.engines.spice.text import definitions, number
from hopnet.errors import InputError
from hopnet.inputs import Floats

Phasors: TypeAlias = NDArray[np.inexact]
POINTS_PER_DECADE = 20
NARROW = 1e-6
"""The relative width of a sweep over which a board's response counts as constant."""
_GUESSED = r"(?!(?:time|load|vcc|vee|shunt|cue\d+|in\d+)$)\w+|\w+\.(?:pole|drive)"
"""The nets that get a first guess: the board's, and those within hopnet's own op-amps. A maker's model senses currents
with sources, and holding both ends of those would throw it far off. So would holding a net that a source fixes."""
_SIGNAL = re.compile(r"(?<!\S)ac(?: (?:[-+.\d]\S*|\{\S*\})){0,2}(?= |$)", re.IGNORECASE)


class RunningBoard:
    """A deck's circuit in RUN, at the equilibrium that is nearest to the potentials `near`.

    `potentials` and `outputs` are those of that equilibrium, and `amps` the current into each bus for a unit of field.
    """

    def __init__(self, deck: Deck, near: Floats, timeout: float) -> None:
        self._board, self._sections, self._timeout = deck.board, sections_of(deck.text), timeout
        board, scale = self._board, self._board.scale
        if any("S2" in names and "RAC" not in names for names in _switches(self._sections.circuit)):
            raise InputError(
                "ngspice opens this deck's switches in a small-signal analysis, since they lack the resistor RAC; "
                "use a deck that is not portable, and keep its switches' subcircuit"
            )
        self.amps = board.topology.SIGN * scale.volts_per_unit * board.node.leak[0] / board.chnn.leaks
        cues = zip(board.nets("VCUE"), board.cue_volts(near).tolist(), strict=True)
        self._circuit = _with_sources(self._sections.circuit, dict(cues))
        end, nets = 0.9 * deck.release, board.nets("u") + board.nets("v")
        loading = [*self._cards(".ic"), transient_card(board, end)]
        loaded = self._run(loading, lambda vectors, log: unfinished(vectors, log, end * (1 - 1e-8), nets))
        self._circuit = _with_sources(self._circuit, {"VLOAD": 0.0})
        self._circuit += [
            f".nodeset v({name})={volts[-1]:.12g}" for name, volts in loaded.items() if re.fullmatch(_GUESSED, name)
        ]
        point = self._analysis([".op"], nets)
        self.potentials = (self._columns(point, "u")[0] - scale.ground) / scale.volts_per_unit
        self.outputs = (self._columns(point, "v")[0] - scale.zero) / scale.swing

    def response(self, neuron: int, low: float, high: float) -> tuple[Floats, Phasors, Phasors]:
        """The hertz of a sweep, and the potentials and outputs that a unit of field on one neuron gives at each."""
        scale, nets = self._board.scale, self._board.nets("u") + self._board.nets("v")
        vectors = self._analysis([self._field(neuron), f".ac {_sweep(low, high)}"], nets)
        potentials, outputs = self._columns(vectors, "u") / scale.volts_per_unit, self._columns(vectors, "v")
        return vectors["frequency"].real, potentials, outputs / scale.swing

    def inverse_response(self, hertz: float) -> Phasors:
        """The matrix that gives the fields from the potentials, at one frequency.

        One analysis measures all its columns. Each neuron is driven through a delay line of its own, and the lines are
        so long that their phases turn independently within a very narrow sweep.
        """
        board = self._board
        points, width = board.network.size + 3, NARROW * hertz
        lines = ["VHOPNET_TEST hopnet_test 0 dc 0 ac 1"]
        for i, amps in enumerate(self.amps.tolist(), 1):
            lines += [
                f"THOPNET{i} hopnet_test 0 hopnet_test{i} 0 z0=1 td={i / width:.12g}",
                f"RHOPNET{i} hopnet_test{i} 0 1",
                f"GHOPNET{i} {board.supply_nets.ground} bus{i} hopnet_test{i} 0 {amps:.12g}",
            ]
        lines.append(f".ac lin {points} {hertz:.15g} {hertz + width:.15g}")
        vectors = self._analysis(lines, board.nets("u") + board.nets("hopnet_test"))
        potentials = self._columns(vectors, "u") / board.scale.volts_per_unit
        return np.linalg.lstsq(potentials, self._columns(vectors, "hopnet_test"))[0].T

    def noise(self, net: str, low: float, high: float) -> tuple[Floats, Floats]:
        """The hertz of a sweep, and the density of the noise from a net to the signal ground, in volts a root hertz."""
        card = f".noise v({net},{self._board.supply_nets.ground}) IHOPNET_TEST {_sweep(low, high)}"
        vectors = self._analysis([self._field(0), card], ["onoise_spectrum"], saved=False)
        return vectors["frequency"].real, vectors["onoise_spectrum"]

    def _field(self, neuron: int) -> str:
        return f"IHOPNET_TEST {self._board.supply_nets.ground} bus{neuron + 1} dc 0 ac {self.amps[neuron]:.12g}"

    def _columns(self, vectors: Vectors, stem: str) -> Floats:
        return np.column_stack([vectors[net] for net in self._board.nets(stem)])

    def _cards(self, *words: str) -> list[str]:
        """Some kinds of the deck's own settings, without KLU, which has no noise analysis."""
        return [card.replace(" klu", "") for card in self._sections.analysis if card.split()[0] in words]

    def _analysis(self, cards: list[str], wanted: list[str], saved: bool = True) -> Vectors:
        def fault(vectors: Vectors, log: list[str]) -> str | None:
            # ngspice's last resort is a short transient, at whose end the circuit is not at rest.
            if any("transient op" in line.lower() for line in log):
                return "it found no operating point of the running board"
            absent = [name for name in wanted if not (len(vectors.get(name, ())) and np.isfinite(vectors[name]).all())]
            return f"it gave no finite result for {absent[0]}" if absent else None

        return self._run(cards + [f".save v({net})" for net in wanted if saved], fault)

    def _run(self, cards: list[str], fault: Callable[[Vectors, list[str]], str | None]) -> Vectors:
        heading = ["* hopnet: the running board", *[PSPICE_NOTE] * self._sections.pspice]
        return run_text(assemble(heading, self._circuit, self._cards(".options", ".temp"), cards), self._timeout, fault)


def _switches(cards: list[str]) -> list[set[str]]:
    """The names of the elements in each subcircuit of a LOAD switch."""
    groups = (group for group in definitions(cards) if group[0].startswith(".subckt switch_"))
    return [{card.split()[0] for card in group} for group in groups]


def _sweep(low: float, high: float) -> str:
    return f"dec {POINTS_PER_DECADE} {low:.12g} {high * (1 + 1e-9):.12g}"


def _with_sources(cards: list[str], volts: dict[str, float]) -> list[str]:
    """The cards, with other voltages for some sources, and with no other source in an AC analysis."""
    if absent := volts.keys() - {card.split()[0].upper() for card in cards}:
        raise InputError(f"the analysis sets the source {min(absent)}, which this deck lacks; keep it in the circuit")

    def changed(card: str) -> str:
        words = card.split()
        name = words[0].upper()
        if card[0] not in "VIvi":
            return card
        return " ".join([*words[:3], number(volts[name]) if name in volts else _SIGNAL.sub("", " ".join(words[3:]))])

    return list(map(changed, cards))
