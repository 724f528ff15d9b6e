"""Values with SI prefixes, as people type and read them."""

from quantiphy import QuantiPhyError, Quantity

from hopnet.errors import InputError


def seconds(value: float | str, name: str) -> float:
    """A time, given in seconds or as text such as '1ms' or '470 us'."""
    if not isinstance(value, str):
        return value
    problem = f"{name}: {value!r} is not a time; write it as, for example, 1ms, 470us or 0.001"
    if "," in value:  # quantiphy would drop the comma and read 1,5 ms as 15 ms
        raise InputError(f"{problem}, with a point as the decimal mark")
    try:
        quantity = Quantity(value)
    except QuantiPhyError:
        raise InputError(problem) from None
    if quantity.units.lower() not in ("", "s", "sec"):
        raise InputError(problem)
    return float(quantity)


def readable(value: float, unit: str = "", digits: int = 3) -> str:
    """A value for people: readable(4700, 'Ω') is '4.7 kΩ'."""
    return Quantity(value, unit).render(prec=digits - 1).replace("u", "µ")
