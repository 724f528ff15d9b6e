"""Every capture here is synthetic: a simulated board, with noise."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import hopnet
from tests import oracle, tester

PATTERNS = np.array([[1, 1, 1, 1, -1, -1, -1, -1], [1, 1, -1, -1, 1, 1, -1, -1]])
CUE = np.array([1, -1, 1, 1, -1, -1, -1, -1])
BOARD = hopnet.design(hopnet.store(PATTERNS, "hebb"))


def synthetic(board, nets, shift, seed=0, engine="fast", samples=1200):
    """What an 8-bit oscilloscope would show if its trigger came `shift` time constants before the release."""
    run, tau = hopnet.simulate(board, CUE, duration=15, engine=engine), board.options.tau
    traces = {"v": board.scale.output_volts(run.outputs), "u": board.scale.potential_volts(run.potentials)}
    time = np.linspace(-3, 9, samples)
    columns = [
        15.0 * (time < shift)
        if net == "load"
        else np.interp(time - shift, run.time, traces[net[0]][:, int(net[1:]) - 1])
        for net in nets
    ]
    volts = np.column_stack(columns) + np.random.default_rng(seed).normal(0, 0.08, (samples, len(nets)))
    return hopnet.Capture("synthetic", time * tau, np.round(volts / 0.125) * 0.125, tuple(nets))


@pytest.mark.parametrize(
    ("board", "capture", "message"),
    [
        (BOARD.network, None, r"hopnet.design\(network\)"),
        (np.eye(2), None, "needs a Board"),
        (hopnet.load("four-neurons"), None, "pass its .board"),
        (BOARD, "scope.csv", "read_capture"),
        (BOARD, [np.eye(8)], "read_capture"),
    ],
)
def test_the_wrong_kind_of_argument_says_what_to_pass(board, capture, message):
    with pytest.raises(hopnet.InputError, match=message):
        hopnet.overlay(board, capture, CUE)


def wrong(reference, factor):
    return BOARD.with_value(reference, factor * next(p.device.ohms for p in BOARD.parts() if p.reference == reference))


@pytest.mark.ngspice
@pytest.mark.parametrize(
    ("reference", "factor", "neuron"),
    [("RW1_2", 0.1, 1), ("RW2_7", 0.2, 2), ("RW7_2", 0.1, 7), ("RW8_2", 0.3, 8), ("RFA5", 0.8, 5), ("RL3", 0.1, 3)],
)
def test_the_neuron_with_the_wrong_resistor_is_named(command, folder, reference, factor, neuron):
    np.savetxt("w.csv", BOARD.network.weights, delimiter=",")
    for k, shift in enumerate((0.7, -1.3)):
        capture = synthetic(wrong(reference, factor), BOARD.nets("v")[4 * k : 4 * k + 4], shift, k, "spice")
        table = np.column_stack([capture.seconds, capture.volts])
        np.savetxt(f"{k}.csv", table, "%.6e", ",", header="x-axis,1,2,3,4\nsecond,Volt,Volt,Volt,Volt", comments="")
    answer = command("overlay", "w.csv", "0.csv", "1.csv", f"--start={','.join(map(str, CUE))}", "--json").json
    assert (answer["neuron"], answer["faulty"]) == (neuron, True)
    assert Path(answer["plot"]).read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("shift", [-2, 0, 0.37, 3])
def test_a_healthy_board_is_aligned_and_not_blamed(shift):
    captures = [synthetic(BOARD, ["v1", "v2", "u3"], shift), synthetic(BOARD, ["load", "v8"], 0.5)]
    result = hopnet.overlay(BOARD, captures, CUE, engine="fast")
    assert result.suspect is None
    assert [each.found_by for each in result.releases] == ["fit", "LOAD"]
    assert [each.seconds for each in result.releases] == pytest.approx([shift * 1e-3, 0.5e-3], abs=1e-5)
    assert result.uncaptured == [3, 4, 5, 6]


@pytest.mark.parametrize("series", ["E96", "E24"])
def test_boards_within_their_tolerances_are_not_blamed(series):
    board = hopnet.design(BOARD.network, series=series)
    for number in range(4):
        drawn = tester.draws(board, 1).specimen(number)
        captures = [synthetic(drawn, board.nets("v")[k : k + 4], 0.3 * k - 0.5, number) for k in (0, 4)]
        assert hopnet.overlay(board, captures, CUE, engine="fast").suspect is None


@pytest.mark.ngspice
def test_a_board_beyond_the_fast_engine_is_held_to_a_fixed_band():
    board = BOARD.with_value("RCUE1", 100)
    for built, neuron in ((board, None), (board.with_value("RFA5", 0.7 * board.part("RFA5").device.ohms), 5)):
        capture = synthetic(built, ["v2", "v5", "u3", "load"], 0, engine="spice")
        assert hopnet.overlay(board, capture, CUE).to_dict()["neuron"] == neuron


def test_a_potential_shows_a_fault_that_a_saturated_output_hides():
    board = wrong("RW4_3", 0.5)
    for nets, neuron in ((["v4", "v2"], None), (["u4", "v2"], 4)):
        assert hopnet.overlay(BOARD, synthetic(board, nets, 0), CUE, engine="fast").to_dict()["neuron"] == neuron


def test_a_wrong_jumper_shows_in_load():
    cue = CUE * np.where(np.arange(8) == 4, -1, 1)
    suspect = hopnet.overlay(BOARD, synthetic(BOARD, ["v5", "v2", "load"], 0), cue, engine="fast").suspect
    assert (suspect.net, suspect.departure < 0) == ("v5", True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"channels": ["1,2"]}, "has 3 channels"),
        ({"channels": ["1,2,9"]}, "none of this board's 8 neurons"),
        ({"channels": ["1,2,3", "4,5,6"]}, "once for each"),
        ({"channels": ["-,-,load"]}, "no channel is a neuron's"),
        ({"channels": ["load,2,-"]}, "LOAD never falls"),
        ({"release": "1s"}, "check --release"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(hopnet.InputError, match=message):
        hopnet.overlay(BOARD, synthetic(BOARD, ["v1", "v2", "v3"], 0), CUE, engine="fast", **options)


@pytest.mark.ngspice
def test_raw_files_go_both_ways(command, folder):
    program = oracle.ngspice_program()
    final = command("run", "four-neurons", "-o", "run", "--no-budget", "--json").json["final"]["spice"]
    script = "viewer\n.control\nload run/traces.raw\nprint v(v3)[length(time)-1]\nquit\n.endc\n.end\n"
    shown = subprocess.run([program, "-b"], input=script, capture_output=True, text=True, check=False).stdout
    swing = hopnet.load("four-neurons").board.scale.swing
    assert float(shown.rpartition(" = ")[2].split()[0]) == pytest.approx(final[2] * swing, abs=1e-4)
    subprocess.run([program, "-b", "-r", "plain.raw", "run/circuit.cir"], capture_output=True, check=True)
    answer = command("overlay", "four-neurons", "plain.raw", "run/traces.raw", "--json").json
    assert (answer["neuron"], len(answer["channels"])) == (None, 16)
    assert max(channel["max_error"] for channel in answer["channels"]) < 0.01
    assert [each["seconds"] for each in answer["releases"]] == pytest.approx([1e-4] * 2, abs=2e-6)


def test_a_sparse_capture_is_shown_with_no_motion_that_it_lacks():
    stuck = hopnet.Capture("synthetic", np.arange(-2, 9) * BOARD.options.tau, np.full((11, 1), 3.0), ("v2",))
    (channel,) = hopnet.overlay(BOARD, stuck, CUE, release=0, engine="fast").channels
    volts = BOARD.scale.output_volts(channel.measured)
    assert (np.nanmin(volts), np.nanmax(volts)) == pytest.approx((3, 3))
