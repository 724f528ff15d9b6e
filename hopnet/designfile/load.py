"""A design from a design file, a file of weights, or the gallery."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hopnet.activations import is_file
from hopnet.continuous.noise import noise_size
from hopnet.designfile.design import Design
from hopnet.designfile.driving import input_weights_of, inputs_of
from hopnet.designfile.gallery import gallery
from hopnet.designfile.keys import FORMAT, Keys, read_keys
from hopnet.designfile.networks import network_of, problem_setup, vector
from hopnet.designfile.pinning import PinnedTable
from hopnet.designfile.ramps import read_ramp
from hopnet.designfile.stateful import grown
from hopnet.designfile.trained import examples_of, model_network
from hopnet.errors import InputError
from hopnet.files.notes import collecting, tell
from hopnet.files.protection import inputs_read, note_input, protecting
from hopnet.hardware.options import checked_option
from hopnet.hardware.synapses.memristor.figures import names_file, read_memristor
from hopnet.inputs import Floats, real_array, suggestion, whole
from hopnet.memory.patterns import Patterns, as_patterns
from hopnet.memory.store import Memory, patterns_of
from hopnet.network import Network
from hopnet.readers.activations import read_activation
from hopnet.readers.patterns.pictures import Framing, read_cues, read_patterns
from hopnet.readers.tables.reader import Reader
from hopnet.schema import MODEL_FILES, NETWORK_KEYS, OWN_FACTORS, STARTS


def load(source: str | Path, *, resize: bool | None = False, **options: Any) -> Design:
    """Read a design.

    Parameters
    ----------
    source : str or Path
        A design file (.toml), a file of weights, a saved model, or a name from the gallery.
    resize : bool
        Size a new board, for the present temperature and supply, even if the file pins one.
    **options
        Keys of the design file, which override its own. Files that they name are relative to the working folder.
        The cue, inputs, duration, seed, temperature and supply voltage change no part of a pinned board, and `panel`
        only adds or removes its own. Any other circuit option makes a new board, and the design's `notes` say so.

    Returns
    -------
    Design

    Examples
    --------
    >>> import hopnet
    >>> hopnet.load("letters").network.names
    ('H', 'T', 'C')
    """
    told: list[str] = []
    try:
        with protecting(), collecting() as told:
            keys = read_keys(_find(source), options)
            design = _with_board(_design(keys), keys, bool(resize))
            return replace(design, files=inputs_read(), file_notes=tuple(told))
    finally:
        for note in told:
            tell(note)


def _design(keys: Keys) -> Design:
    """The design, without the board that its file may pin."""
    run, circuit, trained, setup = keys.run, dict(keys.circuit), model_network(keys), problem_setup(keys)
    network, seed = trained or (setup.network if setup else network_of(keys)), whole(run.seed, "seed", least=0)
    if "input_weights" in circuit:
        circuit["input_weights"] = input_weights_of(keys, network)
    if keys.network.stateful is not None:
        network, circuit = grown(network, circuit, keys.network.stateful)
    u0 = vector(keys, "u0", run.u0, network.size)
    if setup:
        circuit = {**setup.circuit, "gain": setup.gain, **circuit}
        u0 = setup.starts(1, seed)[0] if all(getattr(run, key) is None for key in STARTS) else u0
    if is_file(circuit.get("activation")):
        circuit["activation"] = read_activation(keys.reader("activation"), circuit["activation"])
    if names_file(figures := circuit.get("memristor", "")):
        circuit["memristor"] = read_memristor(keys.reader("memristor").locate(figures)[0], keys.file.encoding).keys()
    if trained:  # its inputs' ranges are chosen with the board, since they follow the samples
        circuit = {key: value for key, value in trained.circuit_options().items() if key != "max_inputs"} | circuit
    for key in circuit.keys() & MODEL_FILES:
        model = keys.reader(key).locate(str(circuit[key]))[0].absolute()
        circuit[key] = str(model)
        note_input(model)
    design = Design(
        network,
        name=str(Reader().locate(keys.path)[0].stem if keys.file.name is None else keys.file.name),
        description=str(keys.file.description),
        start=_cues(keys, network),
        u0=u0,
        v0=vector(keys, "v0", run.v0, network.size),
        inputs=inputs_of(keys, circuit["input_weights"].shape[1] if "input_weights" in circuit else 0),
        noise=None if run.noise is None else noise_size(run.noise) or None,
        samples=examples_of(keys, trained) if trained else None,
        duration=run.duration,
        seed=seed,
        circuit=circuit,
        ramp=read_ramp(run.ramp) if run.ramp is not None else setup.ramp if setup else None,
        effort=keys.problem.effort or 1.0,
        automatic=tuple(key for key in keys.file.automatic or () if key in keys.stored),
        encoding=keys.file.encoding,
    )
    return design if trained else replace(design, network=network.lacking(_beyond_the_network(design)))


def _beyond_the_network(design: Design) -> tuple[str, ...]:
    """What else makes up a design's system. A gain and a named activation are arguments of every call, so not those."""
    circuit = design.circuit
    factors = {key: checked_option(key, circuit.get(key)) or () for key in OWN_FACTORS}
    has = {
        "products": circuit.get("products"),
        "inputs": design.inputs,
        "input_weights": "input_weights" in circuit,
        **{key: any(factor != 1 for factor in own) for key, own in factors.items()},
        "activation": "sigmoid_model" in circuit or not isinstance(circuit.get("activation", ""), str),
        "noise": design.noise,
    }
    return tuple(key for key, value in has.items() if value)


