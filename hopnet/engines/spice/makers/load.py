"""A maker's op-amp model as an op-amp that boards can use: its subcircuit found, its pins sorted out, and tested."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hopnet.engines.spice.gentle import checked_name
from hopnet.engines.spice.makers.bench import BenchError
from hopnet.engines.spice.makers.cards import Definition, ModelFile, read_model_file
from hopnet.engines.spice.makers.diagnosis import ORDERS, working
from hopnet.engines.spice.makers.tokens import written_name
from hopnet.errors import InputError
from hopnet.files.text import file_checksum
from hopnet.hardware.catalog import find_opamp
from hopnet.hardware.devices import OpAmp, Subcircuit
from hopnet.hardware.opamp_parts import ASSUMED_PACKAGE, package_by_name
from hopnet.hardware.supply import Supply, find_supply
from hopnet.inputs import choice

_USUAL = ORDERS[0]
_SPELLINGS = {
    "inp": r"\+v?in|v?in_?(\+|p|pos)|non_?inv|ni|plus|\+",
    "inn": r"-v?in|v?in_?(-|n|m|neg)|inv|minus|-",
    "vp": r"v(cc|dd|s?\+|s?p|pos|cc\+)|\+vs?",
    "vn": r"v(ee|ss|s?-|s?[nm]|neg|cc-)|-vs?",
    "out": r"v?out(put)?|vo",
    "0": r"gnd|ground",
    "spare": r"nc",
}


def load_opamp(
    path: str | Path,
    *,
    subcircuit: str | None = None,
    pins: str | Sequence[str] | None = None,
    like: str | OpAmp | Mapping[str, Any] | None = None,
    supply: str | float | Supply | None = None,
    encoding: str | None = None,
) -> OpAmp:
    """Read an op-amp from a maker's SPICE model, and measure its figures in ngspice.

    Parameters
    ----------
    path : str or Path
        The model file.
    subcircuit : str, optional
        Which subcircuit of the file. By default the one op-amp that it holds.
    pins : str or sequence of str, optional
        The pin order, such as `"in+,in-,v+,v-,out"`, with `nc` for a spare one. By default it is found by trial.
    like : str, OpAmp or mapping, optional
        The part whose supply limits apply.
    supply : str or float, optional
        The supply on which it is measured, in volts: `"+-15"` is a split one, and 5 a single one.
    encoding : str, optional
        Of the file. By default it is detected.

    Returns
    -------
    OpAmp
        For the `opamp` option of `design`.

    Examples
    --------
    >>> import hopnet
    >>> from pathlib import Path
    >>> stage = ["G1 0 p inp inn 1m", "R1 p 0 100meg", "C1 p 0 160p"]
    >>> output = ["B1 o 0 V=max(v(vee)+1,min(v(vcc)-1,v(p)))", "R2 o out 50"]
    >>> _ = Path("amp.lib").write_text("\\n".join([".subckt amp inp inn vcc vee out", *stage, *output, ".ends"]))
    >>> round(hopnet.load_opamp("amp.lib").gain_bandwidth / 1e6, 1)
    1.0
    """
    path = Path(path)
    file = read_model_file(path, encoding)
    base = find_opamp(like) if like is not None else replace(find_opamp("TL074"), min_supply=1.0, max_supply=200.0)
    rails = find_supply(supply, base)
    chosen = _choose(path, file, subcircuit)
    if like is None or isinstance(like, str) or base.package == ASSUMED_PACKAGE:  # only a table states a package
        base = replace(base, package=package_by_name(chosen.name))
    base, model = replace(base, name=chosen.name, supply=str(rails)), subcircuit_of(path, file, chosen)

    orders = list(_orders(path, chosen, pins))
    try:
        return working(base, replace(model, pins=orders[0]), rails, orders[1:])
    except BenchError as error:
        raise InputError(f"{path}: {error}") from None


def pinned_model(
    path: Path, subcircuit: str, pins: str, pspice: bool, settings: object, encoding: str | None
) -> Subcircuit:
    """A model whose subcircuit, pins, syntax and solver settings are known already. This needs no ngspice."""
    file = read_model_file(path, encoding)
    chosen = _choose(path, file, subcircuit)
    order = next(_orders(path, chosen, pins))
    return replace(subcircuit_of(path, file, chosen), pins=order, pspice=pspice, settings=checked_name(settings))


def subcircuit_of(path: Path, file: ModelFile, chosen: Definition) -> Subcircuit:
    cards, source = file.cards_for(chosen.name.lower()), str(path.absolute())
    return Subcircuit(written_name(chosen.name), (), cards, False, chosen.name, source, file_checksum(path))


def _choose(path: Path, file: ModelFile, name: str | None) -> Definition:
    """The named subcircuit, or the one single amplifier that is not a part of another."""
    definitions = file.definitions
    if name is not None:
        return definitions[choice(name, "subcircuit", [each.name for each in definitions.values()]).lower()]
    # One whose first card is at fault has no pins to count, and may be the amplifier.
    sized = [key for key, each in definitions.items() if len(each.pins) in (0, 5, 6, 7)] or list(definitions)
    inner = file.needed_by(*sized)
    outer = [key for key in sized if key not in inner] or sized
    if len(outer) > 1 and path.stem.lower() in outer:
        outer = [path.stem.lower()]
    if len(outer) != 1:
        listed = ", ".join(definitions[key].name for key in outer[:30])
        raise InputError(f"{path} holds several op-amps: {listed}. Choose one with --opamp-subcircuit")
    return definitions[outer[0]]


def pin_role(word: str) -> str | None:
    return next((role for role, spelling in _SPELLINGS.items() if re.fullmatch(spelling, word.strip().lower())), None)


def _agrees(roles: list[str | None], order: tuple[str, ...]) -> bool:
    return all(role not in _USUAL or role == tried for role, tried in zip(roles, order, strict=True))


def _orders(path: Path, chosen: Definition, given: str | Sequence[str] | None) -> Iterator[tuple[str, ...]]:
    """The orders to try: the one given; or the one that the pins' names tell; or every one, the usual first."""
    words = chosen.pins if given is None else re.split(r"[,\s]+", given.strip()) if isinstance(given, str) else given
    roles = [pin_role(word) for word in words]
    if len(roles) == len(chosen.pins) and None not in roles and set(roles) >= set(_USUAL):
        yield tuple(f"spare{k}" if role == "spare" else str(role) for k, role in enumerate(roles))
    elif given is None and len(roles) == len(_USUAL):
        # Such names are only hints: VP may be the positive supply or the positive input.
        yield from sorted(ORDERS, key=lambda order: order != _USUAL and not _agrees(roles, order))
    else:
        raise InputError(
            f"{path}: {chosen.name} has the pins {' '.join(chosen.pins)}. Give the role of each in that order, from "
            "in+, in-, v+, v-, out, gnd and nc, as in --opamp-pins=in+,in-,v+,v-,out"
        )
