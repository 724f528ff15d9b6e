"""The running board's response, poles and noise, against closed forms."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy.optimize import fsolve

import hopnet

pytestmark = pytest.mark.ngspice
PAIR = [[0, 1], [1, 0]]
FOUR_KT = 4 * 1.380649e-23 * 300.15


def ohms(board, reference):
    return board.part(reference).device.ohms


def test_a_microampere_gives_the_closed_form():
    result = hopnet.small_signal(hopnet.design(PAIR, gain=0.5, ideal=True), hertz=(1, 10))
    assert result.hertz[[0, -1]] == pytest.approx([1, 10])
    assert 1e-6 * abs(result.ohms[0, 0]) == pytest.approx(0.1333, abs=1e-4)


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.integers(1, 5), st.sampled_from(["integrator", "passive"]), st.booleans())
def test_ideal_parts_follow_the_linearised_equation(seed, size, topology, binary):
    random = np.random.default_rng(seed)
    weights, thresholds, gain = random.normal(size=(size, size)) / size, random.normal(size=size) / 5, 1.5

    def output(u):
        return 1 / (1 + np.exp(-gain * u)) if binary else np.tanh(gain * u)

    u = fsolve(lambda u: weights @ output(u) - thresholds - u, -thresholds, full_output=True)[0]
    if np.abs(weights @ output(u) - thresholds - u).max() > 1e-8:
        return
    network = hopnet.Network(weights, thresholds, levels="binary" if binary else "bipolar")
    board = hopnet.design(network, gain=gain, topology=topology, ideal=True, tau=2e-3)
    result = hopnet.small_signal(board, at=u, neuron=size - 1)
    slopes = (output(u + 1e-6) - output(u - 1e-6)) / 2e-6
    loop = weights * slopes - np.eye(size)
    expected = np.array([np.linalg.inv(4e-3j * np.pi * f * np.eye(size) - loop)[:, -1] for f in result.hertz])
    for found in (result.response, result.ideal_response):
        assert found == pytest.approx(expected, rel=1e-3, abs=1e-8)
    assert result.output_response == pytest.approx(expected * slopes, rel=1e-3, abs=1e-8)
    assert np.abs(result.poles[:, None] - np.linalg.eigvals(loop)).min(axis=0).max() < 1e-3


def test_neurons_with_their_own_leaks_and_capacitances():
    weights, leaks, farads, gains = np.array([[0, 3], [0.2, 0]]), [1.5, 2], [3, 1], np.array([1, 0.5])
    board = hopnet.design(weights, gain=1, leaks=leaks, capacitances=farads, gain_factors=gains, ideal=True)
    result, noise = hopnet.small_signal(board), hopnet.noise(board, neuron=1, hertz=(1, 1e3))
    turns = 2e-3j * np.pi * result.hertz[:, None, None]
    expected = np.linalg.inv(turns * np.diag(farads) + np.diag(leaks) - weights * gains)[:, :, 0]
    for found in (result.response, result.ideal_response):
        assert found == pytest.approx(expected, rel=1e-3)
    assert noise.rms_volts == pytest.approx(noise.floor_rms_volts, rel=0.01)  # the inverters' resistors add a little


@pytest.mark.parametrize("opamp", ["TL074", "MCP6004"])
def test_each_equilibrium_of_a_real_board_is_reached(opamp):
    board = hopnet.design(PAIR, gain=2, opamp=opamp)
    for point in hopnet.equilibria(board):
        result = hopnet.small_signal(board, at=point)
        slope = 2 * (1 - point.outputs[0] ** 2)
        assert result.point.outputs == pytest.approx(point.outputs, abs=0.02)
        assert result.poles == pytest.approx([slope - 1, -slope - 1], abs=0.05)
        assert any("not stable" in note for note in result.notes) == (slope > 1)


def test_poles_that_the_amplifiers_move_are_called_rough():
    result = hopnet.small_signal(hopnet.design([[-1.0]], gain=300, tau="100us"))
    assert "rough" in result.notes[-1]


def test_an_edit_moves_the_pole():
    deck = hopnet.netlist(hopnet.design([[0.0]], ideal=True))
    circuit = deck.circuit()
    circuit.C1.capacitance *= 4
    circuit.I("MINE", 0, "bus1", "dc 0 ac 1")  # which must not join the test signal
    result = hopnet.small_signal(deck.with_circuit(circuit))
    assert result.poles == pytest.approx([-0.25], rel=1e-4)
    assert result.response[:, 0] == pytest.approx(1 / (1 + 8e-3j * np.pi * result.hertz), rel=1e-4)


def test_a_users_own_switch_is_named():
    deck = hopnet.netlist(hopnet.design([[0.0]], ideal=True))
    circuit = deck.circuit()
    circuit.model("mine", "sw", vt=1, ron=1e5)
    circuit.S("MINE", "bus1", "u1", "refp", 0, model="mine")
    assert "SMINE is or holds a switch" in hopnet.small_signal(deck.with_circuit(circuit)).notes[-1]
    assert hopnet.small_signal(deck).notes == ()


def test_a_model_that_senses_its_own_currents_keeps_each_equilibrium(folder):
    """As in a Boyle macromodel, a large gain acts on the currents of sources between its inner nets."""
    (folder / "sensing.lib").write_text(
        ".subckt sensing inp inn vp vn out\nG1 0 a inp inn 1m\nR1 a b 100k\nVB b 0 0\nC1 a 0 240n\n"
        "F1 0 c VB 1e6\nR2 c 0 150\nVL c d 0\nR3 d out 150\n.ends\n"
    )
    deck = hopnet.netlist(hopnet.design(PAIR, gain=2))
    circuit = deck.circuit()
    circuit.include("sensing.lib")
    circuit.XU1A.subcircuit_name = circuit.XU2A.subcircuit_name = "sensing"
    for point in hopnet.equilibria(deck.board):
        assert hopnet.small_signal(deck.with_circuit(circuit), at=point).poles == pytest.approx(
            point.eigenvalues, abs=0.05
        )


def test_a_lone_capacitor_has_kt_over_c():
    board = hopnet.design([[0.0]], ideal=True, topology="passive", temperature=80)
    result = hopnet.noise(board, hertz=(1e-3, 1e7))
    expected = np.sqrt(1.380649e-23 * 353.15 / board.part("C1").device.farads)
    assert result.rms_volts["potential"] == pytest.approx(expected, rel=1e-3)
    assert result.rms["output"] == pytest.approx(4 * result.rms["potential"], rel=1e-3)
    for name, density in result.density.items():
        assert density[:140] == pytest.approx(result.floor[name][:140], rel=1e-3)


@pytest.mark.parametrize(
    ("opamp", "white", "corner", "amps"), [("TL074", 18e-9, 100, 10e-15), ("OPA4277", 8e-9, 10, 0.2e-12)]
)
def test_one_neurons_noise_matches_a_hand_calculation(opamp, white, corner, amps):
    """An integrator, and the two inverting stages of the rail sigmoid, between its rails."""
    board = hopnet.design([[0.0]], gain=2, sigmoid="rail", opamp=opamp)
    result = hopnet.noise(board, hertz=(0.1, 1e3))
    volts = white**2 * (1 + corner / result.hertz)

    def stage(source, feedback, *others):
        """An inverting stage's own noise power at its output, and its gain."""
        siemens = 1 / source + 1 / feedback + sum(1 / each for each in others)
        return feedback**2 * (FOUR_KT * siemens + amps**2 + volts * siemens**2), feedback / source

    def centring(role):
        return [ohms(board, f"{role}1")] if f"{role}#" in board.values else []

    leak, farads = ohms(board, "RL1"), board.part("C1").device.farads
    potential = volts + leak**2 * (FOUR_KT / leak + amps**2) / (1 + (2 * np.pi * result.hertz * leak * farads) ** 2)
    first, first_gain = stage(ohms(board, "RS1"), ohms(board, "RSF1"), *centring("RZ"))
    second, second_gain = stage(ohms(board, "RO1"), ohms(board, "ROF1"), *centring("RZO"))
    output = (potential * first_gain**2 + first) * second_gain**2 + second
    assert result.density["potential"] == pytest.approx(np.sqrt(potential), rel=0.01)
    assert result.density["output"] == pytest.approx(np.sqrt(output), rel=0.01)
    assert result.rms_volts["output"] == pytest.approx(np.sqrt(np.trapezoid(output, result.hertz)), rel=0.01)


