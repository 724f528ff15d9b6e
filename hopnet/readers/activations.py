"""An activation from a measured table."""

from pathlib import Path

import numpy as np

from hopnet.activations import Activation
from hopnet.errors import InputError
from hopnet.files.notes import tell
from hopnet.readers.tables.reader import Reader
from hopnet.splines import MAX_SCATTER
from hopnet.units import counted

NOTICED = 1e-3


def load_activation(path: str | Path, *, decimal: str | None = None, encoding: str | None = None) -> Activation:
    """Read an activation from a table with two columns: the input `x`, and the output `g(x)`.

    The curve is that of `Activation.from_table`. Outputs that go beyond -1 to 1, such as volts, are scaled to fill that
    range, and a `FileNote` says so. The inputs are taken as they are.

    Parameters
    ----------
    path : str or Path
        Any table that hopnet reads. The activation gets its name.
    decimal : {"point", "comma"}, optional
        The decimal mark, for a file that could use either.
    encoding : str, optional
        By default it is detected.

    Returns
    -------
    Activation
    """
    return read_activation(Reader(Path(), decimal, encoding), path)


def read_activation(reader: Reader, source: str | Path) -> Activation:
    table = reader.table(source, lambda values: 2 in values.shape).values
    if 2 not in table.shape:
        raise InputError(
            f"{source} has {counted(len(table), 'row')} of {counted(table.shape[1], 'value')}; give two columns, "
            "the input and the output"
        )
    x, y = table.T if table.shape[1] == 2 else table
    low, high = float(y.min()), float(y.max())
    if high > low and max(-low, high) > 1 + MAX_SCATTER:
        tell(f"{source}: its outputs run from {low:g} to {high:g}, and are scaled to run from -1 to 1.")
        y = (2 * y - low - high) / (high - low)
    try:
        activation = Activation.from_table(x, y.clip(-1, 1), reader.locate(source)[0].stem)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    if (gap := np.abs(activation.value(x) - y).max()) > NOTICED:
        tell(f"{source}: the activation is a rising curve within -1 to 1, which passes within {gap:.2g} of every row.")
    return activation
