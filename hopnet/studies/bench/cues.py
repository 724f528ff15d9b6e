"""The jumper settings on which healthy boards agree."""

from dataclasses import dataclass, replace

import numpy as np

from hopnet.continuous.run import Run
from hopnet.hardware.board import Board
from hopnet.inputs import Flags, Floats
from hopnet.memory.store import Memory
from hopnet.studies.bench.spread import LONGEST, Rests, Spread, V, loaded_by

OWN = "The design's cue"
RANDOM_CUES = 24
MOST_STATES = 12
SCREENED_BOARDS, SCREENED_EXCESS = 32, 2.0
"""A few boards at twice the tolerances show which cues a rare healthy board would disagree on."""
SAME_STATE = 0.5
"""How far two outputs may be apart in one state, as a share of the distance from the middle to a level."""


@dataclass(frozen=True, eq=False)
class Cue:
    """A jumper setting: for each neuron 1 or -1, or 0 for no jumper. As text, that is `+`, `-` or `0`."""

    name: str
    jumpers: Floats

    def __str__(self) -> str:
        return "".join("0+-"[int(side)] for side in self.jumpers)


@dataclass(frozen=True, eq=False)
class Choice:
    """Cues that lead to different states of rest, with the `volts` and `deviations` of their pins, and the first cue
    from which the board keeps `moving`, if there is one.
    """

    cues: list[Cue]
    volts: Floats
    deviations: Floats
    moving: Cue | None


def named_cues(board: Board, run: Run) -> list[Cue]:
    """The setting nearest to the start of the design's `run`, and the first stored patterns. A random start is last."""
    network, cues = board.network, []
    if isinstance(network, Memory):
        rows = np.sign(network.patterns - network.middle)
        cues += [Cue(f"Pattern {name}", row) for name, row in zip(network.names, rows, strict=True)]
    cues, signs = cues[: MOST_STATES // 2], np.sign(run.u0)
    return [Cue(OWN, signs), *cues] if run.cued else [*cues, Cue("", signs)]


def typical_rests(board: Board, cues: list[Cue], duration: float = LONGEST) -> Rests:
    """The ends of the board itself, by cue."""
    from hopnet.engines.fast.engine import Batch

    ends = Batch(board).settle(Run(loaded_by(board, jumpers_of(cues)), duration))
    return Rests(*(each[0] for each in Rests.of(board, ends, duration)))


def jumpers_of(cues: list[Cue]) -> Floats:
    return np.array([cue.jumpers for cue in cues])


def disagreement(board: Board, rests: Rests) -> Floats:
    """For each cue, how far the farthest output of any board ends from the others'. Above 1 it is another state.

    That is infinite if more than a few boards keep moving. Those few may only be creeping along a line of equilibria.
    """
    outputs = rests.volts[:, :, V] / (SAME_STATE * board.swing_volts)
    gaps = np.abs(outputs - np.median(outputs, axis=0)).max(axis=(0, 2))
    moving = 1 - rests.settled.mean(axis=0)
    return np.where(moving > 0.01, np.inf, gaps + (moving > 0))


def usable(disagreements: Floats) -> Flags:
    """The cues on which boards agree or, if there is none, the one from which they rest closest together."""
    return np.isfinite(disagreements) & (disagreements <= max(1.0, disagreements.min(initial=np.inf)))


def steady_cues(board: Board, run: Run) -> Choice:
    """A cue for each of several states of rest, the most telling and the most certain first."""
    named, size, scale = named_cues(board, run), board.network.size, board.scale
    inverses = [Cue(f"The inverse of p{cue.name[1:]}", -cue.jumpers) for cue in named if cue.name not in ("", OWN)]
    others = [np.ones(size), -np.ones(size), *np.random.default_rng(0).choice([-1.0, 1.0], (RANDOM_CUES, size))]
    tried = _distinct([*named, *inverses, *(Cue("", row) for row in others)])
    ends = typical_rests(board, tried)
    moving = next((cue for cue, settled in zip(tried, ends.settled, strict=True) if not settled), None)

    # The surest way into a state is to load its own signs.
    states = (ends.volts[:, V] - scale.output_volts(np.array(board.network.middle))) / scale.swing
    states /= board.network.half_span
    firsts = _first_of_each(states, ends.settled)[:MOST_STATES]
    own_signs = [Cue("", np.sign(states[k]) * (np.abs(states[k]) > 0.1)) for k in firsts]
    kept = [cue for k, cue in enumerate(tried) if ends.settled[k] and (cue.name or k in firsts)]
    cues = _distinct([cue for cue in kept if cue.name] + own_signs + kept)
    if not cues:
        return Choice([], np.empty((0, 2, size)), np.empty((0, 2, size)), moving)

    screened = Spread(board, SCREENED_BOARDS, SCREENED_EXCESS).rests(jumpers_of(cues))
    doubt, middles = disagreement(board, screened), np.median(screened.volts, axis=0)
    # Where no cue is certain at twice the tolerances, the least doubtful may still be so at the real ones.
    # One from which most boards keep moving will not be, and such runs are the longest.
    order = np.argsort(doubt, kind="stable")
    order = order[screened.settled.mean(axis=0)[order] > 0.5][:4]
    if (doubt <= 1).any():
        order, swing = np.flatnonzero(doubt <= 1), board.swing_volts
        order = order[_first_of_each(middles[order, V] / swing, np.ones(len(order), bool))]
    deviations = screened.volts.std(axis=0) / SCREENED_EXCESS
    return Choice([cues[k] for k in order], middles[order], deviations[order], moving)


def _distinct(cues: list[Cue]) -> list[Cue]:
    """One cue for each setting. A stored pattern lends its name to the design's cue."""
    found: dict[str, Cue] = {}
    for cue in cues:
        if (first := found.setdefault(str(cue), cue)).name == OWN and cue.name.startswith("Pattern"):
            found[str(cue)] = replace(first, name=cue.name)
    return list(found.values())


def _first_of_each(states: Floats, among: Flags) -> list[int]:
    """The index of the first row in each different state."""
    firsts: list[int] = []
    for k in np.flatnonzero(among).tolist():
        if all(np.abs(states[k] - states[first]).max() > SAME_STATE for first in firsts):
            firsts.append(k)
    return firsts
