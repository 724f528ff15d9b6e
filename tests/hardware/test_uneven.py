"""Boards for weights of very different sizes: each neuron's own scale, attenuators, buffers and balanced rounding."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

import hopnet
from hopnet.hardware.devices import Resistor
from hopnet.studies.yields.trials import Draws
from tests.export.test_kicad import check_pin_for_pin, check_rules, write
from tests.hardware.uneven import ending, judged, uneven

WEAK_THRESHOLDS = hopnet.Network(
    20.0
    * np.array(
        [
            [0, 0, 0, 0, -1, -1, -1, 0],
            [0, 0, -1, 1, 0, 0, 0, -1],
            [0, -1, 0, -1, 0, 0, 0, 1],
            [0, 1, -1, 0, 0, 0, 0, -1],
            [-1, 0, 0, 0, 0, 1, 1, 0],
            [-1, 0, 0, 0, 1, 0, 1, 0],
            [-1, 0, 0, 0, 1, 1, 0, 0],
            [0, -1, 1, -1, 0, 0, 0, 0],
        ]
    ),
    [10000.0, -1.17, 7.02, 10.65, -0.94, -2.04, -4.0, -0.48],
)
# Neuron 1 is decided by a weight of 0.004, since the two large ones cancel. Neuron 5 is a hundred times the others.
MIXED = hopnet.Network(
    [[0, 1, -1, 0.004, 0], [0, 1, 0, 0, 0.002], [0, 0, 1, 0, -0.003], [0, 0, 0, 1, 0], [0, 100, 0, 0, 0]],
    [0.001, 0, 0, 0, 30],
)
FAN = hopnet.Network(np.outer(np.resize([1, 1, -1, -1], 12), np.eye(12)[0]), np.resize([-0.7, 0.7], 12))
PARTS = [{}, {"opamp": "MCP6004"}, {"topology": "passive", "sigmoid": "diode"}]


def largest_resistor(board):
    return max(part.device.ohms for part in board.parts() if isinstance(part.device, Resistor))


def gap(board, start, engine="spice"):
    """The largest difference between two engines' potentials, as a share of each one's range, and outputs."""
    runs = [hopnet.simulate(board, start, duration=6, engine=each) for each in (engine, "fast")]
    time = np.linspace(0.05, 6, 100)
    first, second = (
        [np.interp(time, run.time, trace) for trace in (*run.outputs.T, *(run.potentials / board.chnn.ranges).T)]
        for run in runs
    )
    return np.abs(np.subtract(first, second)).max()


@pytest.mark.ngspice
@pytest.mark.parametrize(
    ("network", "start", "state"),
    [
        (hopnet.Network([[0, 0, 0], [0, 0, 1], [0, 1, 0]], [-1000, 0.9, 0.9]), [1, 1, 1], "+--"),
        (hopnet.Network([[0, 100, 0], [100, 0, 0], [0, 0, 0]], [0, 0, 0.04]), [1, 1, 1], "++-"),
        (WEAK_THRESHOLDS, [1, 1, 1, -1, 1, -1, -1, -1], "-+-+----"),
    ],
)
def test_a_large_row_takes_no_threshold_from_a_small_one(network, start, state):
    board = hopnet.design(network)
    assert board.implemented.thresholds == pytest.approx(network.thresholds, rel=0.015)
    assert largest_resistor(board) <= 10e6
    final = hopnet.simulate(board, start).final
    assert "".join("+" if v > 0 else "-" for v in final) == state
    assert final == pytest.approx(
        ending(network.weights, network.thresholds, hopnet.netlist(board, start).u0)[0], abs=0.05
    )


@pytest.mark.ngspice
@pytest.mark.parametrize("seed", [0, 1, 15, 39, 66])
def test_uneven_rows_end_as_the_equation_does(seed):
    word, _ = judged(seed, "spice" if seed < 5 else "fast")
    assert word == "agrees"


@given(st.integers(0, 10**6), st.sampled_from(PARTS), st.sampled_from(["E24", "E96"]))
def test_every_weight_is_built_from_stock_unless_it_is_below_the_offset(seed, parts, series):
    random = np.random.default_rng(seed)
    size = random.integers(1, 10)
    weights = random.choice([-1, 1], (size, size + 1)) * 10 ** random.uniform(-6, 0, (size, size + 1))
    weights *= 10 ** random.uniform(-1, 2, (size, 1))
    board = hopnet.design(hopnet.Network(weights[:, :-1], weights[:, -1]), series=series, **parts)
    built = np.column_stack([board.implemented.weights, board.implemented.thresholds])
    assert largest_resistor(board) <= 10e6
    assert built[built != 0] == pytest.approx(weights[built != 0], rel=0.03 if series == "E96" else 0.17)
    lost_volts = np.abs(weights * (built == 0)).sum(axis=1) * board.scale.volts_per_unit
    assert (lost_volts <= 1.001 * board.options.opamp.offset).all()


@pytest.mark.ngspice
@pytest.mark.parametrize("parts", [{"opamp": "OPA4277"}, {"opamp": "OPA4277", "supply": 24, "topology": "passive"}])
def test_an_attenuated_weight_acts_in_ngspice(parts):
    board = hopnet.design(MIXED, **parts)
    assert board.part("RW1_4").nets[1] == "weak1"
    high, low = (hopnet.simulate(board, [1, 1, 1, sign, 1], duration=15) for sign in (1, -1))
    moved = (high.potentials[-1, 0] - low.potentials[-1, 0]) / (high.final[3] - low.final[3])
    assert moved == pytest.approx(0.004, rel=0.03)


@pytest.mark.ngspice
@pytest.mark.parametrize("parts", [{}, {"opamp": "MCP6004"}, {"topology": "passive"}], ids=str)
def test_fast_follows_neurons_of_several_kinds_and_an_edited_attenuator(parts):
    board = hopnet.design(MIXED, **parts)
    assert len(set(board.scale.volts_per_unit)) == 2
    edited = board.with_value("RK1", "100k")
    assert edited.implemented.weights[0, 3] > 1.5 * board.implemented.weights[0, 3]
    assert max(gap(each, [-1, 1, -1, 1, -1]) for each in (board, edited)) < 0.01


@pytest.mark.ngspice
def test_overloaded_lines_get_buffers():
    board = hopnet.design(FAN, impedance="5k", gain=2, series="E192")
    assert {"v1_2", "vn1_2", "refp_2", "refn_2"} <= {net for part in board.parts() for net in part.nets}
    assert "output current" not in [finding.check for finding in board.findings]
    assert hopnet.compare(board, np.ones(12)).max_error < 0.03
    assert min(margin.degrees for margin in hopnet.phase_margins(board)) > 45
    buffer = next(part for part in board.parts() if part.nets[-1] == "refn_2" and part.role.startswith("U"))
    shifted = board.with_value(buffer.reference, 0.8)
    assert hopnet.compare(shifted, np.ones(12), engine="fast").max_error > 0.05
    assert gap(shifted, np.ones(12)) < 0.01


@pytest.mark.ngspice
@pytest.mark.parametrize(("network", "options"), [(MIXED, {"opamp": "MCP6004"}), (FAN, {"impedance": "5k"})])
def test_attenuators_and_buffers_are_saved_drawn_and_exported(network, options, tmp_path):
    board = hopnet.design(network, **options)
    hopnet.save_design(board, tmp_path / "d.toml")
    loaded = hopnet.load(tmp_path / "d.toml").board
    assert (list(loaded.parts()), loaded.scale) == (list(board.parts()), board.scale)

    # Many drawn boards at once have the conductances that each has alone.
    draws = Draws(board, hopnet.Tolerances(resistor=0.05), 0)
    values, synapses = draws.drawn([3, 4])
    alone = draws.drawn([4], stacked=False)
    assert synapses.conductances(values).weights[1] == pytest.approx(alone[1].conductances(alone[0]).weights, abs=1e-18)
    check_rules(write(board, tmp_path))
    check_pin_for_pin(board, tmp_path / "board.kicad_sch", False)


@pytest.mark.parametrize("parts", [{}, {"two_resistors": True}, {"opamp": "MCP6004"}], ids=str)
def test_a_tours_penalties_still_balance_after_rounding(parts):
    setup = hopnet.TSP(np.random.default_rng(1).random((16, 2))).setup()
    board = hopnet.design(setup.network, gain=setup.gain, **parts)
    tour = np.eye(16).ravel()
    misses = board.implemented.field(tour) - setup.network.field(tour)
    assert np.sqrt(np.mean(misses**2)) < 0.03 * np.abs(setup.network.weights).max()
    assert largest_resistor(board) <= 10e6


def test_hebbs_rule_at_512_neurons_loses_no_weight():
    patterns = np.random.default_rng(5).choice([-1, 1], (26, 512))
    board = hopnet.design(hopnet.store(patterns, "hebb"))
    assert (len(board.dropped), board.findings) == (0, ())
    cue = patterns[0] * np.repeat([-1, 1], [51, 461])
    assert hopnet.simulate(board, cue, engine="fast").state.tolist() == patterns[0].tolist()


@pytest.mark.ngspice
@pytest.mark.parametrize(("options", "within"), [({"ideal": True}, 2e-4), ({}, 0.02), ({"topology": "passive"}, 0.02)])
def test_the_textbooks_circuit_has_a_board(options, within):
    conductances, currents = np.array([[0, 1, -0.4], [1, 0, 0.6], [-0.4, 0.6, 0]]) * 1e-4, np.array([1e-5, 0, -2e-5])
    ohms, farads, gains = np.array([10e3, 47e3, 22e3]), np.array([100e-9, 220e-9, 470e-9]), np.array([5, 2, 9])
    form = hopnet.CircuitForm(conductances, currents, leak_resistances=ohms, capacitances=farads, gain=gains)
    board = hopnet.design(form, **options)
    run = hopnet.simulate(board, u0=[0.2, -0.1, -0.1], duration=5)

    def velocity(_, u):
        leaks = 1 / ohms + np.abs(conductances).sum(axis=1)
        return (conductances @ np.tanh(gains * u) + currents - leaks * u) / farads

    seconds = run.time * board.options.tau
    u = solve_ivp(velocity, (0, seconds[-1]), [0.2, -0.1, -0.1], t_eval=seconds, rtol=1e-10, atol=1e-12).y.T
    assert np.abs(run.outputs - np.tanh(gains * u)).max() < within
    assert hopnet.compare(board, u0=[0.2, -0.1, -0.1], engine="fast").max_error < max(within, 0.005)


def test_each_neurons_factors_come_from_the_command_line_and_are_saved(command):
    arguments = "--leaks=1,2", "--capacitances=1,0.5", "--gain-factors=1,3", "--engine=fast", "--u0=0.1,0.1", "--json"
    final = command("run", "two-neurons", "--activation=tanh", "--gain=2", *arguments, "-o", "own").json["final"]["ode"]
    assert final == pytest.approx([np.tanh(2 * final[1]), np.tanh(6 * final[0] / 2)], abs=2e-3)
    assert hopnet.load("own/design.toml").board.options.leaks == (1, 2)
    assert "has 3" in command("netlist", "two-neurons", "--leaks=1,2,3").err


def test_a_remedy_has_been_tried_and_brings_no_new_finding():
    board = hopnet.design(uneven(18)[0])
    (finding,) = board.findings
    # A longer time constant, which suggests itself, would need capacitors that cannot be bought.
    assert (finding.check, sorted(finding.remedy)) == ("oscillation", ["gain", "tau"])
    assert not hopnet.redesign(board, **finding.remedy).findings


def test_a_refusal_names_what_can_be_built():
    with pytest.raises(hopnet.InputError, match=r"Use --gain ([\d.]+)") as refusal:
        hopnet.design([[0, 1e6], [1e6, 0]])
    gain = float(str(refusal.value).split("--gain ")[1].split(",")[0])
    assert not hopnet.design([[0, 1e6], [1e6, 0]], gain=gain).findings


@pytest.mark.ngspice
def test_a_run_gives_the_gap_that_rounding_leaves_and_names_that_cause(command):
    network, cue = uneven(295)
    board = hopnet.design(network)
    u0 = hopnet.netlist(board, cue, duration=1).u0
    wanted, built = (ending(each.weights, each.thresholds, u0)[0] for each in (network, board.implemented))
    assert (board.findings, np.abs(built - wanted).max()) == ((), pytest.approx(0.1, abs=0.01))
    hopnet.save_design(hopnet.Design(network, start=cue), "slope.toml")
    printed = command("run", "slope.toml").out
    assert float(re.search(r"([\d.]+) of the ideal equation", printed)[1]) == pytest.approx(0.105, abs=0.006)
    assert re.search(r"causes of error.*: rounding 0\.1", printed)
