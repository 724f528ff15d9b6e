import numpy as np
import pytest
from scipy.linalg import block_diag

import hopnet

TABLE = [
    (1.4, 0.572873, 0.27517, -0.053010),
    (2, 0.742019, 0.37724, -0.173350),
    (10, 0.957746, 0.21992, -0.697353),
    (100, 0.995931, 0.04096, -0.950922),
]
TWO = hopnet.Network([[0, 1], [1, 0]])
WORDS = {
    "negative-diagonal": "negative self-weight",
    "zero-field": "inputs of neuron 3 cancel",
    "saddle": "on a saddle",
}


def untied_network(seed):
    """Symmetric weights with a zero diagonal, where no state has a field near zero."""
    random = np.random.default_rng(seed)
    size = random.integers(3, 9)
    states = 1 - 2 * (np.arange(2**size)[:, None] >> np.arange(size) & 1)
    while True:
        upper = np.triu(random.normal(size=(size, size)), 1)
        if np.abs(states @ (upper + upper.T)).min() > 0.005:
            return hopnet.Network(upper + upper.T)


def holds(network, outputs):
    return (np.sign(outputs) * (network.weights @ np.sign(outputs)) > 0).all()


@pytest.mark.parametrize(("gain", "output", "integral", "energy"), TABLE)
def test_hopfields_two_neurons(gain, output, integral, energy):
    run = hopnet.integrate(TWO, u0=[0.8, -0.3], gain=gain, activation="atan")
    assert run.final == pytest.approx([output] * 2, abs=5e-7)
    assert run.energy[-1] == pytest.approx(energy, abs=5e-7)
    assert run.integral_term[-1] == pytest.approx(integral, abs=5e-6)
    assert run.energy_gap == pytest.approx(energy + 1, abs=5e-7)


@pytest.mark.ngspice
def test_hopfields_two_neurons_in_ngspice():
    result = hopnet.sweep(TWO, [row[0] for row in TABLE], u0=[0.8, -0.3], activation="atan", ideal=True)
    assert np.abs(np.array(result.figures["spice"]["final"]) - np.array(TABLE)[:, 1:2]).max() < 1e-3


def test_at_high_gain_the_equation_rests_in_discrete_fixed_points():
    for seed in range(100):
        network = untied_network(seed)
        run = hopnet.integrate(network, gain=1000, seed=seed)
        assert run.settled and holds(network, run.final), seed
        assert set(hopnet.obstacles(run)) <= {"low gain"}


@pytest.mark.ngspice
@pytest.mark.parametrize("ideal", [True, False])
def test_at_high_gain_circuits_rest_in_discrete_fixed_points(ideal):
    for seed in range(20):
        network = untied_network(seed)
        run = hopnet.simulate(hopnet.design(network, gain=1000, ideal=ideal), seed=seed)
        assert run.settled and holds(network, run.final), seed


@pytest.mark.parametrize("levels", ["bipolar", "binary"])
@pytest.mark.parametrize("activation", ["tanh", "atan", "linear-clip"])
def test_each_cause_is_found_among_healthy_neurons(levels, activation):
    weights = block_diag([[0, 2], [2, 0]], [[-3]], 0.5 * np.array([[0, 1, -1], [1, 0, 1], [-1, 1, 0]]))
    weights[0, 2] = weights[2, 0] = 0.5
    network = hopnet.Network(weights).with_levels(levels)
    run = hopnet.integrate(network, u0=[1, 1, 0, 0.5, 0.4, 0.1], gain=3000, activation=activation, duration=300)
    assert hopnet.obstacles(run) == {"negative diagonal": [2], "zero field": [5]}


@pytest.mark.parametrize(
    ("network", "u0", "gain", "found"),
    [
        (TWO, [0.3, -0.3], 1000, {"saddle": [0, 1]}),
        (TWO, [0.3, -0.3], 0.5, {"low gain": [0, 1]}),
        (TWO, [0.3, 0.1], 1000, {}),
        (hopnet.Network([[-0.5]], [-1]), [0], 1000, {}),
        (hopnet.Network([[-0.5]], [-1]), [0], 1, {"low gain": [0]}),
        (hopnet.Network([[-0.2, 1], [1, -0.2]]), [0.3, 0.1], 0.5, {"low gain": [0, 1]}),
        (hopnet.Network([[0]], [1e-3]), [0], 10, {"low gain": [0]}),
    ],
)
def test_a_cause_is_named_only_where_it_acts(network, u0, gain, found):
    assert hopnet.obstacles(hopnet.integrate(network, u0=u0, gain=gain)) == found


@pytest.mark.parametrize(
    ("network", "u0", "found"),
    [
        (hopnet.Network([[0, 1], [1, 0]]), [1, 1], {"short sigmoid": [0, 1]}),
        (hopnet.Network([[0, 1], [1, 0]]), [-1, -1], {}),
        (hopnet.Network([[-0.2, 1], [1, -0.2]]), [1, 1], {"short sigmoid": [0, 1]}),
        (hopnet.Network([[0, 1, 0], [1, 0, 0], [1, -1, 0]]), [1, 1, 1], {"zero field": [2], "short sigmoid": [0, 1]}),
        (hopnet.Network([[-2]], [-1]), [0], {"negative diagonal": [0]}),
    ],
)
def test_a_curve_that_ends_short_of_a_level_is_not_blamed_on_the_weights(network, u0, found):
    short = hopnet.Activation.from_table([-3, -1, 0, 1, 4], [-1, -0.8, 0, 0.55, 0.9])
    assert hopnet.obstacles(hopnet.integrate(network, u0=u0, gain=10, activation=short)) == found


@pytest.mark.ngspice
@pytest.mark.parametrize(
    ("name", "final"), [("negative-diagonal", [0.5]), ("zero-field", [1, 1, 0]), ("saddle", [0, 0])]
)
def test_the_report_explains_each_counterexample_by_its_cause(name, final):
    design = hopnet.load(name)
    result = hopnet.compare(design.board, u0=design.u0)
    assert result.ode.final == pytest.approx(final, abs=1e-3)
    text = str(result.verdict)
    assert [key for key, words in WORDS.items() if words in text] == [name]
    assert ("offsets" in text) == (name != "negative-diagonal")
