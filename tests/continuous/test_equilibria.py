import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.optimize import brentq, fsolve

import hopnet
from tests import oracle

TWO = hopnet.Network([[0, 1], [1, 0]])
seeds = st.integers(0, 10**6)


def growth(weights, gain):
    return np.linalg.eigvals(gain * np.asarray(weights) - np.eye(len(weights))).real.max()


@given(seeds, st.floats(0.5, 300), st.sampled_from(["tanh", "atan"]))
def test_two_neurons_have_the_equilibria_that_a_scan_finds(seed, gain, activation):
    random = np.random.default_rng(seed)
    (a, b), theta, g = random.uniform(0.5, 2, 2), 0.4 * random.normal(size=2), oracle.FUNCTIONS[activation]
    u1 = np.sinh(np.linspace(-1, 1, 40_001) * np.arcsinh(6000)) / 1000
    residual = a * g(gain * (b * g(gain * u1) - theta[1])) - theta[0] - u1
    expected = u1[np.flatnonzero(np.diff(np.sign(residual)))]
    found = hopnet.equilibria(hopnet.Network([[0, a], [b, 0]], theta), gain=gain, activation=activation)
    assert sorted(point.potentials[0] for point in found) == pytest.approx(expected, abs=3e-3)


@settings(max_examples=25)
@given(
    seeds, st.integers(1, 5), st.booleans(), st.sampled_from([1, 3, 20, 1000]), st.sampled_from(["bipolar", "binary"])
)
def test_the_indices_of_all_equilibria_add_up_to_one(seed, size, symmetric, gain, levels):
    """Poincare and Hopf: a missed or doubled equilibrium breaks the sum."""
    network = oracle.random_network(np.random.default_rng(seed), size, symmetric, levels)
    assert sum((-1) ** point.growing_modes for point in hopnet.equilibria(network, gain=gain)) == 1


def test_stable_states_hold_a_disturbed_run_and_the_others_lose_it():
    random = np.random.default_rng(5)
    network = hopnet.store(random.choice([-1, 1], (2, 5)))
    found = hopnet.equilibria(network, gain=6)
    assert {"stable", "saddle"} <= {point.kind for point in found}
    for point in found:
        u0 = point.potentials + 1e-3 * random.normal(size=5)
        end = oracle.outputs(network.weights, network.thresholds, 6, u0, [40])[0]
        assert (np.abs(end - point.outputs).max() < 1e-3) == point.stable


@pytest.mark.parametrize(
    ("gain", "kinds"), [(0.9, ["stable"]), (1, ["marginal"]), (1.01, ["stable", "stable", "saddle"])]
)
def test_the_pitchfork(gain, kinds):
    found = hopnet.equilibria(TWO, gain=gain)
    assert [point.kind for point in found] == kinds
    assert found[-1].eigenvalues == pytest.approx([gain - 1, -gain - 1], abs=1e-6)


def test_a_large_network_needs_somewhere_to_start():
    memory = hopnet.store(np.random.default_rng(0).choice([-1, 1], (3, 40)))
    with pytest.raises(hopnet.InputError, match="near="):
        hopnet.equilibria(memory)
    found = hopnet.equilibria(memory, gain=20, near=memory.patterns)
    assert sorted(np.sign(point.outputs).tolist() for point in found if point.stable) == sorted(
        memory.patterns.tolist()
    )


@given(seeds, st.integers(1, 6), st.booleans())
def test_a_linear_network_rests_at_its_one_equilibrium_or_diverges(seed, size, symmetric):
    network = oracle.random_network(np.random.default_rng(seed), size, symmetric)
    (point,) = hopnet.equilibria(network, gain=1.5, activation="linear")
    expected = np.linalg.solve(1.5 * network.weights - np.eye(size), network.thresholds)
    assert point.potentials == pytest.approx(expected)
    rate = growth(network.weights, 1.5)
    assert point.stable == (rate < 0)
    if abs(rate) > 0.1:
        run = hopnet.integrate(network, gain=1.5, activation="linear", duration=200)
        assert run.outcome == ("fixed point" if rate < 0 else "diverges")
        assert rate > 0 or run.potentials[-1] == pytest.approx(expected, abs=1e-6)


def test_a_singular_linear_network_is_named():
    with pytest.raises(hopnet.InputError, match="no single equilibrium"):
        hopnet.equilibria(TWO, gain=1, activation="linear")