def test_an_opamp_without_noise_figures_is_named():
    board = hopnet.design([[0.0]], opamp={"name": "Mine", "voltage_noise": 0})
    assert "Mine has no voltage_noise" in hopnet.noise(board).notes[-1]
    with pytest.raises(hopnet.InputError, match="noise_corner"):
        hopnet.design([[0.0]], opamp={"noise_corner": -1})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda board: hopnet.noise(board, at=[0, 0]), "not stable"),
        (lambda board: hopnet.noise(board, [1, 1], at=[1, 1]), "not both"),
        (lambda board: hopnet.noise(board, neuron=2), "counts from 0"),
        (lambda board: hopnet.small_signal(board, hertz=(10, 1)), "give a band"),
        (lambda board: hopnet.small_signal(board, hertz=100), "lowest and the highest"),
        (lambda board: hopnet.small_signal(hopnet.netlist(board, portable=True)), "not portable"),
        (lambda board: hopnet.small_signal(board.network), "needs a Board"),
        (lambda board: hopnet.small_signal(hopnet.design([[1, -1], [1, 1]])), "comes to no rest"),
        (lambda board: hopnet.small_signal(board.with_value("RW1_2", "10M"), [1, 1]), "no equilibrium here"),
        (lambda board: hopnet.noise(hopnet.netlist(board, [1, 1], ramp=hopnet.Ramp(2, gain_share=0.5))), "vary"),
    ],
)
def test_what_has_no_answer_is_refused(call, message):
    with pytest.raises(hopnet.InputError, match=message):
        call(hopnet.design(PAIR))


