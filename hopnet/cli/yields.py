"""`yield` and `search`."""

import shutil
from pathlib import Path
from typing import Any

import click

from hopnet.cli import options
from hopnet.errors import InputError, NgspiceMissingError
from hopnet.schema import MODEL_KEYS
from hopnet.units import counted

_UNITS = {"tolerance": "", "capacitor_tolerance": "", "offset": "V", "pair_mismatch": "V", "temperature_spread": "C"}
_FIELDS = {"tolerance": "resistor", "capacitor_tolerance": "capacitor", "temperature_spread": "temperature"}

_trials = options.group(
    click.option("--damage", type=int, help="Cue the stored patterns in turn, each with this many bits wrong."),
    click.option("--every-pattern", is_flag=True, help="A board must recall all patterns, not one."),
    click.option("--capacitor-tolerance", metavar="X%", help="How far capacitors may be off.  [default: 5%]"),
    click.option("--offset", metavar="V", help="Standard deviation of op-amp offsets.  [default: the typical offset]"),
    click.option(
        "--pair-mismatch",
        metavar="V",
        help="Standard deviation of each matched transistor pair's offset.  [default: the part's]",
    ),
    click.option("--temperature-spread", metavar="K", help="Degrees either side of the temperature.  [default: 10]"),
    click.option("--workers", type=int, help="Local threads.  [default: one a core]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)


def _study_arguments(keys: dict[str, Any]) -> dict[str, Any]:
    """Take the options of `_trials` out of `keys`."""
    from hopnet.studies.yields.trials import Tolerances
    from hopnet.units import quantity

    typed = {name: keys.pop(name, None) for name in _UNITS}
    scatter = {_FIELDS.get(name, name): quantity(text, name, _UNITS[name]) for name, text in typed.items() if text}
    arguments = {name: keys.pop(name) for name in ("damage", "every_pattern", "workers", "scheduler")}
    return arguments | {"tolerances": Tolerances(**scatter)}


@click.command("yield")
@options.group(
    options.source, options.network, options.cue, options.samples, options.gain, options.parts, options.resize
)
@click.option("--boards", type=int, default=1000, show_default=True, help="How many random boards to simulate.")
@click.option("--tolerance", metavar="X%", help="How far resistors may be off.  [default: as usual for --series]")
@_trials
@click.option(
    "--confirm",
    type=click.IntRange(0),
    metavar="N",
    help="Marginal boards to run again in ngspice.  [default: 4; above 128 neurons, 0]",
)
@click.option("--curves/--no-curves", default=True, help="Also vary the tolerance and the damage, on fewer boards.")
@click.option(
    "--board", "number", type=int, help="Only write the deck of this board of boards.csv, as board-NUMBER.cir."
)
@options.timeout
@options.output("DIR", "The folder for the results.  [default: NAME-yield]")
@options.as_json
def yield_(
    source: str,
    boards: int,
    confirm: int | None,
    curves: bool,
    number: int | None,
    timeout: float,
    output: Path | None,
    force: bool,
    as_json: bool,
    **keys: Any,
) -> None:
    """Run a Monte Carlo study of part tolerances, and count the boards that work.

    A board passes when it recalls the stored pattern or, given only weights, ends where the ideal equation does.
    With inputs that vary it must follow the equation throughout, and only then does --duration count.
    A trained model's board must lose at most one point of accuracy on --samples.
    An interrupted study resumes when the command is repeated.
    """
    from hopnet.continuous.run import Run
    from hopnet.designfile.load import load
    from hopnet.report.yields import FILES, YieldReport
    from hopnet.studies.yields.scoring import ScoringTrials
    from hopnet.studies.yields.study import board_netlist, plan_trials, yield_study
    from hopnet.workflows.folders import check_folder, write_folder

    arguments = _study_arguments(keys)
    design = load(source, **keys)
    notes = list(design.notes)
    board, folder = design.board, output or options.folder_name(design.name, "yield")
    design.check_quiet("a yield study")
    cue = design.run_keywords(inputs=design.inputs)
    del cue["noise"]
    if design.samples:
        arguments |= {"samples": design.samples.rows, "targets": design.samples.targets}
    if number is not None:
        del arguments["workers"], arguments["scheduler"]
        trials, _ = plan_trials(board, Run.of(board.chnn, **cue), seed=design.seed, **arguments)
        deck, name = board_netlist(trials, number), f"board-{number}.cir"
        write_folder(folder, design.resolved(board), {name: deck.text}, force)
        figures = {"board": number, "deck": str(folder / name), "notes": notes}
        return options.answer(as_json, figures, [f"Wrote {folder / name}"], notes)

    check_folder(folder, design.resolved(board), FILES, force)
    checkpoint = folder / ".hopnet-batches"
    study = yield_study(board, boards=boards, checkpoint=checkpoint, **cue, **arguments)
    if isinstance(study.trials, ScoringTrials):
        notes += study.trials.samples.notes
    try:
        usual = (1 if design.samples else 4) * (board.network.size <= 128)
        count = usual if confirm is None else confirm
        in_ngspice = study.confirm(study.boards_to_confirm(count), timeout)
    except NgspiceMissingError:
        if confirm is not None:
            raise
        in_ngspice = {}
        notes.append("ngspice is missing, so no board was run again in it; see hopnet doctor.")
    by_damage, by_tolerance = (study.against_damage(), study.against_tolerance()) if curves else ({}, {})
    report = YieldReport(design, study, by_damage, by_tolerance, study.critical_parts(), in_ngspice, tuple(notes))
    figures, files = report.files()
    write_folder(folder, design.resolved(board), files, force)
    shutil.rmtree(checkpoint, ignore_errors=True)
    return options.answer(as_json, figures, [*report.lines(), f"Report: {folder / 'report.html'}"], report.notes)


@click.command()
@click.argument("patterns", nargs=-1, required=True)
@click.option("--target", default="99%", show_default=True, metavar="X%", help="The yield to reach.")
@_trials
@options.group(options.levels, options.reading, options.seed, options.parts)
@options.output("FILE", "The design file (.toml) to write.")
@options.as_json
def search(
    patterns: tuple[str, ...],
    target: str,
    levels: str | None,
    decimal: str | None,
    encoding: str | None,
    seed: int | None,
    output: Path | None,
    force: bool,
    as_json: bool,
    **keys: Any,
) -> None:
    """Find the board with the fewest and cheapest resistors that reaches a yield.

    PATTERNS are files of patterns, or one design that has some.
    """
    from hopnet.designfile.design import design_of
    from hopnet.designfile.load import load_patterns
    from hopnet.designfile.save import check_design_target, save_design
    from hopnet.studies.yields.search import design_for_yield
    from hopnet.units import quantity

    arguments, stored = _study_arguments(keys), load_patterns(patterns, levels, decimal, encoding)
    if output is not None:
        check_design_target(output, force)
    circuit = {key: value for key, value in keys.items() if value is not None}
    if circuit.keys() & MODEL_KEYS:
        raise InputError("the search runs in the fast engine, which cannot run a SPICE model; use built-in parts")
    found = design_for_yield(stored, quantity(target, "target"), seed=seed or 0, **arguments, **circuit)
    best, share = found.best, found.confirmed.share
    lines = [
        f"Found: {best}.",
        f"The default rule, the pseudo-inverse, needs {counted(found.pseudo_inverse_resistors, 'weight resistor')}.",
        f"Its yield, on boards that the search did not use: {share}.",
    ]
    if output is not None:
        save_design(
            design_of(found.board, name=output.stem, description=f"Found by hopnet search: {best}."),
            output,
            force=force,
        )
        lines.append(f"Wrote {output}")
    figures = {name: getattr(best, name) for name in ("rule", "synapses", "resistors", "gain", "series", "tolerance")}
    figures |= {"pseudo_inverse_resistors": found.pseudo_inverse_resistors, "designs_tried": len(found.tried)}
    notes = list(found.board.notes)
    options.answer(as_json, figures | share.to_dict() | {"notes": notes}, lines, notes)


COMMANDS = (yield_, search)
