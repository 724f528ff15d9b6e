import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import PchipInterpolator

import hopnet
from tests import oracle

MEMORY, CUE = oracle.random_memory(np.random.default_rng(3), 10, 2)
NETWORK = hopnet.Network(MEMORY.weights, np.linspace(-0.1, 0.1, 10))
BLOCKS = list(itertools.product(["integrator", "passive"], ["pair", "diode", "rail"]))


def gap_to_ngspice(board, start=CUE, **options):
    fast, spice = (hopnet.simulate(board, start, duration=8, engine=engine, **options) for engine in ("fast", "spice"))
    assert (fast.engine, spice.engine) == ("fast", "spice")
    return np.abs(PchipInterpolator(fast.time, fast.outputs)(spice.time) - spice.outputs).max()


@pytest.mark.ngspice
@pytest.mark.parametrize(("topology", "sigmoid"), BLOCKS)
@pytest.mark.parametrize(
    "options", [{}, {"gain": 40, "opamp": "MCP6004"}, {"opamp": "LM324", "tau": "100us", "series": "E12"}], ids=str
)
def test_it_follows_ngspice(topology, sigmoid, options):
    assert gap_to_ngspice(hopnet.design(NETWORK, topology=topology, sigmoid=sigmoid, **options)) < 0.01


@pytest.mark.ngspice
@pytest.mark.parametrize(
    "options",
    [{"scale": 40, "gain": 3}, {"opamp": "LM324", "impedance": "20M", "tau": "10ms"}, {"opamp": {"offset": "100 mV"}}],
    ids=["rails", "bias", "offset"],
)
def test_it_follows_ngspice_where_a_board_is_far_from_its_equation(options):
    board = hopnet.design(NETWORK, **options)
    assert hopnet.compare(board, CUE, engine="fast").max_error > 0.05
    assert gap_to_ngspice(board) < 0.01


@pytest.mark.ngspice
@pytest.mark.parametrize("topology", ["integrator", "passive"])
@pytest.mark.parametrize(
    "ramp",
    [
        hopnet.Ramp(5, gain_share=0.3),
        hopnet.Ramp(5, feedback=-0.5),
        hopnet.Ramp(5, 0.5, -0.5, -0.2, via=((2, 0.4, 0.3, 0.1),)),
    ],
    ids=["gain", "feedback", "waypoints"],
)
def test_it_anneals_as_ngspice_does(topology, ramp):
    board = hopnet.design(NETWORK.with_levels("binary"), topology=topology, gain=8)
    assert gap_to_ngspice(board, (CUE + 1) / 2, ramp=ramp) < 0.01


def test_it_shows_the_oscillation_that_lag_causes():
    network, start = hopnet.Network(-np.ones((8, 8))), np.linspace(0.5, 1, 8)
    quick, slow = (hopnet.design(network, gain=30, opamp="LM324", sigmoid="rail", tau=tau) for tau in ("30us", "10ms"))
    assert [hopnet.simulate(board, start, duration=20, engine="fast").settled for board in (quick, slow)] == [
        False,
        True,
    ]


@given(
    st.integers(0, 10**6),
    st.sampled_from(["integrator", "passive"]),
    st.sampled_from(["tanh", "atan", "linear-clip"]),
    st.sampled_from(["bipolar", "binary"]),
)
def test_with_ideal_parts_it_follows_the_equation(seed, topology, activation, levels):
    random = np.random.default_rng(seed)
    network, u0 = oracle.random_network(random, 6, False, levels), random.uniform(-0.5, 0.5, 6)
    board = hopnet.design(network, gain=3, topology=topology, activation=activation, ideal=True)
    assert oracle.gap(hopnet.simulate(board, u0=u0, duration=3, engine="fast"), u0) < 3e-3


def test_run_takes_it_and_says_so(command):
    said = command("run", "letters", "--engine=fast", "--json").json
    assert said["pattern"] == {"fast": "H", "ode": "H", "discrete": "H"}
    assert said["budget"]["engine"] == "fast"
