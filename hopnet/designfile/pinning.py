"""The `[board]` table of a design file, which pins every part. Reading it sizes nothing."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from hopnet.designfile.part_list import part_data, parts_of
from hopnet.designfile.toml import assignments, inline
from hopnet.errors import InputError
from hopnet.files.text import file_checksum
from hopnet.hardware.board import Board
from hopnet.hardware.design import redesign
from hopnet.hardware.devices import Module, Subcircuit
from hopnet.hardware.options import Conditions, Options, checked_option, checked_options
from hopnet.hardware.panel import with_panel
from hopnet.hardware.parts import Part
from hopnet.hardware.scale import Scale
from hopnet.hardware.supply import find_supply
from hopnet.hardware.synapses import SYNAPSES
from hopnet.hardware.synapses.driven import Driven
from hopnet.hardware.synapses.memristor.figures import with_one_table
from hopnet.inputs import flag
from hopnet.network import Network
from hopnet.problems.base import ProblemNetwork, plain
from hopnet.schema import CHOSEN_BY_HOPNET, CIRCUIT_KEYS, CONDITIONS, CircuitOptions, keys_of
from hopnet.units import counted

_HEADING = """
# The board itself. Loading this file sizes nothing. Values may be edited, and every engine follows them.
# Changing the weights or a sizing option above makes a new board.
[board]
"""


def board_text(board: Board, annealed: bool) -> str:
    """The tables that pin a board. A problem has other weights if it is `annealed`."""
    network, options, model = board.network, board.options, board.options.opamp.model
    devices, groups = part_data(board.listed_parts, network.size)
    sized_for = {"temperature": board.sized_for.temperature, "supply": str(board.sized_for.supply)}
    facts: dict[str, Any] = {
        "hopnet": version("hopnet"),
        "network_checksum": _network_checksum(network, annealed),
        "wiring_checksum": _wiring_checksum(board.listed_parts),
        "options": options.keys() | {"max_u0": options.max_u0},
        "sized_for": sized_for,
        "scale": board.scale.keys(),
        "model": model and _model_facts(model),
        "sigmoid": options.sigmoid.facts() if isinstance(options.sigmoid, Module) else None,
    }
    if isinstance(network, ProblemNetwork):  # a later hopnet may turn the same problem into other weights
        facts |= {"levels": network.levels, "thresholds": network.thresholds, "weights": network.weights}
    listed = "".join("  [\n" + "".join(f"    {inline(entry)},\n" for entry in group) + "  ],\n" for group in groups)
    return (
        f"{_HEADING}{assignments(facts)}parts = [\n{listed}]\n\n[board.devices]\n{assignments(devices)}"
        f"\n[board.synapses]\n{assignments(board.synapses.arrays())}"
    )


def _model_facts(model: Subcircuit) -> dict[str, Any]:
    found = {"sha256": model.checksum, "pspice": model.pspice, "settings": model.settings}
    return model.keys() | {"opamp_model": None} | found


def _checksum(*pieces: bytes) -> str:
    return hashlib.sha256(b"\n".join(pieces)).hexdigest()[:16]


def _network_checksum(network: Network, annealed: bool) -> str:
    if isinstance(network, ProblemNetwork):
        given = {key: plain(value) for key, value in network.problem.instance().items() if value is not None}
        return _checksum(json.dumps([network.problem.KIND, given, annealed], sort_keys=True).encode())
    arrays = ((array + 0.0).astype("<f8").tobytes() for array in (network.weights, network.thresholds))
    return _checksum(network.levels.encode(), *arrays)


def _wiring_checksum(parts: tuple[Part, ...]) -> str:
    return _checksum(*(f"{part.role} {part.reference} {part.block} {' '.join(part.nets)}".encode() for part in parts))


def changed_options(options: Options, circuit: Mapping[str, Any]) -> list[str]:
    """The `circuit` options that a board with these `options` does not have. Conditions that it can run under fit."""
    circuit = with_one_table(circuit)
    plain_options = replace(options, opamp=replace(options.opamp, model=None))
    if isinstance(options.sigmoid, Module) and "sigmoid_model" in circuit:  # its file is compared by its checksum
        circuit = {**circuit, "sigmoid": options.sigmoid}
    changed = [
        name
        for name, key in keys_of(CircuitOptions).items()
        if name in CIRCUIT_KEYS
        and name not in (*CONDITIONS, "panel")
        and not (name in CHOSEN_BY_HOPNET and circuit.get(name) is None)
        and checked_option(name, circuit.get(name, key.default)) != getattr(plain_options, name)
    ]
    if not changed and circuit.get("supply") is not None and not options.ideal:
        changed += ["supply"] * (find_supply(circuit["supply"], options.opamp).split != options.supply.split)
    return changed


def under_conditions(board: Board, circuit: Mapping[str, Any]) -> Board:
    """The same network's parts with the temperature, the supply and the panel that `circuit` gives.

    An edited source stays if the supply does.
    """
    options = board.options
    temperature = checked_option("temperature", circuit.get("temperature", options.temperature))
    supply = find_supply(circuit.get("supply") or options.supply, options.opamp)
    if (temperature, supply) != (options.temperature, options.supply):
        board = board.with_conditions(temperature=temperature, supply=None if supply == options.supply else supply)
    return with_panel(board, checked_option("panel", circuit.get("panel", options.panel)))


class PinnedTable:
    """A design file's `[board]` table. `where` names the file, for messages."""

    def __init__(self, table: Mapping[str, Any], where: Path) -> None:
        self._table, self._where = table, where

    def _damaged(self, error: Exception) -> InputError:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        return InputError(
            f"{self._where}: its [board] table cannot be used ({cause}). Undo the edit, or size a new board with "
            "--resize"
        )

    def options(self) -> Options:
        """What the board was designed with."""
        try:
            given = checked_options(self._table["options"])
            if missing := [name for name in CHOSEN_BY_HOPNET if given[name] is None and name != "max_inputs"]:
                raise KeyError(missing[0])
            return Options(**given)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise self._damaged(error) from None

    def changes(self, network: Network, circuit: Mapping[str, Any], annealed: bool) -> list[str]:
        """What has changed since the board was sized, so that it no longer is the design's."""
        changed = changed_options(self.options(), circuit)
        if self._table.get("network_checksum") != _network_checksum(network, annealed):
            changed.insert(0, "the problem" if isinstance(network, ProblemNetwork) else "the network")
        for kind, entry, words in (("opamp", "model", "op-amp"), ("sigmoid", "sigmoid", "sigmoid")):
            model, file = self._table.get(entry) or {}, circuit.get(f"{kind}_model")
            given = {key: circuit.get(key, model.get(key)) for key in (f"{kind}_subcircuit", f"{kind}_pins")}
            given["sha256"] = file and file_checksum(Path(file))
            changed += [f"the {words}'s model"] * any(model.get(key) != value for key, value in given.items())
        return changed

    def board(self, network: Network, circuit: Mapping[str, Any], encoding: str | None) -> Board:
        """The board, for a design that has no `changes`."""
        try:
            module = self._module(circuit.get("sigmoid_model"), encoding)
            return self._board(network, self._model(circuit.get("opamp_model"), encoding), module)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise self._damaged(error) from None

    def _model(self, file: str | None, encoding: str | None) -> Subcircuit | None:
        if file is None:
            return None
        from hopnet.engines.spice.makers.load import pinned_model

        given = self._table["model"]
        pspice, settings = flag(given["pspice"], "pspice"), given.get("settings", "")
        return pinned_model(Path(file), given["opamp_subcircuit"], given["opamp_pins"], pspice, settings, encoding)

    def _module(self, file: str | None, encoding: str | None) -> Module | None:
        if file is None:
            return None
        from hopnet.engines.spice.makers.sigmoid import pinned_sigmoid

        return pinned_sigmoid(Path(file), self._table["sigmoid"], encoding)

    def _board(self, network: Network, model: Subcircuit | None, module: Module | None) -> Board:
        table, options = self._table, self.options()
        options = replace(options, opamp=replace(options.opamp, model=model), sigmoid=module or options.sigmoid)
        if isinstance(network, ProblemNetwork):
            own = Network(table["weights"], table["thresholds"], levels=table["levels"])
            network = ProblemNetwork(own, network.problem)
        parts = parts_of(table["devices"], table["parts"], network.size, model, module)
        if _wiring_checksum(parts) != table["wiring_checksum"]:
            raise InputError("parts were added, removed or rewired, and only their values can be followed")
        arrays = {name: np.array(values, dtype=float) for name, values in table["synapses"].items()}
        sized_for = Conditions(
            checked_option("temperature", table["sized_for"]["temperature"]),
            find_supply(table["sized_for"]["supply"], options.opamp),
        )
        scale = Scale.from_keys(table["scale"], network.size)
        kind, inputs = SYNAPSES[options.synapses], options.equation(network).input_weights
        synapses = Driven.restored(kind, arrays, inputs.shape) if inputs.size else kind.from_arrays(arrays)
        if inputs.size and not scale.input_volts > 0:
            raise KeyError("input_volts")
        board = Board(network, options, scale, synapses, parts, sized_for, redesign=redesign)
        if board.conductances.weights.shape != network.weights.shape:
            raise InputError(f"its synapses are not those of {counted(network.size, 'neuron')}")
        return board
