"""A board's transient from the engine that the caller names. One engine never stands in for another."""

from collections.abc import Iterable
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from numpy.typing import ArrayLike

from hopnet.continuous.drive import Inputs
from hopnet.continuous.ramp import Ramp
from hopnet.continuous.run import Run
from hopnet.continuous.transient import Transient
from hopnet.engines.protocol import Engine
from hopnet.engines.spice.deck import Deck, listed, write_deck
from hopnet.errors import InputError
from hopnet.hardware.board import Board, as_board
from hopnet.inputs import Seed, choice
from hopnet.schema import DEFAULT_TIMEOUT

ENGINES = {
    "spice": "hopnet.engines.spice.engine:SpiceEngine",
    "fast": "hopnet.engines.fast.engine:FastEngine",
    "ode": "hopnet.engines.ode:OdeEngine",
}
"""Each engine's class, by name, so that numba loads only for the engine that needs it."""
CIRCUIT_ENGINES = ("spice", "fast")


def engine_for(board: Board, name: str, among: Iterable[str] = CIRCUIT_ENGINES) -> Engine:
    """The engine of this name, which must be `among` those that suit the job, ready to run a board."""
    return resolve_name(ENGINES[choice(name, "engine", among)])(board)


def deck_transient(deck: Deck, engine: str, among: Iterable[str], timeout: float, **others: object) -> Transient:
    """A deck's own run. `others` are the caller's keywords that describe a run, none of which may be given."""
    from hopnet.engines.spice.engine import run_deck
    from hopnet.engines.spice.sections import sections_of

    if given := [name for name, value in others.items() if value is not None]:
        raise InputError(f"a deck brings its own run, so {given[0]} cannot be given here; give it to hopnet.netlist")
    run = replace(deck.run, timeout=timeout)
    if (engine := choice(engine, "engine", among)) == "spice":
        return run_deck(replace(deck, run=run))
    plain = write_deck(deck.board, run, notes=False, every_part=not deck.folded)
    if deck.edits or sections_of(deck.text).circuit != sections_of(plain.text).circuit:
        raise InputError(
            f"the {engine} engine reads the board and not the deck, so it cannot follow "
            f"{f'these edits: {listed(deck.edits)}' if deck.edits else 'what this deck changes'}. "
            "Use the spice engine, or change a value with board.with_value"
        )
    return engine_for(deck.board, engine, among).transient(run)


def simulate(
    board: Board | Deck,
    start: ArrayLike | None = None,
    *,
    u0: ArrayLike | None = None,
    v0: ArrayLike | None = None,
    duration: float | None = None,
    engine: str = "spice",
    ramp: Ramp | None = None,
    inputs: "Inputs | None" = None,
    noise: float | None = None,
    seed: Seed = 0,
    timeout: float = DEFAULT_TIMEOUT,
) -> Transient:
    """Run a board: load a cue, release it, and follow the outputs.

    Parameters
    ----------
    board : Board or Deck
        From `design`. A deck, which may have been edited with `with_circuit`, brings its own start and duration.
    start : array, optional
        The cue: a level for each neuron, from low to high, with the middle for "unknown". It is scaled into starting
        potentials, so a cue of 0.8 does not start an output at 0.8.
    u0 : array, optional
        The starting potentials themselves, in place of a cue.
    v0 : array, optional
        The starting outputs themselves, in place of a cue.
    duration : float, optional
        In time constants. By default until the run settles, and at most 50.
    engine : {"spice", "fast", "ode"}
        ngspice; hopnet's own quicker model of the same parts; or the ideal equation.
    noise : float, optional
        Adds white noise of this sigma to each neuron's field, for the whole run. `seed` draws it.
    inputs : signals, optional
        `s(t)`, for a board with `input_weights`: for each input a number, a `Sine`, a `Pulse` or a `Tabulated`; or a
        table with the time first.
    ramp : Ramp, optional
        Anneals the run: the gain, the self-feedback and the dither change with time.
    seed : int or Generator
        For the small random start that is taken when none is given.
    timeout : float
        The seconds after which a run of ngspice is stopped.

    Returns
    -------
    Transient
        In the network's units and in time constants. `board.scale` gives volts, and `board.options.tau` seconds.

    Raises
    ------
    SpiceError
        If ngspice stops before the end time.
    NgspiceMissingError
        If the engine is "spice", and ngspice is not installed.

    Examples
    --------
    >>> import hopnet
    >>> hopnet.simulate(hopnet.design([[0, 1], [1, 0]]), [1, -0.5]).state
    array([1., 1.])
    """
    given: dict[str, Any] = {"start": start, "u0": u0, "v0": v0, "duration": duration}
    given |= {"ramp": ramp, "inputs": inputs, "noise": noise}
    if isinstance(board, Deck):
        return deck_transient(board, engine, ENGINES, timeout, **given)
    run = Run.of(as_board(board, "simulate").chnn, seed=seed, timeout=timeout, **given)
    return engine_for(board, engine, ENGINES).transient(run)
