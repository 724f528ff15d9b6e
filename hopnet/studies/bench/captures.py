"""A recording of some of a board's nets, and finding the release in it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from hopnet.errors import InputError
from hopnet.inputs import Floats, Indices, real_array
from hopnet.units import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

LOAD, UNUSED = "load", "-"
_NET = re.compile(r"(?:v\()?(?:(?:[vu]|neuron ?)\d+|load)\)?", re.IGNORECASE)
FIT_SAMPLES, FIT_SHIFTS = 1500, 600


@dataclass(frozen=True, eq=False)
class Capture:
    """An oscilloscope's or a logger's recording of some of a board's nets. `hopnet.read_capture` opens one.

    Parameters
    ----------
    name : str
        What messages call it, such as the file's name.
    seconds : array
        The time of each sample, rising. There must be 8 or more.
    volts : array
        A row for each sample, and a column for each channel.
    channels : tuple of str
        The channels' names.
    """

    name: str
    seconds: Floats = field(repr=False)
    volts: Floats = field(repr=False)
    channels: tuple[str, ...]

    def __post_init__(self) -> None:
        for name in ("seconds", "volts"):
            object.__setattr__(self, name, real_array(getattr(self, name), self.name))
        if self.volts.shape != (len(self.seconds), len(self.channels)) or not self.channels or len(self.seconds) < 8:
            raise InputError(
                f"{self.name}: a capture needs a column of times, one for each channel, and 8 rows or more"
            )
        if (np.diff(self.seconds) < 0).any() or self.seconds[-1] == self.seconds[0]:
            raise InputError(f"{self.name}: the first column does not rise; save the capture with its times first")

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw each channel's volts against time on the axes `ax`, on `figure`, or on a new figure."""
        from hopnet.plots.captures import VIEWS

        return VIEWS.draw(self, figure, ax)


def mapped(captures: Sequence[Capture], channels: Sequence[str | Sequence[str | int]], size: int) -> list[Capture]:
    """The captures with nets for channel names, less the unused channels.

    The nets come from `channels`, or else from names such as `v(v3)`, or else the channels are the outputs in order.
    """
    if channels and len(channels) != len(captures):
        raise InputError(
            f"you gave {counted(len(captures), 'capture')}; give --channels once for each, in the same order"
        )
    renamed, following = [], 1
    for k, capture in enumerate(captures):
        if channels:
            words = re.split(r"\s*[,;]\s*|\s+", given.strip()) if isinstance(given := channels[k], str) else given
        elif any(_NET.fullmatch(name) and name.lower() != LOAD for name in capture.channels):
            words = [name if _NET.fullmatch(name) else UNUSED for name in capture.channels]
        else:
            numbers = following - 1 + np.cumsum([name.lower() != LOAD for name in capture.channels])
            words = [LOAD if name.lower() == LOAD else n for name, n in zip(capture.channels, numbers, strict=True)]
            following = int(numbers[-1]) + 1
        if len(words) != len(capture.channels):
            raise InputError(
                f"{capture.name} has {counted(len(capture.channels), 'channel')} ({', '.join(capture.channels[:8])}), "
                f"and --channels names {len(words)}; write {UNUSED} for one that is not used"
            )
        nets = [_net(str(word), size, capture.name) for word in words]
        if not set(nets) - {LOAD, UNUSED}:
            raise InputError(f"{capture.name}: no channel is a neuron's; name them as in --channels 1,2,3,load")
        used = [column for column, net in enumerate(nets) if net != UNUSED]
        renamed.append(replace(capture, volts=capture.volts[:, used], channels=tuple(nets[c] for c in used)))
    return renamed


def _net(word: str, size: int, name: str) -> str:
    word = re.sub(r"^v\((.*)\)$", r"\1", word.lower())
    if word in (LOAD, UNUSED):
        return word
    found = re.fullmatch(r"(v|u|neuron ?|)(\d{1,6})", word)
    if not found or not 1 <= int(found[2]) <= size:
        raise InputError(
            f"{name}: channel {word!r} is none of this board's {counted(size, 'neuron')}. Say what each channel is, "
            f"as in --channels 1,2,u2,load, with {UNUSED} for one that is not used"
        )
    return f"{'u' if found[1] == 'u' else 'v'}{int(found[2])}"


