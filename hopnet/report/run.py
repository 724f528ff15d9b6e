"""A comparison as a page, as a table of traces and in sentences."""

import io
from importlib.metadata import version
from itertools import islice
from typing import Any

import numpy as np

from hopnet.designfile.design import Design
from hopnet.engines.spice.margins import PhaseMargin
from hopnet.hardware.limits import LOAD_FARADS
from hopnet.inputs import Floats
from hopnet.memory.store import Memory
from hopnet.report.wording import array_lines, equation_text, state_text
from hopnet.schematic.drawing import input_column, neuron_blocks
from hopnet.studies.budget import Budget
from hopnet.studies.compare import Comparison
from hopnet.studies.verdict import Verdict
from hopnet.units import readable

RESULT_FORMAT = 1
MAX_DRAWN_INPUTS = 6
MAX_PICTURES = 24


def stamp(design: Design) -> dict[str, Any]:
    """How every result.json begins."""
    return {"format": RESULT_FORMAT, "hopnet": version("hopnet"), "name": design.name}


def budget_lines(budget: Budget) -> list[str]:
    """A budget in sentences."""
    largest = ", ".join(f"{cause} {size:.2g}" for cause, size in islice(budget.causes.items(), 3))
    lines = [f"The largest causes of error, each alone in the {budget.engine} engine: {largest}."]
    if budget.result.sensitive:
        lines.append("Any small flaw changes this run's course, so these figures do not say which part to improve.")
    if budget.curve_error is not None:
        lines.append(
            f"If the equation uses the circuit's measured sigmoid in place of the ideal one, the largest gap is "
            f"{budget.curve_error:.2g}, against {budget.result.max_error:.2g}."
        )
    if budget.power:
        recall = "" if budget.power.joules is None else f", and takes {readable(budget.power.joules, 'J')} to settle"
        subject = "Without its array, the board" if budget.result.board.array else "The board"
        lines.append(f"{subject} draws {readable(budget.power.watts, 'W')}{recall}.")
    return lines


def traces_csv(result: Comparison) -> str:
    """The circuit's and the equation's outputs, and any inputs, with a row for each time."""
    circuit, numbers = result.circuit, range(1, result.board.network.size + 1)
    names = ["time_s", "time_tau", *(f"{run.engine}_v{i}" for run in (circuit, result.ode) for i in numbers)]
    names += [f"input{k + 1}" for k in range(result.board.chnn.input_count)]
    table = np.column_stack(
        [circuit.time * result.board.options.tau, circuit.time, circuit.outputs, result.ode.outputs, circuit.inputs]
    )
    stream = io.StringIO()
    np.savetxt(
        stream,
        table,
        fmt=["%.12g"] * 2 + ["%.9g"] * (len(names) - 2),
        delimiter=",",
        header=",".join(names),
        comments="",
    )
    return stream.getvalue()


def report_html(
    result: Comparison, verdict: Verdict, design: Design, budget: Budget | None, margins: tuple[PhaseMargin, ...] = ()
) -> str:
    """The report, as one page that needs nothing else."""
    from matplotlib.figure import Figure

    from hopnet.plots.dynamics import side_by_side
    from hopnet.report.page import page

    board, network = result.board, result.board.network
    # The neuron that is drawn is the first of those with the most parts.
    neuron = max(range(network.size), key=lambda i: len(board.neurons[i]))
    inputs = list(board.inputs(neuron))
    blocks = neuron_blocks(board, neuron)
    if inputs:
        some = f" ({MAX_DRAWN_INPUTS} of {len(inputs)})" if len(inputs) > MAX_DRAWN_INPUTS else ""
        blocks.insert(
            0, input_column(f"Inputs{some}", inputs[: MAX_DRAWN_INPUTS - 1] + inputs[MAX_DRAWN_INPUTS - 1 :][-1:])
        )
    return page(
        "run.html",
        design=design,
        result=result,
        board=board,
        network=network,
        verdict=verdict,
        states={name: state_text(end.state, network.low) for name, end in result.endings.items()},
        overview=result.plot(Figure(figsize=(10, 6.6), layout="constrained")),
        portraits=result.likeness and side_by_side(result, Figure(figsize=(10, 4.2), layout="constrained")),
        equation=equation_text(board.chnn, result.deck.run.noisy),
        array_lines=array_lines(board),
        budget=budget,
        budget_lines=budget and budget_lines(budget),
        budget_figure=budget and budget.plot(Figure(figsize=(10, 3), layout="constrained")),
        margins=_least_of_each_kind(margins),
        load_farads=LOAD_FARADS,
        pictures=_pictures(result),
        largest_weight=float(np.abs(network.weights).max()),
        neuron=neuron + 1,
        blocks=blocks,
        version=version("hopnet"),
    )


def _least_of_each_kind(margins: tuple[PhaseMargin, ...]) -> list[PhaseMargin]:
    """Of margins in rising order, the first for each purpose."""
    least: dict[str, PhaseMargin] = {}
    for margin in margins:
        least.setdefault(margin.purpose, margin)
    return list(least.values())


def _pictures(result: Comparison) -> dict[str, list[tuple[str, Floats]]]:
    """Rows of captioned pictures with values from -1 to 1, if the network's patterns have a shape."""
    network = result.board.network
    if not isinstance(network, Memory) or (shape := network.shape) is None:
        return {}

    def picture(outputs: Floats) -> Floats:
        return ((outputs - network.middle) / network.half_span).reshape(shape)

    ends = [(name, picture(end.outputs)) for name, end in result.endings.items()]
    return {
        "Stored": list(islice(zip(network.names, map(picture, network.patterns), strict=True), MAX_PICTURES)),
        "This run": [("cue", picture(result.discrete.start)), *ends],
    }
