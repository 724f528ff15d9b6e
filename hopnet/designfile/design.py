"""A design: a network, a run and the circuit's options, with the board itself once that is pinned."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hopnet.activations import is_file
from hopnet.continuous.chnn import CHNN, DEFAULT_GAIN
from hopnet.continuous.drive import Drive, as_drive
from hopnet.continuous.noise import CAVEAT
from hopnet.continuous.products import refuse_products
from hopnet.continuous.ramp import Ramp
from hopnet.continuous.run import Run
from hopnet.designfile.driving import room_for
from hopnet.designfile.pinning import changed_options, under_conditions
from hopnet.designfile.trained import Examples
from hopnet.engines.noise import room_for_noise
from hopnet.errors import InputError
from hopnet.feedforward.as_network import ModelNetwork
from hopnet.hardware.board import Board
from hopnet.hardware.design import design, ideal_activation
from hopnet.hardware.options import checked_option, checked_options
from hopnet.hardware.supply import find_supply
from hopnet.inputs import Floats
from hopnet.network import Network
from hopnet.problems.base import ProblemNetwork
from hopnet.readers.activations import load_activation
from hopnet.schema import CHOSEN_BY_HOPNET, CONDITIONS, MODEL_KEYS, RUN_KEYS, STARTS
from hopnet.studies.trained.samples import SampleSet

if TYPE_CHECKING:
    from hopnet.continuous.transient import Transient
    from hopnet.engines.spice.deck import Deck
    from hopnet.studies.compare import Comparison


@dataclass(frozen=True, eq=False)
class Design:
    """All that a run needs. `hopnet.load` reads one from a file.

    Attributes
    ----------
    network : Network
        The weights and thresholds, with any stored patterns or problem. If a loaded design has more to its system,
        such as inputs or a synapse with a state, calls that would pass over that refuse this network.
    name, description : str
        Any text.
    start, u0, v0 : array or None
        The cue in levels, the starting potentials, or the starting outputs; at most one of them.
    inputs : Drive or None
        The signal on each input, if `circuit` has `input_weights`. It may be given as `simulate` takes it.
    samples : Examples or None
        For a trained model, the `rows` and any `targets` to try. Without `inputs`, a run holds the first 20 in turn.
    duration : float or None
        In time constants. None runs until the outputs rest.
    noise : float or None
        The sigma of white noise on each neuron's field.
    seed : int
        Of every random step.
    circuit : dict
        Options of `hopnet.design`, and the keys that name a maker's model.
    ramp : Ramp or None
        The annealing. A problem's is by default its usual one, made `effort` times as long.
    effort : float
        Multiplies the duration of that annealing.
    encoding : str or None
        Of the text files that the design names. None detects it.
    automatic : tuple of str
        The options in `circuit` that hopnet chose.
    pinned : Board or None
        The board that was saved with the design. `board` is this one for as long as the network and the sizing
        options are its own.
    files : tuple of Path
        The files that the design was read from, which saving it never replaces.
    file_notes, board_notes : tuple of str
        What was set aside in those files, and why the board may not be one that was saved or exported before.

    Examples
    --------
    >>> import hopnet
    >>> design = hopnet.load("four-neurons", gain=6)
    >>> design.board.options.gain
    6.0
    """

    network: Network
    name: str = "network"
    description: str = ""
    start: Floats | None = field(default=None, repr=False)
    u0: Floats | None = field(default=None, repr=False)
    duration: float | None = None
    seed: int = 0
    circuit: dict[str, Any] = field(default_factory=dict)
    ramp: Ramp | None = field(default=None, repr=False)
    effort: float = 1.0
    automatic: tuple[str, ...] = ()
    v0: Floats | None = field(default=None, repr=False)
    pinned: Board | None = field(default=None, repr=False)
    files: tuple[Path, ...] = field(default=(), repr=False)
    file_notes: tuple[str, ...] = ()
    board_notes: tuple[str, ...] = ()
    encoding: str | None = None
    inputs: Drive | None = field(default=None, repr=False)
    noise: float | None = None
    samples: Examples | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "inputs", as_drive(self.inputs))

    def resolved(self, board: Board) -> "Design":
        """This design with `board` pinned, and with every option that the board was designed with."""
        circuit = board.options.keys() | board.options.model_keys()
        chosen = (key for key in CHOSEN_BY_HOPNET if key in self.automatic or key not in self.circuit)
        automatic = tuple(key for key in chosen if key in circuit)
        return replace(self, network=board.network, circuit=circuit, automatic=automatic, pinned=board)

    @cached_property
    def board(self) -> Board:
        """The pinned board, under this design's temperature and supply; or else one that is sized now."""
        pinned = self.pinned
        if pinned and pinned.network is self.network and not changed_options(pinned.options, self.circuit):
            return under_conditions(pinned, self.circuit)
        arguments = design_arguments(self.circuit, self.encoding)
        if self.inputs and arguments.get("input_weights") is not None:
            count = CHNN(self.network.alone(), input_weights=arguments["input_weights"]).input_count
            if count == len(self.inputs.signals):  # a run refuses any other count
                arguments.setdefault("max_inputs", room_for(self.inputs))
        if self.samples and isinstance(self.network, ModelNetwork):
            arguments.setdefault("max_inputs", self.network.input_ranges(self.samples.rows))
        arguments["max_u0"] = max(checked_option("max_u0", arguments.get("max_u0", 0)), self._needed_room(arguments))
        return design(self.network, **arguments)

    def needed_samples(self) -> Examples:
        """The `samples`, for a job that cannot do without them."""
        if self.samples is None:
            raise InputError(
                f"{self.name} is a trained model; give the samples to try on its board with --samples FILE"
            )
        return self.samples

    def check_quiet(self, study: str) -> None:
        """Refuse a design with noise for a `study` that would pass over it."""
        if self.noise:
            raise InputError(f"{study} takes no noise, and this design has noise = {self.noise:g}; leave it out")

    def check_fixed(self, study: str) -> None:
        """The same, for a `study` that takes every weight as fixed."""
        refuse_products(self.circuit.get("products"), study)

    def check_undriven(self, study: str) -> None:
        """The same, for a `study` that would pass over noise, signals or a trained model's samples."""
        self.check_quiet(study)
        self.check_constant_fields(study)

    def check_constant_fields(self, study: str) -> None:
        """The same, for a `study` whose fields come from the fixed weights and the thresholds alone."""
        self.check_fixed(study)
        if isinstance(self.network, ModelNetwork):
            raise InputError(f"{study} takes no trained model; try it on samples with hopnet run, or with hopnet yield")
        if self.inputs:
            raise InputError(
                f"{study} takes no inputs, and this design has {self.inputs}; leave them out, and give any that are "
                "constant as a bias"
            )

    def _needed_room(self, arguments: Mapping[str, Any]) -> float:
        """The largest potential that the start, the noise or the ramp calls for, on a board with these `arguments`."""
        sigma = (self.noise or 0.0) + (self.ramp.loudest if self.ramp else 0.0)
        # A problem's usual self-feedback is small enough for the margin that every board has.
        feedback = self.ramp.knots[2].max() if self.ramp and not isinstance(self.network, ProblemNetwork) else 0.0
        if self.u0 is None and self.v0 is None and not sigma and not feedback:
            return 0.0
        # An automatic gain is never below the default, so the potentials of given outputs are at most these.
        chnn = CHNN(
            self.network,
            self.circuit.get("gain", DEFAULT_GAIN),
            ideal_activation(arguments),
            leaks=checked_option("leaks", self.circuit.get("leaks")),
            capacitances=checked_option("capacitances", self.circuit.get("capacitances")),
            gains=checked_option("gain_factors", self.circuit.get("gain_factors")),
            input_weights=arguments.get("input_weights"),
            max_inputs=checked_option("max_inputs", arguments.get("max_inputs")),
            products=self.circuit.get("products"),
        )
        lift = float(feedback * self.network.half_span / chnn.leaks.min())
        reached = lift + max(room_for_noise(chnn, sigma), float(chnn.ranges.max()) if lift else 0.0)
        return max(float(np.abs(Run.of(chnn, u0=self.u0, v0=self.v0).u0).max()), reached)

    @property
    def notes(self) -> tuple[str, ...]:
        """What a builder should know about the files, any problem, the board, and the controls that it lacks."""
        lacking = [*([self.ramp.caveat] if self.ramp else []), *[CAVEAT] * bool(self.noise)]
        problem = self.network.problem.notes if isinstance(self.network, ProblemNetwork) else ()
        return (*self.file_notes, *self.board_notes, *problem, *self.board.notes, *lacking)

    def run_keywords(self, **options: Any) -> dict[str, Any]:
        """The keywords of a call that runs this design: the caller's `options`, and the design's for the rest."""
        restarted = any(options.get(key) is not None for key in STARTS)
        own = {key: getattr(self, key) for key in RUN_KEYS if not (restarted and key in STARTS)}
        if self.samples and not self.inputs and "inputs" not in options:
            run = SampleSet.of(self.board, *self.samples, "a run").run()
            own |= {"inputs": run.inputs, "duration": self.duration or run.duration}
            own |= {} if restarted or any(own[key] is not None for key in STARTS) else {"u0": run.u0}
        return own | options

    def netlist(self, **options: Any) -> "Deck":
        """`hopnet.netlist` on this design's board and run. `options` override the design's."""
        from hopnet.engines.spice.netlist import netlist

        return netlist(self.board, **{"name": self.name, **self.run_keywords(**options)})

    def integrate(self, **options: Any) -> "Transient":
        """`hopnet.integrate` on this design's whole equation and its run. `options` override the design's."""
        from hopnet.continuous.ode import integrate

        return integrate(self.board.chnn, **self.run_keywords(**options))

    def compare(self, **options: Any) -> "Comparison":
        """`hopnet.compare` on this design's board and run. `options` override the design's."""
        from hopnet.studies.compare import compare

        return compare(self.board, **{"name": self.name, **self.run_keywords(**options)})


