"""What one array makes of a plan: its stuck cells, its levels, its errors and its drift."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hopnet.errors import InputError
from hopnet.hardware.synapses.memristor.figures import Memristor
from hopnet.hardware.synapses.memristor.planning import differences, pairs
from hopnet.hardware.synapses.memristor.wires import Reduced, reduce, shares
from hopnet.inputs import Floats, frozen
from hopnet.units import counted


@dataclass(frozen=True, eq=False)
class Array:
    """One programmed array, or many along a leading axis. Conductances are in siemens, by bit line and word line.

    Attributes
    ----------
    figures : Memristor
        What kind of array it is.
    planned : array (n, 2 n)
        What an array without faults, and with any level, would be set to.
    stuck : array (n, 2 n)
        1 for a cell that is stuck at `g_on`, -1 for one at `g_off`, and 0 for a sound one.
    asked : array (n, 2 n)
        The conductances to program, each at one of the levels.
    written, cells : array (n, 2 n)
        What the cells hold after the programming, and after their drift.
    offsets : array (n,)
        The volts at which each bit line is held.
    """

    figures: Memristor
    planned: Floats
    stuck: Floats
    asked: Floats
    written: Floats
    cells: Floats
    offsets: Floats

    @cached_property
    def reduced(self) -> Reduced:
        """The effective matrix of the `cells` with their wires."""
        return self.reduce(self.cells)

    def reduce(self, cells: Floats) -> Reduced:
        """The same for other `cells`."""
        return reduce(cells, self.figures.wire_ohms, self.figures.side)

    def stages(self) -> dict[str, Floats]:
        """The cells as each of their flaws joins those before it, by the flaw's name."""
        return {
            "wires": self.planned,
            "stuck cells": _as_stuck(_around_stuck(self.planned, self.stuck, self.figures), self.stuck, self.figures),
            "levels": _as_stuck(self.asked, self.stuck, self.figures),
            "programming error": self.written,
            "drift": self.cells,
        }


def draw_count(size: int) -> int:
    """How many random numbers make one array: three for each cell, and then one for each bit line."""
    return 6 * size**2 + size


def programmed(planned: Floats, figures: Memristor, draws: Floats | None = None) -> Array:
    """The array that some `draws`, spread evenly from 0 to 1, make of a plan. By default they come from its seed."""
    from scipy.special import ndtri

    size = len(planned)
    draws = np.random.default_rng(figures.seed).random(draw_count(size)) if draws is None else draws
    draws = draws.clip(1e-15, 1 - 1e-15)
    faults, errors, drifts = np.moveaxis(draws[..., :-size].reshape(*draws.shape[:-1], 3, *planned.shape), -3, 0)
    stuck = (faults > 1 - figures.stuck_on) * 1.0 - (faults < figures.stuck_off)
    for state, listed in ((-1, figures.stuck_off_cells), (1, figures.stuck_on_cells)):
        for bit, word in listed:
            if bit > size or word > 2 * size:
                raise InputError(
                    f"the stuck cell [{bit}, {word}] lies outside this array, "
                    f"of {counted(size, 'bit line')} and {2 * size} word lines; list the bit line first"
                )
            stuck[..., bit - 1, word - 1] = state
    asked = _around_stuck(planned, stuck, figures)
    if figures.levels:
        step = figures.span / (figures.levels - 1)
        asked = figures.g_off + step * np.round(((asked - figures.g_off) / step).round(6))
    written = np.clip(asked + figures.error * figures.span * ndtri(errors), figures.g_off, figures.g_on)
    written = _as_stuck(written, stuck, figures)
    exponents = np.maximum(figures.drift + figures.drift_spread * ndtri(drifts), 0) * (stuck == 0)
    cells, offsets = written * figures.age**-exponents, figures.sense_offset * ndtri(draws[..., -size:]) + 0.0
    return Array(figures, planned, *map(frozen, (stuck, asked, written, cells, offsets)))


def _as_stuck(cells: Floats, stuck: Floats, figures: Memristor) -> Floats:
    return np.where(stuck == 0, cells, np.where(stuck > 0, figures.g_on, figures.g_off))


def _around_stuck(planned: Floats, stuck: Floats, figures: Memristor) -> Floats:
    """The plan for an array with these stuck cells. Those that are stuck on also load the wires, and that counts."""
    cells = np.broadcast_to(planned, stuck.shape)
    if not (figures.compensate and stuck.any()):
        return cells
    left = np.broadcast_to(shares(planned, figures.wire_ohms, figures.side), stuck.shape)
    wanted = differences(left * planned)
    for _ in range(3):
        left = shares(pairs(wanted, left, stuck, figures), figures.wire_ohms, figures.side)
    return pairs(wanted, left, stuck, figures)
