"""A design keeps all of its run, and its board has room for that run."""

import re
from dataclasses import replace

import numpy as np
import pytest

import hopnet

PAIR = hopnet.Network([[0, 1], [1, 0]])
RAMP = hopnet.Ramp(3, gain_share=0.2, dither=0.1, via=(hopnet.Waypoint(1.5, 0.3, feedback=-0.4, noise=0.05),))


def test_the_design_of_a_saved_run_repeats_its_ramp(folder):
    result = hopnet.compare(hopnet.design(PAIR), [1, -0.5], ramp=RAMP, duration=4, seed=5, engine="fast")
    hopnet.save_run(result, "run")
    design = hopnet.load("run/design.toml")
    assert design.ramp == RAMP
    assert design.compare(engine="fast").circuit.outputs == pytest.approx(result.circuit.outputs, abs=1e-9)


@pytest.mark.parametrize("anneal", [False, True])
def test_a_problem_keeps_a_ramp_that_is_not_its_usual_one(anneal, command):
    design = hopnet.load("max-cut", anneal=anneal)
    hopnet.save_design(design, "usual.toml")
    hopnet.save_design(changed := replace(design, ramp=RAMP), "own.toml")
    usual, own = hopnet.load("usual.toml"), hopnet.load("own.toml")
    assert (usual.ramp, own.ramp, own.board_notes) == (design.ramp, RAMP, ())
    assert list(own.board.parts()) == list(changed.board.parts())
    assert list(hopnet.load("usual.toml", ramp=RAMP).pinned.parts()) == list(design.board.parts())
    assert hopnet.load("own.toml", anneal=False).ramp is None
    assert "solve anneals in its own way" in command("solve", "maxcut", "own.toml").err


@pytest.mark.parametrize(
    ("ramp", "words"),
    [
        (10, "ramp must be a table"),
        ({"gain_share": 0.1}, "ramp must be a table"),
        ({"duration": 5, "gain": 0.1}, "with some of the keys duration, gain_share"),
        ({"duration": 5, "dither": "much"}, "dither must be a number"),
        ({"duration": 5, "via": [[1, 0.5]]}, "via must be a table"),
        ({"duration": 5, "via": [{"time": 6}]}, "in order of time"),
    ],
)
def test_a_bad_ramp_is_refused(ramp, words):
    with pytest.raises(hopnet.InputError, match=words):
        hopnet.load("two-neurons", ramp=ramp)


def test_a_design_has_room_for_its_inputs_and_its_noise_together():
    design = hopnet.Design(PAIR, circuit={"input_weights": [1, 0]}, inputs=3.0, noise=0.5, start=np.ones(2))
    assert design.board.scale.max_potential[0] == pytest.approx(1 + 3 + 4 * 0.5 / np.sqrt(2))
    result = design.compare(engine="fast", duration=30)
    assert result.circuit.potentials.max() == pytest.approx(result.ode.potentials.max(), rel=0.02)
    assert "saturates" not in " ".join(result.verdict.notes)


@pytest.mark.parametrize("parts", [{}, {"opamp": "MCP6004"}], ids=str)
@pytest.mark.parametrize("run", [{"noise": 0.4}, {"ramp": hopnet.Ramp(10, feedback=2)}], ids=["noise", "ramp"])
def test_a_run_that_saturates_an_amplifier_says_so_and_the_remedy_works(run, parts):
    def compared(**options):
        result = hopnet.compare(hopnet.design(PAIR, **parts, **options), [1, 1], duration=20, engine="fast", **run)
        return result.circuit.potentials.max(), result.ode.potentials.max(), " ".join(result.verdict.notes)

    reached, wanted, notes = compared()
    assert reached < 0.9 * wanted
    assert float(re.search(r"saturates at about ([\d.]+),", notes)[1]) == pytest.approx(reached, rel=0.02)
    reached, wanted, notes = compared(max_u0=float(re.search(r"max_u0=(\d\.\d+)", notes)[1]))
    assert (reached, "saturates" in notes) == (pytest.approx(wanted, rel=0.02), False)


def test_a_design_takes_the_room_that_its_options_or_its_ramp_ask_for():
    assert hopnet.Design(PAIR, ramp=hopnet.Ramp(10, feedback=2)).board.scale.max_potential.tolist() == [3, 3]
    assert hopnet.Design(PAIR, circuit={"max_u0": 3}).board.scale.max_potential.tolist() == [3, 3]


def test_a_board_can_be_redesigned_without_its_inputs():
    board = hopnet.redesign(hopnet.design(PAIR, input_weights=[1, 1], max_inputs=3), input_weights=None)
    assert list(board.parts()) == list(hopnet.design(PAIR).parts())
