import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopnet
from tests import oracle

TWO = hopnet.Network([[0, 1], [1, 0]])


@given(
    st.integers(0, 10**6),
    st.integers(1, 10),
    st.booleans(),
    st.sampled_from(["bipolar", "binary"]),
    st.sampled_from(list(oracle.FUNCTIONS)),
)
def test_it_agrees_with_scipy(seed, size, symmetric, levels, activation):
    random = np.random.default_rng(seed)
    network, u0 = oracle.random_network(random, size, symmetric, levels), random.normal(size=size)
    run = hopnet.integrate(network, u0=u0, gain=3, activation=activation, duration=4)
    assert oracle.gap(run, u0) < 1e-6


@given(
    st.integers(0, 10**6),
    st.integers(1, 10),
    st.sampled_from(["bipolar", "binary"]),
    st.sampled_from(list(oracle.FUNCTIONS)),
)
def test_energy_never_rises_with_symmetric_weights(seed, size, levels, activation):
    network = oracle.random_network(np.random.default_rng(seed), size, levels=levels)
    assert np.diff(hopnet.integrate(network, gain=6, activation=activation, seed=seed).energy).max() < 1e-9


@pytest.mark.parametrize("corner", list(itertools.product([0, 1], repeat=3)))
def test_three_neurons_reach_011_from_every_corner(corner):
    run = hopnet.integrate(hopnet.load("three-neurons").network, corner, gain=50)
    assert run.state.tolist() == [0, 1, 1]


def test_a_run_that_rests_on_a_saddle_is_undecided():
    run = hopnet.integrate(TWO, u0=[0.3, -0.3], gain=1000)
    assert run.settled
    assert run.on_saddle.all()
    assert np.isnan(run.state).all()


def test_a_saturated_neuron_on_its_way_across_has_not_settled():
    network = hopnet.Network([[0]], [0.01])
    assert not hopnet.integrate(network, u0=[1], gain=1000, duration=3).settled
    assert hopnet.integrate(network, u0=[1], gain=1000).state == [-1]


def test_settling_time_of_a_single_pole():
    run = hopnet.integrate(hopnet.Network([[0]]), u0=[0.5], gain=1, activation="linear-clip")
    assert run.settling_time == pytest.approx(np.log(50), rel=1e-3)


def test_a_ring_oscillator_does_not_settle():
    run = hopnet.integrate(hopnet.Network(-np.roll(np.eye(3), 1, axis=0)), gain=5)
    assert (run.settled, run.settling_time, run.time[-1]) == (False, None, 50)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"gain": 0}, "gain must be"),
        ({"start": [1, 1, 1]}, "3 values"),
        ({"start": [1, 0]}, "only 0 and 1"),
        ({"start": [2, 1]}, "entry 1 is 2"),
        ({"start": [1, 1], "u0": [1, 1]}, "not both"),
        ({"duration": -1}, "duration must be"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(hopnet.InputError, match=message):
        hopnet.integrate(TWO, **arguments)


def test_a_large_networks_saddle_is_found_without_a_full_decomposition(monkeypatch):
    weights = np.zeros((400, 400))
    weights[0, 1] = weights[1, 0] = 1.0
    weights[2:, 2:] = 0.05 * np.random.default_rng(0).standard_normal((398, 398)) / 20
    monkeypatch.delattr(np.linalg, "eig")
    run = hopnet.integrate(weights, u0=np.zeros(400))
    assert np.flatnonzero(run.on_saddle).tolist() == [0, 1]


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("gain", [0.5, 0.99, 1.01, 3])
def test_a_large_networks_origin_is_a_saddle_exactly_above_its_critical_gain(symmetric, gain):
    weights = np.random.default_rng(3).standard_normal((200, 200))
    weights = weights + weights.T * symmetric
    run = hopnet.integrate(weights / np.linalg.eigvals(weights).real.max(), u0=np.zeros(200), gain=gain)
    assert run.settled
    assert run.on_saddle.any() == (gain > 1)


def test_a_large_network_that_is_leaving_a_saddle_has_not_settled():
    pattern = np.resize([1.0, -1.0], 200)
    run = hopnet.integrate(np.outer(pattern, pattern) / 200, u0=1e-7 * pattern, gain=1.2, duration=5)
    assert not run.settled
