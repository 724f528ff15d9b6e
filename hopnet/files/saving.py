"""A design written as a design file that stands alone and reads back the same."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
import tomli_w

from hopnet.files.designs import FORMAT, Design
from hopnet.files.pictures import draw_art
from hopnet.inputs import Floats
from hopnet.memory.store import Memory


def design_text(design: Design, resolved: bool = False) -> str:
    """The design file. A `resolved` one also states every circuit option that was left to its default."""
    network = design.network
    keys: dict[str, Any] = {"format": FORMAT, "name": design.name, "description": design.description or None}
    keys |= {"levels": network.levels, "duration": design.duration, "seed": design.seed if resolved else design.seed or None}
    keys |= asdict(design.board.options) if resolved else design.circuit
    tables: dict[str, Any] = {}
    if isinstance(network, Memory):
        keys["stored_by"] = network.rule
        tables["settings"] = network.settings or None
    arrays = {"start": design.start, "u0": design.u0, "thresholds": network.thresholds, "weights": network.weights}
    tables |= {key: keys.pop(key) for key in list(keys) if isinstance(keys[key], dict)}
    text = _toml(keys) + "".join(f"{key} = {_array(array)}\n" for key, array in arrays.items() if array is not None)
    if any(tables.values()):
        text += "\n" + _toml(tables)
    if isinstance(network, Memory):
        text += "\n[patterns]\n"
        for name, pattern in zip(network.names, network.patterns, strict=True):
            drawn = network.shape and draw_art(np.sign(pattern - network.middle).reshape(network.shape))
            key = tomli_w.dumps({name: 0}).removesuffix("0\n")
            text += f'{key}"""\n{drawn}"""\n' if drawn else f"{key}{_array(pattern)}\n"
    return text


def _toml(keys: dict[str, Any]) -> str:
    return tomli_w.dumps({key: value for key, value in keys.items() if value is not None})


def _array(values: Floats) -> str:
    """Numbers to full precision, with a matrix's rows on a line each."""
    if values.ndim > 1:
        return "[\n" + "".join(f"    {_array(row)},\n" for row in values) + "]"
    return json.dumps(values.tolist()).replace(".0,", ",").replace(".0]", "]")