def load_edge(capture: Capture) -> float:
    """When LOAD fell after its longest time high."""
    volts, seconds = capture.volts[:, capture.channels.index(LOAD)], capture.seconds
    half = (volts.max() + volts.min()) / 2
    high = volts > half
    falls, rises = np.flatnonzero(high[:-1] & ~high[1:]), np.append(0, np.flatnonzero(~high[:-1] & high[1:]))
    if not falls.size or np.ptp(volts) < 1 or volts.min() > 1:
        raise InputError(f"{capture.name}: LOAD never falls in it; trigger on that edge, or mark the channel {UNUSED}")
    k = falls[np.argmax(seconds[falls] - seconds[rises[np.searchsorted(rises, falls, side="right") - 1]])]
    return float(np.interp(half, volts[[k + 1, k]], seconds[[k + 1, k]]))


def fitted_release(
    time: Floats, traces: Floats, expected: Callable[[Floats], Floats], noise: Floats, spans: Floats
) -> float:
    """The shift of the `expected` traces that fits best, in time constants. `spans` are the traces' sizes.

    The loss grows only with the logarithm of a gap, so that the healthy channels decide. Where the traces tell
    nothing, the instrument's own zero stands.
    """

    def losses(shifts: Floats, rows: Indices) -> Floats:
        gaps = ((traces[rows] - expected(time[rows] - shift)) / (2 * noise + 0.01 * spans) for shift in shifts)
        return np.array([np.log1p(gap**2).sum(axis=1) for gap in gaps])

    def some(first: float, last: float) -> Indices:
        return np.unique(np.searchsorted(time, np.linspace(first, last, FIT_SAMPLES)).clip(0, len(time) - 1))

    traces = traces - _steady_errors(time, traces - expected(np.zeros(1)), noise, spans)
    latest = _latest_release(time, (traces - expected(np.zeros(1))) / spans, noise / spans)
    everywhere = some(time[0], time[-1])
    shifts, step = np.linspace(time[0] - 1, latest, FIT_SHIFTS, retstep=True)
    best = shifts[np.argmin(losses(shifts, everywhere).sum(axis=1))]
    # A fault takes time to spread to the healthy channels, so the earliest samples count most.
    # They are those up to the first motion, which a fault that changes the timing may have left the fit well short of.
    moving = min(latest, best + 2)
    reach = max(0.5, 2 * step, moving - best)
    rows = some(best - 2 - reach, best + 10 + reach)
    weights = 1 / (1 + (time[rows] - moving).clip(0) / (0.2 + step)) ** 2
    while reach > 4e-4:
        shifts = np.linspace(best - reach, min(best + reach, latest), 101)
        best, reach = shifts[np.argmin(losses(shifts, rows) @ weights)], reach / 25
    at_zero, at_best = losses(np.array([0.0, best]), rows) @ weights
    return 0.0 if time[0] <= 0 <= latest and at_zero < at_best + 1 else float(best)


def _steady_errors(time: Floats, gaps: Floats, noise: Floats, spans: Floats) -> Floats:
    """The small `gaps` that channels show from their cues, if the capture starts in LOAD.

    A healthy board has them, and where its outputs hardly move a fit would trade them for a wrong shift.
    """
    first = gaps[time < time[0] + 0.5]
    if len(first) < 8:
        return np.zeros_like(spans)
    earlier, later = (np.median(half, axis=0) for half in np.array_split(first, 2))
    still = np.abs(later - earlier) < 0.002 * spans + 10 * noise / np.sqrt(len(first))
    errors = np.median(first, axis=0)
    return np.where(still.all() & (np.abs(errors) < 0.2 * spans), errors, 0.0)


def _latest_release(time: Floats, gaps: Floats, noise: Floats) -> float:
    """When the channels first stop standing still near their cues. `gaps` to those and `noise` are shares of a span."""
    # Some of the run must be in the capture, or a neuron that never leaves its cue would fit perfectly.
    latest = float(time[-1] - min(3, np.ptp(time) / 3))
    near = (np.abs(gaps) < 0.3 + 5 * noise).all(axis=1)
    for first, end in np.flatnonzero(np.diff(near, prepend=False, append=False)).reshape(-1, 2):
        if first == 0 or time[end - 1] - time[first] > 0.3:
            held = gaps[first:end]
            still = (np.abs(held - np.median(held, axis=0)) < 0.02 + 2 * noise).all(axis=1)
            return min(latest, float(time[end - 1 - np.argmax(np.flip(still))]))
    return latest
