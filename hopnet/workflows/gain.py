"""A design across gains: its sweep, its lesson, and the lesson's page."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.basins import check_mappable
from hopnet.continuous.chnn import CHNN, DEFAULT_GAIN
from hopnet.designfile.design import Design, design_arguments
from hopnet.designfile.load import load
from hopnet.errors import InputError
from hopnet.files.output import write_file
from hopnet.inputs import instance, positive
from hopnet.network import Network, as_network, check_size
from hopnet.report.lesson import lesson_html
from hopnet.studies.gain.gains import gain_list
from hopnet.studies.gain.lesson import MAX_LESSON_GAINS, MAX_LESSON_NEURONS, Lesson, shown_neurons
from hopnet.studies.gain.sweep import Sweep, sweep
from hopnet.wholeness import OF_EQUATION, check_whole

DEFAULT_SOURCE = "two-neurons"
COUNTEREXAMPLES = ("negative-diagonal", "zero-field", "saddle")
COUNTEREXAMPLE_GAINS = (0.5, 1, 1.4, 2, 4, 10, 30, 100, 300)
"""At 1000 the negative diagonal's board oscillates, which takes ngspice half a minute to follow."""
MAX_SPICE_LESSON = 8
"""Above this many neurons a lesson's boards run in the fast engine by default: ngspice can take minutes for them."""
REAL_BOARD = Design(
    Network([[0, 1], [1, 0]], [0.3, 0.3]),
    "real board",
    "Two neurons of LM324 op-amps in a close race. If neuron 2 turns high before neuron 1 turns low, both end high.",
    u0=np.array([0.4, -0.2]),
    circuit={"opamp": "LM324", "sigmoid": "rail", "tau": 500e-6, "gain": 10},
)
REAL_BOARD_GAINS = (0.5, 2, 5, 10, 20, 50, 100, 300, 1000)
FAST_NOTE = "The boards ran in the fast engine, a reduced model of the circuit. For ngspice, use --engine spice."
NOT_ANNEALED = "This design anneals, which the exported board cannot. Each run here holds its gain, as that board does."


def sweep_design(design: Design, gains: ArrayLike | None, **options: Any) -> Sweep:
    """`hopnet.sweep` on a design's network, cue and parts, which `options` override. Each gain has a new board."""
    keywords = design_arguments(design.circuit, design.encoding) | design.run_keywords(**options)
    design.check_undriven("a study across the gain")
    for own in ("ramp", "inputs", "noise", "input_weights", "max_inputs", *["gain"] * ("gain" not in options)):
        keywords.pop(own, None)
    result = sweep(design.network.alone(), gains, **keywords)
    return replace(result, notes=(*design.file_notes, *result.notes, *[NOT_ANNEALED] * bool(design.ramp)))


def teach(
    source: Design | Network | str | Path = DEFAULT_SOURCE,
    gains: ArrayLike | None = None,
    *,
    neurons: ArrayLike | None = None,
    **options: Any,
) -> Lesson:
    """Make the lesson that shows how a continuous network turns into the discrete one as its gain rises.

    Parameters
    ----------
    source : Design, Network, str or Path
        A design, a network of up to 64 neurons, or what `load` reads. By default Hopfield's two neurons.
    gains : array or str, optional
        From 2 to 40 positions of the slider, as `sweep` takes them. The default ones include the design's own.
    neurons : (int, int), optional
        The two that the planes show, counted from 0.
    **options
        Further arguments of `sweep`. Above 8 neurons the default `engine` is "fast", unless that refuses a board.

    Returns
    -------
    Lesson
        `save_lesson` writes it as a web page, and its `plot()` draws its views.

    Examples
    --------
    >>> import hopnet
    >>> hopnet.teach(gains=[0.5, 1.4, 10], engine="ode").sweep.gains
    array([ 0.5,  1.4, 10. ])
    """
    design = load(source) if isinstance(source, str | Path) else source
    if not isinstance(design, Design):
        check_whole(design, "teach", OF_EQUATION, options)
        design = Design(as_network(design, "teach"))
    design.check_fixed("a lesson")
    network = design.network
    check_size(network.size, MAX_LESSON_NEURONS, "a lesson", "hopnet sweep takes more")
    chosen, own = shown_neurons(network, neurons), design.circuit.get("gain")
    listed = gain_list(gains, CHNN(network))
    if gains is None and own is not None:
        listed = sorted({*listed, positive(own, "gain")})
    if not 2 <= len(listed) <= MAX_LESSON_GAINS:
        raise InputError(f"a lesson takes from 2 to {MAX_LESSON_GAINS} gains, not {len(listed)}; try 0.5:1000:12")
    check_mappable(CHNN(network, listed[-1], (design.circuit | options).get("activation") or "tanh"))
    opening = positive(own, "gain") if own is not None else DEFAULT_GAIN
    quick = options.get("engine") is None and network.size > MAX_SPICE_LESSON
    swept = (_fast_sweep(design, listed, options) if quick else None) or sweep_design(design, listed, **options)
    return Lesson(swept, design.name, design.description, opening, chosen)


def _fast_sweep(design: Design, gains: list[float], options: dict[str, Any]) -> Sweep | None:
    """The sweep in the fast engine; None if that refuses a board, which ngspice may yet run."""
    try:
        swept = sweep_design(design, gains, **options | {"engine": "fast"})
    except InputError:
        return None
    if any(point.board and point.failure for point in swept.points):
        return None
    return replace(swept, notes=(*swept.notes, FAST_NOTE))


def _built_in(engine: str) -> dict[str, Lesson]:
    """The networks of the later steps and of the exercises, by their names in `report.steps`."""

    def ideal(name: str, weights: ArrayLike, u0: list[float], gains: list[float], **options: Any) -> Lesson:
        return teach(Design(Network(weights), name, u0=np.array(u0)), gains, engine="ode", **options)

    return {
        **{name: teach(name, COUNTEREXAMPLE_GAINS, engine=engine) for name in COUNTEREXAMPLES},
        "board": teach(REAL_BOARD, REAL_BOARD_GAINS, engine="fast" if engine == "ode" else engine),
        "strong": ideal("strong pair", [[0, 2], [2, 0]], [0.8, -0.3], [0.2, 0.4, 0.5, 0.6, 1, 2]),
        "pair": ideal("tanh pair", [[0, 1], [1, 0]], [1, 0.5], [1.5, 2, 2.5, 2.673, 3, 4], within=0.01),
        "ring": ideal("ring", [[0, -1, 0], [0, 0, -1], [-1, 0, 0]], [0.5, 0.1, -0.3], [1, 1.6, 2, 2.4, 4]),
    }


def save_lesson(lesson: Lesson, path: str | Path, *, counterexamples: bool = True, force: bool = False) -> None:
    """Write a lesson as one web page that needs nothing else.

    Parameters
    ----------
    lesson : Lesson
        From `teach`.
    path : str or Path
        A name that ends in .html.
    counterexamples : bool
        Add the steps and the exercises that bring their own networks: three whose outputs reach no corner at any gain,
        and a real board that too much gain harms.
    force : bool
        Replace a file that hopnet did not write, or that was edited since.
    """
    instance(lesson, Lesson, "save_lesson", "make one with hopnet.teach")
    if Path(path).suffix.lower() != ".html":
        raise InputError(f"{path}: the lesson is a web page; give a name that ends in .html")
    write_file(Path(path), lesson_html(lesson, _built_in(lesson.sweep.engine) if counterexamples else {}), force)
