"""`ac` and `noise`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hopnet.cli import drawing, options
from hopnet.errors import InputError
from hopnet.schema import STARTS

if TYPE_CHECKING:
    from hopnet.studies.linear.point import OperatingPoint

MAX_LISTED = 8


def _command(neuron: str, decades: str) -> Callable[[Any], Any]:
    return options.group(
        click.command(),
        options.source,
        options.network,
        options.start,
        options.seed,
        click.option("--at", metavar="X", help="Potentials near the equilibrium, in place of a start."),
        click.option("--neuron", type=int, default=1, metavar="N", help=f"{neuron}, from 1.  [default: 1]"),
        click.option(
            "--hertz", metavar="LOW:HIGH", help=f"The band.  [default: {decades} decades either side of 1/(2 pi tau)]"
        ),
        options.gain,
        options.parts,
        options.resize,
        options.timeout,
        drawing.plot,
        drawing.force,
        options.as_json,
    )


def _answer(analysis: Callable[..., Any], describe: Callable[[Any], list[str]], keys: dict[str, Any]) -> None:
    from hopnet.designfile.load import load
    from hopnet.inputs import whole
    from hopnet.readers.tables.reader import Reader

    at, neuron, hertz, timeout, plot, force, as_json = map(
        keys.pop, ("at", "neuron", "hertz", "timeout", "plot", "force", "as_json")
    )
    design = load(keys.pop("source"), **keys)
    design.check_undriven("a small-signal analysis")
    size = design.network.size
    if at is None:
        chosen = {key: getattr(design, key) for key in (*STARTS, "seed")}
    elif given := [key for key in STARTS if keys[key] is not None]:
        raise InputError(f"give --at (an equilibrium) or --{given[0]} (a start), not both")
    else:
        chosen = {"at": Reader(Path(), keys["decimal"], design.encoding).vector(at, "at", size)}
    drawing.check(plot, force)
    band = None if hertz is None else hertz.split(":") if ":" in hertz else hertz
    result = analysis(
        design.board, neuron=whole(neuron, "--neuron", 1, size) - 1, hertz=band, timeout=timeout, **chosen
    )
    notes = [*design.file_notes, *design.board_notes, *result.notes]
    lines = [_equilibrium(design.name, result.point), *describe(result), *drawing.draw(plot, force, result.plot)]
    options.answer(as_json, result.to_dict() | {"notes": notes}, lines, notes)


def _equilibrium(name: str, point: "OperatingPoint") -> str:
    outputs = ", ".join(f"{round(v, 3) + 0.0:g}" for v in point.outputs[:MAX_LISTED].tolist())
    return f"{name}: at the {point.ideal.kind} equilibrium v = {outputs}" + ", ..." * (len(point.outputs) > MAX_LISTED)


def _response_lines(result: Any) -> list[str]:
    from hopnet.units import readable

    k, (low, high) = result.neuron, (readable(hertz, "Hz") for hertz in result.hertz[[0, -1]])
    poles = [
        [f"{pole.real:.4g}" + f"{pole.imag:+.4g}i" * bool(abs(pole.imag) > 1e-4) for pole in each[:MAX_LISTED]]
        for each in (result.poles, result.ideal_poles)
    ]
    ohms = readable(abs(result.ohms[0, k]), "ohm", 4)
    return [
        f"At {low} the gain from neuron {k + 1}'s input to its potential is {abs(result.response[0, k]):.4g} "
        f"(the equation: {abs(result.ideal_response[0, k]):.4g}).",
        f"On the board that is {ohms}: the volts on u{k + 1} per ampere into bus{k + 1}.",
        f"From {low} to {high} the response stays within {100 * result.max_error:.2g}% of the equation's largest.",
        "Poles, per time constant" + f" (the first {MAX_LISTED})" * (len(result.poles) > MAX_LISTED) + ":",
        *(f"  {ours:22}{theirs}" for ours, theirs in [("circuit", "equation"), *zip(*poles, strict=True)]),
    ]


def _noise_lines(result: Any) -> list[str]:
    from hopnet.units import readable

    low, high = (readable(hertz, "Hz") for hertz in result.hertz[[0, -1]])
    return [
        f"Noise of neuron {result.neuron + 1}, from {low} to {high}:",
        *(
            f"  {name:10}{readable(volts, 'V')} rms, or {result.rms[name]:.2g} in the network's units; the summing "
            f"resistors' thermal noise alone would give {readable(result.floor_rms_volts[name], 'V')}"
            for name, volts in result.rms_volts.items()
        ),
    ]


@_command("The neuron whose input is driven", "two")
def ac(**keys: Any) -> None:
    """Measure the running board's frequency response and poles, beside the linearised equation's.

    The equilibrium is the one at which the equation rests from the design's start, or the one nearest to --at.
    """
    from hopnet.studies.linear.response import small_signal

    _answer(small_signal, _response_lines, keys)


@_command("The neuron whose noise is measured", "three")
def noise(**keys: Any) -> None:
    """Measure the noise on one neuron's output and potential, at a stable equilibrium of the running board.

    The equilibrium is the one at which the equation rests from the design's start, or the one nearest to --at.
    """
    from hopnet.studies.linear.noise import noise

    _answer(noise, _noise_lines, keys)


COMMANDS = (ac, noise)
