import html
import json
from pathlib import Path

import numpy as np
import pytest

import hopnet
from hopnet.report.sweep import frame_account, sweep_account
from hopnet.workflows.gain import sweep_design
from tests.studies import verdicts

CRITICAL = hopnet.Network([[0, 1, -1], [1, 0, -1], [-1, -1, 0]])
RING = hopnet.Network([[0, 0, -1], [-1, 0, 0], [0, -1, 0]])
PATTERNS = {"A": [1, 1, 1, 1, -1, -1, -1, -1], "B": [1, 1, -1, -1, 1, 1, -1, -1], "C": [1, -1, 1, -1, 1, -1, 1, -1]}
A, B, C = map(np.array, PATTERNS.values())


@pytest.mark.ngspice
@pytest.mark.parametrize("number", range(7))
def test_a_long_run_bears_out_the_verdict_and_all_present_the_same(command, folder, number):
    def run(*arguments):
        answer = command(*arguments)
        return answer.out, answer.err

    assert verdicts.check(number, folder, run)[1] == []


@pytest.mark.parametrize("engine", ["fast", pytest.param("spice", marks=pytest.mark.ngspice)])
@pytest.mark.parametrize("ideal", [True, False])
def test_the_creep_at_the_critical_gain_is_no_rest_in_any_engine(engine, ideal):
    figures = hopnet.sweep(CRITICAL, [0.4, 0.5, 0.6], [1, -1, -1], engine=engine, ideal=ideal).figures
    for own in figures.values():
        assert own["outcome"] == ["fixed point", "unsettled", "fixed point"]
        assert (own["settling_time"][1], own["same_end_state"][1]) == (None, False)


@pytest.mark.parametrize(
    ("network", "gain", "u0", "duration"),
    [
        (CRITICAL, 0.505, [1e-3, 1e-3, -1e-3], None),  # leaving the middle very slowly
        (hopnet.Network([[0, 1], [1, 0]]), 1.1, [0.3, -0.3 + 1e-8], 15),  # passing close by a saddle
        (hopnet.Network([[1]], [np.sqrt(0.5) - np.arctanh(np.sqrt(0.5)) / 2 + 1e-8]), 2, [1], 3000),  # past a fold
    ],
)
def test_slow_motion_that_leads_elsewhere_is_no_rest(network, gain, u0, duration):
    assert hopnet.integrate(network, gain=gain, u0=u0, duration=duration).outcome == "unsettled"


@pytest.mark.parametrize("tolerance", [1e-4, 1e-6])
def test_the_creep_is_no_rest_among_many_runs(tolerance):
    ends = hopnet.integrate_many(CRITICAL, [1, -1, -1], gain=[0.4, 0.5, 0.6], tolerance=tolerance)
    assert ends.settled.tolist() == [True, False, True]


def test_an_oscillation_that_fades_slowly_at_its_onset_is_no_cycle():
    assert hopnet.integrate(RING, gain=2, u0=[0.02, -0.02, 0]).outcome == "unsettled"


def test_frequencies_that_fade_together_are_not_irregular():
    weights = np.random.default_rng(3).normal(size=(6, 6))
    network = hopnet.Network(weights - weights.T + 0.5 * np.eye(6))
    assert {hopnet.integrate(network, gain=1.99, seed=seed).outcome for seed in range(4)} == {"unsettled"}


@pytest.mark.parametrize(("gain", "saddle"), [(0.45, False), (3, True)])
def test_a_large_network_is_judged_like_a_small_one(gain, saddle):
    halves = np.repeat([1.0, -1.0], 128)
    run = hopnet.integrate(hopnet.Network(np.full((256, 256), 1 / 128)), u0=0 * halves, gain=gain)
    assert (run.settled, run.on_saddle.all()) == (True, saddle)


def test_cycles_give_their_periods(command, folder):
    np.savetxt("ring.csv", RING.weights, delimiter=",")
    figures = command("run", "ring.csv", "--start=1,-1,1", "--engine=fast", "--gain=1000", "--ideal", "--json").json
    assert figures["period"]["ode"] == pytest.approx(6 * np.log((1 + np.sqrt(5)) / 2), rel=2e-3)
    assert figures["period"]["discrete"] == 6
    page = (folder / "ring-run/report.html").read_text()
    assert "cycle, period 6 states" in page
    assert "sweeps" not in page
    assert hopnet.recall(RING, [1, -1, 1]).sweeps < 20