def _cues(keys: Keys, network: Network) -> Floats | None:
    if (given := keys.run.start) is None:
        return None
    cues = read_cues(keys.reader("start"), given, network) if isinstance(given, str | Path) else given
    cues = real_array(cues, "start")
    if cues.size == network.size:  # which may be a picture
        return cues.ravel()
    return cues.reshape(len(cues), -1) if cues.ndim > 2 else cues


def _with_board(design: Design, keys: Keys, resize: bool) -> Design:
    """The design with its pinned board; or, where that is no longer its own, with a note that says so."""
    name = keys.path.name
    if keys.file.board is None:
        given = {*keys.circuit, *(key for key in NETWORK_KEYS if getattr(keys.network, key) is not None)}
        design = _choosing_again(design, design.automatic) if resize or given - keys.stored else design
        if str(keys.file.format) != "1":
            return design
        note = (
            f"{name} has format 1, which holds no board, so one is sized now. It may differ from an earlier export. "
            f"The design.toml that a command writes has format {FORMAT}, and pins it."
        )
        return replace(design, board_notes=(note,))
    if resize:
        note = f"This is a new board, sized again as asked, and not the one that {name} pins."
        return replace(_choosing_again(design, design.automatic), board_notes=(note,))
    table = PinnedTable(keys.file.board, keys.path)
    options = table.options()
    # An automatic option that was edited in the file is the user's own from now on.
    unedited = tuple(
        key
        for key in design.automatic
        if str(checked_option(key, design.circuit.get(key))) == str(getattr(options, key))
    )
    design = replace(design, automatic=unedited)
    annealed = design.ramp is not None and bool(keys.problem.anneal)
    if changes := table.changes(design.network, design.circuit, annealed):
        note = f"This is a new board, and not the one that {name} pins: {' and '.join(changes)} changed."
        return replace(_choosing_again(design, unedited), board_notes=(note,))
    pinned = table.board(design.network, design.circuit, design.encoding)
    return replace(design, network=pinned.network, pinned=pinned)


def _choosing_again(design: Design, automatic: tuple[str, ...]) -> Design:
    circuit = {key: value for key, value in design.circuit.items() if key not in automatic}
    return replace(design, circuit=circuit, automatic=())


def is_design(source: str | Path) -> bool:
    """Whether a source names a design file or a gallery design."""
    return _find(source).suffix.lower() == ".toml"


def load_patterns(
    sources: Sequence[str],
    levels: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    framing: Framing | None = None,
) -> Patterns:
    """The patterns in some files, or in one design."""
    if not is_design(sources[0]):
        return as_patterns(read_patterns(Reader(decimal=decimal, encoding=encoding), sources, framing), levels)
    memory = load(sources[0], decimal=decimal, encoding=encoding).network
    if len(sources) > 1 or not isinstance(memory, Memory):
        raise InputError(f"{sources[0]}: give files of patterns, or one design that has patterns")
    if framing and framing != Framing(framing.shape):
        raise InputError(f"{sources[0]} is a design, and --transpose and --threshold are for files of patterns")
    return patterns_of(memory, levels, framing.shape if framing else None)


def _find(source: str | Path) -> Path:
    path, examples = Path(source).expanduser(), gallery()
    if path.suffix or len(path.parts) != 1 or (path.exists() and not path.is_dir()):
        return path
    if (name := path.name.casefold().replace("_", "-")) in examples:
        return examples[name]
    raise InputError(
        f"{source}: no such file or gallery design. {suggestion(name, examples)}The gallery has: {', '.join(examples)}"
    )
