"""A design's `.network` never stands in silence for a system that has more to it."""

import numpy as np
import pytest

import hopnet

WEIGHTS = "format = 2\nweights = [[0, 1], [1, 0.5]]\nu0 = [0.3, -0.1]\nduration = 1\n"
CALLS = {
    "integrate": hopnet.integrate,
    "integrate_many": lambda network: hopnet.integrate_many(network, np.ones((1, network.size)), duration=0.1),
    "equilibria": hopnet.equilibria,
    "critical_gain": hopnet.critical_gain,
    "bifurcations": lambda network: hopnet.bifurcations(network, 1, 2),
    "basins": lambda network: hopnet.basins(network, np.ones((1, network.size))),
    "dynamics": hopnet.dynamics,
    "orbits": lambda network: hopnet.orbits(network, "gain", [1, 2]),
    "sweep": lambda network: hopnet.sweep(network, [1], engine="ode"),
    "teach": lambda network: hopnet.teach(network, [1, 2], engine="ode"),
    "design": lambda network: hopnet.design(network, ideal=True),
    "Design": lambda network: hopnet.Design(network).board,
    "with_levels": lambda network: hopnet.equilibria(network.with_levels("binary")),
    "recall": lambda network: hopnet.recall(network, np.ones(network.size)),
    "sample": lambda network: hopnet.sample(network, np.ones(network.size), temperature=1, sweeps=2),
    "states": hopnet.states,
    "CHNN": hopnet.CHNN,
}
DISCRETE = {"recall", "sample", "states"}
# The design's further keys, the words of the refusal, and the calls whose result those keys do not bear on.
KINDS = {
    "stateful": ('stateful = [{ weight = "W1_2", a = 1, b = 2 }]', "synapses with a state", set()),
    "inputs": ('input_weights = [[1], [0]]\ninputs = "sine(0.5, period=6)"', "input", {"CHNN"}),
    "noise": ("noise = 0.2", "noise", CALLS.keys() - {"integrate"}),
    "activation": ('activation = "curve.csv"', "activation of its own", {*DISCRETE, "CHNN"}),
    "leaks": ("leaks = [1, 2]", "leak", {*DISCRETE, "CHNN"}),
    "gains": ("gain_factors = [1, 2]", "gain for each", {*DISCRETE, "CHNN"}),
}


def loaded(folder, kind):
    x = np.linspace(-4, 4, 17)
    np.savetxt(folder / "curve.csv", np.column_stack([x, x / np.hypot(1, x)]), delimiter=",")
    weights = WEIGHTS.replace("-0.1]", "-0.1, 0.4]") if kind == "stateful" else WEIGHTS
    (folder / "d.toml").write_text(weights + KINDS[kind][0])
    return hopnet.load(folder / "d.toml")


@pytest.mark.parametrize("kind", KINDS)
def test_a_call_refuses_the_bare_network_of_a_design_that_has_more(folder, kind):
    design, (_, words, unaffected) = loaded(folder, kind), KINDS[kind]
    hopnet.save_design(design, folder / "pinned.toml")
    for network in (design.network, design.board.network, hopnet.load(folder / "pinned.toml").network):
        for name in CALLS.keys() - unaffected:
            with pytest.raises(hopnet.InputError, match=rf"also has .*{words}.*\.alone\(\)"):
                CALLS[name](network)
    for name in unaffected & {"recall", "design", "CHNN"}:
        assert CALLS[name](design.network)


@pytest.mark.parametrize("kind", KINDS)
def test_the_remedies_give_the_whole_system_and_the_weights_alone(folder, kind):
    design = loaded(folder, kind)
    network, run = design.network, {"u0": design.u0, "duration": 1}
    plain = hopnet.integrate(hopnet.Network(network.weights, network.thresholds), **run).potentials[-1]
    assert np.array_equal(hopnet.integrate(network.alone(), **run).potentials[-1], plain)
    whole = design.integrate().potentials[-1]
    assert np.abs(whole - plain).max() > 0.01
    assert whole == pytest.approx(design.compare(engine="fast").ode.potentials[-1], abs=1e-4)
    assert hopnet.redesign(design.board, tau="2ms").chnn.keywords.keys() == design.board.chnn.keywords.keys()
    assert hopnet.design(design.board.chnn).chnn.keywords.keys() == design.board.chnn.keywords.keys()


def test_what_the_call_itself_gives_is_not_missing(folder):
    assert not hopnet.integrate(loaded(folder, "noise").network, noise=0).run.noisy
    assert hopnet.design(loaded(folder, "leaks").network, leaks=[1, 3]).chnn.leaks.tolist() == [1, 3]


def test_the_network_of_an_equation_with_states_or_of_a_trained_model_is_refused():
    with pytest.raises(hopnet.InputError, match="synapses with a state"):
        hopnet.design(hopnet.with_states([[0, 1], [1, 0]], hopnet.StatefulSynapse("W1_2")).network)
    network = hopnet.design(hopnet.Perceptron().fit([[0, 0], [0, 1], [1, 1]], [0, 0, 1])).network
    for name in CALLS.keys() - {"design", "Design", "CHNN"}:
        with pytest.raises(hopnet.InputError, match="trained model"):
            CALLS[name](network)
    assert hopnet.design(network).chnn.input_count == 2


@pytest.mark.parametrize(("kind", "words"), [("noise", "the noise"), ("inputs", "the input signals")])
def test_a_board_that_runs_without_its_designs_signals_says_so(folder, kind, words):
    design = loaded(folder, kind)
    assert f"without {words}" in " ".join(hopnet.compare(design.board, duration=1, engine="fast").verdict.notes)
    assert "without" not in " ".join(design.compare(engine="fast").verdict.notes)


@pytest.mark.parametrize("name", ["recall", "states"])
def test_the_discrete_commands_refuse_inputs(command, folder, name):
    loaded(folder, "inputs")
    assert "takes no inputs" in command(name, "d.toml").err
