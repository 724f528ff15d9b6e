"""The gains of a sweep or a lesson, as the caller gives them or by default."""

import re

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.chnn import CHNN, MAX_GAIN
from hopnet.continuous.critical import critical_gain
from hopnet.errors import InputError
from hopnet.inputs import positive, real_array
from hopnet.units import counted, quantity

MAX_GAINS = 200
ROUND_GAINS = np.outer(10.0 ** np.arange(-12, 10), [1, 2, 5]).ravel()


def gain_list(gains: ArrayLike | None, chnn: CHNN) -> list[float]:
    """Distinct gains in rising order. In text, `LOW:HIGH:COUNT` stands for gains in equal ratios."""
    if gains is None:
        return _default(chnn)
    if isinstance(gains, str):
        gains = [gain for item in re.split(r"[,;\s]+", gains.strip("[]() ")) if item for gain in _parse(item)]
    values = real_array(gains, "gains").ravel().tolist()
    if not 0 < len(values) <= MAX_GAINS:
        raise InputError(
            f"gains holds {counted(len(values), 'value')}; give from 1 to {MAX_GAINS}, as in 1,2,10 or 1:1000:13"
        )
    return sorted({positive(gain, f"gains: entry {k + 1}", MAX_GAIN) for k, gain in enumerate(values)})


def _parse(item: str) -> list[float]:
    numbers = [positive(quantity(part, "gains"), f"gains: {item}", MAX_GAIN) for part in item.split(":")]
    if len(numbers) == 1:
        return numbers
    if len(numbers) != 3 or numbers[2] not in range(2, MAX_GAINS + 1):
        raise InputError(f"gains: write the range {item} as LOW:HIGH:COUNT, with a count from 2 to {MAX_GAINS}")
    return [float(f"{gain:.6g}") for gain in np.geomspace(numbers[0], numbers[1], int(numbers[2]))]


def _default(chnn: CHNN) -> list[float]:
    """Round gains, and more of them just above the critical gain, where the outputs change fastest."""
    critical = critical_gain(chnn).gain
    unit = min(critical or 1 / (chnn.network.max_field * chnn.network.half_span), MAX_GAIN / 100)
    # Real boards reach a gain of 1,000, so the range goes past that only where the network needs it.
    top = float(np.clip(1000.0, 100 * unit, 10_000 * unit))
    gains = ROUND_GAINS[(0.19 * unit < ROUND_GAINS) & (top >= ROUND_GAINS)].tolist()
    if not gains:
        raise InputError("the weights are too large for the default gains; scale them down, or list the gains")
    if critical is not None:
        gains += [float(f"{unit * factor:.2g}") for factor in (0.8, 1.2, 1.4, 3)] + [unit]
    return sorted({float(f"{gain:.6g}") for gain in gains})
