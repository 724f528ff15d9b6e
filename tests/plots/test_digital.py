from pathlib import Path

import numpy as np
import pytest

import hopnet
from hopnet.plots.style import render
from tests.discrete.plain import FOUR, THREE


def test_the_graph_puts_each_state_at_its_energy_with_an_arrow_for_each_move():
    axes = hopnet.states(THREE).plot().axes[0]
    levels = [float(label.get_text()) for label in axes.get_yticklabels()]
    places = {text.get_text()[:3]: text.get_position() for text in axes.texts if text.get_text()}
    assert [levels[places[f"{k:03b}"][1]] for k in range(8)] == [0, 0, 0, -0.6, -0.1, -0.3, 0.4, -0.4]
    assert len(set(places.values())) == 8
    arrows = {(text.xyann, text.xy) for text in axes.texts if not text.get_text()}
    assert len(arrows) == 12 and (places["111"], places["011"]) in arrows


def test_plots_show_the_results_own_figures():
    run = hopnet.recall(FOUR, [1, 1, -1, -1], order=[0, 1, 2, 3])
    assert run.plot().axes[-1].lines[-1].get_ydata().tolist() == [1, 0, -3]
    model = hopnet.BackPropRegressor(epochs=9).fit([0, 1, 2], [1, 0, 1])
    assert np.array_equal(model.plot().axes[0].lines[0].get_ydata(), model.curve_)


@pytest.mark.parametrize("width", [1, 2, 3])
def test_each_learner_draws_samples_of_any_width(width):
    x, y = np.random.default_rng(0).random((12, width)), np.arange(12) % 3
    titles = [
        kind(epochs=1).fit(x, y).plot(x, y).axes[1].get_title("left")
        for kind in (hopnet.BackPropRegressor, hopnet.Perceptron, hopnet.Kohonen)
    ]
    assert titles[0] == "The fit"
    assert titles[1].endswith("Decision regions" if width == 2 else "of 12 right")
    assert titles[2].endswith("weights" if width == 1 else "samples")


def test_a_network_with_no_moves_and_one_with_no_attractor_found_are_drawn():
    ring = hopnet.Network(np.random.default_rng(0).normal(size=(30, 30)) - 30 * np.eye(30))
    assert b"ends at another" in render(hopnet.states(hopnet.Network(np.eye(3))).plot(), "svg")
    assert b"0 of 0 attractors" in render(hopnet.states(ring, samples=1).plot(), "svg")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("store letters --rule hebb", "3 of 3 stable"),
        ("recall letters", "pattern H"),
        ("states letters", "inverse of T"),
        ("capacity --rules hebb --loads 0.05,0.3", "criterion"),
        ("train t.csv --model perceptron", "error goal"),
    ],
)
def test_commands_write_their_pictures(command, arguments, words):
    Path("t.csv").write_text("0,0,0\n0,1,0\n1,0,0\n1,1,1\n")
    assert command(*arguments.split(), "--plot", "p.svg").status == 0
    assert words in Path("p.svg").read_text(encoding="utf-8")
