"""`store`, `recall`, `states` and `capacity`."""

from pathlib import Path
from typing import Any

import click

from hopnet.cli import drawing, options
from hopnet.cli.lists import numbers
from hopnet.errors import InputError

_updates = options.group(
    click.option(
        "--update",
        metavar="random|cyclic|synchronous|block",
        help="The order in which neurons update.  [default: random]",
    ),
    click.option("--order", metavar="LIST", help="The neurons in the order of their updates, counted from 1."),
    click.option("--block", type=int, help="How many neurons update together."),
    click.option(
        "--tie",
        metavar="keep|low|high",
        help="What a neuron does when its field is zero.  [default: keep if bipolar, low if binary]",
    ),
)
_answers = options.group(drawing.plot, drawing.force, options.as_json)


def _update_arguments(keys: dict[str, Any]) -> dict[str, Any]:
    """Take the options of `_updates` out of `keys`, leaving out those that were not given."""
    given = {name: value for name in ("update", "order", "block", "tie") if (value := keys.pop(name)) is not None}
    if "order" in given:
        given["order"] = [neuron - 1 for neuron in numbers(given["order"], "order")]
    return given


def _setting(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    if not value or len(values := numbers(value, name)) != 1:
        raise InputError(f"--set {text}: write a name and one number, as in --set bound=1")
    return name.strip().replace("-", "_"), values[0]


@click.command()
@click.argument("patterns", nargs=-1, required=True)
@click.option("--rule", metavar="R", help="hebb, pseudo-inverse (the default), orthogonal, storkey, delta or margin.")
@click.option("--set", "settings", metavar="NAME=X", multiple=True, help="A setting of the rule, such as bound=1.")
@click.option("--pairs", metavar="FILE", help="Link each pattern with the one in the same place in this file.")
@click.option("--add-to", metavar="DESIGN", help="Keep this design's patterns and rule, and add to them.")
@click.option("--shape", metavar="ROWSxCOLUMNS", help="The size of each picture. Images are scaled to it.")
@click.option(
    "--threshold",
    type=float,
    help="A table's values above it are on; so are an image's pixels darker than it.  [images: 128]",
)
@click.option("--transpose", is_flag=True, help="Each column of the table is a pattern.")
@click.option(
    "--levels",
    metavar="bipolar|binary",
    help="Outputs of -1 and 1, or of 0 and 1.  [default: binary if the patterns have 0]",
)
@options.reading
@options.output("FILE", "A design (.toml), or the weights alone (.csv), for run, recall and states.")
@drawing.plot
@options.as_json
def store(
    patterns: tuple[str, ...],
    rule: str | None,
    settings: tuple[str, ...],
    pairs: str | None,
    add_to: str | None,
    shape: str | None,
    threshold: float | None,
    transpose: bool,
    levels: str | None,
    decimal: str | None,
    encoding: str | None,
    output: Path | None,
    force: bool,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Make a network that holds patterns, and say how firmly it holds each.

    PATTERNS are tables with a pattern a row, text art, images, or a design that has patterns.
    """
    from dataclasses import replace

    from hopnet.designfile.design import Design
    from hopnet.designfile.load import load, load_patterns
    from hopnet.designfile.memories import check_name, save_memory
    from hopnet.memory import store as storing
    from hopnet.memory.pairs import associate
    from hopnet.memory.patterns import as_shape
    from hopnet.readers.patterns.pictures import Framing
    from hopnet.report.discrete import memory_figures, memory_lines

    if output is not None:
        check_name(output)
    found = load_patterns(patterns, levels, decimal, encoding, Framing(as_shape(shape), threshold, transpose))
    partners = None if pairs is None else load_patterns([pairs], levels, decimal, encoding)
    earlier = None if add_to is None else load(add_to, decimal=decimal, encoding=encoding)
    drawing.check(plot, force, output)
    if partners is not None:
        if settings or add_to or rule not in (None, "hetero"):
            raise InputError("pairs have a rule of their own; leave out --rule, --set and --add-to")
        memory = associate(found, partners)
    elif earlier is not None:
        if rule or settings or levels:
            raise InputError("--add-to keeps the design's rule and levels; leave out --rule, --set and --levels")
        if not isinstance(earlier.network, storing.Memory):
            raise InputError(f"{add_to} has no patterns to add to; give a design that hopnet store wrote")
        unnamed = all(name == str(k + 1) for k, name in enumerate(found.names))
        memory = earlier.network.add(found.bipolar if unnamed else found.named)
    else:
        memory = storing.learn(found, rule or storing.DEFAULT_RULE, dict(map(_setting, settings)))
    lines = memory_lines(memory)
    if output is not None:
        save_memory(
            replace(earlier, network=memory, pinned=None) if earlier else Design(memory, output.stem), output, force
        )
        lines.append(f"Wrote {output}")
    lines += drawing.draw(plot, force, memory.plot)
    options.answer(as_json, memory_figures(memory) if as_json else {}, lines, memory.notes)


@click.command()
@options.group(options.source, options.network, options.start, _updates, options.seed)
@click.option("--given", metavar="x|y", help="For stored pairs: the cue is this half alone.")
@click.option("--max-sweeps", default=1000, show_default=True, help="When to give up. With a temperature, all are run.")
@click.option(
    "--temperature",
    metavar="T",
    help="Update at random, as a Boltzmann machine at this temperature. A list such as 2,0 anneals.",
)
@click.option("--trace", is_flag=True, help="List every change of state, with its energy.")
@_answers
def recall(
    source: str,
    given: str | None,
    max_sweeps: int,
    temperature: str | None,
    trace: bool,
    plot: Path | None,
    force: bool,
    as_json: bool,
    **keys: Any,
) -> None:
    """Run the discrete network from a cue, or from each row of a file of cues.

    SOURCE is a file of weights, a design file, or a gallery name such as letters.
    """

    from hopnet.continuous.chnn import CHNN
    from hopnet.continuous.start import cue_of, cue_potentials
    from hopnet.designfile.load import load
    from hopnet.discrete.recall import recall as run_from
    from hopnet.discrete.thermal import sample
    from hopnet.memory.pairs import layers, recall_pair
    from hopnet.report.discrete import run_figures, runs_lines, samples_lines

    updates = _update_arguments(keys)
    design = load(source, **keys)
    drawing.check(plot, force)
    design.check_constant_fields("the discrete network")
    network, start, notes = design.network, design.start, []
    if given is not None:
        if temperature is not None:
            raise InputError("--given takes no --temperature; leave one of the two out")
        if start is None or updates.keys() - {"tie"}:
            raise InputError("--given needs a --start, and sets the order itself; leave out --update, --order, --block")
        result = recall_pair(network, start, given, max_sweeps=max_sweeps, **updates)
    else:
        if start is None:
            leaning = design.u0 if design.v0 is None else design.v0 - network.middle
            start = cue_of(network, cue_potentials(CHNN(network), None, leaning, design.seed))
            notes += ["There is no cue, so the run starts from a random state; give one with --start."] * (
                leaning is None
            )
        if temperature is not None and any(warmth := numbers(temperature, "temperature")):
            found = sample(network, start, temperature=warmth, sweeps=max_sweeps, seed=design.seed, **updates)
            path = {"path": found.states.tolist(), "energies": found.energy.tolist()} if trace and as_json else {}
            lines = samples_lines(found, trace) + drawing.draw(plot, force, found.plot)
            options.answer(as_json, found.to_dict() | path, lines, [*notes, *found.notes])
            return
        result = run_from(network, start, max_sweeps=max_sweeps, seed=design.seed, **updates)
    many = result.state.ndim > 1
    runs = [result[k] for k in range(len(result.state))] if many else [result]
    cued = slice(None) if given is None else layers(network, given)[0]
    each = [run_figures(run, trace, cued) for run in runs]
    if given is not None:
        for figures, run in zip(each, runs, strict=True):
            figures |= {name: run.state[layer].tolist() for name, layer in zip("xy", layers(network, "x"), strict=True)}
    notes += ["The picture shows the first probe."] * (plot is not None and len(runs) > 1)
    lines = runs_lines(runs, trace, cued) + drawing.draw(plot, force, runs[0].plot)
    figures = {key: [run[key] for run in each] for key in each[0]} if many else each[0]
    options.answer(as_json, figures | {"engine": result.engine}, lines, notes)


@click.command()
@options.group(options.source, options.network, _updates, options.seed)
@click.option("--samples", type=int, help="Run from this many random states.  [default: every state, up to 22 neurons]")
@_answers
def states(source: str, samples: int | None, plot: Path | None, force: bool, as_json: bool, **keys: Any) -> None:
    """Find the discrete network's attractors and their basins."""
    from hopnet.designfile.load import load
    from hopnet.report.discrete import space_lines
    from hopnet.studies.discrete.states import states as explore

    updates = _update_arguments(keys)
    design = load(source, **keys)
    drawing.check(plot, force)
    design.check_constant_fields("the discrete network")
    space = explore(design.network, samples=samples, seed=design.seed, **updates)
    lines = space_lines(space) + drawing.draw(plot, force, space.plot)
    options.answer(as_json, space.to_dict() if as_json else {}, lines)


@click.command()
@click.option("--neurons", "size", type=int, help="The size of the network.  [default: 100]")
@click.option(
    "--rules", "--rule", metavar="LIST", help="Storage rules.  [default: hebb,storkey,delta,pseudo-inverse,orthogonal]"
)
@click.option("--loads", metavar="LIST", help="Stored patterns per neuron.  [default: twenty, from 0.02 to 1]")
@click.option("--noise", metavar="X%", help="The share of each cue's bits that are wrong.  [default: 10%]")
@click.option("--trials", type=int, help="Sets of patterns at each load.  [default: 5]")
@options.seed
@_answers
def capacity(plot: Path | None, force: bool, as_json: bool, **keys: Any) -> None:
    """Measure how many random patterns each storage rule recalls."""
    from hopnet.report.discrete import capacity_lines
    from hopnet.studies.discrete.capacity import capacity as measure
    from hopnet.units import quantity

    drawing.check(plot, force)
    readers: dict[str, Any] = {"rules": lambda text, _: text.split(","), "loads": numbers, "noise": quantity}
    given = {name: readers[name](x, name) if name in readers else x for name, x in keys.items() if x is not None}
    result = measure(**given)
    options.answer(as_json, result.to_dict(), capacity_lines(result) + drawing.draw(plot, force, result.plot))


COMMANDS = (store, recall, states, capacity)