@pytest.mark.parametrize(
    ("cue", "gain", "success", "words"),
    [
        (A * [-1, 1, 1, 1, 1, 1, 1, 1], 4, True, "Succeeded: the circuit recalls pattern A."),
        (-A, 4, False, "Failed: the circuit rests in the inverse of pattern A"),
        (np.sign(A + B + C), 30, False, "Failed: the circuit rests in a spurious state"),
        (A, 1.08, False, "Failed: the circuit only leans to pattern A"),
    ],
)
def test_the_first_line_says_whether_the_recall_succeeded(cue, gain, success, words):
    board = hopnet.design(hopnet.store(PATTERNS), gain=gain, ideal=True)
    verdict = hopnet.compare(board, cue, engine="fast", duration=200).verdict
    assert (verdict.job, verdict.success) == ("recall", success)
    assert verdict.headline.startswith(words)


def test_recalling_another_pattern_than_the_cues_is_a_failure():
    board = hopnet.design(hopnet.store({"A": [1, 1, 1], "B": [-1, -1, -1]}), gain=4)
    verdict = hopnet.compare(board.with_value("RW1_2", 1e3).with_value("RW3_2", 1e3), [1, -1, 1], engine="fast").verdict
    assert verdict.success is False
    assert "recalls pattern B. The cue is nearest to pattern A" in verdict.headline


def test_a_circuit_that_ends_elsewhere_does_not_stay_within_anything():
    board = hopnet.design(hopnet.Network([[0, 1], [1, 0]], [0.3, 0.3])).with_value("RT1", 1e3)
    verdict = hopnet.compare(board, [1, 1], engine="fast").verdict
    assert (
        verdict.headline
        == "Failed: the circuit ends in another state than the equation, with neurons 1 and 2 reversed."
    )
    assert "stays within" not in str(verdict)


def test_chaos_is_sensitive_at_any_gain_and_the_lesson_says_so():
    design = hopnet.load(Path(__file__).with_name("steep-chaos.toml"))
    result = design.compare(engine="fast")
    assert result.max_error > 1
    assert result.sensitive
    assert (result.verdict.job, result.verdict.success) == ("match", True)
    swept = sweep_design(design, [design.board.options.gain], engine="fast")
    assert swept.to_dict()["sensitive"] == [True]
    assert "chaotic" in " ".join(frame_account(swept, swept.points[0]))


@pytest.mark.parametrize("activation", ["tanh", "atan", "linear-clip"])
def test_a_neuron_whose_field_vanishes_at_its_corner_reaches_it(activation):
    network = hopnet.Network([[-1]], [-1])
    result = hopnet.sweep(network, [1, 10, 1000], engine="ode", activation=activation)
    assert result.least_gain() is not None
    assert "however high" not in " ".join(sweep_account(result))
    held = hopnet.integrate(hopnet.Network([[-1.02]], [-1]), gain=1000, activation=activation)
    assert hopnet.obstacles(held) == {"negative diagonal": [0]}


def test_asymmetric_weights_get_no_promise_of_corners():
    assert "corners" not in hopnet.critical_gain(hopnet.Network([[2, 1], [0, 1]])).reason
    assert "corners" in hopnet.critical_gain(CRITICAL).reason


def test_a_false_minimum_and_an_undecided_cut_are_failures():
    board = hopnet.design(hopnet.Converter(7.2).setup(False).network, gain=20)
    assert "false minimum" in (verdict := hopnet.compare(board, [0, 0, 0, 1], engine="fast").verdict).headline
    assert (verdict.job, verdict.success) == ("solve", False)
    assert hopnet.load("max-cut", gain=0.01).compare(engine="fast").verdict.success is False


def test_an_annealed_run_says_everywhere_that_the_board_lacks_the_controls(command, folder):
    (folder / "d.toml").write_text('format = 2\nproblem = "converter"\nanneal = true\ninstance = { signal = 5 }\n')
    answer = command("run", "d.toml", "--engine=fast", "--no-budget", "-o", "out")
    bit_order, note = json.loads((folder / "out/result.json").read_text())["notes"]
    assert "least significant bit" in bit_order
    assert "the exported board has none" in note
    assert note in " ".join(answer.err.split())
    assert note in html.unescape((folder / "out/report.html").read_text())
    assert "anneals" in command("sweep", "d.toml", "--engine=ode", "--gains=5,20", "--json").json["notes"][0]
