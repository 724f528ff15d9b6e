"""Every key of a design, declared once. Python's options, the design file and the command line all follow from here.

This module loads no numerical library, so that `hopnet --help` stays quick.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from hopnet.activations import Activation
    from hopnet.continuous.products import Product
    from hopnet.hardware.devices import Module, OpAmp
    from hopnet.hardware.supply import Supply
    from hopnet.hardware.synapses.memristor.figures import Memristor

F = TypeVar("F", bound=Callable[..., Any])
DEFAULT_TIMEOUT = 600.0
"""The seconds that ngspice is given for one run."""
Values: TypeAlias = "ArrayLike | str | Path"
"""Numbers themselves, a comma list, or the name of a file."""


class Range(NamedTuple):
    """The unit of a number, which may also be written as text such as `4k7`, and its limits."""

    unit: str
    least: float
    most: float


@dataclass(frozen=True)
class Key:
    """How one key is written, checked and explained.

    Attributes
    ----------
    help : str
        What it means, in a sentence or two.
    metavar : str
        The form of its value on the command line. A key with neither this nor `opposite` has no option there.
    default : object
        Its value when it is left out. None leaves the choice to hopnet.
    shown : str
        The default in words, where the value itself does not say it.
    range : Range or None
        For a number.
    opposite : str
        For a key that is true or false: the option that makes it false.
    """

    help: str
    metavar: str = ""
    default: Any = None
    shown: str = ""
    range: Range | None = None
    opposite: str = ""

    @property
    def default_text(self) -> str:
        return self.shown or ("" if self.default is None or self.opposite else str(self.default))


def _option(*facts: Any, **more: Any) -> Any:
    return field(metadata={"key": Key(*facts, **more)})


def _key(*facts: Any, **more: Any) -> Any:
    key = Key(*facts, **more)
    return field(default=key.default, metadata={"key": key})


def keys_of(schema: type) -> dict[str, Key]:
    """The keys that one of the classes below declares, in order."""
    return {each.name: each.metadata["key"] for each in fields(schema) if "key" in each.metadata}


@dataclass(frozen=True)
class CircuitOptions:
    """The options of `hopnet.design`, with the type that each has once it is checked."""

    gain: float = _option("The sigmoid's slope.", "G", shown="4, or more if stored patterns need it")
    input_weights: tuple[tuple[float, ...], ...] | None = _option(
        "B, with a row for each neuron and a column for each input.", "FILE", shown="no inputs"
    )
    max_inputs: tuple[float, ...] | None = _option(
        "The largest size of all inputs, or of each.", "LIST", shown="1, or what a design's signals need"
    )
    tau: float = _option(
        "The time constant in seconds.", "T", shown="1ms, or more if the op-amps need it", range=Range("s", 1e-9, 1e3)
    )
    leaks: tuple[float, ...] | None = _option("For each neuron, the factor on -u in its equation.", "LIST", shown="1")
    capacitances: tuple[float, ...] | None = _option("For each neuron, the factor on tau du/dt.", "LIST", shown="1")
    gain_factors: tuple[float, ...] | None = _option("For each neuron, the factor on the gain.", "LIST", shown="1")
    products: "tuple[Product, ...] | None" = _option(
        "Weights that vary with a state, such as 'W1_2 += 0.5 tanh(u4)'.", "LIST", shown="none"
    )
    topology: str = _option("How each neuron sums its inputs.", "integrator|passive", "integrator")
    sigmoid: "str | Module" = _option("The circuit that limits each output.", "pair|diode|rail|clip", "pair")
    synapses: str = _option(
        "How weights are built: a resistor for each, through overlap amplifiers, or in an array of memristors.",
        "matrix|factored|memristor",
        "matrix",
    )
    memristor: "Memristor | None" = _option(
        "That array's figures, by name or from a TOML file.", "oxide|phase-change|flawless|FILE", shown="oxide"
    )
    wire_ohms: float | None = _option(
        "The resistance of the array's wire from one cell to the next.",
        "R",
        shown="as in --memristor, or 2",
        range=Range("ohm", 0, 1e6),
    )
    compensate: bool | None = _option(
        "Program it to make up for its wires and its stuck cells.", shown="yes", opposite="no-compensate"
    )
    array_seed: float | None = _option(
        "Seed of its stuck cells, errors and drift.", "N", shown="0", range=Range("", 0, 2**53)
    )
    activation: "Activation" = _option(
        "The ideal function g, or a table of x and g(x).",
        "tanh|atan|linear-clip|FILE",
        shown="the one that the sigmoid imitates",
    )
    opamp: "OpAmp" = _option("The op-amp: TL074, LM324, MCP6004 or OPA4277.", "NAME", "TL074")
    pair: str = _option("The pair sigmoid's matched transistors.", "SSM2212|BCM846BS|BCM847BS", "SSM2212")
    supply: "Supply" = _option("In volts: +-15 is a split supply, and 5 a single one.", "V", shown="the op-amp's")
    series: str = _option("The stock values to which resistors are rounded.", "E12..E192|exact", "E96")
    two_resistors: bool = _option("Allow two resistors in parallel for a weight.", "", False, opposite="one-resistor")
    max_ohms: float = _option(
        "A weight that would need a larger resistor is attenuated.", "R", 10e6, "10M", Range("ohm", 1e3, 1e15)
    )
    temperature: float = _option("In degrees Celsius.", "C", 27.0, "27", Range("C", -55, 125))
    impedance: float | None = _option(
        "The ohms that each capacitor sees.", "R", shown="automatic", range=Range("ohm", 10, 1e9)
    )
    scale: float | None = _option(
        "The volts for a unit of potential.", "V", shown="automatic", range=Range("V", 1e-9, 1e9)
    )
    ideal: bool = _option("Ideal op-amps, switches and sigmoids, with exact values.", "", False, opposite="real")
    panel: bool | None = _option(
        "A front panel: an LED and a cue switch for each neuron.", shown="only for pcb", opposite="no-panel"
    )
    either_sign: bool = _option(
        "An inverter on every output and, in a layout, pads for either sign at every crossing.",
        "",
        False,
        opposite="own-sign",
    )
    max_u0: float = _option(
        "Room for a starting potential beyond those that the network reaches.", "", 0.0, "0", Range("", 0, 1e100)
    )


@dataclass(frozen=True)
class ModelKeys:
    """SPICE files: a maker's op-amp model and the user's own sigmoid, each in place of a built-in one."""

    opamp_model: str | Path | None = _key("A maker's SPICE model in place of the built-in one.", "FILE")
    opamp_subcircuit: str | None = _key("Which subcircuit of that file.", "NAME", shown="found")
    opamp_pins: str | list[str] | None = _key("Its pin order, such as in+,in-,v+,v-,out.", "LIST", shown="found")
    sigmoid_model: str | Path | None = _key("Your own sigmoid, as a SPICE subcircuit.", "FILE")
    sigmoid_subcircuit: str | None = _key("Which subcircuit of that file.", "NAME", shown="found")
    sigmoid_pins: str | list[str] | None = _key("Its pin order, such as in,out,v+,v-.", "LIST", shown="found")


@dataclass(frozen=True)
class NetworkKeys:
    """A network, by its weights or by the patterns that it stores."""

    weights: "Values | None" = _key("A square matrix, whose row i holds the weights into neuron i.")
    thresholds: "Values | None" = _key("A file or a comma list; subtracted from the field.", "X")
    bias: "Values | None" = _key("A file or a comma list; added to the field.", "X")
    stateful: Any = _key("Synapses with a state, each a table of weight, k, a, b, c, d and f.")
    levels: str | None = _key("Outputs in -1..1 (the default) or 0..1.", "bipolar|binary")
    patterns: Any = _key("Rows, files, text art, or a table of named ones.")
    names: list[str] | None = _key("The patterns' names.")
    shape: list[int] | None = _key("The rows and columns of the patterns' picture.")
    rule: str | None = _key("The storage rule that makes the weights.")
    settings: dict[str, float] | None = _key("The rule's settings.")
    stored_by: str | None = _key("The rule that made the weights given, for the record.")


@dataclass(frozen=True)
class ProblemKeys:
    """A problem, in place of a network."""

    problem: str | None = _key("The kind of problem.")
    instance: Any = _key("Its file, or a table of its arguments.")
    anneal: bool | None = _key("Whether runs are annealed.")
    noisy: bool | None = _key("Whether that annealing has noise.")
    effort: float | None = _key("Multiplies the ramp's duration.")


@dataclass(frozen=True)
class TrainedKeys:
    """A trained model, in place of a network."""

    model: Any = _key("Its file, or the text of that.")
    samples: Any = _key("For a trained model: a table with a row for each sample, and any targets.", "FILE")
    targets: Any = _key("The right answers, for samples that are given as rows.")


@dataclass(frozen=True)
class RunKeys:
    """The start, the inputs and the length of a run. They change no part of a pinned board."""

    start: "Values | None" = _key("The cue: a file, or a list of levels such as --start=1,-1,1.", "X")
    u0: "Values | None" = _key("The starting potentials themselves, in place of a cue.", "X")
    v0: "Values | None" = _key("The starting outputs themselves, in place of a cue.", "X")
    inputs: Any = _key(
        "The signals s(t): a file with a column of times and one for each input, or a list such as "
        "'sine(0.5, period=6); pulse(1, start=2, width=3); 0.2'.",
        "X",
    )
    noise: float | None = _key(
        "The sigma of white noise on each neuron's field, drawn from the seed.", "SIGMA", shown="0"
    )
    ramp: Any = _key("An annealing schedule: a table of the arguments of `Ramp`.")
    duration: float | None = _key("Run length in time constants.", "D", shown="until settled, at most 50")
    seed: int = _key("Seed of every random step.", "N", 0)


@dataclass(frozen=True)
class FileKeys:
    """What a design says of itself, and of the files that it names."""

    format: int | None = _key("The design file's format.")
    name: str | None = _key("Any text.")
    description: str = _key("Any text.", default="")
    decimal: str | None = _key("The decimal mark, for a file that could use either.", "point|comma")
    encoding: str | None = _key("Of the text files, such as gbk.", "NAME", shown="detected")
    automatic: list[str] | None = _key("The options that hopnet chose, and chooses again for a new board.")
    board: dict[str, Any] | None = _key("The pinned board.")


SCHEMAS = (FileKeys, NetworkKeys, ProblemKeys, TrainedKeys, RunKeys, CircuitOptions, ModelKeys)
CIRCUIT_KEYS = tuple(name for name in keys_of(CircuitOptions) if name != "max_u0")
"""The circuit options that a design gives. It works out `max_u0` from its own start."""
MODEL_KEYS, NETWORK_KEYS, PROBLEM_KEYS, RUN_KEYS, FILE_KEYS = (
    tuple(keys_of(schema)) for schema in (ModelKeys, NetworkKeys, ProblemKeys, RunKeys, FileKeys)
)
ARRAY_KEYS = ("memristor", "wire_ohms", "compensate", "array_seed")
"""The circuit options of a memristor array. A board keeps them all in the first."""
MODEL_FILES = ("opamp_model", "sigmoid_model")
TRAINED_KEYS = tuple(keys_of(TrainedKeys))
STARTS = ("start", "u0", "v0")
"""The ways of giving a run's start, of which a run takes one."""
OWN_FACTORS = {"leaks": "leaks", "capacitances": "capacitances", "gain_factors": "gains"}
"""The circuit options that give each neuron an equation of its own, with their names in `CHNN`."""
CONDITIONS = ("temperature", "supply")
"""The circuit options that a board can run under without being sized again."""
CHOSEN_BY_HOPNET = ("gain", "tau", "activation", "supply", "max_inputs")
"""The circuit options whose defaults follow from the network and the other options."""


def with_options(function: F) -> F:
    """Show the circuit options, which a function takes as keywords, in its signature and at `{options}` in its help."""
    keys, own = keys_of(CircuitOptions), inspect.signature(function)
    named = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=key.default) for name, key in keys.items()]
    function.__signature__ = own.replace(parameters=[*list(own.parameters.values())[:-1], *named])  # type: ignore[attr-defined]
    lines = []
    for name, key in keys.items():
        words = "{" + ", ".join(f'"{word}"' for word in key.metavar.split("|")) + "}"
        kind = "bool" if key.opposite else words if "|" in key.metavar else "float or str" if key.range else "optional"
        lines += [f"{name} : {kind}", f"    {key.help}" + f" By default: {key.default_text}." * bool(key.default_text)]
    indent = " " * 4 * ("\n    {options}" in (function.__doc__ or ""))
    function.__doc__ = (function.__doc__ or "").replace("{options}", f"\n{indent}".join(lines))
    return function
