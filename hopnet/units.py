"""Values with SI prefixes, as people type and read them."""

import math
import re
from numbers import Real
from typing import SupportsFloat

from hopnet.errors import InputError

_PREFIXES = {-12: "p", -9: "n", -6: "\N{MICRO SIGN}", -3: "m", 0: "", 3: "k", 6: "M", 9: "G"}
_EXPONENTS = {letter: exponent for exponent, letter in _PREFIXES.items()} | {
    "u": -6,
    "\N{GREEK SMALL LETTER MU}": -6,
    "K": 3,
    "meg": 6,
    "R": 0,
}
_SPELLINGS = {"s": "s|sec", "ohm": "ohms?|\N{OHM SIGN}", "V": "v|volts?", "C": "\N{DEGREE SIGN} ?c|c", "V/s": "v/s"}
_VALUE = (
    r"(?P<number>[+-]?(?:\d+\.?\d*|\.\d+))(?:[eE](?P<power>[+-]?\d{1,3}))? *(?P<prefix>(?i:meg)|[%s]?)(?P<tail>\d*) *"
)
_EXAMPLES = {
    "s": "1ms or 470us",
    "ohm": "47k, 4k7 or 1M",
    "V": "5V or 3mV",
    "S": "100uS or 1mS",
    "C": "27",
    "": "0.5, 3k or 1%",
}


def quantity(value: object, name: str, unit: str = "") -> float:
    """A number in the base `unit`, given as such or as text: '1ms', '10 nF', '4k7'. M is mega, and so is Meg."""
    if isinstance(value, Real) and not isinstance(value, bool):
        return float(value)
    text = " ".join(str(value).split()).replace("\N{MINUS SIGN}", "-")
    if not re.search(r"^[1-9]\d{0,2},\d{3}(?!\d)", text):  # 1,500 might be 1500 or 1.5
        text = text.replace(",", ".")
    if not unit and text.endswith("%"):
        return quantity(text[:-1], name) / 100
    if unit == "V":
        text = re.sub(r"^(\d+)[Vv](\d+)$", r"\1.\2", text)
    if unit == "V/s" and (slew := re.fullmatch("(.*) ?V/([u\N{MICRO SIGN}\N{GREEK SMALL LETTER MU}m])s", text)):
        return quantity(slew[1], name) / 10.0 ** _EXPONENTS[slew[2]]
    letters = "".join(letter for letter in _EXPONENTS if len(letter) == 1)
    parts = re.fullmatch(_VALUE % letters + f"(?i:{_SPELLINGS.get(unit, re.escape(unit))})?", text)
    if not parts or (parts["tail"] and (not parts["prefix"] or "." in parts["number"] or parts["power"])):
        example = _EXAMPLES.get(unit, f"0.5 or 3k{unit}")
        raise InputError(f"{name}: {value!r} cannot be read; write it as, for example, {example}")
    exponent = _EXPONENTS[parts["prefix"].lower() if len(parts["prefix"]) > 1 else parts["prefix"]]
    number = parts["number"] + (f".{parts['tail']}" if parts["tail"] else "")
    return float(f"{number}e{exponent + int(parts['power'] or 0)}")


def split_prefix(value: float, digits: int) -> tuple[str, int]:
    """A value to `digits` digits, as the text of its mantissa and a power of ten that has a prefix."""
    rounded = float(f"{value:.{digits}g}")
    exponent = 3 * math.floor(math.log10(abs(rounded)) / 3) if 0 < abs(rounded) < math.inf else 0
    exponent = exponent if exponent in _PREFIXES else 0
    return f"{rounded / 10.0**exponent:.{max(digits, 3)}g}", exponent


def readable(value: float, unit: str = "", digits: int = 3) -> str:
    """A value for people: readable(4700, 'ohm') is '4.7 kohm', and readable(4700) is '4.7k'."""
    mantissa, exponent = split_prefix(value, digits)
    return f"{mantissa}{' ' if unit else ''}{_PREFIXES[exponent]}{unit}"


def rounded(value: float) -> str:
    """A cost or a length for people: exact if it has at most two decimals, else to six digits or one decimal."""
    if math.isclose(value, round(value, 2), rel_tol=1e-14):
        return f"{round(value, 2) + 0.0:.15g}"
    return f"{value:.6g}" if abs(value) < 1e5 else f"{value:.1f}"


def plural(noun: str, count: float = 2) -> str:
    """A noun as it stands beside `count` things. The last of several words takes the ending."""
    if count == 1:
        return noun
    for ending, replacement in (("vertex$", "vertices"), ("(?<=[^aeiou])y$", "ies"), ("(s|x|ch|sh)$", r"\1es")):
        if re.search(ending, noun):
            return re.sub(ending, replacement, noun)
    return noun + "s"


def counted(count: SupportsFloat, noun: str, form: str = ",") -> str:
    """A number in a format, with its noun: counted(1, 'city') is '1 city', and counted(2000, 'run') '2,000 runs'."""
    number = format(count, form)
    return f"{number} {noun if number == '1' else plural(noun)}"
