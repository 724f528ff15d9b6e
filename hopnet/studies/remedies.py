"""What to do about a circuit that fails where its equation succeeds. A remedy is offered only after it has been run."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from hopnet.continuous.ode import sample
from hopnet.engines.simulate import engine_for
from hopnet.engines.spice.deck import write_deck
from hopnet.errors import InputError, SpiceError
from hopnet.hardware.board import Board
from hopnet.hardware.design import redesign
from hopnet.hardware.findings import Remedy, as_options, with_opamp
from hopnet.hardware.scope import unmodelled
from hopnet.studies.budget import OFFSET, ROUNDING, SHAPE, SPEED, SWITCHES, Budget
from hopnet.studies.compare import Comparison
from hopnet.studies.verdict import equation_fails

MAX_TRIED_NEURONS = 64
MAX_CONFIRMATIONS = 2
"""How many remedies that work in the fast engine are run again in ngspice."""
CHECK_IDEAL = "Run it with --ideal: if that succeeds, the parts are the cause."


@dataclass(frozen=True)
class Advice:
    """A sentence, and the arguments of `redesign` with which the same run succeeded, if any were found."""

    text: str
    remedy: Remedy = field(default_factory=dict)


def advice(result: Comparison, budget: Budget | None = None) -> Advice | None:
    """What to do about a failed run; None for any other. A `budget` says which remedies to try first."""
    board = result.board
    if result.verdict.success is not False:
        return None
    if equation_fails(result):
        return Advice(
            "The ideal equation fails too, so better parts will not help. Change the cue, the gain or the weights."
        )
    if result.deck.edits:
        return Advice("This deck was edited. Run the board without the edits, to see whether they are the cause.")
    if board.options.ideal:
        return Advice("These parts are ideal, so the gap is numerical. Try a slightly different cue, or a lower gain.")
    if board.has_makers_model:
        return Advice("Run it without --opamp-model: if that succeeds, the maker's model is the cause.")
    cause = f"The largest cause of error is {next(iter(budget.causes))}. " if budget else ""
    beyond_fast = any(unmodelled(board))
    if beyond_fast or board.network.size > MAX_TRIED_NEURONS or result.deck.run.noisy or result.verdict.job == "match":
        return Advice(cause + CHECK_IDEAL)
    hopeful = (remedy for remedy in _candidates(board, budget) if _succeeds(result, remedy, "fast"))
    for remedy in islice(hopeful, MAX_CONFIRMATIONS):
        if result.circuit.engine == "fast" or _succeeds(result, remedy, "spice"):
            engine = "ngspice" if result.circuit.engine == "spice" else "the fast engine"
            return Advice(f"{cause}Use {as_options(remedy)}: with that, this run succeeds in {engine}.", remedy)
    return Advice(f"{cause}No slower, finer or more precise board that hopnet tried mends this run. {CHECK_IDEAL}")


def _candidates(board: Board, budget: Budget | None) -> Iterator[Remedy]:
    """Changes that leave the equation as it is: each alone, and then all together."""
    options = board.options
    slower: Remedy = {"tau": float(f"{10 * options.tau:.2g}")}
    by_cause: dict[str, Remedy] = {
        SPEED: slower,
        SWITCHES: slower,
        ROUNDING: {}
        if options.two_resistors and options.series == "E192"
        else {"series": "E192", "two_resistors": True},
        OFFSET: {} if options.opamp.name == "OPA4277" else with_opamp("OPA4277"),
        SHAPE: {"sigmoid": "pair"} if options.sigmoid == "diode" else {},
    }
    remedies = [each.remedy for each in board.findings if not each.remedy.keys() & {"gain", "sigmoid", "activation"}]
    remedies.sort(key=lambda remedy: -float(remedy.get("tau", 0)))  # the slowest also mends what the others do
    remedies += [by_cause.get(cause, {}) for cause in (budget.causes if budget else by_cause)]
    remedies.append({key: value for remedy in by_cause.values() for key, value in remedy.items()})
    return (remedy for k, remedy in enumerate(remedies) if remedy and remedy not in remedies[:k])


def _succeeds(result: Comparison, remedy: Remedy, engine: str) -> bool:
    """Whether the same run succeeds on a board with the `remedy`, which may fail no new design check."""
    try:
        board = redesign(result.board, **remedy)
        if {each.check for each in board.findings} - {each.check for each in result.board.findings}:
            return False
        circuit = engine_for(board, engine).transient(result.deck.run)
    except (InputError, SpiceError):
        return False
    deck, ode = write_deck(board, circuit.run, notes=False), sample(board.chnn, circuit.run, circuit.time)
    return replace(result, deck=deck, circuit=circuit, ode=ode).verdict.success is True
