"""`sweep` and `teach`."""

import textwrap
from pathlib import Path
from typing import Any

import click

from hopnet.cli import drawing, options
from hopnet.errors import InputError

across_gain = options.group(
    click.option("--gains", metavar="LIST", help="1,2,10, or LOW:HIGH:COUNT in equal ratios.  [default: automatic]"),
    click.option(
        "--within", default=0.05, show_default=True, help="How near to fully high or low every output must end."
    ),
    click.option(
        "--engine",
        metavar="spice|fast|ode",
        help="What runs the boards; ode runs none.  [default: spice, if present; in a lesson of over 8 neurons, fast]",
    ),
    options.network,
    options.cue,
    options.parts,
    options.timeout,
)


@click.command()
@options.source
@across_gain
@options.output("FILE", "Also draw the sweep, as .svg, .pdf or .png.")
@options.as_json
def sweep(
    source: str,
    gains: str | None,
    within: float,
    engine: str | None,
    timeout: float,
    output: Path | None,
    force: bool,
    as_json: bool,
    **keys: Any,
) -> None:
    """Find the gain that a network needs, and the gain that its circuit can stand.

    Every board has the same time constant, 1ms unless --tau says otherwise. The activation may also be linear.
    """
    from hopnet.designfile.load import load
    from hopnet.report.sweep import sweep_account, table
    from hopnet.workflows.gain import sweep_design

    design = load(source, **keys)
    drawing.check(output, force)
    result = sweep_design(design, gains, within=within, engine=engine, timeout=timeout)
    sentences = [line for sentence in sweep_account(result) for line in textwrap.wrap(sentence, 110)]
    lines = [f"{design.name}, with times in time constants", *table(result), "", *sentences]
    lines += drawing.draw(output, force, result.plot)
    options.answer(as_json, result.to_dict(), lines, result.notes)


@click.command()
@click.argument("source", default="two-neurons")
@click.option("--gain", type=float, help="The gain at which the page opens, or the figure is drawn.")
@across_gain
@click.option("--neurons", metavar="I,J", help="The two neurons in the planes, counted from 1.  [default: automatic]")
@click.option(
    "--views",
    metavar="LIST",
    help="For a figure: any of sigmoid, landscape, bifurcation, energy, traces, basins, descent, distance, settling.  "
    "[default: the first six]",
)
@click.option(
    "--counterexamples/--no-counterexamples",
    default=True,
    help="Whether the page has the built-in networks: three counterexamples, a real board and the exercises.",
)
@options.output("FILE", "The page (.html), or a figure (.svg, .pdf, .png).  [default: NAME-lesson.html]")
@options.as_json
def teach(
    source: str,
    gains: str | None,
    within: float,
    engine: str | None,
    timeout: float,
    neurons: str | None,
    views: str | None,
    counterexamples: bool,
    output: Path | None,
    force: bool,
    as_json: bool,
    **keys: Any,
) -> None:
    """Write the interactive lesson on the gain limit, or its views as a figure for slides.

    SOURCE is a network of up to 64 neurons; without it, Hopfield's two.
    """
    from hopnet.designfile.load import load
    from hopnet.files.output import check_target
    from hopnet.plots.lesson import view_names
    from hopnet.studies.gain.lesson import shown_neurons
    from hopnet.units import quantity
    from hopnet.workflows import gain
    from hopnet.workflows.figures import figure_kind, save_figure

    design = load(source, **keys)
    output = output or options.folder_name(design.name, "lesson").with_suffix(".html")
    is_page, names = figure_kind(output, "html") == "html", view_names(views)
    if is_page and views:
        raise InputError("the page always has every view; with --views, give -o a .svg, .pdf or .png name")
    check_target(output, force)
    numbers = None if neurons is None else [quantity(part, "neurons") for part in neurons.split(",")]
    chosen = shown_neurons(design.network, numbers, first=1)
    lesson = gain.teach(design, gains, neurons=chosen, within=within, engine=engine, timeout=timeout)
    frame = lesson.frame(keys["gain"])
    if is_page:
        gain.save_lesson(lesson, output, counterexamples=counterexamples, force=force)
    else:
        save_figure(lesson.plot(names, frame.point.gain), output, force=force)
    figures = {
        "path": str(output),
        "gain": frame.point.gain,
        "gains": lesson.sweep.gains.tolist(),
        "critical_gain": lesson.sweep.critical.gain,
        "neurons": lesson.neurons,
        "engine": lesson.sweep.engine,
        "notes": list(lesson.sweep.notes),
    }
    options.answer(as_json, figures, [f"Wrote {output}"], lesson.sweep.notes)


COMMANDS = (sweep, teach)
