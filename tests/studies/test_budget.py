import numpy as np
import pytest

import hopnet
from hopnet.report.run import budget_lines
from tests import oracle

pytestmark = pytest.mark.ngspice
MEMORY, CUE = oracle.random_memory(np.random.default_rng(9), 9, 2)
DEFECTS = {
    "rounding": {"series": "E12"},
    "sigmoid shape": {"sigmoid": "diode"},
    "offset and bias": {"opamp": {"offset": "60 mV"}},
    "bandwidth and slew": {"opamp": {"gain_bandwidth": "30 kHz"}, "tau": "1ms"},
    "rails": {"scale": 40, "gain": 3},
    "switches": {"opamp": "OPA4277", "supply": "+-5", "impedance": "3k"},
}


@pytest.mark.parametrize("engine", ["spice", "fast"])
@pytest.mark.parametrize("cause", DEFECTS)
def test_a_planted_defect_ranks_first(cause, engine):
    result = hopnet.compare(hopnet.design(MEMORY, **{"series": "exact"} | DEFECTS[cause]), CUE)
    shares = hopnet.budget(result, engine=engine)
    first, second = list(shares.causes.items())[:2]
    assert (first[0], shares.engine) == (cause, engine)
    assert first[1] > 3 * second[1]
    assert first[1] == pytest.approx(result.max_error, rel=0.25)
    assert shares.remainder < 0.15 * result.max_error


def test_a_wrong_resistor_counts_as_rounding():
    board = hopnet.design(MEMORY, series="exact")
    shares = hopnet.budget(hopnet.compare(board.with_value("RL1", 1.5 * board.scale.node_ohms[0]), CUE))
    assert next(iter(shares.causes)) == "rounding"


def test_the_measured_curve_explains_a_diodes_error():
    result = hopnet.compare(hopnet.design(MEMORY, sigmoid="diode", series="exact"), CUE)
    shares = hopnet.budget(result)
    assert shares.curve_error == pytest.approx(oracle.gap_with_curves(result.circuit, CUE / 2, shares.curves), abs=5e-4)
    assert shares.curve_error < result.max_error / 10


def test_power_is_that_of_the_quads_and_the_resistors():
    shares = hopnet.budget(hopnet.compare(hopnet.design(MEMORY), CUE))
    idle = 30 * 1.4e-3 * 4 * (9 + 1)
    assert idle < shares.power.watts < 1.4 * idle
    assert shares.power.joules == pytest.approx(shares.power.watts * shares.settling_seconds, rel=0.05)


@pytest.mark.parametrize("options", [{}, {"opamp": "MCP6004", "supply": "5 V"}])
def test_a_metered_run_is_the_same_run_and_brings_its_own_power(options):
    board = hopnet.design(MEMORY, **options)
    plain, metered = (hopnet.compare(board, CUE, metered=each) for each in (False, True))
    assert not plain.circuit.supply_amps
    assert metered.circuit.final == pytest.approx(plain.circuit.final, abs=1e-6)
    assert metered.max_error == pytest.approx(plain.max_error, abs=1e-5)
    found, again = (hopnet.budget(each, engine="fast").power for each in (metered, plain))
    assert (found.watts, found.joules) == pytest.approx((again.watts, again.joules), rel=1e-3)
    thin = metered.circuit.thinned(5)
    assert [len(amps) for amps in thin.supply_amps.values()] == [5] * len(board.supplies)


@pytest.mark.parametrize(("u0", "on_saddle"), [([0.3, -0.3], True), ([0.3, 0.3], False)])
def test_a_budget_from_a_saddle_says_that_it_ranks_nothing(u0, on_saddle):
    shares = hopnet.budget(hopnet.compare(hopnet.design([[0, 1], [1, 0]]), u0=u0, engine="fast"))
    assert ("do not say which part" in " ".join(budget_lines(shares))) == on_saddle


def test_ideal_parts_have_no_budget():
    with pytest.raises(hopnet.InputError, match="ideal parts"):
        hopnet.budget(hopnet.load("two-neurons").compare())


def test_offsets_are_what_limits_an_lm324_on_five_volts():
    result = hopnet.compare(hopnet.design(MEMORY, opamp="LM324", supply="5 V", series="exact"), CUE)
    assert result.endings["spice"].pattern == "1"
    assert next(iter(hopnet.budget(result).causes)) == "offset and bias"


@pytest.mark.ngspice
def test_a_passive_board_on_a_single_supply_has_a_budget_without_the_spikes_of_the_release():
    patterns = np.array([[1, 1, 1, 1, -1, -1, -1, -1, 1, 1, -1, 1], [1, 1, -1, 1, 1, -1, 1, -1, -1, 1, 1, -1]])
    weights = (patterns.T @ patterns - 2 * np.eye(12)) / 12
    board = hopnet.design(weights, topology="passive", opamp="LM324", supply=12, sigmoid="rail", tau="20ms")
    result = hopnet.compare(board, 0.9 * patterns[0], duration=2)
    found, reduced = hopnet.budget(result), hopnet.budget(result, engine="fast")
    assert found.engine == "spice"
    assert max(found.causes["switches"], found.remainder) < result.max_error
    assert found.causes["rounding"] == pytest.approx(reduced.causes["rounding"], abs=2e-4)