def test_the_commands_and_the_plots(command, folder):
    answer = command("ac", "two-neurons", "--at=0,0", "--neuron=2", "--hertz=1:1k", "--json").json
    assert (answer["equilibrium"]["kind"], answer["neuron"], len(answer["hertz"])) == ("saddle", 2, 61)
    assert np.array(answer["poles"]["spice"]) == pytest.approx(np.array([[0.4, 0], [-2.4, 0]]), abs=1e-3)
    assert "V rms" in command("noise", "two-neurons", "--plot=noise.svg").out
    assert "Noise of neuron 1" in (folder / "noise.svg").read_text()
    assert "-2.4" in command("ac", "two-neurons", "--at=0,0").out
    assert command("ac", "two-neurons", "--neuron=3").status == 2
    result, axes = hopnet.small_signal(hopnet.design(PAIR, gain=0.5)), Figure().subplots()
    result.plot(axes)
    assert axes.lines[0].get_ydata() == pytest.approx(np.abs(result.response[:, 0]))
    assert len(result.plot().axes) == 3


@pytest.mark.ngspice
@pytest.mark.parametrize("seed", [6, 11])
def test_a_passive_board_on_a_single_supply_is_analysed_where_its_run_ends(seed):
    patterns = np.array([[1, 1, 1, 1, -1, -1, -1, -1, 1, 1, -1, 1], [1, 1, -1, 1, 1, -1, 1, -1, -1, 1, 1, -1]])
    thresholds = np.random.default_rng(seed).normal(size=12) / 10
    network = hopnet.Network((patterns.T @ patterns - 2 * np.eye(12)) / 12, thresholds)
    board = hopnet.design(network, topology="passive", sigmoid="diode", opamp="MCP6004")
    rest = hopnet.simulate(board, patterns[0], duration=20, engine="fast").potentials[-1]
    assert hopnet.small_signal(board, patterns[0]).point.potentials == pytest.approx(rest, abs=2e-3)
