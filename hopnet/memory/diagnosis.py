"""Why a memory does not hold its patterns, in words."""

from typing import TYPE_CHECKING

import numpy as np

from hopnet.units import counted

if TYPE_CHECKING:
    from hopnet.memory.store import Memory

MAX_EXPLAINED = 3
CHANCE_OVERLAP = 3.5
"""In standard deviations, how far the overlap of two unrelated patterns can be expected to stray from zero."""


def notes(memory: "Memory") -> tuple[str, ...]:
    count, size = memory.patterns.shape
    unstable = np.flatnonzero(~memory.stable)
    found = _oddities(memory) + [_unstable(memory, k) for k in unstable[:MAX_EXPLAINED]]
    if unstable.size:
        remedy = "store fewer or less alike pairs" if memory.rule == "hetero" else "the pseudo-inverse rule holds all"
        found.append(f"Stable patterns: {count - unstable.size} of {count}; {remedy}.")
    # Turning a neuron over takes its own feedback, across the whole span, off the field that held it.
    stuck = (memory.aligned_fields < 2 * memory.half_span * np.diag(memory.weights) - memory.field_noise)[memory.stable]
    if stuck.any():
        found.append(
            f"At {stuck.any(axis=0).sum()} of the {counted(size, 'neuron')}, self-feedback holds a wrong bit as it is, "
            "so recall will not mend it. Store fewer or less alike patterns, or use the margin rule."
        )
    if count > size or (count == size > 2 and memory.shape is None):
        found.append(
            f"There are {counted(count, 'pattern')} of only {counted(size, 'neuron')}. If each column is one, "
            f"transpose them. If they are the rows of one picture, give its shape, {count}x{size}."
        )
    return tuple(found)


def _oddities(memory: "Memory") -> list[str]:
    """Patterns that are blank or stored twice, which is what a misread file often gives."""
    high, firsts, found = memory.patterns > memory.middle, dict[bytes, str](), []
    for name, pattern in zip(memory.names, high, strict=True):
        if (first := firsts.setdefault(pattern.tobytes(), name)) != name:
            found.append(f"Pattern {name} is the same as pattern {first}.")
        elif not pattern.any():
            found.append(f"Pattern {name} is blank: every neuron is off.")
    more = len(found) - MAX_EXPLAINED
    return found[:MAX_EXPLAINED] + [f"The same goes for {more:,} more: blank, or the same as another."] * (more > 0)


def _unstable(memory: "Memory", k: int) -> str:
    count, size = memory.patterns.shape
    same = (memory.patterns == memory.patterns[k]).sum(axis=1)
    overlaps = np.where(same == size, 0, 2 * same - size)
    rival = int(np.argmax(np.abs(overlaps)))
    if abs(overlaps[rival]) >= min(size / 2, CHANCE_OVERLAP * np.sqrt(size)):
        whose = "pattern" if overlaps[rival] > 0 else "the inverse of pattern"
        shared = max(same[rival], size - same[rival])
        cause = (
            f"it is too like {whose} {memory.names[rival]}, with which it shares {shared} of {counted(size, 'neuron')}"
        )
    elif memory.rule is None or count == 1:
        cause = "these weights and thresholds do not hold it"
    else:
        cause = f"the others together outweigh it, at a load of {counted(count / size, 'pattern', '.2f')} per neuron"
    return f"Pattern {memory.names[k]} is not stable: {cause}."