@given(seeds, st.integers(2, 30), st.booleans())
def test_the_critical_gain_is_where_the_origin_loses_stability(seed, size, symmetric):
    weights = oracle.random_network(np.random.default_rng(seed), size, symmetric).weights
    gain, largest = hopnet.critical_gain(hopnet.Network(weights)).gain, np.linalg.eigvals(weights).real.max()
    assert gain == (pytest.approx(1 / largest, rel=1e-10) if largest > 0 else None)
    assert gain is None or growth(weights, 0.999 * gain) < 0 < growth(weights, 1.001 * gain)


def test_the_critical_gain_of_binary_neurons():
    network = hopnet.Network([[0, 2], [2, 0]], [1, 1], levels="binary")
    assert hopnet.critical_gain(network).gain == pytest.approx(2)
    ends = [oracle.outputs(network.weights, [1, 1], gain, [0.1, 0.1], [300], "binary")[0, 0] for gain in (1.9, 2.1)]
    assert ends[0] == pytest.approx(0.5, abs=1e-4)
    assert ends[1] > 0.6


@pytest.mark.parametrize(
    ("network", "reason"),
    [
        (hopnet.Network([[0, 1], [1, 0]], [0, 0.1]), "neuron 2 feels a field"),
        (hopnet.Network([[0, 1], [1, 0]], levels="binary"), "outputs are at 0.5"),
        (hopnet.Network(-np.ones((3, 3))), "stable at every gain"),
        (hopnet.Network([[0, 1], [-1, 0]]), "stable at every gain"),
        (hopnet.Network([[0]]), "stable at every gain"),
    ],
)
def test_an_undefined_critical_gain_says_why(network, reason):
    critical = hopnet.critical_gain(network)
    assert critical.gain is None
    assert reason in critical.reason


def test_branches_of_the_pitchfork():
    middle, *outer = hopnet.bifurcations(TWO, 0.3, 100).branches
    assert not middle.outputs.any()
    assert (middle.stable == (middle.gains < 1)).all()
    assert len(outer) == 2
    for branch in outer:
        assert branch.gains[0] == pytest.approx(1, abs=3e-3)
        assert branch.outputs == pytest.approx(np.tanh(branch.gains[:, None] * branch.outputs[:, ::-1]), abs=1e-8)
        assert abs(branch.outputs[-1, 0]) == pytest.approx(1)


def test_branches_begin_at_a_fold():
    def tangent(x):
        v, gain = x
        return np.tanh(gain * (v - 0.2)) - v, gain * (1 - v**2) - 1

    _, fold = fsolve(tangent, [0.6, 1.7])
    result = hopnet.bifurcations(hopnet.Network([[1]], [0.2]), 0.5, 50)
    assert [branch.gains[0] for branch in result.branches] == pytest.approx([0.5, fold, fold], rel=2e-3)
    assert [branch.stable[-1] for branch in result.branches] == [True, True, False]
    assert not result.left_out
    assert hopnet.bifurcations(hopnet.Network([[1]], [0.2]), 0.5, 50, most=2).left_out


@pytest.mark.parametrize("activation", [*oracle.FUNCTIONS, "linear"])
def test_the_integral_term_is_the_integral_of_the_inverse(activation):
    g = oracle.FUNCTIONS.get(activation, lambda x: x)
    chnn, u = hopnet.CHNN(hopnet.Network([[0]]), 3, activation), np.array([0.25])
    area = quad(lambda v: brentq(lambda x: g(x) - v, -1, 1), 0, g(0.75))[0]
    assert chnn.integral_term(u) == pytest.approx(area / 3)
    assert chnn.potentials(chnn.outputs(u)) == pytest.approx(u)


@pytest.mark.parametrize("gain", [3, 1000])
def test_basins_agree_with_single_runs(gain):
    random = np.random.default_rng(3)
    network = hopnet.Network([[0, 1, 0.3], [1, 0, -0.2], [0.3, -0.2, -1]], [0.1, -0.2, 0])
    starts = random.uniform(-1, 1, (12, 3))
    found = hopnet.basins(network, starts, gain=gain)
    assert set(found.reached) == {0, 1}
    for u0, k in zip(starts, found.reached, strict=True):
        assert found.attractors[k].outputs == pytest.approx(hopnet.integrate(network, u0=u0, gain=gain).final, abs=1e-4)


def test_starts_on_a_cycle_reach_no_basin():
    ring = hopnet.Network(-np.roll(np.eye(3), 1, axis=0))
    assert hopnet.basins(ring, [[0.3, 0.1, -0.2]], gain=5).reached.tolist() == [-1]
