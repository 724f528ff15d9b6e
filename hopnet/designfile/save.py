"""A design written as a design file that stands alone and reads back the same."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from hopnet.activations import find_activation
from hopnet.designfile.design import Design, design_of
from hopnet.designfile.driving import inputs_key
from hopnet.designfile.keys import FORMAT
from hopnet.designfile.pinning import board_text
from hopnet.designfile.ramps import own_ramp, ramp_table
from hopnet.designfile.toml import assignments
from hopnet.designfile.trained import own_options, trained_text
from hopnet.errors import InputError
from hopnet.feedforward.as_network import ModelNetwork
from hopnet.files.output import check_target, write_file
from hopnet.files.protection import protecting
from hopnet.hardware.board import Board, as_board
from hopnet.memory.store import Memory
from hopnet.problems.base import ProblemNetwork
from hopnet.schema import CIRCUIT_KEYS, MODEL_FILES, MODEL_KEYS, STARTS


def save_design(source: Board | Design, path: str | Path, *, force: bool = False) -> None:
    """Write a design file that pins a board, with every part, value and net.

    Parameters
    ----------
    source : Board or Design
        A board, with any edits; or a design, whose cue and name are saved beside its board.
    path : str or Path
        A name that ends in .toml.
    force : bool
        Replace a file that hopnet did not write, or that was edited. A design's own files are never replaced.

    Examples
    --------
    >>> import hopnet
    >>> hopnet.save_design(hopnet.design([[0, 1], [1, 0]]).with_value("C1", "22n"), "edited.toml")
    >>> hopnet.load("edited.toml", temperature=40).board.part("C1").device.farads
    2.2e-08
    """
    design = source.resolved(source.board) if isinstance(source, Design) else design_of(as_board(source, "save_design"))
    path = Path(path).expanduser()
    with protecting(design.files):
        check_design_target(path, force)
        write_file(path, design_text(design, path.parent), force)


def check_design_target(path: Path, force: bool) -> None:
    """Refuse, before any long work, a name under which no design file could be written."""
    if path.suffix.lower() != ".toml":
        raise InputError(f"{path}: this is a design file; give it a name that ends in .toml")
    check_target(path, force)


def design_text(design: Design, folder: Path = Path(), weights: bool = True) -> str:
    """The text of a design file in `folder`, with every number in it, and with the design's pinned board.

    Without `weights`, a Memory's rule makes them again on loading.
    """
    network = design.network
    keys: dict[str, Any] = {"format": FORMAT, "name": design.name, "description": design.description or None}
    keys |= {"levels": network.levels, "duration": design.duration, "noise": design.noise, "seed": design.seed or None}
    # One order, however the options were given, so that one design has one text.
    keys |= dict.fromkeys(CIRCUIT_KEYS + MODEL_KEYS) | design.circuit | {"automatic": design.automatic or None}
    keys |= {key: _relative(Path(keys[key]), folder) for key in MODEL_FILES if keys[key] is not None}
    keys["activation"] = keys["activation"] and find_activation(keys["activation"]).keys()
    curve = assignments({"activation": keys.pop("activation")}) if isinstance(keys["activation"], dict) else ""
    arrays: dict[str, Any] = {key: getattr(design, key) for key in STARTS}
    arrays |= {"thresholds": network.thresholds, "weights": network.weights}
    arrays["input_weights"] = keys.pop("input_weights")
    if isinstance(network, Memory):
        keys |= {"stored_by": network.rule, "settings": network.settings or None}
        keys |= {"names": network.names, "shape": network.shape}
        arrays["patterns"] = network.patterns
        if not weights:
            keys["rule"], arrays["weights"] = keys.pop("stored_by"), None
    instance, trained, ramp = "", "", own_ramp(design)
    if isinstance(network, ModelNetwork):
        keys |= dict.fromkeys(["levels", *own_options(network, design.circuit)])
        arrays["thresholds"] = arrays["weights"] = arrays["input_weights"] = None
        trained = trained_text(network, design.samples)
    if isinstance(network, ProblemNetwork):
        keys |= {"levels": None, "problem": network.problem.KIND, "anneal": design.ramp is not None}
        if design.ramp and not ramp:
            keys |= {"noisy": design.ramp.noisy or None, "effort": None if design.effort == 1 else design.effort}
        arrays["thresholds"] = arrays["weights"] = None
        given = {key: value for key, value in network.problem.instance().items() if value is not None}
        numbers = {key: given.pop(key) for key in list(given) if isinstance(given[key], np.ndarray)}
        instance = f"\n[instance]\n{tomli_w.dumps(given)}{assignments(numbers)}"
    plain = {key: value for key, value in keys.items() if value is not None and not isinstance(value, dict)}
    tables = {key: value for key, value in keys.items() if isinstance(value, dict)}
    numeric = assignments({key: np.asarray(array, float) for key, array in arrays.items() if array is not None})
    numeric += assignments({"inputs": design.inputs and inputs_key(design.inputs), "ramp": ramp and ramp_table(ramp)})
    board = "" if design.pinned is None else board_text(design.pinned, design.ramp is not None)
    return tomli_w.dumps(plain) + numeric + trained + curve + tomli_w.dumps(tables) + instance + board


def _relative(file: Path, folder: Path) -> str:
    """The way from a folder to a file, so that the two can move together. Across Windows' drives there is none."""
    with suppress(ValueError):
        return Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix()
    return str(file.resolve())
