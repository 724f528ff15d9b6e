"""The converter's transfer curve."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from hopnet.inputs import Flags, Floats, Seed, generator, whole
from hopnet.problems.base import plain
from hopnet.problems.converter import Converter
from hopnet.progress import progress
from hopnet.studies.problems.solving import solve
from hopnet.units import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_POINTS = 4096


@dataclass(frozen=True, eq=False, repr=False)
class Conversion:
    """The transfer curve of the analogue-to-digital converter. `hopnet.conversion_curve` makes one.

    Attributes
    ----------
    engine : str
        What ran it.
    bits : int
        The converter's width.
    signals : array
        The inputs, in steps of the least significant bit.
    codes : array
        Where the runs ended, a row for each signal. NaN if a bit stayed undecided, as it does halfway between two
        codes.
    false : array of bool
        Which of them are false minima.
    notes : tuple of str
        What to know about any circuit that ran.
    """

    engine: str
    bits: int
    signals: Floats
    codes: Floats
    false: Flags
    notes: tuple[str, ...] = ()

    @property
    def undecided(self) -> Flags:
        return np.isnan(self.codes)

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw the curve with its false minima on the axes `ax`, on `figure`, or on a new figure."""
        from hopnet.plots.problems import CONVERSION_VIEWS

        return CONVERSION_VIEWS.draw(self, figure, ax)

    def to_dict(self) -> dict[str, Any]:
        codes = plain(np.where(self.undecided, np.array(None), self.codes))
        curve = {"signals": self.signals.tolist(), "codes": codes, "false_minima": self.false.tolist()}
        return {"engine": self.engine, "bits": self.bits, **curve, "false_share": float(self.false.mean())}

    def __repr__(self) -> str:
        return (
            f"<Conversion ({self.engine}): "
            f"{self.false.sum()} of {counted(self.false.size, 'run')} ended in a false minimum>"
        )


def conversion_curve(
    bits: int = 4, *, points: int | None = None, runs: int = 4, anneal: bool = False, seed: Seed = 0, **options: Any
) -> Conversion:
    """Run Tank and Hopfield's analogue-to-digital converter across its range of signals.

    Parameters
    ----------
    bits : int
        The converter's width.
    points : int, optional
        The number of signals. By default four for each code.
    runs : int
        The random starts at each signal.
    anneal : bool
        Raise the gain slowly, which avoids false minima.
    seed : int or Generator
        For the starts.
    **options
        Further arguments of `solve`.

    Returns
    -------
    Conversion
        The `codes` in which the runs ended, and which of them are `false` minima.
    """
    count, random = 2 ** Converter(0, bits).bits, generator(seed)
    points = whole(4 * count if points is None else points, "points", most=MAX_POINTS)
    signals = (np.arange(points) + 0.5) * count / points - 0.5
    codes, false, notes = [], [], {}
    with progress("signals") as advance:
        for signal in signals:
            solution = solve(Converter(signal, bits), runs=runs, anneal=anneal, seed=random, **options)
            answers = [solution.answer(k).to_dict() for k in range(solution.runs)]
            codes.append([answer["value"] for answer in answers])
            false.append([answer["false_minimum"] for answer in answers])
            notes[len(solution.notes)] = solution.notes  # the boards differ only in their biases, and say much the same
            advance(len(codes) / points)
    return Conversion(solution.engine, bits, signals, np.array(codes, float), np.array(false), notes[max(notes)])
