"""The deck that a user is given."""

from contextlib import suppress

from numpy.typing import ArrayLike

from hopnet.continuous.drive import Inputs
from hopnet.continuous.ramp import Ramp
from hopnet.continuous.run import Run
from hopnet.engines.spice.array_cards import with_full_array
from hopnet.engines.spice.deck import Deck, write_deck
from hopnet.errors import NgspiceMissingError
from hopnet.hardware.board import Board, as_board
from hopnet.inputs import Seed


def netlist(
    board: Board,
    start: ArrayLike | None = None,
    *,
    u0: ArrayLike | None = None,
    v0: ArrayLike | None = None,
    duration: float | None = None,
    seed: Seed = 0,
    name: str = "network",
    ramp: Ramp | None = None,
    inputs: "Inputs | None" = None,
    noise: float | None = None,
    metered: bool = False,
    portable: bool = False,
    full_array: bool = False,
) -> Deck:
    """Write the ngspice deck that loads a cue, releases it and runs.

    That needs no ngspice. If it is there, a board that has not yet run with its maker's model is run first, to find
    solver settings that work.

    Parameters
    ----------
    board : Board
        The circuit. The deck has its parts with their fitted values. It leaves out the power input, the logic, the
        headers, decoupling and spare sections, and says so.
    start : array, optional
        The cue, with an output level for each neuron.
    u0, v0 : array, optional
        The starting potentials, or the starting outputs, in place of a cue. With none, the start is small and random.
    duration : float, optional
        In time constants. By default as long as the ideal equation takes to come to rest.
    seed : int or Generator
        For the random start.
    name : str
        The deck's title.
    noise : float, optional
        Adds white noise of this sigma to each neuron's field, for the whole run. `seed` draws it.
    inputs : signals, optional
        `s(t)`, for a board with `input_weights`: for each input a number, a `Sine`, a `Pulse` or a `Tabulated`; or a
        table with the time first.
    ramp : Ramp, optional
        Adds ideal controls that anneal the run.
    metered : bool
        Also draw and save the supply currents, and save the shared test points.
    portable : bool
        Write it for other simulators, with simpler op-amps.
    full_array : bool
        Write every cell and wire of a memristor array, in place of its effective matrix.

    Returns
    -------
    Deck

    Examples
    --------
    >>> import hopnet
    >>> deck = hopnet.netlist(hopnet.design([[0, 1], [1, 0]]), [1, -1], duration=5, name="pair")
    >>> deck.text.splitlines()[0]
    '* hopnet: pair'
    """
    chnn = as_board(board, "netlist").chnn
    run = Run.of(
        chnn, start, u0=u0, v0=v0, seed=seed, duration=duration, ramp=ramp, inputs=inputs, noise=noise, metered=metered
    )
    board = with_full_array(board) if full_array else board
    board = board if portable else tried(board, run)
    return write_deck(board, run, name, portable=portable, every_part=True)


def tried(board: Board, run: Run) -> Board:
    """The board, with solver settings that work if it has a maker's model. Those that it has already are trusted."""
    model = board.options.opamp.model
    if model is None or model.settings:
        return board
    from hopnet.engines.spice.engine import SpiceEngine

    engine = SpiceEngine(board)
    with suppress(NgspiceMissingError):  # the deck then says that it is untried
        engine.transient(run)
    return engine.board
