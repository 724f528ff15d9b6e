"""`hopnet.design`: the caller's choices checked, the board sized, and the board checked."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from hopnet.activations import Activation, find_activation
from hopnet.continuous.chnn import CHNN, DEFAULT_GAIN
from hopnet.continuous.circuit_form import CircuitForm
from hopnet.errors import InputError
from hopnet.feedforward.as_network import ModelNetwork
from hopnet.feedforward.estimator import Estimator
from hopnet.hardware import trimming
from hopnet.hardware.board import Board, as_board
from hopnet.hardware.checks import check
from hopnet.hardware.devices import Module
from hopnet.hardware.findings import as_options, last_resorts
from hopnet.hardware.levels import TooSteepError
from hopnet.hardware.options import Options, checked_option, checked_options, factor_options
from hopnet.hardware.panel import with_panel
from hopnet.hardware.sigmoids import SIGMOIDS
from hopnet.hardware.sizing import build
from hopnet.hardware.supply import find_supply
from hopnet.hardware.synapses.memristor.figures import outdated_by, with_one_table
from hopnet.hardware.timing import safe_tau
from hopnet.memory.holding import holding_gain
from hopnet.memory.store import Memory
from hopnet.network import Network, as_network, check_size
from hopnet.schema import CircuitOptions, keys_of, with_options
from hopnet.wholeness import OF_BOARD, check_whole

MAX_BOARD_NEURONS = 2048
MAX_BOARD_INPUTS = 1024
DEFAULT_TAU = 1e-3
LONGEST_CHOSEN_TAU = 0.2


@with_options
def design(network: Network | CHNN | Estimator | ArrayLike, **options: Any) -> Board:
    """Size the op-amp circuit that follows `tau du/dt = -u + W v - theta + B s(t)`, with `v = g(gain u)`.

    Values are numbers in SI units, or text such as `"1ms"` and `"4k7"`. `opamp` may also be a table of datasheet
    figures, or the result of `load_opamp`. `activation` may be an `Activation`; one that is not odd needs `ideal`.

    Parameters
    ----------
    network : Network, square matrix, CHNN, CircuitForm or trained model
        The weights and thresholds, for up to 2,048 neurons. An equation brings its gain, its activation and each
        neuron's own factors, and a `CircuitForm` its `tau` too; options overrule them. A back-propagation
        network or a perceptron gets a neuron for each unit and an input for each column, with `two_resistors`.
    {options}

    Returns
    -------
    Board
        Every part with its value and nets. Its `findings` are the design checks that it fails.

    Raises
    ------
    InputError
        For a bad option, or a network that these parts cannot build.

    Examples
    --------
    >>> import hopnet
    >>> hopnet.design([[0, 1], [1, 0]], gain=3, opamp="MCP6004")
    <Board: 2 neurons at gain 3, integrator, MCP6004 on 5 V, pair sigmoid, E96 values>
    """
    if isinstance(network, CHNN):
        own = {"gain": network.gain, "activation": network.activation, **factor_options(network)}
        own |= {"input_weights": network.input_weights, "max_inputs": network.max_inputs} if network.input_count else {}
        own |= {"products": network.products} if network.products else {}
        own |= {"tau": network.tau} if isinstance(network, CircuitForm) else {}
        return design(network.network, **(dict.fromkeys(OF_BOARD) | own | options))
    check_whole(network, "design", OF_BOARD, [*options, *["activation"] * ("sigmoid" in options)])
    network = ModelNetwork(network) if isinstance(network, Estimator) else as_network(network, "design")
    if isinstance(network, ModelNetwork):
        options = network.circuit_options() | {name: value for name, value in options.items() if value is not None}
    check_size(network.size, MAX_BOARD_NEURONS, "a board", "hopnet.integrate and hopnet.recall take more")
    given = with_one_table(checked_options(options))
    activation = ideal_activation(given)
    module = given["sigmoid"] if isinstance(given["sigmoid"], Module) else None
    if not (module or given["ideal"] or activation.odd) and find_activation(SIGMOIDS[given["sigmoid"]].IMITATES).odd:
        raise InputError(
            f"the {given['sigmoid']} sigmoid is odd, and the activation {activation.name!r} is not, so real parts "
            "cannot build it; simulate it with ideal parts, or choose an odd activation"
        )
    if not activation.bounded:
        raise InputError("no board is linear without limit; choose linear-clip, or run the equation alone with a sweep")
    gain = given["gain"]
    if gain is None and isinstance(network, Memory):
        gain = holding_gain(network, activation, DEFAULT_GAIN, given["leaks"], given["gain_factors"])
    gain = gain or DEFAULT_GAIN
    chosen: dict[str, Any] = {"gain": gain, "activation": activation, "tau": given["tau"] or DEFAULT_TAU}
    chosen["supply"] = find_supply(given["supply"], given["opamp"])
    if given["input_weights"] is not None:
        inputs = {"input_weights": options["input_weights"], "max_inputs": given["max_inputs"]}
        matrix = CHNN(network.alone(), **inputs).input_weights
        check_size(matrix.shape[1], MAX_BOARD_INPUTS, "a board", "use fewer", "inputs")
        chosen["input_weights"] = checked_option("input_weights", matrix)
        chosen["max_inputs"] = given["max_inputs"] or (1.0,)
    checked = Options(**given | chosen)
    if module and not checked.ideal and (module.supply, module.celsius) != (str(checked.supply), checked.temperature):
        raise InputError(
            f"the sigmoid {module} was measured on {module.supply} at {module.celsius:g} C, and this board is for "
            f"{checked.supply} at {checked.temperature:g} C; give that supply and temperature to load_sigmoid"
        )
    try:
        board = _sized(network, checked, given["tau"] is None)
    except TooSteepError as error:
        raise InputError(f"{error}. {_way_out(network, checked)}") from None
    if any(options.get(name) is not None for name in trimming.CHOSEN):
        return board
    return trimming.trimmed(board, lambda finer: _sized(network, finer, False))


def _sized(network: Network, options: Options, chooses_tau: bool) -> Board:
    chnn = options.equation(network)
    board = build(chnn, options)
    if chooses_tau and (longer := min(safe_tau(board), LONGEST_CHOSEN_TAU)) > options.tau:
        board = build(chnn, replace(options, tau=longer))
    return with_panel(replace(board, redesign=redesign), options.panel)


def _way_out(network: Network, options: Options) -> str:
    """The first change that gives a board with no finding, in words."""
    for remedy in last_resorts(options.opamp.name, options.gain):
        with suppress(InputError):
            changed = replace(options, **{name: checked_option(name, value) for name, value in remedy.items()})
            if not check(_sized(network, changed, True)):
                return f"Use {as_options(remedy)}, with which it passes every check; or scale the weights down"
    return "Lower the gain, scale the weights down, or choose ideal parts"


def ideal_activation(options: Mapping[str, Any]) -> Activation:
    """The activation that some options of `design` name, or else the one that their sigmoid imitates."""
    sigmoid = checked_option("sigmoid", options.get("sigmoid", keys_of(CircuitOptions)["sigmoid"].default))
    imitated = sigmoid.activation if isinstance(sigmoid, Module) else SIGMOIDS[sigmoid].IMITATES
    return find_activation(options.get("activation") or imitated)


def redesign(board: Board, **changes: Any) -> Board:
    """Size a board again, with some of its choices changed.

    Parameters
    ----------
    board : Board
        Gives the network and the choices, with its present temperature and supply. Edited values are not kept.
    **changes
        Arguments of `design`, such as a finding's `remedy`.

    Returns
    -------
    Board

    Examples
    --------
    >>> import hopnet
    >>> hopnet.redesign(hopnet.design([[0, 1], [1, 0]]), tau="10ms").options.tau
    0.01
    """
    kept = as_board(board, "redesign").options.arguments() | dict.fromkeys(outdated_by(changes))
    if "input_weights" in changes and changes["input_weights"] is None:
        del kept["max_inputs"]
    return design(board.network, **(kept | changes))
