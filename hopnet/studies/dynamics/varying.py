"""What an orbit diagram varies: a weight, a threshold, the gain, an input's amplitude, or a part's value."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.chnn import CHNN
from hopnet.continuous.drive import Drive
from hopnet.continuous.signals import Constant, Pulse, Signal, Sine, Tabulated
from hopnet.errors import InputError
from hopnet.hardware.board import Board
from hopnet.hardware.design import design, redesign
from hopnet.hardware.synapses import multipliers
from hopnet.inputs import Floats, real_array, whole
from hopnet.network import Network
from hopnet.units import counted, quantity

MAX_VALUES = 10_000
_NAME = re.compile(r"(w|theta|t|amplitude|a)(\d{1,9})?(?:[_,](\d{1,9}))?")
_CHOICES = (
    "a weight such as W3_1, a threshold such as theta2, gain, an input's amplitude1, or a board's part such as RW3_1"
)


@dataclass(frozen=True)
class Parameter:
    """A `name`, and for each value the `equation`, the `inputs` and the `board`."""

    name: str
    equation: Callable[[float], CHNN]
    inputs: Callable[[float], Drive | None]
    board: Callable[[float], Board]
    is_part: bool = False


def value_list(values: ArrayLike) -> Floats:
    """Distinct values in rising order. In text, `LOW:HIGH:COUNT` stands for values in equal steps."""
    if isinstance(values, str):
        values = [each for item in re.split(r"[,;\s]+", values.strip("[]() ")) if item for each in _parse(item)]
    found = np.unique(real_array(values, "values"))
    if not 0 < len(found) <= MAX_VALUES:
        raise InputError(
            f"values holds {counted(len(found), 'number')}; give from 1 to {MAX_VALUES:,}, as in 0.5:1:400"
        )
    return found


def _parse(item: str) -> list[float]:
    numbers = [quantity(part, "values") for part in item.split(":")]
    if len(numbers) == 1:
        return numbers
    if len(numbers) != 3 or numbers[2] not in range(2, MAX_VALUES + 1):
        raise InputError(f"values: write the range {item} as LOW:HIGH:COUNT, with a count from 2 to {MAX_VALUES:,}")
    return [float(f"{value:.12g}") for value in np.linspace(numbers[0], numbers[1], int(numbers[2]))]


def parameter(vary: str, values: Floats, chnn: CHNN, inputs: Drive | None, board: Board | None) -> Parameter:
    """The parameter of a name. Neurons and inputs in it count from 1, as they do on the board."""

    def given() -> Board:
        assert board is not None
        return board

    def of_networks(name: str, network: Callable[[float], Network]) -> Parameter:
        return Parameter(
            name,
            lambda value: CHNN(network(value), chnn.gain, chnn.activation, **chnn.keywords),
            lambda _: inputs,
            lambda value: design(network(value), **given().options.arguments()),
        )

    word, own, size = str(vary).strip().casefold(), chnn.network, chnn.network.size
    stem, first, second = match.groups() if (match := _NAME.fullmatch(word)) else (None, None, None)
    if word == "gain":
        return Parameter(word, lambda x: chnn.changed(gain=x), lambda _: inputs, lambda x: redesign(given(), gain=x))
    if stem == "w" and first and second:
        i, j = (whole(int(each), f"a neuron in {vary}", most=size) for each in (first, second))
        return of_networks(
            f"W{i}_{j}", lambda x: Network(_with(own.weights, (i - 1, j - 1), x), own.thresholds, levels=own.levels)
        )
    if stem in ("theta", "t") and first and not second:
        i = whole(int(first), f"the neuron in {vary}", most=size)
        return of_networks(
            f"theta{i}", lambda x: Network(own.weights, _with(own.thresholds, (i - 1,), x), levels=own.levels)
        )
    if stem in ("amplitude", "a") and not second:
        if inputs is None:
            raise InputError(
                f"{vary} is an input's amplitude, and this run has no inputs; give input_weights and inputs"
            )
        k, signals = whole(int(first or 1), f"the input in {vary}", most=len(inputs.signals)), inputs.signals

        def driven(value: float) -> Drive:
            return Drive((*signals[: k - 1], _with_amplitude(signals[k - 1], value), *signals[k:]))

        @cache
        def roomy() -> Board:
            most = np.maximum(driven(values[0]).peaks, driven(values[-1]).peaks)
            fits = (most <= chnn.max_inputs).all()
            return given() if fits else redesign(given(), max_inputs=np.maximum(most, chnn.max_inputs))

        return Parameter(f"amplitude{k}", lambda _: chnn, driven, lambda _: roomy())
    if board is None or stem:
        raise InputError(f"{vary!r} is nothing that can be varied; give {_CHOICES}")
    try:
        reference = board.part(vary).reference
    except InputError as error:
        raise InputError(f"{str(error).removesuffix('board.parts() lists them')}Vary {_CHOICES}") from None
    return Parameter(
        reference,
        lambda value: _implemented(board.with_value(reference, value)),
        lambda _: inputs,
        lambda value: board.with_value(reference, value),
        is_part=True,
    )


def _with(array: Floats, place: tuple[int, ...], value: float) -> Floats:
    changed = array.copy()
    changed[place] = value
    return changed


def _with_amplitude(signal: Signal, value: float) -> Signal:
    """A sine's amplitude, a pulse's height, a constant's value, or the largest size in a table."""
    if isinstance(signal, Sine):
        return replace(signal, amplitude=value)
    if isinstance(signal, Pulse):
        return replace(signal, height=value)
    if isinstance(signal, Tabulated):
        return replace(signal, values=signal.values * (value / (signal.peak or 1.0)))
    return Constant(value)


def _implemented(board: Board) -> CHNN:
    """The equation with the weights, the thresholds and the time constants that a board's parts give."""
    chnn, node = board.chnn, board.node
    own: dict[str, Any] = {"capacitances": chnn.leaks * np.ravel(node.capacitance / node.leak) / board.options.tau}
    own["products"] = tuple(multipliers.implemented(board))
    return CHNN(board.implemented, chnn.gain, chnn.activation, **(chnn.keywords | own))
