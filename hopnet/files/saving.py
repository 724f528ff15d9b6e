"""A design written as a design file that stands alone and reads back the same."""

import json
from typing import Any

import numpy as np
import tomli_w

from hopnet.files.designs import FORMAT, Design
from hopnet.inputs import Floats
from hopnet.memory.store import Memory


def design_text(design: Design, weights: bool = True) -> str:
    """The design file, with every number in it. Without `weights`, a Memory's rule makes them again on loading."""
    network = design.network
    keys: dict[str, Any] = {"format": FORMAT, "name": design.name, "description": design.description or None}
    keys |= {"levels": network.levels, "duration": design.duration, "seed": design.seed or None}
    keys |= design.circuit
    arrays = {"start": design.start, "u0": design.u0, "thresholds": network.thresholds, "weights": network.weights}
    if isinstance(network, Memory):
        keys |= {"stored_by": network.rule, "settings": network.settings or None}
        keys |= {"names": network.names, "shape": network.shape}
        arrays["patterns"] = network.patterns
        if not weights:
            keys["rule"], arrays["weights"] = keys.pop("stored_by"), None
    plain = {key: value for key, value in keys.items() if value is not None and not isinstance(value, dict)}
    tables = {key: value for key, value in keys.items() if isinstance(value, dict)}
    lines = "".join(
        f"{key} = {_array(np.asarray(array, dtype=float))}\n" for key, array in arrays.items() if array is not None
    )
    return tomli_w.dumps(plain) + lines + tomli_w.dumps(tables)


def _array(values: Floats) -> str:
    """Numbers to full precision, with a matrix's rows on a line each."""
    if values.ndim > 1:
        return "[\n" + "".join(f"    {_array(row)},\n" for row in values) + "]"
    return json.dumps(values.tolist()).replace(".0,", ",").replace(".0]", "]")
