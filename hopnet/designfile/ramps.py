"""The key `ramp`, which holds any annealing schedule but a problem's usual one."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields
from numbers import Real
from typing import Any

from hopnet.continuous.ramp import Ramp, Waypoint
from hopnet.designfile.design import Design
from hopnet.errors import InputError
from hopnet.problems.base import ProblemNetwork

_RAMP_KEYS = tuple(each.name for each in fields(Ramp))


def read_ramp(given: Any) -> Ramp:
    """A Ramp as it is, or from a table of its arguments, in which `via` is a list of tables."""
    if isinstance(given, Ramp):
        return given
    table = _checked(given, _RAMP_KEYS, "ramp")
    via = table.pop("via", [])
    points = (
        _checked(point, Waypoint._fields, "each of a ramp's via") for point in (via if isinstance(via, list) else [via])
    )
    return Ramp(**table, via=tuple(Waypoint(**point) for point in points))


def _checked(given: Any, keys: tuple[str, ...], name: str) -> dict[str, Any]:
    """A table of numbers that has the first of the `keys`, and may have the others."""
    if not isinstance(given, Mapping) or keys[0] not in given or not given.keys() <= set(keys):
        raise InputError(
            f"{name} must be a table such as {{ {keys[0]} = 10, gain_share = 0.1 }}, with some of the keys "
            f"{', '.join(keys)}; not {str(given)[:60]}"
        )
    for key, value in given.items():
        if key != "via" and (isinstance(value, bool) or not isinstance(value, Real)):
            raise InputError(f"a ramp's {key} must be a number, not {value!r}")
    return dict(given)


def own_ramp(design: Design) -> Ramp | None:
    """The design's ramp, unless the keys `anneal`, `noisy` and `effort` of its problem make that ramp again."""
    ramp, network = design.ramp, design.network
    if ramp and isinstance(network, ProblemNetwork):
        with suppress(InputError):  # a kind of problem that has no noisy ramp
            return None if network.problem.chosen_setup(True, ramp.noisy, design.effort).ramp == ramp else ramp
    return ramp


def ramp_table(ramp: Ramp) -> dict[str, Any]:
    """The value of the key, without the controls that stand at their defaults."""

    def moved(point: Waypoint) -> dict[str, float]:
        return {key: float(x) for key, x in point._asdict().items() if x != Waypoint._field_defaults.get(key)}

    first = moved(Waypoint(ramp.duration, ramp.gain_share, ramp.feedback, ramp.dither, ramp.noise))
    via = [moved(Waypoint(*point)) for point in ramp.via]
    return {"duration": first.pop("time"), **first, "via": via or None}
