"""Which readings show a wrong weight or threshold, and the fewest that show the most.

A wrong input adds a current to its neuron, in proportion to its source. What that does to the neuron's two pins follows
from the equation, linearised about the state of rest.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from hopnet.hardware.board import Board
from hopnet.inputs import Flags, Floats
from hopnet.studies.bench.spread import U, V

SIGMAS = 4.0
"""About how many standard deviations a limit lies from the middle."""
LOST, REVERSED = 0.9, 2.0
"""The share by which a weight is off when its resistor is ten times too large, and when its sign is wrong."""
SURE = 0.9
"""The chance of showing from which a fault counts as caught."""
WORTH_A_READING = 0.25
"""The faults that a further reading must be expected to catch."""


@dataclass(frozen=True, eq=False)
class Coverage:
    """The `volts` of some states of rest and their `deviations` among healthy boards, by state, pin and neuron.

    Chances are by neuron and by source, with the threshold last. Before it come two sources for each relay of the
    synapses: the resistor from it to the neuron, and the one from the neuron to it. That one is judged only by what
    comes back to the same neuron, so its chance is understated.
    """

    board: Board
    volts: Floats
    deviations: Floats

    @cached_property
    def inputs(self) -> Floats:
        built = self.board.implemented.with_levels("bipolar")
        given = self.board.conductances
        if not (relays := given.relays):
            return np.column_stack([built.weights, -built.thresholds])
        per_siemens = self.board.field_per_amp[:, None] * self.board.swing_volts
        siemens = np.hstack([given.weights, relays.spread.T, -(relays.inputs * relays.onward).T])
        return np.column_stack([siemens * per_siemens, -built.thresholds])

    def _sources(self, outputs: Floats) -> Floats:
        """What feeds each input, where the neurons have these bipolar `outputs`."""
        if not (relays := self.board.conductances.relays):
            return np.append(outputs, 1.0)
        common = np.tile(np.append(outputs, relays.transfer @ outputs), (len(outputs), 1))
        return np.column_stack([common, np.repeat(outputs[:, None], len(relays.roles), axis=1), np.ones(len(outputs))])

    @cached_property
    def _effects(self) -> Floats:
        """The volts by which each input, were it doubled, would move its own neuron's pins, by state and pin."""
        board, scale, network = self.board, self.board.scale, self.board.network
        effects = []
        for potentials, outputs in self.volts:
            slopes = board.chnn.slopes((potentials - scale.ground) / scale.volts_per_unit)
            sources = self._sources(((outputs - scale.zero) / scale.swing - network.middle) / network.half_span)
            # The small leak keeps a line of equilibria, as with a zero field, from making the matrix singular.
            response = np.diag(np.linalg.inv(1.000001 * np.diag(board.chnn.leaks) - board.implemented.weights * slopes))
            moved = response[:, None] * self.inputs * sources
            steep = np.clip(moved * slopes[:, None], -network.half_span, network.half_span)
            effects.append([moved * scale.volts_per_unit[:, None], steep * scale.swing])
        return np.array(effects)

    def chances(self, state: int, pin: int, size: float = LOST) -> Floats:
        """That a fault of some `size` shows in the reading of one pin."""
        return _chances(size * self._effects[state, pin], self.deviations[state, pin])

    def change_chances(self, state: int, earlier: int, deviations: Floats | None = None) -> Floats:
        """That a lost input shows in the change of U between two states.

        Errors of gain, which are the largest, cancel where the two are alike. Without the change's own `deviations`,
        they are estimated: those errors are in proportion to the change, and the sources' add in squares.
        """
        effects = self._effects[state, U] - self._effects[earlier, U]
        if deviations is None:
            share = np.median(self.deviations[:, V]) / self.board.swing_volts
            change = self.volts[state, U] - self.volts[earlier, U]
            deviations = 0.7 * share * np.sqrt(np.square(change) + np.square(effects).sum(axis=1))
        return _chances(LOST * effects, deviations)

    def best_states(self, needed: int, most: int) -> list[int]:
        """The first `needed` states, and then each that adds most, while it adds a hundredth of all faults."""
        alone = [
            np.array([np.maximum(*(self.chances(k, pin, size) for pin in (U, V))) for size in (LOST, REVERSED, LOST)])
            for k in range(len(self.volts))
        ]
        # An output that is stuck at one level shows only in a state that has it at the other.
        high = self.volts[:, V] > self.board.scale.output_volts(np.array(self.board.network.middle))
        alone = [np.dstack([each, np.tile(np.c_[up, ~up], (3, 1, 1))]) for each, up in zip(alone, high, strict=True)]
        chosen: list[int] = []
        caught = np.zeros((3, len(self.inputs), self.inputs.shape[1] + 2))
        while len(chosen) < min(most, len(alone)):
            rest = [len(chosen)] if len(chosen) < needed else [k for k in range(len(alone)) if k not in chosen]
            best = max(rest, key=lambda k: np.maximum(caught, alone[k]).sum())
            better = np.maximum(caught, alone[best])
            if len(chosen) >= max(needed, 1) and (better - caught).sum() < 0.01 * np.count_nonzero(self.inputs):
                break
            chosen.append(best)
            caught = better
            # The last layer of chances counts changes too.
            for k in set(range(len(alone))) - set(chosen):
                alone[k][-1, :, :-2] = np.maximum(alone[k][-1, :, :-2], self.change_chances(k, best))
        return chosen

    def best_readings(self, samples: Floats) -> "Selection":
        """What to read besides every U, and every V in the first state. `samples` are healthy boards' volts."""
        count, size = self.volts.shape[0], self.board.network.size
        outputs, bases = np.zeros((count, size), bool), np.full((count, size), -1)
        outputs[0] = True
        caught = np.maximum(self.chances(0, V), np.max([self.chances(k, U) for k in range(count)], axis=0))

        def take(chances: Floats, where: Flags) -> None:
            caught[where] = np.maximum(caught, chances)[where]

        for state in range(1, count):
            chances = self.chances(state, V)
            outputs[state] = (chances - caught).clip(0).sum(axis=1) > WORTH_A_READING
            take(chances, outputs[state])
        pairs = [(later, earlier) for earlier, later in combinations(range(count), 2)]
        changes = [self.change_chances(a, b, (samples[:, a, U] - samples[:, b, U]).std(axis=0)) for a, b in pairs]
        for _ in range(count - 1):
            gains = np.array([(each - caught).clip(0).sum(axis=1) for each in changes])
            gains *= bases[[later for later, _ in pairs]] < 0
            for k, (later, earlier) in enumerate(pairs):
                wanted = (gains.argmax(axis=0) == k) & (gains[k] > WORTH_A_READING)
                bases[later, wanted] = earlier
                take(changes[k], wanted)
        return Selection(outputs, bases, (self.inputs != 0) & (caught < SURE))


