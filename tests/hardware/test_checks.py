"""Each check trips on a board, ngspice shows the harm, and the remedy in the message takes it away."""

import shlex

import numpy as np
import pytest

import hopnet
from hopnet.hardware.limits import CAPACITOR_RANGE
from tests import oracle

MEMORY, CUE = oracle.random_memory(np.random.default_rng(9), 9, 2)
FAN = hopnet.Network(np.outer(np.ones(12), np.eye(12)[0]))
INHIBITORY = hopnet.Network(-np.ones((8, 8)))


def finding(board, check):
    (found,) = [each for each in board.findings if each.check == check]
    return found


def mended(board, check):
    better = hopnet.redesign(board, **finding(board, check).remedy)
    assert check not in [each.check for each in better.findings]
    return better


@pytest.mark.ngspice
@pytest.mark.parametrize(
    ("check", "part", "network", "start", "options"),
    [
        ("swing", "U", MEMORY, CUE, {"scale": 40, "gain": 3}),
        (
            "common-mode range",
            "U",
            FAN,
            -np.ones(12),
            {"topology": "passive", "supply": "+-6", "scale": 3.8, "gain": 2},
        ),
        ("output current", "U1D", FAN, np.ones(12), {"impedance": "1k"}),
        ("bias current", "U", MEMORY, CUE, {"opamp": "LM324", "impedance": "30M", "tau": "100ms"}),
        ("offset", "U", MEMORY, CUE, {"scale": 0.1}),
        ("offset", "U", MEMORY, CUE, {"opamp": {"offset": "100 mV"}}),
        ("switch resistance", "S", MEMORY, CUE, {"opamp": "MCP6004", "impedance": "1k"}),
        ("strays", "C1", MEMORY, CUE, {"tau": "100us", "impedance": "1M"}),
        ("strays", "C1", MEMORY, CUE, {"topology": "passive", "impedance": "5M", "tau": "1ms"}),
        ("amplifier lag", "U1", MEMORY, CUE, {"opamp": "LM324", "tau": "10us"}),
    ],
)
def test_the_harm_shows_and_the_remedy_mends_it(check, part, network, start, options):
    board = hopnet.design(network, series="E192", **options)
    assert finding(board, check).part.startswith(part)
    harm = hopnet.compare(board, start).max_error
    assert harm > 0.05
    assert hopnet.compare(mended(board, check), start).max_error < min(0.03, harm / 3)


@pytest.mark.ngspice
def test_an_all_inhibitory_network_oscillates_until_it_is_slowed():
    board = hopnet.design(INHIBITORY, gain=30, opamp="LM324", sigmoid="rail", tau="30us")
    start = np.linspace(0.5, 1, 8)
    assert hopnet.integrate(INHIBITORY, start, gain=30, duration=20).settled
    assert not hopnet.simulate(board, start, duration=20).settled
    assert hopnet.simulate(mended(board, "oscillation"), start, duration=20).settled


@pytest.mark.ngspice
def test_a_capacitor_that_cannot_be_bought():
    board = hopnet.design(MEMORY, tau=2, impedance="50k")

    def as_bought(board):
        farads = min(board.values["C#"].max(), CAPACITOR_RANGE[1])
        for i in range(9):
            board = board.with_value(f"C{i + 1}", farads)
        return hopnet.compare(board, CUE).max_error

    assert as_bought(board) > 0.5
    assert as_bought(mended(board, "unbuyable value")) < 0.03


@pytest.mark.ngspice
def test_a_pattern_lost_to_rounding():
    from hopnet.memory.patterns import as_patterns

    # Neuron 1 holds the pattern by the small difference of two large weights.
    network = hopnet.Network([[0, 1.0, -0.55, -0.42], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    memory = hopnet.Memory(network, as_patterns([[1, 1, 1, 1]]))
    boards = (hopnet.design(memory, series="E12", gain=50, impedance=ohms) for ohms in np.geomspace(6e4, 3e5, 12))
    board = next(board for board in boards if board.findings)
    assert hopnet.simulate(board, [1, 1, 1, 1]).state.tolist() == [-1, 1, 1, 1]
    assert hopnet.simulate(mended(board, "pattern lost"), [1, 1, 1, 1]).state.tolist() == [1, 1, 1, 1]


def test_the_advice_works_as_typed(command):
    *_, check = command("netlist", "letters", "--tau=2us", "--json").json["checks"]
    advice = shlex.split(check["advice"].removeprefix("Use ").removesuffix("."))
    assert command("netlist", "letters", *advice, "--json").json["checks"] == []


@pytest.mark.parametrize("gain", [1, 4, 50, 1000])
@pytest.mark.parametrize("opamp", ["TL074", "LM324", "MCP6004", "OPA4277"])
@pytest.mark.parametrize("sigmoid", ["pair", "diode", "rail"])
def test_automatic_sizing_passes(gain, opamp, sigmoid):
    memory = hopnet.store(np.random.default_rng(gain).choice([-1, 1], (5, 64)), "hebb")
    for topology in ("integrator", "passive"):
        board = hopnet.design(memory, gain=gain, opamp=opamp, sigmoid=sigmoid, topology=topology)
        # No sizing makes a gain of 1 hold these patterns.
        # Nor does any make diodes follow tanh over hundreds of its widths.
        strays_from_tanh = ["activation"] * (sigmoid == "diode" and gain >= 50)
        assert [each.check for each in board.findings] == ["low gain"] * (gain == 1) + strays_from_tanh
        assert not len(board.dropped)


@pytest.mark.ngspice
def test_a_gain_too_low_for_the_patterns_is_found_and_is_never_the_default():
    patterns = np.random.default_rng(3).integers(0, 2, (3, 16))
    memory = hopnet.store(patterns, "hebb")
    assert memory.stable.all()

    def recalled(board):
        return [np.array_equal(hopnet.simulate(board, pattern).state, pattern) for pattern in patterns]

    weak = hopnet.design(memory, gain=4)
    assert not all(recalled(weak))
    assert all(recalled(mended(weak, "low gain")))
    assert all(recalled(hopnet.design(memory)))


@pytest.mark.parametrize(("supply", "switch"), [(5, "74HC4053"), ("+-5", "74HC4053"), (9, "CD4053B"), (12, "DG403")])
def test_the_switch_is_within_its_rating(supply, switch):
    assert hopnet.design(MEMORY, opamp="LM324", supply=supply, sigmoid="diode").part("S1A").device.name == switch


@pytest.mark.parametrize("factors", [{"leaks": 8}, {"gain_factors": 0.125}], ids=str)
def test_a_memorys_gain_allows_for_its_neurons_own_leaks_and_gains(factors):
    pattern = [1, 1, -1, -1, 1, -1]
    memory = hopnet.store([pattern])
    (finding,) = hopnet.design(memory, gain=4, **factors).findings
    chosen = hopnet.design(memory, **factors)
    assert (finding.check, finding.remedy) == ("low gain", {"gain": chosen.options.gain})
    assert (hopnet.simulate(chosen, pattern, engine="ode").final * pattern).min() > 0.5
