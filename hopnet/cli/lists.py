"""Numbers typed as an option's value."""

import re

from hopnet.errors import InputError


def numbers(text: str, name: str, separator: str = r"[,\s]+") -> list[float]:
    """A comma list. Whole numbers come as integers, so that settings which count things accept them."""
    try:
        values = [float(word) for word in re.split(separator, text.strip("[](), "))]
    except ValueError:
        raise InputError(f"{name}: {text!r} cannot be read; write numbers with commas between, as in 4,2") from None
    return [int(value) if value.is_integer() else value for value in values]
