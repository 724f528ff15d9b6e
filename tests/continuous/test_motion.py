import numpy as np
import pytest
from scipy.integrate import solve_ivp

import hopnet
from tests import oracle

RING = hopnet.Network(-np.roll(np.eye(3), 1, axis=0))
SPIRAL = hopnet.Network([[1, 3], [-3, 1]])


def test_a_hard_ring_oscillator_has_the_period_of_its_closed_form():
    run = hopnet.integrate(RING, gain=1000)
    assert run.outcome == "cycle"
    assert run.period == pytest.approx(6 * np.log((1 + np.sqrt(5)) / 2), rel=2e-3)
    assert "spiral" in hopnet.critical_gain(RING).reason


@pytest.mark.parametrize(
    ("gain", "activation", "outcome"),
    [
        (0.5, "linear", "fixed point"),
        (0.97, "linear", "unsettled"),
        (1, "linear", "cycle"),
        (1.03, "linear", "diverges"),
        (1e6, "linear", "diverges"),
        (0.97, "tanh", "unsettled"),
        (2, "tanh", "cycle"),
    ],
)
def test_a_spiral_that_fades_or_swells_is_no_cycle(gain, activation, outcome):
    assert hopnet.integrate(SPIRAL, u0=[0.3, 0], gain=gain, activation=activation).outcome == outcome


def test_a_steady_drift_diverges():
    assert hopnet.integrate(hopnet.Network([[1]], [0.1]), gain=1, activation="linear").outcome == "diverges"


def test_chaos_is_irregular():
    weights = np.random.default_rng(1).normal(size=(100, 100)) / 10
    run = hopnet.integrate(hopnet.Network(weights), gain=4, duration=150)
    assert oracle.grazes_a_saddle(run, run.potentials[0])
    assert (run.outcome, run.period) == ("irregular", None)


@pytest.mark.parametrize("duration", [1e-3, 1, 3])
def test_a_short_run_cannot_tell(duration):
    assert hopnet.integrate(RING, gain=5, duration=duration).outcome == "unsettled"


def test_the_creep_at_the_critical_gain_is_no_rest():
    run = hopnet.integrate(hopnet.Network([[0, 1], [1, 0]]), u0=[0.8, -0.3], gain=1, activation="atan")
    assert run.final[0] > 0.05
    assert run.outcome == "unsettled"


T = 1e-4 * np.array([[0, 2, -1], [2, 0, 0.5], [-1, 0.5, 0]])
CURRENTS, RHO, FARADS = np.array([1e-5, 0, -2e-5]), np.array([10e3, 47e3, 5e3]), np.array([10e-9, 47e-9, 2e-9])
LEAKS = 1 / RHO + np.abs(T).sum(axis=1)


@pytest.mark.parametrize("resistors", [{"leak_resistances": RHO}, {"resistances": 1 / LEAKS}])
def test_the_circuit_form_follows_the_textbook_equation_in_seconds(resistors):
    circuit = hopnet.CircuitForm(T, CURRENTS, capacitances=FARADS, gain=5, **resistors)
    run = hopnet.integrate(circuit, u0=[0.2, -0.1, 0.3])
    seconds = run.time * circuit.tau
    u = solve_ivp(
        lambda _, u: (T @ np.tanh(5 * u) + CURRENTS - LEAKS * u) / FARADS,
        (0, seconds[-1]), [0.2, -0.1, 0.3], "DOP853", t_eval=seconds, rtol=1e-10, atol=1e-12,
    ).y.T  # fmt: skip
    assert np.abs(run.potentials - u).max() < 1e-7
    v = np.tanh(5 * u)
    integrals = v * np.arctanh(v) + np.log(1 - v**2) / 2
    energy = -np.sum(v @ T * v, axis=1) / 2 - v @ CURRENTS + integrals @ LEAKS / 5
    assert run.energy * circuit.conductance == pytest.approx(energy, abs=1e-10)
    assert np.diff(run.energy).max() < 1e-9
    assert any(
        point.stable and np.allclose(point.outputs, run.final, atol=1e-5) for point in hopnet.equilibria(circuit)
    )


@pytest.mark.parametrize("conductances", [T, 1e-4 * RING.weights])
def test_the_critical_gain_of_the_circuit_form(conductances):
    gain = hopnet.critical_gain(hopnet.CircuitForm(conductances, resistances=1 / LEAKS, capacitances=FARADS)).gain
    below, above = (
        np.linalg.eigvals((factor * gain * conductances - np.diag(LEAKS)) / FARADS[:, None]).real.max()
        for factor in (0.999, 1.001)
    )
    assert below < 0 < above


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "give one of"),
        ({"resistances": 1, "leak_resistances": 1}, "give one of"),
        ({"resistances": [1, 0, 1]}, "entry 2 is 0"),
        ({"resistances": [1, 1]}, "2 values"),
    ],
)
def test_bad_part_values_are_named(arguments, message):
    with pytest.raises(hopnet.InputError, match=message):
        hopnet.CircuitForm(T, capacitances=1, **arguments)
