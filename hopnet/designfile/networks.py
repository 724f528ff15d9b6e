"""The network that a design's keys describe: by its weights, by stored patterns, or as a problem."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hopnet.designfile.keys import Keys
from hopnet.errors import InputError
from hopnet.hardware.design import MAX_BOARD_NEURONS
from hopnet.inputs import Floats, flag, real_vector
from hopnet.memory.patterns import Patterns, as_patterns, as_shape
from hopnet.memory.store import DEFAULT_RULE, Memory, store
from hopnet.network import Network, check_size
from hopnet.readers.patterns.art import is_art
from hopnet.readers.patterns.pictures import Framing, read_patterns
from hopnet.readers.tables.reader import Reader
from hopnet.schema import NETWORK_KEYS, PROBLEM_KEYS, NetworkKeys, Values
from hopnet.units import counted

if TYPE_CHECKING:
    from hopnet.problems.base import Setup


def problem_setup(keys: Keys) -> "Setup | None":
    """The problem's network and the constants of its runs, if the design holds a problem."""
    given, path = keys.problem, keys.path
    if all(getattr(given, key) is None for key in PROBLEM_KEYS):
        return None
    from hopnet.readers.problems.load import make_problem

    if given.problem is None:
        raise InputError(
            f'{path}: instance, anneal, noisy and effort belong to a problem; add one, as in problem = "tsp"'
        )
    if rivals := [key for key in NETWORK_KEYS if getattr(keys.network, key) is not None]:
        raise InputError(f"{path}: a problem makes its own network, so it takes no {rivals[0]}; leave that out")
    problem = make_problem(given.problem, given.instance, keys.reader("instance"))
    check_size(problem.size, MAX_BOARD_NEURONS, "a design", "give the data's own file to hopnet solve")
    anneal = given.anneal is not None and flag(given.anneal, "anneal")
    noisy = given.noisy is not None and flag(given.noisy, "noisy")
    return problem.chosen_setup(anneal, noisy, 1.0 if given.effort is None else given.effort)


def network_of(keys: Keys) -> Network:
    """The network of a design that holds no problem."""
    given, path = keys.network, keys.path
    patterns = None if given.patterns is None else _patterns(given, keys.reader("patterns"))
    network: Network
    if given.weights is not None:
        if given.rule is not None:
            raise InputError(f"{path}: give weights, or patterns and a rule that makes them, not both")
        weights = given.weights
        weights = keys.reader("weights").matrix(weights) if isinstance(weights, str | Path) else weights
        try:
            network = Network(weights, levels=given.levels or "bipolar")
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        rule, settings = given.stored_by, given.settings
    elif patterns is not None:
        rule_settings: dict[str, Any] = given.settings or {}
        network = memory = store(patterns, given.rule or DEFAULT_RULE, **rule_settings)
        rule, settings = memory.rule, memory.settings
    else:
        raise InputError(f"{path} gives no network; add weights = [[...]], or patterns and a rule, or a problem")
    if given.thresholds is not None or given.bias is not None:
        thresholds = vector(keys, "thresholds", given.thresholds, network.size)
        bias = vector(keys, "bias", given.bias, network.size)
        network = Network(network.weights, thresholds, bias=bias, levels=network.levels)
    return network if patterns is None else Memory(network, patterns, rule, settings)


def vector(keys: Keys, name: str, value: "Values | None", size: int) -> Floats | None:
    """One number for each neuron, from the value of the key `name`."""
    if value is None:
        return None
    numbers = keys.reader(name).vector(value, name, size) if isinstance(value, str | Path) else value
    return real_vector(numbers, name, size)


def _patterns(keys: NetworkKeys, reader: Reader) -> Patterns:
    given, framing = keys.patterns, Framing(as_shape(keys.shape))
    if isinstance(given, str | Path):
        given = read_patterns(reader, [given], framing)
    elif isinstance(given, dict):
        given = {name: _pattern(name, value, reader, framing) for name, value in given.items()}
    elif isinstance(given, list) and given and all(isinstance(item, str) for item in given):
        given = read_patterns(reader, [_drawing_or_file(item) for item in given], framing)
    if (names := keys.names) is not None:
        rows = list(given.values()) if isinstance(given, dict) else given
        if not isinstance(names, list) or not isinstance(rows, list) or len(set(map(str, names))) != len(rows):
            raise InputError("names must be a list with a different name for each pattern")
        given = dict(zip(map(str, names), rows, strict=False))
    return as_patterns(given, keys.levels or (None if keys.weights is None else "bipolar"), keys.shape)


def _drawing_or_file(text: str) -> str:
    """A drawing of one line gets the line break by which it is known from a file's name."""
    return f"{text}\n" if is_art(text) else text


def _pattern(name: str, value: Any, reader: Reader, framing: Framing) -> Any:
    if not isinstance(value, str):
        return value
    try:
        found = read_patterns(reader, [_drawing_or_file(value)], replace(framing, single=True))
    except InputError as error:
        raise InputError(f"pattern {name}: {error}") from None
    if len(found) != 1:
        raise InputError(f"pattern {name} holds {counted(len(found), 'pattern')}; give each its own name")
    return next(iter(found.values()))
