"""A design's input weights and signals: read from its keys, and written back."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from hopnet.continuous.chnn import CHNN
from hopnet.continuous.drive import Drive, as_drive, is_short_form
from hopnet.continuous.signals import Constant, Signal, Tabulated
from hopnet.designfile.keys import Keys
from hopnet.errors import InputError
from hopnet.inputs import Floats
from hopnet.network import Network
from hopnet.units import counted


def input_weights_of(keys: Keys, network: Network) -> Floats:
    """`B`, from numbers or from a file. A typed list is the column of a single input."""
    given, reader, size = keys.circuit["input_weights"], keys.reader("input_weights"), network.size
    if isinstance(given, str) and is_short_form(given):
        given = reader.vector(given, "input_weights", size)
    elif isinstance(given, str | Path):
        given = reader.table(given, lambda values: size in (len(values), values.size)).values
        given = given.ravel() if given.size == size else given
    return CHNN(network, input_weights=given).input_weights


def inputs_of(keys: Keys, count: int) -> Drive | None:
    """The signals of a design with `count` inputs."""
    given = keys.run.inputs
    if not isinstance(given, str | Path) or (isinstance(given, str) and is_short_form(given)):
        return as_drive(given)
    table = keys.reader("inputs").table(given, lambda values: values.shape[1] == count + 1).values
    if count and table.shape[1] != count + 1:
        raise InputError(
            f"{given} has {counted(table.shape[1], 'column')}, and needs {count + 1}: the time in time constants, "
            "and then one for each column of the input weights"
        )
    try:
        return as_drive(table)
    except InputError as error:
        raise InputError(f"{given}: {error}") from None


def room_for(inputs: Drive) -> list[float]:
    """The `max_inputs` that suit some signals: 1 for one that reaches 0.1 to 1, or else the next round figure."""

    def limit(peak: float) -> float:
        if peak == 0 or 0.1 <= peak <= 1:
            return 1.0
        power = math.floor(math.log10(peak))
        return next(limit for digit in (1, 1.5, 2, 3, 5, 7, 10) if (limit := float(f"{digit}e{power}")) >= peak)

    return list(map(limit, inputs.peaks.tolist()))


def inputs_key(inputs: Drive) -> Any:
    """The signals as the value of the key `inputs`: one table if they make one, and otherwise a list."""
    tables = [signal for signal in inputs.signals if isinstance(signal, Tabulated)]
    if len(tables) == len(inputs.signals) and all(np.array_equal(each.times, tables[0].times) for each in tables):
        return np.column_stack([tables[0].times, *(each.values for each in tables)])
    return list(map(_entry, inputs.signals))


def _entry(signal: Signal) -> Any:
    if isinstance(signal, Tabulated):
        return {"times": signal.times, "values": signal.values}
    return signal.value if isinstance(signal, Constant) else str(signal)