def design_of(board: Board, **keys: Any) -> Design:
    """The design that pins a board which was made in Python. `keys` are other fields of `Design`."""
    return Design(board.network, circuit=board.options.keys(), **keys).resolved(board)


def design_arguments(keys: Mapping[str, Any], encoding: str | None = None) -> dict[str, Any]:
    """The keys, with those that name files replaced by the op-amp, the sigmoid or the activation in each."""
    arguments = dict(keys)
    path, subcircuit, pins, own, own_subcircuit, own_pins = (arguments.pop(key, None) for key in MODEL_KEYS)
    if path is not None:
        from hopnet.engines.spice.makers.load import load_opamp

        like, supply = arguments.get("opamp"), arguments.get("supply")
        arguments["opamp"] = load_opamp(
            path, subcircuit=subcircuit, pins=pins, like=like, supply=supply, encoding=encoding
        )
    elif subcircuit or pins:
        raise InputError("a subcircuit or pins are for a maker's model; give its file with --opamp-model")
    if own is not None:
        from hopnet.engines.spice.makers.sigmoid import load_sigmoid

        given = checked_options({key: arguments[key] for key in ("opamp", *CONDITIONS) if key in arguments})
        conditions = {"supply": find_supply(given["supply"], given["opamp"]), "temperature": given["temperature"]}
        arguments["sigmoid"] = load_sigmoid(
            own, subcircuit=own_subcircuit, pins=own_pins, encoding=encoding, **conditions
        )
    elif own_subcircuit or own_pins:
        raise InputError("a sigmoid's subcircuit or pins need its file; give that with --sigmoid-model")
    if is_file(arguments.get("activation")):
        arguments["activation"] = load_activation(arguments["activation"], encoding=encoding)
    return arguments
