"""A design's keys, from its file and from the caller, checked and sorted into the schema's groups."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hopnet.errors import InputError
from hopnet.feedforward.saving import is_model_file
from hopnet.files.text import MAX_TEXT_BYTES, check_file
from hopnet.hardware.synapses.memristor.figures import outdated_by
from hopnet.inputs import T, suggestion
from hopnet.readers.tables.reader import Reader
from hopnet.schema import (
    CHOSEN_BY_HOPNET,
    CIRCUIT_KEYS,
    FILE_KEYS,
    MODEL_KEYS,
    NETWORK_KEYS,
    PROBLEM_KEYS,
    RUN_KEYS,
    STARTS,
    TRAINED_KEYS,
    FileKeys,
    NetworkKeys,
    ProblemKeys,
    RunKeys,
    TrainedKeys,
    keys_of,
)
from hopnet.units import quantity

FORMAT = 2
"""Format 1 is the same without the pinned board."""
KEYS = (*FILE_KEYS, *NETWORK_KEYS, *PROBLEM_KEYS, *TRAINED_KEYS, *RUN_KEYS, *CIRCUIT_KEYS, *MODEL_KEYS)
_NUMBERS = ("gain", "duration", "seed", "effort", "noise")
"""Keys without a unit, which may stand in quotes like those with one."""
_OUTDATES = {
    **dict.fromkeys(STARTS, STARTS),
    "thresholds": ("bias",),
    "bias": ("thresholds",),
    **dict.fromkeys(("anneal", "noisy", "effort"), ("ramp",)),
    "input_weights": ("max_inputs",),
    "samples": ("targets", "inputs"),
    "inputs": ("samples", "targets"),
    "opamp": ("ideal",),
    "series": ("ideal",),
    "opamp_model": ("ideal", "opamp_subcircuit", "opamp_pins"),
    "sigmoid": ("sigmoid_model", "sigmoid_subcircuit", "sigmoid_pins"),
    "sigmoid_model": ("ideal", "sigmoid", "sigmoid_subcircuit", "sigmoid_pins"),
}
"""The keys of a file that an option makes void."""
_ALSO_NAMES = ("inputs", "noise", "noisy", "pair", "panel", "ramp", "samples", "leaks", "memristor", "synapses")
"""Keys that are also ordinary names for a rule's setting or a pattern."""


@dataclass(frozen=True)
class Keys:
    """The keys of the design at `path`. `circuit` holds the circuit options and the model's keys that were given."""

    path: Path
    file: FileKeys
    network: NetworkKeys
    problem: ProblemKeys
    trained: TrainedKeys
    run: RunKeys
    circuit: dict[str, Any]
    stored: frozenset[str]
    """The keys that came from the file. The files that they name are relative to it."""

    def reader(self, key: str) -> Reader:
        """The reader of the file that a key names."""
        return Reader(self.path.parent if key in self.stored else Path(), self.file.decimal, self.file.encoding)


def read_keys(path: Path, options: Mapping[str, Any]) -> Keys:
    """The keys of a design file, of a file of weights or of a model, with `options` in place of its own."""
    given = _checked({key: value for key, value in options.items() if value is not None}, "load")
    stored = _overridden(_read_design(path), given, path) if path.suffix.lower() == ".toml" else {}
    keys = (stored or {"model" if is_model_file(path) else "weights": str(path)}) | given

    def group(schema: type[T]) -> T:
        return schema(**{name: keys[name] for name in keys_of(schema) if name in keys})

    circuit = {name: keys[name] for name in CIRCUIT_KEYS + MODEL_KEYS if name in keys}
    own = frozenset(stored.keys() - given.keys())
    groups = group(FileKeys), group(NetworkKeys), group(ProblemKeys), group(TrainedKeys), group(RunKeys)
    return Keys(path, *groups, circuit, own)


def _overridden(stored: dict[str, Any], options: dict[str, Any], path: Path) -> dict[str, Any]:
    """A design file's keys, less those that the `options` outdate."""
    outdated = {key for name in options for key in _OUTDATES.get(name, ())} | {*outdated_by(options)}
    levels = str(stored.get("levels", "bipolar")).casefold()
    if {"weights", "patterns"} <= stored.keys() and str(options.get("levels", levels)).casefold() != levels:
        raise InputError(f"{path} holds weights for {levels} levels; for others, store it again with those --levels")
    return {key: value for key, value in stored.items() if key not in outdated}


def _read_design(path: Path) -> dict[str, Any]:
    check_file(path, MAX_TEXT_BYTES)
    try:
        text = path.read_text(encoding="utf-8-sig")
        keys = _checked(tomllib.loads(text), str(path))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not in UTF-8, which TOML requires; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        remedy = 'Text and units need quotes, as in tau = "1ms"'
        if re.search("[\xa0\u201c\u201d]|```", text):
            remedy = "Pasted text may hold curly quotes, no-break spaces or a fence of ```; make them plain"
        raise InputError(f"{path} is not valid TOML: {error}. {remedy}") from None
    if str(keys.get("format")) not in ("1", str(FORMAT)):
        if "format" not in keys:
            raise InputError(f"{path} does not say its format; add format = {FORMAT} as its first line")
        raise InputError(f"{path} has format {keys['format']!r}, and this hopnet reads up to {FORMAT}; upgrade hopnet")
    return keys


def _fits(table: str, value: object) -> bool:
    """Whether a value could be an entry of the table: a rule's number, or a pattern's row, art or file."""
    if table == "settings":
        return isinstance(value, int | float)
    return isinstance(value, list) or (isinstance(value, str) and bool(re.search(r"\n|\.\w+$", value)))


def _checked(given: dict[str, Any], where: str) -> dict[str, Any]:
    keys = {key.casefold().replace("-", "_"): value for key, value in given.items()}
    if len(keys) < len(given):
        raise InputError(f"{where} gives one key twice, in different spellings; keep one")
    for key, value in keys.items():
        if key not in KEYS:
            hint = "Keys stand at the top, under no [heading]. " if isinstance(value, dict) else ""
            raise InputError(
                f"{where}: unknown key {key!r}. {suggestion(key, KEYS)}{hint}The keys are: {', '.join(KEYS)}"
            )
    for table in ("patterns", "settings"):
        entries = keys[table] if isinstance(keys.get(table), dict) else {}
        if stray := [
            key for key in entries if key in KEYS[1:] and not (key in _ALSO_NAMES and _fits(table, entries[key]))
        ]:
            raise InputError(f"{where}: {stray[0]!r} stands under [{table}]; move it above that heading")
    for key in _NUMBERS:
        if isinstance(keys.get(key), str):
            with suppress(InputError):  # what is no number is refused where it is used
                number = quantity(keys[key], key)
                keys[key] = int(keys[key]) if keys[key].strip().isdecimal() else number
    automatic = keys.get("automatic", [])
    if not isinstance(automatic, list) or any(key not in CHOSEN_BY_HOPNET for key in automatic):
        raise InputError(f"{where}: automatic must be a list of some of: {', '.join(CHOSEN_BY_HOPNET)}")
    if not isinstance(keys.get("settings", {}), dict):
        raise InputError(f"{where}: settings must be a table, as in settings = {{ bound = 1 }}")
    if not isinstance(keys.get("board", {}), dict):
        raise InputError(f"{where}: board is the table that hopnet writes for a pinned board; delete that line")
    # A line added at the end of a saved design lands in the board's last table.
    if isinstance(last := keys.get("board", {}).get("synapses"), dict) and (stray := [k for k in last if k in KEYS]):
        raise InputError(f"{where}: {stray[0]!r} stands under [board]; move it above the first heading")
    return keys