@dataclass(frozen=True, eq=False)
class Selection:
    """By state and neuron: whether to read the output, and the earlier state from which to take the change of U, or
    -1. By neuron and source: the inputs whose loss would likely stay `hidden`.
    """

    outputs: Flags
    bases: np.ndarray
    hidden: Flags


def resistors_of(board: Board, inputs: Flags) -> Iterator[str]:
    """The first resistor of each of some inputs, which are by neuron and source as in `Coverage`."""
    size, relays = board.network.size, board.conductances.relays
    pins = [board.values.part(role).nets for role in relays.roles] if relays else []
    relay_nets = [nets[-1] for nets in pins] + [nets[1] for nets in pins]
    for neuron in np.flatnonzero(inputs.any(axis=1)).tolist():
        for source, parts in board.synapses.by_source(board.network, neuron).items():
            if inputs[neuron, -1 if source is None else source]:
                yield parts[0].reference
        if (columns := np.flatnonzero(inputs[neuron, size:-1])).size:
            firsts = {net: part for part in reversed(list(board.inputs(neuron))) for net in part.nets}
            yield from (firsts[relay_nets[column]].reference for column in columns)


def _chances(effects: Floats, deviations: Floats) -> Floats:
    from scipy.special import ndtr

    return ndtr(np.abs(effects) / np.maximum(deviations, 2e-3)[:, None] - SIGMAS)
