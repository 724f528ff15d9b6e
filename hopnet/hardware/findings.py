"""What a failed design check says, and the search for a remedy that has been tried on a board."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

from hopnet.errors import InputError
from hopnet.hardware.catalog import OPAMPS
from hopnet.units import readable

if TYPE_CHECKING:
    from hopnet.hardware.board import Board

Remedy: TypeAlias = dict[str, float | str | bool]
_UNITS = {"tau": "s", "scale": "V"}
_UNDO = "Undo the change to its parts or conditions, or size the board again."
_NONE = "No other op-amp, time constant or gain that hopnet tried mends it; --ideal simulates it with ideal parts."
_FOLLOWED = 3
"""How many remedies may be piled up, each for what the one before has brought."""


@dataclass(frozen=True)
class Finding:
    """A design check that failed.

    Attributes
    ----------
    check, part : str
        The name of the check, and the reference of the part at fault.
    problem, advice : str
        What is wrong and what to do, as sentences.
    remedy : dict
        The arguments with which `hopnet.redesign` mends it. hopnet has tried them: that board passes this check, and
        fails no new one. It is empty where sizing the board again is enough, or where the advice says that nothing is.
    """

    check: str
    part: str
    problem: str
    remedy: Remedy
    advice: str

    def __str__(self) -> str:
        return f"{self.part}: {self.problem} {self.advice}"


def advised(name: str, part: str, problem: str, advice: str) -> Finding:
    """A finding that no option mends, with `advice` in words."""
    return Finding(name, part, problem, {}, advice)


def finding(name: str, part: str, problem: str, **remedy: float | str | bool) -> Finding:
    """A finding whose advice gives the `remedy` as options of the command line."""
    remedy = {key: float(f"{value:.2g}") if isinstance(value, float) else value for key, value in remedy.items()}
    return Finding(name, part, problem, remedy, f"Use {as_options(remedy)}." if remedy else _UNDO)


def as_options(remedy: Remedy) -> str:
    """A remedy as it is typed on the command line."""
    words = []
    for key, value in remedy.items():
        text = readable(value) + _UNITS.get(key, "") if isinstance(value, float) else value
        text = f"{value:g}" if key == "gain" else text
        words.append(f"--{key.replace('_', '-')}" + ("" if value is True else f" {text}"))
    return " ".join(words)


def with_opamp(name: str) -> Remedy:
    """The remedy that changes to a built-in op-amp, on its usual supply."""
    return {"opamp": name, "supply": OPAMPS[name].supply}


def last_resorts(opamp: str, gain: float) -> Iterator[Remedy]:
    """What is tried when the obvious remedy fails: the quickest op-amp, the most precise, and ever lower gains."""
    yield from (with_opamp(name) for name in ("TL074", "OPA4277") if name != opamp)
    for k in range(1, 7):
        yield {"gain": float(f"{gain / 4**k:.2g}")}


def _fitted(board: Board, *remedies: Remedy) -> Iterator[Remedy]:
    """The remedies as a lean board can take them, and last the return from factors to the matrix."""
    if board.options.memristor and not board.options.memristor.compensate and not remedies[0]:
        yield {}  # sizing again comes first, as on any board
        yield {"compensate": True}
    for remedy in remedies:
        yield remedy | {"sigmoid": "rail"} if board.options.sigmoid == "clip" and "opamp" in remedy else remedy
    if board.options.synapses == "factored":
        yield {"synapses": "matrix"}


def tried(
    board: Board, failed: Callable[[Board], Iterable[Finding]], redesign: Callable[..., Board]
) -> Iterator[Finding]:
    """What a board has `failed`, each with a remedy that works."""

    @cache
    def left_by(*remedy: tuple[str, float | str | bool]) -> tuple[Finding, ...] | None:
        try:
            return tuple(failed(redesign(board, **dict(remedy))))
        except InputError:
            return None

    def completed(remedy: Remedy, others: set[str]) -> Remedy | None:
        """The remedy with whatever else it needs, so that no check fails but some of the `others`."""
        for _ in range(_FOLLOWED):
            if (left := left_by(*sorted(remedy.items()))) is None:
                return None
            if (blocking := next((each for each in left if each.check not in others), None)) is None:
                return remedy
            remedy = remedy | blocking.remedy
        return None

    found = tuple(failed(board))
    for own in found:
        others = {each.check for each in found} - {own.check}
        candidates = _fitted(board, own.remedy, *last_resorts(board.options.opamp.name, board.options.gain))
        working = next((remedy for each in candidates if (remedy := completed(each, others)) is not None), None)
        if working is None:
            keeps_advice = not own.remedy and own.advice != _UNDO
            yield own if keeps_advice else replace(own, remedy={}, advice=_NONE)
        else:
            yield own if working == own.remedy else finding(own.check, own.part, own.problem, **working)
